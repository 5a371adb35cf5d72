//! Recipes that keep their bearer alive.

use super::play::Play;
use super::script::Script;
use crate::support::Named;

#[test]
fn shields_are_spent_by_priority_and_end_when_spent() {
    let script = Script::run("aegis", &[]);
    script.shows("health", &[1000.0, 1000.0, 942.0]);
    assert_eq!(script.seen("/effects/0/shield"), [942.0, 542.0]);
    assert_eq!(script.seen("/effects/1/shield"), [100.0]);
    assert_eq!(script.fields("effect_removed", "/reason"), ["spent"; 2]);
}

#[test]
fn of_two_priests_shields_the_older_is_spent_first() {
    let mut play = Play::of("aegis");
    let [a, b, tank] = play.spawn("unit");
    play.together("aegis", [(a, tank), (b, tank)]);
    play.request(play.hit("blow", tank, 1000.0));
    let [left] = &play.effects(tank)[..] else { panic!("one shield is left") };
    assert_eq!((left.source, left.shield), (Some(b), Some(2.0 * 942.0 - 1000.0)));
    play.has("health", [tank], [1000.0]);
}

#[test]
fn a_shield_outlives_its_priest_for_its_30_seconds_and_goes_with_its_bearer() {
    let mut play = Play::of("aegis");
    let [priest, tank] = play.spawn("unit");
    play.together("aegis", [(priest, tank), (priest, priest)]);
    play.wait(15.0);
    play.kill(priest);
    assert_eq!(play.effect_count(), 1);
    for seconds in [14.75, 0.25] {
        play.wait(seconds);
        play.request(play.hit("blow", tank, 100.0));
    }
    play.has("health", [tank], [900.0]);
}

#[test]
fn a_killing_blow_leaves_10_health_once_a_minute() {
    let script = Script::run("last-gasp", &[]);
    script.shows("health", &[70.0, 10.0, 10.0, 0.0]);
    assert_eq!(script.fields("entity_killed", "/tick"), [119]);
}

#[test]
fn each_rogue_cheats_only_the_first_killing_blow_of_a_tick() {
    let mut play = Play::of("last-gasp");
    let [once, twice] = play.spawn("rogue");
    play.in_one_tick([twice, once, twice].map(|rogue| play.hit("blow", rogue, 500.0)));
    play.has("health", [once, twice], [10.0, 0.0]);
    assert_eq!(play.kills().len(), 1);
}

#[test]
fn a_revived_rogue_cheats_death_again_once_the_minute_is_over() {
    let mut play = Play::of("last-gasp");
    let [rogue, attacker] = play.spawn("rogue");
    let blow = play.hit("blow", rogue, 500.0).with_source(attacker);
    play.request(blow.clone());
    play.wait(30.0);
    play.kill(attacker);
    play.kill(rogue);
    play.wait(30.0);
    play.set(rogue, "health", 100.0);
    play.request(blow);
    play.has("health", [rogue], [10.0]);
}

#[test]
fn standing_fast_keeps_the_percentage_both_ways() {
    let script = Script::run("stand-fast", &[]);
    script.shows("health", &[650.0, 260.0, 200.0]);
    script.shows("max_health", &[1300.0, 1300.0, 1000.0]);
}

#[test]
fn two_knights_each_keep_their_own_percentage() {
    let mut play = Play::of("stand-fast");
    let [hale, hurt] = play.spawn("knight");
    play.set(hurt, "health", 100.0);
    play.together("stand_fast", [(hale, ()), (hurt, ())]);
    play.has("health", [hale, hurt], [1300.0, 130.0]);
    play.wait(20.0);
    play.has("health", [hale, hurt], [1000.0, 100.0]);
}

#[test]
fn a_knight_who_dies_standing_fast_loses_the_maximum_and_stays_dead() {
    let mut play = Play::of("stand-fast");
    let [knight] = play.spawn("knight");
    play.cast(knight, "stand_fast", ());
    play.wait(10.0);
    play.kill(knight);
    play.has("max_health", [knight], [1000.0]);
    play.wait(10.0);
    play.has("health", [knight], [0.0]);
    assert_eq!(play.kills().len(), 1);
}

#[test]
fn each_layer_of_hide_has_its_own_seven_seconds() {
    Script::run("thick-hide", &[]).shows("armor", &[150.0, 100.0, 50.0, 0.0]);
}

#[test]
fn two_bears_each_have_their_own_limit_of_hide() {
    let mut play = Play::of("thick-hide");
    let [a, b] = play.spawn("bear");
    play.together("thick_hide", [a, b, a, b, a, a].map(|bear| (bear, ())));
    play.has("armor", [a, b], [150.0, 100.0]);
    play.wait(7.0);
    play.has("armor", [a, b], [0.0; 2]);
}

#[test]
fn a_death_takes_every_layer_of_hide_and_its_timer() {
    let mut play = Play::of("thick-hide");
    let [bear] = play.spawn("bear");
    play.together("thick_hide", [(bear, ()); 3]);
    play.wait(3.0);
    play.kill(bear);
    play.set(bear, "health", 1.0);
    play.cast(bear, "thick_hide", ());
    play.has("armor", [bear], [50.0]);
    play.wait(6.75);
    play.has("armor", [bear], [50.0]);
}
