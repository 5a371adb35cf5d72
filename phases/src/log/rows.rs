//! Reading hits and what they belong to in order, without building an event.

use maniple_core::{AbilityId, Entity, EventKind, Fault, Lifecycle, Phase};

use super::hits::{HitReader, LoggedHit, RunStep, take};
use super::slices::Logged;
use super::store::Mark;

/// An event that a tally of hits needs in its order among the others.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum LoggedRow<'a> {
    /// A `damage_applied`.
    Hit {
        hit: &'a LoggedHit,
        /// That of its cause, or else of its context.
        ability: Option<AbilityId>,
        /// Whether it came from neither an effect's instance nor a projectile.
        is_direct: bool,
    },
    /// A `request_completed` in the Damage phase.
    HitCompleted { source: Option<Entity>, target: Option<Entity>, fault: Option<Fault> },
    /// An `ability_committed`.
    AbilityCommitted(&'a Lifecycle),
}

impl<'a> Logged<'a> {
    /// Visits the rows in the order of their publication.
    #[doc(hidden)]
    #[inline]
    pub fn each_row(self, mut visit: impl FnMut(LoggedRow<'a>)) {
        let (log, mut hits, mut phase) = (self.0, HitReader::default(), None);
        let [mut stamps, mut runs, mut briefs, mut completions, mut commits] = [0; 5];
        let completed = |[source, target]: [Option<Entity>; 2], fault| LoggedRow::HitCompleted {
            source,
            target,
            fault,
        };
        for (mark, _) in &log.marks {
            match mark {
                Mark::Stamp => phase = take(&log.stamps, &mut stamps).phase,
                Mark::Hits => {
                    hits.run = take(&log.hit_runs, &mut runs).clone();
                    while let Some((_, step)) = hits.step_in_run(&log.hits) {
                        visit(match step {
                            RunStep::Applied(hit) => {
                                LoggedRow::Hit { hit, ability: hit.ability(), is_direct: true }
                            }
                            RunStep::Completed(hit) => {
                                completed([hit.source(), Some(hit.target())], None)
                            }
                            RunStep::Refused(hit) => completed(hit.parties, Some(hit.fault)),
                        });
                    }
                }
                Mark::Event(EventKind::DamageApplied) => {
                    let (hit, origin, _) = hits.parts_of_lone(&log.hits);
                    let is_direct =
                        origin.is_none_or(|own| own.instance.is_none() && own.flight.is_none());
                    visit(LoggedRow::Hit { hit, ability: hit.ability_with(origin), is_direct });
                }
                Mark::Event(EventKind::AbilityCommitted) => {
                    visit(LoggedRow::AbilityCommitted(take(
                        self.ability_committed(),
                        &mut commits,
                    )));
                }
                Mark::Event(EventKind::RequestCompleted) => {
                    let done = take(&log.columns.request_completed, &mut completions);
                    if phase == Some(Phase::Damage) {
                        visit(completed(
                            [done.source, done.target],
                            done.result.as_ref().err().copied(),
                        ));
                    }
                }
                Mark::Brief => {
                    let brief = take(&log.briefs, &mut briefs);
                    if phase == Some(Phase::Damage) {
                        visit(completed(brief.parties, brief.fault()));
                    }
                }
                Mark::Event(_) | Mark::Pulses => {}
            }
        }
    }
}
