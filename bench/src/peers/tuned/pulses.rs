//! The scan and the sort run on rayon, and an effect that is applied again keeps its entity.

use bevy_ecs::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::peers::bevy::pulses::{Effect, Scheduler, order};
use crate::peers::bevy::{Clock, Events};
use crate::peers::components::{Health, Wake};
use crate::peers::sort_by_key;
use crate::rules::{Due, pulsed};

pub fn find_due(
    mut effects: Query<(Entity, &mut Wake, &mut Effect)>,
    mut found: Local<Vec<Due<Entity>>>,
    mut scheduler: ResMut<Scheduler>,
    mut events: ResMut<Events>,
    clock: Res<Clock>,
) {
    let (rules, now_ns) = (scheduler.rules, clock.now_ns);
    for (entities, mut wakes, mut effects) in
        effects.contiguous_iter_mut().expect("effects are stored in tables")
    {
        found.resize_with(entities.len().div_ceil(CHUNK), Due::default);
        let wakes = wakes.bypass_change_detection().par_chunks_mut(CHUNK);
        let effects = effects.bypass_change_detection().par_chunks_mut(CHUNK);
        (entities.par_chunks(CHUNK), wakes, effects, &mut found[..]).into_par_iter().for_each(
            |(entities, wakes, effects, due)| {
                for (row, wake) in wakes.iter_mut().enumerate().filter(|(_, wake)| wake.0 <= now_ns)
                {
                    wake.0 = effects[row].0.advance(entities[row], rules, now_ns, due);
                }
            },
        );
        for due in &mut found {
            due.move_into(&mut events.0.pulses, &mut scheduler.expirations);
        }
    }
    sort_by_key(&mut events.0.pulses, order);
}

/// Sorted pulses walk each column forward, which the hardware prefetches by itself.
pub fn pulse(mut targets: Query<&mut Health>, events: Res<Events>, scheduler: Res<Scheduler>) {
    for pulses in events.0.pulses.chunk_by(|left, right| left.target == right.target) {
        if let Ok(mut health) = targets.get_mut(pulses[0].target) {
            let health = &mut health.bypass_change_detection().0;
            for pulse in pulses {
                *health = pulsed(*health, &scheduler.rules[usize::from(pulse.definition)]);
            }
        }
    }
}

pub fn renew(
    mut effects: Query<(&mut Wake, &mut Effect)>,
    mut scheduler: ResMut<Scheduler>,
    clock: Res<Clock>,
) {
    let mut expirations = std::mem::take(&mut scheduler.expirations);
    sort_by_key(&mut expirations, |(_, pulse)| order(pulse));
    for (entity, pulse) in expirations.drain(..) {
        if let Ok((mut wake, mut effect)) = effects.get_mut(entity) {
            (*wake.bypass_change_detection(), *effect.bypass_change_detection()) =
                scheduler.start(pulse.target, pulse.definition, clock.now_ns);
        }
    }
    scheduler.expirations = expirations;
}
