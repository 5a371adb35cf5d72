//! Moves, summons, sizes and areas, at the edges of their rules.

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    attributes = { health = {}, stride = {} }
    templates.unit = { attributes = { health = 10, stride = 3 }, position = true, abilities = ["poke"] }
    templates.giant = { extends = "unit", radius = 2 }
    effects.leap.move = { who = "source", to = "point", distance = "source.stride" }
    effects.mirage.spawn = { template = "unit", lifetime = 2, owned = false }
    effects.mend.changes = [{ attribute = "health", magnitude = 1 }]
    effects.triage.area = { radius = 9, when = "10 - target.health", effects = ["mend"] }
    abilities.poke = { range = 3, target_effects = ["mend"] }
"#;

#[test]
fn an_effect_on_the_ground_moves_its_source_by_a_formula() {
    let mut world = world_of(RULES);
    let unit = spawn_at(&mut world, "unit", 0.0);
    let leap = ApplyEffect::at_point(world.id("leap"), [8.0, 0.0, 0.0]);
    world.apply(leap.with_source(unit)).unwrap();
    assert_eq!(world.entity(unit).unwrap().position(), Some([3.0, 0.0, 0.0]));
}

#[test]
fn a_summon_with_no_owner_still_ends_with_its_lifetime() {
    let mut world = world_of(RULES);
    let unit = spawn_at(&mut world, "unit", 0.0);
    world.apply(world.effect("mirage", unit).with_source(unit)).unwrap();
    let counts = [(); 3].map(|()| {
        world.tick(SECOND * 3 / 4).unwrap();
        world.entities(&Query::new()).count()
    });
    assert_eq!(counts, [2, 2, 1]);
}

#[test]
fn a_range_is_measured_between_the_edges_of_two_entities() {
    let mut world = world_of(RULES);
    let [caster, near, far] = [0.0, 7.0, 7.5].map(|x| spawn_at(&mut world, "giant", x));
    world.apply(world.activation(caster, "poke").with_target(near)).unwrap();
    let refused = world.apply(world.activation(caster, "poke").with_target(far));
    assert_eq!(fault(refused), "out_of_reach");
}

#[test]
fn an_area_selects_only_those_for_whom_its_when_is_above_0() {
    let mut world = world_of(RULES);
    let units = [5.0, 10.0, 15.0].map(|health| {
        let unit = spawn_at(&mut world, "unit", 1.0);
        world.apply(world.setting(unit, "health", health)).unwrap();
        unit
    });
    world.apply(ApplyEffect::at_point(world.id("triage"), [0.0; 3])).unwrap();
    assert_eq!(units.map(|unit| world.value(unit, "health")), [6.0, 10.0, 15.0]);
}
