use maniple::*;

pub const HERO: ActorId = ActorId(1);

/// The point that the player aims at in one frame, if any.
pub type Input = Option<[f32; 3]>;

pub fn start(rules: Definitions, seed: u64) -> Result<World, HostError> {
    let mut world = World::new(rules);
    world.apply(SetSeed::new(seed))?;
    let hero = world.spawn(world.definitions().id("hero")?)?;
    world.apply(BindActor::new(HERO, hero))?;
    Ok(world)
}

pub fn frame(world: &mut World, input: Input) -> Result<(), HostError> {
    if let Some(hero) = world.bound_entity(HERO) {
        if world.ticks().is_multiple_of(120) {
            spawn_wave(world)?;
        }
        chase(world, hero)?;
        if let Some(point) = input {
            for name in ["shoot", "blaze", "plant"] {
                let ability = world.definitions().id(name)?;
                world.queue(Activate::new(hero, ability).with_point(point))?;
            }
        }
    }
    world.tick(delta(world))?;
    Ok(())
}

/// A sixtieth of a second, rounded so that sixty in a row add up to exactly one.
fn delta(world: &World) -> std::time::Duration {
    FixedStep::default().delta(world.ticks())
}

fn spawn_wave(world: &mut World) -> Result<(), HostError> {
    let ghoul = world.definitions().id("ghoul")?;
    for far in [10.0, 11.0, 12.0] {
        for [x, y] in [[far, 0.0], [0.0, far], [-far, 0.0], [0.0, -far]] {
            world.apply(Spawn::new(ghoul).with_position([x, y, 0.0]))?;
        }
    }
    Ok(())
}

/// Whatever has a speed bites the hero if it can, and walks up to the hero if it is not there yet.
fn chase(world: &mut World, hero: Entity) -> Result<(), HostError> {
    let (speed, bite) = (world.definitions().id("speed")?, world.definitions().id("bite")?);
    let goal = world.entity(hero)?.position().unwrap_or_default();
    let seconds = delta(world).as_secs_f32();
    world.calculate(&Query::new().with_attribute(speed), |ghoul, out| {
        let (Some(here), Some(speed)) = (ghoul.position(), ghoul.attribute(speed)) else { return };
        let way = [0, 1, 2].map(|axis| goal[axis] - here[axis]);
        let distance = way.iter().map(|part| part * part).sum::<f32>().sqrt();
        let attack = Activate::new(ghoul.entity(), bite).with_target(hero);
        if distance > 1.0 {
            let share = speed * seconds / distance;
            out.set_position([0, 1, 2].map(|axis| here[axis] + way[axis] * share));
        } else if ghoul.view().can_activate(&attack).is_ok() {
            out.queue(attack);
        }
    })?;
    Ok(())
}
