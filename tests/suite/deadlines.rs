//! Times that no formula, length of tick or new grant may shift.

use std::time::Duration;

use maniple::*;

use crate::support::*;

fn one_unit(rules: &str) -> (World, Entity) {
    let mut world = world_of(&format!(
        "tags = ['Guarded', 'Stunned']
        attributes = {{ count = {{}}, haste = {{}}, armor = {{ modifiable = true }} }}
        templates.unit = {{ position = true, attributes = {{ count = 0, haste = 0.25, armor = 0 }} }}
        {rules}"
    ));
    let unit = spawn_at(&mut world, "unit", 0.0);
    (world, unit)
}

#[test]
fn a_hasted_period_equals_the_constant_and_keeps_its_last_pulse() {
    let (mut world, unit) = one_unit(
        "effects.hasted = { duration = 12, period = '3 / (1 + target.haste)', changes = [{ attribute = 'count', magnitude = 1 }] }
        abilities.dash.cooldown = '3 / (1 + source.haste)'",
    );
    world.apply(world.effect("hasted", unit)).unwrap();
    world.apply(Grant::new(unit, world.id("dash"))).unwrap();
    world.apply(world.activation(unit, "dash")).unwrap();
    assert_eq!(
        world.entity(unit).unwrap().ability(world.id("dash")).unwrap().cooldown,
        Duration::from_millis(2400)
    );
    world.tick(12 * SECOND).unwrap();
    assert_eq!(world.value(unit, "count"), 5.0);
}

#[test]
fn stacks_decay_on_time_whatever_the_length_of_the_ticks() {
    for (millis, catch_up) in [(100, 8), (700, 8), (10_000, 99), (40_000, 99), (5000, 3)] {
        let (mut world, unit) = one_unit(&format!(
            "limits.catch_up = {catch_up}
            effects.bleed = {{ duration = 10, period = 1, changes = [{{ attribute = 'count', magnitude = 1 }}], stacking = {{ limit = 3, expiry = 'one' }} }}"
        ));
        (0..3).for_each(|_| _ = world.apply(world.effect("bleed", unit)).unwrap());
        world.drain_events();
        (0..=60_000 / millis).for_each(|_| _ = world.tick(Duration::from_millis(millis)).unwrap());
        let story = story_of(
            &mut world,
            [EventKind::EffectPulsed, EventKind::EffectStacked, EventKind::EffectRemoved],
        );
        let decays = Vec::from_iter(
            (0..story.len()).filter(|&place| !story[place].starts_with("effect_pulsed")),
        );
        assert_eq!((world.value(unit, "count"), decays), (60.0, vec![10, 21, 32]), "{millis}");
    }
}

#[test]
fn a_renewed_buff_counts_once_and_its_old_instance_still_pulses_and_expires() {
    let (mut world, paladin) = one_unit(
        r#"effects.aura = { duration = 9, period = 1, pulse_on_apply = true, area = { radius = 9, effects = ["guarded"] } }
        [effects.guarded]
        duration = 1
        period = 1
        changes = [{ attribute = "count", magnitude = 1 }]
        modifiers = [{ attribute = "armor", magnitude = 5 }]
        grants = ["Guarded"]
        stacking = {}"#,
    );
    let ward = spawn_at(&mut world, "unit", 1.0);
    world.apply(world.effect("aura", paladin).with_source(paladin)).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    let kinds = [
        EventKind::AttributeChanged,
        EventKind::TagChanged,
        EventKind::EffectApplied,
        EventKind::EffectRemoved,
    ];
    assert_eq!(
        story_of(&mut world, kinds),
        ["effect_applied 1", "attribute_changed 1 0>1", "effect_removed 1 expired"]
    );
    assert_eq!(
        (world.value(ward, "armor"), world.entity(ward).unwrap().tag_count(world.id("Guarded"))),
        (5.0, 1)
    );
}

#[test]
fn a_renewed_buff_still_answers_its_end_when_its_renewal_is_removed() {
    let (mut world, paladin) = one_unit(
        r#"effects.aura = { duration = 9, period = 1, pulse_on_apply = true, area = { radius = 9, effects = ["guarded", "purge"] } }
        effects.purge = { when = "target.count", dispels = [{ effect = "guarded" }] }
        effects.tally = { changes = [{ attribute = "haste", magnitude = 1 }] }
        [effects.guarded]
        duration = 1
        modifiers = [{ attribute = "armor", magnitude = 5 }]
        grants = ["Guarded"]
        suspended_by = ["Stunned"]
        triggers = [{ on = "effect_removed", name = "guarded", effect = "tally" }]
        stacking = {}"#,
    );
    let ward = spawn_at(&mut world, "unit", 1.0);
    world.apply(world.effect("aura", paladin).with_source(paladin)).unwrap();
    world.apply(world.setting(ward, "count", 1.0)).unwrap();
    world.apply(world.setting(ward, "haste", 0.0)).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    let kinds = [
        EventKind::TagChanged,
        EventKind::EffectApplied,
        EventKind::EffectResumed,
        EventKind::EffectRemoved,
    ];
    assert_eq!(
        story_of(&mut world, kinds),
        [
            "effect_applied 1",
            "tag_changed 1",
            "effect_removed 1 cancelled",
            "effect_removed 1 expired"
        ]
    );
    // Each of the two instances has answered its own end.
    assert_eq!([world.value(ward, "armor"), world.value(ward, "haste")], [0.0, 2.0]);
}

#[test]
fn equipping_an_item_again_resets_no_cooldown_or_charge() {
    let (mut world, unit) =
        one_unit("abilities.wand = { cooldown = 5, charges = { max = 2, recharge = 60 } }");
    let wand = world.id("wand");
    world.apply(Grant::new(unit, wand)).unwrap();
    world.apply(Activate::new(unit, wand)).unwrap();
    world.apply(Revoke::new(unit, wand)).unwrap();
    world.tick(2 * SECOND).unwrap();
    reload(&mut world);
    let heir = spawn_at(&mut world, "unit", 0.0);
    world.apply(RestoreState::new(heir, world.snapshot(unit).unwrap())).unwrap();
    for unit in [unit, heir] {
        assert_eq!(fault(world.apply(Activate::new(unit, wand))), "not_granted");
        world.apply(Grant::new(unit, wand)).unwrap();
        let state = world.entity(unit).unwrap().ability(wand).unwrap();
        assert_eq!(
            (state.cooldown, state.charges, state.recharge),
            (3 * SECOND, Some(1), Some(58 * SECOND))
        );
    }
}
