//! The definitions of the whole game, and its recruits.

use std::time::Duration;

use maniple::{
    AbilityDefinition, AbilityId, AttributeDefinition, AttributeId, Cost, DamageDefinition,
    DamageId, DeathPolicy, DefinitionError, Definitions, EffectDefinition, Hit, Mitigation,
    Modifier, ModifierOp, ProjectileDefinition, ProjectileId, Spawn, Stacking, TemplateDefinition,
    TemplateId,
};

use crate::random::Random;
use crate::rules::{FIELD_SIZE, MAX_POWER, PROJECTILE_SPEED};

/// What a unit loses in 100 seconds, so that one in a hundred dies in each second.
const FULL_HEALTH: f32 = 3500.0;

#[derive(Clone, Copy)]
pub struct Army {
    pub health: AttributeId,
    pub power: AttributeId,
    armor: AttributeId,
    pub sword: DamageId,
    pub arrow: ProjectileId,
    pub curse: AbilityId,
    pub soldier: TemplateId,
    pub archer: TemplateId,
    mage: TemplateId,
}

impl Army {
    pub fn define(definitions: &mut Definitions) -> Result<Self, DefinitionError> {
        let attribute = || AttributeDefinition::new().with_min(0.0);
        let health = definitions.define("health", attribute().with_max(FULL_HEALTH))?;
        let power = definitions.define("power", attribute().with_max(MAX_POWER))?;
        let armor = definitions.define("armor", attribute().with_modifiable(true))?;
        for name in ["crit_chance", "mana", "accuracy"] {
            definitions.define(name, attribute())?;
        }
        for name in ["State.Dead", "Status.Poisoned", "Status.Immune"] {
            definitions.declare_tag(name)?;
        }

        let toxic = DamageDefinition::new("health")
            .with_blocking_tag("Status.Immune")
            .with_death_tag("State.Dead")
            .with_on_death(DeathPolicy::Destroy);
        let physical = (toxic.clone().with_power("power"))
            .with_crit_chance("crit_chance")
            .with_mitigation(Mitigation::ArmorRatio, "armor");
        definitions.define("toxic", toxic)?;
        let sword = definitions.define("physical", physical)?;
        let arrow = ProjectileDefinition::new(PROJECTILE_SPEED, Duration::from_secs(2))
            .with_radius(0.5)
            .with_damage(Hit::new("physical", 25.0).with_penetration(10.0));
        let arrow = definitions.define("arrow", arrow)?;
        let curse = define_curse(definitions)?;

        let unit = TemplateDefinition::new()
            .with_position(true)
            .with_attribute("health", FULL_HEALTH)
            .with_attribute("power", 0.0)
            .with_attribute("armor", 0.0)
            .with_attribute("crit_chance", 0.2);
        let archer = unit.clone().with_attribute("accuracy", 1.0);
        let mage = unit.clone().with_attribute("mana", 1e5).with_ability("curse");
        let soldier = definitions.define("soldier", unit)?;
        let archer = definitions.define("archer", archer)?;
        let mage = definitions.define("mage", mage)?;
        Ok(Self { health, power, armor, sword, arrow, curse, soldier, archer, mage })
    }

    /// A unit with the share `life` of its health: 60% are soldiers, 25% archers and 15% mages.
    pub fn recruit(&self, life: f32, random: &mut Random) -> Spawn {
        let template = match random.below(100) {
            0..60 => self.soldier,
            60..85 => self.archer,
            _ => self.mage,
        };
        Spawn::new(template)
            .with_attribute(self.health, FULL_HEALTH * life)
            .with_attribute(self.power, random.between(5.0, 30.0))
            .with_attribute(self.armor, random.between(20.0, 80.0))
            .with_position([random.between(0.0, FIELD_SIZE), random.between(0.0, FIELD_SIZE), 0.0])
    }
}

fn define_curse(definitions: &mut Definitions) -> Result<AbilityId, DefinitionError> {
    let poison = EffectDefinition::new()
        .with_duration(Duration::from_secs(5))
        .with_period(Duration::from_secs(1))
        .with_granted_tag("Status.Poisoned")
        .with_damage(Hit::new("toxic", 10.0));
    let sunder = EffectDefinition::new()
        .with_duration(Duration::from_secs(3))
        .with_stacking(Stacking::new(5))
        .with_modifier(Modifier::new("armor", ModifierOp::Add, -10.0));
    definitions.define("poison", poison)?;
    definitions.define("sunder", sunder)?;
    let curse = AbilityDefinition::new()
        .with_cost(Cost::new("mana", 10.0))
        .with_cast_time(Duration::from_millis(400))
        .with_cooldown(Duration::from_millis(500))
        .with_target_effect("poison")
        .with_target_effect("sunder");
    definitions.define("curse", curse)
}
