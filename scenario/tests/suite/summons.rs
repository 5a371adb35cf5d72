//! Summons join the army of their summoner.

use maniple_scenario::{Battle, Ending, Study};

use crate::battles::{MAN, blow, read};

const RULES: &str = "
    
    templates.witch = { attributes = { health = 10, team = 0 }, abilities = ['call'] }
    templates.wolf.attributes = { health = 30, team = 0 }
    abilities.call = { cooldown = 100, self_effects = ['pack'] }
    effects.pack.spawn = { template = 'wolf', count = 2, lifetime = 20 }
    templates.ooze = { attributes.health = 10, triggers = [{ on = 'entity_killed', effect = 'split' }] }
    templates.blob.attributes.health = 10
    effects.split.spawn = { template = 'blob', count = 3, owned = false }
    templates.priest = { attributes.health = 10, abilities = ['raise'] }
    abilities.raise = { cooldown = 100, self_effects = ['totem'] }
    effects.totem.spawn.template = 'totem'
    templates.totem.effects = ['pack']
";

fn one(template: &str) -> String {
    format!("units = [{{ template = '{template}', count = 1 }}]")
}

fn battle(ours: &[&str], theirs: &[&str]) -> Battle {
    read(RULES, &[ours, theirs]).unwrap()
}

#[test]
fn summons_follow_their_summoners_orders_and_take_its_armys_attributes() {
    let battle = battle(&[&one("witch"), &blow(10), "attributes.team = 7"], &[MAN]);
    let mut fight = battle.start(1).unwrap();
    fight.step().unwrap();
    let team = battle.ruleset().definitions().id("team").unwrap();
    let units = fight
        .survivors(0)
        .iter()
        .map(|&unit| (fight.unit(unit).unwrap().name, fight.view().attribute(unit, team).unwrap()));
    assert_eq!(Vec::from_iter(units), [("witch", 7.0), ("wolf", 7.0), ("wolf", 7.0)]);
    // Three deal 30 a tick to a health of 100.
    let result = fight.finish().unwrap();
    let ours = &result.armies[0];
    assert_eq!((result.ticks, ours.units, ours.survivors), (5, 1, 1));
    assert_eq!((&*ours.templates[1].name, ours.templates[1].summoned), ("wolf", 2));
    let wolves = &Study::new(3, 1).run(&battle).unwrap().armies[0].templates[1];
    assert_eq!((wolves.summoned, wolves.deeds.dealt > 0.0), (2.0, true));
}

#[test]
fn a_group_of_none_gives_summons_their_own_orders() {
    let units = format!(
        "units = [{{ template = 'witch', count = 1 }}, {{ template = 'wolf', count = 0, {} }}]",
        blow(25)
    );
    let result = battle(&[&units], &[MAN]).start(1).unwrap().finish().unwrap();
    assert_eq!((result.ticks, result.armies[0].won), (3, true));
}

#[test]
fn an_army_fights_on_while_its_summons_stand_unless_it_breaks() {
    let ticks = |more: &str| {
        let result =
            battle(&[&one("ooze"), more], &[MAN, &blow(10)]).start(1).unwrap().finish().unwrap();
        assert!(result.armies[1].won);
        result.ticks
    };
    assert_eq!([ticks(""), ticks("breaks_at = 0.5")], [4, 1]);
}

#[test]
fn the_summons_of_a_summon_that_is_no_unit_join_too() {
    let mut fight = battle(&[&one("priest"), &blow(1)], &[MAN]).start(1).unwrap();
    fight.step().unwrap();
    assert_eq!(fight.survivors(0).len(), 3);
    // Their time runs out.
    (0..21).for_each(|_| _ = fight.step().unwrap());
    assert_eq!(fight.survivors(0).len(), 1);
}

#[test]
fn a_duel_has_its_kinds_summons() {
    let whole = battle(&[&one("witch"), &blow(10)], &[&one("ooze"), &blow(1)]);
    assert_eq!(whole.kinds().len(), 2);
    let result = whole.duel(["ooze", "witch"], 1).unwrap().start(1).unwrap().finish().unwrap();
    assert!(matches!(result.ending, Some(Ending::Victory { army: 1, .. })));
    let summoned = result.armies.iter().map(|army| army.templates[1].summoned);
    assert_eq!(Vec::from_iter(summoned), [3, 2]);
}
