//! A client's replica, shown as entities.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use maniple::net::Client;

use crate::links::Links;
use crate::places::Places;
use crate::unit::{Arrivals, Departures};

/// A [`Client`] of a server, which it dereferences to. A client's app has this in place of
/// [`Combat`](crate::Combat).
///
/// Before each `Update`, every unit that the client sees gets an entity with a [`Unit`](crate::Unit), a
/// [`UnitId`](crate::UnitId) and a `Transform`. The entity is despawned when the unit leaves the replica.
/// Nothing goes the other way, since only the server spawns, moves and destroys.
#[derive(Resource)]
pub struct Replica {
    client: Client,
    pub(crate) links: Links,
}

impl Replica {
    /// Shows what `client` sees.
    pub fn new(client: Client) -> Self {
        Self { client, links: Links::default() }
    }

    /// The entity that stands for `unit`, unless it has left the replica.
    pub fn bevy_entity(&self, unit: maniple::Entity) -> Option<Entity> {
        self.links.entity(unit)
    }
}

impl Deref for Replica {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Replica {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

pub(crate) fn show(
    mut replica: ResMut<Replica>,
    (mut arrivals, mut departures): (ResMut<Arrivals>, ResMut<Departures>),
    mut places: Places,
    mut commands: Commands,
) {
    let Replica { client, links } = &mut *replica;
    arrivals.0.clear();
    for (unit, entity) in departures.0.drain(..) {
        links.unlink(unit, entity);
    }
    links.show(client.view(), &mut places, &mut commands);
    links.forget_ended();
}
