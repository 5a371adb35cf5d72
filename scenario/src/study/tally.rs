//! The sums over some runs of one battle. Its size depends on the battle and not on the runs.

use std::collections::BTreeMap;
use std::ops::Range;

use maniple_core::Error;
use serde::{Deserialize, Serialize};

use super::deeds::{Credit, DeedSums};
use super::encoding::{Word, read_pairs, write_pairs};
use super::farm::Work;
use super::ledger::{Causes, Ledger};
use super::result::{ArmyStudy, DurationBin, Durations, Outlier, StudyResult, TemplateStudy};
use super::runs::{Study, StudyError};
use super::spread;
use super::statistics::{Moments, Rate, percentile};
use crate::battle::mix;
use crate::{Battle, BattleResult, Ending};

const MOST_BINS: u64 = 32;

/// A run that may be an outlier. The least is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Candidate {
    rank: i64,
    run: u64,
    ticks: u64,
    survivors: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ArmyTally {
    wins: u64,
    margin: Moments,
    left: Moments,
    all: Presence,
    templates: Vec<Presence>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Presence {
    survivors: Moments,
    absent: u64,
    summoned: u64,
}

impl Presence {
    fn add(&mut self, survivors: usize, absent: usize) {
        self.survivors.add(survivors as f64);
        self.absent += absent as u64;
    }

    fn merge(&mut self, other: &Self) {
        self.survivors.merge(&other.survivors);
        self.absent += other.absent;
        self.summoned += other.summoned;
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tally {
    armies: Vec<ArmyTally>,
    draws: u64,
    time_outs: u64,
    seconds: Moments,
    /// The runs of each length, which the time limit bounds.
    ticks: BTreeMap<u64, u64>,
    /// By army and kind.
    #[serde(serialize_with = "write_pairs", deserialize_with = "read_pairs")]
    outliers: BTreeMap<(Option<usize>, Word), Candidate>,
    ledger: Ledger,
    deeds: DeedSums,
    state_hash: u64,
}

impl Tally {
    pub(super) fn new(battle: &Battle) -> Self {
        let armies = battle.forces().into_iter().map(|army| ArmyTally {
            wins: 0,
            margin: Moments::default(),
            left: Moments::default(),
            all: Presence::default(),
            templates: vec![Presence::default(); army.templates.len()],
        });
        Self {
            armies: armies.collect(),
            draws: 0,
            time_outs: 0,
            seconds: Moments::default(),
            ticks: BTreeMap::new(),
            outliers: BTreeMap::new(),
            ledger: Ledger::default(),
            deeds: DeedSums::new(battle),
            state_hash: 0,
        }
    }

    /// Fights one run and adds it.
    pub(super) fn fight(
        &mut self,
        battle: &Battle,
        study: &Study,
        run: u64,
    ) -> Result<BattleResult, Error> {
        let mut fight = study.start(battle, run)?;
        let (mut credit, mut causes) = (Credit::default(), Causes::default());
        fight.keep_log(Credit::kinds(&fight) | Ledger::kinds(&fight));
        fight.keep_passed();
        while study.step(&mut fight)? {
            credit.begin_step(&fight);
            self.deeds.count(&fight, &credit);
            self.ledger.count(&mut fight, &credit, &mut causes);
            fight.clear_log();
        }
        self.deeds.end_fight(&fight);
        let result = fight.result();
        self.add(run, &result);
        Ok(result)
    }

    fn add(&mut self, run: u64, result: &BattleResult) {
        let ticks = result.ticks;
        self.seconds.add(result.duration.as_secs_f64());
        *self.ticks.entry(ticks).or_default() += 1;
        self.state_hash = self.state_hash.wrapping_add(mix(result.state_hash, run));
        for (place, army) in result.armies.iter().enumerate() {
            let (own, survivors) = (&mut self.armies[place], army.survivors);
            own.margin.add(army.margin);
            own.left.add(army.left);
            own.all.add(survivors, army.absent);
            for (own, template) in own.templates.iter_mut().zip(&army.templates) {
                own.add(template.survivors, template.absent);
                own.summoned += template.summoned as u64;
            }
            if army.won {
                own.wins += 1;
                for (kind, sign) in [("best_win", -1), ("closest_win", 1)] {
                    let rank = sign * survivors as i64;
                    self.offer((Some(place), kind), Candidate { rank, run, ticks, survivors });
                }
            }
        }
        let survivors = result.armies.iter().map(|army| army.survivors).sum();
        let ranked = |rank| Candidate { rank, run, ticks, survivors };
        self.offer((None, "shortest"), ranked(ticks as i64));
        self.offer((None, "longest"), ranked(-(ticks as i64)));
        if let Some(ending @ (Ending::Draw | Ending::TimeOut)) = result.ending {
            *if ending == Ending::Draw { &mut self.draws } else { &mut self.time_outs } += 1;
            self.offer((None, ending.name()), ranked(0));
        }
    }

    fn offer(&mut self, (army, kind): (Option<usize>, &'static str), candidate: Candidate) {
        let kept = self.outliers.entry((army, Word(kind))).or_insert(candidate);
        *kept = candidate.min(*kept);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (own, other) in self.armies.iter_mut().zip(&other.armies) {
            own.wins += other.wins;
            own.margin.merge(&other.margin);
            own.left.merge(&other.left);
            own.all.merge(&other.all);
            own.templates.iter_mut().zip(&other.templates).for_each(|(own, more)| own.merge(more));
        }
        self.draws += other.draws;
        self.time_outs += other.time_outs;
        self.seconds.merge(&other.seconds);
        for (ticks, runs) in other.ticks {
            *self.ticks.entry(ticks).or_default() += runs;
        }
        for ((army, Word(kind)), candidate) in other.outliers {
            self.offer((army, kind), candidate);
        }
        self.ledger.merge(other.ledger);
        self.deeds.merge(&other.deeds);
        self.state_hash = self.state_hash.wrapping_add(other.state_hash);
    }

    pub(super) fn result(&self, battle: &Battle, study: &Study) -> StudyResult {
        let (runs, forces) = (study.runs(), battle.forces());
        let outliers = self.outliers.iter().map(|(&(army, Word(kind)), found)| Outlier {
            kind,
            army: army.map(|army| forces[army].name.clone()),
            run: found.run,
            seed: study.seed_of(found.run),
            seconds: seconds(battle, found.ticks),
            survivors: found.survivors,
        });
        let outliers = outliers.collect();
        let mean_absent = |own: &Presence| own.absent as f64 / runs as f64;
        let armies = forces.into_iter().zip(self.deeds.by_template(battle)).enumerate();
        let armies = armies.map(|(place, (army, deeds))| {
            let own = &self.armies[place];
            let templates = army.templates.into_iter().zip(&own.templates).zip(deeds);
            let templates = templates.map(|((kind, own), deeds)| TemplateStudy {
                name: kind.name,
                units: kind.units,
                survivors: own.survivors.mean(),
                absent: mean_absent(own),
                summoned: own.summoned as f64 / runs as f64,
                deeds,
            });
            ArmyStudy {
                name: army.name,
                team: battle.plan().armies[place].team,
                units: army.units,
                wins: Rate::new(own.wins, runs),
                margin: own.margin.share(-1.0),
                left: own.left.share(0.0),
                survivors: own.all.survivors.mean(),
                absent: mean_absent(&own.all),
                templates: templates.collect(),
            }
        });
        let result = StudyResult {
            headline: String::new(),
            measure: battle.plan().measure(),
            runs,
            seed: study.seed(),
            armies: armies.collect(),
            draws: Rate::new(self.draws, runs),
            time_outs: Rate::new(self.time_outs, runs),
            duration: self.durations(battle),
            damage: self.ledger.damage(battle),
            refusals: self.ledger.refusals(battle),
            unused_abilities: self.ledger.unused(battle),
            outliers,
            state_hash: self.state_hash,
        };
        StudyResult { headline: result.write_headline(), ..result }
    }

    /// An army's wins, and its margins.
    pub(super) fn fortunes(&self, army: usize) -> (u64, &Moments) {
        (self.armies[army].wins, &self.armies[army].margin)
    }

    fn durations(&self, battle: &Battle) -> Durations {
        let ticks = [0, 5, 25, 50, 75, 95, 100].map(|percent| percentile(&self.ticks, percent));
        let [min, p5, p25, p50, p75, p95, max] = ticks.map(|ticks| seconds(battle, ticks));
        let width = (ticks[6] - ticks[0]) / MOST_BINS + 1;
        let bins = (ticks[0]..=ticks[6]).step_by(width as usize).map(|first| DurationBin {
            from: seconds(battle, first),
            to: seconds(battle, first + width - 1),
            runs: self.ticks.range(first..first + width).map(|(_, runs)| runs).sum(),
        });
        let (mean, histogram) = (self.seconds.mean(), bins.collect());
        Durations { mean, min, p5, p25, p50, p75, p95, max, histogram }
    }
}

fn seconds(battle: &Battle, ticks: u64) -> f64 {
    ticks as f64 / f64::from(battle.ruleset().fixed_step().rate())
}

impl Study {
    /// Fights `battle` once for each run.
    ///
    /// # Errors
    /// A fight stopped, as [`Fight::step`](crate::Fight::step) describes.
    pub fn run(&self, battle: &Battle) -> Result<StudyResult, StudyError> {
        Ok(self.tally(battle, 0..self.runs)?.result(battle, self))
    }

    /// What [`run`](Self::run) gives for each of `battles`. A farm gets them all at once.
    #[doc(hidden)]
    pub fn run_each(&self, battles: &[Battle]) -> Result<Vec<StudyResult>, StudyError> {
        let Some(farm) = &self.farm else {
            return battles.iter().map(|battle| self.run(battle)).collect();
        };
        let works = battles.iter().map(|battle| battle.recipe().map(Work::Runs)).collect();
        let tallies = self.send(&**farm, works, 0..self.runs, Tally::merge)?;
        Ok(tallies.iter().zip(battles).map(|(tally, battle)| tally.result(battle, self)).collect())
    }

    pub(super) fn tally(&self, battle: &Battle, runs: Range<u64>) -> Result<Tally, StudyError> {
        let fight = |tally: &mut Tally, run| {
            tally.fight(battle, self, run).map(drop).map_err(|error| self.stopped(run, error))
        };
        let here = |runs| spread::fold(runs, || Tally::new(battle), fight, Tally::merge);
        self.share(|| battle.recipe().map(Work::Runs), runs, here, Tally::merge)
    }
}
