//! Studies of one battle at several values of a key, and where among them the fight is even.

use serde::Serialize;

use super::result::{ArmyStudy, StudyResult};
use super::runs::{Study, StudyError};
use super::words::{counted, list, percent};
use crate::{Battle, Measure};

const MOST_STEPS: f64 = 1000.0;
/// Enough to keep a farm busy, and few enough to hold in memory.
const BATTLES_SENT_AT_ONCE: usize = 64;

/// The studies of a battle at several values of one key, all on the same seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// Where the fight is even, in a sentence.
    pub headline: String,
    /// The key, as it was given.
    pub key: String,
    /// The same as data.
    pub even: EvenPoint,
    /// The place of the point that is nearest to even.
    pub nearest: usize,
    /// From the lowest value to the highest.
    pub points: Vec<SweepPoint>,
}

/// One value of a [`Sweep`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The key's value.
    pub value: f64,
    /// The fights at that value.
    pub study: StudyResult,
}

/// Where a fight is even. In JSON, `kind` names the variant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EvenPoint {
    /// At a value that was tried: the wins there are the closest, and luck explains their gap.
    At {
        /// That value.
        value: f64,
    },
    /// The lead changes from one of these values to the other, and none that was tried is even.
    Between {
        /// The lower.
        low: f64,
        /// The higher.
        high: f64,
    },
    /// Found by [`Study::solve`].
    Solved {
        /// The best estimate.
        value: f64,
        /// The lower end of its 95% interval, or `None` if that lies outside the range.
        low: Option<f64>,
        /// The upper end.
        high: Option<f64>,
    },
    /// One team leads throughout, and by less at higher values.
    Higher,
    /// One team leads throughout, and by less at lower values.
    Lower,
    /// Nobody won, the fights are the same at every value, or the values do not clearly move the result.
    Unknown,
}

impl SweepPoint {
    /// The team with the most wins, and its lead over the next, unless the fight is mostly not decided.
    fn lead(&self) -> Option<(&ArmyStudy, u64)> {
        let teams = self.study.teams();
        (!self.study.is_stalemate()).then(|| (teams[0], teams[0].wins.count - teams[1].wins.count))
    }

    fn is_close(&self) -> bool {
        let gap = self.lead().map(|(_, gap)| gap);
        gap.is_some_and(|gap| self.study.is_small_gap(gap)) && self.study.is_even()
    }

    /// Whether its fights went as those of `other` did. A cost weighs the margin even where it changes
    /// no fight, so margins are left out.
    fn fights_like(&self, other: &Self) -> bool {
        let (own, other) = (&self.study, &other.study);
        let mut armies = own.armies.iter().zip(&other.armies);
        own.duration == other.duration
            && own.damage == other.damage
            && armies.all(|(own, other)| own.wins == other.wins && own.survivors == other.survivors)
    }

    /// As in `Red wins 62%`.
    fn leader(&self) -> String {
        let first = self.study.teams()[0];
        format!("{} wins {}", self.study.team_name(first.team), percent(first.wins.rate, 0))
    }

    /// As in `Red 52% and Blue 48%`.
    fn shares(&self) -> String {
        let share = |army: &&ArmyStudy| {
            format!("{} {}", self.study.team_name(army.team), percent(army.wins.rate, 0))
        };
        list(self.study.teams().iter().take(2).map(share))
    }
}

impl Sweep {
    /// Whether the value changes how many units an army has.
    #[doc(hidden)]
    pub fn sizes_differ(&self) -> bool {
        sizes_differ(&self.points)
    }

    /// The values from `from` to `to`, both included. The usual `step` is a tenth of the range, rounded
    /// up if both ends are whole and more than 1 apart. `None` unless they rise, in at most 1,000 steps.
    pub fn values(from: f64, to: f64, step: Option<f64>) -> Option<Vec<f64>> {
        let is_whole = from.fract() == 0.0 && to.fract() == 0.0 && to - from > 1.0;
        let tenth = (to - from) / 10.0;
        let step = step.unwrap_or(if is_whole { tenth.ceil() } else { tenth });
        let steps = ((to - from) / step - 1e-9).ceil().max(1.0);
        (from < to && (to - from).is_finite() && step > 0.0 && steps <= MOST_STEPS).then(|| {
            let values = (0..steps as u32).map(|taken| tidy(from + step * f64::from(taken), step));
            values.chain([to]).collect()
        })
    }

    /// `points` rise, and there is at least one.
    pub(super) fn new(key: &str, points: Vec<SweepPoint>) -> Self {
        let distance = |point: &SweepPoint| {
            let gap = point.lead().map_or(u64::MAX, |(_, gap)| gap);
            (!point.is_close(), gap, (point.study.teams()[0].margin.mean.abs() * 1e9) as u64)
        };
        let nearest = (0..points.len()).min_by_key(|&place| distance(&points[place])).unwrap_or(0);
        let (even, mut headline) = find_even(key, &points, &points[nearest]);
        let stalemates = points.iter().filter(|point| point.study.is_stalemate()).count();
        if (1..points.len()).contains(&stalemates) {
            headline +=
                &format!("; time mostly ran out at {}", counted(stalemates as u64, "value"));
        }
        Self { headline, key: key.to_owned(), even, nearest, points }
    }
}

