//! Searches and turns in seeded battles, against a look at every unit.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use maniple_core::formula::motion::{length, offset};
use maniple_core::{ChangeOp, Entity};
use maniple_phases::{ChangeAttribute, Destroy, Parallelism};
use maniple_scenario::{Aim, Turn};

use crate::battles::{blow, read, winner};

const WALKER: &str = "templates.walker = { attributes = { health = 100 }, position = true }";

/// What the manual says that `aim` picks. In one wave, handles are in the order of deployment.
fn by_brute_force(turn: &Turn, aim: Aim, sight: f32) -> Option<Entity> {
    let (body, view) = (turn.unit(), turn.unit().view());
    let health = view.definitions().id("health").unwrap();
    let units: Vec<_> = match aim {
        Aim::NearestEnemy | Aim::WeakestEnemy => turn.enemies().collect(),
        _ => turn.allies().to_vec(),
    };
    let ranked = units.into_iter().filter_map(|unit| {
        let other = view.get(unit).unwrap();
        let distance = length(offset(body.position().unwrap(), other.position().unwrap()));
        let rank = match aim {
            Aim::NearestEnemy | Aim::NearestAlly if unit == body.entity() => return None,
            Aim::NearestEnemy | Aim::NearestAlly => distance,
            _ => other.attribute(health).unwrap(),
        };
        (distance <= sight).then_some((rank, unit.index(), unit))
    });
    ranked.min_by(|left, right| left.partial_cmp(right).unwrap()).map(|(.., unit)| unit)
}

#[test]
fn every_aim_picks_what_a_look_at_all_units_picks() {
    // One spot, a crowd, ranks with many equal distances, and a gap so wide that distances round alike.
    let layouts = [(0, 0, "scatter"), (0, 20, "scatter"), (6, 8, "ranks"), (900_000, 8, "scatter")];
    for (seed, (gap, size, shape)) in (0..).zip(layouts) {
        for sight in [3.0, f32::INFINITY] {
            let army = |side: i32| {
                let sight = if sight.is_finite() { "sight = 3" } else { "" };
                format!(
                    "units = [{{ template = 'walker', count = 40 }}]\nspeed = 2\n{sight}\n{}\n\
                     formation = {{ centre = [{}, 0, 0], size = [{size}, {size}, 0], shape = '{shape}' }}",
                    blow(30),
                    side * gap,
                )
            };
            let rules = format!("{WALKER}\nbattle.tick_limit = 12");
            let battle = read(&rules, &[&[&army(-1)], &[&army(1)], &[&army(0)]]).unwrap();
            let found = Arc::new(AtomicUsize::new(0));
            let counter = found.clone();
            let battle = battle.with_tactics(move |turn| {
                for aim in
                    [Aim::NearestEnemy, Aim::NearestAlly, Aim::WeakestEnemy, Aim::WeakestAlly]
                {
                    let picked = turn.pick(aim);
                    assert_eq!(picked, by_brute_force(turn, aim, sight), "{aim:?}");
                    counter.fetch_add(usize::from(picked.is_some()), Ordering::Relaxed);
                }
                turn.follow_orders();
            });
            let mut fight = battle.start(seed).unwrap();
            fight.set_parallelism([Parallelism::Serial, Parallelism::Eager][seed as usize % 2]);
            fight.finish().unwrap();
            assert!(found.load(Ordering::Relaxed) > 400);
        }
    }
}

#[test]
fn units_on_one_spot_find_the_nearest_of_those_that_surround_them() {
    let held = "units = [{ template = 'walker', count = 20 }]\ntarget = 'nearest_enemy'";
    let around = "units = [{ template = 'walker', count = 200 }]\nspeed = 100
        formation.size = [50, 50, 0]";
    let rules = format!("{WALKER}\nbattle.tick_limit = 5");
    let battle = read(&rules, &[&[held, &blow(10)], &[around]]).unwrap().with_tactics(|turn| {
        let expected = by_brute_force(turn, Aim::NearestEnemy, f32::INFINITY);
        assert_eq!(turn.pick(Aim::NearestEnemy), expected);
        turn.follow_orders();
    });
    // All 20 strike the same enemy, which falls in each tick.
    assert_eq!(battle.start(1).unwrap().finish().unwrap().armies[1].survivors, 195);
}

