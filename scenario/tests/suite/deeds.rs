//! What each kind of unit dealt, took and healed; hit rates; and margins.

use maniple_scenario::{Battle, DeedCounter, Deeds, Measure, Study, StudyResult};

use crate::battles::{MAGE, MAN, blow, finish, read};

fn study(runs: u64, rules: &str, armies: &[&[&str]]) -> StudyResult {
    Study::new(runs, 1).run(&read(rules, armies).unwrap()).unwrap()
}

fn deeds(result: &StudyResult, army: usize) -> &Deeds {
    &result.armies[army].templates[0].deeds
}

/// Red is one unit with the ability `act`, and Blue is `men` that outlast the battle's 40 ticks.
fn against_dummies(rules: &str, men: u32) -> StudyResult {
    let rules = format!(
        "{rules}
        templates.actor = {{ attributes.health = 1, abilities = ['act'], position = true }}
        templates.dummy = {{ attributes.health = 9999, position = true }}
        battle.tick_limit = 40"
    );
    let dummies =
        format!("units = [{{ template = 'dummy', count = {men} }}]\nformation.centre = [9, 0, 0]");
    study(50, &rules, &[&["units = [{ template = 'actor', count = 1 }]"], &[&dummies]])
}

#[test]
fn a_drain_is_damage_of_its_ability_and_its_kill_is_a_kill() {
    let result = study(3, "", &[&[MAGE, "abilities = ['drain']"], &[MAN, &blow(10)]]);
    let (mage, man, row) = (deeds(&result, 0), deeds(&result, 1), &result.damage[0]);
    assert_eq!((mage.dealt, mage.taken, mage.kills, mage.time_of_death), (300.0, 60.0, 3, None));
    assert_eq!((man.taken, man.deaths, man.time_of_death), (300.0, 3, Some(2.0)));
    assert_eq!((&*row.name, row.hits, row.dealt, row.kills), ("drain", 6, 300.0, 3));
    assert_eq!(row.hit_rate.as_ref().map(|rate| rate.rate), Some(1.0));
}

#[test]
fn a_drain_that_pulses_is_credited_after_its_source_has_gone() {
    let rules = "damage.cut = { health = 'health', on_death = 'destroy' }
        effects.rot = { duration = 4, period = 1, changes = [{ attribute = 'health', magnitude = -10 }] }
        abilities.curse = { cooldown = 99, target_effects = ['rot'] }
        templates.witch = { attributes.health = 20, abilities = ['curse'] }
        templates.wall.attributes.health = 60";
    let red = "units = [{ template = 'witch', count = 1 }, { template = 'wall', count = 1 }]";
    let cut = "attack = { definition = 'cut', amount = 10 }\ntarget = 'weakest_enemy'";
    let result = study(1, rules, &[&[red], &[MAN, cut]]);
    assert!(deeds(&result, 0).time_of_death < Some(4.0));
    assert_eq!((deeds(&result, 0).dealt, &*result.damage[0].name), (40.0, "curse"));
}

#[test]
fn a_drain_in_a_refused_ability_counts_for_nothing() {
    let rules = "effects.jinx = { requires = ['stunned'] }
        effects.sap.changes = [{ attribute = 'health', magnitude = -5 }]
        effects.pay.changes = [{ attribute = 'armor', magnitude = -1 }]
        abilities.act.target_effects = ['sap', 'pay']";
    // A dummy has no armor, so the second effect undoes the first.
    let result = against_dummies(rules, 1);
    assert_eq!((deeds(&result, 0).dealt, result.armies[1].left.mean), (0.0, 1.0));
    assert!(result.refusals.iter().any(|row| row.count > 0), "{:?}", result.refusals);
}

#[test]
fn healing_is_credited_to_the_healer_and_to_the_healed() {
    let mend = "abilities = [{ ability = 'mend', target = 'self' }]";
    let result = study(1, "battle.tick_limit = 5", &[&[MAGE, mend], &[MAN, &blow(10)]]);
    let mage = deeds(&result, 0);
    assert_eq!([mage.healing, mage.healed, mage.taken, mage.dealt], [35.0, 35.0, 50.0, 0.0]);
    assert!((result.armies[0].left.mean - 0.85).abs() < 1e-9);
}

#[test]
fn what_a_summon_deals_stays_with_its_army() {
    let rules = "effects.aura = { duration = 'infinite', period = 1, area = { radius = 50, effects = ['burn'] } }
        effects.burn = { when = 'target.health > 1', damage = { definition = 'blow', amount = 3 } }
        templates.totem = { position = true, effects = ['aura'] }
        effects.plant.spawn = { template = 'totem', lifetime = 5 }
        abilities.act = { cooldown = 99, self_effects = ['plant'] }";
    let result = against_dummies(rules, 1);
    let dealt: f64 = result.armies[0].templates.iter().map(|kind| kind.deeds.dealt).sum();
    assert!(dealt > 0.0 && dealt == deeds(&result, 1).taken, "{dealt}");
    assert_eq!(result.damage[0].army, "Red");
}

