//! Instances that begin together are scheduled as one, unless their period is sampled. No rule may
//! be able to tell.

use std::time::Duration;

use maniple::*;

use crate::support::*;

const UNITS: usize = 400;

/// Each period is followed by `rest`.
fn crowd(rest: &str) -> (World, Vec<Entity>) {
    let mut world = world_of(&format!(
        "attributes = {{ zero = {{}}, health = {{ max = 900 }} }}
        tags = ['Marked']
        templates.unit.attributes = {{ zero = 0, health = 500 }}
        [effects.burn]
        duration = 4
        period = '0.5{rest}'
        changes = [{{ attribute = 'health', magnitude = -1.3 }}]
        [effects.mend]
        duration = 3
        period = '0.75{rest}'
        stacking = {{ limit = 2, reset_period = true }}
        changes = [{{ attribute = 'health', op = 'multiply', magnitude = 1.01 }}]
        [effects.mark]
        duration = 'infinite'
        period = '0.25{rest}'
        add_tags = ['Marked']
        remove_tags = ['Marked']",
    ));
    world.log_events(EventKind::EffectPulsed | EventKind::EffectRemoved);
    let units = world.spawn_many(&Spawn::new(world.id("unit")), UNITS).unwrap();
    (world, units)
}

/// Returns every event, and then each unit's health.
fn play(seed: u64, rest: &str) -> (Vec<Event>, Vec<Option<f32>>) {
    let ((mut world, units), random) = (crowd(rest), &mut Random(seed));
    world.set_parallelism(random.pick(&[Parallelism::Serial, Parallelism::Eager]));
    let (mut checkpoint, mut events) = (Checkpoint::new(), Vec::new());
    for _ in 0..40 {
        let effect = world.id(random.pick(&["burn", "burn", "mend", "mark"]));
        for _ in 0..random.pick(&[0, 5, 60, 150]) {
            _ = world.apply(ApplyEffect::new(effect, random.pick(&units)));
        }
        // Removing most instances makes the world sweep.
        let spared = random.pick(&[100, 100, 100, 97, 50, 5]);
        let handles = units.iter().filter_map(|&unit| world.get(unit)).flat_map(EntityRef::effects);
        let doomed = Vec::from_iter(handles.filter(|_| random.below(100) >= spared));
        doomed.iter().for_each(|one| world.apply(RemoveEffect::new(one.handle)).unwrap());
        match random.below(12) {
            0 => _ = world.apply(Destroy::new(random.pick(&units))),
            1 => world.load(&world.save().unwrap()).unwrap(),
            2 => world.shrink_scratch(),
            3 => {
                world.checkpoint(&mut checkpoint).unwrap();
                world.tick(SECOND).unwrap();
                world.restore(&checkpoint).unwrap();
            }
            _ => {}
        }
        world
            .tick(Duration::from_millis(random.pick(&[0, 125, 125, 250, 250, 300, 1700])))
            .unwrap();
        events.extend(world.drain_events());
    }
    let health = world.id("health");
    (events, units.iter().map(|&unit| world.attribute(unit, health).ok()).collect())
}

#[test]
fn constant_periods_pulse_as_sampled_ones_of_the_same_length_do() {
    for seed in 0..8 {
        let (together, apart) = (play(seed, "s"), play(seed, " + target.zero"));
        assert!(together.0.len() > 2000, "seed {seed} has {} events", together.0.len());
        let first_difference = together.0.iter().zip(&apart.0).find(|(one, other)| one != other);
        assert_eq!(first_difference, None, "seed {seed}");
        assert!(together == apart, "seed {seed}");
    }
}
