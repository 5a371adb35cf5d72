use super::check::{list, not_negative, number, optional};
use super::{FilterRule, HitRule, MagnitudeRule, Program, Rules, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::max;
use crate::{Magnitude, Motion, NameSlot, ProjectileDefinition, ReadSet};

const MOST_PIERCED: f32 = 1024.0;

/// What only a straight or ballistic projectile has.
#[derive(Clone, Debug)]
pub struct ShotRule {
    pub gravity: Option<[f32; 3]>,
    pub pierce: MagnitudeRule,
    pub filter: FilterRule,
}

#[derive(Clone, Debug)]
pub struct ProjectileRule {
    pub speed: MagnitudeRule,
    pub radius: MagnitudeRule,
    pub lifetime: TimeRule,
    pub motion: Motion,
    /// Whether it homes with a constant speed and radius, so that its body alone says how it moves.
    pub homes_plainly: bool,
    pub damage: Option<HitRule>,
    pub effects: Vec<NameSlot>,
    pub shot: Option<ShotRule>,
    /// How many magnitudes a launch samples and keeps.
    pub captured: u16,
    /// What a launch samples for its hit, and then for its flight.
    pub hit_program: Program,
    pub flight_program: Program,
    /// What the plan of a launch reads of formulas.
    pub reads: ReadSet,
}

impl ProjectileRule {
    pub(crate) fn compile(authored: &ProjectileDefinition, rules: &mut Rules) -> Checked<Self> {
        let mut captured = 0;
        let damage = optional(&authored.damage, |hit| HitRule::compile(hit, rules, &mut captured));
        let [speed, radius] = [&authored.speed, &authored.radius].map(|number| {
            MagnitudeRule::captured(number, rules, &mut captured)?.checked(not_negative)
        });
        let (speed, radius) = (speed.at("speed")?, radius.at("radius")?);
        let is_constant = speed.formula.is_none() && radius.formula.is_none();
        let lifetime = TimeRule::compile(&authored.lifetime, 1, rules).at("lifetime")?;
        let damage = damage.at("damage")?;
        let effects = rules.effect_slots(&authored.effects).at("effects")?;
        let shot = ShotRule::compile(authored, rules, &mut captured)?;
        let damage = damage.map(|hit| hit.with_roll_after(captured));
        let of_shot = shot
            .iter()
            .flat_map(|shot| shot.filter.team.iter().map(|team| &team.1).chain([&shot.pierce]));
        let hit_program = Program::sampling(damage.iter().flat_map(HitRule::magnitudes));
        let flight_program = Program::sampling([&speed, &radius].into_iter().chain(of_shot));
        Ok(Self {
            reads: hit_program.reads
                | flight_program.reads
                | Program::sampling(&lifetime.sampled).reads,
            hit_program,
            flight_program,
            speed,
            radius,
            lifetime,
            motion: authored.motion,
            homes_plainly: authored.motion == Motion::Homing && is_constant,
            damage,
            effects,
            shot,
            captured,
        })
    }

    /// Whether it homes with a speed or a radius that each launch samples.
    #[inline]
    pub fn homes_by_samples(&self) -> bool {
        self.motion == Motion::Homing && !self.homes_plainly
    }

    /// Whether one of its effects has an area.
    pub fn has_area(&self, rules: &Rules) -> bool {
        self.effects.iter().any(|&effect| rules.has_area(effect))
    }

    /// Whether its flights need more than a body and an origin.
    #[inline]
    pub fn has_cargo(&self) -> bool {
        self.shot.is_some() || !self.effects.is_empty() || self.homes_by_samples()
    }

    /// The speed and radius of a launch that captured these values.
    #[inline]
    pub fn speed_and_radius(&self, captured: &[f32]) -> [f32; 2] {
        [&self.speed, &self.radius].map(|number| max(number.value(captured), 0.0))
    }
}

impl ShotRule {
    fn compile(
        authored: &ProjectileDefinition,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Option<Self>> {
        let ProjectileDefinition { motion, gravity, .. } = *authored;
        let tags = [&authored.requires[..], &authored.requires_any, &authored.blocks];
        let filter = FilterRule::compile(
            tags,
            (&authored.team, authored.relation),
            authored.include_dead,
            rules,
            captured,
        )?;
        let ballistic = motion == Motion::Ballistic;
        require(gravity.is_some() || !ballistic, "a ballistic projectile needs `gravity`")
            .at("motion")?;
        require(gravity.is_none() || ballistic, "only a ballistic projectile has gravity")
            .at("gravity")?;
        if !ballistic && motion != Motion::Straight {
            let plain = authored.pierce == Magnitude::default()
                && filter.gate.is_empty()
                && filter.team.is_none()
                && !filter.include_dead;
            return require(
                plain,
                "`pierce`, `team`, `include_dead` and tag rules need the motion `straight` or `ballistic`",
            )
            .and(Ok(None));
        }
        optional(&gravity, |gravity| list(gravity, |&part| number(part))).at("gravity")?;
        let is_positive = |number: &Magnitude| number.of.is_some() || number.base > 0.0;
        require(
            is_positive(&authored.radius),
            "a straight or ballistic projectile needs a `radius` above 0",
        )?;
        require(is_positive(&authored.speed) || !ballistic, "must be above 0").at("speed")?;
        let count = |count: f32| {
            let is_count = (0.0..=MOST_PIERCED).contains(&count) && count.fract() == 0.0;
            require(is_count, "must be a whole number from 0 to 1,024").and(Ok(count))
        };
        let pierce = MagnitudeRule::captured(&authored.pierce, rules, captured)
            .and_then(|pierce| pierce.checked(count));
        Ok(Some(Self { gravity, pierce: pierce.at("pierce")?, filter }))
    }

    /// How many bodies it passes through, if its launch captured these values.
    #[inline]
    pub fn pierce_of(&self, captured: &[f32]) -> usize {
        self.pierce.value(captured).min(MOST_PIERCED) as usize
    }
}
