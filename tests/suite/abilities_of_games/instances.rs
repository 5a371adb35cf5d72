//! Recipes that count, take and follow instances.

use super::play::Play;
use super::script::Script;
use crate::support::Named;

#[test]
fn unravelling_takes_the_two_newest_buffs_and_its_slow_wears_off_by_stacks() {
    let script = Script::run("unravel", &[]);
    script.shows("speed", &[50.0, 60.0, 90.0, 100.0]);
    assert_eq!(script.fields("effect_removed", "/handle"), [3, 2, 4]);
}

#[test]
fn two_witches_take_four_buffs_and_slow_no_more_than_one() {
    let mut play = Play::of("unravel");
    let [a, b, knight] = play.spawn("unit");
    play.in_one_tick([(); 5].map(|()| play.effect("blessing", knight)));
    play.together("unravel", [(a, knight), (b, knight)]);
    let left = play.effects(knight).into_iter().map(|left| (left.handle.id().get(), left.stacks));
    assert_eq!(Vec::from_iter(left), [(1, 1), (6, 5)]);
    play.has("speed", [knight], [50.0]);
}

#[test]
fn the_slow_wears_off_after_its_witch_has_died_and_goes_with_its_bearer() {
    let mut play = Play::of("unravel");
    let [witch, knight] = play.spawn("unit");
    play.cast(witch, "unravel", knight);
    play.wait(4.0);
    play.kill(witch);
    play.wait(5.0);
    play.has("speed", [knight], [80.0]);
    play.kill(knight);
    play.wait(6.0);
    assert_eq!(play.effect_count(), 0);
}

#[test]
fn a_seed_heals_by_its_stacks_as_it_expires_or_is_dispelled() {
    Script::run("seedling", &[]).shows("health", &[100.0, 100.0 + 3.0 * 60.0, 280.0 + 60.0]);
}

#[test]
fn the_seeds_of_two_druids_heal_by_their_own_stacks_and_power() {
    let mut play = Play::of("seedling");
    let [strong, weak, tank] = play.spawn("unit");
    play.set(strong, "power", 60.0);
    play.together("seedling", [(strong, tank), (weak, tank), (strong, tank)]);
    play.wait(7.0);
    play.has("health", [tank], [1000.0 + 2.0 * 60.0 + 40.0]);
}

#[test]
fn a_dead_druids_seed_heals_by_the_power_that_was_left_and_not_the_dead() {
    let mut play = Play::of("seedling");
    let [druid, tank, doomed] = play.spawn("unit");
    play.together("seedling", [(druid, tank), (druid, doomed)]);
    play.wait(3.0);
    play.set(druid, "power", 75.0);
    play.kill(druid);
    play.kill(doomed);
    play.wait(4.0);
    assert_eq!(play.all("unit"), [tank]);
    play.has("health", [tank], [1075.0]);
}

#[test]
fn each_cut_deepens_the_next_of_its_own_attacker() {
    let after_three = 1000.0 - 20.0 - 56.0 - 92.0;
    Script::run("deepening-cuts", &[])
        .shows("health", &[after_three, after_three - 20.0, after_three - 40.0]);
}

#[test]
fn two_bears_count_only_their_own_cuts() {
    let mut play = Play::of("deepening-cuts");
    let [a, b, elk] = play.spawn("unit");
    play.together("maul", [a, b, a, b].map(|bear| (bear, elk)));
    assert_eq!(play.hits(elk), [20.0, 20.0, 56.0, 56.0]);
}

#[test]
fn cuts_pass_to_no_one_who_takes_the_place_of_the_dead() {
    let mut play = Play::of("deepening-cuts");
    let [bear, elk] = play.spawn("unit");
    play.cast(bear, "maul", elk);
    play.kill(bear);
    let [cub] = play.spawn("unit");
    play.cast(cub, "maul", elk);
    play.kill(elk);
    let [calf] = play.spawn("unit");
    play.cast(cub, "maul", calf);
    assert_eq!([cub.index(), calf.index()], [bear.index(), elk.index()]);
    assert_eq!([play.hits(elk), play.hits(calf)], [vec![20.0; 2], vec![20.0]]);
}

#[test]
fn a_weaker_rally_does_nothing_and_a_weaker_burn_waits() {
    let script = Script::run("strongest", &[]);
    script.shows("might", &[45.0, 45.0, 0.0]);
    script.shows("health", &[880.0, 860.0, 860.0]);
}

#[test]
fn the_stronger_of_two_in_a_tick_counts_whichever_is_first() {
    let mut play = Play::of("strongest");
    let [master, novice, a, b] = play.spawn("unit");
    play.set(master, "rank", 3.0);
    for ability in ["rally", "smoulder"] {
        play.together(ability, [(master, a), (novice, a), (novice, b), (master, b)]);
    }
    play.wait(5.0);
    play.has("might", [a, b], [45.0; 2]);
    assert_eq!([play.hits(a), play.hits(b)], [[30.0; 4]; 2]);
}

#[test]
fn the_strongest_outlives_its_source_and_no_burn_outlives_its_bearer() {
    let mut play = Play::of("strongest");
    let [master, novice, dummy] = play.spawn("unit");
    play.set(master, "rank", 3.0);
    play.together("rally", [(master, dummy)]);
    play.together("smoulder", [(master, dummy), (novice, dummy)]);
    play.wait(1.0);
    play.kill(master);
    play.cast(novice, "rally", dummy);
    play.wait(2.0);
    play.has("might", [dummy], [45.0]);
    play.kill(dummy);
    play.wait(2.0);
    assert_eq!(play.hits(dummy), [30.0; 3]);
}

#[test]
fn haste_quickens_a_running_blight_and_a_part_of_a_pulse_ends_it() {
    let script = Script::run("blight", &[]);
    script.shows("health", &[850.0, 835.0]);
    assert_eq!(script.fields("damage_applied", "/tick"), [3, 5, 7, 9, 11, 12]);
}

#[test]
fn two_blights_each_follow_their_own_witch() {
    let mut play = Play::of("blight");
    let [slow, quick, knight] = play.spawn("unit");
    play.together("blight", [(slow, knight), (quick, knight)]);
    play.set(quick, "haste", 2.0);
    play.wait(12.0);
    // The quick one pulses at 3, and then every 1.5 s.
    assert_eq!(play.hits(knight), [30.0; 4 + 7]);
}

#[test]
fn a_blight_keeps_its_dead_witchs_pace_and_has_no_last_pulse_for_the_dead() {
    let mut play = Play::of("blight");
    let [witch, knight, doomed] = play.spawn("unit");
    play.set(witch, "haste", 0.6);
    play.together("blight", [(witch, knight), (witch, doomed)]);
    play.wait(6.0);
    play.kill(witch);
    play.kill(doomed);
    play.wait(6.0);
    play.has("health", [knight], [1000.0 - 30.0 * 12.0 / 5.0]);
    assert_eq!(play.hits(doomed), [30.0]);
}
