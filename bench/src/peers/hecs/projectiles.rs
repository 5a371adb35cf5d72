//! An entity for each projectile. They move in parallel, and those that finish are sorted.

use hecs::{Entity, World};

use super::damage::{Victim, strike};
use super::{System, scan};
use crate::inputs::{Aim, Inputs};
use crate::log::Log;
use crate::peers::components::{CritChance, CritMultiplier, Position, Power, attack};
use crate::rules::{Flight, Landing, Payload, Stride, order_key};

#[derive(Default)]
pub struct Projectiles {
    last_id: u64,
    launched: Vec<(Flight<Entity>, Payload<Entity>)>,
    found: Vec<Vec<Landing<Entity>>>,
    landings: Vec<Landing<Entity>>,
}

impl Projectiles {
    fn launch(&mut self, world: &mut World, launches: &[Aim<Entity>]) {
        let sources = world.view_mut::<(&Power, &CritChance, &CritMultiplier, &Position)>();
        for &Aim { source, target, crit_roll } in launches {
            if let Some((power, chance, multiplier, position)) = sources.get(source) {
                self.last_id += 1;
                let payload = Payload {
                    id: self.last_id,
                    source,
                    attack: attack(power, chance, multiplier),
                    crit_roll,
                };
                self.launched.push((Flight::new(position.0, target), payload));
            }
        }
        world.spawn_batch(self.launched.drain(..));
    }

    fn fly(&mut self, world: &World, stride: Stride) {
        let positions = world.view::<&Position>();
        scan::<(Entity, &mut Flight<Entity>, &Payload<Entity>), _>(
            world,
            &mut self.found,
            |found, (projectile, flight, payload)| {
                if let Some(ending) =
                    flight.advance(positions.get(flight.target).map(|position| position.0), stride)
                {
                    found.push(Landing {
                        projectile,
                        target: flight.target,
                        payload: *payload,
                        ending,
                    });
                }
            },
        );
        self.found.iter_mut().for_each(|found| self.landings.append(found));
    }

    fn land(&mut self, world: &mut World, log: &mut Log<Entity>) {
        self.landings
            .sort_unstable_by_key(|landing| order_key(landing.target.id(), landing.payload.id));
        let mut targets = world.view_mut::<Victim>();
        for landing in &self.landings {
            landing.commit(log, |blow, attack| {
                strike(blow, attack, targets.get_mut(landing.target)?).ok()
            });
        }
        for landing in self.landings.drain(..) {
            world.despawn(landing.projectile).expect("the scan just found it");
        }
    }
}

impl System for Projectiles {
    fn run(
        &mut self,
        world: &mut World,
        inputs: &Inputs<Entity>,
        delta_ns: u64,
        log: &mut Log<Entity>,
    ) {
        self.launch(world, &inputs.launches);
        self.fly(world, Stride::new(delta_ns));
        self.land(world, log);
    }
}
