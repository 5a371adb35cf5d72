//! A recharge and a limit on extension that are magnitudes.

use std::time::Duration;

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
tags = ["Never"]
attributes = { wait = {}, mana = {} }
templates.unit = { attributes = { wait = 4, mana = 9 }, abilities = ["dash", "blink", "gamble"] }

[effects]
picky = { requires = ["Never"] }
rage = { duration = 3, stacking = { extend = "target.wait" } }
needy = { duration = 3, stacking = { extend = { of = "param.most", scale = 2 } } }
luck = { duration = "1000 + d100", period = "d100 + 0", stacking = { extend = "1200 + d100" } }
die.changes = [{ attribute = "mana", op = "set", magnitude = "d100" }]

[abilities.dash]
charges = { max = 4, recharge = "source.wait" }

[abilities.blink]
charges = { max = 1, recharge = "source.mana" }
costs = [{ attribute = "mana", amount = 2 }]

[abilities.gamble]
cooldown = "d100"
shared_cooldown = { group = "all", duration = "100 + d100" }
charges = { max = 1, recharge = "d100" }
"#;

fn start() -> (World, Entity) {
    let mut world = world_of(RULES);
    let unit = world.spawn(world.id("unit")).unwrap();
    (world, unit)
}

/// Dashes once with each of these recharges.
fn dash(world: &mut World, unit: Entity, waits: &[f32]) {
    for &wait in waits {
        world.apply(world.setting(unit, "wait", wait)).unwrap();
        world.apply(world.activation(unit, "dash")).unwrap();
    }
}

/// A unit with one dash left. The others return at 4, 6 and 8 s.
fn winded() -> (World, Entity) {
    let (mut world, unit) = start();
    dash(&mut world, unit, &[4.0, 7.0, 2.0]);
    (world, unit)
}

fn state(world: &World, unit: Entity, ability: &str) -> AbilityState {
    world.entity(unit).unwrap().ability(world.id(ability)).unwrap()
}

/// After this many more seconds: the dashes that are left, and the seconds until the next returns.
fn after(world: &mut World, unit: Entity, seconds: u32) -> (u32, f64) {
    world.tick(seconds * SECOND).unwrap();
    let dash = state(world, unit, "dash");
    (dash.charges.unwrap(), dash.recharge.unwrap_or_default().as_secs_f64())
}

fn with_recharge(recharge: impl Into<Span>) -> AbilityDefinition {
    AbilityDefinition::new().with_charges(Charges::new(4, recharge))
}

fn reloaded(world: &World) -> World {
    let mut other = World::new(world.definitions().clone());
    other.load(&Save::from_bytes(world.save().unwrap().as_bytes()).unwrap()).unwrap();
    assert_eq!((other.diff(world), other.state_hash()), (None, world.state_hash()));
    other
}

fn time_left(world: &World, unit: Entity) -> Duration {
    world.entity(unit).unwrap().effects().next().unwrap().time_left.unwrap()
}

/// The first rolls of the unit in a fresh world.
fn first_rolls<const N: usize>() -> [u32; N] {
    let (mut world, unit) = start();
    [(); N].map(|()| {
        world.apply(world.effect("die", unit)).unwrap();
        world.value(unit, "mana") as u32
    })
}

#[test]
fn a_return_under_way_keeps_its_deadline_and_later_ones_take_the_latest_sample() {
    let (mut world, unit) = winded();
    world.apply(world.setting(unit, "wait", 100.0)).unwrap();
    let seen = [3, 1, 3, 1].map(|seconds| after(&mut world, unit, seconds));
    assert_eq!(seen, [(1, 1.0), (2, 2.0), (3, 1.0), (4, 0.0)]);
}

#[test]
fn a_new_sample_does_not_recount_the_past() {
    let (mut world, unit) = winded();
    assert_eq!(after(&mut world, unit, 7), (3, 1.0));
    dash(&mut world, unit, &[50.0]);
    assert_eq!([0, 1].map(|seconds| after(&mut world, unit, seconds)), [(2, 1.0), (3, 50.0)]);
}

