use super::check::{not_negative, optional, positive_span};
use super::{HitRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::{Motion, ProjectileDefinition};

#[derive(Clone, Debug)]
pub struct ProjectileRule {
    pub speed: f32,
    pub radius: f32,
    pub lifetime: u64,
    pub motion: Motion,
    pub damage: Option<HitRule>,
}

impl ProjectileRule {
    pub(crate) fn compile(authored: &ProjectileDefinition, rules: &mut Rules) -> Checked<Self> {
        let damage = optional(&authored.damage, |hit| {
            require(hit.amount.of.is_none(), "a projectile's amount must be a number")
                .at("amount")?;
            HitRule::compile(hit, rules, &mut 0)
        });
        Ok(Self {
            speed: not_negative(authored.speed).at("speed")?,
            radius: not_negative(authored.radius).at("radius")?,
            lifetime: positive_span(&authored.lifetime).at("lifetime")?,
            motion: authored.motion,
            damage: damage.at("damage")?,
        })
    }
}
