//! The optional mechanisms, added to definitions that are already valid without them.

use super::{Generator, Theme, dice::Dice, entities::BOUNDS, formulas::Reach, values::PARAMETER};
use crate::scenario::{Ability, Action, Name, Table, Template};

/// Tags that scripts often add and remove, so that the rules about them come into play.
const BUSY_TAGS: [&str; 4] = ["State.Stun", "State.Stun", "buff.Haste", "State"];

/// Which of them a scenario uses. A third use none, and so keep to the engine's bulk paths.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mechanisms {
    pub formulas: bool,
    pub stages: bool,
    pub areas: bool,
    pub shots: bool,
    pub triggers: bool,
    /// Suspension, immunity, live modifiers, inheritance and the rest.
    pub depth: bool,
}

impl Mechanisms {
    pub fn draw(dice: &Dice) -> Self {
        let percent = if dice.chance(67) { dice.pick(&[40, 60, 90]) } else { 0 };
        let [formulas, stages, areas, shots, triggers, depth] =
            [(); 6].map(|()| dice.chance(percent));
        Self { formulas, stages, areas, shots, triggers, depth }
    }

    pub fn any(self) -> bool {
        self != Self::default()
    }
}

impl Generator<'_> {
    pub fn add_mechanisms(&mut self) {
        if !self.mood.uses.any() {
            return;
        }
        self.add_tables();
        self.add_damage_types();
        self.extend_damage();
        self.extend_effects_and_projectiles();
        for (name, mut ability) in self.scenario.abilities.clone() {
            self.extend_ability(&mut ability);
            self.scenario.abilities.insert(name, ability);
        }
        let mut parent = None;
        for (name, mut template) in self.scenario.templates.clone() {
            self.extend_template(&mut template, parent.replace(name.clone()));
            self.scenario.templates.insert(name, template);
        }
        // Only this limit ends a loop of triggers.
        let Mechanisms { areas, triggers, .. } = self.mood.uses;
        let limits: &[usize] = match self.mood.theme {
            Theme::Crowds => &[12, 6, 2],
            _ => &[24, 24, 40, 10, 3, 1],
        };
        let percent = if areas || triggers { 100 } else { 20 };
        self.scenario.limits.follow_ups = self.dice.maybe(percent, || self.dice.pick(limits));
    }

    pub fn busy_tag(&self) -> Name {
        if self.dice.chance(20) { self.tag() } else { self.refer(self.dice.pick(&BUSY_TAGS)) }
    }

    pub fn busy_tags(&self, percent: u8) -> Vec<Name> {
        self.dice.some(percent, 2, || self.busy_tag())
    }

    /// A `requires_any` that is usually met, and that `blocks` does not contradict.
    pub fn any_of(&self, blocks: &[Name]) -> Vec<Name> {
        let mut tags = self.busy_tags(if self.mood.uses.depth { 15 } else { 0 });
        if !tags.is_empty() && !self.dice.chance(20) {
            tags.push(self.refer("Mark"));
        }
        tags.retain(|tag| !blocks.iter().any(|blocked| tag.is_within(blocked)));
        tags
    }

    pub fn grant_params(&self) -> Table<f64> {
        let percent = if self.mood.uses.depth { 60 } else { 0 };
        let param = || (self.refer(PARAMETER), self.number(&[4.0, 0.7, -2.0]));
        self.dice.maybe(percent, param).into_iter().collect()
    }

    fn extend_ability(&self, ability: &mut Ability) {
        let amounts = ability.costs.iter_mut().map(|cost| &mut cost.amount);
        for magnitude in amounts.chain(&mut ability.range) {
            self.vary(magnitude, Reach::REQUIREMENT);
        }
        let shared = ability.shared_cooldown.iter_mut().map(|shared| &mut shared.duration);
        let channel = ability.channel.iter_mut().flat_map(|it| [&mut it.duration, &mut it.period]);
        for time in shared.chain(channel).chain(&mut ability.cooldown).chain(&mut ability.cast_time)
        {
            self.vary_time(time, Reach::ACTIVATION);
        }
        if let Some(charges) = &mut ability.charges {
            self.vary_time(&mut charges.recharge, Reach::ACTIVATION);
        }
        ability.requires_any = self.any_of(&ability.blocks);
        ability.target_requires_any = self.any_of(&ability.target_blocks);
        if self.mood.uses.depth {
            ability.optional_effects =
                self.dice.some(45, 2, || self.key_of(&self.scenario.effects));
            ability.interrupted_by = self.busy_tags(50);
            ability
                .interrupted_by
                .retain(|tag| !ability.requires.iter().any(|it| it.is_within(tag)));
        }
    }

    fn extend_template(&mut self, template: &mut Template, parent: Option<Name>) {
        let dice = self.dice;
        let all: Vec<Name> = self.scenario.effects.keys().cloned().collect();
        template.triggers = self.triggers(80, &all);
        if self.mood.uses.triggers {
            template.effects = dice.some(35, 2, || self.refer(dice.pick(&all)));
        }
        let params = template.abilities.iter().map(|name| (name.clone(), self.grant_params()));
        template.params = params.filter(|(_, params)| !params.is_empty()).collect();
        if let Some(parent) = parent.filter(|_| self.mood.uses.depth && dice.chance(60)) {
            // With no new tags, it needs room only for those of its first ancestor.
            let templates = &self.scenario.templates;
            template.tags.retain(|tag| templates[&parent].tags.contains(tag));
            let line = std::iter::successors(Some(&templates[&parent]), |own| {
                Some(&templates[own.extends.as_ref()?])
            });
            let inherited = line.last().map_or(0, |first| first.tags.len());
            template.tag_capacity = template.tag_capacity.filter(|&room| room >= inherited);
            template
                .attributes
                .retain(|name, _| BOUNDS.map(Name::from).contains(name) || dice.chance(60));
            template.position = template.position.filter(|_| dice.chance(50));
            template.extends = Some(self.refer(parent));
        }
    }

    /// Something lasting begins, and a tag comes and goes while it lasts.
    pub fn disturbance(&mut self) {
        let (dice, target) = (self.dice, self.entity());
        let action = match dice.chance(30) {
            true => self.activate(target.clone(), self.ability_of(&target)),
            false => self.apply(self.lasting_effect(), target.clone()),
        };
        for _ in 0..dice.pick(&[1, 1, 2, 4]) {
            self.direct(action.clone());
        }
        let tag = self.busy_tag();
        for count in [1, -1] {
            self.either(Action::Tag {
                target: target.clone(),
                tag: tag.clone(),
                count: Some(count),
            });
            match dice.below(5) {
                0 => self.either(self.change(target.clone())),
                1 => self.drain(target.clone()),
                2 => {
                    let apply = self.apply(self.lasting_effect(), target.clone());
                    self.either(apply);
                }
                _ => self.tick(3),
            }
        }
    }

    /// Takes health to 0 without a hit, and gives it back.
    fn drain(&mut self, target: Name) {
        for value in [-500.0, 70.0] {
            let attribute = self.refer("health");
            self.either(Action::Change { target: target.clone(), attribute, op: None, value });
        }
    }
}
