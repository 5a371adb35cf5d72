use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use maniple::scenario::{Battle, Fight, Study};

use crate::wording::{grouped, printable};

const REDRAW: Duration = Duration::from_millis(80);

fn new_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// Runs `work`, and counts the study's `fights` on standard error, if that is a terminal.
pub(super) fn counting<T>(study: &Study, fights: u64, work: impl FnOnce() -> T) -> T {
    let (alive, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let bar = new_bar(fights, "{bar:24} fight {human_pos} of {human_len}, {eta} left");
            while !bar.is_hidden() && ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                // A search or a gate can take more fights than were foreseen.
                bar.set_length(fights.max(study.fights_started().next_multiple_of(fights.max(1))));
                bar.set_position(study.fights_started());
            }
        });
        let _alive = alive;
        work()
    })
}

/// A bar on standard error, if that is a terminal. It clears itself when it is dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    /// Each army's name, and the most units that it has been seen with.
    armies: Vec<(String, usize)>,
    next_draw: Instant,
}

impl Progress {
    pub(super) fn new(battle: &Battle) -> Self {
        let bar = new_bar(1000, "{bar:24} {wide_msg}");
        bar.set_message(format!("deploying {} units", grouped(battle.units() as u64)));
        let armies = battle.armies().map(|name| (printable(name), 1)).collect();
        Self { bar, armies, next_draw: Instant::now() }
    }

    pub(super) fn show(&mut self, fight: &Fight) {
        if self.bar.is_hidden() || Instant::now() < self.next_draw {
            return;
        }
        self.next_draw = Instant::now() + REDRAW;
        let mut message = format!("tick {}", fight.view().ticks());
        let mut losses = Vec::new();
        for (army, (name, most)) in self.armies.iter_mut().enumerate() {
            let standing = fight.survivors(army).len();
            *most = standing.max(*most);
            losses.push(((*most - standing) * 1000 / *most) as u64);
            message += &format!("   {name} {}", grouped(standing as u64));
        }
        // The fight ends when the army with the second least losses has lost everything.
        losses.sort_unstable();
        self.bar.set_position(losses.get(1).copied().unwrap_or(0));
        self.bar.set_message(message);
    }
}
