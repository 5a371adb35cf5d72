//! The rules of a scenario as Maniple definitions.

use std::time::Duration;

use maniple::{
    AbilityDefinition, AbilityId, AttributeDefinition, AttributeId, Change, ChangeOp, Cost,
    DamageDefinition, DamageId, DefinitionError, Definitions, EffectDefinition, EffectId, Hit,
    Mitigation, Modifier, ModifierOp, ProjectileDefinition, ProjectileId, Stacking, TagId,
    TemplateDefinition, TemplateId,
};

use crate::rules::{self, Blow, DamageRule, PeriodicRule, tag};
use crate::scenario::{Scenario, Unit};
use crate::workload::Workload;

const DEAD: &str = "State.Dead";
const IMMUNE: &str = "Status.Immune";
const TAGS: [(u8, &str); 3] = [
    (tag::SOLDIER, "Kind.Soldier"),
    (tag::WARDED, "Status.Immune.Warded"),
    (tag::PHASED, "Status.Immune.Phased"),
];

/// The ids of a scenario's definitions. A unit has only the attributes that its workload needs.
pub struct Catalog {
    pub health: AttributeId,
    pub shield: AttributeId,
    pub armor: AttributeId,
    pub power: AttributeId,
    pub crit_chance: AttributeId,
    pub crit_multiplier: AttributeId,
    pub team: AttributeId,
    pub mana: AttributeId,
    pub dead: TagId,
    pub damage: Vec<DamageId>,
    pub effects: Vec<EffectId>,
    pub projectile: ProjectileId,
    /// Without a cast time, then with one. Only `abilities` has any.
    pub abilities: Vec<AbilityId>,
    /// The ability that puts units on cooldown in `idle`.
    pub rest: AbilityId,
}

impl Catalog {
    pub fn define(
        definitions: &mut Definitions,
        scenario: &Scenario,
    ) -> Result<Self, DefinitionError> {
        for (_, name) in TAGS {
            definitions.declare_tag(name)?;
        }
        let attribute = || AttributeDefinition::new().with_min(0.0);
        definitions.define("speed", attribute())?;
        definitions.define("morale", attribute())?;
        let has_abilities = scenario.workload == Workload::Abilities;
        // Pulses raise and lower health as a plain number, in every implementation.
        let has_deaths = scenario.effect_rules().is_empty();
        // Each definition comes after those that it names.
        Ok(Self {
            health: definitions.define("health", attribute().with_max(rules::MAX_HEALTH))?,
            shield: definitions.define("shield", attribute())?,
            armor: definitions.define("armor", attribute().with_modifiable(has_abilities))?,
            power: definitions.define("power", attribute().with_max(rules::MAX_POWER))?,
            crit_chance: definitions.define("crit_chance", attribute())?,
            crit_multiplier: definitions.define("crit_multiplier", attribute())?,
            team: definitions.define("team", attribute())?,
            mana: definitions.define("mana", attribute())?,
            dead: definitions.declare_tag(DEAD)?,
            damage: (rules::DAMAGE_RULES.iter().enumerate())
                .map(|(number, rule)| {
                    definitions.define(&damage_name(number), damage(rule).with_life(has_deaths))
                })
                .collect::<Result<_, _>>()?,
            effects: (scenario.effect_rules().iter().enumerate())
                .map(|(number, rule)| {
                    definitions.define(&format!("periodic_{number}"), periodic(rule))
                })
                .collect::<Result<_, _>>()?,
            projectile: definitions.define("arrow", projectile())?,
            abilities: if has_abilities {
                define_abilities(definitions, scenario.debuffs)?.to_vec()
            } else {
                Vec::new()
            },
            rest: definitions
                .define("rest", AbilityDefinition::new().with_cooldown(span(rules::IDLE_NS)))?,
        })
    }
}

fn span(nanoseconds: u64) -> Duration {
    Duration::from_nanos(nanoseconds)
}

fn damage_name(number: usize) -> String {
    format!("damage_{number}")
}

