use super::check::{list, not_negative, number, optional, positive_span};
use super::{FilterRule, HitRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::{Motion, NameSlot, ProjectileDefinition};

const MOST_PIERCED: u32 = 1024;

/// What only a straight or ballistic projectile has.
#[derive(Clone, Debug)]
pub struct ShotRule {
    pub gravity: Option<[f32; 3]>,
    pub pierce: u32,
    pub filter: FilterRule,
}

#[derive(Clone, Debug)]
pub struct ProjectileRule {
    pub speed: f32,
    pub radius: f32,
    pub lifetime: u64,
    pub motion: Motion,
    pub damage: Option<HitRule>,
    pub effects: Vec<NameSlot>,
    pub shot: Option<ShotRule>,
    /// How many magnitudes a launch samples and keeps.
    pub captured: u16,
}

impl ProjectileRule {
    pub(crate) fn compile(authored: &ProjectileDefinition, rules: &mut Rules) -> Checked<Self> {
        let mut captured = 0;
        let damage = optional(&authored.damage, |hit| HitRule::compile(hit, rules, &mut captured));
        Ok(Self {
            speed: not_negative(authored.speed).at("speed")?,
            radius: not_negative(authored.radius).at("radius")?,
            lifetime: positive_span(&authored.lifetime).at("lifetime")?,
            motion: authored.motion,
            damage: damage.at("damage")?,
            effects: rules.effect_slots(&authored.effects).at("effects")?,
            shot: ShotRule::compile(authored, rules, &mut captured)?,
            captured,
        })
    }

    /// Whether its flights need more than a body and an origin.
    #[inline]
    pub fn has_cargo(&self) -> bool {
        self.shot.is_some() || !self.effects.is_empty()
    }
}

impl ShotRule {
    fn compile(
        authored: &ProjectileDefinition,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Option<Self>> {
        let ProjectileDefinition { motion, gravity, pierce, .. } = *authored;
        let tags = [&authored.requires[..], &authored.requires_any, &authored.blocks];
        let filter =
            FilterRule::compile(tags, (&authored.team, authored.relation), rules, captured)?;
        let ballistic = motion == Motion::Ballistic;
        require(gravity.is_some() || !ballistic, "a ballistic projectile needs `gravity`")
            .at("motion")?;
        require(gravity.is_none() || ballistic, "only a ballistic projectile has gravity")
            .at("gravity")?;
        if !ballistic && motion != Motion::Straight {
            let plain = pierce == 0 && filter.gate.is_empty() && filter.team.is_none();
            return require(
                plain,
                "`pierce`, `team` and tag rules need the motion `straight` or `ballistic`",
            )
            .and(Ok(None));
        }
        optional(&gravity, |gravity| list(gravity, |&part| number(part))).at("gravity")?;
        require(
            authored.radius > 0.0,
            "a straight or ballistic projectile needs a `radius` above 0",
        )?;
        require(authored.speed > 0.0 || !ballistic, "must be above 0").at("speed")?;
        require(pierce <= MOST_PIERCED, "must be at most 1,024").at("pierce")?;
        Ok(Some(Self { gravity, pierce, filter }))
    }
}
