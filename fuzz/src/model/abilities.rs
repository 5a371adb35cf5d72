//! Grants, and what an ability requires and costs.

use super::{
    attributes::Base,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require},
    magnitudes::Scope,
    numbers::{LARGE, difference, finite, is_crumb, length, number_or},
    reviews::Stir,
    rules::Rules,
    transaction::Transaction,
    world::{Entity, Handle, World},
};
use crate::scenario::{Ability, Aim, ChangeOp, Name, Table};

/// One entity's state for one ability. Times are on the ability clock.
#[derive(Clone)]
pub struct Grant {
    pub cooldown_end: u64,
    pub charges: Option<u32>,
    /// How many charges are full, in the version that `charges` was counted for.
    pub most_charges: u32,
    /// Unused while the charges are full.
    pub next_charge: u64,
    /// What a recharge that is a formula came to at the last commit. It is 0 after one that is not,
    /// so charges that were spent under such a version return together.
    pub interval: u64,
    pub params: Table<f64>,
    /// Whether an instance lends it.
    pub is_lent: bool,
    /// Itself just before the ability's last edit, or after a later change of its charges.
    pub settled: Option<Box<Grant>>,
}

/// What a commit costs, and the times that it starts.
pub struct Price {
    amounts: Vec<f32>,
    cooldown: u64,
    shared_time: u64,
    recharge: u64,
}

impl Grant {
    pub fn ready(ability: &Ability, params: Table<f64>) -> Self {
        Self {
            cooldown_end: 0,
            charges: ability.charges.as_ref().map(|charges| charges.max),
            most_charges: ability.charges.as_ref().map_or(0, |charges| charges.max),
            next_charge: 0,
            interval: 0,
            params,
            is_lent: false,
            settled: None,
        }
    }

    pub fn fit(&mut self, ability: &Ability) {
        let spent = self.most_charges - self.charges.unwrap_or(0);
        self.most_charges = ability.charges.as_ref().map_or(0, |charges| charges.max);
        self.charges = ability.charges.as_ref().map(|charges| charges.max.saturating_sub(spent));
        if ability.charges.as_ref().is_none_or(|charges| charges.recharge.constant().is_ok()) {
            self.interval = 0;
        }
    }

    pub fn settle(&mut self) {
        self.settled = Some(Self { settled: None, ..self.clone() }.into());
    }

    /// Counts its charges by the version in `name`. An old one goes over all the time since they were settled.
    fn count_by(&mut self, rules: &Rules, name: &Name, now: u64) {
        let is_old = rules.abilities.check_current(name).is_err();
        if let Some(then) = self.settled.take().filter(|_| is_old) {
            (self.charges, self.most_charges) = (then.charges, then.most_charges);
            (self.next_charge, self.interval) = (then.next_charge, then.interval);
        }
        self.fit(&rules.abilities[name]);
        self.recharge(&rules.abilities[name], now);
    }

    pub fn recharge(&mut self, ability: &Ability, now: u64) {
        let (Some(held), Some(charges)) = (&mut self.charges, &ability.charges) else { return };
        while *held < charges.max && self.next_charge <= now {
            *held += 1;
            self.next_charge = self
                .next_charge
                .saturating_add(charges.recharge.constant().unwrap_or(self.interval));
        }
    }
}

impl World {
    /// Before an edit of `name`.
    pub fn settle_grants(&mut self, name: &Name) {
        for handle in self.handles() {
            self[handle].abilities.get_mut(name).into_iter().for_each(Grant::settle);
        }
    }

    /// Passes each grant to the current version of its ability, with the charges that it has spent
    /// and that have not returned by now.
    pub fn update_grants(&mut self, rules: &Rules) {
        let now = self.ability_clock;
        for handle in self.handles() {
            let entity = &mut self[handle];
            for (name, grant) in entity.abilities.iter_mut().chain(&mut entity.revoked) {
                if rules.abilities.is_loaded(name) {
                    grant.fit(&rules.abilities[name]);
                    grant.recharge(&rules.abilities[name], now);
                }
            }
        }
    }
}

impl Entity {
    /// The longer wait of the ability's own cooldown and its group's.
    pub fn cooldown_left(&self, rules: &Rules, name: &Name, now: u64) -> u64 {
        let shared = rules.abilities[name].shared_cooldown.as_ref();
        let shared_end =
            shared.and_then(|shared| self.shared_cooldowns.get(&shared.group)).unwrap_or(&0);
        self.abilities[name].cooldown_end.max(*shared_end).saturating_sub(now)
    }
}

