//! Abilities that no recipe shows, from the same parts.

use maniple::*;

use super::play::Play;
use crate::support::Named;

/// Heroes of team 1 have the ability `it`, and grunts are of team 2.
fn game(ability: &str) -> Play {
    let scene = r#"
        tags = ["Stunned"]
        attributes = { health = { min = 0 }, mana = { min = 0 }, power = {}, team = {} }
        damage.hit = { health = "health", on_death = "destroy" }
        templates.grunt = { attributes = { health = 500, mana = 0, power = 0, team = 2 }, position = true }
        templates.hero = { extends = "grunt", attributes = { mana = 100, power = 40, team = 1 }, abilities = ["it"] }
    "#;
    Play::with_rules(&format!("{scene}{ability}"))
}

fn is_stunned(play: &Play, entity: Entity) -> bool {
    play.entity(entity).unwrap().has_tag(play.id("Stunned"))
}

#[test]
fn a_black_hole_pulls_to_its_centre_and_stuns_while_it_is_channelled() {
    let mut play = game(
        r#"
        abilities.it = { aim = "point", channel = { duration = 4, period = 0.5, target_effects = ["hole"] } }
        effects.hole.area = { radius = 4, team = "team", effects = ["pull", "daze"] }
        effects.pull = { move = { to = "point", distance = 1, duration = 0.5 }, damage = { definition = "hit", amount = 10 } }
        effects.daze = { duration = 0.75, stacking = {}, grants = ["Stunned"] }
    "#,
    );
    let ([hero], grunts) = (play.line("hero", [8.0]), play.line("grunt", [6.0, 11.5, 15.0]));
    play.cast(hero, "it", 10.0);
    play.wait(1.75);
    play.stand(grunts, [8.5, 10.0, 15.0]);
    assert_eq!(grunts.map(|grunt| is_stunned(&play, grunt)), [true, true, false]);
    play.kill(hero);
    play.wait(1.0);
    play.stand(grunts, [9.0, 10.0, 15.0]);
    play.has("health", grunts, [470.0, 470.0, 500.0]);
    assert!(!is_stunned(&play, grunts[0]));
}

#[test]
fn a_mine_waits_for_an_enemy_and_bursts_once_for_its_layer() {
    let mut play = game(
        r#"
        abilities.it = { aim = "point", target_effects = ["lay"] }
        effects.lay.spawn = { template = "mine", attributes.team = "source.team" }
        templates.mine = { extends = "grunt", attributes.health = 1, effects = ["watch"] }
        effects.watch = { duration = "infinite", period = 0.1, area = { radius = 1, team = "team", effects = ["trip"] } }
        effects.trip.source_effects = ["burst"]
        effects.burst = { destroys = true, area = { radius = 3, team = "team", effects = ["wound"] } }
        effects.wound.damage = { definition = "hit", amount = 300 }
    "#,
    );
    let ([hero], [near]) = (play.line("hero", [10.0]), play.line("grunt", [12.0]));
    play.cast(hero, "it", 10.0);
    play.wait(1.0);
    play.set(near, "health", 300.0);
    let walkers = play.line("grunt", [9.5, 10.5]);
    play.wait(1.0);
    play.has("health", walkers, [200.0; 2]);
    let kills = play.kills().into_iter().map(|kill| (kill.entity, kill.owner));
    assert_eq!(Vec::from_iter(kills), [(near, Some(hero))]);
    assert_eq!(play.all("mine"), []);
}

#[test]
fn two_thorns_auras_return_one_share_and_only_while_one_is_near() {
    let mut play = game(
        r#"
        abilities.it.self_effects = ["aura"]
        effects.aura = { duration = "infinite", period = 0.5, pulse_on_apply = true, area = { radius = 9, team = "team", relation = "same", include_source = true, effects = ["thorns"] } }
        effects.thorns = { duration = 1, stacking = {}, triggers = [{ on = "damage_applied", to = "other", effect = "prick" }] }
        effects.prick.damage = { definition = "hit", amount = "event.final * 0.25" }
    "#,
    );
    let ([a, b, ally], [grunt]) = (play.line("hero", [0.0; 3]), play.line("grunt", [1.0]));
    let blow = play.hit("hit", ally, 40.0).with_source(grunt);
    play.together("it", [(a, ()), (b, ())]);
    play.wait(2.0);
    play.request(blow.clone());
    play.kill(a);
    play.request(SetPosition::new(b, [20.0, 0.0, 0.0]));
    play.wait(1.0);
    play.request(blow);
    assert_eq!(play.hits(grunt), [10.0]);
}

