//! What many runs of a battle came to. Nothing here depends on threads or on the clock.

use serde::{Serialize, Serializer};

use super::statistics::{Mean, Rate};
use crate::Measure;

/// The results of a [`Study`](super::Study).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudyResult {
    /// Who wins, in a sentence.
    pub headline: String,
    /// What the armies' `left` and `margin` are shares of.
    pub measure: Measure,
    /// How many fights there were.
    pub runs: u64,
    /// The seed that theirs follow from.
    pub seed: u64,
    /// The armies, in the file's order.
    pub armies: Vec<ArmyStudy>,
    /// The fights in which every army was beaten.
    pub draws: Rate,
    /// The fights that reached the time limit with no winner.
    pub time_outs: Rate,
    /// How long the fights took.
    pub duration: Durations,
    /// By army, and then from the most dealt to the least.
    pub damage: Vec<AbilityDamage>,
    /// By army, name and reason.
    pub refusals: Vec<Refusal>,
    /// By army and name.
    pub unused_abilities: Vec<UnusedAbility>,
    /// The runs that are worth a look.
    pub outliers: Vec<Outlier>,
    /// A hash of every run's final state. It is serialized as 16 hexadecimal digits.
    #[serde(serialize_with = "hexadecimal")]
    pub state_hash: u64,
}

/// Many readers of JSON round a number past 53 bits.
fn hexadecimal<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{hash:016x}"))
}

/// How one army fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ArmyStudy {
    /// Its name.
    pub name: String,
    /// The place of its team's first army.
    pub team: usize,
    /// How many units it has in each fight.
    pub units: usize,
    /// The fights that its team won.
    pub wins: Rate,
    /// The share of its team that is left, less that of the enemy team with the most left: -1 to 1.
    pub margin: Mean,
    /// The share of its cost, or else of its health, that is left after a fight: 0 to 1.
    pub left: Mean,
    /// Its units that are left after a fight, won or not.
    pub survivors: Mean,
    /// The mean number of its units in waves that never came. They are no survivors.
    pub absent: f64,
    /// The same for each of its templates, in the order in which the army first lists them.
    pub templates: Vec<TemplateStudy>,
}

/// How an army's units of one template fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TemplateStudy {
    /// The template's name.
    pub name: String,
    /// How many there are in each fight.
    pub units: usize,
    /// How many are left after a fight.
    pub survivors: Mean,
    /// The mean number of them in waves that never came.
    pub absent: f64,
    /// The mean number more that were summoned.
    pub summoned: f64,
    /// What they did and met with. In JSON, its keys stand beside the others.
    #[serde(flatten)]
    pub deeds: Deeds,
}

/// What an army's units of one template did and met with. Counts and amounts are sums over all runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deeds {
    /// The health and shields that their hits and drains took, from anyone.
    pub dealt: f64,
    /// The health and shields that they lost to hits and drains.
    pub taken: f64,
    /// The health that their effects gave, to anyone.
    pub healing: f64,
    /// The health that effects gave them.
    pub healed: f64,
    /// Their hits and drains that killed.
    pub kills: u64,
    /// How often one of them fell.
    pub deaths: u64,
    /// The mean time of those falls, in seconds from the start of the fight.
    pub time_of_death: Option<f64>,
}

/// The lengths of fights, in seconds of game time. Percentiles are exact, by the nearest rank.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Durations {
    /// The mean.
    pub mean: Mean,
    /// The shortest.
    pub min: f64,
    /// The 5th percentile.
    pub p5: f64,
    /// The 25th percentile.
    pub p25: f64,
    /// The median.
    pub p50: f64,
    /// The 75th percentile.
    pub p75: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The longest.
    pub max: f64,
    /// At most 32 bins, each as many ticks wide, from the shortest to the longest.
    pub histogram: Vec<DurationBin>,
}

/// The fights whose length was within two times, both included.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DurationBin {
    /// In seconds.
    pub from: f64,
    /// In seconds.
    pub to: f64,
    /// How many fights.
    pub runs: u64,
}

/// What one army did with one ability or attack. Counts and amounts are sums over all runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AbilityDamage {
    /// The army's name. It is empty for hits that no unit dealt.
    pub army: String,
    /// The ability or, if none was behind the hits, their effect or damage definition.
    pub name: String,
    /// Which of those it is: `ability`, `effect` or `attack`.
    pub kind: &'static str,
    /// The ability's commits, or the hits that the attack tried.
    pub uses: u64,
    /// The hits that landed, also those of no damage, and the drains.
    pub hits: u64,
    /// The share of its attempts on a living target that landed. Each target of an area is an attempt,
    /// and a poison is one however often it pulses. `None` if it tried no harm.
    pub hit_rate: Option<Rate>,
    /// A hit's damage after mitigation, with its overkill.
    pub mean_hit: Mean,
    /// The hits that the damage definition made critical.
    pub criticals: u64,
    /// The hits that killed.
    pub kills: u64,
    /// What health and shields lost.
    pub dealt: f64,
    /// What mitigation and stages took off.
    pub mitigated: f64,
    /// What went beyond the health that was left.
    pub overkill: f64,
}

/// How often one army's ability, effect or attack met one fault, over all runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The army's name.
    pub army: String,
    /// The ability, effect, projectile or damage definition.
    pub name: String,
    /// The fault's permanent name.
    pub reason: &'static str,
    /// How often the engine refused it.
    pub count: u64,
    /// How often a unit found that the ability would be refused, and did not ask. Waiting for a
    /// cooldown or a charge does not count.
    pub passed_over: u64,
}

/// An ability that units of an army have, and that none of them committed in any run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnusedAbility {
    /// The army's name.
    pub army: String,
    /// The ability's name.
    pub ability: String,
}

/// The most extreme run of some kind. Of equals it is the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlier {
    /// `shortest`, `longest`, `best_win`, `closest_win`, `draw` or `time_out`.
    pub kind: &'static str,
    /// For a win, the army whose survivors were the most or the fewest.
    pub army: Option<String>,
    /// The run's number, from 0.
    pub run: u64,
    /// The seed that fights it again.
    pub seed: u64,
    /// Its length in game time.
    pub seconds: f64,
    /// The survivors of that army, or else of all.
    pub survivors: usize,
}
