//! Definitions that are replaced, unloaded and defined during play.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::dice::Dice;
use crate::scenario::{
    Ability, Action, Call, Charges, Damage, Deed, Definition, DefinitionKind as Kind, Duration,
    Edit, Effect, Magnitude, Name, NumberOrAttribute, OnDeath, Projectile, Scenario, Step,
    Template,
};

pub struct Editor<'a> {
    dice: &'a Dice<'a>,
    start: &'a Scenario,
    /// A definition cannot name one that is unloaded, so the next edit defines this again.
    unloaded: Option<(Kind, Name)>,
    /// Often edited again, so that several of its versions are in use at once.
    last: Option<(Kind, Name)>,
}

impl<'a> Editor<'a> {
    pub fn new(dice: &'a Dice<'a>, start: &'a Scenario) -> Self {
        Self { dice, start, unloaded: None, last: None }
    }

    /// The edit that follows `script`, and a deed that uses its definition.
    pub fn next(&mut self, script: &[Step]) -> Option<(Call, Deed)> {
        let dice = self.dice;
        let again = self.unloaded.clone().or_else(|| self.last.clone().filter(|_| dice.chance(35)));
        let (kind, mut name) = self.last.insert(again.or_else(|| self.choose(script))?).clone();
        let version = self.variant(kind, &name);
        let edit = match (self.unloaded.is_some(), dice.below(20)) {
            // The first two are refused.
            (true, 19) => Edit::Replace(version),
            (false, 19) => Edit::Define(version),
            (true, _) => {
                self.unloaded = None;
                Edit::Define(version)
            }
            (false, 18) if kind != Kind::Damage => {
                name = format!("late_{}", script.len()).into();
                Edit::Define(version)
            }
            (false, 13..) => {
                self.unloaded = Some((kind, name.clone()));
                Edit::Unload(kind)
            }
            (false, _) => Edit::Replace(version),
        };
        let deed = match (kind, name.clone()) {
            (Kind::Damage, definition) => Deed::Hit { definition, amount: 5.0 },
            (Kind::Effect, effect) => Deed::Apply { effect },
            (Kind::Projectile, projectile) => Deed::Launch { projectile },
            (Kind::Ability, ability) => Deed::Activate { ability },
            (Kind::Template, template) => Deed::Spawn { template, speed: None },
        };
        Some((Call::Edit { name, edit }, deed))
    }

    /// Often one that the script has just used, so that a request or an instance holds it.
    fn choose(&self, script: &[Step]) -> Option<(Kind, Name)> {
        let used = script.iter().rev().filter_map(|step| match &step.action {
            Action::Apply { effect, .. } => Some((Kind::Effect, effect)),
            Action::Damage { definition, .. } => Some((Kind::Damage, definition)),
            Action::Launch { projectile, .. } => Some((Kind::Projectile, projectile)),
            Action::Activate { ability, .. } => Some((Kind::Ability, ability)),
            _ => None,
        });
        let Scenario { damage, effects, projectiles, abilities, templates, .. } = self.start;
        let all = (damage.keys().map(|name| (Kind::Damage, name)))
            .chain(effects.keys().map(|name| (Kind::Effect, name)))
            .chain(projectiles.keys().map(|name| (Kind::Projectile, name)))
            .chain(abilities.keys().map(|name| (Kind::Ability, name)))
            .chain(templates.keys().map(|name| (Kind::Template, name)));
        let all = Vec::from_iter(all.take(256));
        let used = Vec::from_iter(used.take(4));
        let choices = if self.dice.chance(50) { &used } else { &all };
        let chosen = choices.get(self.dice.below(choices.len()))?;
        all.iter().find(|it| *it == chosen).map(|&(kind, name)| (kind, name.clone()))
    }

    fn variant(&self, kind: Kind, name: &Name) -> Definition {
        let start = self.start;
        match kind {
            Kind::Damage => Definition::Damage(self.damage(start.damage[name].clone()).into()),
            Kind::Effect => Definition::Effect(self.effect(name).into()),
            Kind::Projectile => {
                Definition::Projectile(self.projectile(start.projectiles[name].clone()).into())
            }
            Kind::Ability => {
                Definition::Ability(self.ability(start.abilities[name].clone()).into())
            }
            Kind::Template => Definition::Template(self.template(start.flat_template(name)).into()),
        }
    }