#[test]
fn a_recharge_is_sampled_after_both_cooldowns_and_before_the_costs_are_paid() {
    let ((mut world, unit), [_, shared, recharge]) = (start(), first_rolls());
    for ability in ["gamble", "blink"] {
        world.apply(world.activation(unit, ability)).unwrap();
    }
    let gamble = state(&world, unit, "gamble");
    assert_eq!(gamble.cooldown, (100 + shared) * SECOND);
    assert_eq!(gamble.recharge, Some(recharge * SECOND));
    assert_eq!(state(&world, unit, "blink").recharge, Some(9 * SECOND));
}

#[test]
fn a_sampled_recharge_is_from_a_nanosecond_to_292_years() {
    let (mut world, unit) = start();
    dash(&mut world, unit, &[-5.0, f32::MAX]);
    assert_eq!(state(&world, unit, "dash").recharge, Some(Duration::from_nanos(1)));
    world.tick(Duration::from_nanos(1)).unwrap();
    let longest = Duration::from_nanos(i64::MAX as u64);
    assert_eq!(state(&reloaded(&world), unit, "dash").recharge, Some(longest));
}

#[test]
fn a_commit_that_fails_takes_its_sample_back() {
    let (mut world, unit) = winded();
    let picky = with_recharge(Magnitude::from("source.wait * 9")).with_self_effect("picky");
    let lacking = with_recharge(Magnitude::param("most"));
    for (ability, expected) in [(picky, "missing_tag"), (lacking, "missing_param")] {
        world.replace("dash", ability).unwrap();
        assert_eq!(fault(world.apply(world.activation(unit, "dash"))), expected);
    }
    assert_eq!(after(&mut world, unit, 4), (2, 2.0));
}

#[test]
fn saves_checkpoints_and_snapshots_keep_the_sample() {
    let (mut world, unit) = winded();
    assert_eq!(after(&mut reloaded(&world), unit, 4), (2, 2.0));

    let mut checkpoint = Checkpoint::new();
    world.checkpoint(&mut checkpoint).unwrap();
    dash(&mut world, unit, &[30.0]);
    world.restore(&checkpoint).unwrap();
    let text = serde_json::to_string(&world.snapshot(unit).unwrap()).unwrap();
    assert_eq!(after(&mut world, unit, 4), (2, 2.0));

    let mut snapshot: EntitySnapshot = serde_json::from_str(&text).unwrap();
    assert_eq!(snapshot.abilities["dash"].sampled_recharge_ns, 2_000_000_000);
    let heir = world.spawn(world.id("unit")).unwrap();
    world.queue(RestoreState::new(heir, snapshot.clone())).unwrap();
    assert_eq!(after(&mut reloaded(&world), heir, 4), (2, 2.0));

    snapshot.abilities.get_mut("dash").unwrap().sampled_recharge_ns = 1 << 63;
    assert_eq!(fault(world.apply(RestoreState::new(heir, snapshot))), "invalid_snapshot");
}

#[test]
fn a_save_with_a_sample_out_of_range_is_refused() {
    let (mut world, unit) = start();
    dash(&mut world, unit, &[0.0, f32::MAX]);
    let bytes = world.save().unwrap().as_bytes().to_vec();
    // Seven bits in a byte: 2³² + 2 for two charges with a sample, and then 2⁶³ − 1.
    let stored = [&[0x82, 0x80, 0x80, 0x80, 0x10][..], &[0xff; 8], &[0x7f]].concat();
    let start = bytes.windows(stored.len()).position(|window| window == stored).unwrap();
    // One charge, 2¹⁶ + 2 charges, an unknown mark, and a sample of 2⁶⁴ − 1.
    for (place, new) in [(0, &[0x81][..]), (2, &[0x84]), (4, &[0x30]), (13, &[0xff, 1])] {
        let mut bytes = bytes.clone();
        bytes.splice(start + place..=start + place, new.iter().copied());
        let refusal = world.load(&Save::reseal(bytes).unwrap()).unwrap_err().to_string();
        assert!(refusal.contains("a recharge is out of range"), "{refusal}");
    }
}

