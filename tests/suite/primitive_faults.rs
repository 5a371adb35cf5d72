//! Rare meetings of places, areas, zones, summons and reviews.

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
tags = ["Lit"]
attributes = { health = { min = 0 }, mana = {}, armor = { modifiable = true } }
damage.blade = { health = "health" }
effects.cut.changes = [{ attribute = "health", magnitude = -1 }]
templates.unit = { attributes = { health = 100, mana = 30, armor = 0 }, position = true }
"#;

/// Units at 0, 1, 2 and so on.
fn row<const N: usize>(more: &str) -> (World, [Entity; N]) {
    let mut world = world_of(&format!("{RULES}{more}"));
    let units = std::array::from_fn(|x| spawn_at(&mut world, "unit", x as f32));
    world.drain_events();
    (world, units)
}

#[test]
fn a_source_that_has_gone_is_stale_before_a_cooldown_params_or_a_direction() {
    let (mut world, [gone, target]) = row(r#"
        effects.wait.shared_cooldown = { group = "wait", duration = 9 }
        effects.read.params.level = "source.mana"
        effects.blast.area = { radius = 1, effects = ["cut"] }"#);
    world.apply(world.effect("wait", target)).unwrap();
    world.apply(Destroy::new(gone)).unwrap();
    let mut ahead = Context::new();
    ahead.direction = Some([1.0, 0.0, 0.0]);
    let blast = ApplyEffect::at_point(world.id("blast"), [0.0; 3]).with_context(ahead);
    for request in [world.effect("wait", target), world.effect("read", target), blast] {
        assert_eq!(fault(world.apply(request.with_source(gone))), "stale_source");
    }
}

#[test]
fn a_condition_on_the_instances_of_a_source_fails_as_that_is_destroyed() {
    let (mut world, [source, bearer]) = row(r#"
        effects.song.duration = 9
        effects.cheer = { duration = 9, active_when = "source.stacks(song)", modifiers = [{ attribute = "armor", magnitude = 5 }] }"#);
    world.apply(world.effect("song", source)).unwrap();
    world.apply(world.effect("cheer", bearer).with_source(source)).unwrap();
    assert_eq!(world.value(bearer, "armor"), 5.0);
    world.apply(Destroy::new(source)).unwrap();
    assert_eq!(world.value(bearer, "armor"), 0.0);
}

#[test]
fn a_new_instance_is_reviewed_at_the_turn_of_its_source() {
    let (mut world, [source, bearer]) = row(r#"
        effects.whim = { duration = 9, lasts_while = "target.has(Lit)" }
        effects.tether = { duration = 9, lasts_while = "source.mana >= 30" }
        abilities.bind = { costs = [{ attribute = "mana", amount = 1 }], target_effects = ["whim", "tether"] }"#);
    world.apply(Grant::new(source, world.id("bind"))).unwrap();
    world.apply(world.activation(source, "bind").with_target(bearer)).unwrap();
    let removed = |event: Event| match event.data {
        EventData::EffectRemoved(removal) => Some(removal.effect),
        _ => None,
    };
    let order = Vec::from_iter(world.drain_events().filter_map(removed));
    assert_eq!(order, [world.id("tether"), world.id("whim")]);
}

#[test]
fn the_strongest_is_found_again_after_a_review_has_changed_the_conditions() {
    let (mut world, [weak, strong, bearer]) = row(r#"
        [effects.glow]
        duration = 9
        strength = "source.mana"
        grants = ["Lit"]
        active_when = "if(source.mana > 30, target.has(Lit) * (target.mana < 30), 1)""#);
    world.apply(world.setting(strong, "mana", 40.0)).unwrap();
    for source in [weak, strong] {
        world.apply(world.effect("glow", bearer).with_source(source)).unwrap();
    }
    // The stronger needs the tag that goes with the weaker, so it can only resume after that has come back.
    world.apply(world.setting(bearer, "mana", 20.0)).unwrap();
    let resumed = |event: Event| match event.data {
        EventData::EffectResumed(change) => Some(change.handle.id().get()),
        _ => None,
    };
    assert!(world.drain_events().filter_map(resumed).eq([1, 2]));
}

#[test]
fn a_zone_that_a_death_opens_passes_over_those_whom_an_older_one_covers() {
    let (mut world, [bystander]) = row(r#"
        effects.fire = { zone = true, duration = 9, period = 9, pulse_on_apply = true, strength = 1, area = { radius = 5, effects = ["cut"] } }
        templates.keg = { extends = "unit", triggers = [{ on = "entity_killed", effect = "fire" }] }"#);
    for _ in 0..2 {
        let keg = spawn_at(&mut world, "keg", 1.0);
        world.apply(world.hit("blade", keg, 100.0)).unwrap();
    }
    assert_eq!(world.value(bystander, "health"), 99.0);
}

#[test]
fn a_chain_whose_nearest_comes_to_none_does_not_jump() {
    let (mut world, units) = row::<2>(
        r#"effects.arc.area = { jumps = 1, nearest = "target.armor", effects = ["cut"] }"#,
    );
    world.apply(world.effect("arc", units[0])).unwrap();
    assert_eq!(units.map(|unit| world.value(unit, "health")), [99.0, 100.0]);
}

#[test]
fn the_values_of_an_area_reach_all_that_it_leads_to() {
    let leads = [
        r#"{ target_effects = ["second"] }"#,
        r#"{ duration = 9, stacking.overflow = ["count"] }"#,
        r#"{ damage = { definition = "blade", amount = 1 } }"#,
    ];
    for (lead, health) in leads.into_iter().zip([96.0, 98.0, 96.0]) {
        let (mut world, [unit, _]) = row(&format!(
            r#"
            effects.blast.area = {{ radius = 5, effects = ["lead", "lead"] }}
            effects.lead = {lead}
            effects.second.target_effects = ["third"]
            effects.third.target_effects = ["count"]
            effects.count.changes = [{{ attribute = "health", magnitude = "-area.count" }}]
            effects.frail = {{ duration = 9, stages = [{{ op = "scale", by = "area.count" }}] }}"#
        ));
        world.apply(world.effect("frail", unit)).unwrap();
        world.apply(world.effect("blast", unit)).unwrap();
        assert_eq!(world.value(unit, "health"), health, "{lead}");
    }
}

#[test]
fn a_summon_whose_owner_has_gone_is_the_other_of_its_victim() {
    let (mut world, [owner]) = row(r#"
        effects.call.spawn.template = "unit"
        templates.hive = { extends = "unit", triggers = [{ on = "entity_killed", effect = "cut", to = "other" }] }"#);
    world.apply(world.effect("call", owner).with_source(owner)).unwrap();
    world.apply(Destroy::new(owner)).unwrap();
    let summon = world.entities(&Query::new()).next().unwrap().entity();
    let hive = spawn_at(&mut world, "hive", 0.0);
    world.apply(world.hit("blade", hive, 100.0).with_source(summon)).unwrap();
    assert_eq!(world.value(summon, "health"), 99.0);
}

#[test]
fn a_cast_at_the_point_of_a_large_body_is_not_begun_only_to_fail() {
    let (mut world, [caster]) = row(r#"
        effects.blast.area = { radius = 1, effects = ["cut"] }
        abilities.meteor = { aim = "point", range = 5, cast_time = 1, target_effects = ["blast"] }
        templates.giant = { extends = "unit", radius = 2 }"#);
    world.apply(Grant::new(caster, world.id("meteor"))).unwrap();
    let giant = spawn_at(&mut world, "giant", 6.0);
    assert_eq!(
        fault(world.apply(world.activation(caster, "meteor").with_target(giant))),
        "out_of_reach"
    );
}

#[test]
fn a_failure_on_the_ground_with_no_source_is_about_no_entity() {
    let (mut world, []) = row(r#"effects.spill.target_effects = ["cut"]"#);
    world.apply(ApplyEffect::at_point(world.id("spill"), [0.0; 3])).unwrap();
    assert_eq!(story(&mut world), ["effect_landed", "effect_failed"]);
}

#[test]
fn a_change_to_all_abilities_rolls_the_same_whatever_their_order_of_definition() {
    let recharges = |names: [&str; 2]| {
        let (mut world, [unit]) = row("effects.drain.ability_changes = [{ charges = -1 }]");
        for name in names {
            let ability =
                AbilityDefinition::new().with_charges(Charges::new(1, Magnitude::from("1d1000")));
            let ability = world.define(name, ability).unwrap();
            world.apply(Grant::new(unit, ability)).unwrap();
        }
        world.apply(world.effect("drain", unit)).unwrap();
        ["dash", "leap"]
            .map(|name| world.entity(unit).unwrap().ability(world.id(name)).unwrap().recharge)
    };
    let [dash, leap] = recharges(["dash", "leap"]);
    assert_ne!(dash, leap);
    assert_eq!(recharges(["leap", "dash"]), [dash, leap]);
}

#[test]
fn an_explosion_after_a_rollback_finds_those_who_died_in_the_run_before() {
    let (mut world, []) = row(r#"
        effects.scorch.changes = [{ attribute = "health", magnitude = -100 }]
        effects.blast.area = { radius = 3, effects = ["scorch"] }
        templates.keg = { extends = "unit", triggers = [{ on = "entity_killed", effect = "blast" }] }"#);
    let kegs = [(); 20].map(|()| spawn_at(&mut world, "keg", 0.0));
    let mut before = Checkpoint::new();
    world.checkpoint(&mut before).unwrap();
    for _ in 0..2 {
        world.apply(world.hit("blade", kegs[0], 100.0)).unwrap();
        assert_eq!(kegs.map(|keg| world.value(keg, "health")), [0.0; 20]);
        world.restore(&before).unwrap();
    }
}

#[test]
fn an_area_around_a_lost_source_that_had_no_position_lacks_a_position() {
    let (mut world, [bearer]) = row(r#"
        effects.aura = { duration = 9, period = 1, area = { radius = 3, around = "source", effects = ["cut"] } }
        templates.ghost = {}"#);
    let ghost = world.spawn(world.id("ghost")).unwrap();
    world.apply(world.effect("aura", bearer).with_source(ghost)).unwrap();
    world.apply(Destroy::new(ghost)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::EffectPulsed),
        ["effect_pulsed 0 #1 missing_position"]
    );
}

#[test]
fn the_length_of_a_direction_neither_cuts_a_cost_nor_passes_under_a_minimum_range() {
    let (mut world, [unit]) = row(r#"
        effects.blast.area = { radius = 1, effects = ["cut"] }
        abilities.lob = { aim = "point", range = 8, costs = [{ attribute = "mana", amount = "distance()" }], target_effects = ["blast"] }
        abilities.toss = { aim = "point", min_range = 3, target_effects = ["blast"] }"#);
    let [lob, toss] = ["lob", "toss"].map(|name| {
        world.apply(Grant::new(unit, world.id(name))).unwrap();
        Activate::new(unit, world.id(name)).with_direction([0.5, 0.0, 0.0])
    });
    assert_eq!(world.preview(&lob).unwrap().costs[0].1, 8.0);
    world.apply(lob).unwrap();
    assert_eq!(world.attribute(unit, world.id("mana")), Ok(22.0));
    assert_eq!(fault(world.can_activate(&toss)), "too_close");
    assert_eq!(fault(world.apply(toss)), "too_close");
}

#[test]
fn an_end_knows_that_its_own_last_pulse_has_killed() {
    for (policy, health, spread) in [
        ("keep", 60.0, 99.0),
        ("destroy", 60.0, 99.0),
        ("corpse", 60.0, 99.0),
        ("destroy", 61.0, 100.0),
    ] {
        let (mut world, [victim, neighbour]) = row(&format!(
            r#"
            damage.rot = {{ health = "health", on_death = "{policy}" }}
            effects.plague = {{ duration = 2, period = 1, damage = {{ definition = "rot", amount = 30 }}, on_end = ["spread"] }}
            effects.spread = {{ when = "event.died", area = {{ radius = 2, effects = ["cut"] }} }}"#
        ));
        let id = world.id("health");
        world.apply(ChangeAttribute::new(victim, id, ChangeOp::Set, health)).unwrap();
        world.apply(world.effect("plague", victim)).unwrap();
        (0..3).for_each(|_| _ = world.tick(std::time::Duration::from_secs(1)).unwrap());
        assert_eq!(world.attribute(neighbour, id), Ok(spread), "{policy} {health}");
    }
}

#[test]
fn a_stacking_rule_that_resets_the_period_suits_an_effect_with_none() {
    let (mut world, [unit]) =
        row("effects.mark = { duration = 1, stacking = { limit = 2, reset_period = true } }");
    let stacks = [(); 2].map(|()| world.apply(world.effect("mark", unit)).unwrap().stacks);
    assert_eq!(stacks, [1, 2]);
}
