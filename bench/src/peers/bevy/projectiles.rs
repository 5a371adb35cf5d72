//! An entity for each projectile. They move in parallel, and those that finish are sorted.

use bevy_ecs::prelude::*;
use bevy_utils::Parallel;

use super::damage::{Attacker, Victim, strike};
use super::scan::scan;
use super::{Clock, Events, Request, Requests};
use crate::inputs::Aim;
use crate::peers::components::{Armor, Position, attack};
use crate::rules::{Flight, Landing, Payload, Stride, order_key};

#[derive(Component)]
pub struct Motion(pub Flight<Entity>);

#[derive(Component)]
pub struct Cargo(pub Payload<Entity>);

#[derive(Resource, Default)]
pub struct Landings(pub Vec<Landing<Entity>>);

pub fn launch(
    mut commands: Commands,
    mut requests: Requests<Aim<Entity>>,
    sources: Query<(Attacker, &Position)>,
    mut last_id: Local<u64>,
) {
    let launch = |Request(Aim { source, target, crit_roll })| {
        let ((power, chance, multiplier), position) = sources.get(source).ok()?;
        *last_id += 1;
        let payload =
            Payload { id: *last_id, source, attack: attack(power, chance, multiplier), crit_roll };
        Some((Motion(Flight::new(position.0, target)), Cargo(payload)))
    };
    commands.spawn_batch(requests.drain().filter_map(launch).collect::<Vec<_>>());
}

pub fn fly(
    mut projectiles: Query<(Entity, &mut Motion, &Cargo)>,
    positions: Query<&Position>,
    mut found: Local<Parallel<Vec<Landing<Entity>>>>,
    mut landings: ResMut<Landings>,
    clock: Res<Clock>,
) {
    let stride = Stride::new(clock.delta_ns);
    scan(&mut projectiles, &found, |found, (projectile, mut motion, cargo)| {
        let target = motion.0.target;
        if let Some(ending) =
            motion.0.advance(positions.get(target).ok().map(|position| position.0), stride)
        {
            found.push(Landing { projectile, target, payload: cargo.0, ending });
        }
    });
    found.iter_mut().for_each(|found| landings.0.append(found));
}

pub fn land(
    mut commands: Commands,
    mut targets: Query<(Victim, &Armor)>,
    mut landings: ResMut<Landings>,
    mut events: ResMut<Events>,
) {
    landings
        .0
        .sort_unstable_by_key(|landing| order_key(landing.target.index_u32(), landing.payload.id));
    for landing in landings.0.drain(..) {
        commands.entity(landing.projectile).despawn();
        landing.commit(&mut events.0, |blow, attack| {
            let (victim, armor) = targets.get_mut(landing.target).ok()?;
            strike(blow, attack, armor, victim).ok()
        });
    }
}
