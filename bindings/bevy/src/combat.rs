//! The glue between Bevy and Maniple, to copy into a game.

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use maniple::{ActorId, BindActor, Destroy, EventData, EventKind, EventKinds, Spawn};

/// Ticks [`Combat`], which the app must insert, and forwards these kinds of event.
pub struct CombatPlugin(pub EventKinds);

/// The simulation.
#[derive(Resource)]
pub struct Combat(pub maniple::World);

/// The Maniple entity that a Bevy entity is the actor of. When either goes, so does the other.
#[derive(Component)]
pub struct Unit(pub maniple::Entity);

/// One of Maniple's events. They arrive in the order of their publication.
#[derive(Message)]
pub struct CombatEvent {
    /// The Bevy entity that it is about.
    pub actor: Option<Entity>,
    /// What happened.
    pub event: maniple::Event,
}

/// The tick. Queue requests before it and read messages after it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct CombatTick;

impl Plugin for CombatPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<CombatEvent>()
            .add_observer(destroy_with_actor)
            .add_systems(FixedUpdate, (tick, forward).chain().in_set(CombatTick));
    }

    fn finish(&self, app: &mut App) {
        let combat = &mut app.world_mut().resource_mut::<Combat>().0;
        combat.log_events(self.0 | EventKind::EntityDestroyed);
    }
}

impl Combat {
    /// Spawns a unit, and binds `actor` to it.
    pub fn enlist(&mut self, actor: &mut EntityCommands, spawn: Spawn) -> Result<maniple::Entity> {
        let unit = self.0.apply(spawn)?;
        self.0.apply(BindActor::new(ActorId(actor.id().to_bits()), unit))?;
        actor.insert(Unit(unit));
        Ok(unit)
    }
}

fn tick(mut combat: ResMut<Combat>, time: Res<Time>) -> Result {
    combat.0.tick(time.delta())?;
    Ok(())
}

fn forward(
    mut combat: ResMut<Combat>,
    mut messages: MessageWriter<CombatEvent>,
    mut commands: Commands,
) {
    let events: Vec<_> = combat.0.drain_events().collect();
    // A destroyed unit's binding is gone, so its earlier events need the actor that its last one names.
    let fallen: std::collections::HashMap<_, _> = (events.iter())
        .filter_map(|event| match &event.data {
            EventData::EntityDestroyed(gone) => Some((gone.entity, gone.actor?)),
            _ => None,
        })
        .collect();
    for event in events {
        let actor_of =
            |unit| combat.0.get(unit).map_or(fallen.get(&unit).copied(), |own| own.actor());
        let actor =
            event.data.entity().and_then(actor_of).and_then(|id| Entity::try_from_bits(id.0));
        if let (EventKind::EntityDestroyed, Some(actor)) = (event.kind(), actor)
            && let Ok(mut actor) = commands.get_entity(actor)
        {
            actor.try_despawn();
        }
        messages.write(CombatEvent { actor, event });
    }
}

fn destroy_with_actor(
    removal: On<Remove<Unit>>,
    units: Query<&Unit>,
    mut combat: ResMut<Combat>,
) -> Result {
    let &Unit(unit) = units.get(removal.entity)?;
    if combat.0.contains(unit) {
        combat.0.apply(Destroy::new(unit))?;
    }
    Ok(())
}