#[test]
fn a_mana_shield_takes_its_share_of_each_hit_while_the_mana_lasts() {
    let mut play = game(
        r#"
        abilities.it.self_effects = ["shield"]
        effects.shield = { duration = "infinite", stages = [{ op = "absorb", pool = "mana", by = 0.75 }] }
    "#,
    );
    let [hero] = play.line("hero", [0.0]);
    play.cast(hero, "it", ());
    for [mana, health] in [[40.0, 480.0], [0.0, 440.0], [0.0, 360.0]] {
        play.request(play.hit("hit", hero, 80.0));
        play.has("mana", [hero], [mana]);
        play.has("health", [hero], [health]);
    }
}

#[test]
fn a_mana_shield_can_stop_two_damage_for_each_mana() {
    let mut play = game(
        r#"
        abilities.it.self_effects = ["shield"]
        effects.shield = { duration = "infinite", stages = [{ op = "subtract", by = "min(hit.damage, 2 * target.mana)", effects = ["pay"] }] }
        effects.pay.changes = [{ attribute = "mana", magnitude = "-event.prevented / 2" }]
    "#,
    );
    let [hero] = play.line("hero", [0.0]);
    play.cast(hero, "it", ());
    for [mana, health] in [[60.0, 500.0], [20.0, 500.0], [0.0, 460.0]] {
        play.request(play.hit("hit", hero, 80.0));
        play.has("mana", [hero], [mana]);
        play.has("health", [hero], [health]);
    }
}

#[test]
fn a_life_drain_heals_what_it_takes_and_breaks_out_of_reach() {
    let mut play = game(
        r#"
        abilities.it = { range = 5, channel = { duration = 5, period = 1, when = "distance() <= 8", target_effects = ["drain"] } }
        effects.drain = { damage = { definition = "hit", amount = 30 }, source_effects = ["drink"] }
        effects.drink.changes = [{ attribute = "health", magnitude = "event.health_damage" }]
    "#,
    );
    let (heroes, [frail, runner]) = (play.line("hero", [0.0; 2]), play.line("grunt", [5.0; 2]));
    play.set(frail, "health", 70.0);
    play.together("it", [(heroes[0], frail), (heroes[1], runner)]);
    for x in [8.0, 9.0, 5.0, 5.0] {
        play.request(SetPosition::new(runner, [x, 0.0, 0.0]));
        play.wait(1.0);
    }
    play.has("health", heroes, [570.0, 530.0]);
    assert!(heroes.iter().all(|&hero| !play.entity(hero).unwrap().is_busy()));
}

#[test]
fn a_swap_fixes_both_ends_before_either_moves() {
    let mut play = game(
        r#"
        abilities.it.target_effects = ["swap"]
        effects.swap.move = { to = "source", mutual = true }
    "#,
    );
    let ([a, b], [grunt]) = (play.line("hero", [1.0, 2.0]), play.line("grunt", [9.0]));
    play.together("it", [(a, grunt), (b, grunt), (b, b)]);
    play.stand([a, b, grunt], [9.0, 1.0, 2.0]);
}

#[test]
fn a_recoil_throws_both_apart_and_only_its_target_once_its_source_has_gone() {
    let mut play = game(
        r#"
        abilities.it.target_effects = ["fuse"]
        effects.fuse = { duration = 1, on_end = ["recoil"] }
        effects.recoil.move = { from = "source", distance = 4, duration = 0.5, mutual = true }
    "#,
    );
    let ([a, b], [left, right]) = (play.line("hero", [0.0; 2]), play.line("grunt", [-1.0, 1.0]));
    play.together("it", [(a, left), (b, right)]);
    play.kill(b);
    play.wait(1.25);
    play.stand([a, left, right], [2.0, -3.0, 3.0]);
}

#[test]
fn a_totem_heals_by_its_shamans_power_until_its_time_or_its_shaman_is_gone() {
    let mut play = game(
        r#"
        abilities.it.self_effects = ["plant"]
        templates.totem.extends = "grunt"
        effects.plant.spawn = { template = "totem", lifetime = 4, effects = ["stream"] }
        effects.stream.duration = "infinite"
        effects.stream.period = 1
        effects.stream.area = { radius = 5, team = "team", relation = "same", effects = ["mend"] }
        effects.stream.lasts_while = "source.health > 0"
        effects.stream.on_end = ["crumble"]
        effects.mend.changes = [{ attribute = "health", magnitude = "source.power" }]
        effects.crumble.destroys = true
    "#,
    );
    let [a, near_a, b, near_b] = play.line("hero", [0.0, 1.0, 20.0, 21.0]);
    play.together("it", [(a, ()), (b, ())]);
    play.wait(2.0);
    play.kill(b);
    play.wait(0.25);
    assert_eq!(play.all("totem").len(), 1);
    play.wait(3.0);
    play.has("health", [near_a, near_b], [660.0, 580.0]);
    assert_eq!(play.all("totem"), []);
}

