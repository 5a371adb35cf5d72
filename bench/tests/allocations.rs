//! Allocations are counted for the whole process, so this is a program with one test.

use maniple::*;
use maniple_bench::{CountingAllocator, Rewind, allocations};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn steady_passes_bulk_moves_and_rollbacks_allocate_nothing() -> Result<(), HostError> {
    let mut game = Definitions::new();
    game.define("health", AttributeDefinition::new())?;
    let blade = game.define("blade", DamageDefinition::new("health"))?;
    let unit = TemplateDefinition::new().with_position(true).with_attribute("health", 1e6);
    let unit = game.define("unit", unit)?;
    let mut world = World::new(game);
    world.set_parallelism(Parallelism::Serial);
    let (age, health) = (world.register_column("age")?, world.definitions().id("health")?);
    let units = world.spawn_many(&Spawn::new(unit).with_column(age, 0_u32), 5000)?;
    let (anyone, positions) = (Query::new(), vec![[1.0; 3]; units.len()]);
    let columns: (_, _, AttributeId) = (Writable(PositionColumn), Writable(age), health);

    let mut counts = [0; 5];
    for count in &mut counts {
        let before = allocations();
        world.set_positions(&units, &positions)?;
        world.calculate_chunks(&anyone, columns, |chunk, (positions, ages, _)| {
            (positions[0][0], ages[0]) = (2.0, ages[0] + 1);
            let first = chunk.entities()[0];
            chunk.output(0).queue(Damage::new(blade, first, 1.0));
        })?;
        world.calculate(&anyone, |unit, output| {
            output.set_position([3.0; 3]);
            output.set(age, 0);
            output.queue(Damage::new(blade, unit.entity(), 1.0));
        })?;
        world.tick(FixedStep::default().delta(0))?;
        *count = allocations() - before;
    }
    assert!(counts[0] > 0);
    assert_eq!(counts[2..], [0; 3]);

    let Rewind { mut world, mut checkpoint } = Rewind::new(500)?;
    let before = allocations();
    world.checkpoint(&mut checkpoint)?;
    world.restore(&checkpoint)?;
    assert_eq!(allocations(), before);
    Ok(())
}
