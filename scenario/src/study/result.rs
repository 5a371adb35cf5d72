//! What many runs of a battle came to. Nothing here depends on threads or on the clock.

use serde::{Serialize, Serializer};

use super::differences::rate_difference;
use super::statistics::{Mean, Rate};

/// The results of a [`Study`](super::Study).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudyResult {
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

impl StudyResult {
    /// Whether luck could explain the gap between the armies with the most and the fewest wins.
    #[doc(hidden)]
    pub fn is_even(&self) -> bool {
        let rates = || self.armies.iter().map(|army| &army.wins);
        let most = rates().max_by_key(|rate| rate.count);
        most.zip(rates().min_by_key(|rate| rate.count)).is_none_or(|(most, fewest)| {
            most.low <= fewest.high
                || rate_difference(most.count, fewest.count, self.runs).low <= 0.0
        })
    }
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
    /// How many units it has in each fight.
    pub units: usize,
    /// The fights that its team won.
    pub wins: Rate,
    /// Its units that are left after a fight, won or not.
    pub survivors: Mean,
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
    /// The hits that landed, also those of no damage.
    pub hits: u64,
    /// Hits over uses, of those whose target still lived. `None` if there were no hits or more
    /// hits than uses, as with a poison.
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
