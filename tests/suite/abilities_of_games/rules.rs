//! Recipes about abilities themselves.

use maniple::*;

use super::play::Play;
use super::script::Script;
use crate::support::Named;

#[test]
fn cooldowns_are_shortened_reset_and_hastened_while_they_run() {
    let script = Script::run("cooldowns", &[]);
    assert_eq!(script.seen("/abilities/icicle/cooldown_ns"), [17.5e9, 0.0, 0.0, 0.0]);
    assert_eq!(script.seen("/abilities/flare/cooldown_ns"), [27.5e9, 27.5e9, 13.75e9, 19.5e9]);
}

#[test]
fn two_mages_each_change_their_own_cooldowns() {
    let mut play = Play::of("cooldowns");
    let mages @ [a, b] = play.line("mage", [0.0, 10.0]);
    play.together("icicle", [(a, ()), (b, ())]);
    play.together("dart", [(a, b), (b, a), (b, a)]);
    play.wait(1.0);
    assert_eq!(mages.map(|mage| play.cooldown(mage, "icicle")), [17.5, 16.0]);
    play.together("second_winter", [(a, ()), (b, ())]);
    assert_eq!(mages.map(|mage| play.cooldown(mage, "icicle")), [0.0; 2]);
}

#[test]
fn a_dead_mages_dart_still_stings_and_one_at_the_dead_takes_no_time_off() {
    let mut play = Play::of("cooldowns");
    let [mage, rival] = play.line("mage", [0.0, 10.0]);
    play.cast(mage, "icicle", ());
    play.together("dart", [(mage, rival), (rival, mage)]);
    play.wait(0.5);
    play.kill(rival);
    play.wait(0.5);
    assert_eq!((play.cooldown(mage, "icicle"), play.hits(mage)), (19.0, vec![35.0]));
}

#[test]
fn a_finisher_needs_a_target_under_a_fifth_and_spends_all_rage() {
    let script = Script::run("finisher", &["unmet"]);
    script.shows("health", &[999.0 - 220.0, 5000.0]);
    script.shows("rage", &[55.0, 0.0]);
}

#[test]
fn two_finishers_each_spend_their_own_rage_once() {
    let mut play = Play::of("finisher");
    let [a, b, ogre] = play.spawn("unit");
    play.set(ogre, "health", 999.0);
    play.set(b, "rage", 25.0);
    play.together("finisher", [(a, ogre), (a, ogre), (b, ogre)]);
    assert_eq!(play.hits(ogre), [220.0, 130.0]);
    play.has("rage", [a, b], [0.0; 2]);
}

#[test]
fn a_finisher_that_kills_spends_its_rage_and_one_by_or_on_the_dead_does_not() {
    let mut play = Play::of("finisher");
    let [dead, first, late, ogre] = play.spawn("unit");
    play.set(ogre, "health", 200.0);
    play.kill(dead);
    play.together("finisher", [(dead, ogre), (first, ogre), (late, ogre)]);
    play.has("rage", [dead, first, late], [55.0, 0.0, 55.0]);
}

#[test]
fn a_spellbreak_interrupts_and_locks_only_that_school() {
    let script = Script::run("spellbreak", &["on_cooldown"]);
    script.shows("health", &[1000.0, 900.0]);
    let locks = ["ember", "inferno", "sleet"]
        .map(|spell| script.seen(&format!("/abilities/{spell}/cooldown_ns"))[0]);
    assert_eq!(locks, [10e9, 10e9, 0.0]);
}

#[test]
fn two_spellbreaks_lock_for_ten_seconds_and_shorten_no_cooldown() {
    let mut play = Play::of("spellbreak");
    let [a, b, rival] = play.spawn("mage");
    play.cast(rival, "inferno", ());
    play.cast(rival, "ember", a);
    play.together("spellbreak", [(a, rival), (b, rival)]);
    let locks = ["ember", "inferno", "sleet"].map(|spell| play.cooldown(rival, spell));
    assert_eq!(locks, [10.0, 30.0, 0.0]);
}

#[test]
fn a_lock_outlives_its_mage_and_the_dead_cannot_be_locked() {
    let mut play = Play::of("spellbreak");
    let [mage, other, rival] = play.spawn("mage");
    play.cast(rival, "ember", mage);
    play.cast(mage, "spellbreak", rival);
    play.wait(5.0);
    play.kill(mage);
    assert_eq!(play.attempt(rival, "ember", other), "on_cooldown");
    play.wait(5.0);
    play.cast(rival, "ember", other);
    play.kill(rival);
    assert_eq!(play.attempt(other, "spellbreak", rival), "stale_target");
}

#[test]
fn a_leash_holds_for_as_long_as_its_channel() {
    Script::run("mind-leash", &[]).shows("team", &[1.0, 2.0, 1.0, 2.0]);
}

/// Seers of the teams 1 and 3, who have leashed an ogre in one tick.
fn leashed() -> (Play, [Entity; 3]) {
    let mut play = Play::of("mind-leash");
    let all @ [a, b, ogre] = play.spawn("unit");
    play.set(a, "team", 1.0);
    play.set(b, "team", 3.0);
    play.together("mind_leash", [(a, ogre), (b, ogre)]);
    (play, all)
}

