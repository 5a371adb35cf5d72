use std::ops::Deref;

use maniple_core::{Entity, Error, Event, RequestId};
use maniple_phases::{Command, Reactor, Spawn, View, World};

/// What a step runs on: the world, or in a reaction the reactor.
pub(super) trait Host: Deref<Target = View> {
    fn spawn(&mut self, spawn: &Spawn) -> Result<Entity, Error>;
    fn apply(&mut self, command: Command) -> Result<(), Error>;
    fn queue(&mut self, command: Command) -> Result<RequestId, Error>;
    fn drain_events(&mut self) -> impl Iterator<Item = Event>;
    /// Only the world can tick.
    fn world(&mut self) -> Option<&mut World>;
}

macro_rules! hosts {
    ($($type:ty: |$host:pat_param| $world:expr;)+) => {$(
        impl Host for $type {
            fn spawn(&mut self, spawn: &Spawn) -> Result<Entity, Error> {
                Self::apply(self, spawn)
            }

            fn apply(&mut self, command: Command) -> Result<(), Error> {
                Self::apply(self, command).map(drop)
            }

            fn queue(&mut self, command: Command) -> Result<RequestId, Error> {
                Self::queue(self, command)
            }

            fn drain_events(&mut self) -> impl Iterator<Item = Event> {
                Self::drain_events(self)
            }

            fn world(&mut self) -> Option<&mut World> {
                let $host = self;
                $world
            }
        }
    )+};
}

hosts! {
    World: |world| Some(world);
    Reactor<'_>: |_| None;
}
