//! The script: a fresh cast, a run or two of requests, and ticks in which all that they start is due.

use serde_json::{Value, json};

use super::requests::{Run, Work};
use super::{Batches, Cast};

/// The period of pulses and the time of casts.
pub const TICK_NANOSECONDS: u64 = 250_000_000;
const SHORT_LENGTHS: [usize; 10] = [8, 9, 12, 16, 17, 24, 33, 40, 64, 65];
/// On both sides of one and two batches of 256.
const LONG_LENGTHS: [usize; 6] = [130, 255, 256, 257, 513, 600];
/// The most members on one side. The model's work for each request grows with it.
const LARGEST_SIDE: usize = 300;

impl Batches<'_> {
    pub fn add_episodes(&mut self) {
        let dice = self.dice;
        if dice.chance(25) {
            self.episode(dice.pick(&LONG_LENGTHS));
        } else {
            (0..dice.between(2, 4)).for_each(|_| self.episode(dice.pick(&SHORT_LENGTHS)));
        }
    }

    fn episode(&mut self, length: usize) {
        use Work::{
            Activations, Areas, Hits, InstantEffects, LastingEffects, Launches, Rituals, Shots,
        };
        let dice = self.dice;
        let work = dice.pick(&[
            Hits,
            Hits,
            InstantEffects,
            InstantEffects,
            LastingEffects,
            LastingEffects,
            Activations,
            Activations,
            Rituals,
            Areas,
            Areas,
            Launches,
            Shots,
        ]);
        let members = self.spawn_cast(work, length);
        let mut runs = vec![self.run(work, length)];
        // Two kinds of effect share a queue, and other kinds meet across the phases of a tick.
        runs.extend(
            dice.maybe(25, || self.run(dice.pick(&[Hits, InstantEffects, Shots, Activations]), 10)),
        );
        for run in &runs {
            if self.is_disturbed {
                self.disturb(run);
            }
            self.send_run(run);
        }
        if dice.chance(15) {
            self.draft.direct(json!({ "do": "destroy", "target": self.member() }));
        }
        (0..dice.between(2, 3)).for_each(|_| self.draft.tick(TICK_NANOSECONDS));
        if dice.chance(30) {
            // By now some of the cast are dead or gone, and cooldowns are ending.
            self.send_run(&self.run(work, length.min(16)));
            self.draft.tick(TICK_NANOSECONDS);
        }
        members.iter().take(6).for_each(|member| self.draft.inspect(member));
        // A few stay, so that the next cast fills gaps between them.
        for member in members.iter().take(40).filter(|_| dice.chance(80)) {
            self.draft.direct(json!({ "do": "destroy", "target": member }));
        }
    }

    fn run(&self, work: Work, length: usize) -> Run {
        let definitions = self.dice.some(100, 3, || self.variant(work.stem()));
        let is_queued = work.queue().is_some() || (work == Work::Areas && self.dice.chance(60));
        Run { work, definitions, length, is_queued, is_plain: self.dice.chance(35) }
    }

    /// Returns the names of all members.
    fn spawn_cast(&mut self, work: Work, length: usize) -> Vec<String> {
        let dice = self.dice;
        let (few, many) = (|| dice.pick(&[2, 1, 3, 5]), length.min(LARGEST_SIDE));
        let any = || if dice.chance(25) { many / 2 } else { few() };
        let (sources, targets) = match work {
            Work::Areas => (few(), many),
            Work::Rituals => (many, few()),
            Work::LastingEffects => (few(), dice.pick(&[many, many / 3, 1 + length / 16])),
            _ => (any(), any()),
        };
        let count = if dice.chance(40) { sources.max(targets) } else { sources + targets };
        let members: Vec<String> = (0..count).map(|number| format!("unit{number}")).collect();
        for member in &members {
            self.draft.direct(self.spawn(member));
        }
        members.iter().take(6).for_each(|member| self.draft.inspect(member));
        self.cast = Cast {
            sources: members[..sources].to_vec(),
            targets: members[count - targets..].to_vec(),
        };
        members
    }

    /// A source as often as a target, however many there are of each.
    pub fn member(&self) -> String {
        let side = if self.dice.chance(50) { &self.cast.sources } else { &self.cast.targets };
        self.one_of(side)
    }

    pub fn one_of(&self, names: &[String]) -> String {
        names[self.dice.below_wide(names.len())].clone()
    }

    fn send_run(&mut self, run: &Run) {
        let count = match run.work {
            Work::Areas if run.length > 40 => 1,
            Work::Areas => self.dice.between(1, 3),
            _ => run.length,
        };
        let takes_turns = run.work == Work::Rituals || self.dice.chance(40);
        for turn in 0..count {
            let [source, target] = [&self.cast.sources, &self.cast.targets].map(|side| {
                if takes_turns { side[turn % side.len()].clone() } else { self.one_of(side) }
            });
            let step = self.stranger(run).unwrap_or_else(|| self.request(run, &source, &target));
            self.draft.send(step, run.is_queued);
        }
        if let Some(queue) = run.work.queue() {
            *self.request_counts.entry(queue).or_default() += count;
        }
        if run.work == Work::LastingEffects {
            self.instance_count += count.min(self.cast.targets.len());
        }
    }

    /// Now and then, another request from the same queue, which changes what the rest read.
    fn stranger(&self, run: &Run) -> Option<Value> {
        let (dice, member) = (self.dice, || self.member());
        if run.is_plain || !dice.chance(4) {
            return None;
        }
        let apply = |effects: &[&str]| json!({ "do": "apply", "effect": dice.pick(effects), "source": member(), "target": member() });
        match run.work {
            Work::InstantEffects => Some(apply(&["train", "gamble", "brand", "wash", "cleanse"])),
            Work::LastingEffects => Some(apply(&["boost", "halo", "bond", "fickle", "vaccine"])),
            Work::Activations => Some(json!({
                "do": dice.pick(&["grant", "grant", "revoke"]),
                "source": member(),
                "ability": dice.pick(&run.definitions),
            })),
            _ => None,
        }
    }
}
