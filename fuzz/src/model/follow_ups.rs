//! The line of follow-ups.

use std::{collections::VecDeque, rc::Rc};

use super::{
    Simulation,
    areas::Selection,
    chains::Chain,
    effects::{Context, Delivery},
    event::Event,
    fault::Outcome,
    magnitudes::Scope,
    places::Aiming,
    rules::Rules,
    summons::Birth,
    transaction::Transaction,
    triggers::{Fired, Removal},
    world::{GROUND, Handle},
};
use crate::scenario::{Effect, Name};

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
    /// An instance has ended by the death or the destruction of its bearer.
    Mourn(Delivery),
    /// This and the next two are steps of the effect, and do not apply it.
    Select(Rc<Selection>),
    Spawn(Rc<Birth>),
    Activate(Option<Handle>),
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

    /// Whether it lands where its target last was.
    fn lands_without_target(&self, rules: &Rules) -> bool {
        let Some(effect) = rules.loaded_effect(&self.effect) else { return false };
        let outlives = match self.errand {
            Errand::Deliver(Delivery::Impact | Delivery::Burst) => effect.bursts(),
            Errand::Mourn(delivery) => delivery == Delivery::Burst,
            _ => false,
        };
        outlives && (effect.duration.is_none() || effect.is_zone()) && !effect.requires_tag()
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

    pub fn ask_for_step(&mut self, effect: &Name, context: &Context, errand: Errand) {
        self.ask_for([effect], GROUND, context, &errand);
    }

    /// A target that this transaction has killed gets only what bursts.
    pub fn ask_for_survivor(&mut self, effects: &[Name], target: Handle, context: &Context) {
        match self.has_killed(target) {
            true => self.ask_for_bursts(effects, target, context),
            false => self.ask_for(effects, target, context, &Errand::WHOLE),
        }
    }

    /// Asks for those of `effects` that have an area or a spawn, or are zones.
    pub fn ask_for_bursts(&mut self, effects: &[Name], target: Handle, context: &Context) {
        let rules = self.rules;
        let areas =
            effects.iter().filter(|effect| rules.loaded_effect(effect).is_some_and(Effect::bursts));
        self.ask_for(areas, target, context, &Errand::Deliver(Delivery::Burst));
    }

    fn follow(&mut self, follow_up: &FollowUp, delivery: Delivery, is_cut: bool) -> Outcome {
        (self.is_cut, self.is_birth) = (is_cut, follow_up.is_birth());
        self.is_mourning =
            follow_up.victim().is_some() || matches!(follow_up.errand, Errand::Mourn(_));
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
        let victims: Vec<Handle> = asked.iter().filter_map(FollowUp::victim).collect();
        let admitted = self.admit_all(asked);
        self.line.waiting.extend(admitted);
        self.line.mourned.extend(victims);
        if self.line.running.is_none() {
            self.run_line();
        }
    }

    /// Those that may join the line, with their chains.
    fn admit_all(&mut self, asked: Vec<FollowUp>) -> Vec<(FollowUp, Chain)> {
        self.follow_ups_left = self.follow_ups_left.and_then(|left| left.checked_sub(asked.len()));
        asked.into_iter().filter_map(|it| self.chain_for(&it).map(|chain| (it, chain))).collect()
    }

    fn chain_for(&mut self, follow_up: &FollowUp) -> Option<Chain> {
        let line = &mut self.line;
        let is_first_death = follow_up.victim().is_some_and(|it| !line.mourned.contains(&it));
        let before = line.running.clone().unwrap_or_default();
        if matches!(follow_up.errand, Errand::Select(_)) {
            return Some(before);
        }
        let chain = before.extended(follow_up, is_first_death && !line.has_spawned)?;
        if chain.is_in_loop() {
            if line.joined_in_loops >= self.rules.limits.follow_ups.unwrap_or(4_194_304) {
                line.dropped += 1;
                return None;
            }
            line.joined_in_loops += 1;
        }
        Some(chain)
    }

    fn run_line(&mut self) {
        while let Some((follow_up, chain)) = self.line.waiting.pop_front()
            && self.follow_ups_left.is_some()
        {
            let is_cut = self.line.dropped > 0 && chain.is_in_loop();
            self.line.running = Some(chain);
            let FollowUp { effect, context, .. } = &follow_up;
            match &follow_up.errand {
                Errand::Select(_) if is_cut => {}
                Errand::Select(selection) => self.select_late(effect, selection),
                Errand::Spawn(birth) => self.summon(effect, birth, context),
                Errand::Activate(target) => self.activate_for(effect, *target, context),
                _ => {
                    if let Some(delivery) = self.delivery_now(&follow_up) {
                        self.run_follow_up(&follow_up, delivery, is_cut);
                    }
                }
            }
        }
        let next = Line { joined_in_loops: self.line.joined_in_loops, ..Line::default() };
        let dropped = std::mem::replace(&mut self.line, next).dropped;
        if dropped > 0 {
            self.publish(Event::new("chain_cut").with("dropped", dropped));
        }
    }

    /// Those whom it selects take its place in the line.
    fn select_late(&mut self, effect: &Name, selection: &Selection) {
        let mut asked = Vec::new();
        let outcome = self.transact(|transaction| {
            transaction.select(&transaction.rules.effects[effect], selection);
            asked = std::mem::take(&mut transaction.follow_ups);
            Ok(())
        });
        outcome.expect("selecting cannot fail");
        for admitted in self.admit_all(asked).into_iter().rev() {
            self.line.waiting.push_front(admitted);
        }
    }

    fn activate_for(&mut self, effect: &Name, target: Option<Handle>, context: &Context) {
        let ability = self.rules.effects[effect].activates.as_ref().expect("it asked for one");
        if let Err(fault) = self.rules.abilities.check_current(ability) {
            return self.publish(context.failure(effect, GROUND, fault));
        }
        let source = context.source.expect("an activation has a source");
        let point = self.world.point(context.source, context.aiming);
        let context =
            Context { aiming: Aiming { point, direction: None }, ..Context::of(Some(source)) };
        // A refusal has its own event.
        _ = self.activate(ability, source, target, &context);
    }

    /// `None` if the follow-up is passed over at its turn.
    fn delivery_now(&self, follow_up: &FollowUp) -> Option<Delivery> {
        let Some(target) = self.world.get(follow_up.target) else {
            return match follow_up.target {
                GROUND => Some(Delivery::Whole),
                _ => follow_up.lands_without_target(self.rules).then_some(Delivery::Burst),
            };
        };
        match &follow_up.errand {
            Errand::Deliver(delivery) | Errand::Mourn(delivery) => Some(*delivery),
            Errand::Trigger(fired) => self.world.get(fired.owner).map(|_| Delivery::Whole),
            _ => (!target.is_dead(self.rules)).then_some(Delivery::Whole),
        }
    }

    fn run_follow_up(&mut self, follow_up: &FollowUp, delivery: Delivery, is_cut: bool) {
        let FollowUp { effect, target, context, .. } = follow_up;
        let fitted = follow_up.is_birth().then(|| self.world[*target].fitting_starts(self.rules));
        if let Err(fault) = self.transact(|it| it.follow(follow_up, delivery, is_cut)) {
            self.publish(context.failure(&self.rules.effects.declared(effect), *target, fault));
        }
        if let Some(fitted) = fitted {
            // A listener may have destroyed the newborn.
            _ = self.transact(|transaction| transaction.top_up(*target, &fitted));
        }
    }
}
