//! Orders that a host gives to single units.

use maniple_core::{Entity, EventKind, Fault};
use maniple_scenario::{BattleOptions, Fight, Order};

use crate::battles::{MAN, blow, read, read_with};

const RULES: &str = r#"
abilities.bolt = { range = 10, cooldown = "2s", target_effects = ["smitten"] }
templates.walker = { attributes = { health = 100 }, position = true }
templates.caster = { attributes = { health = 100 }, position = true, abilities = ["bolt"] }
"#;

/// A unit with a speed of 10 at the origin, and idle enemies at 1 and at 30.
fn duel(template: &str) -> (Fight, [Entity; 3]) {
    let own = format!("units = [{{ template = '{template}', count = 1, speed = 10 }}]");
    let at = |x| format!("{{ template = 'walker', count = 1, formation.centre = [{x}, 0, 0] }}");
    let others = format!("units = [{}, {}]", at(1), at(30));
    let fight = read(RULES, &[&[&own, &blow(7)], &[&others]]).unwrap().start(1).unwrap();
    let mut units = Vec::from_iter(fight.units().map(|unit| unit.entity));
    units.sort_by_key(|&unit| position(&fight, unit)[0] as i32);
    (fight, units.try_into().unwrap())
}

fn position(fight: &Fight, unit: Entity) -> [f32; 3] {
    fight.view().get(unit).unwrap().position().unwrap()
}

fn healths_after<const N: usize>(fight: &mut Fight, ticks: u32, units: [Entity; N]) -> [f32; N] {
    (0..ticks).for_each(|_| _ = fight.step().unwrap());
    units.map(|unit| fight.view().attribute(unit, fight.health()).unwrap())
}

#[test]
fn a_unit_walks_to_its_point_at_its_speed_and_waits_there() {
    let (mut fight, [own, near, _]) = duel("walker");
    fight.give_orders(&[(own, Order::Move([0.0, 25.0, 0.0]))]).unwrap();
    for y in [10.0, 20.0, 25.0, 25.0] {
        assert_eq!(healths_after(&mut fight, 1, [near]), [100.0]);
        assert_eq!(position(&fight, own), [0.0, y, 0.0]);
    }
}

#[test]
fn an_order_stands_until_another_replaces_it() {
    let (mut fight, [own, near, _]) = duel("walker");
    fight.give_orders(&[(own, Order::Wait)]).unwrap();
    assert_eq!(healths_after(&mut fight, 3, [near]), [100.0]);
    fight.give_orders(&[(own, Order::Usual)]).unwrap();
    assert_eq!(healths_after(&mut fight, 2, [near]), [86.0]);
}

#[test]
fn an_attack_passes_a_nearer_enemy_until_its_target_has_fallen() {
    let (mut fight, [own, near, far]) = duel("walker");
    fight.give_orders(&[(own, Order::Attack(far))]).unwrap();
    // Three turns of walking, and two blows.
    assert_eq!(healths_after(&mut fight, 5, [near, far]), [100.0, 86.0]);
    // Thirteen more blows, three turns back, and one blow.
    assert_eq!(healths_after(&mut fight, 17, [near, far]), [93.0, 0.0]);
    assert!(fight.can_obey(own, Order::Attack(near)) && !fight.can_obey(own, Order::Attack(far)));
}

#[test]
fn an_ordered_ability_waits_for_its_range_and_its_cooldown() {
    let (mut fight, [own, near, far]) = duel("caster");
    let order = Order::UseOn(fight.view().definitions().id("bolt").unwrap(), far);
    assert!(fight.can_obey(own, order) && !fight.can_obey(near, order));
    fight.give_orders(&[(own, order)]).unwrap();
    assert_eq!(healths_after(&mut fight, 2, [near, far]), [100.0, 100.0]);
    assert_eq!(healths_after(&mut fight, 1, [near, far]), [100.0, 70.0]);
    assert!(!fight.can_obey(own, order));
    assert_eq!(healths_after(&mut fight, 1, [near, far]), [100.0, 70.0]);
    assert_eq!(healths_after(&mut fight, 1, [near, far]), [100.0, 40.0]);
}

