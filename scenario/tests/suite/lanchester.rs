//! Battles obey the laws of attrition that are known from theory.

use maniple_scenario::{Battle, BattleOptions, Document, Format};

/// The mean survivors of the first army less those of the second, over so many seeds.
fn lead(rules: &str, armies: [String; 2], seeds: u64) -> f64 {
    let [ours, theirs] = armies;
    let text = format!(
        "{rules}
        attributes.health = {{}}
        damage.blow = {{ health = 'health', on_death = 'destroy' }}
        [[battle.armies]]\nname = 'A'\n{ours}
        [[battle.armies]]\nname = 'B'\n{theirs}"
    );
    let document = Document::parse("laws", &text, Format::Toml).unwrap();
    let battle = Battle::from_document(&document, &BattleOptions::new()).unwrap();
    let leads = (0..seeds).map(|seed| {
        let armies = battle.start(seed).unwrap().finish().unwrap().armies;
        armies[0].survivors as f64 - armies[1].survivors as f64
    });
    leads.sum::<f64>() / seeds as f64
}

/// Units that fall to one hit, and seldom land one.
fn hundred_against_eighty(orders: &str, seeds: u64) -> f64 {
    let army = |count| {
        format!(
            "units = [{{ template = 'man', count = {count} }}]\n{orders}
            attack = {{ definition = 'blow', amount = 'chance(0.05)' }}"
        )
    };
    lead("rate = 1\ntemplates.man.attributes.health = 1", [army(100), army(80)], seeds)
}

#[test]
fn aimed_fire_follows_the_square_law() {
    // The root of 100² - 80² is 60. One fight varies by about 15.
    let lead = hundred_against_eighty("", 60);
    assert!((53.0..65.0).contains(&lead), "{lead}");
}

#[test]
fn a_front_of_fixed_width_and_single_combat_follow_the_linear_law() {
    // One fight varies by about 13.
    for orders in ["front = 10\nmax_attackers = 1", "front = 10", "max_attackers = 1"] {
        let lead = hundred_against_eighty(orders, 40);
        assert!((14.0..27.0).contains(&lead), "{orders}: {lead}");
    }
}

#[test]
fn archers_that_keep_their_distance_from_slower_melee_need_fewer_units() {
    let rules = "rate = 4
        templates.archer = { attributes.health = 30, position = true }
        templates.swordsman = { attributes.health = 60, position = true }";
    let needed = |orders: &str| {
        let wins = |count: &u32| {
            let archers = format!(
                "units = [{{ template = 'archer', count = {count} }}]\n{orders}
                speed = 1.2\nreach = 6\nformation = {{ centre = [-6, 0, 0], size = [2, 10, 0] }}
                attack = {{ definition = 'blow', amount = 4, windup = 0.1 }}"
            );
            let swordsmen = "units = [{ template = 'swordsman', count = 20 }]
                speed = 1\nformation = { centre = [6, 0, 0], size = [2, 10, 0] }
                attack = { definition = 'blow', amount = 9 }";
            lead(rules, [archers, swordsmen.to_owned()], 3) > 0.0
        };
        (1..15).map(|step| 4 * step).find(wins).unwrap()
    };
    let (standing, kiting) = (needed(""), needed("keep_distance = 6"));
    assert!(3 * kiting <= 2 * standing, "{kiting} against {standing}");
}
