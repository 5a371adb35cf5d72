//! The ordering contract on costs, lifecycles and the ability queue.

use std::time::Duration;

use maniple::*;

use crate::support::*;

const RITES: &str = r#"
[effects.double]
changes = [{ attribute = "shield", op = "multiply", magnitude = 2 }]

[effects.bolster]
changes = [{ attribute = "shield", magnitude = 3 }]

[abilities.rite]
costs = [{ attribute = "mana", amount = 10 }, { attribute = "health", amount = 1 }]
cooldown = 2
shared_cooldown = { group = "rites", duration = 1 }
charges = { max = 2, recharge = 10 }
self_effects = ["bolster", "double", "bolster"]

[abilities.vigil]
costs = [{ attribute = "mana", amount = 10 }]
cooldown = 9
charges = { max = 2, recharge = 10 }
shared_cooldown = { group = "rites", duration = 0 }
channel = { duration = 3, period = 1 }
"#;

fn priest() -> (World, Entity) {
    let (mut world, [priest]) = game_with(RITES);
    for ability in ["rite", "vigil"] {
        world.apply(Grant::new(priest, world.id(ability))).unwrap();
    }
    world.drain_events();
    (world, priest)
}

/// The cooldown and the charges that are left.
fn readiness(view: &View, entity: Entity, ability: &str) -> (Duration, Option<u32>) {
    let state = view.entity(entity).unwrap().ability(view.id(ability)).unwrap();
    (state.cooldown, state.charges)
}

fn both_stops(entity: Entity) -> [(Command, &'static str); 2] {
    [(Cancel::new(entity).into(), "cancelled"), (Interrupt::new(entity).into(), "interrupted")]
}

#[test]
fn the_first_listener_sees_the_spent_charge_and_both_cooldowns() {
    let (mut world, priest) = priest();
    let (seen, note) = Notes::pair();
    world.observe(EventKinds::ALL, move |view, _| {
        note.push(["rite", "vigil"].map(|ability| readiness(view, priest, ability)));
    });
    world.apply(world.activation(priest, "rite")).unwrap();
    assert_eq!(seen.take()[0], [(2 * SECOND, Some(1)), (SECOND, Some(2))]);
}

#[test]
fn costs_and_effects_run_in_authored_order_and_only_their_result_is_published() {
    let (mut world, priest) = priest();
    world.apply(world.activation(priest, "rite")).unwrap();
    // The shield is (0 + 3) * 2 + 3.
    assert_eq!(
        story_of(&mut world, EventKind::AttributeChanged),
        ["attribute_changed 0 50>40", "attribute_changed 0 100>99", "attribute_changed 0 0>9"]
    );
}

#[test]
fn a_cast_that_is_stopped_before_its_commit_pays_and_applies_nothing() {
    let (_, [priest]) = game();
    for (stop, reason) in both_stops(priest) {
        let (mut world, [_]) = game();
        world.apply(world.activation(priest, "pray")).unwrap();
        world.tick(SECOND / 2).unwrap();
        world.apply(stop).unwrap();
        world.tick(SECOND).unwrap();
        assert_eq!(story(&mut world), ["ability_started 0", &format!("ability_ended 0 {reason}")]);
        assert_eq!(world.value(priest, "mana"), 50.0);
    }
}

#[test]
fn a_committed_channel_is_never_refunded() {
    for (stop, reason) in both_stops(priest().1) {
        let (mut world, priest) = priest();
        world.apply(world.activation(priest, "vigil")).unwrap();
        world.drain_events();
        world.apply(stop).unwrap();
        assert_eq!(story(&mut world), [format!("ability_ended 0 {reason}")]);
        assert_eq!(world.value(priest, "mana"), 40.0);
        assert_eq!(readiness(&world, priest, "vigil"), (9 * SECOND, Some(1)));
    }
}

#[test]
fn lifecycles_advance_in_entity_order_whichever_began_or_falls_due_first() {
    let (mut world, [first, second]) = game();
    world.apply(world.activation(second, "drain")).unwrap();
    world.tick(SECOND / 2).unwrap();
    world.apply(world.activation(first, "drain")).unwrap();
    world.drain_events();
    world.tick(2 * SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "ability_pulsed 0 #1",
            "ability_pulsed 0 #2",
            "ability_pulsed 1 #1",
            "ability_pulsed 1 #2"
        ]
    );
}

#[test]
fn the_five_ability_requests_share_one_queue_and_each_completes_after_its_own_events() {
    let (mut world, [first, second]) = game();
    for caster in [first, second] {
        world.apply(world.activation(caster, "drain")).unwrap();
    }
    let pray = world.id("pray");
    world.queue(Interrupt::new(second)).unwrap();
    world.queue(Revoke::new(first, pray)).unwrap();
    world.queue(Cancel::new(first)).unwrap();
    world.queue(Grant::new(first, pray)).unwrap();
    world.queue(Activate::new(first, pray)).unwrap();
    world.drain_events();
    world.tick(SECOND / 2).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "ability_ended 1 interrupted",
            "ability 1 ok",
            "ability_revoked 0",
            "ability 2 ok",
            "ability_ended 0 cancelled",
            "ability 3 ok",
            "ability_granted 0",
            "ability 4 ok",
            "ability_started 0",
            "activation_request_completed",
            "ability 5 ok",
        ]
    );
}

#[test]
fn a_queued_stop_finds_no_active_ability_if_the_lifecycle_ends_earlier_in_the_tick() {
    let (mut world, [priest]) = game();
    world.apply(world.activation(priest, "pray")).unwrap();
    for (stop, _) in both_stops(priest) {
        world.queue(stop).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::AbilityEnded, EventKind::RequestCompleted]),
        ["ability_ended 0 completed", "ability 1 no_active_ability", "ability 2 no_active_ability"]
    );
}

#[test]
fn a_queued_stop_spares_a_lifecycle_that_a_direct_call_put_in_its_place() {
    let (mut world, [priest]) = game();
    world.apply(world.activation(priest, "drain")).unwrap();
    world.queue(Cancel::new(priest)).unwrap();
    world.apply(Cancel::new(priest)).unwrap();
    let replacement = world.apply(world.activation(priest, "drain")).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(story_of(&mut world, EventKind::RequestCompleted), ["ability 1 lifecycle_changed"]);
    assert_eq!(world.entity(priest).unwrap().lifecycle().unwrap().id, replacement);
}
