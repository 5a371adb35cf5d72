//! A game played twice at once: straight through, and with a save and a load before every step.

use std::ops::Deref;
use std::time::Duration;

use maniple::scenario::{Format, Scenario};
use maniple::*;

use super::script::{assert_near, recipe};
use crate::support::Named;

const TICK: Duration = Duration::from_millis(250);

/// What an ability is used on: nothing, an entity, or a point on the first axis.
pub trait Target: Copy {
    fn aim(self, activation: Activate) -> Activate;
}

impl Target for () {
    fn aim(self, activation: Activate) -> Activate {
        activation
    }
}

impl Target for Entity {
    fn aim(self, activation: Activate) -> Activate {
        activation.with_target(self)
    }
}

impl Target for f32 {
    fn aim(self, activation: Activate) -> Activate {
        activation.with_point([self, 0.0, 0.0])
    }
}

pub struct Play {
    scenario: Scenario,
    world: World,
    reloaded: World,
    pub events: Vec<Event>,
}

impl Deref for Play {
    type Target = View;

    fn deref(&self) -> &View {
        &self.world
    }
}

fn empty_world(scenario: &Scenario) -> World {
    let mut world = scenario.ruleset().world();
    world.log_events(EventKinds::ALL);
    world
}

impl Play {
    /// The rules of a recipe, without its script.
    pub fn of(name: &str) -> Self {
        Self::with_rules(&recipe(name))
    }

    pub fn with_rules(toml: &str) -> Self {
        let scenario = Scenario::parse(toml, Format::Toml).unwrap();
        let (world, reloaded) = (empty_world(&scenario), empty_world(&scenario));
        Self { scenario, world, reloaded, events: Vec::new() }
    }

    /// Takes a step in both worlds, and requires the same events and hash.
    fn step<T>(&mut self, act: impl Fn(&mut World) -> T) -> T {
        let save = self.reloaded.save().unwrap();
        self.reloaded = empty_world(&self.scenario);
        self.reloaded.load(&save).unwrap();
        act(&mut self.reloaded);
        let result = act(&mut self.world);
        let events = Vec::from_iter(self.world.drain_events());
        assert_eq!(Vec::from_iter(self.reloaded.drain_events()), events);
        assert_eq!(self.reloaded.state_hash(), self.world.state_hash());
        self.events.extend(events);
        result
    }

    #[track_caller]
    pub fn request(&mut self, request: impl Into<Command>) {
        let command = request.into();
        self.step(|world| world.apply(command.clone())).unwrap();
    }

    /// Runs these requests in one tick, which takes no time.
    pub fn in_one_tick(&mut self, requests: impl IntoIterator<Item = impl Into<Command>>) {
        for command in requests.into_iter().map(Into::into) {
            self.step(|world| world.queue(command.clone())).unwrap();
        }
        self.tick(Duration::ZERO);
    }

    fn tick(&mut self, delta: Duration) {
        self.step(|world| world.tick(delta).map(drop)).unwrap();
    }

    /// Lets time pass in ticks of a quarter of a second.
    pub fn wait(&mut self, seconds: f32) {
        let mut left = Duration::from_secs_f32(seconds);
        while !left.is_zero() {
            self.tick(left.min(TICK));
            left = left.saturating_sub(TICK);
        }
    }

    pub fn spawn<const N: usize>(&mut self, template: &str) -> [Entity; N] {
        [(); N].map(|()| self.step(|world| world.spawn(world.id(template))).unwrap())
    }

    pub fn place(&mut self, template: &str, position: [f32; 3]) -> Entity {
        let spawn = Spawn::new(self.id(template)).with_position(position);
        self.step(|world| world.apply(&spawn)).unwrap()
    }

    /// Spawns one at each of these places on the first axis.
    pub fn line<const N: usize>(&mut self, template: &str, places: [f32; N]) -> [Entity; N] {
        places.map(|x| self.place(template, [x, 0.0, 0.0]))
    }

    pub fn set(&mut self, entity: Entity, attribute: &str, value: f32) {
        self.request(self.setting(entity, attribute, value));
    }

    /// Returns `ok`, or the name of the fault.
    pub fn attempt(&mut self, source: Entity, ability: &str, target: impl Target) -> &'static str {
        let activation = target.aim(self.activation(source, ability));
        let result = self.step(|world| world.apply(&activation));
        result.map_or_else(|error| error.fault().name(), |_| "ok")
    }

    #[track_caller]
    pub fn cast(&mut self, source: Entity, ability: &str, target: impl Target) {
        assert_eq!(self.attempt(source, ability, target), "ok");
    }

    /// Each source uses the ability on its target, all in one tick.
    pub fn together<const N: usize>(&mut self, ability: &str, uses: [(Entity, impl Target); N]) {
        self.in_one_tick(uses.map(|(source, target)| target.aim(self.activation(source, ability))));
    }

    /// Kills it with no hit, and lets a tick of no time clear it away if that is its policy.
    #[track_caller]
    pub fn kill(&mut self, entity: Entity) {
        self.set(entity, "health", 0.0);
        assert_eq!(self.kills().last().map(|kill| kill.entity), Some(entity));
        self.tick(Duration::ZERO);
    }

    #[track_caller]
    pub fn has<const N: usize>(&self, attribute: &str, entities: [Entity; N], values: [f64; N]) {
        assert_near(&entities.map(|entity| self.value(entity, attribute).into()), &values);
    }

    /// Requires their places on the first axis.
    #[track_caller]
    pub fn stand<const N: usize>(&self, entities: [Entity; N], places: [f64; N]) {
        let x = |entity| self.entity(entity).unwrap().position().unwrap()[0].into();
        assert_near(&entities.map(x), &places);
    }

    /// The seconds that are left.
    pub fn cooldown(&self, entity: Entity, ability: &str) -> f32 {
        self.entity(entity).unwrap().ability(self.id(ability)).unwrap().cooldown.as_secs_f32()
    }

    pub fn effects(&self, entity: Entity) -> Vec<EffectState> {
        self.entity(entity).unwrap().effects().collect()
    }

    /// The entities of a template, in handle order.
    pub fn all(&self, template: &str) -> Vec<Entity> {
        let (template, query): (TemplateId, _) = (self.id(template), Query::new());
        let units = self.entities(&query).filter(|unit| unit.template() == template);
        let mut all = Vec::from_iter(units.map(|unit| unit.entity()));
        all.sort_unstable();
        all
    }

    /// The damage of each hit on `target` so far.
    pub fn hits(&self, target: Entity) -> Vec<f32> {
        let hits = self.events.iter().filter_map(|event| match &event.data {
            EventData::DamageApplied(hit) if hit.target == target => Some(hit.final_damage),
            _ => None,
        });
        hits.collect()
    }

    pub fn kills(&self) -> Vec<&EntityKilled> {
        let kills = self.events.iter().filter_map(|event| match &event.data {
            EventData::EntityKilled(kill) => Some(kill),
            _ => None,
        });
        kills.collect()
    }
}
