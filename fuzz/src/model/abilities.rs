//! Grants, and what an ability requires and costs.

use super::{
    declared,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{difference, length, nanoseconds_or_zero, number_or},
    transaction::Transaction,
    world::{Entity, Handle},
};
use crate::scenario::{Ability, ChangeOp, Name, Scenario, Table};

/// One entity's state for one ability. Times are on the ability clock.
#[derive(Clone, Copy)]
pub struct Grant {
    pub cooldown_end: u64,
    pub charges: Option<u32>,
    /// Unused while the charges are full.
    pub next_charge: u64,
}

impl Grant {
    pub fn ready(ability: &Ability) -> Self {
        Self {
            cooldown_end: 0,
            charges: ability.charges.as_ref().map(|charges| charges.max),
            next_charge: 0,
        }
    }

    pub fn recharge(&mut self, ability: &Ability, now: u64) {
        let (Some(held), Some(charges)) = (&mut self.charges, &ability.charges) else { return };
        while *held < charges.max && self.next_charge <= now {
            *held += 1;
            self.next_charge = self.next_charge.saturating_add(charges.recharge.nanoseconds());
        }
    }
}

impl Entity {
    /// The longer wait of the ability's own cooldown and its group's.
    pub fn cooldown_left(&self, rules: &Scenario, name: &Name, now: u64) -> u64 {
        let shared = rules.abilities[name].shared_cooldown.as_ref();
        let shared_end =
            shared.and_then(|shared| self.shared_cooldowns.get(&shared.group)).unwrap_or(&0);
        self.abilities[name].cooldown_end.max(*shared_end).saturating_sub(now)
    }

    fn check_costs(&self, rules: &Scenario, ability: &Ability) -> Outcome {
        let mut left = Table::new();
        for cost in &ability.costs {
            let left = left.entry(cost.attribute.clone()).or_insert(self.value(&cost.attribute)?);
            *left -= cost.amount as f32;
            require(
                *left >= number_or(rules.attributes[&cost.attribute].min, 0.0),
                Fault::Insufficient,
            )?;
        }
        Ok(())
    }
}

fn needs_target(ability: &Ability) -> bool {
    !ability.target_effects.is_empty()
        || ability.channel.as_ref().is_some_and(|channel| !channel.target_effects.is_empty())
        || !ability.target_requires.is_empty()
        || !ability.target_blocks.is_empty()
        || ability.range.is_some()
}

impl Transaction<'_> {
    pub fn grant(&mut self, source: Handle, name: &Name) -> Outcome {
        require(!self.world.source(source)?.abilities.contains_key(name), Fault::AlreadyGranted)?;
        let name = declared(&self.rules.abilities, name);
        self.events.push(Event::about(source, "ability_granted").with("ability", &name));
        let grant = Grant::ready(&self.rules.abilities[&name]);
        self.world[source].abilities.insert(name, grant);
        Ok(())
    }

    pub fn revoke(&mut self, source: Handle, name: &Name) -> Outcome {
        self.world.source(source)?;
        let (name, _) = self.world[source].abilities.remove_entry(name).ok_or(Fault::NotGranted)?;
        if self.world[source].lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.ability == name)
        {
            self.end_lifecycle(source, "revoked");
        }
        self.events.push(Event::about(source, "ability_revoked").with("ability", name));
        Ok(())
    }

    pub fn check_not_awaiting_destruction(&self, source: Handle) -> Outcome {
        require(
            self.world.deaths.iter().all(|&(_, entity)| entity != source),
            Fault::AwaitingDestruction,
        )
    }

    pub fn check_requirements(
        &self,
        name: &Name,
        source: Handle,
        target: Option<Handle>,
        context: &Context,
    ) -> Outcome {
        let ability = &self.rules.abilities[name];
        let entity = &self.world[source];
        self.check_not_awaiting_destruction(source)?;
        require(target.is_some() || !needs_target(ability), Fault::TargetRequired)?;
        let target = target.map(|target| self.world.target(target)).transpose()?;
        context.check_numbers()?;
        entity.check_tags(&ability.requires, &ability.blocks)?;
        if let Some(target) = target {
            target.check_tags(&ability.target_requires, &ability.target_blocks)?;
            if let Some(range) = ability.range {
                let (to, from) =
                    target.position.zip(entity.position).ok_or(Fault::MissingPosition)?;
                require(length(difference(to, from)) <= range as f32, Fault::OutOfReach)?;
            }
        }
        require(
            entity.cooldown_left(self.rules, name, self.world.ability_clock) == 0,
            Fault::OnCooldown,
        )?;
        require(entity.abilities[name].charges != Some(0), Fault::NoCharges)?;
        entity.check_costs(self.rules, ability)
    }

    /// Spends a charge, starts both cooldowns and pays the costs.
    pub fn pay(&mut self, name: &Name, source: Handle) -> Outcome {
        let ability = &self.rules.abilities[name];
        let now = self.world.ability_clock;
        let entity = &mut self.world[source];
        let grant = entity.abilities.get_mut(name).ok_or(Fault::NotGranted)?;
        if let (Some(held), Some(charges)) = (&mut grant.charges, &ability.charges) {
            if *held == charges.max {
                grant.next_charge = now.saturating_add(charges.recharge.nanoseconds());
            }
            *held -= 1;
        }
        grant.cooldown_end = now.saturating_add(nanoseconds_or_zero(&ability.cooldown));
        if let Some(shared) = &ability.shared_cooldown {
            entity
                .shared_cooldowns
                .insert(shared.group.clone(), now.saturating_add(shared.duration.nanoseconds()));
        }
        for cost in &ability.costs {
            self.change_attribute(source, &cost.attribute, ChangeOp::Add, -(cost.amount as f32))?;
        }
        Ok(())
    }
}
