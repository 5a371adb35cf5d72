//! Rayon's global pool belongs to the process, so this test has one of its own.

use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

#[test]
fn a_serial_world_of_any_size_starts_no_pool() {
    for count in [0, 1, 20_000] {
        let definitions = parse_definitions(include_str!("suite/game.toml"), Format::Toml).unwrap();
        let (unit, sword) = (definitions.id("unit").unwrap(), definitions.id("sword").unwrap());
        let (poison, arrow) = (definitions.id("poison").unwrap(), definitions.id("arrow").unwrap());
        let mut world = World::new(definitions);
        world.set_parallelism(Parallelism::Serial);
        let units = world.spawn_many(&Spawn::new(unit), count).unwrap();
        for (&source, &target) in units.iter().zip(units.iter().rev()) {
            world.queue(Damage::new(sword, target, 1.0).with_source(source)).unwrap();
            world.queue(ApplyEffect::new(poison, target)).unwrap();
            world.apply(Launch::new(arrow, source, target)).unwrap();
        }
        world.tick(Duration::from_secs(1)).unwrap();
        world.select(&Selector::nearest([0.0; 3], 1), &Query::new(), &mut Vec::new());
        world.calculate(&Query::new(), |_, output| output.set_position([1.0; 3])).unwrap();
        world.index_positions();
        world.load(&world.save().unwrap()).unwrap();
    }
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the pool was already started");
}
