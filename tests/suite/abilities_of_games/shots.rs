//! Recipes with shots, chains and moves.

use maniple::*;

use super::play::Play;
use super::script::{Script, assert_near};
use crate::support::Named;

#[test]
fn three_arrows_fan_out_over_a_right_angle() {
    Script::run("arrow-fan", &[]).shows("health", &[475.0, 475.0, 475.0, 500.0]);
}

#[test]
fn two_archers_each_loose_as_many_arrows_as_their_grant_says() {
    let mut play = Play::of("arrow-fan");
    let [three, five] = play.line("archer", [0.0; 2]);
    let more = ChangeAbility::new(five, play.id("arrow_fan"), AbilityOp::Add);
    play.request(more.with_param(play.id("arrows"), 2.0));
    // At 0, 22.6 and 45 degrees.
    let grunts =
        [[12.0, 0.0], [12.0, 5.0], [8.0, 8.0]].map(|[x, y]| play.place("grunt", [x, y, 0.0]));
    play.together("arrow_fan", [(three, 5.0), (five, 5.0)]);
    play.wait(2.0);
    play.has("health", grunts, [450.0, 475.0, 450.0]);
}

#[test]
fn a_dead_archers_arrow_passes_the_dead_and_its_friends() {
    let mut play = Play::of("arrow-fan");
    let [archer, friend] = play.line("archer", [0.0, 12.0]);
    let [aimed, behind] = play.line("grunt", [10.0, 15.0]);
    play.cast(archer, "arrow_fan", aimed);
    play.wait(0.5);
    play.kill(archer);
    play.kill(aimed);
    play.wait(1.5);
    play.has("health", [friend, behind], [500.0, 475.0]);
}

#[test]
fn a_grapnel_misses_a_small_body_and_drags_a_large_one_back() {
    let script = Script::run("grapnel", &[]);
    script.shows("health", &[500.0, 400.0, 400.0]);
    assert_eq!([script.seen("/x"), script.seen("/y")], [[5.0, 5.0, 0.0], [2.0, 1.0, 0.0]]);
}

#[test]
fn of_two_grapnels_both_wound_and_the_later_drags() {
    let mut play = Play::of("grapnel");
    let ([a, b], [grunt]) = (play.line("whaler", [0.0, 18.0]), play.line("grunt", [9.0]));
    play.together("grapnel", [(a, 9.0), (b, 9.0)]);
    play.wait(1.0);
    play.has("health", [a, b, grunt], [500.0, 500.0, 300.0]);
    play.stand([grunt], [18.0]);
}

#[test]
fn a_grapnel_passes_the_dead_and_drags_to_where_its_whaler_died() {
    let mut play = Play::of("grapnel");
    let ([whaler], [aimed, behind]) =
        (play.line("whaler", [1.0]), play.line("grunt", [10.0, 15.0]));
    play.cast(whaler, "grapnel", aimed);
    play.wait(0.25);
    play.kill(whaler);
    play.kill(aimed);
    play.wait(1.0);
    play.has("health", [behind], [400.0]);
    play.stand([behind], [1.0]);
}

#[test]
fn a_flit_a_shove_and_a_dash_go_as_far_as_they_say() {
    let script = Script::run("footwork", &["busy"]);
    assert_near(&script.seen("/x"), &[8.0, 9.0 + 5.0 * 0.1 / 0.25, 14.0, 5.0]);
    assert!(script.fields("inspected", "/lifecycle")[3].is_u64());
}

#[test]
fn two_monks_move_at_once_and_the_later_shove_wins() {
    let mut play = Play::of("footwork");
    let ([a, b], [grunt]) = (play.line("monk", [0.0, 15.0]), play.line("grunt", [9.0]));
    play.together("flit", [(a, 30.0), (b, 10.0)]);
    play.together("shove", [(a, grunt), (b, grunt)]);
    play.together("dash", [(a, -30.0), (b, 12.0)]);
    play.wait(0.25);
    play.stand([a, b, grunt], [0.0, 12.0, 4.0]);
}

#[test]
fn a_shove_outlives_its_monk_and_ends_with_the_one_that_it_moves() {
    let mut play = Play::of("footwork");
    let ([monk], [left, right]) = (play.line("monk", [0.0]), play.line("grunt", [-1.0, 1.0]));
    play.together("shove", [(monk, left), (monk, right)]);
    play.cast(monk, "dash", 8.0);
    play.wait(0.125);
    play.kill(monk);
    play.kill(left);
    let [heir, other] = play.line("grunt", [50.0; 2]);
    play.wait(0.5);
    play.stand([right, heir, other], [6.0, 50.0, 50.0]);
}

