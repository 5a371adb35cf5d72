//! Rounding decides nothing, on large values or at the last crumb.

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    attributes = { health = { min = 0 }, shield = { min = 0 }, mana = {} }
    damage.plain.health = "health"
    damage.shielded = { health = "health", shield = "shield" }
    damage.staged = { health = "health", stages = [{ op = "absorb", pool = "shield" }] }
    templates.boss = { attributes = { health = 1e9, shield = 1e9, mana = 1e9 }, abilities = ["spell"] }
    templates.imp = { attributes = { health = 1, shield = 0, mana = 1 }, abilities = ["spark"] }
    effects.rot = { duration = 1000, period = 1, changes = [{ attribute = "health", magnitude = -25 }] }
    effects.nibble = { duration = 5, period = 1, changes = [{ attribute = "health", magnitude = -0.2 }] }
    abilities.spell.costs = [{ attribute = "mana", amount = 25 }]
    abilities.spark.costs = [{ attribute = "mana", amount = 0.1 }]
"#;

fn with(template: &str) -> (World, Entity) {
    let mut world = world_of(RULES);
    // Without changes in the log, hits and pulses can run in bulk.
    world.log_events([EventKind::DamageApplied, EventKind::EntityKilled]);
    let unit = world.spawn(world.id(template)).unwrap();
    (world, unit)
}

#[test]
fn no_hit_is_lost_or_inflated_on_a_large_health_or_shield() {
    for (definition, pool) in [("plain", "health"), ("shielded", "shield"), ("staged", "shield")] {
        for amount in [25.0, 40.0] {
            let (mut world, boss) = with("boss");
            for _ in 0..2 {
                (0..500)
                    .for_each(|_| _ = world.queue(world.hit(definition, boss, amount)).unwrap());
                world.tick(SECOND).unwrap();
                reload(&mut world);
            }
            assert_eq!(world.value(boss, pool), 1e9 - 1000.0 * amount, "{definition}");
            assert!(
                hits_of(&mut world)
                    .iter()
                    .all(|hit| hit.health_damage + hit.shield_damage == amount)
            );
        }
    }
}

#[test]
fn no_pulse_heal_or_cost_is_lost_on_a_large_value() {
    let (mut world, boss) = with("boss");
    world.apply(world.effect("rot", boss)).unwrap();
    for _ in 0..1000 {
        world.queue(ChangeAttribute::new(boss, world.id("shield"), ChangeOp::Add, 25.0)).unwrap();
        world.queue(world.activation(boss, "spell")).unwrap();
        world.tick(SECOND).unwrap();
    }
    assert_eq!(
        ["health", "shield", "mana"].map(|name| world.value(boss, name)),
        [1e9 - 25e3, 1e9 + 25e3, 1e9 - 25e3]
    );
}

#[test]
fn a_refusal_takes_back_its_remainder() {
    let mut world = world_of(&format!(
        "{RULES}effects.botch.changes = [{{ attribute = 'health', magnitude = -25 }}, {{ attribute = 'mana', op = 'multiply', magnitude = 1e38 }}]"
    ));
    let boss = world.spawn(world.id("boss")).unwrap();
    let hash = world.state_hash();
    assert_eq!(
        (fault(world.apply(world.effect("botch", boss))), world.state_hash()),
        ("non_finite", hash)
    );
}

#[test]
fn five_fifths_kill_as_hits_and_as_pulses() {
    let (mut world, imp) = with("imp");
    let other = world.spawn(world.id("imp")).unwrap();
    world.apply(world.effect("nibble", other)).unwrap();
    (0..5).for_each(|_| _ = world.queue(world.hit("plain", imp, 0.2)).unwrap());
    (0..5).for_each(|_| _ = world.tick(SECOND).unwrap());
    assert_eq!(
        story_of(&mut world, EventKind::EntityKilled),
        ["entity_killed 0", "entity_killed 1"]
    );
}

#[test]
fn a_whole_point_survives_a_hit_of_a_million() {
    let (mut world, imp) = with("imp");
    world.apply(world.setting(imp, "health", 1_000_001.0)).unwrap();
    assert_eq!(world.apply(world.hit("plain", imp, 1e6)).unwrap().health_after, 1.0);
}