fn damage(rule: &DamageRule) -> DamageDefinition {
    let definition = DamageDefinition::new("health")
        .with_shield("shield")
        .with_power("power")
        .with_power_scale(rule.power_scale)
        .with_crit_chance("crit_chance")
        .with_crit_multiplier("crit_multiplier")
        .with_mitigation_scale(rule.mitigation_scale)
        .with_armor_constant(rules::ARMOR_CONSTANT)
        .with_minimum(rule.minimum)
        .with_blocking_tag(IMMUNE)
        .with_death_tag(DEAD);
    match rule.mitigation {
        rules::Mitigation::None => definition,
        rules::Mitigation::Flat => definition.with_mitigation(Mitigation::Flat, "armor"),
        rules::Mitigation::Percent => definition.with_mitigation(Mitigation::Percent, "armor"),
        rules::Mitigation::ArmorRatio => {
            definition.with_mitigation(Mitigation::ArmorRatio, "armor")
        }
    }
}

fn hit(blow: Blow) -> Hit {
    Hit::new(damage_name(blow.definition.into()), blow.amount)
        .with_penetration(blow.penetration)
        .with_shield_bypass(blow.shield_bypass)
}

fn periodic(rule: &PeriodicRule) -> EffectDefinition {
    EffectDefinition::new()
        .with_duration(span(rule.duration_ns))
        .with_period(span(rule.period_ns))
        .with_change(Change::new("health", ChangeOp::Add, rule.health_change))
}

fn projectile() -> ProjectileDefinition {
    ProjectileDefinition::new(rules::PROJECTILE_SPEED, span(rules::PROJECTILE_LIFETIME_NS))
        .with_radius(rules::PROJECTILE_RADIUS)
        .with_damage(hit(rules::PROJECTILE_BLOW))
}

fn define_abilities(
    definitions: &mut Definitions,
    debuffs: bool,
) -> Result<[AbilityId; 2], DefinitionError> {
    let debuff = EffectDefinition::new()
        .with_duration(span(rules::DEBUFF_DURATION_NS))
        .with_stacking(Stacking::new(rules::DEBUFF_STACK_LIMIT.into()))
        .with_modifier(Modifier::new("armor", ModifierOp::Add, rules::DEBUFF_ARMOR));
    definitions.define("sunder", debuff)?;
    definitions.define("wound", EffectDefinition::new().with_damage(hit(rules::ABILITY_BLOW)))?;
    let mut strike = AbilityDefinition::new()
        .with_cost(Cost::new("mana", rules::MANA_COST))
        .with_cooldown(span(rules::COOLDOWN_NS))
        .with_target_effect("wound");
    strike.target_effects.extend(debuffs.then(|| "sunder".to_owned()));
    let bolt = strike.clone().with_cast_time(span(rules::CAST_TIME_NS));
    Ok([definitions.define("strike", strike)?, definitions.define("bolt", bolt)?])
}

/// What decides a unit's template. Only `has_speed` and `has_morale` make a difference to its archetype.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    has_speed: bool,
    has_morale: bool,
    tags: u8,
    casts: bool,
}

impl Kind {
    pub fn of(unit: &Unit) -> Self {
        Self {
            has_speed: unit.has_speed,
            has_morale: unit.has_morale,
            tags: unit.vitals.tags,
            casts: unit.casts,
        }
    }

    /// The start values that differ between units are given as each one spawns.
    pub fn define(
        self,
        definitions: &mut Definitions,
        workload: Workload,
    ) -> Result<TemplateId, DefinitionError> {
        let Self { has_speed, has_morale, tags, casts } = self;
        let mut template =
            TemplateDefinition::new().with_position(workload == Workload::Projectiles);
        let common = ["health", "shield", "armor", "power", "crit_chance", "crit_multiplier"];
        for attribute in common
            .into_iter()
            .chain(has_speed.then_some("speed"))
            .chain(has_morale.then_some("morale"))
        {
            template = template.with_attribute(attribute, 1.0);
        }
        template.tags.extend(
            TAGS.iter().filter(|(bit, _)| tags & bit != 0).map(|&(_, name)| name.to_owned()),
        );
        template =
            match workload {
                Workload::DamageReactive => template.with_attribute("team", 0.0),
                Workload::Abilities => template
                    .with_attribute("mana", 0.0)
                    .with_ability(if casts { "bolt" } else { "strike" }),
                Workload::Idle => template.with_ability("rest"),
                _ => template,
            };
        definitions.define(&format!("unit_{has_speed}_{has_morale}_{tags}_{casts}"), template)
    }
}
