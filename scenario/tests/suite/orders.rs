//! Orders that differ from unit to unit: preferences, taunts, places in melee, distance and points.

use maniple_phases::Parallelism;
use maniple_scenario::{Battle, BattleOptions, Fight};

use crate::battles::{blow, read_whole};

const RULES: &str = "
    rate = 1
    tags = ['healer', 'archer', 'hunter']
    damage.blow.health = 'health'
    attributes.health = {}
    attributes.reload = { modifiable = true }
    attributes.range = {}
    attributes.threat = {}
    templates.walker = { attributes = { health = 100, reload = 1, range = 1, threat = 0 }, position = true }
    templates.healer = { extends = 'walker', tags = ['healer'] }
    templates.archer = { extends = 'walker', tags = ['archer'] }
    templates.hunter = { extends = 'walker', tags = ['hunter'] }
    templates.giant = { extends = 'walker', radius = 3 }
    templates.hasty = { extends = 'walker', attributes.reload = 4, abilities = ['hurry'] }
    abilities.hurry = { cooldown = 100, self_effects = ['haste'] }
    effects.haste = { duration = 100, modifiers = [{ attribute = 'reload', magnitude = -2 }] }
    templates.tank = { extends = 'walker', abilities = ['jeer'] }
    abilities.jeer = { cooldown = 100, target_effects = ['taunted'] }
    effects.taunted.duration = 2
    templates.mortar = { extends = 'walker', abilities = ['shell'] }
    abilities.shell = { aim = 'point', range = 20, min_range = 9, target_effects = ['burst'] }
    effects.burst.area = { radius = 1, effects = ['shard'] }
    effects.shard.changes = [{ attribute = 'health', magnitude = -7 }]
";

/// Each is a template, its place on the first axis, and more keys.
fn line(groups: &[(&str, i32, &str)]) -> String {
    let groups = groups.iter().map(|(template, x, keys)| {
        let count = if keys.contains("count") { "" } else { ", count = 1" };
        format!("{{ template = '{template}', formation.centre = [{x}, 0, 0] {count} {keys} }}")
    });
    format!("units = [{}]", groups.collect::<Vec<_>>().join(", "))
}

fn after(ticks: u32, ours: &[&str], theirs: &[&str]) -> Fight {
    let mut fight =
        read_whole(RULES, &[ours, theirs], &BattleOptions::new()).unwrap().start(1).unwrap();
    (0..ticks).for_each(|_| _ = fight.step().unwrap());
    fight
}

/// Each survivor's place on the first axis and its health, by place.
fn state(fight: &Fight, army: usize) -> Vec<[f32; 2]> {
    let mut units = Vec::from_iter(fight.survivors(army).iter().map(|&unit| {
        let body = fight.view().get(unit).unwrap();
        [body.position().unwrap()[0], body.attribute(fight.health()).unwrap()]
    }));
    units.sort_by(|left, right| left.partial_cmp(right).unwrap());
    units
}

fn healths(fight: &Fight, army: usize) -> Vec<f32> {
    state(fight, army).iter().map(|unit| unit[1]).collect()
}

#[test]
fn a_unit_takes_the_enemy_that_it_prefers_and_of_equals_the_one_that_its_target_says() {
    let enemies = line(&[
        ("walker", 1, ""),
        ("archer", 2, ""),
        ("archer", 3, ", attributes = { health = 50, threat = 9 }"),
        ("healer", 8, ""),
    ]);
    for (orders, hit) in [
        ("prefer = 'healer'", 3),
        ("prefer = ['healer', 'archer']\ntarget = 'nearest_enemy'", 3),
        ("prefer = ['healer', 'archer']\nreach = 5", 1),
        ("prefer = ['healer', 'archer']\nspeed = 1\nhold = true\nreach = 5", 1),
        ("prefer = 'archer'\ntarget = 'weakest_enemy'", 2),
        ("prefer = 'hunter'\ntarget = 'nearest_enemy'", 0),
        ("prefer = 'target.threat'", 2),
        ("prefer = '-target.threat'\ntarget = 'weakest_enemy'\nsight = 1.5", 0),
        ("prefer = '-abs(distance() - 2.1)'\ntarget = 'nearest_enemy'", 1),
        ("prefer = 'source.has(hunter) * target.has(healer)'", 3),
    ] {
        let fight = after(3, &[&line(&[("hunter", 0, "")]), &blow(10), orders], &[&enemies]);
        let mut expected = [100.0, 100.0, 50.0, 100.0];
        expected[hit] -= 30.0;
        assert_eq!(healths(&fight, 1), expected, "{orders}");
    }
}

