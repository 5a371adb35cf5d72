//! The definitions of the drills. Each takes exactly 1 health, so that a drill's work is easy to check.

use std::time::Duration;

use maniple::{
    AbilityDefinition, AbilityId, AttributeDefinition, AttributeId, Change, ChangeOp,
    DamageDefinition, DamageId, DeathPolicy, DefinitionError, Definitions, EffectDefinition,
    EffectId, Hit, Mitigation, ProjectileDefinition, ProjectileId, TagId, TemplateDefinition,
    TemplateId,
};

/// Every whole number up to this is exact in an `f32`.
pub const FULL_HEALTH: f32 = 1_000_000.0;

/// One tick is one period, one cast, one cooldown and one flight.
pub const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Kit {
    pub health: AttributeId,
    pub marked: TagId,
    pub sword: DamageId,
    pub cut: EffectId,
    pub bleed: EffectId,
    pub arrow: ProjectileId,
    pub strike: AbilityId,
    pub bolt: AbilityId,
    pub unit: TemplateId,
}

impl Kit {
    pub fn define(definitions: &mut Definitions) -> Result<Self, DefinitionError> {
        let attribute = || AttributeDefinition::new().with_min(0.0);
        definitions.define("power", attribute())?;
        definitions.define("armor", attribute())?;
        let sword = DamageDefinition::new("health")
            .with_power("power")
            .with_mitigation(Mitigation::Flat, "armor")
            .with_on_death(DeathPolicy::Destroy);
        let cut = EffectDefinition::new().with_change(Change::new("health", ChangeOp::Add, -1.0));
        let bleed = cut.clone().with_period(TICK).with_duration(TICK * FULL_HEALTH as u32);
        let arrow = ProjectileDefinition::new(1.0, TICK).with_damage(Hit::new("sword", 1.0));
        let strike = AbilityDefinition::new().with_cooldown(TICK).with_target_effect("cut");
        let bolt = AbilityDefinition::new().with_cast_time(TICK).with_target_effect("cut");
        // Power and armor cancel out.
        let unit = TemplateDefinition::new()
            .with_attribute("health", FULL_HEALTH)
            .with_attribute("power", 10.0)
            .with_attribute("armor", 10.0)
            .with_ability("strike")
            .with_ability("bolt")
            .with_position(true);
        // Each definition comes after those that it names.
        Ok(Self {
            health: definitions.define("health", attribute())?,
            marked: definitions.declare_tag("Status.Marked")?,
            sword: definitions.define("sword", sword)?,
            cut: definitions.define("cut", cut)?,
            bleed: definitions.define("bleed", bleed)?,
            arrow: definitions.define("arrow", arrow)?,
            strike: definitions.define("strike", strike)?,
            bolt: definitions.define("bolt", bolt)?,
            unit: definitions.define("unit", unit)?,
        })
    }
}
