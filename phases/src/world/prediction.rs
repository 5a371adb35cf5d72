//! What an activation is expected to do to its own source, on a replica: its cast or else its price.
//!
//! No effect is applied. A number that rolls, or that reads what the replica lacks, is left out.

use maniple_archetypes::{FloatMode, TagCount};
use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, MagnitudeRule, Rules, TimeRule};
use maniple_core::{AttributeId, Context, Entity, LifecycleId, NameSlot};

use super::preview::is_for_want_of_value;
use super::replica::{ReplicaState, add_run, take_run};
use crate::plan::activation::least_left;
use crate::plan::activation::settled;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_with;
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::shown::ShownRun;
use crate::state::timers::{Note, Timer};
use crate::state::view::View;

/// The id of a run that the server has not numbered yet.
const PREDICTED: LifecycleId = LifecycleId::new(u64::MAX).unwrap();

/// Samples the magnitudes of one activation.
struct Sampler<'a> {
    unit: EntityRef<'a>,
    rule: &'a AbilityRule,
    target: Option<Entity>,
    /// The request's, and then the grant's.
    contexts: [Option<&'a Context>; 2],
}

impl<'a> Sampler<'a> {
    fn new(state: &'a View, request: &'a Activate) -> Option<Self> {
        let unit = state.get(request.source)?;
        let contexts = [request.context.as_deref(), unit.params(request.ability)];
        Some(Self {
            unit,
            rule: unit.rules().of(request.ability),
            target: request.target,
            contexts,
        })
    }

    fn number(&self, magnitude: &MagnitudeRule) -> Option<f32> {
        let parties = [Some(self.unit.entity), self.target];
        let sample = || sample_with(self.unit.state, magnitude, parties, self.contexts).0.ok();
        (!magnitude.reads().rolls()).then(sample)?
    }

    fn nanoseconds(&self, time: &TimeRule) -> Option<u64> {
        let seconds = time.sampled.as_ref().map_or(Some(0.0), |seconds| self.number(seconds))?;
        Some(time.nanoseconds(seconds))
    }

    /// Each cost that is known, with what is held to pay it.
    fn costs(&self) -> impl Iterator<Item = (AttributeId, f32, f32)> + Clone {
        self.rule.costs.iter().filter_map(|&(attribute, ref amount)| {
            Some((attribute, max(self.number(amount)?, 0.0), self.unit.attribute(attribute)?))
        })
    }

    /// Whether nothing but a cost can have wanted a value, and those that are known can be paid. The
    /// costs are checked last, so all else has then passed.
    fn passes_but_for_hidden_costs(&self) -> bool {
        let mut conditions = [&self.rule.range, &self.rule.min_range, &self.rule.when].into_iter();
        conditions.all(|condition| condition.iter().all(|known| self.number(known).is_some()))
            && self.costs().all(|(attribute, _, held)| {
                let amounts = self.costs().filter(|cost| cost.0 == attribute);
                amounts.fold(held, |left, cost| left - cost.1)
                    >= least_left(self.unit.rules(), attribute)
            })
    }

    /// The timers that a commit starts now, and their whole lengths.
    fn timers(&self, name: NameSlot, recharge: Option<Timer>) -> Vec<Timer> {
        let (now, mut timers) = (self.unit.state.lifecycles.clock, Vec::new());
        if let Some(length @ 1..) = self.nanoseconds(&self.rule.cooldown) {
            timers.push(Timer::grant(name, now + length));
            timers.push(Timer::note(Note::Length, name.0, length));
        }
        if let Some((group, time)) = &self.rule.shared_cooldown
            && let Some(length @ 1..) = self.nanoseconds(time)
        {
            timers.push(Timer::group(*group, now + length, None));
            timers.push(Timer::note(Note::GroupLength, group.to_bits() as u16, length));
        }
        if let Some(charges) = &self.rule.charges
            && let Some(interval) = self.nanoseconds(&charges.recharge)
        {
            let (deadline, spent) =
                recharge.map_or((now + interval, 0), |old| (old.deadline, old.spent));
            let length = recharge.and_then(|_| self.unit.sampled_recharge(name, Some(charges)));
            timers.push(Timer::sample(name, interval));
            timers.push(Timer::recharge(name, deadline, spent.saturating_add(1)));
            timers.push(Timer::note(Note::RechargeLength, name.0, length.unwrap_or(interval)));
        }
        timers
    }
}