#[test]
fn a_taunt_draws_the_attacks_for_as_long_as_it_lasts() {
    let enemies = line(&[("walker", 1, ""), ("tank", 5, "")]);
    let ours =
        [&line(&[("walker", 0, "")]), &blow(10), "target = 'nearest_enemy'\ntaunts = ['taunted']"];
    // It lands as the first tick ends, and expires in the third.
    assert_eq!(healths(&after(6, &ours, &[&enemies]), 1), [60.0, 80.0]);
}

#[test]
fn only_so_many_attack_one_target_and_the_next_steps_in_when_one_falls() {
    let mob = line(&[("walker", 0, ", count = 7")]);
    let pair = line(&[("walker", 1, ""), ("walker", 2, "")]);
    for (orders, left) in [
        ("max_attackers = 2", [80.0, 80.0]),
        ("max_attackers = 5\nreach = 3", [50.0, 80.0]),
        ("max_attackers = 'source.threat'\nreach = 3", [30.0, 100.0]),
        ("front = 3\nreach = 3", [70.0, 100.0]),
    ] {
        assert_eq!(healths(&after(1, &[&mob, &blow(10), orders], &[&pair]), 1), left, "{orders}");
    }
    // It kills one of them in each tick, and takes two hits in each while two are left.
    let ours = [&mob, &blow(1), "max_attackers = 2"];
    let fight = after(4, &ours, &[&line(&[("walker", 1, "")]), &blow(100)]);
    assert_eq!((fight.survivors(0).len(), healths(&fight, 1)), (3, vec![92.0]));
}

#[test]
fn a_unit_holds_its_ground_until_its_condition_lets_it_go() {
    let enemy = line(&[("walker", 10, "")]);
    for (hold, x) in [
        ("true", 0.0),
        ("false", 2.0),
        ("'range'", 0.0),
        ("'distance() > 9'", 0.0),
        ("'distance() > 11'", 2.0),
    ] {
        let ours = [&line(&[("walker", 0, "")]), &blow(1), "speed = 2", &format!("hold = {hold}")];
        assert_eq!(state(&after(1, &ours, &[&enemy]), 0)[0][0], x, "{hold}");
    }
}

#[test]
fn a_unit_shoots_and_backs_away_but_not_out_of_its_reach() {
    let enemy = line(&[("walker", 2, "")]);
    let ours = |attack: &str, ticks| {
        let orders = "speed = 2\nreach = 10\nkeep_distance = 50";
        let fight = after(ticks, &[&line(&[("archer", 0, "")]), attack, orders], &[&enemy]);
        (state(&fight, 0)[0][0], healths(&fight, 1)[0])
    };
    assert_eq!(
        [1, 3, 9].map(|ticks| ours(&blow(1), ticks)),
        [(-2.0, 99.0), (-6.0, 97.0), (-7.0, 91.0)]
    );
    assert_eq!(ours(&blow(1).replace('}', ", windup = 0.25 }"), 2), (-3.0, 98.0));
}

#[test]
fn a_gun_backs_out_of_its_minimum_range_and_fires() {
    let fight =
        after(3, &[&line(&[("mortar", 0, "")]), "speed = 4"], &[&line(&[("walker", 2, "")])]);
    assert_eq!((state(&fight, 0)[0][0], healths(&fight, 1)[0]), (-8.0, 93.0));
}

