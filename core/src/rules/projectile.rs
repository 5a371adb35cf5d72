use super::check::{not_negative, optional, refuse_keys, vector, whole};
use super::{AreaRule, FilterRule, HitRule, MagnitudeRule, Program, Rules, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::max;
use crate::formula::motion::length;
use crate::{Area, Burst, Fan, Magnitude, Motion, NameSlot, Place, ProjectileDefinition, ReadSet};

const MOST_PIERCED: f32 = 1024.0;
const MOST_IN_FAN: u16 = 1024;

#[derive(Clone, Debug)]
pub struct FanRule {
    count: MagnitudeRule,
    angle: MagnitudeRule,
    pub up: [f32; 3],
}

impl FanRule {
    fn compile(authored: &Fan, rules: &mut Rules, captured: &mut u16) -> Checked<Self> {
        let up = vector(&authored.up.unwrap_or([0.0, 0.0, 1.0])).at("up")?;
        require(length(up).is_normal(), "it must have a length").at("up")?;
        let opening = |degrees| {
            require((0.0..=360.0).contains(&degrees), "must be within 0 to 360").and(Ok(degrees))
        };
        Ok(Self {
            count: MagnitudeRule::captured(&authored.count, rules, captured)
                .and_then(|count| count.checked(whole(1, MOST_IN_FAN)))
                .at("count")?,
            angle: MagnitudeRule::captured(&authored.angle, rules, captured)
                .and_then(|angle| angle.checked(opening))
                .at("angle")?,
            up,
        })
    }

    /// The count and angle of a launch that captured these values.
    pub fn shape(&self, captured: &[f32]) -> (usize, f32) {
        (
            self.count.value(captured).clamp(1.0, MOST_IN_FAN.into()) as usize,
            max(self.angle.value(captured), 0.0),
        )
    }
}

/// How a projectile finds its next target. Its numbers are sampled at each jump.
#[derive(Clone, Debug)]
pub struct ChainRule {
    pub area: AreaRule,
    pub sampled: u16,
    pub program: Program,
}

impl ChainRule {
    fn compile(authored: &Area, rules: &mut Rules) -> Checked<Self> {
        require(authored.jumps.is_some(), "a chain needs `jumps`")?;
        require(authored.effects.is_empty(), "each victim gets the projectile's own `effects`")
            .at("effects")?;
        rules.declare_area_params()?;
        let mut sampled = 0;
        let area = AreaRule::compile(authored, rules, &mut sampled)?;
        Ok(Self { program: Program::sampling(area.magnitudes()), area, sampled })
    }
}

/// What only a straight or ballistic projectile has.
#[derive(Clone, Debug)]
pub struct ShotRule {
    pub gravity: Option<[f32; 3]>,
    pub pierce: MagnitudeRule,
    pub filter: FilterRule,
    pub burst: Option<Burst>,
    pub fan: Option<FanRule>,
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
    pub origin: Place,
    pub offset: Option<[f32; 3]>,
    pub chain: Option<ChainRule>,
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
        let of_shot = shot.iter().flat_map(|shot| {
            shot.filter
                .team
                .iter()
                .map(|team| &team.1)
                .chain([&shot.pierce])
                .chain(shot.fan.iter().flat_map(|fan| [&fan.count, &fan.angle]))
        });
        require(
            shot.is_none() || authored.chain.is_none(),
            "it needs the motion `homing` or `host`",
        )
        .at("chain")?;
        let origin = authored.origin.unwrap_or(Place::Source);
        if origin == Place::Point {
            rules.declare_area_params()?;
        }
        let hit_program = Program::sampling(damage.iter().flat_map(HitRule::magnitudes));
        let flight_program = Program::sampling([&speed, &radius].into_iter().chain(of_shot));
        Ok(Self {
            origin,
            offset: optional(&authored.offset, vector).at("offset")?,
            chain: optional(&authored.chain, |chain| ChainRule::compile(chain, rules))
                .at("chain")?,
            reads: ReadSet::AREA.only_if(origin == Place::Point)
                | hit_program.reads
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

    /// Whether one of its effects lands even without its target.
    pub fn bursts(&self, rules: &Rules) -> bool {
        self.effects.iter().any(|&effect| rules.bursts(effect))
    }

    /// Whether its flights need more than a body and an origin.
    #[inline]
    pub fn has_cargo(&self) -> bool {
        self.shot.is_some()
            || !self.effects.is_empty()
            || self.homes_by_samples()
            || self.chain.is_some()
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
            let keys = [("fan", authored.fan.is_some()), ("burst", authored.burst.is_some())];
            refuse_keys(keys, "it needs the motion `straight` or `ballistic`")?;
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
        optional(&gravity, vector).at("gravity")?;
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
        let fan =
            optional(&authored.fan, |fan| FanRule::compile(fan, rules, captured)).at("fan")?;
        Ok(Some(Self { gravity, pierce: pierce.at("pierce")?, filter, burst: authored.burst, fan }))
    }

    /// How many bodies it passes through, if its launch captured these values.
    #[inline]
    pub fn pierce_of(&self, captured: &[f32]) -> usize {
        self.pierce.value(captured).min(MOST_PIERCED) as usize
    }
}
