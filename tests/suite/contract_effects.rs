//! The ordering contract on pulses, cancellation and expiration.

use maniple::*;

use crate::support::*;

const PULSES_AND_ENDS: [EventKind; 2] = [EventKind::EffectPulsed, EventKind::EffectRemoved];

/// `cleanse` replaces two curses, and pulses as it is applied.
const CURSES: &str = r#"
[effects.hex]
duration = 9
classes = ["State.Marked"]
modifiers = [{ attribute = "armor", magnitude = -1 }]

[effects.jinx]
duration = 9
classes = ["State.Alive"]
modifiers = [{ attribute = "armor", magnitude = -2 }]

[effects.cleanse]
duration = 9
period = 1
pulse_on_apply = true
cancels = ["State"]
grants = ["Immune.Fire"]
changes = [{ attribute = "mana", magnitude = 5 }]

[abilities.purify]
self_effects = ["cleanse"]
"#;

const CLEANSING: [&str; 8] = [
    "attribute_changed 0 -3>0",
    "attribute_changed 0 50>55",
    "tag_changed 0",
    "effect_removed 0 cancelled",
    "effect_removed 0 cancelled",
    "effect_applied 0",
    "effect_stacked 0",
    "effect_pulsed 0 #0",
];

fn cursed() -> (World, Entity) {
    let (mut world, [hero]) = game_with(CURSES);
    world.apply(world.effect("jinx", hero)).unwrap();
    world.apply(world.effect("hex", hero)).unwrap();
    world.apply(Grant::new(hero, world.id("purify"))).unwrap();
    world.drain_events();
    (world, hero)
}

#[test]
fn a_direct_removal_is_published_at_once_and_leaves_no_pulse_or_expiration() {
    let (mut world, [hero]) = game();
    let handle = world.apply(world.effect("poison", hero)).unwrap().handle.unwrap();
    world.drain_events();
    world.apply(RemoveEffect::new(handle)).unwrap();
    assert_eq!(story(&mut world), ["effect_removed 0 removed"]);
    world.tick(2 * SECOND).unwrap();
    assert_eq!(story(&mut world), [""; 0]);
}

#[test]
fn a_removal_by_a_listener_of_an_earlier_phase_stops_the_pulses_of_that_tick() {
    let (mut world, [hero]) = game();
    let handle = world.apply(world.effect("poison", hero)).unwrap().handle.unwrap();
    world.react(EventKind::EffectExecuted, move |world, _| {
        Ok(world.apply(RemoveEffect::new(handle)).map(drop)?)
    });
    world.queue(world.effect("mend", hero)).unwrap();
    world.tick(2 * SECOND).unwrap();
    assert_eq!(story_of(&mut world, PULSES_AND_ENDS), ["effect_removed 0 removed"]);
}

#[test]
fn an_instance_that_a_listener_put_in_anothers_place_gets_none_of_its_pulses() {
    let (mut world, [hero]) = game_with("[effects.drip]\nduration = 9\nperiod = 1");
    let old = world.apply(world.effect("drip", hero)).unwrap().handle.unwrap();
    world.react(EventKind::EffectPulsed, move |world, _| {
        if world.apply(RemoveEffect::new(old)).is_ok() {
            world.apply(world.effect("drip", hero))?;
        }
        Ok(())
    });
    world.tick(3 * SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, PULSES_AND_ENDS),
        ["effect_pulsed 0 #1", "effect_removed 0 removed"]
    );
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["effect_pulsed 0 #1"]);
}

#[test]
fn all_due_work_is_captured_before_the_first_pulse_is_published() {
    let (mut world, [first, second]) = game();
    world.apply(world.effect("poison", first)).unwrap();
    let later = world.apply(world.effect("poison", second)).unwrap().handle.unwrap();
    let (removals, note) = Notes::pair();
    world.react(EventKind::EffectPulsed, move |world, _| {
        note.push(fault(world.apply(RemoveEffect::new(later))));
        Ok(())
    });
    world.tick(2 * SECOND).unwrap();
    // The later instance is expiring from the first pulse of the phase on.
    assert_eq!(removals.take(), ["not_found"; 4]);
}

#[test]
fn pulses_follow_the_entitys_index_not_its_age_or_its_archetype() {
    let (mut world, [gone, middle]) = game();
    let last = world.spawn(world.id("statue")).unwrap();
    world.apply(Destroy::new(gone)).unwrap();
    let heir = world.spawn(world.id("statue")).unwrap();
    for entity in [middle, last, heir] {
        world.apply(world.effect("poison", entity)).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::EffectPulsed),
        ["effect_pulsed 0 #1", "effect_pulsed 1 #1", "effect_pulsed 2 #1"]
    );
}

#[test]
fn a_replacement_commits_whole_then_reports_removals_application_stack_and_first_pulse() {
    let (mut world, hero) = cursed();
    let (seen, note) = Notes::pair();
    world.observe(EventKind::EffectRemoved, move |view, event| {
        let EventData::EffectRemoved(removal) = &event.data else { unreachable!() };
        note.push((removal.handle.id().get(), view.effect_count(), view.value(hero, "mana")));
    });
    world.apply(world.effect("cleanse", hero)).unwrap();
    assert_eq!(seen.take(), [(1, 1, 55.0), (2, 1, 55.0)]);
    assert_eq!(story(&mut world), CLEANSING);
}

#[test]
fn inside_an_ability_a_replacement_is_published_before_the_activation() {
    let (mut world, hero) = cursed();
    world.apply(world.activation(hero, "purify")).unwrap();
    let own = ["ability_activated 0", "ability_committed 0", "ability_ended 0 completed"];
    assert_eq!(story(&mut world), [&CLEANSING[..], &own].concat());
}

#[test]
fn an_instance_whose_tags_do_not_all_fit_stays_suspended() {
    for (capacity, stays_suspended) in [(3, true), (4, false)] {
        let mut world = world_of(&format!(
            "tags = ['Bold', 'Swift', 'Stunned', 'Wet', 'Cold']
            templates.unit.tag_capacity = {capacity}
            effects.zeal = {{ duration = 9, grants = ['Bold', 'Swift'], suspended_by = ['Stunned'] }}"
        ));
        let unit = world.spawn(world.id("unit")).unwrap();
        world.apply(world.effect("zeal", unit)).unwrap();
        for tag in ["Stunned", "Wet", "Cold"] {
            world.apply(world.tagging(unit, tag)).unwrap();
        }
        world.apply(ChangeTag::new(unit, world.id("Stunned"), -1)).unwrap();
        let unit = world.entity(unit).unwrap();
        assert_eq!(unit.effects().next().unwrap().suspended, stays_suspended);
        assert_eq!(unit.has_tag(world.id("Bold")), !stays_suspended);
    }
}
