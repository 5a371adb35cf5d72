//! The resource that holds the engine's world, and the systems that feed it and show it.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use maniple::scenario::Ruleset;
use maniple::{Command, DefinitionError, NamedId, Queueable, Request, SetPosition};

use crate::links::{Links, Moves};
use crate::places::Places;
use crate::requests::{Inbox, RequestRefused, Sequence};

/// The fight: the engine's [`World`](maniple::World), which it dereferences to for reading.
///
/// The plugin inserts it once the [`ActiveRules`](crate::ActiveRules) have loaded. Remove it to start
/// a new fight under the same rules, or insert one of your own.
#[derive(Resource)]
pub struct Combat {
    pub(crate) world: maniple::World,
    pub(crate) links: Links,
    /// The version of the `ActiveRules` that was last tried, whether or not it was refused.
    pub(crate) tried: Option<Ruleset>,
    /// Whether `CombatStage::Setup` has run for it. Until then it is neither shown nor ticked.
    pub(crate) is_set_up: bool,
    inbox: Inbox,
    /// Whether the world may have changed since it was last shown.
    is_touched: bool,
}

impl Combat {
    /// Plays `world`. The units that it already has get entities.
    pub fn new(world: maniple::World) -> Self {
        Self {
            world,
            links: Links::default(),
            tried: None,
            is_set_up: false,
            inbox: Inbox::default(),
            is_touched: true,
        }
    }

    /// The id of a name in the rules.
    ///
    /// # Errors
    /// The rules have no such name of that kind.
    pub fn id<I: NamedId>(&self, name: &str) -> Result<I, DefinitionError> {
        self.world.definitions().id(name)
    }

    /// The entity that stands for `unit`, unless it has gone.
    pub fn bevy_entity(&self, unit: maniple::Entity) -> Option<Entity> {
        self.links.entity(unit)
    }

    /// Queues `request` for its phase of the next tick.
    ///
    /// Any system and any thread may call it. The requests of a tick are sorted by their source, then by
    /// their target, and then by the rest of what they say, so the order of the calls does not matter.
    /// To keep several in your order, chain the calls.
    pub fn queue(&self, request: impl Queueable + Into<Command>) -> Sequence<'_> {
        self.inbox.sequence().queue(request)
    }

    /// Runs `request` just before the next tick. It is sorted together with those of [`queue`](Self::queue).
    pub fn apply(&self, request: impl Request + Into<Command>) -> Sequence<'_> {
        self.inbox.sequence().apply(request)
    }

    /// The world, for passes, reactors, checkpoints and saves. Entities and their `Transform`s follow
    /// whatever you do to it.
    ///
    /// A change takes effect at once, so the order of the systems that make one reaches the result.
    /// Those of a [`CombatStage`](crate::CombatStage) have a fixed order.
    pub fn world_mut(&mut self) -> &mut maniple::World {
        self.is_touched = true;
        &mut self.world
    }
}

impl Deref for Combat {
    type Target = maniple::World;

    fn deref(&self) -> &maniple::World {
        &self.world
    }
}

pub(crate) fn show(mut combat: ResMut<Combat>, mut places: Places, mut commands: Commands) {
    if combat.is_touched {
        let Combat { world, links, is_touched, .. } = &mut *combat;
        links.show(world, &mut places, &mut commands);
        *is_touched = false;
    }
}

pub(crate) fn send_positions(
    mut combat: ResMut<Combat>,
    places: Places,
    mut moves: Local<Moves>,
    mut refusals: MessageWriter<RequestRefused>,
) -> Result {
    let Combat { world, links, .. } = &mut *combat;
    links.gather(world, &places, &mut moves);
    for (unit, position) in moves.refused.drain(..) {
        log::warn!("unit {unit} stays where it was, because its Transform puts it at {position:?}");
        let request = SetPosition::new(unit, position).into();
        refusals.write(RequestRefused { request, error: maniple::Fault::NonFinite.into() });
    }
    Ok(world.set_positions(&moves.units, &moves.positions)?)
}

pub(crate) fn submit_requests(
    mut combat: ResMut<Combat>,
    mut refusals: MessageWriter<RequestRefused>,
) {
    let Combat { world, inbox, .. } = &mut *combat;
    inbox.submit(world, &mut refusals);
}
