//! What a HUD reads: whole lengths, the position of a hit, estimates and previews.

use std::time::Duration;

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
tags = ["Fire", "Resist.Fire", "Holy", "Unwatched"]
attributes = { health = { min = 0 }, mana = { min = 0 }, armor = {}, haste = {}, team = {} }
damage.blade = { health = "health", crit_chance = 0.25, mitigation = "flat", mitigation_attribute = "armor" }
damage.spell = { health = "health", on_death = "destroy", stages = [{ op = "scale", by = 0.5, against = "Resist" }] }
projectiles.shell = { speed = 10, lifetime = 5, effects = ["blast"] }

[effects]
cut = { when = "d20 > 5", damage = { definition = "blade", amount = "2d6 + param.bonus" } }
burn = { duration = "6 / source.haste", period = 1, damage = { definition = "spell", amount = "d4", type = "Fire" } }
blast = { params = { roll = "8d6" }, area = { radius = 3, team = "team", effects = ["singe"] } }
singe.damage = { definition = "spell", amount = "param.roll / area.count" }
throw.projectile = "shell"
bless = { requires = ["Holy"] }
brace = { duration = 9, stages = [{ op = "scale", by = 0.5 }] }
finish.damage = { definition = "spell", amount = "target.health / 2" }

[abilities]
cut = { target_effects = ["cut"], costs = [{ attribute = "mana", amount = "5 * source.haste" }], cooldown = "8 / source.haste" }
burn = { target_effects = ["burn"], cast_time = "3 / source.haste", shared_cooldown = { group = "all", duration = 1.5 } }
shell = { aim = "point", range = 20, target_effects = ["throw"], shared_cooldown = { group = "all", duration = 0 } }
bless = { target_effects = ["bless"], charges = { max = 3, recharge = "4 / source.haste" } }
finish.channel = { duration = 3, period = 1, target_effects = ["finish"] }

[templates.unit]
attributes = { health = 1000, mana = 50, armor = 3, haste = 2, team = 0 }
abilities = ["cut", "burn", "shell", "bless", "finish"]
params.cut.bonus = 4
position = true
"#;

fn duel() -> (World, Entity, Entity) {
    let mut world = world_of(RULES);
    let [hero, rival] = [0.0, 5.0].map(|x| spawn_at(&mut world, "unit", x));
    world.apply(world.setting(rival, "team", 1.0)).unwrap();
    (world, hero, rival)
}

#[track_caller]
fn assert_range(estimate: Option<Estimate>, [least, mean, greatest]: [f32; 3]) {
    let estimate = estimate.unwrap();
    assert_eq!([estimate.least, estimate.greatest], [least, greatest]);
    assert!(
        (estimate.mean - mean).abs() <= mean.abs() * 1e-5,
        "{estimate:?} has not the mean {mean}"
    );
}

