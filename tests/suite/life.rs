//! What kills, what reaches the dead, and what revives them.

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    tags = ["Dead", "Marked"]
    [attributes]
    most = { modifiable = true }
    health = { min = 0, max = "most" }
    mana = { min = 0 }
    [damage]
    sword = { health = "health", death_tag = "Dead" }
    [templates]
    unit = { position = true, attributes = { most = 100, health = 100, mana = 10 } }
    [effects]
    drain = { changes = [{ attribute = "health", magnitude = -200 }] }
    blow = { damage = { definition = "sword", amount = 10 } }
"#;

/// `RULES` with more effects and then more tables, and a row of units a step apart.
fn field<const N: usize>(more: &str) -> (World, [Entity; N]) {
    let mut world = world_of(&format!("{RULES}{more}"));
    let units = std::array::from_fn(|x| spawn_at(&mut world, "unit", x as f32));
    world.drain_events();
    (world, units)
}

fn kill(world: &mut World, unit: Entity) {
    assert!(world.apply(world.hit("sword", unit, 1e4)).unwrap().killed);
}

fn kills(world: &mut World) -> usize {
    story_of(world, EventKind::EntityKilled).len()
}

#[test]
fn a_drain_a_cost_a_falling_maximum_and_a_raw_change_each_kill_once() {
    let (mut world, units) = field::<6>(
        r#"curse = { duration = 9, modifiers = [{ attribute = "most", magnitude = -100 }] }
        rot = { duration = 9, period = 1, changes = [{ attribute = "health", magnitude = -60 }] }
        rend = { changes = [{ attribute = "health", magnitude = -200 }], damage = { definition = "sword", amount = 1 } }
        [abilities.pact]
        costs = [{ attribute = "health", amount = 100 }]"#,
    );
    for (effect, unit) in ["drain", "curse", "rot", "rend"].into_iter().zip(units) {
        world.apply(world.effect(effect, unit)).unwrap();
    }
    world.apply(Grant::new(units[4], world.id("pact"))).unwrap();
    world.apply(world.activation(units[4], "pact")).unwrap();
    world.queue(world.setting(units[5], "health", 0.0)).unwrap();
    // Without changes in the log, pulses run in bulk.
    world.log_events(EventKind::EntityKilled);
    (0..5).for_each(|_| _ = world.tick(SECOND).unwrap());
    assert_eq!(kills(&mut world), 6);
    assert!(units.iter().all(|&unit| world.entity(unit).unwrap().has_tag(world.id("Dead"))));
}

#[test]
fn a_restore_kills_no_one() {
    let (mut world, [first, second]) = field("");
    for (unit, attribute) in [(first, "health"), (second, "most")] {
        world
            .apply(RestoreAttributes::new(
                unit,
                AttributeSnapshot::new().with_value(attribute, 0.0),
            ))
            .unwrap();
        assert!(world.entity(unit).unwrap().is_dead());
    }
    assert_eq!(kills(&mut world), 0);
}

#[test]
fn a_drain_follows_the_policy_that_destroys_least() {
    let (mut world, [unit]) = field("[damage.acid]\nhealth = 'health'\non_death = 'destroy'");
    world.apply(world.effect("drain", unit)).unwrap();
    world.tick(SECOND).unwrap();
    assert!(world.entity(unit).unwrap().is_dead());
}