#[test]
fn an_ability_is_aimed_at_a_point_and_its_user_walks_into_range_of_it() {
    let enemies = line(&[("walker", 12, ""), ("walker", 30, "")]);
    let orders = "speed = 12\nabilities = [{ ability = 'shell', at = [30, 0, 0] }]";
    let fight = after(3, &[&line(&[("mortar", 0, "")]), orders], &[&enemies]);
    assert_eq!(healths(&fight, 1), [100.0, 86.0]);
}

#[test]
fn reach_is_between_the_edges_of_bodies() {
    let ours = [&line(&[("walker", 0, "")]), &blow(10), "reach = 'range'"];
    assert_eq!(healths(&after(1, &ours, &[&line(&[("giant", 4, "")])]), 1), [90.0]);
    assert_eq!(healths(&after(1, &ours, &[&line(&[("walker", 4, "")])]), 1), [100.0]);
}

#[test]
fn a_turn_follows_its_attribute() {
    let (enemy, ours) =
        (line(&[("walker", 1, "")]), |template| line(&[(template, 0, ", attributes.reload = 4")]));
    let left = |template| {
        healths(&after(12, &[&ours(template), &blow(1), "turn = 'reload'"], &[&enemy]), 1)[0]
    };
    // The hasty one spends its first turn on the haste, and attacks at 4, 6, 8 and 10 s.
    assert_eq!([left("walker"), left("hasty")], [97.0, 96.0]);
}

#[test]
fn an_attacks_amount_can_read_both_units_and_roll() {
    let attack = |amount: &str| blow(1).replace("amount = 1", &format!("amount = '{amount}'"));
    let (ours, enemy) =
        (line(&[("walker", 0, "")]), line(&[("archer", 1, ", attributes.health = 9000")]));
    let dealt =
        |amount, ticks| 9000.0 - healths(&after(ticks, &[&ours, &attack(amount)], &[&enemy]), 1)[0];
    assert_eq!(dealt("source.range + 4 * target.has(archer)", 2), 10.0);
    assert_eq!(dealt("source.range - 5", 2), 0.0);
    // 400 dice have a mean of 1,400 and a deviation of 34.
    assert!((dealt("1d6", 400) - 1400.0).abs() < 140.0);
}

#[test]
fn scaling_keeps_the_density_of_formations_and_the_ground_between_them() {
    let ranks = |x| {
        format!(
            "units = [{{ template = 'walker', count = 4 }}]
        formation = {{ centre = [{x}, 0, 0], size = [4, 4, 0], shape = 'ranks' }}"
        )
    };
    let options = BattleOptions::new().with_scale(4.0);
    let battle = read_whole(RULES, &[&[&ranks(-12), &blow(1)], &[&ranks(12)]], &options).unwrap();
    let fight = battle.start(1).unwrap();
    let mut rows =
        Vec::from_iter([0, 1].iter().flat_map(|&army| state(&fight, army)).map(|unit| unit[0]));
    rows.dedup();
    assert_eq!(rows, [-17.0, -15.0, -13.0, -11.0, 11.0, 13.0, 15.0, 17.0]);
}

#[test]
fn a_bad_order_is_refused_with_its_key() {
    let one = line(&[("walker", 0, "")]);
    for (order, key, words) in [
        ("reach = 'rang'", "reach", "range"),
        ("reach = 'target.range'", "reach", "has no target"),
        ("speed = '1d6'", "speed", "can roll"),
        ("speed = 'param.x'", "speed", "no parameters"),
        ("speed = 1\nkeep_distance = true", "keep_distance", "must be a number"),
        ("keep_distance = 3", "units", "needs a `speed`"),
        ("prefer = ['heeler']", "prefer", "healer"),
        ("taunts = ['shard']", "taunts", "needs a `duration`"),
        ("turn = 'threat'", "units", "shorter than one tick"),
        ("sight = 'threat'", "units", "must be above 0"),
        ("rank = '1 / source.threat'", "units", "fails for `walker`"),
        ("front = 0", "front", "must be above 0"),
        ("abilities = [{ ability = 'jeer', at = [0, 0, 0] }]", "at", "aim"),
    ] {
        let error = read_whole(RULES, &[&[&one, &blow(1), order], &[&one]], &BattleOptions::new())
            .unwrap_err()
            .to_string();
        assert!(error.contains(key) && error.contains(words), "{order}: {error}");
    }
}