#[test]
fn of_two_leashes_the_later_holds_and_each_ends_with_its_own_channel() {
    let (mut play, [a, b, ogre]) = leashed();
    for (seer, team) in [(b, 3.0), (a, 1.0)] {
        play.has("team", [ogre], [team]);
        play.request(Cancel::new(seer));
    }
    play.has("team", [ogre], [2.0]);
}

#[test]
fn a_leash_ends_with_its_seer_and_the_channel_with_its_target() {
    let (mut play, [a, b, ogre]) = leashed();
    play.wait(7.0);
    play.kill(b);
    play.has("team", [ogre], [1.0]);
    play.kill(ogre);
    play.wait(1.0);
    let seer = play.entity(a).unwrap();
    assert!(!seer.is_busy() && !seer.has_tag(play.id("Leashing")));
}

#[test]
fn a_critical_hit_sparks_at_most_every_150_milliseconds() {
    Script::run("storm-edge", &[]).shows("health", &[990.0, 925.0, 905.0, 840.0]);
}

fn critical(play: &Play, source: Entity, target: Entity) -> Damage {
    play.hit("blade", target, 10.0).with_source(source).with_crit_roll(0.0)
}

#[test]
fn two_duelists_each_spark_once_in_a_tick() {
    let mut play = Play::of("storm-edge");
    let [a, b, rival] = play.spawn("duelist");
    play.in_one_tick([a, a, b, b].map(|duelist| critical(&play, duelist, rival)));
    assert_eq!(play.hits(rival), [20.0, 45.0, 20.0, 20.0, 45.0, 20.0]);
}

#[test]
fn a_critical_kill_keeps_the_spark_ready_and_the_dead_do_not_spark() {
    let mut play = Play::of("storm-edge");
    let [duelist, frail, rival] = play.spawn("duelist");
    play.set(frail, "health", 20.0);
    let blows = [(duelist, frail), (frail, rival), (duelist, rival)];
    play.in_one_tick(blows.map(|(source, target)| critical(&play, source, target)));
    assert_eq!([play.hits(frail), play.hits(rival)], [vec![20.0], vec![20.0, 20.0, 45.0]]);
}

#[test]
fn a_tower_shield_gives_its_armor_and_ability_only_in_the_stance() {
    let script = Script::run("tower-shield", &["not_granted"]);
    script.shows("armor", &[50.0, 0.0, 0.0]);
    script.shows("health", &[1000.0, 1000.0, 930.0]);
    assert_eq!(script.fields("ability_revoked", "/ability"), ["bash", "taunt"]);
}

#[test]
fn of_two_knights_in_the_stance_only_the_one_with_a_shield_can_bash() {
    let mut play = Play::of("tower-shield");
    let [armed, bare] = play.spawn("knight");
    play.request(play.effect("tower_shield", armed));
    play.together("guard", [(armed, ()), (bare, ())]);
    play.together("bash", [(armed, bare), (bare, armed)]);
    play.has("armor", [armed, bare], [50.0, 10.0]);
    play.has("health", [armed, bare], [1000.0, 930.0]);
}

#[test]
fn a_death_ends_the_stance_and_keeps_the_shield_and_its_cooldown() {
    let mut play = Play::of("tower-shield");
    let [knight, rival] = play.spawn("knight");
    play.request(play.effect("tower_shield", knight));
    play.cast(knight, "guard", ());
    play.cast(knight, "bash", rival);
    play.wait(10.0);
    play.kill(rival);
    play.kill(knight);
    play.has("armor", [knight], [0.0]);
    play.set(knight, "health", 1.0);
    play.cast(knight, "guard", ());
    play.has("armor", [knight], [50.0]);
    assert_eq!(play.cooldown(knight, "bash"), 20.0);
}

#[test]
fn a_strike_has_its_wielders_type_and_one_stage_resists_it() {
    let script = Script::run("ember-blade", &[]);
    script.shows("health", &[460.0, 440.0, 400.0]);
    assert_eq!(script.fields("damage_applied", "/type"), ["Steel", "Fire", "Cold"]);
}

#[test]
fn strikes_in_one_tick_each_have_their_own_type() {
    let mut play = Play::of("ember-blade");
    let ([plain, armed], [yeti], [imp]) =
        (play.spawn("fighter"), play.spawn("yeti"), play.spawn("imp"));
    play.request(play.effect("ember_blade", armed));
    play.together("strike", [(plain, imp), (armed, imp), (yeti, imp), (imp, yeti)]);
    play.wait(1.0);
    assert_eq!([play.hits(imp), play.hits(yeti)], [vec![40.0, 20.0, 40.0], vec![40.0]]);
}

#[test]
fn a_strike_needs_both_parties_to_outlive_its_swing() {
    let mut play = Play::of("ember-blade");
    let ([slain, robbed, lucky], [imp]) = (play.spawn("fighter"), play.spawn("imp"));
    play.together("strike", [(slain, imp), (robbed, slain), (lucky, imp)]);
    play.wait(0.5);
    play.kill(slain);
    play.request(play.effect("ember_blade", lucky));
    play.wait(0.5);
    assert_eq!([play.hits(imp), play.hits(slain)], [vec![20.0], vec![]]);
}
