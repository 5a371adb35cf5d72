//! The orders of the host's calls, as the engine's requests.

use maniple::{
    Activate, ActorId, ApplyEffect, BindActor, Column, Command, Context, Damage, Destroy, Entity,
    Grant, Launch, NamedId, Output, Query, Resource, SetPosition, Spawn, UnbindActor, View, World,
};
use serde_json::Value;

use crate::scenario::{Deed, Name, Order, STALE, pick};

#[derive(Clone, Copy)]
pub struct HostData {
    pub speed: Column<f32>,
    /// Its size is no multiple of a word.
    pub badge: Column<[u16; 3]>,
    pub wind: Resource<f32>,
}

/// The entities that lived as a call began, in handle order.
pub struct Roll {
    living: Vec<Entity>,
    pub data: HostData,
}

#[derive(Clone)]
pub enum Emission {
    Queue(Command),
    Apply(Command),
    Move([f32; 3]),
    Speed(f32),
    Badge([u16; 3]),
}

/// As a trace writes it.
pub fn handle_text(entity: Entity) -> String {
    format!("{}:{}", entity.index(), entity.serial())
}

fn current<I: NamedId>(view: &View, name: &Name) -> Option<I> {
    view.definitions().id(name.as_str()).ok()
}

impl Roll {
    /// It registers the host's data at each call, because a restore can roll that back.
    pub fn of(world: &mut World) -> Self {
        let data = HostData {
            speed: world.register_column("speed").expect("a valid column"),
            badge: world.register_column("badge").expect("a valid column"),
            wind: world.register_resource("wind", 0.0).expect("a valid resource"),
        };
        Self { living: world.entities(&Query::new()).map(|unit| unit.entity()).collect(), data }
    }

    pub fn pick(&self, place: usize) -> Entity {
        pick(&self.living, place).or(Entity::from_parts(STALE.0, STALE.1)).expect("a handle")
    }

    pub fn place(&self, entity: Entity) -> usize {
        self.living.binary_search(&entity).expect("a pass visits only the living")
    }

    pub fn output(&self, view: &View, place: usize, orders: &[Order]) -> Vec<Emission> {
        let given = orders.iter().filter(|order| place.is_multiple_of(order.every));
        given.filter_map(|order| self.emission(view, place, order)).collect()
    }

    fn emission(&self, view: &View, place: usize, order: &Order) -> Option<Emission> {
        let (unit, target) = (self.pick(place), self.pick(place + order.offset));
        let (other, source) = (view.get(target), (!order.anonymous).then_some(unit));
        let context = order.source_actor.map(|it| Context::new().with_source_actor(ActorId(it)));
        let context = context.into_iter();
        let send = if order.queued { Emission::Queue } else { Emission::Apply };
        let apply = |effect| {
            let effect = source.into_iter().fold(effect, ApplyEffect::with_source);
            send(context.clone().fold(effect, ApplyEffect::with_context).into())
        };
        Some(match &order.deed {
            Deed::Hit { definition, amount } => {
                let hit = Damage::new(current(view, definition)?, target, *amount as f32);
                let hit = source.into_iter().fold(hit, Damage::with_source);
                send(context.fold(hit, Damage::with_context).into())
            }
            Deed::Apply { effect } => apply(ApplyEffect::new(current(view, effect)?, target)),
            Deed::ApplyToActor { effect, actor } => {
                apply(ApplyEffect::to_actor(current(view, effect)?, ActorId(*actor)))
            }
            Deed::Activate { ability } => {
                let activation = Activate::new(unit, current(view, ability)?).with_target(target);
                send(context.fold(activation, Activate::with_context).into())
            }
            Deed::Launch { projectile } => {
                let launch = Launch::new(current(view, projectile)?, unit, target);
                Emission::Apply(context.fold(launch, Launch::with_context).into())
            }
            Deed::Grant { ability } => send(Grant::new(target, current(view, ability)?).into()),
            Deed::Spawn { template, speed } => {
                let with_speed = |it: Spawn, &speed| it.with_column(self.data.speed, speed as f32);
                let spawn = speed.iter().fold(Spawn::new(current(view, template)?), with_speed);
                Emission::Apply(spawn.into())
            }
            Deed::Destroy => Emission::Apply(Destroy::new(target).into()),
            Deed::Bind { actor } => Emission::Apply(BindActor::new(ActorId(*actor), target).into()),
            Deed::Unbind { actor } => Emission::Apply(UnbindActor::new(ActorId(*actor)).into()),
            Deed::Follow { step } => {
                let [x, y, z] = other.and_then(|it| it.position()).unwrap_or_default();
                let wind = view.resource(self.data.wind).expect("it was registered");
                Emission::Move([x + *step as f32 + wind, y, z])
            }
            Deed::SetSpeed { gain } => {
                let speed = other.and_then(|it| it.get(self.data.speed));
                Emission::Speed(speed.unwrap_or(0.0) + *gain as f32)
            }
            Deed::SetBadge => Emission::Badge([place as u16, (place + order.offset) as u16, 7]),
        })
    }
}

impl Emission {
    pub fn put_in(self, output: &mut Output, data: HostData) {
        match self {
            // A hit has a path of its own, which a `Command` does not take.
            Self::Queue(Command::Damage(hit)) => output.queue(hit),
            Self::Queue(command) => output.queue(command),
            Self::Apply(command) => output.apply(command),
            Self::Move(position) => output.set_position(position),
            Self::Speed(speed) => output.set(data.speed, speed),
            Self::Badge(badge) => output.set(data.badge, badge),
        }
    }

    /// Does with no pass what [`put_in`](Self::put_in) asks for. Returns the list of receipts in which
    /// a pass would note it, and the value there.
    pub fn carry_out(
        self,
        world: &mut World,
        unit: Entity,
        data: HostData,
    ) -> Option<(&'static str, Option<Value>)> {
        let outcome = match self {
            Self::Queue(it) => world.queue(it).map(|id| Some(("queued", Some(id.number().into())))),
            Self::Apply(command) => world.apply(command).map(|_| Some(("applied", None))),
            Self::Move(position) => world.apply(SetPosition::new(unit, position)).map(|()| None),
            Self::Speed(speed) => world.set(unit, data.speed, speed).map(|()| None),
            Self::Badge(badge) => world.set(unit, data.badge, badge).map(|()| None),
        };
        outcome.unwrap_or_else(|error| Some(("refused", Some(error.fault().name().into()))))
    }
}