#[test]
fn a_step_back_never_takes_a_unit_out_of_range_of_what_it_has_aimed_at() {
    let enemies = line(&[("walker", 1, ""), ("archer", 16, "")]);
    let orders = "speed = 12\nkeep_distance = 15\nprefer = 'archer'";
    let fight = after(1, &[&line(&[("mortar", 0, "")]), orders], &[&enemies]);
    assert_eq!((state(&fight, 0)[0][0], healths(&fight, 1)), (-2.0, vec![100.0, 93.0]));
}

#[test]
fn a_rosters_columns_give_its_rows_their_places_and_orders() {
    let rules = format!(
        "{RULES}[battle.rosters.all]\nfile = 'all.csv'\ntemplate = 'walker'
        attributes = {{ threat = 'Line', range = 'Range' }}"
    );
    let ours = "units = [{ roster = 'all', count = 2 }]\nrank = 'threat'\nreach = 'range'
        formation = { centre = [-3, 0, 0], size = [6, 0, 0], shape = 'ranks' }";
    let sheet = "Name,Line,Range\nBow,2,9\nGun,3,2\nPike,1,0";
    let options = BattleOptions::new().with_roster_contents("all", "all.csv", sheet);
    let armies: &[&[&str]] = &[&[ours, &blow(1)], &[&line(&[("walker", 0, "")])]];
    let mut fight = read_whole(&rules, armies, &options).unwrap().start(1).unwrap();
    fight.step().unwrap();
    let mut units = Vec::from_iter(fight.survivors(0).iter().map(|&unit| {
        (
            -fight.view().get(unit).unwrap().position().unwrap()[0] as u32,
            fight.unit(unit).unwrap().name,
        )
    }));
    units.sort();
    assert_eq!(
        Vec::from_iter(units.iter().map(|unit| unit.1)),
        ["Pike", "Pike", "Bow", "Bow", "Gun", "Gun"]
    );
    // The first pike and both bows reach it.
    assert_eq!(healths(&fight, 1), [97.0]);
}

#[test]
fn a_faster_enemy_catches_one_that_keeps_its_distance_and_a_slower_one_does_not() {
    let ours = [&line(&[("archer", 0, "")]), &blow(1), "speed = 2\nreach = 10\nkeep_distance = 8"];
    for (speed, is_hurt) in [(1.9, false), (2.5, true), (30.0, true)] {
        let theirs = [&line(&[("walker", 8, "")]), &blow(1), &*format!("speed = {speed}")];
        assert_eq!(healths(&after(30, &ours, &theirs), 0)[0] < 100.0, is_hurt, "{speed}");
    }
}

#[test]
fn places_in_melee_go_to_the_same_units_on_any_number_of_threads() {
    let battle = Battle::demo(&BattleOptions::new().with_scale(0.002)).unwrap();
    let [serial, shared] = [Parallelism::Serial, Parallelism::Eager].map(|parallelism| {
        let mut fight = battle.start(5).unwrap();
        fight.set_parallelism(parallelism);
        fight.finish().unwrap()
    });
    assert_eq!(serial, shared);
    assert!(serial.winner().is_some());
}

#[test]
fn one_that_keeps_its_distance_shoots_its_pursuer_while_its_favourite_is_far_away() {
    let orders = "speed = 2\nreach = 10\nkeep_distance = 8\nprefer = 'healer'";
    for (x, left) in [(5, 97.0), (13, 99.0)] {
        let enemies = line(&[("walker", x, ""), ("healer", 90, "")]);
        let fight = after(3, &[&line(&[("archer", 0, "")]), &blow(1), orders], &[&enemies]);
        assert_eq!(healths(&fight, 1), [left, 100.0]);
    }
}
