use maniple::*;

use crate::battle::*;
use crate::support::*;

fn checkpoint_of(world: &World) -> Checkpoint {
    let mut checkpoint = Checkpoint::new();
    world.checkpoint(&mut checkpoint).unwrap();
    checkpoint
}

#[test]
fn a_checkpoint_of_any_tick_goes_on_alike_in_another_world() {
    let (mut checkpoint, mut other) =
        (checkpoint_of(&battle_at(TURNS)), World::new(Definitions::new()));
    for turns in 0..TURNS {
        let mut world = battle_at(turns);
        world.checkpoint(&mut checkpoint).unwrap();
        other.restore(&checkpoint).unwrap();
        assert_same_future(&mut world, &mut other);
    }
}

#[test]
fn a_failed_world_cannot_be_copied_but_can_be_restored() {
    let (mut world, [unit]) = game();
    let mut checkpoint = checkpoint_of(&world);
    world.react(EventKind::DamageApplied, |_, _| Err("broken".into()));
    assert_eq!(fault(world.apply(world.hit("plain", unit, 5.0))), "host_failed");
    assert_eq!(fault(world.checkpoint(&mut checkpoint)), "host_failed");
    assert!(matches!(world.save(), Err(SaveError::Refused(_))));
    assert_eq!(fault(world.restore(&Checkpoint::new())), "not_found");
    world.restore(&checkpoint).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(unit, "health"), 100.0);
}

#[test]
fn logged_hits_and_denials_outlast_a_restore_to_before_their_definitions() {
    let (mut world, [source, target]) = game();
    let checkpoint = checkpoint_of(&world);
    let late = world.define("late", DamageDefinition::new("health")).unwrap();
    world.register_policy("peace", DenyIfSame::new(world.id("team"), "allies")).unwrap();
    world.log_events(EventKind::RequestCompleted);
    world.queue(Damage::new(late, target, 5.0)).unwrap();
    world.queue(Damage::new(late, target, 5.0).with_source(source)).unwrap();
    world.tick(SECOND).unwrap();
    world.restore(&checkpoint).unwrap();
    assert_eq!(story(&mut world), ["damage 1 ok", "damage 2 policy_denied"]);
    assert_eq!(world.denial(DenialId::from_bits(0)), Some(("peace", "allies")));
}

#[test]
fn a_diff_names_the_first_entity_and_field() {
    let differs = |change: &dyn Fn(&mut World, Entity)| {
        let ((ours, _), (mut theirs, [_, unit])) = (game::<2>(), game());
        change(&mut theirs, unit);
        assert_ne!(ours.state_hash(), theirs.state_hash());
        ours.diff(&theirs).unwrap().to_string()
    };
    assert_eq!(
        differs(&|world, unit| _ = world.apply(world.hit("plain", unit, 2.5))),
        "entity 1:1: attributes[health].value is 100.0 here and 97.5 there"
    );
    assert_eq!(
        differs(&|world, unit| _ = world.apply(world.effect("poison", unit))),
        "entity 1:1: effects.count is 0 here and 1 there"
    );
    assert_eq!(
        differs(&|world, unit| _ = world.apply(Destroy::new(unit))),
        "entity 1:1: alive is yes here and no there"
    );
    assert_eq!(
        differs(&|world, unit| _ = world.queue(world.hit("plain", unit, 1.0))),
        "queues.damage.issued is 0 here and 1 there"
    );
}

#[test]
fn the_hash_ignores_rows_and_lists_that_came_back_to_the_templates() {
    let ((ours, _), (mut theirs, [unit, ..])) = (game::<3>(), game::<3>());
    let column = theirs.register_column::<u32>("passing").unwrap();
    theirs.set(unit, column, 1).unwrap();
    theirs.unset(unit, column).unwrap();
    theirs.apply(Revoke::new(unit, theirs.id("bolt"))).unwrap();
    theirs.apply(Grant::new(unit, theirs.id("bolt"))).unwrap();
    assert_eq!(ours.state_hash(), theirs.state_hash());
}
