//! The "Automated proof" of the ordering contract, item by item.

use maniple::*;

use crate::support::*;

#[test]
fn all_eleven_phases_are_public_and_run_in_order_whatever_the_order_of_submission() {
    let names: Vec<_> = Phase::ALL.iter().map(|phase| phase.name()).collect();
    assert_eq!(
        names.join(" "),
        "entity_state_restores attribute_snapshot_restores attribute_changes tag_changes \
         instant_effects persistent_effects projectile_impacts damage death_handling \
         ability_lifecycles ability_requests"
    );

    let (mut world, [hero, victim, priest]) = game();
    world.queue(world.activation(hero, "pray")).unwrap();
    world.apply(world.activation(priest, "pray")).unwrap();
    world.queue(world.hit("fatal", victim, 500.0)).unwrap();
    world.apply(Launch::new(world.id("arrow"), hero, victim)).unwrap();
    world.queue(world.effect("ward", hero)).unwrap();
    world.queue(world.effect("mend", hero)).unwrap();
    world.queue(world.tagging(hero, "Immune")).unwrap();
    world.queue(world.setting(hero, "mana", 40.0)).unwrap();
    world.queue(RestoreAttributes::new(hero, AttributeSnapshot::new())).unwrap();
    world.queue(RestoreState::new(hero, world.snapshot(hero).unwrap())).unwrap();
    world.drain_events();

    let report = world.tick(SECOND).unwrap();
    let mut phases: Vec<_> = world.drain_events().map(|event| event.phase.unwrap()).collect();
    phases.dedup();
    assert_eq!(phases, Phase::ALL);
    assert!(Phase::ALL.iter().all(|&phase| report.operations(phase) == 1), "{report:?}");
}

#[test]
fn a_queue_runs_first_in_first_out_not_in_entity_order() {
    let (mut world, [first, second]) = game();
    for (entity, mana) in [(second, 1.0), (first, 2.0), (second, 3.0)] {
        world.queue(world.setting(entity, "mana", mana)).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::AttributeChanged),
        ["attribute_changed 1 50>1", "attribute_changed 0 50>2", "attribute_changed 1 1>3"]
    );
}

#[test]
fn state_restores_precede_attribute_restores_which_precede_raw_changes() {
    let (mut world, [hero]) = game();
    let saved = world.snapshot(hero).unwrap();
    world.apply(world.setting(hero, "mana", 1.0)).unwrap();
    world.queue(world.tagging(hero, "Immune")).unwrap();
    world.queue(ChangeAttribute::new(hero, world.id("mana"), ChangeOp::Multiply, 2.0)).unwrap();
    let seven = AttributeSnapshot::new().with_value("mana", 7.0);
    world.queue(RestoreAttributes::new(hero, seven)).unwrap();
    world.queue(RestoreState::new(hero, saved)).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "attribute_changed 0 1>50",
            "state_restore 1 ok",
            "attribute_changed 0 50>7",
            "attribute_restore 1 ok",
            "attribute_changed 0 7>14",
            "attribute_change 1 ok",
            "tag_changed 0",
            "tag_change 1 ok",
        ]
    );
}

#[test]
fn raw_tag_changes_precede_instant_effects() {
    let (mut world, [hero]) = game();
    world.queue(world.effect("scorch", hero)).unwrap();
    world.queue(world.tagging(hero, "Immune.Fire")).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        ["tag_changed 0", "tag_change 1 ok", "instant_effect 1 blocked_tag"]
    );
}

#[test]
fn work_queued_by_a_listener_runs_in_this_tick_only_if_its_phase_is_later() {
    let (mut world, [hero]) = game();
    world.react(EventKind::TagChanged, move |world, _| {
        world.queue(world.setting(hero, "mana", 1.0))?;
        world.queue(world.tagging(hero, "Immune"))?;
        world.queue(world.hit("plain", hero, 1.0))?;
        Ok(())
    });
    world.queue(world.tagging(hero, "Immune")).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted),
        ["tag_change 1 ok", "damage 1 ok"]
    );
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted),
        ["attribute_change 1 ok", "tag_change 2 ok", "damage 2 ok"]
    );
}

#[test]
fn the_coordinator_runs_persistent_requests_and_then_the_scheduler() {
    let (mut world, [cured, poisoned]) = game();
    let handle = world.apply(world.effect("poison", cured)).unwrap().handle.unwrap();
    world.queue(RemoveEffect::new(handle)).unwrap();
    world.queue(world.effect("poison", poisoned)).unwrap();
    world.tick(SECOND).unwrap();
    let kinds = [EventKind::RequestCompleted, EventKind::EffectRemoved, EventKind::EffectPulsed];
    assert_eq!(
        story_of(&mut world, kinds),
        [
            "effect_removed 0 removed",
            "persistent_effect 1 ok",
            "persistent_effect 2 ok",
            "effect_pulsed 1 #1",
        ]
    );
}

