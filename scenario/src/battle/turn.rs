//! A unit's turn. Turns are a host pass: they read the world and only ask.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use maniple_archetypes::prefetch;
use maniple_core::{AbilityId, Entity, Fault};
use maniple_phases::{EntityRef, Output};

use super::field::Field;
use super::opponents::Opponents;
use super::order::Order;
use super::plan::{Orders, Plan, Squad};
use super::rolls::{Rolls, TickKey};
use super::search::Searches;
use crate::caps::CapWatch;

/// The handles of fewer units than this stay in the cache.
const LEAST_PREFETCHED: usize = 16_384;

/// An ability that a unit of an army passed over, and why.
pub(crate) type Passed = (usize, AbilityId, Fault);

/// The host's replacement for [`Turn::follow_orders`].
#[derive(Clone)]
pub(crate) struct Tactics(pub Arc<dyn Fn(&mut Turn<'_>) + Send + Sync>);

impl fmt::Debug for Tactics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Tactics")
    }
}

/// The turns of one tick.
pub(super) struct Turns<'a> {
    pub plan: &'a Plan,
    pub field: &'a Field,
    pub searches: &'a Searches,
    pub opponents: Option<&'a Opponents>,
    pub tactics: Option<&'a Tactics>,
    /// The host's orders, by the unit's number. Those past its end have none.
    pub given: &'a [Order],
    pub caps: &'a CapWatch,
    /// The time that the world shows, and that at which this tick's activations start. In nanoseconds.
    pub tick_start: u64,
    pub tick_end: u64,
    pub key: TickKey,
    /// For rolls that are the same in every tick.
    pub lasting: TickKey,
    pub passed: Option<&'a Mutex<Vec<Passed>>>,
    /// Whether every unit that stands is known to live. A host can destroy one between ticks.
    pub all_live: bool,
}

impl Turns<'_> {
    /// `later` is the index of a unit whose turn comes soon.
    // Out of line, the copy of `body` waits for the stores that made it.
    #[inline(always)]
    pub(super) fn take_turn(&self, body: EntityRef, later: Option<u32>, output: &mut Output) {
        let squad = &self.plan.squads[self.field.schedule.squad(body.entity().index())];
        if let Some(later) = later.filter(|_| self.field.standing.len() >= LEAST_PREFETCHED) {
            self.prefetch_targets(later);
        }
        let mut turn = Turn {
            turns: self,
            body,
            squad,
            orders: &self.plan.orders[squad.orders],
            team: self.field.armies[squad.army].team.clone(),
            rolls: self.key.rolls_of(body.entity()),
            still_nanoseconds: 0,
            leeway: f32::INFINITY,
            nearest_enemy: None,
            focus: None,
            output,
        };
        if !self.given.is_empty() && turn.obey() {
            return;
        }
        match self.tactics {
            // Only a unit that followed its orders is recalled.
            Some(tactics) if self.field.schedule.recall_of(body.entity().index()).is_none() => {
                tactics.0(&mut turn)
            }
            _ => turn.follow_orders(),
        }
    }

    /// Starts to load the random enemies that a later turn will most likely pick. Without this, to
    /// wait for them is half of a turn's time.
    #[inline]
    fn prefetch_targets(&self, index: u32) {
        let schedule = &self.field.schedule;
        let (squad, Some(unit)) = (&self.plan.squads[schedule.squad(index)], schedule.unit(index))
        else {
            return;
        };
        let (team, mut rolls) = (&self.field.armies[squad.army].team, self.key.rolls_of(unit));
        for _ in 0..squad.usual_picks {
            prefetch(&self.field.standing, self.field.random_enemy_place(team, &mut rolls));
        }
    }
}

/// One unit's turn, as [tactics](super::Battle::with_tactics) see it. All turns of a tick see the
/// world as the last tick left it.
pub struct Turn<'a> {
    pub(super) turns: &'a Turns<'a>,
    pub(super) body: EntityRef<'a>,
    pub(super) squad: &'a Squad,
    pub(super) orders: &'a Orders,
    /// Its team's part of the units that stand.
    pub(super) team: Range<usize>,
    pub(super) rolls: Rolls,
    /// For how much of this turn what it has begun keeps it standing.
    pub(super) still_nanoseconds: u64,
    /// How far it can step and still be in range for the abilities that it has queued.
    pub(super) leeway: f32,
    /// Once it has been sought.
    pub(super) nearest_enemy: Option<Option<Entity>>,
    /// The enemy that the host has ordered it to fight.
    pub(super) focus: Option<Entity>,
    pub(super) output: &'a mut Output,
}

impl<'a> Turn<'a> {
    /// The unit, and through it the world.
    pub fn unit(&self) -> EntityRef<'a> {
        self.body
    }

    /// Its army's place in the file.
    pub fn army(&self) -> usize {
        self.squad.army
    }

    /// The units of its team that stand, itself among them.
    pub fn allies(&self) -> &'a [Entity] {
        &self.turns.field.standing[self.team.clone()]
    }

    /// The units of other teams that stand. There may be none while a wave is awaited.
    pub fn enemies(&self) -> impl Iterator<Item = Entity> + use<'a> {
        let standing = &self.turns.field.standing;
        standing[..self.team.start].iter().chain(&standing[self.team.end..]).copied()
    }

    /// The unit's next seeded roll, from 0 up to, and without, 1.
    pub fn roll(&mut self) -> f32 {
        self.rolls.fraction()
    }

    /// Where the unit's requests go.
    pub fn output(&mut self) -> &mut Output {
        self.output
    }
}