#[test]
fn a_prayer_heals_whoever_is_struck_and_bounces_to_another_with_a_charge_less() {
    let mut play = game(
        r#"
        abilities.it.target_effects = ["pray"]
        effects.pray = { params.charges = 3, target_effects = ["prayer"] }
        effects.prayer.duration = 30
        effects.prayer.stacking = { limit = 3, stacks = "param.charges" }
        effects.prayer.triggers = [{ on = "damage_applied", effect = "answer" }]
        effects.prayer.on_end = ["mend"]
        effects.answer.dispels = [{ effect = "prayer" }]
        effects.mend.when = "event.cancelled"
        effects.mend.params.charges = "event.stacks - 1"
        effects.mend.changes = [{ attribute = "health", magnitude = "source.power" }]
        effects.mend.area = { radius = 5, nearest = 1, team = "team", relation = "same", exclude_target = true, effects = ["prayer"] }
    "#,
    );
    let [priest, a, b] = play.line("hero", [0.0, 10.0, 10.0]);
    play.set(priest, "power", 25.0);
    play.cast(priest, "it", a);
    play.in_one_tick([a, a, b, a, b].map(|ally| play.hit("hit", ally, 100.0)));
    play.has("health", [a, b], [500.0 - 300.0 + 50.0, 500.0 - 200.0 + 25.0]);
    assert_eq!(play.effect_count(), 0);
}

#[test]
fn a_cleave_splashes_a_share_of_its_hit_on_all_but_its_target() {
    let mut play = game(
        r#"
        abilities.it.target_effects = ["chop"]
        effects.chop = { damage = { definition = "hit", amount = 100 }, target_effects = ["cleave"] }
        effects.cleave.area = { radius = 2, exclude_target = true, effects = ["graze"] }
        effects.graze.damage = { definition = "hit", amount = "event.final / 2 / area.count" }
    "#,
    );
    let ([hero], grunts) = (play.line("hero", [0.0]), play.line("grunt", [1.0, 1.0, 3.0]));
    play.cast(hero, "it", grunts[1]);
    play.has("health", grunts, [475.0, 400.0, 475.0]);
    let chop = play.activation(hero, "it").with_target(grunts[1]);
    assert_eq!(play.preview(&chop).unwrap().damage.unwrap().mean, 100.0);
}

#[test]
fn a_charge_stops_short_and_stuns_on_arrival_if_its_charger_lives() {
    let mut play = game(
        r#"
        abilities.it = { min_range = 2, target_effects = ["rush"] }
        effects.rush.params.time = "(distance() - 1) / 10"
        effects.rush.move = { who = "source", to = "target", distance = "distance() - 1", duration = "param.time" }
        effects.rush.target_effects = ["looming"]
        effects.looming = { duration = "param.time", lasts_while = "source.health > 0", on_end = ["stun"] }
        effects.stun = { when = "event.expired", duration = 1, grants = ["Stunned"] }
    "#,
    );
    let ([a, b], grunts) = (play.line("hero", [0.0; 2]), play.line("grunt", [11.0, -11.0]));
    play.together("it", [(a, grunts[0]), (b, grunts[1])]);
    play.wait(0.75);
    play.kill(b);
    assert_eq!(grunts.map(|grunt| is_stunned(&play, grunt)), [false; 2]);
    play.wait(0.25);
    play.stand([a], [10.0]);
    assert_eq!(grunts.map(|grunt| is_stunned(&play, grunt)), [true, false]);
}

#[test]
fn a_death_pact_eats_an_ally_once_and_is_no_kill() {
    let mut play = game(
        r#"
        abilities.it = { when = "target.team == source.team", cooldown = 9, target_effects = ["pact"] }
        effects.pact = { params.life = "target.health", destroys = true, source_effects = ["feast"] }
        effects.feast.changes = [{ attribute = "health", magnitude = "2 * param.life" }]
    "#,
    );
    let ([a, b, ghoul], [grunt]) = (play.line("hero", [0.0; 3]), play.line("grunt", [0.0]));
    play.set(ghoul, "health", 70.0);
    assert_eq!(play.attempt(a, "it", grunt), "unmet");
    play.together("it", [(a, ghoul), (b, ghoul)]);
    play.wait(1.0);
    play.has("health", [a, b], [640.0, 500.0]);
    assert_eq!((play.all("hero"), play.kills().len()), (vec![a, b], 0));
    assert_eq!(play.cooldown(b, "it"), 0.0);
}
