//! Chains of death explosions in a crowd.

use maniple::*;

use crate::support::*;

const BOMBERS: &str = r#"
attributes.health = { min = 0 }
damage.fire = { health = "health", on_death = "destroy", allow_self = true }
effects.scorch.damage = { definition = "fire", amount = 10 }
effects.blast.area = { radius = 3, effects = ["scorch"] }
effects.rise = { revives = true, changes = [{ attribute = "health", op = "set", magnitude = 5 }] }
templates.bomber = { attributes.health = 10, position = true, triggers = [{ on = "entity_killed", effect = "blast" }] }
"#;

/// Bombers on one spot, every tenth of which the first blast kills. The others need three.
fn pile(count: usize) -> (World, Vec<Entity>) {
    let mut world = world_of(BOMBERS);
    let spawn = |place| {
        Spawn::new(world.id("bomber"))
            .with_attribute(world.id("health"), if place % 10 == 0 { 10.0 } else { 30.0 })
    };
    let spawns = Vec::from_iter((0..count).map(spawn));
    let bombers = spawns.into_iter().map(|spawn| world.apply(spawn).unwrap()).collect();
    world.drain_events();
    (world, bombers)
}

#[test]
fn explosions_in_a_pile_ask_for_no_hit_on_the_dead() {
    let (mut world, bombers) = pile(4000);
    world.queue(ApplyEffect::at_point(world.id("blast"), [0.0; 3])).unwrap();
    let report = world.tick(SECOND).unwrap();
    let kinds = Vec::from_iter(world.drain_events().map(|event| event.kind()));
    let count = |kind| kinds.iter().filter(|&&own| own == kind).count();
    let hits = 400 + 3 * 3600;
    assert_eq!(
        [EventKind::DamageApplied, EventKind::EntityKilled, EventKind::EffectFailed].map(count),
        [hits, bombers.len(), 0]
    );
    // Each hit is planned once, where a list made at each death would have had a million.
    assert!(report.planned_ahead as usize <= hits + 1, "{}", report.planned_ahead);
}

#[test]
fn a_late_explosion_finds_one_that_a_listener_has_raised_or_spawned() {
    let (mut world, bombers) = pile(200);
    let (first, last, rise, bomber) =
        (bombers[0], bombers[199], world.id("rise"), world.id("bomber"));
    let is_done = std::sync::atomic::AtomicBool::new(false);
    let blast: EffectId = world.id("blast");
    world.react(EventKind::EffectExecuted, move |world, event| {
        let is_last = matches!(&event.data, EventData::EffectExecuted(ran) if (ran.entity, ran.effect) == (last, blast));
        if is_last && !is_done.swap(true, std::sync::atomic::Ordering::Relaxed) {
            world.apply(ApplyEffect::new(rise, first))?;
            world.apply(Spawn::new(bomber))?;
        }
        Ok(())
    });
    world.apply(ApplyEffect::at_point(blast, [0.0; 3])).unwrap();
    assert_eq!(story_of(&mut world, EventKind::EntityKilled).len(), 202);
}
