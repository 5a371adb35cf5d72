//! What formulas come to, and the rolls in them.

use maniple::*;

use crate::support::*;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A world with two units and the effect `work`, which sets `result` to `formula`.
fn working_out(formula: &str) -> (World, [Entity; 2]) {
    let mut world = world_of(&format!(
        r#"
        tags = ["Big.Very", "Small"]
        attributes = {{ result = {{}}, level = {{}}, "max-hp" = {{}} }}
        templates.unit = {{ attributes = {{ result = 0, level = 2, "max-hp" = 40 }}, tags = ["Big.Very"] }}
        tables.steps.values = [10, 20, 30]
        tables.matrix.rows = [[1, 2], [3, 4]]
        tables.curve.points = [[0, 1], [10, 0.5]]
        effects.work.changes = [{{ attribute = "result", op = "set", magnitude = "{formula}" }}]
        effects.spoil.changes = [{{ attribute = "result", magnitude = "d6 / 0" }}]
        "#
    ));
    world.log_events(EventKinds::NONE);
    let units = [(); 2].map(|()| world.spawn(world.id("unit")).unwrap());
    (world, units)
}

fn work(world: &mut World, unit: Entity) -> f32 {
    world.apply(world.effect("work", unit)).unwrap();
    world.value(unit, "result")
}

#[test]
fn formulas_come_to_what_the_manual_says() {
    for (formula, expected) in [
        ("10 - 4 - 3 + 2 * 6 / 4", 6.0),
        ("-(1 + 2) * -2 + 25e-1", 8.5),
        ("(1 + 1 == 2) + (1 != 1) + (2 <= 2) + (2 < 2) + (3 > 2) + (1 >= 2)", 3.0),
        ("TARGET.Level * target.'max-hp'", 80.0),
        ("target.has(Big) - target.has(Small)", 1.0),
        ("min(1, 2) + Max(3, 4) + abs(-5) + sqrt(9)", 13.0),
        ("floor(-1.5) * ceil(2.5)", -6.0),
        ("clamp(5, 9, 1)", 9.0),
        ("pow(2, 3.9) + pow(2, -2) + pow(0, 0)", 9.25),
        ("if(0, 1 / 0, 7)", 7.0),
        ("steps(-1) + steps(1.9) + steps(1e30)", 60.0),
        ("matrix(1, 0) * 10 + matrix(0, 5)", 32.0),
        ("curve(-1) + curve(5) + curve(11)", 2.25),
        ("5d1 + roll(-1, 6) + roll(2000, 0) + chance(1) + chance(0)", 1030.0),
    ] {
        let (mut world, [unit, _]) = working_out(formula);
        assert_eq!(work(&mut world, unit), expected, "{formula}");
    }
}

#[test]
fn a_formula_that_cannot_be_worked_out_names_the_cause() {
    for (formula, expected) in [
        ("min(1, 1 / 0)", "non_finite"),
        ("sqrt(-1)", "non_finite"),
        ("pow(10, 39)", "non_finite"),
        ("source.level", "source_required"),
        ("param.bonus", "missing_param"),
    ] {
        let (mut world, [unit, _]) = working_out(formula);
        assert_eq!(fault(world.apply(world.effect("work", unit))), expected, "{formula}");
    }
}

fn bits(seed: u64, roller: Entity, count: u64) -> u64 {
    let key = u64::from(roller.index()) << 32 | u64::from(roller.serial());
    mix(mix(mix(seed.wrapping_add(GOLDEN)) ^ key).wrapping_add(count.wrapping_mul(GOLDEN)))
}

#[test]
fn rolls_follow_the_documented_generator_whoever_else_rolls() {
    for seed in [0, 7, u64::MAX] {
        let (mut fractions, [other, unit]) = working_out("random()");
        let (mut dice, _) = working_out("2d20");
        for world in [&mut fractions, &mut dice] {
            world.apply(SetSeed::new(seed)).unwrap();
        }
        let die = |count| 1 + (((bits(seed, unit, count) >> 32) * 20) >> 32);
        for count in 0..20 {
            work(&mut fractions, other);
            let fraction = (bits(seed, unit, count) >> 40) as f32 / (1 << 24) as f32;
            assert_eq!(work(&mut fractions, unit), fraction);
            assert_eq!(work(&mut dice, unit), (die(2 * count) + die(2 * count + 1)) as f32);
        }
    }
}

#[test]
fn the_source_rolls_and_a_failure_leaves_its_rolls_spent() {
    let (mut world, [source, target]) = working_out("random()");
    assert_eq!(fault(world.apply(world.effect("spoil", source))), "non_finite");
    world.apply(world.effect("work", target).with_source(source)).unwrap();
    assert_eq!(world.value(target, "result"), (bits(0, source, 1) >> 40) as f32 / (1 << 24) as f32);
}

#[test]
fn dice_have_their_means_and_reach_their_ends() {
    const ROLLS: u16 = 10_000;
    for (formula, ends, mean, variance) in [
        ("d20", [1.0, 20.0], 10.5, 399.0 / 12.0),
        ("2d6 + 3", [5.0, 15.0], 10.0, 70.0 / 12.0),
        ("max(d4, d4)", [1.0, 4.0], 3.125, 55.0 / 64.0),
        ("chance(0.25)", [0.0, 1.0], 0.25, 3.0 / 16.0),
    ] {
        let (mut world, [unit, _]) = working_out(formula);
        let mut rolls: Vec<_> = (0..ROLLS).map(|_| work(&mut world, unit)).collect();
        rolls.sort_by(f32::total_cmp);
        assert_eq!([rolls[0], rolls[rolls.len() - 1]], ends, "{formula}");
        let error = rolls.iter().sum::<f32>() / f32::from(ROLLS) - mean;
        assert!(error.abs() < 4.0 * (variance / f32::from(ROLLS)).sqrt(), "{formula}: {error}");
    }
}

#[test]
fn a_hits_penetration_and_bypass_are_sampled_once_for_all_pulses() {
    let mut world = world_of(
        r#"
        attributes = { health = {}, shield = {}, armor = {}, edge = {} }
        templates.unit.attributes = { health = 100, shield = 100, armor = 10, edge = 6 }
        damage.cut = { health = "health", shield = "shield", mitigation = "flat", mitigation_attribute = "armor" }
        [effects.bleed]
        duration = 2
        period = 1
        damage = { definition = "cut", amount = 20, penetration = "source.edge", shield_bypass = "source.edge / 8" }
        "#,
    );
    let [source, target] = [(); 2].map(|()| world.spawn(world.id("unit")).unwrap());
    world.apply(world.effect("bleed", target).with_source(source)).unwrap();
    world.apply(world.setting(source, "edge", 0.0)).unwrap();
    world.tick(2 * SECOND).unwrap();
    // Each pulse does 20 - (10 - 6), and three quarters of that pass the shield.
    assert_eq!(["health", "shield"].map(|name| world.value(target, name)), [76.0, 92.0]);
}