#[test]
fn a_hit_rate_is_the_chance_of_each_attempt() {
    let hurt = "damage = { definition = 'blow', amount = 1 }";
    for (case, rules, share) in [
        ("a dart with three pulses", format!("effects.dart = {{ when = 'd4 == 1', duration = 3, period = 1, {hurt} }}
            abilities.act.target_effects = ['dart']"), 0.25),
        ("a roll before the poison", format!("effects.poison = {{ duration = 3, period = 1, {hurt} }}
            effects.dart = {{ when = 'd4 == 1', target_effects = ['poison'] }}
            abilities.act.target_effects = ['dart']"), 0.25),
        ("an area", format!("effects.burn = {{ when = 'd4 == 1', {hurt} }}
            effects.blast.area = {{ radius = 1, effects = ['burn'] }}
            abilities.act.target_effects = ['blast']"), 0.25),
        ("a sure blow that may bleed", format!("effects.cut = {{ {hurt} }}
            effects.bleed = {{ when = 'd4 == 1', {hurt} }}
            abilities.act.target_effects = ['cut', 'bleed']"), 1.0),
        ("a drain", "effects.sap = { when = 'd4 == 1', changes = [{ attribute = 'health', magnitude = -1 }] }
            abilities.act.target_effects = ['sap']".to_owned(), 0.25),
        ("an arrow", format!("projectiles.arrow = {{ speed = 5, lifetime = 9, {hurt} }}
            effects.loose = {{ when = 'd4 == 1', projectile = 'arrow' }}
            abilities.act.target_effects = ['loose']"), 0.25),
    ] {
        let result = against_dummies(&rules, 3);
        let rate = result.damage[0].hit_rate.as_ref().unwrap();
        // Twice the 95% interval, so that the test does not hang on a lucky seed.
        assert!((rate.rate - share).abs() <= rate.high - rate.low, "{case}: {rate:?}");
    }
}

#[test]
fn an_arrow_that_falls_short_is_a_miss() {
    let rules = "projectiles.arrow = { speed = 1, lifetime = 0.5, damage = { definition = 'blow', amount = 1 } }
        effects.loose.projectile = 'arrow'
        abilities.act.target_effects = ['loose']";
    let rate = against_dummies(rules, 1).damage[0].hit_rate.clone().unwrap();
    // Each fight ends with one in the air.
    assert!(rate.count <= 50 && rate.trials == 50 * 40, "{rate:?}");
}

#[test]
fn a_margin_is_of_health_unless_the_battle_has_costs() {
    let red = "units = [{ template = 'man', count = 1 }, { template = 'man', count = 1, attributes = { health = 20, might = 15 } }]";
    let blue = [MAN, &blow(10), "target = 'weakest_enemy'"];
    // Blue lasts three ticks, in which it kills the weak man and takes 10 from the other.
    let margins = |rules| {
        let result = finish(rules, &[&[red, &blow(20)], &blue]);
        (result.measure, result.armies[0].margin, result.armies[1].margin, result.armies[1].left)
    };
    assert_eq!(margins(""), (Measure::Health, 90.0 / 120.0, -90.0 / 120.0, 0.0));
    assert_eq!(margins("battle.cost = 'might'"), (Measure::Cost, 5.0 / 20.0, -5.0 / 20.0, 0.0));
}

#[test]
fn a_wave_that_never_came_is_not_among_the_survivors() {
    let red =
        "units = [{ template = 'man', count = 1 }, { template = 'man', count = 9, arrives = 99 }]";
    let result = study(2, "", &[&[red, &blow(50)], &[MAN, &blow(10)]]);
    let army = &result.armies[0];
    assert_eq!((army.units, army.survivors.mean, army.absent), (10, 1.0, 9.0));
    assert!((army.margin.mean - 0.8).abs() < 1e-9);
}

#[test]
fn counting_one_fight_changes_nothing_and_gives_what_its_study_does() {
    let battle = Battle::demo(&maniple_scenario::BattleOptions::new().with_scale(0.0002)).unwrap();
    let mut fight = battle.start(1).unwrap();
    let mut counter = DeedCounter::new(&battle, &mut fight);
    while fight.step().unwrap().is_some() {
        counter.count(&mut fight);
    }
    assert_eq!(fight.result(), battle.start(1).unwrap().finish().unwrap());
    let (counted, studied) =
        (counter.finish(&fight).concat(), Study::new(1, 1).run(&battle).unwrap());
    let kinds = studied.armies.iter().flat_map(|army| &army.templates);
    assert_eq!(counted, Vec::from_iter(kinds.map(|kind| kind.deeds.clone())));
    let sum = |figure: fn(&Deeds) -> f64| counted.iter().map(figure).sum::<f64>();
    let by_ability: f64 = studied.damage.iter().map(|row| row.dealt).sum();
    assert!((sum(|own| own.dealt) - sum(|own| own.taken)).abs() < 1e-3);
    assert!((sum(|own| own.dealt) - by_ability).abs() < 1e-3);
}
