//! An app in which each update is one tick of 100 ms, and ways to look at it.

use std::time::Duration;

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_maniple::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::prelude::*;
use maniple::scenario::{Format, parse_definitions};

pub const GAME: &str = include_str!("game.toml");

pub fn rules(text: &str) -> maniple::Definitions {
    parse_definitions(text, Format::Toml).unwrap()
}

/// Has no rules yet. Its first update runs no tick, because Bevy's clock only starts in it.
pub fn app_with(plugin: ManiplePlugin) -> App {
    let mut app = App::new();
    // With few cores, Bevy would run systems on one thread.
    let threads = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(8) };
    app.add_plugins((threads, TimePlugin, plugin))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(100)))
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

pub fn game() -> App {
    game_with(ManiplePlugin::default())
}

pub fn game_with(plugin: ManiplePlugin) -> App {
    let mut app = app_with(plugin);
    app.update();
    app.insert_resource(Combat::new(maniple::World::new(rules(GAME))));
    app
}

pub trait Game {
    fn combat(&self) -> &Combat;
    fn engine(&mut self) -> &mut maniple::World;
    /// Spawns an entity for an orc at `x`.
    fn orc(&mut self, x: f32) -> Entity;
    fn unit(&self, entity: Entity) -> maniple::Entity;
    fn translation(&self, entity: Entity) -> [f32; 3];
    fn put(&mut self, entity: Entity, translation: [f32; 3]);
    fn exists(&self, entity: Entity) -> bool;
    /// The entities with a `UnitId`, in handle order, each with its template.
    fn shown(&mut self) -> Vec<(Entity, String)>;
    fn take<M: Message>(&mut self) -> Vec<M>;

    fn id<I: maniple::NamedId>(&self, name: &str) -> I {
        self.combat().id(name).unwrap()
    }

    fn value(&self, entity: Entity, attribute: &str) -> f32 {
        self.combat().attribute(self.unit(entity), self.id(attribute)).unwrap()
    }

    fn position(&self, entity: Entity) -> Option<[f32; 3]> {
        self.combat().get(self.unit(entity)).unwrap().position()
    }

    fn hit(&self, target: Entity, amount: f32) -> maniple::Damage {
        maniple::Damage::new(self.id("blow"), self.unit(target), amount)
    }

    fn effect(&self, name: &str, source: Entity, target: Entity) -> maniple::ApplyEffect {
        maniple::ApplyEffect::new(self.id(name), self.unit(target)).with_source(self.unit(source))
    }
}

impl Game for App {
    fn combat(&self) -> &Combat {
        self.world().resource()
    }

    fn engine(&mut self) -> &mut maniple::World {
        self.world_mut().resource_mut::<Combat>().into_inner().world_mut()
    }

    fn orc(&mut self, x: f32) -> Entity {
        self.world_mut().spawn((Unit::new("orc"), Transform::from_xyz(x, 0.0, 0.0))).id()
    }

    fn unit(&self, entity: Entity) -> maniple::Entity {
        self.world().get::<UnitId>(entity).unwrap().get()
    }

    fn translation(&self, entity: Entity) -> [f32; 3] {
        self.world().get::<Transform>(entity).unwrap().translation.into()
    }

    fn put(&mut self, entity: Entity, translation: [f32; 3]) {
        self.world_mut().get_mut::<Transform>(entity).unwrap().translation = translation.into();
    }

    fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    fn shown(&mut self) -> Vec<(Entity, String)> {
        let mut units = self.world_mut().query::<(Entity, &Unit, &UnitId)>();
        let units = units.iter(self.world()).sort::<&UnitId>();
        units.map(|(entity, unit, _)| (entity, unit.template().to_owned())).collect()
    }

    fn take<M: Message>(&mut self) -> Vec<M> {
        self.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }
}

/// The game after a tick, with an orc at each of `places`.
pub fn orcs<const N: usize>(places: [f32; N]) -> (App, [Entity; N]) {
    let mut app = game();
    let orcs = places.map(|x| app.orc(x));
    app.update();
    (app, orcs)
}