impl ReplicaState {
    /// Whether `request` meets all its requirements, but for the costs that the replica cannot know.
    pub fn can_predict(&self, request: &Activate) -> bool {
        let _mode = FloatMode::standard();
        self.state.can_activate(request).map_or_else(
            |refusal| {
                is_for_want_of_value(refusal.fault())
                    && Sampler::new(&self.state, request)
                        .is_some_and(|sampler| sampler.passes_but_for_hidden_costs())
            },
            |()| true,
        )
    }

    /// Shows `request` as if the server had accepted it at the time `at`. Its ability is current.
    pub fn predict(&mut self, request: &Activate, at: u64) {
        let _mode = FloatMode::standard();
        let definitions = self.state.definitions.clone();
        let now = std::mem::replace(&mut self.state.lifecycles.clock, at);
        let request = &settled(&self.state, request);
        predict(&mut self.state, definitions.rules(), request);
        self.state.lifecycles.clock = now;
    }

    /// Ends the cast or channel of an entity that is shown.
    pub fn predict_cancel(&mut self, source: Entity) {
        let definitions = self.state.definitions.clone();
        end_run(&mut self.state, definitions.rules(), source);
    }
}

/// Returns `None` if it showed nothing.
fn predict(state: &mut View, rules: &Rules, request: &Activate) -> Option<()> {
    let Activate { source, ability, target, .. } = *request;
    let (rule, name, now) = (rules.of(ability), name_of(rules, ability), state.lifecycles.clock);
    let sampler = Sampler::new(state, request)?;
    let readiness = sampler.unit.readiness(name, rule)?;
    let (target, point) = (target.filter(|_| !rule.is_on_ground(true)), state.aimed_point(request));
    let run = |length, pulses| ShownRun {
        id: PREDICTED,
        ability,
        target,
        point,
        deadline: now + length,
        length,
        pulses,
    };

    let (run, timers, costs) = match sampler.nanoseconds(&rule.cast_time)? {
        cast @ 1.. => (Some(run(cast, None)), Vec::new(), Vec::new()),
        0 => {
            let channel = (rule.channel.as_ref())
                .and_then(|channel| Some(run(sampler.nanoseconds(&channel.duration)?, Some(0))));
            (channel, sampler.timers(name, readiness.recharge), sampler.costs().collect())
        }
    };

    if let Some(run) = run {
        end_run(state, rules, source);
        add_run(state, source.index(), run);
        count_held_tags(state, rules, source, rule, 1);
    }
    for timer in timers {
        state.store_timer(rules, source, timer.key(), Some(timer));
    }
    for (attribute, amount, _) in costs {
        let held = state.storage.number_mut(state.storage.row(source)?.value(attribute)?);
        *held = max(*held - amount, least_left(rules, attribute).min(*held));
    }
    Some(())
}

fn end_run(state: &mut View, rules: &Rules, source: Entity) {
    if let Some(run) = take_run(state, source.index()) {
        count_held_tags(state, rules, source, rules.of(run.ability), -1);
    }
}

/// A replica does not tell loose counts from granted ones.
fn count_held_tags(state: &mut View, rules: &Rules, source: Entity, rule: &AbilityRule, by: i16) {
    for &tag in &rule.holds {
        let count = state.get(source).expect("it is shown").tag_count(tag) as u16;
        let count = TagCount { loose: count.saturating_add_signed(by), granted: 0 };
        state.store_tag(rules, source, tag, count);
    }
}
