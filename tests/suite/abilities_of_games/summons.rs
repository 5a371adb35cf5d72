//! Recipes that spawn.

use super::play::Play;
use super::script::Script;
use crate::support::Named;

#[test]
fn a_corpse_gives_two_skeletons_for_45_seconds_whose_kills_are_their_owners() {
    let script = Script::run("bone-levy", &["missing_tag", "stale_target"]);
    script.shows("souls", &[1.0]);
    assert_eq!([script.seen("/x"), script.seen("/time_left_ns")], [[6.0], [30e9]]);
    assert_eq!(script.fields("entity_killed", "/owner")[1], "0:1");
    assert_eq!(script.fields("entity_destroyed", "/tick"), [1, 45, 45]);
}

#[test]
fn of_two_warlocks_only_the_first_gets_a_corpse() {
    let mut play = Play::of("bone-levy");
    let ([a, b], [fallen]) = (play.spawn("warlock"), play.line("peasant", [5.0]));
    play.kill(fallen);
    play.together("bone_levy", [(a, fallen), (b, fallen)]);
    let owners = play.all("skeleton").into_iter().map(|one| play.entity(one).unwrap().owner());
    assert_eq!(Vec::from_iter(owners), [Some(a); 2]);
}

#[test]
fn skeletons_outlive_their_warlock_and_go_in_time_even_if_slain() {
    let mut play = Play::of("bone-levy");
    let ([warlock], [fallen, victim]) = (play.spawn("warlock"), play.line("peasant", [5.0, 6.0]));
    play.kill(fallen);
    play.cast(warlock, "bone_levy", fallen);
    let bones = play.all("skeleton");
    play.wait(20.0);
    play.kill(warlock);
    play.kill(bones[0]);
    play.cast(bones[1], "claw", victim);
    assert_eq!(play.kills().last().map(|kill| kill.owner), Some(Some(warlock)));
    play.wait(24.75);
    assert_eq!(play.all("skeleton"), bones);
    play.wait(0.25);
    assert_eq!(play.all("skeleton"), []);
}

#[test]
fn an_ooze_leaves_three_droplets_of_its_team() {
    let script = Script::run("ooze", &[]);
    script.shows("team", &[3.0; 3]);
    assert_eq!([script.seen("/x"), script.seen("/y")], [[11.0, 9.0, 10.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn two_oozes_that_are_each_struck_down_twice_in_a_tick_split_once() {
    let mut play = Play::of("ooze");
    let [a, b] = play.line("ooze", [0.0, 10.0]);
    play.in_one_tick([a, b, a, b].map(|ooze| play.hit("blow", ooze, 60.0)));
    assert_eq!([play.all("ooze").len(), play.all("droplet").len()], [0, 6]);
}

#[test]
fn droplets_outlive_their_ooze_and_do_not_split() {
    let mut play = Play::of("ooze");
    let [ooze] = play.line("ooze", [10.0]);
    play.kill(ooze);
    let droplets = play.all("droplet");
    play.kill(droplets[0]);
    play.wait(1.0);
    assert_eq!(play.all("droplet"), droplets[1..]);
    play.has("health", [droplets[1], droplets[2]], [20.0; 2]);
}