#[test]
fn ten_tenths_can_be_paid_and_leave_no_debt() {
    let (mut world, imp) = with("imp");
    (0..10).for_each(|_| _ = world.apply(world.activation(imp, "spark")).unwrap());
    assert_eq!(
        (world.value(imp, "mana"), fault(world.apply(world.activation(imp, "spark")))),
        (0.0, "insufficient")
    );
}

#[test]
fn loading_clamps_and_recomputes_under_edited_bounds() {
    let rules = |most: u32, least: u32| {
        let text = format!(
            r#"attributes.might = {{ modifiable = true, max = {most} }}
            attributes.most = {{ modifiable = true }}
            attributes.health = {{ max = "most" }}
            attributes.mana = {{ min = {least} }}
            effects.bless = {{ duration = 9, modifiers = [{{ attribute = "might", magnitude = 30 }}] }}
            effects.bulk = {{ duration = 9, modifiers = [{{ attribute = "most", magnitude = "2 * target.might", live = true }}] }}
            templates.unit = {{ attributes = {{ might = 20, most = 0, health = 80, mana = 1 }}, effects = ["bless", "bulk"] }}"#
        );
        World::new(parse_definitions(&text, Format::Toml).unwrap())
    };
    let mut world = rules(40, 0);
    let unit = world.spawn(world.id("unit")).unwrap();
    for ((most, least), expected) in
        [((10, 5), [10.0, 20.0, 20.0, 5.0]), ((99, 0), [50.0, 100.0, 80.0, 1.0])]
    {
        let mut edited = rules(most, least);
        edited.load(&world.save().unwrap()).unwrap();
        assert_eq!(
            ["might", "most", "health", "mana"].map(|name| edited.value(unit, name)),
            expected
        );
    }
}

/// An `f32` has steps of 1/16 just inside ±2²⁰, and of 1/8 outside.
const AT_THE_EDGE: &str = r#"
    attributes = { gold = {}, credit.min = -2e6, reserve.min = 1048575 }
    templates.bank.attributes = { gold = 1048576, credit = -1048575.9375, reserve = 1048576 }
    templates.bank.abilities = ["spend"]
    effects.interest = { duration = 4, period = 1, changes = [{ attribute = "gold", magnitude = 0.03125 }] }
    damage.fine = { health = "credit", life = false }
    abilities.spend.costs = [{ attribute = "reserve", amount = "param.sum" }]
"#;

fn pay(world: &mut World, bank: Entity, sum: f32) -> Result<(), Error> {
    let context = Context::new().with_param(world.id("sum"), sum);
    world.apply(world.activation(bank, "spend").with_context(context)).map(drop)
}

#[test]
fn small_pulses_add_up_on_a_value_of_exactly_2_to_the_20() {
    let mut world = world_of(AT_THE_EDGE);
    world.log_events(EventKinds::NONE);
    let banks = [(); 8].map(|()| world.spawn(world.id("bank")).unwrap());
    banks.iter().for_each(|&bank| _ = world.apply(world.effect("interest", bank)).unwrap());
    (0..4).for_each(|_| _ = world.tick(SECOND).unwrap());
    assert_eq!(banks.map(|bank| f64::from(world.value(bank, "gold"))), [1_048_576.125; 8]);
}

#[test]
fn a_value_that_falls_to_exactly_minus_2_to_the_20_keeps_its_remainder() {
    let mut world = world_of(AT_THE_EDGE);
    let bank = world.spawn(world.id("bank")).unwrap();
    // It is 1/32 past the edge, and then 5/64, which is nearer to the next step.
    for (amount, left) in [(6.0 / 64.0, -1_048_576.0), (3.0 / 64.0, -1_048_576.125)] {
        world.apply(world.hit("fine", bank, amount)).unwrap();
        assert_eq!(f64::from(world.value(bank, "credit")), left);
    }
}

#[test]
fn a_value_that_only_reads_as_2_to_the_20_cannot_pay_what_its_remainder_lacks() {
    let mut world = world_of(AT_THE_EDGE);
    let bank = world.spawn(world.id("bank")).unwrap();
    pay(&mut world, bank, 1.0 / 64.0).unwrap();
    assert_eq!(world.value(bank, "reserve"), 1_048_576.0);
    assert_eq!(fault(pay(&mut world, bank, 1.0)), "insufficient");
    pay(&mut world, bank, 63.0 / 64.0).unwrap();
}