#[test]
fn effects_applied_in_reverse_pulse_and_then_expire_in_entity_order() {
    let (mut world, [first, second]) = game();
    world.apply(world.effect("poison", second)).unwrap();
    world.apply(world.effect("poison", first)).unwrap();
    world.tick(2 * SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::EffectPulsed, EventKind::EffectRemoved]),
        [
            "effect_pulsed 0 #1",
            "effect_pulsed 0 #2",
            "effect_pulsed 1 #1",
            "effect_pulsed 1 #2",
            "effect_removed 0 expired",
            "effect_removed 1 expired",
        ]
    );
}

#[test]
fn the_final_pulse_precedes_expiration_and_cannot_remove_its_instance() {
    let (mut world, [hero]) = game();
    let (removals, note) = Notes::pair();
    world.react(EventKind::EffectPulsed, move |world, event| {
        if let EventData::EffectPulsed(EffectPulsed { handle, number: 2, .. }) = event.data {
            note.push(fault(world.apply(RemoveEffect::new(handle))));
        }
        Ok(())
    });
    world.apply(world.effect("poison", hero)).unwrap();
    world.tick(SECOND).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(removals.take(), ["not_found"]);
    assert_eq!(
        story_of(&mut world, [EventKind::EffectPulsed, EventKind::EffectRemoved]),
        ["effect_pulsed 0 #1", "effect_pulsed 0 #2", "effect_removed 0 expired"]
    );
}

#[test]
fn a_channel_drains_its_backlog_before_it_completes() {
    let (mut world, [hero]) = game_with("[limits]\ncatch_up = 2");
    world.apply(world.activation(hero, "drain")).unwrap();
    world.drain_events();
    world.tick(60 * SECOND).unwrap();
    assert_eq!(story(&mut world), ["ability_pulsed 0 #1", "ability_pulsed 0 #2"]);
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["ability_pulsed 0 #3", "ability_ended 0 completed"]);
}

#[test]
fn the_first_listener_of_an_ability_sees_its_costs_and_all_its_effects() {
    let (mut world, [hero, orc]) = game();
    let (seen, note) = Notes::pair();
    world.observe(EventKinds::ALL, move |view, _| {
        note.push([view.value(hero, "mana"), view.value(hero, "armor"), view.value(orc, "health")]);
    });
    world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
    assert_eq!(seen.take()[0], [30.0, 50.0, 75.0]);
    assert_eq!(
        story(&mut world),
        [
            "attribute_changed 0 50>30",
            "attribute_changed 0 0>50",
            "attribute_changed 1 100>75",
            "tag_changed 0",
            "effect_applied 0",
            "effect_stacked 0",
            "effect_executed 1",
            "damage_applied 1",
            "ability_activated 0",
            "ability_committed 0",
            "ability_ended 0 completed",
        ]
    );
}

#[test]
fn an_ability_that_rolls_back_publishes_only_its_failure_and_uses_no_id() {
    let (mut world, [hero, immune, orc]) = game();
    world.apply(world.tagging(immune, "Immune")).unwrap();
    world.drain_events();
    let before = world.snapshot(hero).unwrap();
    assert_eq!(
        fault(world.apply(world.activation(hero, "bolt").with_target(immune))),
        "blocked_tag"
    );
    assert_eq!(story(&mut world), ["ability_failed 0 blocked_tag"]);
    assert_eq!(world.snapshot(hero).unwrap(), before);
    assert_eq!((world.effect_count(), world.value(hero, "armor")), (0, 0.0));

    let lifecycle = world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
    let ward = world.entity(hero).unwrap().effects().next().unwrap();
    assert_eq!((lifecycle.get(), ward.handle.id().get()), (1, 1));
}

#[test]
fn a_lifecycle_that_a_listener_replaced_advances_no_further() {
    let (mut world, [hero]) = game();
    world.react(EventKind::AbilityPulsed, move |world, _| {
        world.apply(Cancel::new(hero))?;
        world.apply(world.activation(hero, "drain"))?;
        Ok(())
    });
    world.apply(world.activation(hero, "drain")).unwrap();
    world.queue(Interrupt::new(hero)).unwrap();
    world.drain_events();
    world.tick(3 * SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "ability_pulsed 0 #1",
            "ability_ended 0 cancelled",
            "ability_activated 0",
            "ability_committed 0",
            "ability 1 lifecycle_changed",
        ]
    );
    let replacement = world.entity(hero).unwrap().lifecycle().unwrap();
    assert_eq!((replacement.id.get(), replacement.pulses), (2, 0));
}

#[test]
fn a_kill_publishes_damage_then_the_kill_then_its_completion_then_the_destruction() {
    let (mut world, [orc]) = game();
    world.apply(world.activation(orc, "pray")).unwrap();
    world.queue(world.hit("fatal", orc, 100.0)).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "attribute_changed 0 100>0",
            "tag_changed 0",
            "damage_applied 0",
            "entity_killed 0",
            "damage 1 ok",
            "ability_ended 0 entity_destroyed",
            "entity_destroyed 0",
            "death 1 ok",
        ]
    );
}
