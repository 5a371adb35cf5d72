//! The SRD battle with its rules written in Rust: pick targets, resolve the attacks, bury the fallen.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use maniple::HostError;

use crate::real::Trial;
use crate::real::monsters::{self, ArmorClass, Defences, Dice, Health, Muster, Side, Weapon};

#[derive(Message)]
struct Attack {
    source: Entity,
    target: Entity,
}

#[derive(Message)]
struct Hit {
    _source: Entity,
    _target: Entity,
    _damage: f32,
}

#[derive(Resource, Default)]
struct Field {
    standing: [Vec<Entity>; 2],
    attacks: u64,
    hits: u64,
}

/// The units that stand, in the order of deployment.
#[derive(Resource)]
struct Order(Vec<Entity>);

fn pick(
    field: Res<Field>,
    mut units: Query<(&Weapon, &mut Dice, &Side)>,
    mut attacks: MessageWriter<Attack>,
    order: Res<Order>,
) {
    for &source in &order.0 {
        let (weapon, mut dice, side) = units.get_mut(source).expect("the fallen were buried");
        let enemies = &field.standing[1 - side.0];
        for _ in 0..weapon.attacks {
            let target = enemies[dice.below(enemies.len() as u64) as usize];
            attacks.write(Attack { source, target });
        }
    }
}

fn resolve(
    mut attacks: MessageReader<Attack>,
    mut sources: Query<(&Weapon, &mut Dice)>,
    mut targets: Query<(&mut Health, &ArmorClass, &Defences)>,
    mut hits: MessageWriter<Hit>,
    mut field: ResMut<Field>,
) {
    for &Attack { source, target } in attacks.read() {
        field.attacks += 1;
        let (Ok((weapon, mut dice)), Ok((mut health, armor, defences))) =
            (sources.get_mut(source), targets.get_mut(target))
        else {
            continue;
        };
        let damage = monsters::strike(weapon, &mut dice, armor, defences);
        if let Some(damage) = damage.filter(|_| health.0 > 0.0) {
            health.0 = (health.0 - damage).max(0.0);
            field.hits += 1;
            hits.write(Hit { _source: source, _target: target, _damage: damage });
        }
    }
}

fn bury(
    mut commands: Commands,
    health: Query<&Health>,
    mut field: ResMut<Field>,
    mut order: ResMut<Order>,
) {
    let stands = |unit: &Entity| health.get(*unit).is_ok_and(|health| health.0 > 0.0);
    field.standing.iter_mut().for_each(|side| side.retain(stands));
    order.0.retain(|unit| {
        let stands = stands(unit);
        if !stands {
            commands.entity(*unit).despawn();
        }
        stands
    });
}

pub struct Srd {
    muster: Muster,
    world: World,
}

impl Srd {
    pub fn new(muster: Muster) -> Self {
        Self { muster, world: World::new() }
    }
}

impl Trial for Srd {
    fn prepare(&mut self) -> Result<(), HostError> {
        let (mut world, mut field, mut order) = (World::new(), Field::default(), Vec::new());
        for &monster @ (.., side) in &self.muster.monsters {
            let unit = world.spawn(monster).id();
            field.standing[side.0].push(unit);
            order.push(unit);
        }
        world.insert_resource(field);
        world.insert_resource(Order(order));
        world.init_resource::<Messages<Attack>>();
        world.init_resource::<Messages<Hit>>();
        self.world = world;
        Ok(())
    }

    fn work(&mut self) -> Result<(), HostError> {
        let (world, mut schedule) = (&mut self.world, Schedule::default());
        // The systems form a chain, so the other executor would only add the cost of waking threads.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_systems((pick, resolve, bury).chain());
        for _ in 0..self.muster.ticks {
            schedule.run(world);
            world.resource_mut::<Messages<Attack>>().update();
            world.resource_mut::<Messages<Hit>>().update();
            if world.resource::<Field>().standing.iter().any(Vec::is_empty) {
                break;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> u64 {
        self.world.resource::<Field>().attacks
    }

    fn checksum(&self) -> u64 {
        let (field, order) = (self.world.resource::<Field>(), self.world.resource::<Order>());
        let health = order.0.iter().filter_map(|&unit| Some(self.world.get::<Health>(unit)?.0));
        monsters::checksum(field.attacks, field.hits, health)
    }
}
