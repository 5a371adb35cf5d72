//! The duels of two kinds of unit.

use maniple_core::Error;
use serde::{Deserialize, Serialize};

use super::runs::{Study, StudyError};
use super::statistics::Moments;
use crate::battle::Squad;
use crate::{Battle, DuelSize, Ending};

/// The pairs of a matrix take memory, and a million of them are more than anyone reads.
const MOST_KINDS: usize = 1024;

/// The kinds of a battle, each with its count in a duel.
pub(super) struct Entrants<'a> {
    pub battle: &'a Battle,
    pub size: DuelSize,
    pub kinds: Vec<(&'a Squad, usize)>,
    sides: [&'a Squad; 2],
}

impl<'a> Entrants<'a> {
    pub(super) fn new(
        study: &Study,
        battle: &'a Battle,
        size: DuelSize,
    ) -> Result<Self, StudyError> {
        let kinds = battle.first_squads();
        if !(2..=MOST_KINDS).contains(&kinds.len()) {
            let reason = format!("a matrix needs 2 to {MOST_KINDS} kinds of unit");
            return Err(study.refused(format!("{reason}; this battle has {}", kinds.len())));
        }
        let counted = |kind| battle.plan().side_count(kind, size).map(|count| (kind, count));
        let kinds = kinds.into_iter().map(counted).collect::<Result<_, _>>();
        Ok(Self {
            battle,
            size,
            kinds: kinds.map_err(|error| study.refused(error))?,
            sides: battle.sides(),
        })
    }

    pub(super) fn name(&self, kind: usize) -> &'a str {
        self.battle.ruleset().definitions().name(self.kinds[kind].0.template)
    }

    /// The pair's duel, and the same with the sides changed.
    pub(super) fn duels(&self, [first, second]: [usize; 2]) -> [Battle; 2] {
        let duel =
            |pair: [usize; 2]| self.battle.between(pair.map(|own| self.kinds[own]), self.sides);
        [duel([first, second]), duel([second, first])]
    }
}

/// Each two places below `count`, once.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}

/// How one duel ended for the first kind of its pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Win,
    Loss,
    Draw,
    TimeOut,
}

/// The sums over a pair's duels, as its first kind sees them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// By outcome.
    pub counts: [u64; 4],
    pub margin: Moments,
}

impl Record {
    /// Fights one run of the pair at `place` in the matrix, and adds it. The kinds change sides from
    /// run to run.
    pub(super) fn fight(
        &mut self,
        study: &Study,
        duels: &[Battle; 2],
        place: u64,
        run: u64,
    ) -> Result<(Outcome, f64), StudyError> {
        let (side, run) = ((run % 2) as usize, place.wrapping_mul(study.runs).wrapping_add(run));
        let fought = || -> Result<_, Error> {
            let mut fight = study.start(&duels[side], run)?;
            while study.step(&mut fight)? {}
            let outcome = match fight.ending() {
                Some(Ending::Victory { army }) if army == side => Outcome::Win,
                Some(Ending::Victory { .. }) => Outcome::Loss,
                Some(Ending::Draw) => Outcome::Draw,
                _ => Outcome::TimeOut,
            };
            Ok((outcome, fight.shares()[side].margin))
        };
        let (outcome, margin) = fought().map_err(|error| study.stopped(run, error))?;
        self.counts[outcome as usize] += 1;
        self.margin.add(margin);
        Ok((outcome, margin))
    }

    /// As the second kind sees them.
    pub(super) fn reversed(&self) -> Self {
        let [wins, losses, draws, time_outs] = self.counts;
        Self { counts: [losses, wins, draws, time_outs], margin: self.margin.negated() }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(own, more)| *own += more);
        self.margin.merge(&other.margin);
    }

    pub(super) fn half_points(&self) -> u64 {
        2 * self.counts[0] + self.counts[2] + self.counts[3]
    }
}
