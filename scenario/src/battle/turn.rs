//! What a unit does on its turn. This is the host pass: it reads the world and only asks.

use std::sync::Mutex;

use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, Entity, Fault};
use maniple_phases::{Activate, Damage, EntityRef, Output};

use super::deploy::Field;
use super::file::Aim;
use super::plan::{Attack, Choice, MOST_HITS, Plan};
use super::rolls::{Rolls, TickKey};

/// An ability that a unit of an army passed over, and why.
pub(crate) type Passed = (usize, AbilityId, Fault);

/// The turns of one tick. At least two armies must stand.
pub(super) struct Turns<'a> {
    pub plan: &'a Plan,
    pub field: &'a Field,
    pub key: TickKey,
    pub passed: Option<&'a Mutex<Vec<Passed>>>,
    /// When the tick ends, in nanoseconds from the start.
    pub end: u64,
}

impl Turns<'_> {
    #[inline]
    pub(super) fn visit(&self, body: EntityRef, output: &mut Output) {
        let unit = self.field.units[body.entity().index() as usize];
        if unit.next_turn < self.end {
            self.take_turn(body, unit.squad, output);
        }
    }

    fn take_turn(&self, body: EntityRef, squad: u32, output: &mut Output) {
        let squad = &self.plan.squads[squad as usize];
        let rolls = self.key.rolls_of(body.entity());
        let mut turn =
            Turn { body, field: self.field, army: squad.army, rolls, passed: self.passed };
        if !squad.abilities.is_empty() && body.lifecycle().is_some() {
            return;
        }
        if let Some(activation) = squad.abilities.iter().find_map(|choice| turn.activation(choice))
        {
            output.queue(activation);
        } else if let Some(attack) = &self.plan.orders[squad.orders].attack {
            turn.attack(attack, output);
        }
    }
}

struct Turn<'a> {
    body: EntityRef<'a>,
    field: &'a Field,
    army: usize,
    rolls: Rolls,
    passed: Option<&'a Mutex<Vec<Passed>>>,
}

impl Turn<'_> {
    fn activation(&mut self, choice: &Choice) -> Option<Activate> {
        // Most turns find the ability cooling down, and need not fetch a target to learn that.
        let state = self.body.ability(choice.ability)?;
        if !state.cooldown.is_zero() || state.charges == Some(0) {
            return None;
        }
        let mut activation = Activate::new(self.body.entity(), choice.ability);
        if let Some(aim) = choice.aim {
            activation = activation.with_target(self.pick(aim));
        }
        let activation = activation.with_crit_roll(self.rolls.fraction());
        let Err(error) = self.body.view().can_activate(&activation) else {
            return Some(activation);
        };
        if let Some(Ok(mut passed)) = self.passed.map(Mutex::lock) {
            passed.push((self.army, choice.ability, error.fault()));
        }
        None
    }

    fn attack(&mut self, attack: &Attack, output: &mut Output) {
        if attack.blocks.iter().any(|&tag| self.body.has_tag(tag)) {
            return;
        }
        let amount = self.value(attack.amount);
        for _ in 0..(self.value(attack.hits) as u32).min(MOST_HITS) {
            let hit = Damage::new(attack.definition, self.pick(Aim::Enemy), amount)
                .with_source(self.body.entity())
                .with_penetration(attack.penetration)
                .with_shield_bypass(attack.shield_bypass)
                .with_crit_roll(self.rolls.fraction());
            output.queue(hit);
        }
    }

    fn value(&self, value: SourceValue) -> f32 {
        match value {
            SourceValue::Constant(number) => number,
            SourceValue::Attribute(attribute) => self.body.attribute(attribute).unwrap_or(0.0),
        }
    }

    #[inline]
    fn pick(&mut self, aim: Aim) -> Entity {
        let (standing, own) = (&self.field.standing, &self.field.armies[self.army]);
        match aim {
            Aim::Itself => self.body.entity(),
            Aim::Ally => standing[own.start + self.rolls.below(own.len())],
            Aim::Enemy => {
                let place = self.rolls.below(standing.len() - own.len());
                standing[if place < own.start { place } else { place + own.len() }]
            }
        }
    }
}
