//! The line of follow-ups.

use std::{collections::VecDeque, rc::Rc};

use super::{
    Simulation,
    chains::Chain,
    declared,
    effects::{Context, Delivery},
    event::Event,
    fault::Outcome,
    magnitudes::Scope,
    transaction::Transaction,
    triggers::{Fired, Removal},
    world::Handle,
};
use crate::scenario::{Name, Scenario};

#[derive(Clone)]
pub struct FollowUp {
    pub effect: Name,
    pub target: Handle,
    pub context: Context,
    pub errand: Errand,
}

#[derive(Clone)]
pub enum Errand {
    Deliver(Delivery),
    /// An area's, which passes over a target that is dead by its turn.
    ForTheLiving,
    Trigger(Rc<Fired>),
}

impl Errand {
    pub const WHOLE: Self = Self::Deliver(Delivery::Whole);
}

#[derive(Default)]
pub struct Line {
    waiting: VecDeque<(FollowUp, Chain)>,
    /// The chain of the follow-up that is running.
    running: Option<Chain>,
    /// In this tick, or in this direct call between ticks.
    pub joined_in_loops: usize,
    dropped: usize,
    /// The entities whose deaths triggers have answered since the line began.
    mourned: Vec<Handle>,
    has_spawned: bool,
}

impl Line {
    pub fn note_spawn(&mut self) {
        self.has_spawned |= self.running.is_some();
    }
}

impl FollowUp {
    pub fn fired(&self) -> Option<&Fired> {
        match &self.errand {
            Errand::Trigger(fired) => Some(fired),
            _ => None,
        }
    }

    /// The entity whose death it answers.
    pub fn victim(&self) -> Option<Handle> {
        self.fired()?.victim
    }

    fn is_birth(&self) -> bool {
        self.fired().is_some_and(|fired| fired.trigger.on.eq_ignore_ascii_case("entity_spawned"))
    }

    /// Whether a projectile's or an ability's area lands where its target last was.
    fn lands_without_target(&self, rules: &Scenario) -> bool {
        let effect = &rules.effects[&self.effect];
        matches!(self.errand, Errand::Deliver(Delivery::Impact | Delivery::AreaOnly))
            && effect.area.is_some()
            && effect.duration.is_none()
            && effect.requires.is_empty()
            && effect.requires_any.is_empty()
    }
}

impl Transaction<'_> {
    pub fn ask_for<'e>(
        &mut self,
        effects: impl IntoIterator<Item = &'e Name>,
        target: Handle,
        context: &Context,
        errand: &Errand,
    ) {
        self.follow_ups.extend(effects.into_iter().map(|effect| FollowUp {
            effect: effect.clone(),
            target,
            context: context.clone(),
            errand: errand.clone(),
        }));
    }

    /// Asks for those of `effects` that have an area.
    pub fn ask_for_areas(&mut self, effects: &[Name], target: Handle, context: &Context) {
        let rules = self.rules;
        let areas = effects.iter().filter(|effect| rules.effects[effect].area.is_some());
        self.ask_for(areas, target, context, &Errand::Deliver(Delivery::AreaOnly));
    }

    fn follow(&mut self, follow_up: &FollowUp, delivery: Delivery, is_cut: bool) -> Outcome {
        (self.is_cut, self.is_birth) = (is_cut, follow_up.is_birth());
        if let Some(Fired { trigger, owner, other, .. }) = follow_up.fired() {
            let target = self.world.living(*other).unwrap_or(*owner);
            let scope = Scope { source: Some(*owner), ..follow_up.context.scope(target) };
            if !self.holds(trigger.when.as_ref(), scope)? {
                return Ok(());
            }
        }
        self.apply_effect(&follow_up.effect, follow_up.target, &follow_up.context, delivery)
    }
}

impl Simulation<'_> {
    /// Publishes what a transaction did, and sees to the follow-ups that it `asked` for or fired.
    pub fn conclude(&mut self, events: Vec<Event>, mut asked: Vec<FollowUp>, removals: &[Removal]) {
        asked.extend(events.iter().flat_map(|event| self.fire_triggers(event, removals)));
        for event in events {
            self.publish(event);
        }
        self.follow_ups_left = self.follow_ups_left.and_then(|left| left.checked_sub(asked.len()));
        let victims: Vec<Handle> = asked.iter().filter_map(FollowUp::victim).collect();
        for follow_up in asked {
            self.join(follow_up);
        }
        self.line.mourned.extend(victims);
        if self.line.running.is_none() {
            self.run_line();
        }
    }

    fn join(&mut self, follow_up: FollowUp) {
        let line = &mut self.line;
        let is_first_death = follow_up.victim().is_some_and(|it| !line.mourned.contains(&it));
        let before = line.running.clone().unwrap_or_default();
        let Some(chain) = before.extended(&follow_up, is_first_death && !line.has_spawned) else {
            return;
        };
        if chain.is_in_loop() {
            if line.joined_in_loops >= self.rules.limits.follow_ups.unwrap_or(4_194_304) {
                line.dropped += 1;
                return;
            }
            line.joined_in_loops += 1;
        }
        line.waiting.push_back((follow_up, chain));
    }

    fn run_line(&mut self) {
        while let Some((follow_up, chain)) = self.line.waiting.pop_front()
            && self.follow_ups_left.is_some()
        {
            let is_cut = self.line.dropped > 0 && chain.is_in_loop();
            self.line.running = Some(chain);
            if let Some(delivery) = self.delivery_now(&follow_up) {
                self.run_follow_up(&follow_up, delivery, is_cut);
            }
        }
        let next = Line { joined_in_loops: self.line.joined_in_loops, ..Line::default() };
        let dropped = std::mem::replace(&mut self.line, next).dropped;
        if dropped > 0 {
            self.publish(Event::new("chain_cut").with("dropped", dropped));
        }
    }

    /// `None` if the follow-up is passed over at its turn.
    fn delivery_now(&self, follow_up: &FollowUp) -> Option<Delivery> {
        let Some(target) = self.world.get(follow_up.target) else {
            return follow_up.lands_without_target(self.rules).then_some(Delivery::AreaOnly);
        };
        match &follow_up.errand {
            Errand::Deliver(delivery) => Some(*delivery),
            Errand::ForTheLiving => (!target.is_dead(self.rules)).then_some(Delivery::Whole),
            Errand::Trigger(fired) => self.world.get(fired.owner).map(|_| Delivery::Whole),
        }
    }

    fn run_follow_up(&mut self, follow_up: &FollowUp, delivery: Delivery, is_cut: bool) {
        let FollowUp { effect, target, context, .. } = follow_up;
        let fitted = follow_up.is_birth().then(|| self.world[*target].fitting_starts(self.rules));
        if let Err(fault) = self.transact(|it| it.follow(follow_up, delivery, is_cut)) {
            self.publish(context.failure(&declared(&self.rules.effects, effect), *target, fault));
        }
        if let Some(fitted) = fitted {
            // A listener may have destroyed the newborn.
            _ = self.transact(|transaction| transaction.top_up(*target, &fitted));
        }
    }
}
