//! Bad definitions are refused with the path to the value at fault.

use std::time::Duration;

use maniple::*;

use crate::support::*;

/// Each row is a definition, the end of its error's path, and words from the error's reason.
#[track_caller]
fn assert_refused<D: Definition>(
    table: &str,
    rows: impl IntoIterator<Item = (D, &'static str, &'static str)>,
) {
    let (mut world, []) = game();
    for (definition, path, words) in rows {
        let Err(error) = world.define("bad", definition) else { panic!("{path} was accepted") };
        assert_eq!(error.path().join("."), format!("{table}.bad{path}"));
        assert!(error.problem().to_string().contains(words), "{error}");
        assert!(world.definitions().id::<D::Id>("bad").is_err());
    }
}

#[test]
fn bad_attributes_are_refused() {
    let attribute = AttributeDefinition::new;
    assert_refused(
        "attributes",
        [
            (attribute().with_min(f32::NAN), ".min", "finite"),
            (attribute().with_max("max_helth"), ".max", "did you mean `max_health`"),
            (attribute().with_max("health"), ".max", "constant bounds"),
            (
                attribute().with_max("mana").with_modifiable(true),
                ".modifiable",
                "cannot be modifiable",
            ),
        ],
    );
}

#[test]
fn bad_damage_is_refused() {
    let damage = || DamageDefinition::new("health");
    assert_refused(
        "damage",
        [
            (DamageDefinition::default(), "", "`health` is missing"),
            (DamageDefinition::new("helth"), ".health", "did you mean `health`"),
            (DamageDefinition::new("armor"), ".health", "modifiable"),
            (damage().with_shield("HEALTH"), ".shield", "different"),
            (damage().with_power("might"), ".power", "unknown attribute"),
            (damage().with_power_scale(f32::INFINITY), ".power_scale", "finite"),
            (damage().with_mitigation_scale(f32::NAN), ".mitigation_scale", "finite"),
            (damage().with_crit_chance(1.5), ".crit_chance", "0 to 1"),
            (damage().with_crit_multiplier(0.5), ".crit_multiplier", "at least 1"),
            (damage().with_armor_constant(0.0), ".armor_constant", "above 0"),
            (damage().with_minimum(-1.0), ".minimum", "negative"),
            (damage().with_death_tag("State.Ded"), ".death_tag", "did you mean `State.Dead`"),
            (
                damage().with_required_tag("Immune.Fire").with_blocking_tag("Immune"),
                ".requires.0",
                "both",
            ),
            ((0..9).fold(damage(), |damage, _| damage.with_carry("team")), ".carry", "limit is 8"),
        ],
    );
}

#[test]
fn bad_effects_are_refused() {
    let instant = EffectDefinition::new;
    let lasting = || instant().with_duration(SECOND);
    let change = |amount: f32| Change::new("mana", ChangeOp::Add, amount);
    assert_refused(
        "effects",
        [
            (instant().with_period(SECOND), ".period", "needs a `duration`"),
            (instant().with_granted_tag("Immune"), ".grants", "needs a `duration`"),
            (instant().with_change(change(f32::NAN)), ".changes.0.magnitude", "finite"),
            (
                instant().with_damage(Hit::new("plane", 1.0)),
                ".damage.definition",
                "did you mean `plain`",
            ),
            (
                instant().with_damage(Hit::new("plain", 1.0).with_shield_bypass(2.0)),
                ".damage.shield_bypass",
                "0 to 1",
            ),
            (instant().with_duration(Duration::ZERO), ".duration", "above 0"),
            (instant().with_duration(Duration::MAX), ".duration", "292 years"),
            (lasting().with_period(Duration::ZERO), ".period", "above 0"),
            (lasting().with_change(change(1.0)), "", "needs a `period`"),
            (lasting().with_projectile("arrow"), ".projectile", "only an instant"),
            (
                lasting()
                    .with_stacking(Stacking::new(1).with_extend(Magnitude::from("hit.damage"))),
                ".stacking.extend",
                "only a damage stage",
            ),
            (
                lasting().with_stacking(Stacking::new(1).with_extend(Duration::ZERO)),
                ".stacking.extend",
                "above 0",
            ),
            (lasting().with_stacking(Stacking::new(0)), ".stacking.limit", "from 1"),
            (
                lasting().with_modifier(Modifier::new("mana", ModifierOp::Add, 1.0)),
                ".modifiers.0.attribute",
                "modifiable",
            ),
            (
                (0..1025).fold(instant(), |effect, _| effect.with_added_tag("Immune")),
                ".add_tags",
                "1024",
            ),
        ],
    );
}

#[test]
fn bad_projectiles_are_refused() {
    let projectile = || ProjectileDefinition::new(1.0, SECOND);
    assert_refused(
        "projectiles",
        [
            (ProjectileDefinition::new(-1.0, SECOND), ".speed", "negative"),
            (ProjectileDefinition::new(1.0, Span::Infinite), ".lifetime", "infinite"),
            (projectile().with_radius(f32::NAN), ".radius", "finite"),
            (projectile().with_damage(Hit::new("plain", f32::NAN)), ".damage.amount", "finite"),
        ],
    );
}

#[test]
fn bad_abilities_are_refused() {
    let ability = AbilityDefinition::new;
    assert_refused(
        "abilities",
        [
            (ability().with_cost(Cost::new("mana", -1.0)), ".costs.0.amount", "negative"),
            (ability().with_cost(Cost::new("power", 1.0)), ".costs.0.attribute", "modifiable"),
            (
                ability().with_charges(Charges::new(1, Magnitude::source("manna"))),
                ".charges.recharge.of",
                "did you mean `mana`",
            ),
            (
                ability().with_charges(Charges::new(1, Duration::ZERO)),
                ".charges.recharge",
                "above 0",
            ),
            (ability().with_range(-1.0), ".range", "negative"),
            (ability().with_charges(Charges::new(70_000, SECOND)), ".charges.max", "65,535"),
            (
                ability().with_channel(Channel::new(SECOND, Duration::ZERO)),
                ".channel.period",
                "above 0",
            ),
            (ability().with_target_effect("poisn"), ".target_effects.0", "did you mean `poison`"),
        ],
    );
}

#[test]
fn bad_templates_are_refused() {
    let template = TemplateDefinition::new;
    assert_refused(
        "templates",
        [
            (template().with_attribute("health", 1.0), ".attributes.health", "max_health"),
            (template().with_attribute("mana", f32::NAN), ".attributes.mana", "finite"),
            (template().with_tag("Immune").with_tag_capacity(0), ".tags", "tag_capacity"),
            (template().with_ability("fly"), ".abilities.0", "unknown ability"),
        ],
    );
}

#[test]
fn a_name_must_be_new_whatever_its_case_and_not_blank() {
    let (mut world, []) = game();
    let taken = world.define("MEND", EffectDefinition::new()).unwrap_err();
    assert!(
        matches!(taken.problem(), DefinitionProblem::DuplicateName { name, .. } if name == "mend")
    );
    let blank = world.define(" ", EffectDefinition::new()).unwrap_err();
    assert!(matches!(blank.problem(), DefinitionProblem::Invalid { .. }));
    let unknown = world.replace("missing", EffectDefinition::new()).unwrap_err();
    assert!(matches!(unknown.problem(), DefinitionProblem::UnknownName { .. }));
}

#[test]
fn a_queue_must_run_at_least_one_request_a_tick() {
    let limits = Limits::default().with_queue(Queue::Death, QueueLimits::new(0, 1));
    assert_eq!(
        Definitions::with_limits(limits).unwrap_err().path(),
        ["limits", "death", "per_tick"]
    );
}