#[test]
fn a_preview_counts_the_miss_the_critical_and_the_armor_and_changes_nothing() {
    let (world, hero, rival) = duel();
    let hash = world.state_hash();
    let preview = world.preview(&world.activation(hero, "cut").with_target(rival)).unwrap();
    assert_range(preview.damage, [0.0, 0.75 * (11.0 * 1.25 - 3.0), 16.0 * 2.0 - 3.0]);
    assert_eq!(
        (preview.refusal, preview.costs, preview.cooldown),
        (None, vec![(world.id("mana"), 10.0)], 4 * SECOND)
    );
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn the_mean_of_a_preview_is_what_many_activations_deal() {
    let (mut world, hero, rival) = duel();
    let cut = world.activation(hero, "cut").with_target(rival);
    let (expected, mut dealt) = (world.preview(&cut).unwrap().damage.unwrap(), Vec::new());
    for _ in 0..4000 {
        world.apply(world.setting(hero, "mana", 50.0)).unwrap();
        world.apply(world.setting(rival, "health", 1000.0)).unwrap();
        world.apply(&cut).unwrap();
        dealt.push(1000.0 - world.value(rival, "health"));
        world.tick(4 * SECOND).unwrap();
    }
    assert!((dealt.iter().sum::<f32>() / 4000.0 - expected.mean).abs() < 0.3);
    assert_eq!(dealt.iter().copied().reduce(f32::max), Some(expected.greatest));
}

#[test]
fn a_preview_follows_pulses_stages_projectiles_areas_and_channels() {
    let (mut world, hero, rival) = duel();
    let damage = |world: &World, ability, target| {
        world.preview(&world.activation(hero, ability).with_target(target)).unwrap().damage
    };
    assert_range(damage(&world, "burn", rival), [3.0, 7.5, 12.0]);
    assert_range(damage(&world, "shell", rival), [8.0, 28.0, 48.0]);
    assert_range(damage(&world, "shell", hero), [0.0; 3]);
    assert_range(damage(&world, "finish", rival), [1500.0; 3]);
    world.apply(world.tagging(rival, "Resist.Fire")).unwrap();
    world.apply(world.effect("brace", rival)).unwrap();
    assert_range(damage(&world, "burn", rival), [0.75, 1.875, 3.0]);
}

#[test]
fn a_preview_says_why_it_would_be_refused_and_still_has_its_numbers() {
    let (mut world, hero, rival) = duel();
    let refusal = |world: &World, request: &Activate| {
        world.preview(request).unwrap().refusal.map(|error| error.fault().name())
    };
    let cut = world.activation(hero, "cut").with_target(rival);
    assert_eq!(
        refusal(&world, &world.activation(hero, "bless").with_target(rival)),
        Some("missing_tag")
    );
    assert_eq!(
        refusal(&world, &world.activation(hero, "cut").with_target(hero)),
        Some("self_damage")
    );
    world.apply(&cut).unwrap();
    assert_eq!(refusal(&world, &cut), Some("on_cooldown"));
    let untargeted = world.preview(&world.activation(hero, "cut")).unwrap();
    assert_range(untargeted.damage, [0.0, 0.75 * 11.0 * 1.25, 32.0]);
    assert_eq!(world.preview(&world.activation(hero, "finish")).unwrap().damage, None);
}

#[test]
fn any_magnitude_can_be_estimated_without_changing_the_rules() {
    let (mut world, hero, rival) = duel();
    world.apply(world.tagging(rival, "Unwatched")).unwrap();
    let params = world.entity(hero).unwrap().params(world.id("cut"));
    let estimate = |text: &str| {
        world.estimate(&world.definitions().link(text).unwrap(), Some(hero), Some(rival), params)
    };
    for (text, range) in [
        ("param.bonus + distance() + target.has(Unwatched)", [10.0; 3]),
        ("max(d6, d6)", [1.0, 161.0 / 36.0, 6.0]),
        ("roll(d2, 6)", [1.0, 5.25, 12.0]),
        ("if(chance(0.25), 8, 1 / 1) + if(0, 1 / 0, 0)", [1.0, 2.75, 8.0]),
        ("floor(clamp(d10, 3, 8) / 2)", [1.0, 2.5, 4.0]),
        ("1000d1000", [1000.0, 500_500.0, 1e6]),
        ("random()", [0.0, 0.5, 1.0_f32.next_down()]),
    ] {
        assert_range(estimate(text).ok(), range);
    }
    assert_eq!(fault(estimate("1 / (d2 - 1)")), "non_finite");
    assert!(world.definitions().link("param.never_declared").is_err());
}

#[test]
fn whole_lengths_stay_as_they_were_sampled_also_after_a_load() {
    let (mut world, hero, rival) = duel();
    world.apply(world.tagging(rival, "Holy")).unwrap();
    for ability in ["cut", "bless", "burn"] {
        world.apply(world.activation(hero, ability).with_target(rival)).unwrap();
    }
    world.apply(world.setting(hero, "haste", 1.0)).unwrap();
    world.tick(SECOND).unwrap();
    reload(&mut world);
    let seconds = |times: [Duration; 2]| times.map(|time| time.as_secs_f32());
    let cooldown = |world: &World, ability| {
        let state = world.entity(hero).unwrap().ability(world.id(ability)).unwrap();
        seconds([state.cooldown, state.cooldown_length])
    };
    let (cast, bless) = world
        .entity(hero)
        .map(|unit| (unit.lifecycle().unwrap(), unit.ability(world.id("bless")).unwrap()))
        .unwrap();
    assert_eq!(cooldown(&world, "cut"), [3.0, 4.0]);
    assert_eq!(seconds([cast.time_left, cast.duration]), [0.5, 1.5]);
    assert_eq!(seconds([bless.recharge.unwrap(), bless.recharge_length.unwrap()]), [1.0, 2.0]);

    world.tick(SECOND / 2).unwrap();
    world.tick(SECOND).unwrap();
    world
        .apply(ChangeAbility::new(hero, world.id("cut"), AbilityOp::Multiply).with_cooldown(0.5))
        .unwrap();
    reload(&mut world);
    let burn = world.entity(rival).unwrap().effects().next().unwrap();
    assert_eq!(seconds([burn.time_left.unwrap(), burn.duration.unwrap()]), [5.0, 6.0]);
    assert_eq!(
        [cooldown(&world, "shell"), cooldown(&world, "cut"), cooldown(&world, "finish")],
        [[0.5, 1.5], [0.75, 2.0], [0.0; 2]]
    );
}

#[test]
fn every_hit_has_the_position_of_a_victim_that_has_gone() {
    for kinds in [
        EventKinds::ALL,
        EventKind::DamageApplied.into(),
        EventKind::RequestCompleted.into(),
        EventKind::DamageApplied | EventKind::RequestCompleted,
    ] {
        let (mut world, hero, rival) = duel();
        world.drain_events();
        world.log_events(kinds);
        let targets = [[hero, rival]; 8].concat();
        targets
            .iter()
            .for_each(|&target| _ = world.queue(world.hit("blade", target, 10.0)).unwrap());
        world.queue(world.hit("spell", rival, 5000.0)).unwrap();
        world.tick(SECOND).unwrap();
        assert!(!world.contains(rival));
        let hits = Vec::from_iter(world.drain_events().filter_map(|event| match event.data {
            EventData::DamageApplied(hit)
            | EventData::RequestCompleted(Completion {
                result: Ok(Outcome::Damage(hit)), ..
            }) => Some(hit),
            _ => None,
        }));
        assert!(hits.len() >= 17);
        assert!(hits.iter().all(
            |hit| hit.position == Some([if hit.target == hero { 0.0 } else { 5.0 }, 0.0, 0.0])
        ));
    }
}

#[test]
fn a_preview_counts_no_loss_of_a_pool_that_is_not_life() {
    let (world, [hero, orc]) = game_with(
        "[damage.sap]\nhealth = 'mana'\nlife = false
        [effects.sap]\ndamage = { definition = 'sap', amount = 7 }
        [abilities.sap]\ntarget_effects = ['sap', 'scorch']",
    );
    let preview = world.preview(&world.activation(hero, "sap").with_target(orc)).unwrap();
    assert_range(preview.damage, [25.0; 3]);
}
