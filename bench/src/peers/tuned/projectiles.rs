//! Projectiles move in blocks: first every target is looked up and prefetched, then the arithmetic runs.

use bevy_ecs::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::peers::bevy::Clock;
use crate::peers::bevy::projectiles::{Cargo, Landings, Motion};
use crate::peers::components::Position;
use crate::prefetch::prefetch;
use crate::rules::{Landing, Stride};

const BLOCK: usize = 128;

pub fn fly(
    mut projectiles: Query<(Entity, &mut Motion, &Cargo)>,
    positions: Query<&Position>,
    mut found: Local<Vec<Vec<Landing<Entity>>>>,
    mut landings: ResMut<Landings>,
    clock: Res<Clock>,
) {
    let stride = Stride::new(clock.delta_ns);
    for (entities, mut motions, cargoes) in
        projectiles.contiguous_iter_mut().expect("projectiles are stored in tables")
    {
        found.resize_with(entities.len().div_ceil(CHUNK), Vec::new);
        let chunks = motions.bypass_change_detection().par_chunks_mut(CHUNK);
        chunks.zip(&mut found[..]).enumerate().for_each(|(chunk, (motions, found))| {
            let mut row = chunk * CHUNK;
            let mut goals = [None; BLOCK];
            for block in motions.chunks_mut(BLOCK) {
                for (goal, Motion(flight)) in goals.iter_mut().zip(&*block) {
                    *goal =
                        positions.get(flight.target).ok().inspect(|&position| prefetch(position));
                }
                for (goal, Motion(flight)) in goals.iter().zip(block) {
                    if let Some(ending) = flight.advance(goal.map(|position| position.0), stride) {
                        found.push(Landing {
                            projectile: entities[row],
                            target: flight.target,
                            payload: cargoes[row].0,
                            ending,
                        });
                    }
                    row += 1;
                }
            }
        });
        found.iter_mut().for_each(|found| landings.0.append(found));
    }
}