/// The least that a cost may leave.
fn least_left(rules: &Rules, attribute: &Name) -> f32 {
    number_or(rules.attributes[attribute].min, 0.0)
}

fn can_pay(held: Base, amounts: &[f32], least: f32) -> bool {
    let left = amounts.iter().fold(held.nearest, |left, amount| left - amount);
    let total: f64 = amounts.iter().copied().map(f64::from).sum();
    let lacking = total - (f64::from(held.nearest) - f64::from(least)) - held.remainder;
    (held.nearest < LARGE && left >= least)
        || lacking <= 0.0
        || is_crumb(lacking as f32, total as f32)
}

pub fn takes_point(ability: &Ability) -> bool {
    matches!(ability.aim, Some(Aim::Point | Aim::Either))
}

fn needs_target(ability: &Ability) -> bool {
    !ability.target_effects.is_empty()
        || ability.channel.as_ref().is_some_and(|channel| !channel.target_effects.is_empty())
        || !ability.optional_effects.is_empty()
        || !ability.target_requires_any.is_empty()
        || !ability.target_requires.is_empty()
        || !ability.target_blocks.is_empty()
        || ability.range.is_some()
        || ability.min_range.is_some()
        || takes_point(ability)
}

impl Transaction<'_> {
    pub fn grant(&mut self, source: Handle, name: &Name, params: &Table<f64>) -> Outcome {
        let held = self.world.source(source)?.abilities.get(name);
        require(held.is_none_or(|grant| grant.is_lent), Fault::AlreadyGranted)?;
        for value in params.values() {
            finite(*value as f32)?;
        }
        match self.world[source].abilities.get_mut(name) {
            Some(lent) => (lent.params, lent.is_lent) = (params.clone(), false),
            None => self.give(source, name, params, false),
        }
        Ok(())
    }

    pub fn give(&mut self, source: Handle, name: &Name, params: &Table<f64>, is_lent: bool) {
        let name = self.rules.abilities.declared(name);
        self.events.push(Event::about(source, "ability_granted").with("ability", &name));
        let earlier = self.world[source].revoked.remove(&name);
        let grant = earlier.unwrap_or(Grant::ready(&self.rules.abilities[&name], Table::new()));
        self.world[source]
            .abilities
            .insert(name, Grant { params: params.clone(), is_lent, ..grant });
    }

    pub fn revoke(&mut self, source: Handle, name: &Name) -> Outcome {
        require(self.world.source(source)?.abilities.contains_key(name), Fault::NotGranted)?;
        self.take_away(source, name);
        // An instance may lend it.
        self.stir(source, Stir::Instances);
        Ok(())
    }

    pub fn take_away(&mut self, source: Handle, name: &Name) {
        let (name, grant) = self.world[source].abilities.remove_entry(name).expect("it is granted");
        self.world[source].revoked.insert(name.clone(), grant);
        if self.world[source].lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.ability == name)
        {
            self.end_lifecycle(source, "revoked");
        }
        self.events.push(Event::about(source, "ability_revoked").with("ability", name));
    }

    pub fn check_not_awaiting_destruction(&self, source: Handle) -> Outcome {
        require(
            self.world.deaths.iter().all(|&(_, entity)| entity != source),
            Fault::AwaitingDestruction,
        )
    }

    pub fn check_requirements(
        &mut self,
        name: &Name,
        source: Handle,
        target: Option<Handle>,
        context: &Context,
    ) -> Outcome {
        let (ability, scope) = (&self.rules.abilities[name], context.scope(target));
        let entity = self.world[source].clone();
        self.check_not_awaiting_destruction(source)?;
        require(!entity.is_corpse(self.rules), Fault::SourceDead)?;
        let has_point = takes_point(ability) && context.aiming.is_given();
        require(target.is_some() || has_point || !needs_target(ability), Fault::TargetRequired)?;
        let target = target.map(|target| self.world.target(target)).transpose()?;
        context.check_numbers()?;
        entity.check_tags(&ability.requires, &ability.requires_any, &ability.blocks)?;
        entity.check_blocks(&ability.interrupted_by)?;
        if let Some(target) = target {
            target.check_tags(
                &ability.target_requires,
                &ability.target_requires_any,
                &ability.target_blocks,
            )?;
        }
        self.check_ranges(ability, &entity, scope)?;
        require(self.holds(ability.when.as_ref(), scope)?, Fault::Unmet)?;
        require(
            entity.cooldown_left(self.rules, name, self.world.ability_clock) == 0,
            Fault::OnCooldown,
        )?;
        let mut grant = entity.abilities[name].clone();
        grant.count_by(self.rules, name, self.world.ability_clock);
        require(grant.charges != Some(0), Fault::NoCharges)?;
        let mut owed = Table::<Vec<f32>>::new();
        for cost in &ability.costs {
            let held = entity.attributes.get(&cost.attribute).ok_or(Fault::MissingAttribute)?.base;
            let amounts = owed.entry(cost.attribute.clone()).or_default();
            amounts.push(self.sample(&cost.amount, scope)?.max(0.0));
            let least = least_left(self.rules, &cost.attribute);
            require(can_pay(held, amounts, least), Fault::Insufficient)?;
        }
        Ok(())
    }

    fn check_ranges(&mut self, ability: &Ability, source: &Entity, scope: Scope) -> Outcome {
        if ability.range.is_none() && ability.min_range.is_none() {
            return Ok(());
        }
        let from = source.position.ok_or(Fault::MissingPosition)?;
        let (to, body) = match scope.target {
            Some(target) if ability.aim == Some(Aim::Point) => (self.world.position(target)?, 0.0),
            Some(target) => (self.world.position(target)?, self.world[target].radius),
            None => (scope.aiming.point.unwrap_or(from), 0.0),
        };
        let distance = (length(difference(to, from)) - (source.radius + body)).max(0.0);
        let is_directed = scope.target.is_none() && scope.aiming.direction.is_some();
        if let Some(range) = &ability.range {
            let is_within = distance <= self.sample(range, scope)?.max(0.0);
            require(is_within || is_directed, Fault::OutOfReach)?;
        }
        if let Some(least) = &ability.min_range {
            require(distance >= self.sample(least, scope)? || is_directed, Fault::TooClose)?;
        }
        Ok(())
    }

    pub fn sample_price(&mut self, ability: &Ability, scope: Scope) -> Outcome<Price> {
        let amounts = ability.costs.iter().map(|cost| self.sample(&cost.amount, scope));
        let shared_time = ability.shared_cooldown.as_ref().map(|shared| &shared.duration);
        let recharge = ability.charges.as_ref().map(|charges| &charges.recharge);
        Ok(Price {
            amounts: amounts.collect::<Outcome<_>>()?,
            cooldown: self.sample_time(ability.cooldown.as_ref(), 0, scope)?,
            shared_time: self.sample_time(shared_time, 0, scope)?,
            recharge: self.sample_time(recharge, 1, scope)?,
        })
    }

    /// Spends a charge, starts both cooldowns and pays the costs.
    pub fn pay(&mut self, name: &Name, source: Handle, price: Price) -> Outcome {
        let ability = &self.rules.abilities[name];
        let Price { amounts, cooldown, shared_time, recharge } = price;
        let now = self.world.ability_clock;
        let entity = &mut self.world[source];
        let grant = entity.abilities.get_mut(name).ok_or(Fault::NotGranted)?;
        // A cast counts charges by its own version.
        if let Some(charges) = &ability.charges {
            grant.count_by(self.rules, name, now);
            if grant.charges == Some(charges.max) {
                grant.next_charge = now.saturating_add(recharge);
            }
            (grant.charges, grant.interval) = (grant.charges.map(|held| held - 1), recharge);
            grant.fit(ability);
            grant.fit(&self.rules.abilities[&self.rules.abilities.declared(name)]);
        }
        grant.cooldown_end = now.saturating_add(cooldown);
        if let Some(shared) = &ability.shared_cooldown {
            entity.shared_cooldowns.insert(shared.group.clone(), now.saturating_add(shared_time));
        }
        for (cost, amount) in ability.costs.iter().zip(amounts) {
            self.change_attribute(source, &cost.attribute, ChangeOp::Add, -amount.max(0.0))?;
            let least = least_left(self.rules, &cost.attribute);
            if self.world[source].value(&cost.attribute)? < least {
                self.change_attribute(source, &cost.attribute, ChangeOp::Set, least)?;
            }
        }
        Ok(())
    }
}
