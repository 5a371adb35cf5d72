//! A scenario, played on a world.

mod command;
mod filter;
mod host;
mod options;
mod progress;
mod stage;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::{fmt, mem};

use maniple_archetypes::FloatMode;
use maniple_core::{Error, EventKind};
use maniple_phases::World;
pub use options::{RunOptions, Tracing};
pub use progress::Progress;
use stage::Stage;

use crate::{Scenario, caps};

impl Scenario {
    /// Runs the whole script and returns its trace. A [`Runner`] streams it instead.
    pub fn trace(&self, options: RunOptions) -> String {
        let mut runner = Runner::new(self, options, Vec::new());
        runner.run().expect("a vector takes any write");
        String::from_utf8(runner.with_output(mem::take)).expect("JSON is UTF-8")
    }
}

/// Plays a scenario a step at a time, and writes its trace to `W` as JSON Lines.
///
/// Each line is one write, so give a file a [`BufWriter`](io::BufWriter).
pub struct Runner<W> {
    world: World,
    stage: Arc<Stage<W>>,
    options: RunOptions,
}

impl<W: Write + Send + 'static> Runner<W> {
    /// A runner at the first step, with an empty world.
    pub fn new(scenario: &Scenario, options: RunOptions, output: W) -> Self {
        let stage = Arc::new(Stage::new(scenario, options.tracing, output));
        Self { world: staged_world(&stage, &options), stage, options }
    }

    /// Runs the next step, with the reactions that it sets off. Returns `false` if none was left.
    ///
    /// # Errors
    /// The output refused a line. The step was cut short, and no other will run. A request that
    /// fails is no error: its fault is in the trace.
    pub fn step(&mut self) -> io::Result<bool> {
        let _mode = FloatMode::standard();
        self.stage.trace().status()?;
        let place = self.stage.progress().next_step;
        let Some(step) = self.stage.scenario.script.steps.get(place) else {
            return Ok(false);
        };
        self.stage.progress().next_step += 1;
        self.stage.run_step(&mut self.world, step, None);
        self.stage.trace().status().map(|()| true)
    }

    /// Runs the steps that are left and flushes the output.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn run(&mut self) -> io::Result<()> {
        while self.step()? {}
        self.with_output(W::flush)
    }

    /// The world, as the steps so far have left it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change between steps. It must keep the scenario's definitions.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Puts an empty world in place, with the scenario's policies and listeners, for a saved state
    /// to be restored into. The script stays where it is.
    #[doc(hidden)]
    pub fn renew_world(&mut self) {
        self.world = staged_world(&self.stage, &self.options);
    }

    /// How many steps have run, and the faults that they gave.
    pub fn progress(&self) -> Progress {
        self.stage.progress().clone()
    }

    /// An error for each cap that has refused or dropped work. It names the key to raise.
    #[doc(hidden)]
    pub fn caps_met(&self) -> Vec<Error> {
        self.stage.caps.errors()
    }

    /// Takes the script back, or forward, to `progress`. The world and the output are untouched.
    ///
    /// # Panics
    /// If `progress` has another number of names or reactions, and so is from another scenario.
    #[doc(hidden)]
    pub fn set_progress(&mut self, progress: Progress) {
        let shape = |of: &Progress| (of.entities.len(), of.snapshots.len(), of.uses_left.len());
        let mut current = self.stage.progress();
        assert_eq!(shape(&progress), shape(&current), "the progress is from another scenario");
        *current = progress;
    }

    /// Lends the output, which has every line so far.
    pub fn with_output<T>(&mut self, visit: impl FnOnce(&mut W) -> T) -> T {
        visit(&mut self.stage.trace().output)
    }
}

impl<W> fmt::Debug for Runner<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Runner").field("options", &self.options).finish_non_exhaustive()
    }
}

fn staged_world<W: Write + Send + 'static>(stage: &Arc<Stage<W>>, options: &RunOptions) -> World {
    let mut world = stage.scenario.ruleset().world();
    world.set_parallelism(options.parallelism);
    match options.tracing {
        Tracing::Log => world.log_events(options.events),
        Tracing::Observer => {
            let stage = Arc::clone(stage);
            world.observe(options.events, move |view, event| {
                stage.trace().event(event, view.definitions());
            });
        }
        Tracing::Off => {}
    }
    if options.watches_caps {
        let kinds = caps::telling_events(world.definitions()) | EventKind::RequestCompleted;
        stage.caps.listen(&mut world, kinds);
    }
    // A listener takes its kind of event off the bulk paths, so there is none for the other kinds.
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for (place, reaction) in stage.scenario.script.reactions.iter().enumerate() {
        by_kind.entry(reaction.on).or_default().push(place);
    }
    // A spawn's triggers can set off any reaction, which must find the new entity by its name.
    if !by_kind.is_empty() {
        by_kind.entry(EventKind::EntitySpawned).or_default();
    }
    for (kind, places) in by_kind {
        let stage = Arc::clone(stage);
        world.react(kind, move |reactor, event| {
            stage.react(reactor, event, &places);
            Ok(())
        });
    }
    world
}
