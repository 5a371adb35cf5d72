//! No cap changes a battle's result in silence.

use maniple_phases::ApplyEffect;
use maniple_scenario::{Aim, Study};

use crate::battles::{MAN, blow, finish, read, winner};

const HERO: &str = "units = [{ template = 'hero', count = 1 }]";

/// A hero with one ability, which has these keys.
fn hero(keys: &str) -> String {
    format!(
        "templates.hero = {{ attributes.health = 100, position = true, abilities = ['act'] }}
        abilities.act = {{ {keys} }}\n"
    )
}

#[test]
fn fast_pulses_run_on_time() {
    // Each deals 50 a second from the end of the first tick.
    let beam = "effects.beam = { duration = 9, period = '20ms', damage = { definition = 'blow', amount = 1 } }";
    let lasting = hero("cooldown = 99, target_effects = ['beam']") + beam;
    let channel = hero("channel = { duration = 9, period = '20ms', target_effects = ['ray'] }")
        + "effects.ray.damage = { definition = 'blow', amount = 1 }";
    for rules in [lasting, channel] {
        let ticks = |limits: &str| finish(&format!("{rules}\n{limits}"), &[&[HERO], &[MAN]]).ticks;
        assert_eq!([ticks(""), ticks("limits.projectiles = 9")], [1 + 2; 2], "{rules}");
        assert_eq!(ticks("limits.catch_up = 25"), 1 + 4, "the file's own value stands");
    }
}

#[test]
fn a_period_too_short_for_any_tick_is_refused_with_the_key_to_raise() {
    let error = read("effects.hum = { duration = 1, period = '1ns' }", &[&[MAN, &blow(1)], &[MAN]]);
    let error = error.unwrap_err();
    assert_eq!(error.path(), ["effects", "hum", "period"]);
    assert!(error.line().is_some() && error.to_string().contains("raise `limits.catch_up`"));
}

#[test]
fn a_cap_that_is_met_stops_a_fight_and_a_study_with_the_key_to_raise() {
    let rules = "battle.tick_limit = 9
        effects.mark = { duration = 99 }
        effects.brand = { duration = 99, period = 1, add_tags = ['stunned'] }
        effects.echo = { duration = 99, triggers = [{ on = 'effect_applied', effect = 'echo', chain = true }] }
        effects.loose.projectile = 'arrow'
        projectiles.arrow = { speed = 1, lifetime = 99, effects = ['mark'] }
        templates.post = { attributes.health = 100, position = true, tag_capacity = 0 }";
    let posts = "units = [{ template = 'post', count = 2 }]\nformation.centre = [3, 0, 0]";
    let table = [
        ("effects_per_entity = 1", "target_effects = ['mark']", "limits.effects_per_entity"),
        ("effects_per_entity = 1", "optional_effects = ['mark']", "limits.effects_per_entity"),
        ("effects_per_entity = 1", "target_effects = ['loose']", "limits.effects_per_entity"),
        ("projectiles = 1", "target_effects = ['loose']", "limits.projectiles"),
        ("follow_ups = 1", "target_effects = ['echo']", "limits.follow_ups"),
        ("ability.pending = 1", "target_effects = ['mark']", "limits.ability.pending"),
        ("ability.per_tick = 1", "target_effects = ['mark']", "limits.ability.per_tick"),
        ("entities = 9", "target_effects = ['stun']", "tag_capacity"),
        ("entities = 9", "target_effects = ['brand']", "tag_capacity"),
    ];
    for (limit, ability, key) in table {
        let rules = format!("{}{rules}\nlimits.{limit}", hero(ability));
        let battle = read(&rules, &[&[&HERO.replace('1', "2")], &[posts]]).unwrap();
        let mut fight = battle.start(1).unwrap();
        let error = fight.finish().unwrap_err();
        assert!(error.to_string().contains(&format!("`{key}`")), "{limit} {ability}: {error}");
        assert_eq!(fight.step().unwrap_err(), error, "it stays stopped");
        assert_eq!(Study::new(1, 1).run(&battle).unwrap_err().error, error);
        let error = Study::new(1, 1).matrix(&battle, 2).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
}

#[test]
fn a_cap_that_a_spawn_or_a_hosts_tactics_meet_stops_the_fight() {
    let rules = "limits.effects_per_entity = 1\neffects.mark = { duration = 99 }
        templates.hero = { attributes.health = 100, effects = ['mark', 'mark'] }";
    let error = read(rules, &[&[HERO, &blow(1)], &[MAN]]).unwrap().start(1).err().unwrap();
    assert_eq!(error.subject(), Some("raise `limits.effects_per_entity`"));

    let battle = read(rules, &[&[MAN, &blow(1)], &[MAN]]).unwrap();
    let mark = battle.ruleset().definitions().id("mark").unwrap();
    let battle = battle.with_tactics(move |turn| {
        let enemy = turn.pick(Aim::Enemy).unwrap();
        turn.output().queue(ApplyEffect::new(mark, enemy));
    });
    assert_eq!(battle.start(1).unwrap().finish().unwrap_err(), error);
}

#[test]
fn a_duel_of_too_many_names_the_limit_on_entities() {
    let battle = read("limits.entities = 3", &[&[MAN, &blow(1)], &[MAN]]).unwrap();
    let error = battle.duel(["man"; 2], 2).unwrap().start(1).err().unwrap();
    assert_eq!(error.subject(), Some("raise `limits.entities`"));
}

#[test]
fn a_kill_whose_tag_or_destruction_finds_no_room_stops_the_fight() {
    let cut = "attack = { definition = 'cut', amount = 100 }";
    let rules =
        "limits.death.pending = 0\ndamage.cut = { health = 'health', on_death = 'destroy' }";
    let error =
        read(rules, &[&[MAN, cut], &[MAN]]).unwrap().start(1).unwrap().finish().unwrap_err();
    assert_eq!(error.subject(), Some("raise `limits.death.pending`"));

    let rules = hero("target_effects = ['drained']")
        + "damage.cut = { health = 'health', death_tag = 'stunned' }
        templates.post = { attributes.health = 1, tag_capacity = 0 }";
    let battle = read(&rules, &[&[HERO], &["units = [{ template = 'post', count = 1 }]"]]).unwrap();
    let error = battle.start(1).unwrap().finish().unwrap_err();
    assert_eq!(error.subject(), Some("raise its template's `tag_capacity`"));
}

#[test]
fn hits_past_the_most_in_a_turn_stop_the_fight() {
    let orders = "attributes.might = 257\nabilities = [{ ability = 'act', times = 'might' }]";
    let rules =
        hero("target_effects = ['mended']").replace("position", "attributes.might = 1, position");
    let error = read(&rules, &[&[HERO, orders], &[MAN]]).unwrap().start(1).unwrap().finish();
    assert!(error.unwrap_err().to_string().contains("`times` of `hero` within 256"));
}

#[test]
fn a_stack_limit_is_a_rule_and_stops_nothing() {
    let rules = hero("target_effects = ['mark']")
        + "effects.mark = { duration = 99, stacking = { limit = 1, at_limit = 'reject' } }";
    assert_eq!(winner(&finish(&rules, &[&[HERO], &[MAN, &blow(20)]])), Some("Blue"));
}