#[test]
fn the_hash_shows_a_sample_only_while_it_times_a_return() {
    type Ending = fn(&mut World, Entity);
    let same_first = [[4.0, 1.0], [4.0, 2.0]];
    let cases: [(_, Ending); 2] = [
        // At 5 s each has all its charges back.
        ([[3.0, 2.0], [1.0, 4.0]], |world, _| _ = world.tick(5 * SECOND).unwrap()),
        (same_first, |world, _| _ = world.replace("dash", with_recharge(SECOND)).unwrap()),
    ];
    for (waits, ending) in cases {
        let mut worlds = waits.map(|waits| {
            let (mut world, unit) = start();
            dash(&mut world, unit, &waits);
            world.apply(world.setting(unit, "wait", 0.0)).unwrap();
            (world, unit)
        });
        assert_ne!(worlds[0].0.state_hash(), worlds[1].0.state_hash());
        worlds.iter_mut().for_each(|(world, unit)| ending(world, *unit));
        assert_eq!(worlds[0].0.state_hash(), worlds[1].0.state_hash());
    }
}

#[test]
fn a_new_version_takes_the_sample_unless_it_is_constant() {
    for (recharge, next) in
        [(Span::from(Magnitude::source("mana")), 2.0), ((5 * SECOND).into(), 5.0)]
    {
        let (mut world, unit) = winded();
        world.replace("dash", with_recharge(recharge)).unwrap();
        assert_eq!(after(&mut world, unit, 4), (2, next));
    }
}

#[test]
fn charges_without_a_sample_return_together() {
    let (mut world, unit) = winded();
    world.replace("dash", with_recharge(5 * SECOND)).unwrap();
    for world in [&mut reloaded(&world), &mut world] {
        world.replace("dash", with_recharge(Magnitude::source("wait"))).unwrap();
        assert_eq!([3, 1].map(|seconds| after(world, unit, seconds)), [(1, 1.0), (4, 0.0)]);
    }
}

#[test]
fn a_cast_of_a_replaced_ability_counts_by_its_sample_after_a_load() {
    let (mut world, unit) = winded();
    let slow = with_recharge(Magnitude::source("wait")).with_cast_time(7 * SECOND);
    world.replace("dash", slow).unwrap();
    world.apply(world.activation(unit, "dash")).unwrap();
    world.replace("dash", with_recharge(100 * SECOND)).unwrap();
    // By the cast's own rule two are back at 7 s, when it spends one.
    for world in [&mut reloaded(&world), &mut world] {
        assert_eq!(after(world, unit, 7), (2, 1.0));
    }
}

#[test]
fn each_application_extends_up_to_its_own_sample_and_never_shortens() {
    let (mut world, unit) = start();
    // The limit does not bind the first. Then min(3 + 3, 5), min(5 + 3, 20), and no less than 8.
    for (most, expected) in [(1.0, 3), (5.0, 5), (20.0, 8), (2.0, 8), (f32::MAX, 11), (-1.0, 11)] {
        world.apply(world.setting(unit, "wait", most)).unwrap();
        world.apply(world.effect("rage", unit)).unwrap();
        assert_eq!(time_left(&reloaded(&world), unit), expected * SECOND);
    }
}

#[test]
fn a_limit_on_extension_is_sampled_after_the_period_even_for_a_new_instance() {
    let ((mut world, unit), [.., most]) = (start(), first_rolls::<6>());
    assert_eq!(fault(world.apply(world.effect("needy", unit))), "missing_param");
    for _ in 0..2 {
        world.apply(world.effect("luck", unit)).unwrap();
    }
    assert_eq!(time_left(&world, unit), (1200 + most) * SECOND);
}
