//! How the log keeps a hit: a row of what every hit has, and three more for what not all have.

use std::ops::Range;
use std::sync::Arc;

use maniple_archetypes::{Large, Positions, add_with, prefetch_whole};
use maniple_core::formula::damage::{Assessment, Inputs, Landing, Loss};
use maniple_core::{
    AbilityId, ActorId, Completion, Context, DamageId, DamageOutcome, DeathId, DeathPolicy,
    DeathResult, EffectId, Entity, Event, EventData, EventKind, EventKinds, Fault, FlightId,
    InstanceId, Outcome, Phase, Queue, RequestId, StageOutcome, TagId,
};

use crate::read::hit::Hit;
use crate::requests::damage::{BareHit, NO_VERSION};

/// A hit that landed, as the log keeps it. It has the most used fields of a [`DamageOutcome`], in a
/// third of the space.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedHit {
    target: Entity,
    source: Option<Entity>,
    assessment: Assessment,
    landing: Landing,
    ability: u32,
    definition: DamageId,
    effect: u32,
    damage_type: u16,
    death_policy: DeathPolicy,
    flags: u8,
}

/// For how many hits ahead a run loads its targets' positions.
const POSITIONS_AHEAD: usize = 32;

const HAS_ORIGIN: u8 = 1;
const HAS_DETAILS: u8 = 2;
const KILLED: u8 = 4;
const HAS_POSITION: u8 = 8;

/// The part of a hit's cause that is no definition.
#[derive(Clone)]
pub(crate) struct HitOrigin {
    pub instance: Option<InstanceId>,
    pub flight: Option<FlightId>,
    pub context: Option<Arc<Context>>,
}

/// What came of a kill.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Death {
    pub tag_added: bool,
    pub result: DeathResult,
    pub id: Option<DeathId>,
}

impl Death {
    pub const NONE: Self = Self { tag_added: false, result: DeathResult::None, id: None };
}

#[derive(Clone)]
pub(crate) struct HitDetails {
    pub death: Death,
    pub source_actor: Option<ActorId>,
    pub target_actor: Option<ActorId>,
    pub stages: Option<Arc<Vec<StageOutcome>>>,
}

impl HitOrigin {
    #[inline(always)]
    pub fn of(&Hit { instance, flight, context, .. }: &Hit) -> Option<Self> {
        (instance.is_some() || flight.is_some() || context.is_some()).then(|| Self {
            instance,
            flight,
            context: context.cloned(),
        })
    }
}

impl HitDetails {
    #[inline]
    pub fn is_empty(&self) -> bool {
        let Self { death, source_actor, target_actor, stages } = self;
        *death == Death::NONE
            && source_actor.is_none()
            && target_actor.is_none()
            && stages.is_none()
    }
}

