//! The places in a tick where the game's own systems may change the world directly.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;

/// When systems that call [`Combat::world_mut`](crate::Combat::world_mut) run. Add them with
/// [`CombatApp::add_combat_systems`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CombatStage {
    /// Once for each new `Combat`, before its first `Unit` is spawned: for the seed, columns and reactors.
    Setup,
    /// When the engine has the `Transform`s, and before it gets the requests: for passes.
    Passes,
    /// After the requests, as the last thing before the tick: for a server's `receive`.
    BeforeTick,
    /// After the tick, while its events are still in the log: for checkpoints and a server's `publish`.
    AfterTick,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct StageSchedule(CombatStage);

/// The systems of one call, by how many systems the stage had before it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Turn(usize);

/// Adds systems to a [`CombatStage`].
pub trait CombatApp {
    /// Adds `systems` to `stage`. They run one after another, in the order in which they were added.
    fn add_combat_systems<M>(
        &mut self,
        stage: CombatStage,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

impl CombatApp for App {
    fn add_combat_systems<M>(
        &mut self,
        stage: CombatStage,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let mut schedules = self.world_mut().resource_mut::<Schedules>();
        let schedule = schedules.entry(StageSchedule(stage));
        // `chain` does not order the systems of an inner tuple. Bevy then refuses those that conflict.
        let settings = schedule.get_build_settings();
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..settings
        });
        let before = schedule.systems_len();
        schedule.add_systems(systems.chain().in_set(Turn(before)));
        schedule.configure_sets(Turn(before).before(Turn(schedule.systems_len())));
        self
    }
}

impl CombatStage {
    /// Runs the stage's systems, if it has any.
    pub(crate) fn run(self, world: &mut World) {
        _ = world.try_run_schedule(StageSchedule(self));
    }
}
