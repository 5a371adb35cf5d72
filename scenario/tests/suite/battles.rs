use std::time::Duration;

use maniple_core::Phase;
use maniple_phases::Parallelism;
use maniple_scenario::{Battle, BattleOptions, BattleResult, Document, Ending, FileError, Format};

/// One tick is one turn, and every unit has 100 health.
const RULES: &str = r#"
rate = 1
tags = ["stunned"]
attributes = { health = { min = 0 }, armor = {}, team = {}, might = {} }
damage.blow = { health = "health" }
damage.stab = { health = "health", mitigation = "flat", mitigation_attribute = "armor" }
effects.smitten = { damage = { definition = "blow", amount = 30 } }
effects.drained = { changes = [{ attribute = "health", magnitude = -50 }] }
effects.mended = { changes = [{ attribute = "health", magnitude = 7 }] }
effects.stun = { duration = "infinite", grants = ["stunned"], stacking = {} }
abilities.smite = { cooldown = "100s", target_effects = ["smitten"] }
abilities.slow_smite = { cast_time = "3s", target_effects = ["smitten"] }
abilities.drain = { target_effects = ["drained"] }
abilities.mend = { target_effects = ["mended"] }
abilities.daze = { blocks = ["stunned"], cooldown = "100s", target_effects = ["stun"] }
templates.man = { attributes = { health = 100, team = 0, might = 5 } }
templates.mage = { attributes = { health = 100 }, abilities = ["smite", "drain", "mend", "daze", "slow_smite"] }
"#;

pub const MAN: &str = r#"units = [{ template = "man", count = 1 }]"#;
pub const MAGE: &str = r#"units = [{ template = "mage", count = 1 }]"#;

pub fn blow(amount: u32) -> String {
    format!("attack = {{ definition = \"blow\", amount = {amount} }}")
}

pub fn read(extra: &str, armies: &[&[&str]]) -> Result<Battle, FileError> {
    read_with(extra, armies, &BattleOptions::new())
}

pub fn read_with(
    extra: &str,
    armies: &[&[&str]],
    options: &BattleOptions,
) -> Result<Battle, FileError> {
    read_whole(&format!("{RULES}{extra}"), armies, options)
}

pub fn read_whole(
    rules: &str,
    armies: &[&[&str]],
    options: &BattleOptions,
) -> Result<Battle, FileError> {
    let mut text = format!("{rules}\n");
    for (name, keys) in ["Red", "Blue", "Green"].iter().zip(armies) {
        text += &format!("[[battle.armies]]\nname = \"{name}\"\n{}\n", keys.join("\n"));
    }
    Battle::from_document(&Document::parse("test", &text, Format::Toml)?, options)
}

pub fn finish(extra: &str, armies: &[&[&str]]) -> BattleResult {
    read(extra, armies).unwrap().start(1).unwrap().finish().unwrap()
}

pub fn winner(result: &BattleResult) -> Option<&str> {
    result.winner().map(|army| army.name.as_str())
}

/// The health of each army's first survivor after `ticks`.
fn health_after(ticks: u32, armies: &[&[&str]]) -> Vec<Option<f32>> {
    let battle = read("", armies).unwrap();
    let health = battle.ruleset().definitions().id("health").unwrap();
    let mut fight = battle.start(1).unwrap();
    for _ in 0..ticks {
        fight.step().unwrap();
    }
    let of = |army| Some(fight.view().attribute(*fight.survivors(army).first()?, health).unwrap());
    (0..armies.len()).map(of).collect()
}

#[test]
fn the_harder_hitter_wins_after_health_over_damage_turns() {
    let result = finish("", &[&[MAN, &blow(10)], &[MAN, &blow(25)]]);
    assert_eq!((winner(&result), result.ticks, result.hits), (Some("Blue"), 4, 8));
    assert_eq!(result.duration, Duration::from_secs(4));
    let survivors: Vec<_> = result.armies.iter().map(|army| army.survivors).collect();
    assert_eq!(survivors, [0, 1]);
}

#[test]
fn attacks_of_one_tick_all_land_so_equals_draw() {
    let result = finish("", &[&[MAN, &blow(50)], &[MAN, &blow(50)]]);
    assert_eq!((result.ending, result.ticks), (Some(Ending::Draw), 2));
}

#[test]
fn a_stalemate_times_out_and_then_steps_do_nothing() {
    let battle = read("battle.tick_limit = 5", &[&[MAN, &blow(0)], &[MAN]]).unwrap();
    let mut fight = battle.start(1).unwrap();
    let result = fight.finish().unwrap();
    assert_eq!((result.ending, result.ticks), (Some(Ending::TimeOut), 5));
    assert!(fight.step().unwrap().is_none());
    assert_eq!(fight.result(), result);
}

