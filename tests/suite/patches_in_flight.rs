//! Patches and snapshots that meet zones, summons, shields, loans and live values.

use maniple::*;

use crate::patches::{edited, patch_with};
use crate::support::*;

pub const RULES: &str = r#"
tags = ["Guarded"]
attributes = { health = { min = 0 }, armor = { modifiable = true }, power = {} }
tables.tiers = { values = [0, 10, 20] }
damage.wound = { health = "health", allow_self = true }
projectiles.dart = { speed = 1, lifetime = 9, damage = { definition = "wound", amount = 7 } }

[templates]
mage = { attributes = { health = 100, armor = 0, power = 1 }, position = true, abilities = ["cast"] }
wolf = { attributes = { health = 40, power = 2 }, position = true }

[effects]
burn = { changes = [{ attribute = "health", magnitude = -10 }] }
lava = { zone = true, duration = "infinite", period = 1, area = { radius = "source.power", effects = ["burn"] } }
fire = { zone = true, duration = 3, period = 1, area = { radius = 1, effects = ["burn"] } }
call = { spawn = { template = "wolf", lifetime = 5, attributes = { power = 9 } } }
ward = { duration = "infinite", shield = "50 * source.power" }
staff = { duration = "infinite", abilities = ["bash"] }
banner = { duration = 60, modifiers = [{ attribute = "armor", magnitude = "tiers(source.power)", live = true }] }
shove = { move = { from = "source", distance = 4, duration = 4 } }
throw = { projectile = "dart" }

[abilities]
cast = { target_effects = ["throw", "fire"] }
bash = { cooldown = 5 }
kick = { range = "param.level" }
"#;

/// Two mages, 4 apart, of whom the first has given the second these effects.
pub fn duel(rules: &str, effects: &[&str]) -> (World, [Entity; 2]) {
    let mut world = world_of(rules);
    let mages = [0.0, 4.0].map(|x| spawn_at(&mut world, "mage", x));
    for effect in effects {
        world.apply(world.effect(effect, mages[1]).with_source(mages[0])).unwrap();
    }
    world.drain_events();
    (world, mages)
}

#[track_caller]
fn patch(world: &mut World, edits: &[(&str, &str)]) -> PatchReport {
    patch_with(world, edited(RULES, edits), &Migration::new())
}

fn shield(world: &World, bearer: Entity) -> Option<f32> {
    world.entity(bearer).unwrap().effects().find_map(|instance| instance.shield)
}

fn has(world: &World, entity: Entity, ability: &str) -> bool {
    world.entity(entity).unwrap().ability(world.id(ability)).is_some()
}

fn summon(world: &World) -> EntityRef<'_> {
    let found = world.entities(&Query::new()).find(|unit| unit.owner().is_some());
    world.entity(found.unwrap().entity()).unwrap()
}