#[test]
fn spending_or_burning_the_last_mana_kills_no_one_and_stops_no_regeneration() {
    for pool in ["mana", "focus"] {
        let more = r#"refill = { changes = [{ attribute = "mana", magnitude = 4 }] }
            [damage.burn]
            health = "mana"
            [abilities.spell]
            costs = [{ attribute = "mana", amount = 10 }]
            [templates.wisp]
            attributes.mana = 10
            abilities = ["spell"]
            [templates.mage]
            extends = "unit"
            abilities = ["spell"]"#;
        let mut world = world_of(&format!("{RULES}{more}").replace("mana", pool));
        for template in ["mage", "wisp"] {
            let caster = world.spawn(world.id(template)).unwrap();
            world.apply(world.activation(caster, "spell")).unwrap();
            world.apply(world.effect("refill", caster)).unwrap();
            assert_eq!(world.value(caster, pool), 4.0);
            (0..2).for_each(|_| {
                assert!(!world.apply(world.hit("burn", caster, 9.0)).unwrap().killed)
            });
            assert!(!world.entity(caster).unwrap().is_dead());
        }
        assert_eq!((kills(&mut world), world.definitions().lives()), (0, vec![world.id("health")]));
    }
}

#[test]
fn each_entity_dies_of_the_life_that_it_has() {
    let mut world = world_of(
        r#"attributes = { health = {}, structure = {}, sanity = {} }
        damage = { cut.health = "health", ram.health = "structure", dread = { health = "sanity", on_death = "deactivate" } }
        templates.wall.attributes.structure = 5
        templates.golem.attributes = { health = 5, structure = 5, sanity = 5 }"#,
    );
    let [wall, golem] = ["wall", "golem"].map(|name| world.spawn(world.id(name)).unwrap());
    let mut kills = |damage, unit| {
        world
            .apply(world.hit(damage, unit, 9.0))
            .map(|hit| hit.killed)
            .map_err(|error| error.fault())
    };
    assert_eq!(
        [kills("ram", wall), kills("ram", golem), kills("dread", golem)],
        [Ok(true), Ok(false), Ok(true)]
    );
    assert_eq!([kills("cut", golem), kills("ram", golem)], [Err(Fault::TargetDead); 2]);
}

#[test]
fn regeneration_leaves_the_dead_and_the_rest_of_it_goes_on() {
    let (mut world, [slain, tagged]) = field(
        r#"regen = { duration = 9, period = 1, changes = [{ attribute = "health", magnitude = 1 }] }
        feast = { changes = [{ attribute = "health", magnitude = 9 }, { attribute = "mana", magnitude = 9 }] }"#,
    );
    world.log_events(EventKinds::NONE);
    world.apply(world.hit("sword", tagged, 50.0)).unwrap();
    world.apply(world.tagging(tagged, "Dead")).unwrap();
    kill(&mut world, slain);
    for unit in [slain, tagged] {
        ["regen", "feast"]
            .into_iter()
            .for_each(|effect| _ = world.apply(world.effect(effect, unit)).unwrap());
    }
    (0..3).for_each(|_| _ = world.tick(SECOND).unwrap());
    assert_eq!(
        [slain, tagged].map(|unit| [world.value(unit, "health"), world.value(unit, "mana")]),
        [[0.0, 19.0], [50.0, 19.0]]
    );
}

#[test]
fn an_effect_that_revives_or_removes_the_death_tag_raises_the_dead() {
    let (mut world, [unit]) = field(
        r#"raise = { revives = true, changes = [{ attribute = "health", magnitude = 30 }] }
        rouse = { remove_tags = ["Dead"], changes = [{ attribute = "health", magnitude = 30 }] }"#,
    );
    for effect in ["raise", "rouse"] {
        kill(&mut world, unit);
        world.apply(world.tagging(unit, "Dead")).unwrap();
        world.apply(world.effect(effect, unit)).unwrap();
        let unit = world.entity(unit).unwrap();
        assert_eq!((unit.life(), unit.is_dead()), (Some(30.0), false));
    }
}

#[test]
fn corpses_stop_no_area_unless_it_asks_for_them() {
    for (keys, marked) in [("", 2), (", include_dead = true", 1), (", requires = ['Dead']", 1)] {
        let (mut world, units) = field::<3>(&format!(
            "mark.add_tags = ['Marked']\narc.area = {{ nearest = 1, effects = ['mark']{keys} }}"
        ));
        kill(&mut world, units[1]);
        world.apply(world.effect("arc", units[0]).with_source(units[0])).unwrap();
        assert_eq!(
            units.iter().position(|&unit| world.entity(unit).unwrap().has_tag(world.id("Marked"))),
            Some(marked)
        );
    }
}