/// Rounds away what floats add to multiples of `step`, so that three steps of 0.1 come to 0.3.
pub(super) fn tidy(value: f64, step: f64) -> f64 {
    if value.abs() < step * 1e-9 { 0.0 } else { format!("{value:.11e}").parse().unwrap_or(value) }
}

fn find_even(key: &str, points: &[SweepPoint], nearest: &SweepPoint) -> (EvenPoint, String) {
    if let [first, .., last] = points
        && !first.study.is_stalemate()
        && points.iter().all(|point| point.fights_like(first))
    {
        let hint = match first.study.measure {
            Measure::Cost => {
                "; if it is a cost, give a budget at which it changes the number of units"
            }
            Measure::Health => "",
        };
        let range = format!("from {} to {}", first.value, last.value);
        return (
            EvenPoint::Unknown,
            format!("{key} changes nothing {range}: the fights end alike{hint}"),
        );
    }
    if let (Some((_, gap)), true) = (nearest.lead(), nearest.is_close()) {
        let (value, shares, rest) = (nearest.value, nearest.shares(), nearest.study.undecided(gap));
        let mut headline = format!("The wins are most even with {key} at {value}: {shares}{rest}");
        if points.len() > 1 && points.iter().all(SweepPoint::is_close) {
            headline += "; but they are about even at every value";
        }
        return (EvenPoint::At { value }, headline);
    }
    let led = points.iter().filter_map(|point| Some((point, point.lead()?.0.team)));
    let led: Vec<_> = led.collect();
    let mut crossings = led.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    if let Some(&[(low, _), (high, _)]) = crossings.next() {
        let (leaders, low, high) = (leaders(low, high), low.value, high.value);
        let mut headline =
            format!("The fight is even with {key} between {low} and {high}: {leaders}");
        if let more @ 1.. = crossings.count() {
            headline +=
                &format!("; the lead changes {} after that", counted(more as u64, "more time"));
        }
        return (EvenPoint::Between { low, high }, headline);
    }
    let (Some(&(first, team)), Some(&(last, _))) = (led.first(), led.last()) else {
        return (EvenPoint::Unknown, format!("At every value of {key}, time mostly ran out"));
    };
    let [low, high] = [first, last].map(|point| &point.study.armies[team]);
    let falls = |from: &ArmyStudy, to: &ArmyStudy| {
        to.wins.high < from.wins.low || to.margin.high < from.margin.low
    };
    let (even, advice) = match (falls(low, high), falls(high, low)) {
        (true, false) => (EvenPoint::Higher, "try higher values"),
        (false, true) => (EvenPoint::Lower, "try lower values"),
        _ => (EvenPoint::Unknown, "the value does not clearly move its margin"),
    };
    let (name, range) =
        (first.study.team_name(team), format!("from {} to {}", first.value, last.value));
    let headline = match nearest.study.is_even() {
        true => format!(
            "{name} leads with {key} {range}, but in {} that may be luck",
            counted(first.study.runs, "run")
        ),
        false => format!("No value of {key} {range} makes the wins even: {name} leads at each"),
    };
    (even, format!("{headline}; {advice}"))
}

/// As in `Red wins 62% at 8, and Blue wins 90% at 10`.
pub(super) fn leaders(low: &SweepPoint, high: &SweepPoint) -> String {
    format!("{} at {}, and {} at {}", low.leader(), low.value, high.leader(), high.value)
}

pub(super) fn sizes_differ(points: &[SweepPoint]) -> bool {
    points.windows(2).any(|pair| {
        let mut armies = pair[0].study.armies.iter().zip(&pair[1].study.armies);
        armies.any(|(own, next)| own.units != next.units)
    })
}

impl Study {
    /// Runs the study on the battle that `load` gives for each of `values`, which [`Sweep::values`] can
    /// make. `key` names the value in the results. Every battle is loaded once before the first fight.
    ///
    /// # Errors
    /// The first of `load`, or as for [`run`](Self::run). Or there are no values.
    pub fn sweep<E: From<StudyError>>(
        &self,
        key: &str,
        values: &[f64],
        load: impl Fn(f64) -> Result<Battle, E>,
    ) -> Result<Sweep, E> {
        if values.is_empty() {
            return Err(self.refused("a sweep needs a value").into());
        }
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        values.iter().try_for_each(|&value| load(value).map(drop))?;
        let mut points = Vec::new();
        for values in values.chunks(if self.farm.is_some() { BATTLES_SENT_AT_ONCE } else { 1 }) {
            let battles = values.iter().map(|&value| load(value)).collect::<Result<Vec<_>, _>>()?;
            let studies = values.iter().zip(self.run_each(&battles)?);
            points.extend(studies.map(|(&value, study)| SweepPoint { value, study }));
        }
        Ok(Sweep::new(key, points))
    }
}