#[test]
fn thousands_seek_the_nearest_with_no_sight() {
    let seekers = "units = [{ template = 'walker', count = 2500 }]\ntarget = 'nearest_enemy'";
    let battle = read(WALKER, &[&[seekers, &blow(1)], &[seekers, &blow(1)]]).unwrap();
    let mut fight = battle.start(1).unwrap();
    fight.step().unwrap();
    // On one spot all pick the same enemy, the one with the first handle.
    assert_eq!([0, 1].map(|army| fight.survivors(army).len()), [2499; 2]);
}

#[test]
fn each_unit_acts_once_in_each_of_its_turns() {
    let groups = "units = [{ template = 'man', count = 7, turn = '3s' }, \
        { template = 'man', count = 5, turn = '2s' }, \
        { template = 'man', count = 6, turn = '3s', arrives = '4s' }]";
    let acted = Arc::new(Mutex::new(Vec::new()));
    let record = acted.clone();
    let battle = read("", &[&[groups, &blow(1)], &[groups]]).unwrap().with_tactics(move |turn| {
        record.lock().unwrap().push((turn.unit().entity(), turn.unit().view().ticks()));
    });
    let mut fight = battle.start(3).unwrap();
    (0..16).for_each(|_| _ = fight.step().unwrap());
    let acted = acted.lock().unwrap();
    let mut turns = BTreeSet::new();
    for unit in fight.units() {
        let ticks: Vec<_> =
            acted.iter().filter(|act| act.0 == unit.entity).map(|act| act.1).collect();
        // The first wave has 24 units and the second 12.
        let (arrival, place, wave) =
            if unit.number < 24 { (0, unit.number, 24) } else { (4, unit.number - 24, 12) };
        let turn = ticks[1] - ticks[0];
        let first = arrival + turn * place as u64 / wave;
        assert_eq!(ticks, Vec::from_iter((first..16).step_by(turn as usize)), "{unit:?}");
        turns.insert(turn);
    }
    assert_eq!(turns, BTreeSet::from([2, 3]));
}

#[test]
fn a_unit_falls_however_it_loses_its_health() {
    let rules = "effects.rot = { duration = '9s', period = '1s', \
        changes = [{ attribute = 'health', magnitude = -40 }] }
        abilities.rot = { cooldown = '100s', target_effects = ['rot'] }
        templates.witch = { attributes = { health = 100 }, abilities = ['rot'] }";
    let three = "units = [{ template = 'man', count = 3 }]";
    let witch = "units = [{ template = 'witch', count = 1 }]";
    let mut fight = read(rules, &[&[witch], &[three]]).unwrap().start(1).unwrap();
    let (men, health) = (fight.survivors(1).to_vec(), fight.health());
    fight.world_mut().apply(Destroy::new(men[0])).unwrap();
    fight.world_mut().apply(ChangeAttribute::new(men[2], health, ChangeOp::Set, 0.0)).unwrap();
    fight.step().unwrap();
    assert_eq!(fight.survivors(1), [men[1]]);

    let one = "units = [{ template = 'man', count = 1 }]";
    let result = read(rules, &[&[witch], &[one]]).unwrap().start(1).unwrap().finish().unwrap();
    // The rot is laid in tick 1, and its third pulse takes the last of 100.
    assert_eq!((winner(&result), result.ticks), (Some("Red"), 4));
}

#[test]
fn units_whose_health_is_a_shield_fall_when_it_breaks() {
    let rules = "battle.health = 'might'\ndamage.crack = { health = 'health', shield = 'might' }";
    let man = "units = [{ template = 'man', count = 1 }]";
    let crack = "attack = { definition = 'crack', amount = 2 }";
    let result = read(rules, &[&[man, crack], &[man]]).unwrap().start(1).unwrap().finish().unwrap();
    assert_eq!((winner(&result), result.ticks), (Some("Red"), 3));
}
