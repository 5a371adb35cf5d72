//! The plugin: what runs when.
//!
//! The tick has a schedule of its own, so no system of the game can be unordered with it.

use bevy_app::{
    App, AppExit, FixedFirst, FixedMainScheduleOrder, FixedPostUpdate, Plugin, RunFixedMainLoop,
    RunFixedMainLoopSystems,
};
use bevy_asset::{AssetApp, AssetPath, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use maniple::EventKinds;

use crate::combat::{self, Combat};
use crate::messages;
use crate::replica::{self, Replica};
use crate::requests::RequestRefused;
use crate::rules::{self, ActiveRules, Rate, Rules, RulesLoader, RulesPatched, RulesRefused};
use crate::spawning::{self, SpawnRefused};
use crate::stages::CombatStage;
use crate::unit::{Arrivals, Departures};

/// Ticks [`Combat`] once in each fixed step, between `FixedPostUpdate` and `FixedLast`.
///
/// It needs Bevy's `TimePlugin`, and its `AssetPlugin` to load [`Rules`].
#[derive(Clone, Debug)]
pub struct ManiplePlugin {
    rules: Option<AssetPath<'static>>,
    events: EventKinds,
}

/// With no rules. Insert [`ActiveRules`], a [`Combat`] or a [`Replica`] when you have one.
impl Default for ManiplePlugin {
    fn default() -> Self {
        Self { rules: None, events: EventKinds::ALL }
    }
}

impl ManiplePlugin {
    /// Plays under the definition file at this asset path.
    ///
    /// Bevy's fixed schedules wait until it has loaded. So their systems always find `Combat`, and the
    /// speed of the disk does not reach the result.
    pub fn new(rules: impl Into<AssetPath<'static>>) -> Self {
        Self { rules: Some(rules.into()), ..Self::default() }
    }

    /// Writes [`messages`] for these kinds of event alone, which saves time in a large fight. At first
    /// every kind has them.
    #[must_use]
    pub fn with_events(self, kinds: impl Into<EventKinds>) -> Self {
        Self { events: kinds.into(), ..self }
    }

    /// Does nothing until Bevy's `AssetPlugin` is there, which may be added after this one.
    fn load_rules(&self, app: &mut App) {
        let Some(server) = app.world().get_resource::<AssetServer>().cloned() else { return };
        if app.world().contains_resource::<Assets<Rules>>() {
            return;
        }
        app.init_asset::<Rules>().init_asset_loader::<RulesLoader>();
        if let Some(path) = &self.rules {
            app.insert_resource(ActiveRules::new(server.load(path)));
        }
    }
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum Work {
    /// Starts or patches the fight. It also runs once in each frame, for a game that is paused.
    Rules,
    /// Before `FixedFirst`, so that the game's systems find the units and the rules of this tick.
    Prepare,
    Tick,
}

impl Plugin for ManiplePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Arrivals>()
            .init_resource::<Departures>()
            .init_resource::<Rate>()
            .add_message::<RequestRefused>()
            .add_message::<SpawnRefused>()
            .add_message::<RulesPatched>()
            .add_message::<RulesRefused>();
        messages::register(app, self.events);
        self.load_rules(app);

        let mut order = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
        order.insert_before(FixedFirst, Work::Rules);
        order.insert_before(FixedFirst, Work::Prepare);
        order.insert_after(FixedPostUpdate, Work::Tick);

        let events = self.events;
        let set_up = move |world: &mut World| {
            let mut combat = world.resource_mut::<Combat>();
            combat.is_set_up = true;
            combat.world_mut().log_events(events);
            CombatStage::Setup.run(world);
        };
        // A stage or an observer may remove or replace `Combat`, so each system asks for itself whether
        // it is playing. A `show` does nothing unless the world has been touched since the last.
        let exchange_units = || {
            let begin = (spawning::despawn_all, set_up).chain().distributive_run_if(is_new);
            let exchange =
                (spawning::destroy_departed, combat::show, spawning::spawn_arrived, combat::show);
            (begin, exchange.chain().distributive_run_if(is_playing)).chain()
        };
        let stage = |stage: CombatStage| move |world: &mut World| stage.run(world);
        let tick = (
            combat::send_positions,
            stage(CombatStage::Passes),
            combat::submit_requests,
            stage(CombatStage::BeforeTick),
            rules::tick,
            stage(CombatStage::AfterTick),
            combat::show,
            messages::deliver,
        );
        app.add_systems(Work::Rules, (rules::report_failed_loads, rules::follow).chain())
            .add_systems(Work::Prepare, exchange_units())
            .add_systems(
                Work::Tick,
                (exchange_units(), tick.chain().distributive_run_if(is_playing)).chain(),
            );
        for work in [Work::Rules, Work::Prepare, Work::Tick] {
            app.edit_schedule(work, |chain| _ = chain.set_executor(SingleThreadedExecutor::new()));
        }

        let follow_rules = |world: &mut World| world.run_schedule(Work::Rules);
        let show_replica = (
            spawning::despawn_all.run_if(has_nothing_shown),
            replica::show.run_if(resource_exists::<Replica>),
        );
        app.configure_sets(
            RunFixedMainLoop,
            RunFixedMainLoopSystems::FixedMainLoop.run_if(not(awaits_rules)),
        )
        .add_systems(
            RunFixedMainLoop,
            (
                follow_rules.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                show_replica
                    .chain()
                    .run_if(not(resource_exists::<Combat>))
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            ),
        );
    }

    fn finish(&self, app: &mut App) {
        self.load_rules(app);
        if let (Some(path), false) = (&self.rules, app.world().contains_resource::<AssetServer>()) {
            log::error!("{path} cannot be loaded without Bevy's AssetPlugin; add it to the app");
            app.world_mut().write_message(AppExit::error());
        }
    }
}

fn awaits_rules(active: Option<Res<ActiveRules>>, combat: Option<Res<Combat>>) -> bool {
    active.is_some() && combat.is_none()
}

fn is_new(combat: Option<Res<Combat>>) -> bool {
    combat.is_some_and(|combat| !combat.is_set_up)
}

fn is_playing(combat: Option<Res<Combat>>) -> bool {
    combat.is_some_and(|combat| combat.is_set_up)
}

fn has_nothing_shown(replica: Option<Res<Replica>>) -> bool {
    replica.is_none_or(|replica| replica.links.is_new())
}
