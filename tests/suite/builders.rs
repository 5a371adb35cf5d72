//! Definitions that are built in Rust equal those that are read from a file.

use std::fmt::Debug;

use maniple::*;

use crate::mechanisms::MECHANISMS;
use crate::support::*;

#[track_caller]
fn assert_as_in_file<D: Definition<Id: NamedId> + PartialEq + Debug>(name: &str, built: D) {
    let world = world_of(MECHANISMS);
    assert_eq!(world.definitions().get(world.id(name)), Some(&built));
}

#[test]
fn stages_are_built_as_they_are_read() {
    let ratio = DamageStage::new(StageOp::Ratio, "source.might").with_constant(50.0);
    let spell = DamageDefinition::new("health")
        .with_requires_any("Alive")
        .with_kills_on_any_write(true)
        .with_stage(DamageStage::absorb("ward").with_by(0.5))
        .with_stage(ratio.with_damage_type("Fire").with_against("Resist").with_when("bonus(1)"));
    assert_as_in_file("spell", spell);
}

#[test]
fn effects_are_built_as_they_are_read() {
    let hit = Hit::new("spell", "2d6").with_damage_type("Fire").with_crit_roll("random()");
    let burn = EffectDefinition::new().with_requires_any("Alive").with_when("chance(0.9)");
    assert_as_in_file("burn", burn.with_damage(hit));

    let haste = Modifier::new("speed", ModifierOp::Add, "target.might * 2");
    let area = Area::new("burn").with_size([9.0; 3]).with_nearest(2.0).with_around(Around::Source);
    let aura = EffectDefinition::new()
        .with_duration(Magnitude::from("d2 + 4"))
        .with_period(SECOND)
        .with_suspending_tag("Silenced")
        .with_immunity("Curse")
        .with_modifier(haste.with_live(true).with_group("haste"))
        .with_trigger(Trigger::new(EventKind::DamageApplied, "burn").with_to(Party::Other))
        .with_area(area.with_team("team", Relation::Other));
    assert_as_in_file("aura", aura);

    let stacking = Stacking::new(3).with_extend(3 * SECOND).with_expiry(StackExpiry::One);
    let rage = EffectDefinition::new()
        .with_duration(2 * SECOND)
        .with_modifier(Modifier::new("might", ModifierOp::Add, "param.power"))
        .with_stacking(stacking.with_overflow("breath"));
    assert_as_in_file("rage", rage);

    let cone = Area::new("burn").with_radius(30.0).with_angle(90.0).with_include_source(true);
    let cone = cone.with_required_tag("Alive").with_requires_any("Alive");
    assert_as_in_file("breath", EffectDefinition::new().with_area(cone.with_blocking_tag("Dead")));
}

#[test]
fn shots_are_built_as_they_are_read() {
    let shell = ProjectileDefinition::new(2.0, 20 * SECOND)
        .with_motion(Motion::Ballistic)
        .with_radius(1.5)
        .with_gravity([0.0, 0.0, -0.01])
        .with_pierce(3.0)
        .with_required_tag("Alive")
        .with_requires_any("Alive")
        .with_blocking_tag("Dead")
        .with_team("team", Relation::Other)
        .with_effect("burn");
    assert_as_in_file("shell", shell);
}

#[test]
fn abilities_are_built_as_they_are_read() {
    let [duration, period] = ["param.power * 2", "param.power / 2"].map(Magnitude::from);
    let chant = AbilityDefinition::new()
        .with_requires_any("Alive")
        .with_target_requires_any("Alive")
        .with_interrupting_tag("Silenced")
        .with_cast_time(Magnitude::from("param.power"))
        .with_cooldown(Magnitude::from("2 / param.power"))
        .with_optional_effect("rage")
        .with_channel(Channel::new(duration, period).with_target_effect("burn"));
    assert_as_in_file("chant", chant);
}

#[test]
fn templates_are_built_as_they_are_read() {
    let trigger = Trigger::new(EventKind::DamageApplied, "burn")
        .with_whose(Whose::Source)
        .with_name("spell")
        .with_damage_type("Fire")
        .with_when("chance(0.1)")
        .with_to(Party::Other)
        .with_credit(Party::Other)
        .with_chain(true);
    let priest = TemplateDefinition::new()
        .with_extends("unit")
        .with_ability("chant")
        .with_param("chant", "power", 2.0)
        .with_effect("aura")
        .with_trigger(trigger);
    let mut world = world_of(MECHANISMS);
    let built = world.define("built", priest).unwrap();
    let template = |id| world.definitions().get::<TemplateDefinition>(id).unwrap();
    assert_eq!(template(built), template(world.id("priest")));
}

#[test]
fn tables_are_built_in_each_form() {
    let mut world = world_of(MECHANISMS);
    world.define_table("list", TableDefinition::values([1.0, 2.0])).unwrap();
    world.define_table("grid", TableDefinition::rows([[10.0, 20.0]])).unwrap();
    world.define_table("slope", TableDefinition::points([[0.0, 0.0], [4.0, 400.0]])).unwrap();
    let sum = Change::new("ward", ChangeOp::Set, "list(1) + grid(0, 1) + slope(1)");
    let sum = world.define("sum", EffectDefinition::new().with_change(sum)).unwrap();
    let unit = world.spawn(world.id("unit")).unwrap();
    world.apply(ApplyEffect::new(sum, unit)).unwrap();
    assert_eq!(world.value(unit, "ward"), 122.0);
}