#[test]
fn one_bad_order_refuses_them_all() {
    let (mut fight, [own, near, far]) = duel("walker");
    let stranger = Entity::from_parts(99, 1).unwrap();
    for (bad, fault) in [
        ((stranger, Order::Wait), Fault::StaleSource),
        ((own, Order::Attack(stranger)), Fault::StaleTarget),
        ((near, Order::Attack(far)), Fault::OutOfRange),
        ((own, Order::Move([f32::NAN; 3])), Fault::NonFinite),
    ] {
        assert_eq!(fight.give_orders(&[(own, Order::Wait), bad]).unwrap_err().fault(), fault);
    }
    assert_eq!(healths_after(&mut fight, 1, [near]), [93.0]);
}

#[test]
fn a_fight_still_counts_its_hits_once_the_host_has_the_log() {
    let battle = read("", &[&[MAN, &blow(10)], &[MAN]]).unwrap();
    let mut fight = battle.start(1).unwrap();
    fight.step().unwrap();
    fight.release_log();
    fight.world_mut().log_events(EventKind::EntityKilled);
    assert_eq!(fight.finish().unwrap(), battle.start(1).unwrap().finish().unwrap());
    assert_eq!((fight.result().hits, fight.world_mut().drain_events().len()), (10, 1));
}

#[test]
fn true_and_false_set_a_flag_or_a_number() {
    let armies: [&[&str]; 2] = [&[MAN, &blow(0), "wins_on_time = false"], &[MAN]];
    let set = |options: BattleOptions, text: &str| options.with_setting(text.parse().unwrap());
    let options = ["battle.armies.Red.wins_on_time=True", "battle.armies.Red.attack.amount=TRUE"];
    let options = options.into_iter().fold(BattleOptions::new(), set);
    let battle = read_with("battle.tick_limit = 3", &armies, &options).unwrap();
    let result = battle.start(1).unwrap().finish().unwrap();
    assert!(result.armies[0].won && (result.armies[1].left - 0.97).abs() < 1e-6, "{result:?}");
}

#[test]
fn a_setting_keeps_every_digit_of_a_seed() {
    let seed_after = |text: &str| {
        let options = BattleOptions::new().with_setting(text.parse().unwrap());
        let armies: [&[&str]; 2] = [&[MAN, &blow(1)], &[MAN]];
        read_with("battle.seed = 9007199254740993", &armies, &options).unwrap().seed()
    };
    assert_eq!(seed_after("battle.seed=18446744073709551615"), u64::MAX);
    assert_eq!(seed_after("battle.seed+=2"), 9007199254740995);
}

#[test]
fn a_unit_does_not_expect_one_that_waits_to_meet_it_halfway() {
    let at = |x| {
        format!("units = [{{ template = 'walker', count = 1, formation.centre = [{x}, 0, 0] }}]")
    };
    let armies: [&[&str]; 2] = [&[&at(0), "speed = 10", &blow(7)], &[&at(10), "speed = 10"]];
    let mut fight = read(RULES, &armies).unwrap().start(1).unwrap();
    let other = fight.survivors(1)[0];
    fight.give_orders(&[(other, Order::Wait)]).unwrap();
    assert_eq!(healths_after(&mut fight, 2, [other]), [93.0]);
}

#[test]
fn an_order_for_a_ground_spell_needs_its_point() {
    let rules = "abilities.bomb.aim = 'point'";
    let mut fight = read(rules, &[&[MAN, &blow(1)], &[MAN]]).unwrap().start(1).unwrap();
    let (own, bomb) = (fight.survivors(0)[0], fight.view().definitions().id("bomb").unwrap());
    assert_eq!(
        fight.give_orders(&[(own, Order::Use(bomb))]).unwrap_err().fault(),
        Fault::TargetRequired
    );
    fight.give_orders(&[(own, Order::UseAt(bomb, [0.0; 3]))]).unwrap();
}