    fn vary<'m>(&self, magnitudes: impl IntoIterator<Item = &'m mut Magnitude>) {
        for magnitude in magnitudes.into_iter().filter(|_| self.dice.chance(70)) {
            *magnitude = Magnitude::Constant(self.dice.pick(&[2.0, 0.5, 9.0]));
        }
    }

    fn retime<'d>(&self, durations: impl IntoIterator<Item = &'d mut Duration>) {
        for duration in durations {
            if let Ok(time @ 1..1_000_000_000_000) = duration.constant() {
                *duration = Duration::Text(format!("{}ns", time * self.dice.pick(&[1, 2, 3])));
            }
        }
    }

    fn thin<T>(&self, list: &mut Vec<T>) {
        list.retain(|_| !self.dice.chance(25));
    }

    /// Another critical hit and other tags. It may take from another pool, or say something else of death.
    fn damage(&self, mut damage: Damage) -> Damage {
        let dice = self.dice;
        if dice.chance(25) {
            damage = dice.pick(&Vec::from_iter(self.start.damage.values())).clone();
        }
        match dice.below(10) {
            9 => damage.life = dice.pick(&[None, Some(true), Some(false)]),
            8 => damage.death_tag = None,
            7 => {
                damage.on_death = dice.pick(&[None, Some(OnDeath::Corpse), Some(OnDeath::Destroy)])
            }
            6 => damage.kills_on_any_write = Some(damage.kills_on_any_write == Some(false)),
            _ => {}
        }
        damage.crit_chance = Some(NumberOrAttribute::Number(1.0));
        let multiplier = self.dice.pick(&[1.5, 3.0]);
        damage.crit_multiplier = Some(NumberOrAttribute::Number(multiplier));
        self.thin(&mut damage.blocks);
        // It may be a tag that nothing has tested yet, and that entities hold.
        let held = Vec::from_iter(self.start.templates.values().flat_map(|it| &it.tags));
        let tags = if held.is_empty() { Vec::from_iter(&self.start.tags) } else { held };
        let tag = tags.get(self.dice.below(tags.len())).filter(|_| self.dice.chance(40));
        let required = [&damage.requires[..], &damage.requires_any].concat();
        let tag = tag.filter(|tag| !required.iter().any(|it| it.is_within(tag)));
        damage.blocks.extend(tag.copied().cloned());
        damage
    }

    /// Other numbers and fewer lists, or a wholly other effect.
    fn effect(&self, name: &Name) -> Effect {
        let simple = self.start.effects.values().filter(|it| names_no_effect(it));
        let simple = Vec::from_iter(simple.filter(|it| !mentions(it, name)));
        if !simple.is_empty() && self.dice.chance(25) {
            return self.dice.pick(&simple).clone();
        }
        let mut effect = self.start.effects[name].clone();
        self.vary(effect.damage.iter_mut().map(|hit| &mut hit.amount));
        self.vary(effect.changes.iter_mut().map(|change| &mut change.magnitude));
        let fixed = effect.modifiers.iter_mut().filter(|modifier| modifier.live.is_none());
        self.vary(fixed.map(|modifier| &mut modifier.magnitude));
        self.retime(effect.period.iter_mut());
        self.thin(&mut effect.grants);
        self.thin(&mut effect.triggers);
        self.thin(&mut effect.on_end);
        effect
    }

    fn projectile(&self, mut projectile: Projectile) -> Projectile {
        self.vary(projectile.damage.iter_mut().map(|hit| &mut hit.amount));
        self.vary([&mut projectile.speed]);
        self.thin(&mut projectile.effects);
        projectile
    }

    fn ability(&self, mut ability: Ability) -> Ability {
        self.vary(ability.costs.iter_mut().map(|cost| &mut cost.amount));
        self.retime(ability.cooldown.iter_mut().chain(&mut ability.cast_time));
        self.thin(&mut ability.target_effects);
        self.thin(&mut ability.holds);
        if self.dice.chance(40) {
            let recharge = Duration::Seconds(self.dice.pick(&[0.25, 1.0, 4.0]));
            let max = self.dice.between(1, 3) as u32;
            ability.charges = self.dice.maybe(80, || Charges { max, recharge });
        }
        ability
    }

    fn template(&self, mut template: Template) -> Template {
        template.extends = None;
        template.attributes.values_mut().for_each(|it| *it *= self.dice.pick(&[1.0, 0.5]));
        self.thin(&mut template.tags);
        self.thin(&mut template.triggers);
        template
    }
}