#[test]
fn an_endless_zone_takes_its_new_numbers_and_one_that_ends_does_not() {
    let (mut world, mages) = duel(RULES, &["lava", "fire"]);
    let lava =
        (r#"1, area = { radius = "source.power""#, "0.5, area = { radius = '5 * source.power'");
    let report = patch(&mut world, &[lava, ("radius = 1,", "radius = 9,"), ("-10", "-1")]);
    world.tick(SECOND).unwrap();
    assert_eq!(report.effects_updated, 1);
    assert_eq!(world.zones().map(|zone| zone.radius).collect::<Vec<_>>(), [Some(5.0), Some(1.0)]);
    assert_eq!(world.value(mages[1], "health"), 100.0 - 2.0 - 1.0);
}

#[test]
fn a_summon_follows_its_template_and_keeps_its_owner_its_lifetime_and_what_it_was_given() {
    let (mut world, [mage, _]) = duel(RULES, &["call"]);
    patch(
        &mut world,
        &[("health = 40, power = 2", "health = 60, power = 3"), ("time = 5", "time = 1")],
    );
    let wolf = summon(&world);
    assert_eq!((wolf.owner(), wolf.time_left()), (Some(mage), Some(5 * SECOND)));
    assert_eq!(["health", "power"].map(|name| world.value(wolf.entity(), name)), [60.0, 9.0]);
}

#[test]
fn a_shield_keeps_what_is_left_unless_its_own_formula_is_edited() {
    let (mut world, [_, mage]) = duel(RULES, &["ward"]);
    world.apply(world.hit("wound", mage, 20.0)).unwrap();
    let alike = "modifiers = [{ attribute = 'armor', magnitude = '50 * source.power' }], shield =";
    patch(&mut world, &[("shield =", alike)]);
    assert_eq!((shield(&world, mage), world.value(mage, "armor")), (Some(30.0), 50.0));
    patch(&mut world, &[]);
    assert_eq!(shield(&world, mage), Some(30.0));
    patch(&mut world, &[("50 *", "80 *")]);
    assert_eq!(shield(&world, mage), Some(80.0));
}

#[test]
fn an_item_lends_what_its_new_version_lends_and_a_cooldown_runs_on() {
    let (mut world, [_, mage]) = duel(RULES, &["staff"]);
    world.apply(world.activation(mage, "bash")).unwrap();
    world.drain_events();
    patch(&mut world, &[(r#"["bash"]"#, "['kick']")]);
    assert_eq!(["bash", "kick"].map(|name| has(&world, mage, name)), [false, true]);
    patch(&mut world, &[]);
    assert_eq!(world.drain_events().count(), 0);
    assert_eq!(fault(world.apply(world.activation(mage, "bash"))), "on_cooldown");
}

#[test]
fn a_loan_that_the_template_gains_has_the_templates_parameters_and_is_a_loan_again_after() {
    let (mut world, [other, mage]) = duel(RULES, &["staff"]);
    patch(&mut world, &[(r#"["cast"]"#, "['cast', 'bash'], params.bash.level = 3")]);
    let params = world.entity(mage).unwrap().params(world.id("bash"));
    assert_eq!(params.and_then(|params| params.param(world.id("level"))), Some(3.0));
    patch(&mut world, &[]);
    assert_eq!([other, mage].map(|mage| has(&world, mage, "bash")), [false, true]);
}

#[test]
fn a_live_value_follows_new_start_values_and_tables() {
    for follows in [true, false] {
        let (mut world, [_, mage]) = duel(RULES, &["banner"]);
        let migration = Migration::new().with_following(follows);
        let mut armor_after = |edits: &[(&str, &str)]| {
            patch_with(&mut world, edited(RULES, edits), &migration);
            world.value(mage, "armor")
        };
        assert_eq!(armor_after(&[]), 10.0);
        assert_eq!(armor_after(&[("[0, 10, 20]", "[0, 30, 60]")]), 30.0);
        assert_eq!(
            armor_after(&[("power = 1 }", "power = 2 }")]),
            if follows { 20.0 } else { 10.0 }
        );
    }
}

#[test]
fn a_live_value_follows_an_attribute_that_new_bounds_clamp() {
    let (mut world, [source, mage]) = duel(RULES, &["banner"]);
    world.apply(world.setting(source, "power", 2.0)).unwrap();
    patch(&mut world, &[("power = {}", "power = { max = 1 }")]);
    assert_eq!(world.value(mage, "armor"), 10.0);
}

#[test]
fn a_projectile_and_a_zone_outlast_the_ability_and_the_effect_that_began_them() {
    let (mut world, [mage, rival]) = duel(RULES, &[]);
    world.apply(world.activation(mage, "cast").with_target(rival)).unwrap();
    let migration = Migration::new().with_drop::<AbilityId>("cast").with_drop::<EffectId>("throw");
    let report =
        patch_with(&mut world, edited(RULES, &[("cast", "x"), ("throw", "y")]), &migration);
    (0..5).for_each(|_| _ = world.tick(SECOND).unwrap());
    assert_eq!((report.dropped, world.value(rival, "health")), (0, 100.0 - 3.0 * 10.0 - 7.0));
}

#[test]
fn renames_reach_zones_summons_loans_moves_and_live_values() {
    let effects = ["lava", "fire", "call", "ward", "staff", "banner", "shove"];
    let [(mut world, _), (mut twin, _)] = [(); 2].map(|()| duel(RULES, &effects));
    let names =
        [("power", "might"), ("burn", "char"), ("fire", "blaze"), ("wolf", "dog"), ("bash", "ram")];
    let migration = |[power, burn, fire, wolf, bash]: [(&str, &str); 5]| {
        (Migration::new().with_rename::<AttributeId>(power.0, power.1))
            .with_rename::<EffectId>(burn.0, burn.1)
            .with_rename::<EffectId>(fire.0, fire.1)
            .with_rename::<TemplateId>(wolf.0, wolf.1)
            .with_rename::<AbilityId>(bash.0, bash.1)
    };
    let report = patch_with(&mut world, edited(RULES, &names), &migration(names));
    assert_eq!((report.entities_updated, report.effects_updated, report.dropped), (0, 0, 0));
    [&mut world, &mut twin].into_iter().for_each(|world| _ = world.tick(SECOND).unwrap());
    patch_with(&mut world, edited(RULES, &[]), &migration(names.map(|(old, new)| (new, old))));
    assert_eq!(world.diff(&twin), None);
}

#[test]
fn a_drop_takes_zones_summons_and_loans() {
    let (mut world, [_, mage]) = duel(RULES, &["lava", "fire", "call", "staff"]);
    let migration = (Migration::new().with_drop::<EffectId>("burn"))
        .with_drop::<TemplateId>("wolf")
        .with_drop::<EffectId>("staff");
    let edits = [("burn", "char"), ("wolf", "dog"), ("staff", "rod")];
    let report = patch_with(&mut world, edited(RULES, &edits), &migration);
    assert_eq!((report.effects_updated, report.dropped), (1, 3), "the endless zone follows");
    assert_eq!((world.zones().count(), world.len(), has(&world, mage, "bash")), (1, 2, false));
    world.tick(6 * SECOND).unwrap();
}

#[test]
fn a_dropped_effect_that_was_unloaded_takes_its_modifier_along() {
    let (mut world, [_, mage]) = duel(RULES, &["banner"]);
    assert!(world.unload(world.id::<EffectId>("banner")));
    let save = world.save().unwrap();
    world.load_with(&save, &Migration::new().with_drop::<EffectId>("banner")).unwrap();
    assert_eq!((world.effect_count(), world.value(mage, "armor")), (0, 0.0));
}

#[test]
fn a_snapshot_has_the_cooldown_of_a_loan_but_no_loan_shield_or_owner() {
    let (mut world, [other, mage]) = duel(RULES, &["staff", "ward", "call"]);
    world.apply(world.activation(mage, "bash")).unwrap();
    let (snapshot, wolf) = (world.snapshot(mage).unwrap(), summon(&world).entity());
    world.apply(world.hit("wound", mage, 20.0)).unwrap();
    for heir in [other, mage] {
        world.apply(RestoreState::new(heir, snapshot.clone())).unwrap();
    }
    assert_eq!([other, mage].map(|mage| has(&world, mage, "bash")), [false, true]);
    assert_eq!([other, mage].map(|mage| shield(&world, mage)), [None, Some(30.0)]);
    world.apply(world.effect("staff", other)).unwrap();
    for heir in [other, mage] {
        assert_eq!(fault(world.apply(world.activation(heir, "bash"))), "on_cooldown");
    }

    let of_wolf = world.snapshot(wolf).unwrap();
    for heir in [wolf, mage] {
        world.apply(RestoreState::new(heir, of_wolf.clone())).unwrap();
    }
    assert_eq!([wolf, mage].map(|heir| world.entity(heir).unwrap().owner()), [Some(other), None]);
}
