//! When units use their abilities, and how near they walk.

use maniple_scenario::{Battle, BattleOptions, Document, Format, Study};

/// A hero faces a post at 15 for twelve seconds, at ten ticks a second. `abilities` are the keys of its
/// abilities `a` and `b`, in that order.
fn range(abilities: &[&str], orders: &str) -> Battle {
    let names = &["a", "b"][..abilities.len()];
    let abilities = (names.iter().zip(abilities))
        .map(|(name, keys)| format!("abilities.{name} = {{ target_effects = ['hit'], {keys} }}\n"));
    let text = format!(
        "rate = 10
        attributes = {{ health = {{}}, mana = {{}}, haste = {{}} }}
        damage.blow.health = 'health'
        effects.hit.damage = {{ definition = 'blow', amount = 1 }}
        {}
        templates.hero = {{ position = true, abilities = {names:?}, attributes = {{ health = 1, mana = 3, haste = 4 }} }}
        templates.post = {{ position = true, attributes.health = 1000 }}
        battle.time_limit = 12
        [[battle.armies]]
        name = 'Hero'
        units = [{{ template = 'hero', count = 1 }}]
        {orders}
        [[battle.armies]]
        name = 'Post'
        units = [{{ template = 'post', count = 1 }}]
        formation.centre = [15, 0, 0]",
        String::from_iter(abilities),
    );
    let document = Document::parse("test", &text, Format::Toml).unwrap();
    Battle::from_document(&document, &BattleOptions::new()).unwrap()
}

const ATTACK: &str = "attack = { definition = 'blow', amount = 1 }";

/// The uses of `a`, of `b` and of the attack, in a fight in which the hero takes the first turn.
fn uses(battle: &Battle) -> [u64; 3] {
    let is_first = |&seed: &u64| battle.start(seed).unwrap().units().next().unwrap().army == 0;
    let result = Study::new(1, (0..).find(is_first).unwrap()).run(battle).unwrap();
    assert!(result.refusals.iter().all(|refusal| refusal.count == 0), "{:?}", result.refusals);
    ["a", "b", "blow"]
        .map(|name| result.damage.iter().find(|row| row.name == name).map_or(0, |row| row.uses))
}

#[test]
fn a_cooldown_of_one_turn_costs_one() {
    let timers = [
        "cooldown = 1",
        "cooldown = '4 / source.haste'",
        "shared_cooldown = { group = 'all', duration = 1 }",
        "charges = { max = 1, recharge = 1 }",
        "channel = { duration = 1, period = 1 }",
    ];
    for keys in timers {
        for turn in ["", "turn = 1", "turn = 0.5", "turn = 0.1"] {
            assert_eq!(uses(&range(&[keys], turn)), [12, 0, 0], "{keys} {turn}");
        }
    }
}

#[test]
fn a_cast_of_one_turn_costs_one() {
    // The last cast is still under way.
    assert_eq!(uses(&range(&["cast_time = 1"], "turn = 1")), [11, 0, 0]);
    assert_eq!(uses(&range(&["cast_time = 1.5"], "")), [7, 0, 0]);
    // The cooldown runs from the commit, and leaves a turn for the attack.
    assert_eq!(uses(&range(&["cast_time = 1, cooldown = 1"], ATTACK)), [6, 0, 6]);
}

#[test]
fn a_given_turn_holds_back_a_shorter_cooldown_and_rounds_up_a_longer_one() {
    assert_eq!(uses(&range(&["cooldown = 0.2"], &format!("turn = 1\n{ATTACK}"))), [12, 0, 0]);
    assert_eq!(uses(&range(&["cooldown = 1.5"], "turn = 1")), [6, 0, 0]);
}

#[test]
fn rounding_to_ticks_does_not_double_a_cooldown_of_one_turn() {
    // The cooldown lasts three ticks, and the turns come after two and three.
    assert_eq!(uses(&range(&["cooldown = 0.25"], "turn = 0.25")), [40, 0, 0]);
}

#[test]
fn with_no_turn_a_cooldown_under_a_second_is_honoured() {
    let timers = [
        ("cooldown = 0.5", 24),
        ("cooldown = 0.3", 40),
        ("cooldown = 0.1", 120),
        ("cooldown = '2 / source.haste'", 24),
        ("shared_cooldown = { group = 'all', duration = 0.4 }", 30),
    ];
    for (keys, count) in timers {
        assert_eq!(uses(&range(&[keys], ATTACK)), [count, 0, 12], "{keys}");
        assert_eq!(uses(&range(&[keys, "blocks = []"], ATTACK)), [count, 12, 0], "{keys}");
        assert_eq!(uses(&range(&["blocks = []", keys], "")), [12, count, 0], "{keys}");
    }
    assert_eq!(uses(&range(&["cooldown = 0.3, cast_time = 0.2"], "")), [24, 0, 0]);
}