impl LoggedHit {
    /// A hit with no type and no cause.
    #[inline]
    pub(crate) fn new(
        hit: &BareHit,
        death_policy: DeathPolicy,
        assessment: Assessment,
        landing: Landing,
    ) -> Self {
        let BareHit { target, source, definition, .. } = *hit;
        Self {
            target,
            source,
            assessment,
            landing,
            ability: NO_VERSION,
            definition,
            effect: NO_VERSION,
            damage_type: u16::MAX,
            death_policy,
            flags: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn of(hit: &Hit, assessment: Assessment, landing: Landing) -> Self {
        let Hit { target, source, definition, inputs, .. } = *hit;
        let bare = BareHit { target, source, inputs, definition };
        Self::new(&bare, hit.rule.on_death, assessment, landing).with_cause(
            hit.damage_type,
            hit.credited_ability(),
            hit.effect,
        )
    }

    #[inline(always)]
    fn with_cause(
        self,
        damage_type: Option<TagId>,
        ability: Option<AbilityId>,
        effect: Option<EffectId>,
    ) -> Self {
        Self {
            ability: ability.map_or(NO_VERSION, AbilityId::to_bits),
            effect: effect.map_or(NO_VERSION, EffectId::to_bits),
            damage_type: damage_type.map_or(u16::MAX, |tag| tag.to_bits() as u16),
            ..self
        }
    }

    /// Makes it a kill under `death_policy`, if it has one.
    #[inline]
    pub(crate) fn with_kill(self, death_policy: Option<DeathPolicy>) -> Self {
        match death_policy {
            Some(death_policy) => Self { death_policy, flags: self.flags | KILLED, ..self },
            None => self,
        }
    }

    /// Who was hit.
    #[inline]
    pub fn target(&self) -> Entity {
        self.target
    }

    /// Who dealt the hit. A captured source may no longer exist.
    #[inline]
    pub fn source(&self) -> Option<Entity> {
        self.source
    }

    /// The damage definition.
    #[inline]
    pub fn definition(&self) -> DamageId {
        self.definition
    }

    /// The tag that is the hit's damage type.
    #[inline]
    pub fn damage_type(&self) -> Option<TagId> {
        (self.damage_type != u16::MAX).then(|| TagId::from_bits(self.damage_type.into()))
    }

    /// The ability behind the hit.
    #[inline]
    pub fn ability(&self) -> Option<AbilityId> {
        (self.ability != NO_VERSION).then(|| AbilityId::from_bits(self.ability))
    }

    /// The ability behind the hit, or else that of its context.
    #[inline]
    pub(super) fn ability_with(&self, origin: Option<&HitOrigin>) -> Option<AbilityId> {
        self.ability().or_else(|| origin?.context.as_ref()?.ability)
    }

    /// The effect whose body dealt the hit or launched its projectile.
    #[inline]
    pub fn effect(&self) -> Option<EffectId> {
        (self.effect != NO_VERSION).then(|| EffectId::from_bits(self.effect))
    }

    /// The amount that was asked for.
    #[inline]
    pub fn requested(&self) -> f32 {
        self.assessment.requested
    }

    /// Whether the roll was below the critical chance.
    #[inline]
    pub fn critical(&self) -> bool {
        self.assessment.critical
    }

    /// The damage after power and the critical.
    #[inline]
    pub fn pre_mitigation(&self) -> f32 {
        self.assessment.pre_mitigation
    }

    /// The damage after mitigation and the minimum.
    #[inline]
    pub fn final_damage(&self) -> f32 {
        self.assessment.final_damage
    }

    /// What the shield lost.
    #[inline]
    pub fn shield_damage(&self) -> f32 {
        self.landing.shield.lost
    }

    /// What health lost.
    #[inline]
    pub fn health_damage(&self) -> f32 {
        self.landing.health.lost
    }

    #[inline]
    pub(crate) fn health(&self) -> Loss {
        self.landing.health
    }

    /// Health before the hit.
    #[doc(hidden)]
    #[inline]
    pub fn health_before(&self) -> f32 {
        self.landing.health.before
    }

    /// Health after the hit.
    #[inline]
    pub fn health_after(&self) -> f32 {
        self.landing.health.after
    }

    /// The damage aimed at health beyond what was left of it.
    #[inline]
    pub fn overkill(&self) -> f32 {
        self.landing.overkill
    }

    /// Whether this hit took life from above 0 to 0 or below.
    #[inline]
    pub fn killed(&self) -> bool {
        self.flags & KILLED != 0
    }

    #[inline]
    pub(crate) fn outcome(
        &self,
        origin: Option<&HitOrigin>,
        details: Option<&HitDetails>,
        position: Option<[f32; 3]>,
    ) -> DamageOutcome {
        let parties = (self.source, self.target);
        let mut outcome = DamageOutcome::from_parts(
            self.definition(),
            self.death_policy,
            parties,
            &self.assessment,
            &self.landing,
        );
        (outcome.damage_type, outcome.killed, outcome.position) =
            (self.damage_type(), self.killed(), position);
        (outcome.cause.ability, outcome.cause.effect) = (self.ability_with(origin), self.effect());
        if let Some(HitOrigin { instance, flight, context }) = origin.cloned() {
            (outcome.cause.instance, outcome.cause.flight, outcome.context) =
                (instance, flight, context);
        }
        if let Some(HitDetails { death, source_actor, target_actor, stages }) = details.cloned() {
            (outcome.death_tag_added, outcome.death, outcome.death_id) =
                (death.tag_added, death.result, death.id);
            (outcome.source_actor, outcome.target_actor, outcome.stages) =
                (source_actor, target_actor, stages);
        }
        outcome
    }
}

/// A queued hit that was refused in the middle of a run.
pub(crate) struct RefusedHit {
    pub request: u64,
    pub parties: [Option<Entity>; 2],
    pub fault: Fault,
}

#[derive(Default)]
pub(crate) struct HitColumns {
    /// One for each `damage_applied`.
    pub applied: Vec<LoggedHit>,
    origins: Vec<HitOrigin>,
    details: Vec<HitDetails>,
    positions: Vec<[f32; 3]>,
    /// The hits of runs that logged their completions alone.
    pub completed: Vec<LoggedHit>,
    completed_positions: Vec<[f32; 3]>,
    pub refused: Vec<RefusedHit>,
}

impl HitColumns {
    #[inline(always)]
    pub fn push(
        &mut self,
        row: impl FnOnce() -> LoggedHit,
        origin: impl FnOnce() -> Option<HitOrigin>,
        position: Option<&[f32; 3]>,
    ) {
        let mut flags = 0;
        if let Some(position) = position {
            flags = HAS_POSITION;
            add_with(&mut self.positions, || *position);
        }
        if let Some(origin) = origin() {
            flags |= HAS_ORIGIN;
            prefetch_whole(&self.origins, self.origins.len() + 16);
            self.origins.add(origin);
        }
        prefetch_whole(&self.applied, self.applied.len() + 8);
        add_with(
            &mut self.applied,
            #[inline(always)]
            || {
                let row = row();
                LoggedHit { flags: row.flags | flags, ..row }
            },
        );
    }

    /// Gives the last `count` hits that were applied, or else completed, their targets' positions.
    #[inline(never)]
    pub fn add_positions(&mut self, applies: bool, count: usize, positions: &Positions) {
        let (rows, logged) = match applies {
            true => (&mut self.applied, &mut self.positions),
            false => (&mut self.completed, &mut self.completed_positions),
        };
        let first = rows.len() - count;
        let rows = &mut rows[first..];
        rows.iter().take(POSITIONS_AHEAD).for_each(|row| positions.prefetch(row.target.index()));
        for place in 0..count {
            if let Some(later) = rows.get(place + POSITIONS_AHEAD) {
                positions.prefetch(later.target.index());
            }
            if let Some(position) = positions.point_of(rows[place].target) {
                rows[place].flags |= HAS_POSITION;
                add_with(logged, || *position);
            }
        }
    }

    /// Each hit that was applied, and its target's position.
    #[inline]
    pub fn placed(&self) -> impl Iterator<Item = (&LoggedHit, Option<[f32; 3]>)> {
        let mut read = 0;
        self.applied.iter().map(move |row| {
            (row, (row.flags & HAS_POSITION != 0).then(|| *take(&self.positions, &mut read)))
        })
    }

    /// Gives the last hit its details.
    pub fn add_details(&mut self, details: HitDetails) {
        self.applied.last_mut().expect("a hit was logged").flags |= HAS_DETAILS;
        self.details.add(details);
    }

    #[inline(never)]
    pub(super) fn push_outcome(&mut self, outcome: DamageOutcome) {
        let (assessment, landing) = outcome.to_parts();
        let DamageOutcome {
            target,
            source,
            definition,
            death_policy,
            damage_type,
            cause,
            context,
            source_actor,
            target_actor,
            stages,
            ..
        } = outcome;
        let hit = BareHit::new(definition, target, source, Inputs::default());
        let row = || {
            LoggedHit::new(&hit, death_policy, assessment, landing)
                .with_cause(damage_type, cause.ability, cause.effect)
                .with_kill(outcome.killed.then_some(death_policy))
        };
        let has_origin = cause.instance.is_some() || cause.flight.is_some() || context.is_some();
        let origin = HitOrigin { instance: cause.instance, flight: cause.flight, context };
        self.push(row, || has_origin.then_some(origin), outcome.position.as_ref());
        let death = Death {
            tag_added: outcome.death_tag_added,
            result: outcome.death,
            id: outcome.death_id,
        };
        let details = HitDetails { death, source_actor, target_actor, stages };
        if !details.is_empty() {
            self.add_details(details);
        }
    }

    pub(super) fn pop(&mut self) {
        let flags = self.applied.pop().expect("a hit was logged").flags;
        self.origins.pop_if(|_| flags & HAS_ORIGIN != 0);
        self.details.pop_if(|_| flags & HAS_DETAILS != 0);
        self.positions.pop_if(|_| flags & HAS_POSITION != 0);
    }

    pub(super) fn clear(&mut self) {
        let Self { applied, origins, details, positions, completed, completed_positions, refused } =
            self;
        completed_positions.clear();
        positions.clear();
        applied.clear();
        origins.clear();
        details.clear();
        completed.clear();
        refused.clear();
    }
}

/// Consecutive queued hits that were committed in bulk, and so have no origin or details.
#[derive(Clone, Debug, Default)]
pub(crate) struct HitRun {
    pub tick: u64,
    pub requests: Range<u64>,
    /// How many of them were refused.
    pub refusals: usize,
    /// The kinds that were logged then.
    pub kinds: EventKinds,
}

/// How far each of the hit columns has been read.
#[derive(Default)]
pub(super) struct HitReader {
    applied: usize,
    origins: usize,
    details: usize,
    /// These two are only kept up by the reads of whole outcomes.
    positions: usize,
    completed_positions: usize,
    completed: usize,
    refused: usize,
    pub run: HitRun,
    /// Whether the `damage_applied` of the run's first hit has had its turn.
    is_half_read: bool,
}

#[inline]
pub(super) fn take<'a, T>(column: &'a [T], read: &mut usize) -> &'a T {
    &column[std::mem::replace(read, *read + 1)]
}

