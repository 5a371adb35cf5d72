//! Teams, formations, movement, targets, waves, victory and a host's tactics.

use maniple_phases::Damage;
use maniple_scenario::{Aim, Fight};

use crate::battles::{MAN, blow, finish, read, winner};

const WALKER: &str = "templates.walker = { attributes = { health = 100 }, position = true }";

fn walkers(groups: &[(u32, &str)]) -> String {
    let groups = groups.iter().map(|(x, keys)| {
        format!("{{ template = 'walker', count = 1, formation.centre = [{x}, 0, 0] {keys} }}")
    });
    format!("units = [{}]", groups.collect::<Vec<_>>().join(", "))
}

/// Each survivor's place along the first two axes and its health, in that order.
fn state(fight: &Fight, army: usize) -> Vec<[f32; 3]> {
    let units = fight.survivors(army).iter().map(|&unit| {
        let body = fight.view().get(unit).unwrap();
        let [x, y, _] = body.position().unwrap_or_default();
        [x, y, body.attribute(fight.health()).unwrap()]
    });
    let mut units: Vec<_> = units.collect();
    units.sort_by(|left, right| left.partial_cmp(right).unwrap());
    units
}

fn after(ticks: u32, armies: &[&[&str]]) -> Fight {
    let mut fight = read(WALKER, armies).unwrap().start(1).unwrap();
    (0..ticks).for_each(|_| _ = fight.step().unwrap());
    fight
}

#[test]
fn allies_never_hit_each_other_and_win_together() {
    let allied: &[&str] = &[MAN, &blow(10), "team = 'North'"];
    let fight = after(9, &[allied, &[MAN], allied]);
    let result = fight.result();
    assert_eq!(Vec::from_iter(result.armies.iter().map(|army| army.won)), [true, false, true]);
    assert_eq!((result.ticks, state(&fight, 0)[0][2], state(&fight, 2)[0][2]), (5, 100.0, 100.0));
}

#[test]
fn ranks_fill_their_box_evenly() {
    let ranks = "units = [{ template = 'walker', count = 4 }]
        formation = { centre = [10, 0, 0], size = [4, 4, 0], shape = 'ranks' }";
    let places = [[9.0, -1.0], [9.0, 1.0], [11.0, -1.0], [11.0, 1.0]].map(|[x, y]| [x, y, 100.0]);
    assert_eq!(state(&after(0, &[&[ranks, &blow(1)], &[MAN]]), 0), places);
}

#[test]
fn a_unit_walks_at_its_speed_and_strikes_only_within_its_reach() {
    let armies: &[&[&str]] =
        &[&[&walkers(&[(0, "")]), &blow(30), "speed = 4\nreach = 2"], &[&walkers(&[(10, "")])]];
    for (ticks, x, health) in [(1, 4.0, 100.0), (2, 8.0, 100.0), (3, 8.0, 70.0)] {
        let fight = after(ticks, armies);
        assert_eq!((state(&fight, 0)[0][0], state(&fight, 1)[0][2]), (x, health), "tick {ticks}");
    }
}

#[test]
fn a_target_is_the_nearest_or_the_weakest_in_sight() {
    let enemies =
        walkers(&[(1, ""), (5, ", attributes.health = 60"), (9, ", attributes.health = 40")]);
    for (orders, expected) in [
        ("target = 'nearest_enemy'", [90.0, 60.0, 40.0]),
        ("target = 'weakest_enemy'", [100.0, 60.0, 30.0]),
        ("target = 'weakest_enemy'\nsight = 6", [100.0, 50.0, 40.0]),
    ] {
        let fight = after(1, &[&[&walkers(&[(0, "")]), &blow(10), orders], &[&enemies]]);
        assert_eq!(
            Vec::from_iter(state(&fight, 1).iter().map(|unit| unit[2])),
            expected,
            "{orders}"
        );
    }
}

#[test]
fn an_army_that_awaits_a_wave_is_not_beaten() {
    let waves = "units = [{ template = 'man', count = 1 }, { template = 'man', count = 2, arrives = '5s' }]";
    let armies: &[&[&str]] = &[&[MAN, &blow(100)], &[waves]];
    assert_eq!([4, 5, 6].map(|ticks| after(ticks, armies).survivors(1).len()), [0, 2, 1]);
    let result = finish("", armies);
    assert_eq!((winner(&result), result.ticks), (Some("Red"), 7));
}

#[test]
fn an_army_is_beaten_at_its_breaking_point_or_with_its_vital_units() {
    let ten = "units = [{ template = 'man', count = 10 }]\nbreaks_at = 0.3";
    let result = finish("", &[&[MAN, &blow(100)], &[ten]]);
    assert_eq!((winner(&result), result.ticks, result.armies[1].survivors), (Some("Red"), 3, 7));

    let king = "units = [{ template = 'man', count = 9 }, \
        { template = 'man', count = 1, vital = true, attributes.health = 50 }]";
    let result = finish("", &[&[MAN, &blow(50), "target = 'weakest_enemy'"], &[king]]);
    assert_eq!((winner(&result), result.ticks, result.armies[1].survivors), (Some("Red"), 1, 9));
}

#[test]
fn a_defender_wins_by_holding_out_to_the_time_limit() {
    let result =
        finish("battle.time_limit = '3s'", &[&[MAN, &blow(1)], &[MAN, "wins_on_time = true"]]);
    assert_eq!((winner(&result), result.ticks), (Some("Blue"), 3));
}

#[test]
fn a_hosts_tactics_replace_the_orders() {
    let battle = read("", &[&[MAN, &blow(25)], &[MAN]]).unwrap();
    let definition = battle.ruleset().definitions().id("blow").unwrap();
    let battle = battle.with_tactics(move |turn| match turn.pick(Aim::Enemy) {
        Some(enemy) if turn.army() == 1 => {
            turn.output().queue(Damage::new(definition, enemy, 50.0))
        }
        _ => turn.follow_orders(),
    });
    let result = battle.start(1).unwrap().finish().unwrap();
    assert_eq!((winner(&result), result.ticks, result.hits), (Some("Blue"), 2, 4));
}