#[test]
fn turns_that_are_no_whole_number_of_ticks_do_not_drift() {
    let left = health_after(30, &[&[MAN, &blow(1), "turn = 1.5"], &[MAN]]);
    assert_eq!(left, [Some(100.0), Some(80.0)]);
}

#[test]
fn a_group_overrides_its_army_and_an_attack_reads_attributes() {
    let army = "attributes = { might = 1 }\nturn = 50";
    let units = r#"units = [{ template = "man", count = 1, turn = 1, attributes = { might = 3 },
        attack = { definition = "blow", amount = "might", hits = "might" } }]"#;
    assert_eq!(health_after(2, &[&[army, &blow(99), units], &[MAN]])[1], Some(100.0 - 2.0 * 9.0));
}

#[test]
fn a_turn_goes_to_the_first_usable_ability_and_else_to_the_attack() {
    let ranked = [MAGE, r#"abilities = ["smite", "drain"]"#, &blow(1)];
    assert_eq!(health_after(2, &[&ranked, &[MAN]])[1], Some(100.0 - 30.0 - 50.0));
    let one = [MAGE, r#"abilities = ["smite"]"#, &blow(1)];
    assert_eq!(health_after(3, &[&one, &[MAN]])[1], Some(100.0 - 30.0 - 2.0));
    assert_eq!(health_after(2, &[&[MAGE], &[MAN]])[1], Some(20.0), "the template's order");
}

#[test]
fn abilities_aimed_at_allies_or_self_never_reach_an_enemy() {
    for target in ["ally", "self"] {
        let list = format!("abilities = [{{ ability = \"mend\", target = \"{target}\" }}]");
        let left = health_after(3, &[&[MAN], &[MAGE, &list], &[MAN]]);
        assert_eq!(left, [Some(100.0), Some(121.0), Some(100.0)]);
    }
}

#[test]
fn an_attack_reaches_every_enemy_army_and_never_its_own() {
    let left = health_after(40, &[&[MAN], &[MAN, &blow(1)], &[MAN]]);
    let [red, blue, green] = [0, 1, 2].map(|army| left[army].unwrap());
    assert_eq!((blue, red + green), (100.0, 160.0));
    assert!(red < 100.0 && green < 100.0);
}

#[test]
fn a_blocking_tag_stops_the_attack() {
    let attack = r#"attack = { definition = "blow", amount = 10, blocks = ["stunned"] }"#;
    assert_eq!(
        health_after(5, &[&[MAGE, r#"abilities = ["daze"]"#], &[MAN, attack]])[0],
        Some(90.0)
    );
}

#[test]
fn a_unit_that_is_drained_without_a_kill_falls() {
    let result = finish("", &[&[MAGE, r#"abilities = ["drain"]"#], &[MAN]]);
    assert_eq!((winner(&result), result.ticks, result.hits), (Some("Red"), 2, 0));
}

#[test]
fn a_kept_corpse_finishes_no_cast() {
    let caster = [MAGE, r#"abilities = ["slow_smite"]"#, "attributes = { health = 2 }"];
    let killer = [MAN, r#"attack = { definition = "blow", amount = 1, hits = 8 }"#];
    let battle = read("", &[&caster, &killer, &[MAN, "attributes = { health = 1e6 }"]]).unwrap();
    let mut deaths_in_mid_cast = 0;
    for seed in 0..200 {
        let mut fight = battle.start(seed).unwrap();
        let mage = fight.survivors(0)[0];
        while !fight.survivors(0).is_empty() {
            deaths_in_mid_cast +=
                u32::from(fight.view().entity(mage).unwrap().lifecycle().is_some());
            fight.step().unwrap();
        }
        assert!(fight.view().entity(mage).unwrap().lifecycle().is_none());
    }
    assert!(deaths_in_mid_cast > 0);
}

#[test]
fn the_files_policies_apply() {
    let truce = r#"battle.tick_limit = 3
        policies = [{ id = "truce", reason = "same team", deny_if_same = "team" }]"#;
    assert_eq!(finish(truce, &[&[MAN, &blow(50)], &[MAN]]).hits, 0);
    assert_eq!(finish(truce, &[&[MAN, &blow(50), "attributes = { team = 1 }"], &[MAN]]).hits, 2);
}

#[test]
fn the_first_army_gains_nothing_where_the_lower_handle_always_wins() {
    let attack = r#"attack = { definition = "blow", amount = 100, blocks = ["stunned"] }"#;
    let duellist: &[&str] = &[MAGE, r#"abilities = ["daze"]"#, attack];
    let battle = read("", &[duellist, duellist]).unwrap();
    let results: Vec<_> =
        (0..400).map(|seed| battle.start(seed).unwrap().finish().unwrap()).collect();
    assert!(results.iter().all(|result| result.winner().is_some()));
    let red = results.iter().filter(|result| winner(result) == Some("Red")).count();
    // Three standard deviations of 400 fair tosses.
    assert!(red.abs_diff(200) <= 30, "{red}");
}

#[test]
fn the_demo_has_200_000_units_and_uses_every_system() {
    assert_eq!(Battle::demo(&BattleOptions::new()).unwrap().units(), 200_000);
    let battle = Battle::demo(&BattleOptions::new().with_scale(0.002)).unwrap();
    let mut fight = battle.start(battle.seed()).unwrap();
    let mut unused = vec![
        Phase::PersistentEffects,
        Phase::ProjectileImpacts,
        Phase::Damage,
        Phase::DeathHandling,
        Phase::AbilityLifecycles,
        Phase::AbilityRequests,
    ];
    let mut effects = std::collections::BTreeSet::new();
    while let Some(report) = fight.step().unwrap() {
        unused.retain(|&phase| report.operations(phase) == 0);
        for &entity in fight.survivors(0) {
            let held = fight.view().entity(entity).unwrap().effects();
            effects.extend(held.map(|held| battle.ruleset().definitions().name(held.effect)));
        }
    }
    assert_eq!(unused, []);
    assert_eq!(Vec::from_iter(effects), ["poison", "rallied", "stun"]);
    assert!(fight.result().winner().is_some());
}

#[test]
fn the_result_follows_the_seed_and_not_the_threads() {
    let battle = Battle::demo(&BattleOptions::new().with_scale(0.002)).unwrap();
    let run = |seed, parallelism| {
        let mut fight = battle.start(seed).unwrap();
        fight.set_parallelism(parallelism);
        fight.finish().unwrap()
    };
    let serial = run(1, Parallelism::Serial);
    assert_eq!(run(1, Parallelism::Eager), serial);
    assert_ne!(run(2, Parallelism::Serial).state_hash, serial.state_hash);
}

#[test]
fn a_bad_army_is_refused_with_its_key_and_cause() {
    let attack = |rest: &str| format!("{MAN}\nattack = {{ {rest} }}");
    let table = [
        (
            r#"units = [{ template = "mann", count = 1 }]"#.to_owned(),
            "template: unknown template `mann`; did you mean `man`?",
        ),
        (r#"units = [{ template = "man" }]"#.to_owned(), "units.0: missing key `count`"),
        (r#"units = [{ template = "man", cont = 1 }]"#.to_owned(), "did you mean `count`?"),
        (
            r#"units = [{ template = "man", count = -1 }]"#.to_owned(),
            "count: expected a whole number",
        ),
        (r#"units = [{ template = "man", count = 0 }]"#.to_owned(), "units: the army has no units"),
        (
            r#"units = [{ template = "man", count = 9e18 }]"#.to_owned(),
            "count: too many units in a battle: the limit is 16777216",
        ),
        (r#"units = [{ count = 1 }]"#.to_owned(), "give either `template` or `roster`"),
        (r#"units = [{ roster = "levy" }]"#.to_owned(), "there is no [battle.rosters.levy]"),
        (format!("{MAN}\nturn = 0.5"), "turn: is shorter than one tick"),
        (format!("{MAN}\nturn = \"infinite\""), "turn: cannot be infinite"),
        (format!("{MAN}\nabilities = [\"smite\"]"), "abilities.0: no unit here has `smite`"),
        (format!("{MAN}\nattributes = {{ armor = 1 }}"), "`man` lacks the attribute `armor`"),
        (format!("{MAN}\nformation = {{ size = [1, -1, 0] }}"), "size: cannot be negative"),
        (MAN.to_owned(), "no unit has an `attack` or an ability"),
        (attack(r#"definition = "blwo", amount = 1"#), "did you mean `blow`?"),
        (attack(r#"definition = "blow", amount = inf"#), "amount: must be a finite number"),
        (attack(r#"definition = "blow", amount = "armor""#), "which its attack reads"),
        (attack(r#"definition = "stab", amount = 1"#), "which `stab` needs of its target"),
        (
            attack(r#"definition = "blow", amount = 1, hits = 1e9"#),
            "hits: must be a whole number from 0 to 256",
        ),
        (
            attack(r#"definition = "blow", amount = 1, hits = 2"#)
                .replace("count = 1", "count = 1e6"),
            "about 2000000 hits in each tick",
        ),
    ];
    for (army, expected) in table {
        let error = read("", &[&[&army], &[MAN]]).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(error.line().is_some(), "{error}");
    }
    let alone = read("", &[&[MAN, &blow(1)]]).unwrap_err();
    assert!(alone.to_string().contains("at least two armies"), "{alone}");
}
