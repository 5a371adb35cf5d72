//! The files in `examples/scenarios` do what their comments say.

use std::collections::HashMap;
use std::sync::LazyLock;

use maniple::scenario::{Format, RunOptions, Scenario};
use maniple::*;
use serde_json::Value;

use crate::support::*;

const TYPED_ARMOR: &str = include_str!("../../examples/scenarios/typed-armor.toml");
const SHIELDS_FIRST: &str = include_str!("../../examples/scenarios/shields-first.toml");
const HORDE: &str = include_str!("../../examples/scenarios/horde.toml");

static HORDE_TRACE: LazyLock<Trace> = LazyLock::new(|| Trace::of(HORDE));

/// The lines of a file's trace, with the names that its steps gave in place of handles.
struct Trace(Vec<Value>);

impl Trace {
    fn of(file: &str) -> Self {
        let text = Scenario::parse(file, Format::Toml).unwrap().trace(RunOptions::new());
        let mut lines: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let spawns = file.split(r#"do = "spawn", name = ""#).skip(1);
        let mut names = spawns.map(|rest| rest.split('"').next().unwrap());
        let (mut known, mut name) = (HashMap::new(), names.next());
        for line in &mut lines {
            if line["event"] == "entity_spawned" {
                known.insert(line["entity"].clone(), name.unwrap());
            } else if line["do"] == "spawn" {
                name = names.next();
            }
            for party in ["entity", "source"] {
                if let Some(&name) = known.get(&line[party]) {
                    line[party] = name.into();
                }
            }
        }
        Self(lines)
    }

    /// One field of each `event` about `entity`.
    fn fields(&self, event: &str, entity: &str, field: &str) -> Vec<Value> {
        let lines = self.0.iter().filter(|line| line["event"] == event && line["entity"] == entity);
        lines.map(|line| line[field].clone()).collect()
    }

    fn wounds(&self, entity: &str) -> Vec<f64> {
        let wounds = self.fields("damage_applied", entity, "health_damage");
        wounds.iter().map(|wound| wound.as_f64().unwrap()).collect()
    }
}

fn scenario_world(file: &str) -> World {
    Scenario::parse(file, Format::Toml).unwrap().ruleset().world()
}

#[test]
fn typed_armor_scales_by_class_and_then_by_armor() {
    let trace = Trace::of(TYPED_ARMOR);
    assert_eq!(trace.wounds("scout"), [23.4375]);
    assert_eq!(trace.fields("damage_applied", "scout", "type"), ["Piercing"]);
    let [wound] = trace.wounds("cursed")[..] else { panic!("one hit") };
    assert!((wound - 100.0 * (2.0 - 0.94_f64.powi(5))).abs() < 1e-4, "{wound}");
    assert_eq!(format!("{wound:.2}"), "126.61");
}

#[test]
fn one_definition_serves_the_whole_type_matrix() {
    let mut world = scenario_world(TYPED_ARMOR);
    assert_eq!(world.definitions().ids::<DamageId>().len(), 1);
    for (attack, percents) in [
        ("Normal", [100, 150, 100, 70, 100, 100]),
        ("Piercing", [200, 75, 100, 35, 50, 150]),
        ("Siege", [100, 50, 100, 150, 50, 150]),
        ("Magic", [125, 75, 200, 35, 50, 100]),
        ("Chaos", [100; 6]),
        ("Hero", [100, 100, 100, 50, 100, 100]),
    ] {
        for (class, percent) in percents.into_iter().enumerate() {
            let unit = world.spawn(world.id("unit")).unwrap();
            world.apply(world.setting(unit, "armor_class", class as f32)).unwrap();
            let hit = world.hit("attack", unit, 100.0).with_damage_type(world.id(attack));
            assert_eq!(world.apply(hit).unwrap().health_damage, percent as f32, "{attack} {class}");
        }
    }
}

#[test]
fn shields_come_before_armor_and_armor_before_size() {
    let trace = Trace::of(SHIELDS_FIRST);
    assert_eq!(
        ["zealot", "lurker", "tank"].map(|unit| trace.wounds(unit)),
        [[4.5], [5.25], [2.25]]
    );
    assert_eq!(trace.fields("damage_applied", "zealot", "shield_damage"), [60.0]);
}

#[test]
fn the_floor_is_only_for_what_passes_the_shield() {
    let mut world = scenario_world(SHIELDS_FIRST);
    let unit = world.spawn(world.id("small")).unwrap();
    world.apply(world.setting(unit, "shield", 10.0)).unwrap();
    world.apply(world.setting(unit, "armor", 50.0)).unwrap();
    let wounds = [(); 2].map(|()| world.apply(world.hit("weapon", unit, 10.0)).unwrap());
    assert_eq!(wounds.map(|hit| hit.health_damage), [0.0, 0.5]);
}

#[test]
fn the_aura_hurts_enemies_in_range_at_each_pulse() {
    let trace = &*HORDE_TRACE;
    assert_eq!(trace.wounds("near_ghoul"), [5.0, 5.0]);
    assert_eq!(trace.fields("damage_applied", "near_ghoul", "tick"), [10, 20]);
    assert!(["far_ghoul", "squire", "paladin"].iter().all(|unit| trace.wounds(unit).is_empty()));
}

#[test]
fn the_arrow_pierces_two_stops_in_the_third_and_burns_all_three() {
    let trace = &*HORDE_TRACE;
    for zombie in ["zombie_1", "zombie_2", "zombie_3"] {
        assert_eq!(trace.wounds(zombie), [20.0, 2.0, 2.0, 2.0]);
        assert_eq!(trace.fields("damage_applied", zombie, "source"), ["ranger"; 4]);
    }
    assert_eq!(trace.fields("projectile_pierced", "zombie_2", "tick"), [21]);
    assert_eq!(trace.fields("projectile_finished", "zombie_3", "tick"), [22]);
    assert!(["zombie_4", "page", "ranger"].iter().all(|unit| trace.wounds(unit).is_empty()));
}

#[test]
fn lifesteal_returns_a_quarter_of_the_health_that_was_taken() {
    let trace = &*HORDE_TRACE;
    assert_eq!(trace.fields("damage_applied", "victim", "requested"), [40.0]);
    // Its health, and then its count of kills.
    assert_eq!(trace.fields("attribute_changed", "vampire", "new"), [50.0 + 24.0 / 4.0, 1.0]);
}

#[test]
fn thorns_do_not_answer_thorns() {
    let trace = &*HORDE_TRACE;
    assert_eq!([trace.wounds("bramble"), trace.wounds("knight")], [[10.0], [5.0]]);
    assert!(trace.0.iter().all(|line| line["event"] != "chain_cut"));
}

#[test]
fn an_immune_target_takes_the_hit_without_the_stun() {
    let trace = &*HORDE_TRACE;
    assert_eq!([trace.wounds("imp"), trace.wounds("boss")], [[15.0], [15.0]]);
    assert_eq!(trace.fields("effect_failed", "boss", "result"), ["immune"]);
    assert_eq!(trace.fields("ability_failed", "imp", "result"), ["blocked_tag"]);
    assert_eq!(trace.fields("damage_applied", "brawler", "source"), ["boss"]);
}

#[test]
fn double_attack_speed_halves_the_cooldown() {
    let trace = &*HORDE_TRACE;
    let attackers = trace.fields("damage_applied", "troll", "source");
    assert_eq!(attackers, ["berserker", "soldier", "berserker"]);
    assert_eq!(trace.fields("ability_failed", "soldier", "result"), ["on_cooldown"]);
}

#[test]
fn a_thousand_bombers_explode_in_a_chain_for_their_first_killer() {
    let trace = &*HORDE_TRACE;
    assert_eq!(trace.fields("entity_killed", "bomber", "source"), ["sapper"; 1000]);
    let effects = trace.fields("effect_executed", "bomber", "effect");
    let count = |name: &str| effects.iter().filter(|effect| **effect == name).count();
    assert_eq!(["blow", "explode", "blast"].map(count), [1, 1000, 999]);
    assert_eq!(trace.fields("entity_destroyed", "bomber", "tick").len(), 1000);
    assert_eq!(trace.fields("inspected", "sapper", "attributes")[0]["kills"], 1000.0);
    assert!(["sapper", "medic"].iter().all(|unit| trace.wounds(unit).is_empty()));
}

#[test]
fn a_blast_runs_down_a_line_of_bombers() {
    let mut world = scenario_world(&HORDE.replace("nearest = 1, ", ""));
    let mut spawn = |template, x: u16| {
        world.apply(Spawn::new(world.id(template)).with_position([2.5 * f32::from(x), 0.0, 0.0]))
    };
    let [sapper, medic] = [0, 500].map(|x| spawn("hero", x).unwrap());
    let bombers: Vec<_> = (0..1000).chain([1001]).map(|x| spawn("bomber", x).unwrap()).collect();
    world.apply(world.hit("hit", bombers[0], 10.0).with_source(sapper)).unwrap();
    assert_eq!(world.value(sapper, "kills"), 1000.0);
    assert_eq!([medic, bombers[1000]].map(|unit| world.value(unit, "health")), [100.0, 10.0]);
}

#[test]
fn the_examples_do_not_depend_on_threads() {
    for file in [TYPED_ARMOR, SHIELDS_FIRST, HORDE] {
        let scenario = Scenario::parse(file, Format::Toml).unwrap();
        let trace = |parallelism| scenario.trace(RunOptions::new().with_parallelism(parallelism));
        assert!(trace(Parallelism::Serial) == trace(Parallelism::Eager));
    }
}
