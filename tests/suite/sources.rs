//! What outlives its source or its target, and which triggers and effects go on.

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    tags = ["Elite", "Stun"]
    attributes = { health = { min = 0 }, team = {}, power = {} }
    damage.blast = { health = "health", power = "power" }
    templates.unit = { position = true, attributes = { health = 100, team = 2, power = 0 } }
    templates.gunner = { extends = "unit", tags = ["Elite"], attributes = { team = 1, power = 5 } }
    effects.scorch.damage = { definition = "blast", amount = "10 + 5 * source.has(Elite)" }
    effects.splash.area = { radius = 3, team = "team", effects = ["scorch"] }
    projectiles.shell = { speed = 4, lifetime = 9, damage = { definition = "blast", amount = 25 }, effects = ["splash"] }
"#;

/// A gunner, its target ten steps away, and that one's neighbour.
fn range(more: &str) -> (World, [Entity; 3]) {
    let mut world = world_of(&format!("{RULES}{more}"));
    let units = [("gunner", 0.0), ("unit", 10.0), ("unit", 11.0)]
        .map(|(name, x)| spawn_at(&mut world, name, x));
    (world, units)
}

/// Destroys enough others for a sweep of remains, saves and loads, and lets five seconds pass.
fn wait(world: &mut World) {
    for _ in 0..20 {
        let passer = spawn_at(world, "unit", -50.0);
        world.apply(Destroy::new(passer)).unwrap();
    }
    reload(world);
    (0..5).for_each(|_| _ = world.tick(SECOND).unwrap());
}

#[test]
fn a_shell_bursts_in_the_name_of_a_gunner_who_has_gone() {
    let (mut world, [gunner, target, neighbour]) = range("");
    let friend = spawn_at(&mut world, "gunner", 9.0);
    world.apply(Launch::new(world.id("shell"), gunner, target)).unwrap();
    world.apply(Destroy::new(gunner)).unwrap();
    wait(&mut world);
    assert_eq!(
        [target, neighbour, friend].map(|unit| world.value(unit, "health")),
        [50.0, 80.0, 100.0]
    );
    assert!(hits_of(&mut world).iter().all(|hit| hit.source == Some(gunner)));
}

#[test]
fn an_aura_keeps_the_power_ability_and_context_of_a_source_that_has_gone() {
    let (mut world, [gunner, target, neighbour]) = range(
        r#"effects.plague = { duration = 2, period = 1, area = { radius = 3, around = "target", effects = ["sting"] } }
        effects.sting.damage = { definition = "blast", amount = "param.dose" }
        abilities.infect.target_effects = ["plague"]"#,
    );
    world.apply(Grant::new(gunner, world.id("infect")).with_param(world.id("dose"), 2.0)).unwrap();
    world.apply(world.activation(gunner, "infect").with_target(target)).unwrap();
    world.apply(Destroy::new(gunner)).unwrap();
    wait(&mut world);
    assert_eq!(world.value(neighbour, "health"), 100.0 - 2.0 * 7.0);
    assert!(
        hits_of(&mut world)
            .iter()
            .all(|hit| (hit.source, hit.cause.ability) == (Some(gunner), Some(world.id("infect"))))
    );
}

#[test]
fn teams_outlast_the_archer_under_any_policy_and_on_any_route() {
    for is_built_in in [true, false] {
        let (mut world, [gunner, ..]) = range(
            "effects.venom = { duration = 3, period = 1, damage = { definition = 'blast', amount = 1 } }",
        );
        let (friend, team) = (spawn_at(&mut world, "gunner", -8.0), world.id("team"));
        world.apply(Launch::new(world.id("shell"), gunner, friend)).unwrap();
        world.apply(world.effect("venom", friend).with_source(gunner)).unwrap();
        let bomb = world.capture_source(world.id("blast"), gunner).unwrap();
        world.apply(Destroy::new(gunner)).unwrap();
        let own = move |query: &PolicyQuery| match query.source_attribute(team)
            == query.target_attribute(team)
        {
            true => Verdict::Deny("friend"),
            false => Verdict::Abstain,
        };
        match is_built_in {
            true => world.register_policy("teams", DenyIfSame::new(team, "friend")).unwrap(),
            false => world.register_policy("teams", own).unwrap(),
        }
        wait(&mut world);
        (0..8).for_each(|_| {
            _ = world
                .queue(world.hit("blast", friend, 1.0).with_captured_source(bomb.clone()))
                .unwrap()
        });
        wait(&mut world);
        assert_eq!(world.value(friend, "health"), 100.0);
    }
}

#[test]
fn a_hit_on_an_actor_with_no_entity_is_judged_by_the_policies() {
    let (mut world, [gunner, ..]) = range("");
    world.set_receiver(|_, _| Ok(Reception::Accepted));
    let spare = |query: &PolicyQuery| {
        if query.target_actor() == Some(ActorId(1)) {
            Verdict::Deny("safe")
        } else {
            Verdict::Abstain
        }
    };
    world.register_policy("zone", spare).unwrap();
    let [safe, exposed] = [1, 2]
        .map(|actor| ApplyEffect::to_actor(world.id("scorch"), ActorId(actor)).with_source(gunner));
    assert_eq!(fault(world.apply(safe)), "policy_denied");
    assert!(world.apply(exposed).unwrap().applied);
}

