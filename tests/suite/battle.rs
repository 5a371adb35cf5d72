//! A scripted battle that uses every kind of state, for the tests of checkpoints, saves and replays.

use maniple::*;

use crate::support::{Named, SECOND, game, tell};

pub const TURNS: u64 = 24;

fn unit(index: u32) -> Entity {
    Entity::from_parts(index, 1).unwrap()
}

/// Six units, of which the last is gone.
pub fn battle() -> World {
    let (mut world, units) = game::<6>();
    world.apply(Destroy::new(units[5])).unwrap();
    world.apply(BindActor::new(ActorId(7), units[1])).unwrap();
    world
}

pub fn slow_poison() -> EffectDefinition {
    let poison = EffectDefinition::new().with_duration(3 * SECOND).with_period(SECOND / 20);
    poison.with_damage(Hit::new("plain", Magnitude::target("mana").with_scale(0.002)))
}

/// Ticks, and then gives the inputs of the next turn, which wait in the state. Returns the events.
pub fn turn(world: &mut World) -> Vec<String> {
    world.drain_events();
    let turn =
        world.tick(SECOND * 2 / 5 + SECOND / 2 * u32::from(world.ticks() % 4 == 1)).unwrap().tick;
    let [source, target] = [turn % 5, (turn * 3 + 2) % 5].map(|index| unit(index as u32));
    let (heading, dice) =
        (world.register_column("heading").unwrap(), world.register_resource("dice", 0).unwrap());
    world.set_resource(dice, world.resource(dice).unwrap() + turn).unwrap();
    _ = world.set(source, heading, [turn as u8; 3]);
    _ = world.apply(SetPosition::new(source, [turn as f32, 1.0, 0.0]));
    let context = Context::new().with_source_id(turn);
    for effect in ["poison", "ward", "shoot", "mend"] {
        let request = world.effect(effect, target).with_source(source);
        world.queue(request.with_context(context.clone())).unwrap();
    }
    let ability = ["bolt", "pray", "drain"][turn as usize % 3];
    world.queue(world.activation(source, ability).with_target(target)).unwrap();
    world.queue(world.hit("sword", target, 1.0).with_source(source).with_context(context)).unwrap();
    world.queue(world.hit("plain", source, 0.5)).unwrap();
    world.queue(ChangeTag::new(source, TagId::from_bits(9999), 1)).unwrap();
    let stone = world.apply(Launch::new(world.id("stone"), source, target));
    match turn {
        3 | 9 => _ = world.replace("poison", slow_poison()).unwrap(),
        5 => _ = world.apply(world.hit("fatal", unit(4), 500.0)).unwrap(),
        7 => _ = world.queue(RestoreState::new(target, world.snapshot(source).unwrap())).unwrap(),
        8 => world.apply(CancelFlight::new(stone.unwrap())).unwrap(),
        10 => world.apply(ReportImpact::new(stone.unwrap(), target)).unwrap(),
        11 => _ = world.spawn(world.id("statue")).unwrap(),
        _ => {}
    }
    world.drain_events().map(|event| tell(&event)).collect()
}

/// Plays both worlds to the end of the battle.
#[track_caller]
pub fn assert_same_future(ours: &mut World, theirs: &mut World) {
    theirs.log_events(EventKinds::ALL);
    while ours.ticks() < TURNS {
        assert_eq!(ours.diff(theirs), None, "after tick {}", ours.ticks());
        let same_rules = ours.definitions().fingerprint() == theirs.definitions().fingerprint();
        assert_eq!(ours.state_hash() == theirs.state_hash(), same_rules);
        assert_eq!(turn(ours), turn(theirs));
    }
}

/// The battle after `turns`.
pub fn battle_at(turns: u64) -> World {
    let mut world = battle();
    (0..turns).for_each(|_| _ = turn(&mut world));
    world
}
