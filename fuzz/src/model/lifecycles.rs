//! An activation from its start to its end: casts, commits and channels.

use super::{
    Simulation,
    abilities::{Price, takes_point},
    effects::{Context, Delivery},
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{along, finite_point, sum},
    transaction::Transaction,
    world::{GROUND, Handle, World},
};
use crate::scenario::{Ability, Aim, Channel, Name};

#[derive(Clone)]
pub struct Lifecycle {
    pub id: u64,
    pub ability: Name,
    source: Handle,
    target: Option<Handle>,
    context: Context,
    /// When the cast is due, which is also when the channel starts.
    cast_end: u64,
    /// Both are 0 without a channel.
    channel_duration: u64,
    channel_period: u64,
    committed: bool,
    pulses_done: u64,
}

impl Lifecycle {
    fn event(&self, kind: &'static str) -> Event {
        Event::about(self.source, kind).with("ability", &self.ability).with("lifecycle", self.id)
    }

    pub fn ended(&self, reason: &str) -> Event {
        self.event("ability_ended").with("reason", reason)
    }

    fn channel_end(&self) -> u64 {
        self.cast_end.saturating_add(self.channel_duration)
    }

    fn is_owed_a_pulse(&self, now: u64) -> bool {
        let elapsed = now.min(self.channel_end()) - self.cast_end;
        self.pulses_done < elapsed / self.channel_period
    }
}

impl World {
    pub fn active_lifecycle(&self, source: Handle) -> Outcome<&Lifecycle> {
        self.source(source)?.lifecycle.as_ref().ok_or(Fault::NoActiveAbility)
    }
}