/// Ends a scenario with an ability whose charges change while some are spent, or it is being cast.
pub fn add_recharges(dice: &Dice, scenario: &mut Scenario) {
    let version = || -> Ability {
        let recharge = dice.pick(&[json!(0.125), json!(0.25), json!(1.0), json!("1 / 4")]);
        let charges = json!({ "max": dice.pick(&[4, 4, 3, 1]), "recharge": recharge });
        let channel = dice.maybe(15, || json!({ "duration": 0.125, "period": 0.125 }));
        parse(
            json!({ "charges": charges, "cast_time": dice.maybe(25, || 0.125), "channel": channel }),
        )
    };
    scenario.abilities.insert("sling".into(), version());
    let slinger = json!({ "abilities": ["sling"], "attributes": { "aim": 0 } });
    scenario.templates.insert("slinger".into(), parse(slinger));
    scenario.attributes.insert("aim".into(), parse(json!({})));
    // A step has the first version's id, and an order the current one's.
    let order = json!({ "deed": { "activate": { "ability": "sling" } }, "offset": 0, "every": 1 });
    let pass = json!({ "filter": { "attribute": "aim" }, "orders": [order] });
    let again = json!({ "do": "call", "call": { "pass": pass } });
    let sling = json!({ "do": "activate", "source": "slinger", "ability": "sling" });
    let mut steps = vec![json!({ "do": "spawn", "name": "slinger", "template": "slinger" })];
    steps.extend(vec![sling; dice.between(3, 4)]);
    for _ in 0..dice.between(3, 5) {
        let edit = Edit::Replace(Definition::Ability(version().into()));
        steps.extend(
            dice.maybe(80, || json!({ "do": "tick", "delta": dice.pick(&[0.125, 0.25, 0.5]) })),
        );
        steps.extend(dice.maybe(50, || again.clone()));
        steps.push(json!({ "do": "call", "call": Call::Edit { name: "sling".into(), edit } }));
        steps.push(json!({ "do": "inspect", "target": "slinger" }));
    }
    scenario.steps.extend(steps.into_iter().map(parse::<Step>));
}

/// Ends a scenario with a new effect that tests a tag which an entity holds, and which nothing has tested.
pub fn add_veil(scenario: &mut Scenario) {
    scenario.tags.push("Veiled".into());
    scenario.templates.insert("ghost".into(), parse(json!({ "tags": ["Veiled"] })));
    let edit = Edit::Define(Definition::Effect(parse(json!({ "blocks": ["Veiled"] }))));
    let order = json!({ "deed": { "apply": { "effect": "gaze" } }, "offset": 0, "every": 1 });
    let steps = [
        json!({ "do": "spawn", "name": "ghost", "template": "ghost" }),
        json!({ "do": "call", "call": Call::Edit { name: "gaze".into(), edit } }),
        json!({ "do": "call", "call": { "pass": { "filter": {}, "orders": [order] } } }),
    ];
    scenario.steps.extend(steps.map(parse::<Step>));
}

pub fn parse<T: DeserializeOwned>(keys: Value) -> T {
    serde_json::from_value(keys).expect("the keys have the right shape")
}

fn mentions(effect: &Effect, name: &Name) -> bool {
    let text = serde_json::to_string(effect).expect("JSON holds any effect");
    text.to_ascii_lowercase().contains(&name.as_str().to_ascii_lowercase())
}

/// Such an effect closes no circle, whatever its name.
fn names_no_effect(effect: &Effect) -> bool {
    let Effect { target_effects, source_effects, on_start, on_end, .. } = effect;
    [target_effects, source_effects, on_start, on_end].iter().all(|list| list.is_empty())
        && effect.stacking.as_ref().is_none_or(|stacking| stacking.overflow.is_empty())
        && effect.triggers.is_empty()
        && (effect.area.is_none() && effect.projectile.is_none())
        && (effect.spawn.is_none() && effect.activates.is_none())
}