const BOLTS: [f64; 4] = [85.0, 72.25, 61.4125, 52.200_625];

#[test]
fn a_forked_bolt_loses_15_percent_at_each_of_three_jumps() {
    let [a, b, c, d] = BOLTS.map(|bolt| 500.0 - bolt);
    Script::run("forked-bolt", &[]).shows("health", &[a, b, c, d, 500.0]);
}

#[test]
fn two_forked_bolts_each_remember_their_own_victims() {
    let mut play = Play::of("forked-bolt");
    let ([a, b], grunts) = (play.line("mage", [0.0; 2]), play.line("grunt", [4.0, 6.0, 8.0, 10.0]));
    play.together("forked_bolt", [(a, grunts[0]), (b, grunts[3])]);
    play.wait(1.0);
    play.has("health", grunts, [0, 1, 2, 3].map(|hop| 500.0 - BOLTS[hop] - BOLTS[3 - hop]));
}

#[test]
fn a_forked_bolt_needs_both_parties_to_outlive_its_cast_and_goes_on_after_a_kill() {
    let mut play = Play::of("forked-bolt");
    let [slain, robbed, lucky] = play.line("mage", [0.0; 3]);
    let [gone, frail, next] = play.line("grunt", [3.0, 4.0, 6.0]);
    play.set(frail, "health", 1.0);
    play.together("forked_bolt", [(slain, frail), (robbed, gone), (lucky, frail)]);
    play.wait(0.5);
    play.kill(slain);
    play.kill(gone);
    play.wait(0.5);
    assert_eq!([play.hits(frail), play.hits(next)], [[85.0], [72.25]]);
}

#[test]
fn a_mending_wave_jumps_to_the_most_injured_ally() {
    Script::run("mending-wave", &[]).shows("health", &[400.0, 100.0, 225.0, 450.0, 10.0]);
}

/// Two healers, and allies with 100, 180 and 200 health.
fn wounded() -> (Play, [Entity; 2], [Entity; 3]) {
    let mut play = Play::of("mending-wave");
    let (healers, allies) = (play.line("healer", [0.0; 2]), play.line("ally", [5.0, 6.0, 7.0]));
    for (ally, health) in allies.into_iter().zip([100.0, 180.0, 200.0]) {
        play.set(ally, "health", health);
    }
    (play, healers, allies)
}

#[test]
fn the_second_mending_wave_of_a_tick_sees_what_the_first_healed() {
    let (mut play, [a, b], allies) = wounded();
    play.together("mending_wave", [(a, allies[0]), (b, allies[0])]);
    play.wait(1.0);
    play.has("health", allies, [300.0, 180.0 + 50.0 + 25.0, 200.0 + 25.0 + 50.0]);
}

#[test]
fn a_mending_wave_passes_over_a_dead_target_and_ends_with_its_healer() {
    let (mut play, [a, b], allies) = wounded();
    play.together("mending_wave", [(a, allies[0]), (b, allies[0])]);
    play.wait(0.5);
    play.kill(a);
    play.kill(allies[0]);
    play.wait(0.5);
    play.has("health", allies, [0.0, 230.0, 225.0]);
}

#[test]
fn a_ricochet_flies_on_from_each_victim() {
    Script::run("ricochet", &[]).shows("health", &[410.0, 440.0, 500.0, 470.0]);
}

#[test]
fn two_ricochets_each_remember_their_own_victims() {
    let mut play = Play::of("ricochet");
    let ([a, b], grunts) =
        (play.line("dancer", [0.0; 2]), play.line("grunt", [10.0, 15.0, 20.0, 25.0]));
    play.together("ricochet", [(a, grunts[0]), (b, grunts[0])]);
    play.wait(3.0);
    play.has("health", grunts, [320.0, 380.0, 440.0, 500.0]);
}

#[test]
fn a_ricochet_outlives_its_dancer_and_is_lost_with_the_one_that_it_flies_at() {
    let mut play = Play::of("ricochet");
    let ([dancer], grunts) =
        (play.line("dancer", [0.0]), play.line("grunt", [10.0, 15.0, 20.0, 21.0]));
    play.cast(dancer, "ricochet", grunts[0]);
    play.wait(0.5);
    play.kill(dancer);
    play.wait(1.25);
    play.kill(grunts[2]);
    play.wait(2.0);
    assert_eq!(grunts.map(|grunt| play.hits(grunt)), [vec![90.0], vec![60.0], vec![], vec![]]);
}