#[test]
fn with_no_turn_a_longer_cooldown_is_honoured_and_takes_a_turn() {
    assert_eq!(uses(&range(&["cooldown = 1.5"], ATTACK)), [8, 0, 4]);
    assert_eq!(uses(&range(&["cooldown = 3"], ATTACK)), [4, 0, 8]);
}

#[test]
fn an_ability_that_is_about_to_be_ready_still_heeds_its_costs_and_its_group() {
    let dear = "cooldown = 1, costs = [{ attribute = 'mana', amount = 1 }]";
    assert_eq!(uses(&range(&[dear], ATTACK)), [3, 0, 9]);
    let shared = "shared_cooldown = { group = 'all', duration = 0.5 }";
    assert_eq!(uses(&range(&[&format!("{shared}, cooldown = 0.9"), shared], "")), [12, 12, 0]);
}

#[test]
fn a_hosts_tactics_get_only_the_turns() {
    let battle = range(&["cooldown = 0.5"], "").with_tactics(|turn| {
        assert_eq!(turn.unit().view().ticks() % 10, turn.army() as u64 * 5);
        turn.follow_orders();
    });
    assert_eq!(uses(&battle), [24, 0, 0]);
}

/// How far from the post the hero ends. It walks 1 in a turn.
fn distance(abilities: &[&str], orders: &str) -> f32 {
    let mut fight =
        range(abilities, &format!("turn = 0.1\nspeed = 10\n{orders}")).start(1).unwrap();
    fight.finish().unwrap();
    15.0 - fight.view().entity(fight.survivors(0)[0]).unwrap().position().unwrap()[0]
}

#[test]
fn an_archer_keeps_its_range_while_it_reloads() {
    let table = [
        ("range = 20, cooldown = 2", 15.0),
        ("cooldown = 2", 15.0),
        ("range = 10.5, cooldown = 2", 10.0),
        ("range = 'source.haste * 2 + 0.5', cooldown = 2", 8.0),
        ("range = 20, charges = { max = 1, recharge = 3 }", 15.0),
        ("range = 20, costs = [{ attribute = 'mana', amount = 1 }]", 15.0),
    ];
    for (keys, expected) in table {
        assert!((distance(&[keys], "") - expected).abs() < 1e-3, "{keys}");
    }
}

#[test]
fn a_unit_closes_in_for_what_it_can_use_sooner() {
    let bow = "range = 20, cooldown = 5";
    assert!(distance(&[bow], ATTACK) <= 1.0);
    assert!((distance(&[bow, "range = 3.5"], "") - 3.15).abs() < 1e-3);
    assert!(distance(&["range = 0.5"], "") <= 0.5, "a range under the usual reach");
    assert!(distance(&[bow], "reach = 2") <= 2.0, "the file's own reach stands");
    assert!(distance(&[bow], "sight = 5") <= 5.0, "it must see its target");
}

#[test]
fn a_healer_walks_to_its_ally_and_not_to_the_enemy() {
    let rules = "abilities.aid = { range = 2, cooldown = 3, target_effects = ['mended'] }
        templates.post = { position = true, attributes.health = 50 }
        templates.healer = { position = true, attributes.health = 99, abilities = ['aid'] }
        battle.tick_limit = 20";
    let allies = "speed = 1\nunits = [
        { template = 'healer', count = 1, abilities = [{ ability = 'aid', target = 'nearest_ally' }] },
        { template = 'post', count = 1, speed = 0, formation.centre = [-6, 0, 0] }]";
    let enemy = "units = [{ template = 'post', count = 1 }]\nformation.centre = [9, 0, 0]";
    let mut fight = crate::battles::read(rules, &[&[allies], &[enemy]]).unwrap().start(1).unwrap();
    fight.finish().unwrap();
    let healer = fight.units().find(|unit| unit.name == "healer").unwrap().entity;
    let x = fight.view().entity(healer).unwrap().position().unwrap()[0];
    assert!((-4.2..=-4.0).contains(&x), "{x}");
}
