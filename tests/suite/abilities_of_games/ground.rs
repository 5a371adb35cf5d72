//! Recipes that are aimed at the ground.

use maniple::*;

use super::play::Play;
use super::script::Script;

#[test]
fn a_wave_of_hail_deals_30_each_and_at_most_150() {
    let after_three = 500.0 - 3.0 * 30.0;
    Script::run("hailstorm", &[]).shows("health", &[after_three, after_three - 3.0 * 15.0, 500.0]);
}

#[test]
fn two_hailstorms_each_share_their_own_150() {
    let mut play = Play::of("hailstorm");
    let ([a, b], crowd) = (play.line("mage", [0.0; 2]), play.line("grunt", [500.0; 10]));
    play.together("hailstorm", [(a, 500.0), (b, 600.0)]);
    play.wait(7.0);
    play.has("health", crowd, [500.0 - 2.0 * 6.0 * 15.0; 10]);
}

#[test]
fn the_dead_take_no_share_of_hail_and_it_stops_with_its_caster() {
    let mut play = Play::of("hailstorm");
    let ([mage], crowd) = (play.line("mage", [0.0]), play.line("grunt", [500.0; 6]));
    play.cast(mage, "hailstorm", 500.0);
    play.wait(2.0);
    play.kill(crowd[0]);
    play.wait(2.0);
    play.kill(mage);
    play.wait(3.0);
    assert_eq!(play.hits(crowd[1]), [25.0, 25.0, 30.0, 30.0]);
}

#[test]
fn overlapping_squalls_pulse_eight_times_in_all() {
    let script = Script::run("ion-squall", &[]);
    script.shows("health", &[500.0, 420.0, 420.0]);
    assert_eq!(script.seen("/zones/1/time_left_ns"), [3e9]);
}

#[test]
fn the_squalls_of_two_seers_do_not_add_up() {
    let mut play = Play::of("ion-squall");
    let ([a, b], grunts) = (play.line("seer", [0.0; 2]), play.line("grunt", [4.0, 6.0, 8.0]));
    play.together("ion_squall", [(a, 5.0), (b, 7.0)]);
    play.wait(5.0);
    play.has("health", grunts, [420.0; 3]);
}

#[test]
fn a_squall_outlives_its_seer_and_the_one_that_it_was_aimed_at() {
    let mut play = Play::of("ion-squall");
    let ([seer], [aimed, near]) = (play.line("seer", [0.0]), play.line("grunt", [5.0, 6.0]));
    play.cast(seer, "ion_squall", aimed);
    play.wait(2.0);
    play.kill(seer);
    play.kill(aimed);
    play.wait(3.0);
    assert_eq!([play.hits(aimed), play.hits(near)], [vec![10.0; 4], vec![10.0; 8]]);
}

#[test]
fn a_firepot_bursts_on_empty_ground() {
    Script::run("firepot", &[]).shows("health", &[500.0, 440.0, 500.0]);
}

#[test]
fn two_firepots_both_burst() {
    let mut play = Play::of("firepot");
    let ([a, b], grunts) = (play.line("sapper", [0.0; 2]), play.line("grunt", [13.0, 17.0]));
    play.together("firepot", [(a, 15.0), (b, 18.0)]);
    play.wait(2.0);
    play.has("health", grunts, [440.0, 380.0]);
}

#[test]
fn a_firepot_bursts_though_its_thrower_and_its_target_have_died() {
    let mut play = Play::of("firepot");
    let ([sapper], [aimed, near]) = (play.line("sapper", [0.0]), play.line("grunt", [20.0, 22.0]));
    play.cast(sapper, "firepot", aimed);
    play.wait(1.0);
    play.kill(sapper);
    play.kill(aimed);
    play.wait(1.0);
    assert_eq!(play.hits(near), [60.0]);
}

#[test]
fn a_mortar_splashes_in_three_rings_and_not_nearby() {
    Script::run("mortar", &["too_close"]).shows("health", &[460.0, 480.0, 490.0]);
}

#[test]
fn two_shells_each_have_their_own_rings() {
    let mut play = Play::of("mortar");
    let ([a, b], grunts) =
        (play.line("gunner", [0.0, 20.0]), play.line("grunt", [8.5, 10.0, 14.0]));
    play.together("mortar", [(a, 9.0), (b, 11.25)]);
    play.wait(1.0);
    play.has("health", grunts, [500.0 - 40.0 - 10.0, 500.0 - 20.0 - 20.0, 500.0 - 10.0]);
}

#[test]
fn a_shell_splashes_though_its_gunner_and_its_target_have_died() {
    let mut play = Play::of("mortar");
    let ([gunner], [aimed, near]) = (play.line("gunner", [0.0]), play.line("grunt", [10.0, 11.5]));
    play.cast(gunner, "mortar", aimed);
    play.wait(0.5);
    play.kill(gunner);
    play.kill(aimed);
    play.wait(0.5);
    assert_eq!(play.hits(near), [20.0]);
}

#[test]
fn a_sunburst_deals_one_roll_to_all() {
    let script = Script::run("sunburst", &[]);
    let left = script.seen("/attributes/health")[0];
    assert!((500.0 - 48.0..=500.0 - 8.0).contains(&left), "{left}");
    script.shows("health", &[left; 3]);
}

#[test]
fn two_sunbursts_each_roll_eight_dice_of_their_own() {
    let mut play = Play::of("sunburst");
    let ([a, b], grunts) = (play.line("mage", [0.0; 2]), play.line("grunt", [19.0, 20.0, 21.0]));
    play.together("sunburst", [(a, 20.0), (b, 20.0)]);
    play.wait(1.0);
    let rolls = play.hits(grunts[0]);
    assert_eq!(rolls.len(), 2);
    assert_eq!(grunts.map(|grunt| play.hits(grunt)), [(); 3].map(|()| rolls.clone()));
    assert_eq!([a, b].map(|mage| play.entity(mage).map(EntityRef::rolls)), [Ok(8), Ok(8)]);
}

#[test]
fn a_sunburst_needs_its_caster_to_live_and_not_its_target() {
    let mut play = Play::of("sunburst");
    let ([a, b], [aimed, near]) = (play.line("mage", [0.0; 2]), play.line("grunt", [20.0, 21.0]));
    play.together("sunburst", [(a, aimed), (b, aimed)]);
    play.wait(0.5);
    play.kill(a);
    play.kill(aimed);
    play.wait(0.5);
    assert_eq!(play.hits(near).len(), 1);
}