#[test]
fn an_area_passes_over_those_that_die_before_their_turn_but_for_its_revival() {
    let (mut world, [caster, foe]) = field(
        r#"mark.add_tags = ["Marked"]
        raise = { revives = true, changes = [{ attribute = "health", magnitude = 1 }] }
        doom.area = { radius = 9, effects = ["drain", "mark", "blow"] }
        dawn.area = { radius = 9, effects = ["mark", "raise"] }"#,
    );
    for effect in ["doom", "dawn"] {
        world.apply(world.effect(effect, caster).with_source(caster)).unwrap();
    }
    assert_eq!(story_of(&mut world, EventKind::EffectFailed), [""; 0]);
    assert_eq!((world.value(foe, "health"), world.entity(foe).unwrap().tags().count()), (1.0, 0));
}

#[test]
fn a_shot_flies_through_a_corpse_and_through_one_that_an_earlier_shot_has_just_made() {
    let (mut world, [archer, corpse, first, second]) = field(
        "[projectiles]\nbolt = { motion = 'straight', speed = 2.5, lifetime = 9, radius = 0.1, damage = { definition = 'sword', amount = 100 } }",
    );
    kill(&mut world, corpse);
    (0..2).for_each(|_| _ = world.apply(Launch::new(world.id("bolt"), archer, first)).unwrap());
    world.tick(SECOND).unwrap();
    assert_eq!(
        ([first, second].map(|unit| world.value(unit, "health")), world.flight_count()),
        ([0.0, 100.0], 1)
    );
    world.tick(SECOND).unwrap();
    assert_eq!((world.value(second, "health"), world.flight_count()), (0.0, 0));
}

#[test]
fn a_corpses_old_aura_selects_no_one_but_one_from_its_death_does() {
    let mut world = world_of(&format!(
        r#"{RULES}aura = {{ duration = 9, period = 1, area = {{ radius = 9, effects = ["blow"] }} }}
        [templates.ghoul]
        extends = "unit"
        effects = ["aura"]
        triggers = [{{ on = "entity_killed", effect = "aura" }}]"#
    ));
    let [ghoul, foe] = ["ghoul", "unit"].map(|template| spawn_at(&mut world, template, 0.0));
    for (health, revives) in [(90.0, true), (80.0, false)] {
        kill(&mut world, ghoul);
        reload(&mut world);
        world.tick(SECOND).unwrap();
        assert_eq!(world.value(foe, "health"), health);
        if revives {
            world.apply(world.setting(ghoul, "health", 1.0)).unwrap();
            world.apply(ChangeTag::new(ghoul, world.id("Dead"), -1)).unwrap();
        }
    }
}

#[test]
fn a_corpse_does_nothing_until_it_is_revived() {
    let mut world = world_of(&format!(
        r#"{RULES}mourned = {{ duration = 9 }}
        curse = {{ duration = 9, outlasts_death = true }}
        ward = {{ duration = 9, grants = ["Marked"], triggers = [{{ on = "entity_killed", effect = "mourned" }}] }}
        raise = {{ revives = true, changes = [{{ attribute = "health", magnitude = 1 }}] }}
        [damage.fire]
        health = "health"
        on_death = "destroy"
        [abilities]
        chant.cast_time = 5
        [templates.hero]
        extends = "unit"
        on_death = "corpse"
        abilities = ["chant"]
        effects = ["ward", "curse"]"#
    ));
    let [hero, zombie] = ["hero", "unit"].map(|template| spawn_at(&mut world, template, 0.0));
    world.apply(world.activation(hero, "chant")).unwrap();
    let policies = [hero, zombie]
        .map(|unit| world.apply(world.hit("fire", unit, 100.0)).unwrap().death_policy);
    assert_eq!(policies, [DeathPolicy::Corpse, DeathPolicy::Destroy]);
    world.tick(SECOND).unwrap();
    let ends = story_of(
        &mut world,
        [EventKind::EffectRemoved, EventKind::AbilityEnded, EventKind::EntityDestroyed],
    );
    assert_eq!(ends, ["effect_removed 0 died", "ability_ended 0 died", "entity_destroyed 1"]);
    let left =
        Vec::from_iter(world.entity(hero).unwrap().effects().map(|instance| instance.effect));
    assert_eq!(left, [world.id("curse"), world.id("mourned")]);

    reload(&mut world);
    assert_eq!(fault(world.apply(world.activation(hero, "chant"))), "source_dead");
    world.apply(world.effect("raise", hero)).unwrap();
    world.apply(world.activation(hero, "chant")).unwrap();
}

