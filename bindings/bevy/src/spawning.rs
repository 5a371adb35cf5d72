//! Spawning and destroying the units of entities that have come and gone, in an order that Bevy's does not reach.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use maniple::{DefinitionError, Destroy};

use crate::combat::Combat;
use crate::places::Places;
use crate::unit::{Arrivals, Departures, Unit, UnitId};

/// A [`Unit`] could not be spawned. The entity has lost that component and nothing else.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SpawnRefused {
    /// The entity that had it.
    pub entity: Entity,
    /// The component.
    pub unit: Unit,
    /// Why.
    pub error: SpawnError,
}

/// Why a [`Unit`] could not be spawned.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// The rules lack its template or one of its attributes.
    #[error(transparent)]
    Name(#[from] DefinitionError),
    /// The engine refused it, as when the world is full.
    #[error(transparent)]
    Refused(#[from] maniple::Error),
}

/// Despawns the entities of a world that is no more.
pub(crate) fn despawn_all(
    units: Query<Entity, (With<UnitId>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    units.iter().for_each(|entity| commands.entity(entity).try_despawn());
}

pub(crate) fn destroy_departed(
    mut combat: ResMut<Combat>,
    mut departures: ResMut<Departures>,
) -> Result {
    departures.0.sort_unstable();
    for (unit, entity) in departures.0.drain(..) {
        if combat.links.unlink(unit, entity) && combat.contains(unit) {
            combat.world_mut().apply(Destroy::new(unit))?;
        }
    }
    Ok(())
}

type Waiting = (Without<UnitId>, Allow<Disabled>);

pub(crate) fn spawn_arrived(
    mut combat: ResMut<Combat>,
    mut arrivals: ResMut<Arrivals>,
    units: Query<(&Unit, Option<&Name>), Waiting>,
    places: Places,
    mut refusals: MessageWriter<SpawnRefused>,
    mut commands: Commands,
) {
    if arrivals.0.is_empty() {
        return;
    }
    let mut refuse = |commands: &mut Commands, entity, unit: &Unit, error: SpawnError| {
        log::error!("entity {entity} cannot be a unit of {:?}: {error}", unit.template());
        commands.entity(entity).try_remove::<Unit>();
        refusals.write(SpawnRefused { entity, unit: unit.clone(), error });
    };

    let (mut seen, mut waiting) = (EntityHashSet::new(), Vec::new());
    let rank = combat.request_ranker();
    for entity in arrivals.0.drain(..).filter(|&entity| seen.insert(entity)) {
        let Ok((unit, name)) = units.get(entity) else { continue };
        let position = places.get(entity).unwrap_or_default();
        match unit.request(combat.definitions()) {
            Ok(spawn) => {
                let spawn = spawn.with_position(position);
                let content = rank(&spawn.clone().into());
                let key = (unit.order(), position.map(ordered), content, name.map(Name::as_str));
                waiting.push((key, entity, unit, spawn));
            }
            Err(error) => refuse(&mut commands, entity, unit, error.into()),
        }
    }
    drop(rank);

    // The sort is stable, so units that are alike in every way stay in the order of their insertion.
    waiting.sort_by(|left, right| left.0.cmp(&right.0));
    for (_, entity, unit, spawn) in waiting {
        let id = match combat.world_mut().apply(spawn) {
            Ok(id) => id,
            Err(error) => {
                refuse(&mut commands, entity, unit, error.into());
                continue;
            }
        };
        let Combat { world, links, .. } = &mut *combat;
        // A reactor or a trigger can destroy a unit as it is spawned.
        let Some(spawned) = world.get(id) else {
            commands.entity(entity).try_despawn();
            continue;
        };
        links.link(spawned, entity, places.get(entity).unwrap_or_default(), &mut commands);
        // An observer of an earlier unit may despawn this entity first.
        commands.queue(move |bevy: &mut World| match bevy.get_entity_mut(entity) {
            Ok(mut own) if own.contains::<Unit>() => _ = own.insert(UnitId(id)),
            _ => bevy.resource_mut::<Departures>().0.push((id, entity)),
        });
    }
}

/// A number that sorts as `f32::total_cmp` does.
fn ordered(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