impl Transaction<'_> {
    fn activate(
        &mut self,
        ability: &Name,
        source: Handle,
        target: Option<Handle>,
        context: &Context,
    ) -> Outcome {
        self.rules.abilities.check_current(ability)?;
        let ability = &self.rules.abilities.pin(ability)?;
        let entity = self.world.source(source)?;
        require(entity.abilities.contains_key(ability), Fault::NotGranted)?;
        let definition = &self.rules.abilities[ability];
        require(entity.lifecycle.is_none() || definition.while_busy == Some(true), Fault::Busy)?;
        let mut params = entity.abilities[ability].params.clone();
        params.extend(context.params.clone());
        let mut context = Context { params, ..context.clone() };
        if takes_point(definition) && target.is_none() {
            // If that fails, the checks come to its fault in their turn.
            _ = self.follow_direction(definition, source, &mut context);
        }
        let context = &context;
        self.check_requirements(ability, source, target, context)?;
        let scope = context.scope(target);
        let cast_time = self.sample_time(definition.cast_time.as_ref(), 0, scope)?;
        let channel = definition.channel.as_ref();
        let mut lifecycle = Lifecycle {
            id: self.world.lifecycle_ids.take(),
            ability: ability.clone(),
            source,
            target,
            context: context.clone(),
            cast_end: self.world.ability_clock.saturating_add(cast_time),
            channel_duration: self.sample_time(channel.map(|it| &it.duration), 1, scope)?,
            channel_period: self.sample_time(channel.map(|it| &it.period), 1, scope)?,
            committed: cast_time == 0,
            pulses_done: 0,
        };
        let price = (cast_time == 0).then(|| self.sample_price(definition, scope)).transpose()?;
        if takes_point(definition) && (definition.aim == Some(Aim::Point) || target.is_none()) {
            self.fix_point(definition, &mut lifecycle)?;
        }
        match price {
            Some(price) => self.commit(&lifecycle, price)?,
            None => self.events.push(lifecycle.event("ability_started")),
        }
        if cast_time > 0 || channel.is_some() {
            definition.holds.iter().try_for_each(|tag| self.change_granted_tag(source, tag, 1))?;
            self.world[source].lifecycle = Some(lifecycle);
        }
        Ok(())
    }

    fn fix_point(&mut self, ability: &Ability, lifecycle: &mut Lifecycle) -> Outcome {
        let context = &mut lifecycle.context;
        if let Some(target) = lifecycle.target.take() {
            *context = context.with_point(self.world.position(target)?);
        } else if context.aiming.point.is_none() {
            self.follow_direction(ability, lifecycle.source, context)?;
        }
        Ok(())
    }

    /// With a range, a direction stays beside the point that it stands for, which is never out of range.
    fn follow_direction(
        &mut self,
        ability: &Ability,
        source: Handle,
        context: &mut Context,
    ) -> Outcome {
        let Some(direction) = context.aiming.direction else { return Ok(()) };
        let range = ability.range.as_ref().map(|range| self.sample(range, context.scope(None)));
        let (range, from) = (range.transpose()?, self.world.position(source)?);
        let point = range.map_or(sum(from, direction), |it| along(from, direction, it.max(0.0)));
        context.aiming.point = Some(finite_point(point)?);
        context.aiming.direction = range.and(Some(direction));
        Ok(())
    }

    fn commit_cast(&mut self, lifecycle: &Lifecycle) -> Outcome {
        let Lifecycle { ability: name, source, target, context, .. } = lifecycle;
        let ability = &self.rules.abilities[name];
        self.check_requirements(name, *source, *target, context)?;
        let price = self.sample_price(ability, context.scope(*target))?;
        self.commit(lifecycle, price)?;
        self.world[*source].lifecycle = Some(Lifecycle { committed: true, ..lifecycle.clone() });
        if ability.channel.is_none() {
            self.drop_lifecycle(*source);
        }
        Ok(())
    }

    fn commit(&mut self, lifecycle: &Lifecycle, price: Price) -> Outcome {
        let ability = &self.rules.abilities[&lifecycle.ability];
        self.pay(&lifecycle.ability, lifecycle.source, price)?;
        self.apply_effects(lifecycle, &ability.self_effects, &ability.target_effects)?;
        let target = lifecycle.target.unwrap_or(GROUND);
        self.ask_for_survivor(&ability.optional_effects, target, &lifecycle.context);
        self.events.push(lifecycle.event("ability_activated"));
        let committed = lifecycle.event("ability_committed").caused_by(Some(lifecycle.source));
        self.events.push(Event { target: lifecycle.target, ..committed });
        self.events.extend(ability.channel.is_none().then(|| lifecycle.ended("completed")));
        Ok(())
    }

    fn pulse_channel(&mut self, lifecycle: &Lifecycle, channel: &Channel) -> Outcome {
        self.check_not_awaiting_destruction(lifecycle.source)?;
        if let Some(target) = lifecycle.target {
            self.world.target(target)?;
        }
        self.world[lifecycle.source].check_blocks(&channel.blocks)?;
        let scope = lifecycle.context.scope(lifecycle.target);
        require(self.holds(channel.when.as_ref(), scope)?, Fault::Unmet)?;
        self.apply_effects(lifecycle, &channel.self_effects, &channel.target_effects)?;
        let number = lifecycle.pulses_done + 1;
        self.world[lifecycle.source].lifecycle =
            Some(Lifecycle { pulses_done: number, ..lifecycle.clone() });
        self.events.push(lifecycle.event("ability_pulsed").with("number", number));
        Ok(())
    }

    fn apply_effects(
        &mut self,
        lifecycle: &Lifecycle,
        on_self: &[Name],
        on_target: &[Name],
    ) -> Outcome {
        for (effects, receiver) in
            [(on_self, lifecycle.source), (on_target, lifecycle.target.unwrap_or(GROUND))]
        {
            for effect in effects {
                self.apply_listed(effect, receiver, &lifecycle.context)?;
            }
        }
        Ok(())
    }

    fn apply_listed(&mut self, effect: &Name, receiver: Handle, context: &Context) -> Outcome {
        if self.has_killed(receiver) {
            self.ask_for_bursts(std::slice::from_ref(effect), receiver, context);
            return Ok(());
        }
        match self.apply_effect(effect, receiver, context, Delivery::Whole) {
            Err(Fault::Immune) => {
                let effect = self.rules.effects.declared(effect);
                self.events.push(context.failure(&effect, receiver, Fault::Immune));
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// `expected` is the lifecycle that a queued request captured.
    pub fn stop(&mut self, source: Handle, expected: Option<u64>, interrupt: bool) -> Outcome {
        let lifecycle = self.world.active_lifecycle(source)?;
        require(expected.is_none_or(|id| id == lifecycle.id), Fault::LifecycleChanged)?;
        let interruptible = self.rules.abilities[&lifecycle.ability].interruptible.unwrap_or(true);
        require(interruptible || !interrupt, Fault::NotInterruptible)?;
        self.end_lifecycle(source, if interrupt { "interrupted" } else { "cancelled" });
        Ok(())
    }

    /// Takes away the active lifecycle, if there is one, with the tags that it holds.
    fn drop_lifecycle(&mut self, source: Handle) -> Option<Lifecycle> {
        let lifecycle = self.world[source].lifecycle.take()?;
        for tag in &self.rules.abilities[&lifecycle.ability].holds {
            self.change_granted_tag(source, tag, -1).expect("a count can always fall");
        }
        Some(lifecycle)
    }

    /// The same, with its event.
    pub fn end_lifecycle(&mut self, source: Handle, reason: &str) {
        let ended = self.drop_lifecycle(source).map(|lifecycle| lifecycle.ended(reason));
        self.events.extend(ended);
    }
}

impl Simulation<'_> {
    pub fn activate(
        &mut self,
        ability: &Name,
        source: Handle,
        target: Option<Handle>,
        context: &Context,
    ) -> Outcome {
        let outcome =
            self.transact(|transaction| transaction.activate(ability, source, target, context));
        if let Err(fault) = outcome {
            let ability = self.rules.abilities.declared(ability);
            let event = Event::about(source, "ability_failed").with("ability", ability);
            self.publish(event.with("lifecycle", None::<u64>).with("result", fault));
        }
        outcome
    }

    pub fn advance_lifecycles(&mut self, delta: u64) {
        self.world.ability_clock += delta;
        let now = self.world.ability_clock;
        self.world.update_grants(self.rules);
        let mut active = Vec::new();
        for source in self.world.handles() {
            active.extend(
                self.world[source].lifecycle.as_ref().map(|lifecycle| (source, lifecycle.id)),
            );
        }
        for (source, id) in active {
            self.advance_lifecycle(source, id, now);
        }
    }

    /// Each turn of the loop is one transaction, after which a listener may have ended the lifecycle.
    fn advance_lifecycle(&mut self, source: Handle, id: u64, now: u64) {
        let mut pulses_left = self.catch_up();
        while let Ok(lifecycle) = self.world.active_lifecycle(source).cloned()
            && lifecycle.id == id
            && lifecycle.cast_end <= now
        {
            let outcome = match &self.rules.abilities[&lifecycle.ability].channel {
                _ if !lifecycle.committed => {
                    self.transact(|transaction| transaction.commit_cast(&lifecycle))
                }
                Some(channel) if lifecycle.is_owed_a_pulse(now) => {
                    if pulses_left == 0 {
                        return;
                    }
                    pulses_left -= 1;
                    self.transact(|transaction| transaction.pulse_channel(&lifecycle, channel))
                }
                Some(_) if lifecycle.channel_end() <= now => self.transact(|transaction| {
                    transaction.end_lifecycle(source, "completed");
                    Ok(())
                }),
                _ => return,
            };
            if let Err(fault) = outcome {
                let dropped = self.transact(|transaction| {
                    transaction.drop_lifecycle(source);
                    Ok(())
                });
                dropped.expect("an end cannot fail");
                self.publish(lifecycle.event("ability_failed").with("result", fault));
            }
        }
    }
}