/// One event of a run.
pub(super) enum RunStep<'a> {
    Applied(&'a LoggedHit),
    Completed(&'a LoggedHit),
    Refused(&'a RefusedHit),
}

impl HitReader {
    #[inline]
    pub fn parts_of_lone<'a>(
        &mut self,
        hits: &'a HitColumns,
    ) -> (&'a LoggedHit, Option<&'a HitOrigin>, Option<&'a HitDetails>) {
        let row = take(&hits.applied, &mut self.applied);
        let origin = (row.flags & HAS_ORIGIN != 0).then(|| take(&hits.origins, &mut self.origins));
        (
            row,
            origin,
            (row.flags & HAS_DETAILS != 0).then(|| take(&hits.details, &mut self.details)),
        )
    }

    #[inline]
    pub fn next_lone(&mut self, hits: &HitColumns) -> DamageOutcome {
        let (row, origin, details) = self.parts_of_lone(hits);
        row.outcome(origin, details, self.position_of(hits, row, true))
    }

    /// A row that is not `fresh` was the last to be asked about.
    #[inline]
    fn position_of(
        &mut self,
        hits: &HitColumns,
        row: &LoggedHit,
        is_fresh: bool,
    ) -> Option<[f32; 3]> {
        (row.flags & HAS_POSITION != 0).then(|| {
            self.positions += usize::from(is_fresh);
            hits.positions[self.positions - 1]
        })
    }

    /// The run's next event, and the number of its request.
    #[inline]
    pub fn step_in_run<'a>(&mut self, hits: &'a HitColumns) -> Option<(u64, RunStep<'a>)> {
        let HitRun { ref mut requests, ref mut refusals, kinds, .. } = self.run;
        let [applies, completes] = [EventKind::DamageApplied, EventKind::RequestCompleted]
            .map(|kind| kinds.contains(kind));
        while !requests.is_empty() {
            let number = requests.start;
            let step = match hits.refused.get(self.refused) {
                Some(refused) if *refusals > 0 && refused.request == number => {
                    (self.refused, *refusals) = (self.refused + 1, *refusals - 1);
                    RunStep::Refused(refused)
                }
                _ if applies && !self.is_half_read => {
                    self.is_half_read = completes;
                    requests.start += u64::from(!completes);
                    return Some((
                        number,
                        RunStep::Applied(take(&hits.applied, &mut self.applied)),
                    ));
                }
                _ if applies => RunStep::Completed(&hits.applied[self.applied - 1]),
                _ => RunStep::Completed(take(&hits.completed, &mut self.completed)),
            };
            (requests.start, self.is_half_read) = (number + 1, false);
            if completes {
                return Some((number, step));
            }
        }
        None
    }

    #[inline]
    pub fn next_in_run(&mut self, hits: &HitColumns) -> Option<Event> {
        let (number, step) = self.step_in_run(hits)?;
        let id = RequestId::new(Queue::Damage, number);
        let tick = self.run.tick;
        let event = |data| Some(Event::internal_new(tick, Some(Phase::Damage), Some(id), data));
        let ([source, target], result) = match step {
            RunStep::Applied(row) => {
                return event(EventData::DamageApplied(row.outcome(
                    None,
                    None,
                    self.position_of(hits, row, true),
                )));
            }
            RunStep::Completed(row) => {
                let position = match self.run.kinds.contains(EventKind::DamageApplied) {
                    true => self.position_of(hits, row, false),
                    false => (row.flags & HAS_POSITION != 0)
                        .then(|| *take(&hits.completed_positions, &mut self.completed_positions)),
                };
                (
                    [row.source, Some(row.target)],
                    Ok(Outcome::Damage(row.outcome(None, None, position))),
                )
            }
            RunStep::Refused(refused) => (refused.parties, Err(refused.fault)),
        };
        event(EventData::RequestCompleted(Completion::internal_new(id, source, target, result)))
    }
}