#[test]
fn a_spawn_whose_maximum_comes_from_its_own_effects_starts_with_the_health_that_it_was_given() {
    let mut world = world_of(&format!(
        r#"{RULES}build = {{ duration = "infinite", modifiers = [{{ attribute = "most", magnitude = 40 }}] }}
        [templates.knight]
        attributes = {{ most = 0, health = 70 }}
        effects = ["build", "build"]"#
    ));
    let knight = Spawn::new(world.id("knight"));
    let given = |health| knight.clone().with_attribute(world.id("health"), health);
    let spawns = [knight.clone(), given(0.3), given(500.0)];
    let healths =
        spawns.map(|spawn| world.apply(spawn).map(|unit| world.value(unit, "health")).unwrap());
    assert_eq!((healths, kills(&mut world)), ([70.0, 0.3, 80.0], 0));
}

#[test]
fn a_drain_kills_although_its_own_effect_adds_the_death_tag() {
    let (mut world, [unit]) = field(
        r#"doom = { changes = [{ attribute = "health", magnitude = -200 }], add_tags = ["Dead"] }"#,
    );
    world.apply(world.effect("doom", unit)).unwrap();
    assert_eq!(
        world.drain_events().filter(|event| event.kind() == EventKind::EntityKilled).count(),
        1
    );
}

#[test]
fn a_run_of_pulses_does_not_heal_those_whom_another_life_has_failed() {
    let mut world = world_of(
        r#"
        attributes = { health = {}, soul = {} }
        damage = { sword = { health = "health", life = true }, curse = { health = "soul", life = true } }
        templates.unit.attributes = { health = 50, soul = 5 }
        effects.mend = { duration = 9, period = 1, changes = [{ attribute = "health", magnitude = 1 }] }"#,
    );
    let units = world.spawn_many(&Spawn::new(world.id("unit")), 64).unwrap();
    units.iter().for_each(|&unit| _ = world.apply(world.effect("mend", unit)).unwrap());
    world.apply(Damage::new(world.id("curse"), units[40], 5.0)).unwrap();
    world.log_events(EventKinds::NONE);
    (0..2).for_each(|_| _ = world.tick(SECOND).unwrap());
    let health = [39, 40].map(|place| world.attribute(units[place], world.id("health")).unwrap());
    assert_eq!(health, [52.0, 50.0]);
}

#[test]
fn a_run_of_pulses_does_not_heal_the_dead_who_have_no_death_tag() {
    let mut world = world_of(
        "attributes.health.min = 0
        damage.plain.health = 'health'
        templates.unit.attributes.health = 10
        effects.regrow = { duration = 9, period = 1, changes = [{ attribute = 'health', magnitude = 3 }] }",
    );
    world.log_events(EventKinds::NONE);
    let units = [(); 6].map(|()| world.spawn(world.id("unit")).unwrap());
    units.iter().for_each(|&unit| _ = world.apply(world.effect("regrow", unit)).unwrap());
    world.apply(world.hit("plain", units[3], 10.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(units.map(|unit| world.value(unit, "health")), [13.0, 13.0, 13.0, 0.0, 13.0, 13.0]);
}
