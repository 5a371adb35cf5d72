//! An entity for each effect. Every tick scans their deadlines and sorts what is due.

use hecs::{Entity, World};

use super::{System, scan};
use crate::inputs::{Application, Inputs};
use crate::log::{Log, Pulse};
use crate::peers::components::{Health, Wake};
use crate::peers::sort_by_key;
use crate::rules::{Due, Periodic, PeriodicRule, order_key, pulsed};

pub struct Scheduler {
    rules: &'static [PeriodicRule],
    now_ns: u64,
    last_handle: u64,
    queue: Vec<Application<Entity>>,
    found: Vec<Due<Entity>>,
    expirations: Vec<(Entity, Pulse<Entity>)>,
}

impl Scheduler {
    pub fn new(rules: &'static [PeriodicRule]) -> Self {
        Self {
            rules,
            now_ns: 0,
            last_handle: 0,
            queue: Vec::new(),
            found: Vec::new(),
            expirations: Vec::new(),
        }
    }
}

#[inline]
fn order(pulse: &Pulse<Entity>) -> u64 {
    order_key(pulse.target.id(), pulse.handle)
}

impl System for Scheduler {
    fn run(
        &mut self,
        world: &mut World,
        inputs: &Inputs<Entity>,
        delta_ns: u64,
        log: &mut Log<Entity>,
    ) {
        let rules = self.rules;
        self.queue.extend_from_slice(&inputs.applications);
        world.spawn_batch(self.queue.drain(..).map(|Application { target, definition }| {
            self.last_handle += 1;
            let effect = Periodic::new(target, definition, self.last_handle, rules, self.now_ns);
            (Wake(effect.wake_ns()), effect)
        }));

        self.now_ns += delta_ns;
        let now_ns = self.now_ns;
        scan::<(Entity, &mut Wake, &mut Periodic<Entity>), _>(
            world,
            &mut self.found,
            |due, (entity, wake, effect)| {
                if wake.0 <= now_ns {
                    wake.0 = effect.advance(entity, rules, now_ns, due);
                }
            },
        );
        for due in &mut self.found {
            due.move_into(&mut log.pulses, &mut self.expirations);
        }

        sort_by_key(&mut log.pulses, order);
        let mut targets = world.view_mut::<&mut Health>();
        for pulse in &log.pulses {
            if let Some(health) = targets.get_mut(pulse.target) {
                health.0 = pulsed(health.0, &rules[usize::from(pulse.definition)]);
            }
        }

        sort_by_key(&mut self.expirations, |(_, pulse)| order(pulse));
        for (entity, Pulse { target, definition, .. }) in self.expirations.drain(..) {
            world.despawn(entity).expect("the scan just found it");
            self.queue.push(Application { target, definition });
        }
    }
}
