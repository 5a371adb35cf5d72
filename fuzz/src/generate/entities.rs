//! Tags, attributes and templates.

use super::{Generator, Theme};
use crate::scenario::{Attribute, Name, NumberOrAttribute, Table, Template};

/// Their spellings make the order by name differ from the order by bytes.
const TAGS: [&str; 9] = [
    "Mark",
    "State.Dead",
    "State.Stun",
    "State.Stun.Hard",
    "buff.Haste",
    "buff2",
    "Immune.Fire",
    "Class.Buff",
    "Class.Dot",
];
const PARENTS: [&str; 4] = ["State", "buff", "Immune", "Class"];
/// Most templates hold it, so that most `requires` are met.
const COMMON_TAG: &str = "Mark";
/// Other attributes may name these as their `max`, so every template has them.
pub const BOUNDS: [&str; 2] = ["Max_health", "barrier"];

/// Over 32 tags, some of them below others.
pub fn zone_tags() -> impl Iterator<Item = String> {
    (0..44).map(|index| match index % 4 {
        0 => format!("Zone.z{}", index / 4),
        leaf => format!("Zone.z{}.Part{leaf}", index / 4),
    })
}

pub fn start_values(attribute: &Name) -> &'static [f64] {
    match attribute.as_str().to_ascii_lowercase().as_str() {
        "health" => &[100.0, 80.0, 250.0, 33.3],
        "max_health" => &[100.0, 150.0, 300.0],
        "barrier" | "mana" => &[120.0, 60.0, 200.0],
        "shield" => &[10.0, 0.0, 35.5],
        "crit" => &[0.5, 0.0, 0.25, 1.5],
        "team" => &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
        _ => &[5.0, 0.3, 0.0, 12.0, -2.0],
    }
}

impl Generator<'_> {
    pub fn add_tags(&mut self) {
        self.scenario.tags = TAGS.map(Name::from).into();
        if self.mood.many_tags {
            self.scenario.tags.extend(zone_tags().map(Name::from));
        }
    }

    pub fn tag(&self) -> Name {
        if self.dice.chance(12) {
            return self.refer(self.dice.pick(&PARENTS));
        }
        self.refer(self.dice.pick(&self.scenario.tags))
    }

    pub fn tags(&self, percent: u8) -> Vec<Name> {
        self.dice.some(percent, 2, || self.tag())
    }

    /// `requires` and `blocks` that do not contradict each other.
    pub fn tag_rules(&self) -> (Vec<Name>, Vec<Name>) {
        let requires = self
            .dice
            .some(10, 2, || if self.dice.chance(25) { self.tag() } else { self.refer(COMMON_TAG) });
        let mut blocks = self.tags(if self.mood.theme == Theme::Bursts { 40 } else { 20 });
        if self.mood.many_tags && self.dice.chance(30) {
            blocks.extend(zone_tags().skip(self.dice.below(11)).map(Name::from));
        }
        blocks.retain(|blocked| {
            blocked.as_str() != COMMON_TAG
                && !requires.iter().any(|tag| tag.is_within(blocked) || blocked.is_within(tag))
        });
        (requires, blocks)
    }

    pub fn add_attributes(&mut self) {
        let dice = self.dice;
        let constant = |values: &[f64]| NumberOrAttribute::Number(dice.pick(values));
        let pool = |bounded_percent| Attribute {
            min: dice.maybe(85, || dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, -20.0, 1.0])),
            max: match dice.chance(bounded_percent) {
                true => Some(NumberOrAttribute::Attribute(
                    self.refer(BOUNDS[usize::from(dice.chance(20))]),
                )),
                false => dice.maybe(40, || constant(&[200.0, 50.0])),
            },
            modifiable: dice.maybe(10, || false),
            keeps_percentage: None,
        };
        let stat = |modifiable: bool| Attribute {
            min: dice.maybe(35, || dice.pick(&[0.0, 1.0, -10.0])),
            max: dice.maybe(25, || constant(&[400.0, 120.0])),
            modifiable: modifiable.then_some(true),
            keeps_percentage: None,
        };
        // A stat that takes no modifiers can serve as a shield.
        let modifiable = || dice.chance(if self.mood.tangled { 30 } else { 85 });
        let attributes = [
            ("health", pool(60)),
            ("shield", pool(20)),
            ("mana", pool(20)),
            ("Max_health", stat(true)),
            ("barrier", stat(false)),
            ("power", stat(modifiable())),
            ("Armor", stat(modifiable())),
            ("crit", stat(modifiable())),
            ("team", Attribute::default()),
        ];
        self.scenario.attributes =
            attributes.map(|(name, attribute)| (name.into(), attribute)).into();
    }

    pub fn attributes_that_are(&self, modifiable: bool) -> Vec<&Name> {
        let attributes = self.scenario.attributes.iter();
        attributes
            .filter(|(_, attribute)| attribute.modifiable.unwrap_or(false) == modifiable)
            .map(|(name, _)| name)
            .collect()
    }

    pub fn add_templates(&mut self) {
        for name in ["hero", "Brute", "prop"].into_iter().take(self.dice.between(1, 3)) {
            let template = self.template();
            self.scenario.templates.insert(name.into(), template);
        }
    }

    fn template(&self) -> Template {
        let dice = self.dice;
        let mut attributes = Table::new();
        for name in self.scenario.attributes.keys() {
            if BOUNDS.contains(&name.as_str()) || !self.slips(5) {
                attributes.insert(self.refer(name), self.number(start_values(name)));
            }
        }
        let mut tag_capacity =
            dice.maybe(if self.mood.tight_limits { 50 } else { 8 }, || dice.pick(&[4, 3, 2, 1, 0]));
        let mut tags = self.tags(15);
        tags.extend((!dice.chance(6)).then(|| self.refer(COMMON_TAG)));
        if self.mood.many_tags && dice.chance(25) {
            tag_capacity = dice.maybe(50, || 48);
            tags.extend(zone_tags().take(dice.between(10, 40)).map(Name::from));
        }
        tags.sort();
        tags.dedup();
        tags.truncate(tag_capacity.unwrap_or(usize::MAX));
        Template {
            attributes,
            tags,
            abilities: self
                .scenario
                .abilities
                .keys()
                .filter(|_| !dice.chance(20))
                .map(|name| self.refer(name))
                .collect(),
            position: if self.slips(25) { dice.maybe(50, || false) } else { Some(true) },
            tag_capacity,
            on_death: dice.maybe(15, || self.death_policy()),
            ..Template::default()
        }
    }
}
