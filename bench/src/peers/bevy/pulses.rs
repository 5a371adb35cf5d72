//! An entity for each effect. Every tick scans their deadlines and sorts what is due.

use bevy_ecs::prelude::*;
use bevy_utils::Parallel;

use super::scan::scan;
use super::{Clock, Events, Request, Requests};
use crate::inputs::Application;
use crate::log::Pulse;
use crate::peers::components::{Health, Wake};
use crate::peers::sort_by_key;
use crate::rules::{Due, Periodic, PeriodicRule, order_key, pulsed};

#[derive(Component)]
pub struct Effect(pub Periodic<Entity>);

#[derive(Resource)]
pub struct Scheduler {
    pub rules: &'static [PeriodicRule],
    last_handle: u64,
    pub expirations: Vec<(Entity, Pulse<Entity>)>,
}

impl Scheduler {
    pub fn new(rules: &'static [PeriodicRule]) -> Self {
        Self { rules, last_handle: 0, expirations: Vec::new() }
    }

    pub fn start(&mut self, target: Entity, definition: u8, now_ns: u64) -> (Wake, Effect) {
        self.last_handle += 1;
        let effect = Periodic::new(target, definition, self.last_handle, self.rules, now_ns);
        (Wake(effect.wake_ns()), Effect(effect))
    }
}

#[inline]
pub fn order(pulse: &Pulse<Entity>) -> u64 {
    order_key(pulse.target.index_u32(), pulse.handle)
}

pub fn apply(
    mut commands: Commands,
    mut requests: Requests<Application<Entity>>,
    mut scheduler: ResMut<Scheduler>,
    clock: Res<Clock>,
) {
    // Requests run before the clock advances.
    let now_ns = clock.now_ns - clock.delta_ns;
    let start =
        |Request(Application { target, definition })| scheduler.start(target, definition, now_ns);
    let effects: Vec<_> = requests.drain().map(start).collect();
    if !effects.is_empty() {
        commands.spawn_batch(effects);
    }
}

/// Inlined, this would make the scan's closure too large to inline into `par_iter`, which then runs slower than `iter`.
#[inline(never)]
fn advance(
    effect: &mut Effect,
    entity: Entity,
    rules: &[PeriodicRule],
    now_ns: u64,
    due: &mut Due<Entity>,
) -> u64 {
    effect.0.advance(entity, rules, now_ns, due)
}

/// Collects the pulses straight into the log, where they are sorted.
pub fn find_due(
    mut effects: Query<(Entity, &mut Wake, &mut Effect)>,
    mut found: Local<Parallel<Due<Entity>>>,
    mut scheduler: ResMut<Scheduler>,
    mut events: ResMut<Events>,
    clock: Res<Clock>,
) {
    let (rules, now_ns) = (scheduler.rules, clock.now_ns);
    scan(&mut effects, &found, move |due, (entity, mut wake, mut effect)| {
        if wake.0 <= now_ns {
            wake.0 = advance(&mut effect, entity, rules, now_ns, due);
        }
    });
    for due in found.iter_mut() {
        due.move_into(&mut events.0.pulses, &mut scheduler.expirations);
    }
    sort_by_key(&mut events.0.pulses, order);
}

pub fn pulse(mut targets: Query<&mut Health>, events: Res<Events>, scheduler: Res<Scheduler>) {
    for pulse in &events.0.pulses {
        if let Ok(mut health) = targets.get_mut(pulse.target) {
            health.0 = pulsed(health.0, &scheduler.rules[usize::from(pulse.definition)]);
        }
    }
}

pub fn expire(
    mut commands: Commands,
    mut requests: Requests<Application<Entity>>,
    mut scheduler: ResMut<Scheduler>,
) {
    sort_by_key(&mut scheduler.expirations, |(_, pulse)| order(pulse));
    for (entity, Pulse { target, definition, .. }) in scheduler.expirations.drain(..) {
        commands.entity(entity).despawn();
        requests.write(Request(Application { target, definition }));
    }
}