#[test]
fn a_shell_bursts_where_its_dead_or_destroyed_target_was() {
    let mortar = r#"effects.bomb = { damage = { definition = "blast", amount = 1 }, area = { radius = 3, effects = ["scorch"] } }
        projectiles.mortar = { motion = "ballistic", gravity = [0, 0, -1], speed = 4, radius = 0.5, lifetime = 9, effects = ["bomb"] }"#;
    for projectile in ["shell", "mortar"] {
        for is_destroyed in [false, true] {
            let (mut world, [gunner, target, neighbour]) = range(mortar);
            world.apply(Launch::new(world.id(projectile), gunner, target)).unwrap();
            world.tick(SECOND).unwrap();
            match is_destroyed {
                true => world.apply(Destroy::new(target)).unwrap(),
                false => _ = world.apply(world.setting(target, "health", 0.0)).unwrap(),
            }
            world.tick(SECOND / 10).unwrap();
            assert_eq!(world.value(neighbour, "health"), 100.0);
            wait(&mut world);
            assert_eq!(
                (world.value(neighbour, "health"), world.flight_count()),
                (80.0, 0),
                "{projectile} {is_destroyed}"
            );
        }
    }
}

#[test]
fn a_cleave_lands_although_its_blow_kills() {
    let (mut world, [gunner, target, neighbour]) = range(
        r#"effects.blow.damage = { definition = "blast", amount = 500 }
        abilities.cleave.target_effects = ["blow", "splash"]"#,
    );
    world.apply(Grant::new(gunner, world.id("cleave"))).unwrap();
    world.apply(world.activation(gunner, "cleave").with_target(target)).unwrap();
    assert_eq!(world.value(neighbour, "health"), 80.0);
}

#[test]
fn a_trigger_on_an_effects_own_removal_fires_once_for_each_instance() {
    let (mut world, [_, target, _]) = range(
        r#"effects.burst.changes = [{ attribute = "health", magnitude = -10 }]
        effects.fuse = { duration = 2, triggers = [{ on = "effect_removed", name = "fuse", effect = "burst" }] }"#,
    );
    let fuses =
        [(); 3].map(|()| world.apply(world.effect("fuse", target)).unwrap().handle.unwrap());
    world.apply(RemoveEffect::new(fuses[0])).unwrap();
    assert_eq!(world.value(target, "health"), 90.0);
    world.tick(2 * SECOND).unwrap();
    assert_eq!(world.value(target, "health"), 70.0);
}

#[test]
fn death_explosions_chain_but_thorns_do_not_answer_thorns() {
    let (mut world, _) = range(
        r#"limits.follow_ups = 1
        effects.shrapnel.damage = { definition = "blast", amount = 100 }
        effects.boom.area = { radius = 1, effects = ["shrapnel"] }
        effects.prick.damage = { definition = "blast", amount = 1 }
        templates.bomb = { extends = "unit", triggers = [{ on = "entity_killed", effect = "boom" }] }
        templates.bush = { extends = "unit", triggers = [{ on = "damage_applied", effect = "prick", to = "other" }] }"#,
    );
    let bombs = Vec::from_iter((20..2020).map(|x| spawn_at(&mut world, "bomb", x as f32)));
    world.apply(world.hit("blast", bombs[0], 100.0).with_source(bombs[9])).unwrap();
    assert_eq!(
        story_of(
            &mut world,
            [EventKind::EntityKilled, EventKind::ChainCut, EventKind::EffectFailed]
        )
        .len(),
        2000
    );
    assert!(world.entity(bombs[1999]).unwrap().is_dead());

    let bushes = [-5.0, -6.0].map(|x| spawn_at(&mut world, "bush", x));
    world.apply(world.hit("blast", bushes[0], 10.0).with_source(bushes[1])).unwrap();
    assert_eq!(bushes.map(|bush| world.value(bush, "health")), [90.0, 99.0]);
}

#[test]
fn bombs_that_rise_again_do_not_set_each_other_off_for_ever() {
    let (mut world, _) = range(
        r#"effects.shrapnel.damage = { definition = "blast", amount = 100 }
        effects.boom = { revives = true, changes = [{ attribute = "health", magnitude = 1 }], area = { radius = 1, effects = ["shrapnel"] } }
        templates.phoenix = { extends = "unit", triggers = [{ on = "entity_killed", effect = "boom" }] }"#,
    );
    let birds = [20.0, 21.0].map(|x| spawn_at(&mut world, "phoenix", x));
    world.apply(world.setting(birds[0], "health", 0.0)).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::EntityKilled),
        ["entity_killed 3", "entity_killed 4", "entity_killed 3"]
    );
}

#[test]
fn immunity_spares_one_effect_of_an_ability_and_the_rest_commits() {
    let (mut world, [gunner, boss, _]) = range(
        r#"effects.stun = { duration = 2, classes = ["Stun"] }
        effects.unstoppable = { duration = "infinite", immune_to = ["Stun"] }
        abilities.bash = { cooldown = 5, target_effects = ["stun", "scorch"] }"#,
    );
    world.apply(world.effect("unstoppable", boss)).unwrap();
    world.apply(Grant::new(gunner, world.id("bash"))).unwrap();
    let bash = world.activation(gunner, "bash").with_target(boss);
    world.apply(&bash).unwrap();
    assert_eq!(
        (world.value(boss, "health"), world.effect_count(), fault(world.apply(&bash))),
        (80.0, 1, "on_cooldown")
    );
    assert_eq!(story_of(&mut world, EventKind::EffectFailed), ["effect_failed 1"]);
}
