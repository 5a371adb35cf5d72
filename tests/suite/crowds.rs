//! No default cap decides a fight among many.

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    tags = ["Poison"]
    attributes = { health = {}, armor = { modifiable = true } }
    damage.venom.health = "health"
    templates.unit = { position = true, attributes = { health = 100000, armor = 0 } }
    effects.bite.damage = { definition = "venom", amount = 1 }
    effects.cure.cancels = ["Poison"]
    effects.sunder = { duration = 9, modifiers = [{ attribute = "armor", magnitude = -1 }] }
    [effects.poison]
    duration = 2
    period = 1
    classes = ["Poison"]
    damage = { definition = "venom", amount = 1 }
    stacking = { by = "source", limit = 2 }
"#;

#[test]
fn a_thousand_poisons_all_land_stack_and_end() {
    let mut world = world_of(RULES);
    let boss = spawn_at(&mut world, "unit", 0.0);
    let raid = world.spawn_many(&Spawn::new(world.id("unit")), 1000).unwrap();
    let poison = |world: &mut World, raider| {
        world.apply(world.effect("poison", boss).with_source(raider)).unwrap()
    };
    let handles =
        Vec::from_iter(raid.iter().map(|&raider| poison(&mut world, raider).handle.unwrap()));
    (0..3).for_each(|_| _ = world.apply(world.effect("sunder", boss)).unwrap());
    assert!(raid[..100].iter().all(|&raider| poison(&mut world, raider).stacks == 2));
    handles
        .iter()
        .skip(500)
        .step_by(2)
        .rev()
        .for_each(|&handle| world.apply(RemoveEffect::new(handle)).unwrap());
    reload(&mut world);
    world.tick(SECOND).unwrap();
    assert_eq!(
        [world.value(boss, "health"), world.value(boss, "armor")],
        [100_000.0 - 850.0, -3.0]
    );

    world.apply(world.effect("cure", boss)).unwrap();
    assert_eq!((world.effect_count(), poison(&mut world, raid[0]).stacks), (3, 1));
}

#[test]
fn the_limit_on_follow_ups_cuts_no_auras() {
    let mut world = world_of(&format!(
        "limits.follow_ups = 10\n{RULES}[effects.aura]\nduration = 1\nperiod = 1\narea = {{ radius = 1, effects = ['bite'] }}"
    ));
    for unit in world.spawn_many(&Spawn::new(world.id("unit")), 30).unwrap() {
        world.apply(world.effect("aura", unit).with_source(unit)).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(hits_of(&mut world).len(), 30 * 29);
}

#[test]
fn a_reactor_that_feeds_a_line_for_ever_is_cut() {
    let mut world = world_of(&format!(
        "limits.follow_ups = 10\n{RULES}[effects.nova]\narea = {{ radius = 1, effects = ['bite'] }}"
    ));
    let unit = spawn_at(&mut world, "unit", 0.0);
    let nova = world.effect("nova", unit);
    world.react(EventKind::DamageApplied, move |world, _| Ok(world.apply(&nova).map(drop)?));
    world.apply(world.effect("nova", unit)).unwrap();
    assert_eq!(
        (world.value(unit, "health"), story_of(&mut world, EventKind::ChainCut).len()),
        (100_000.0 - 11.0, 1)
    );
}
