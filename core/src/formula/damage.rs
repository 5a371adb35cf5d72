//! The damage formula, in two halves: [`assess`] needs only values that hits do not change, so it
//! can run ahead and in parallel; its landing needs the target's shield and health at that moment.

use super::amount::{LARGE, MOST_TOLERANCE};
use super::attribute::Bounds;
use super::{all_finite, is_fraction, max, min, unsigned_zero};
use crate::{Fault, Mitigation};

/// The constants of a damage definition.
#[derive(Clone, Copy, Debug)]
pub struct Constants {
    /// The factor on the source's power.
    pub power_scale: f32,
    /// How mitigation lowers the damage.
    pub curve: Curve,
    /// The factor on the mitigation attribute.
    pub mitigation_scale: f32,

    /// The least that a hit of any damage does.
    pub minimum: f32,
}

/// A mitigation policy as the operands of `(pre * factor - subtrahend) / divisor`. Multiplying by 0 or
/// 1 and adding 0 are exact, so all four policies run the same code, with no branch to mispredict.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    /// The armor constant, or 1.
    constant: f32,
    flat: f32,
    percent: f32,
    ratio: f32,
}

impl Curve {
    /// The operands of `policy`.
    pub fn new(policy: Mitigation, armor_constant: f32) -> Self {
        let is = |other| f32::from(u8::from(policy == other));
        let constant = if policy == Mitigation::ArmorRatio { armor_constant } else { 1.0 };
        Self {
            constant,
            flat: is(Mitigation::Flat),
            percent: is(Mitigation::Percent),
            ratio: is(Mitigation::ArmorRatio),
        }
    }
}

/// The critical roll of a request that gives none: the next `f32` above 1. It is below no chance, so
/// only the code that rolls need tell it from a real roll.
pub const NO_ROLL: f32 = 1.0_f32.next_up();

/// A host's roll as a request holds it. One that is out of range stays so.
#[inline(always)]
pub fn given_roll(roll: f32) -> f32 {
    if roll == NO_ROLL { 2.0 } else { roll }
}

/// Whether `roll` is within 0 to 1, or is [`NO_ROLL`].
#[inline(always)]
pub fn is_roll(roll: f32) -> bool {
    (0.0..=NO_ROLL).contains(&roll)
}

/// The numbers of a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inputs {
    /// The base damage.
    pub amount: f32,
    /// How much mitigation is ignored.
    pub penetration: f32,
    /// The critical roll, or [`NO_ROLL`].
    pub crit_roll: f32,
    /// The fraction that passes the shield.
    pub shield_bypass: f32,
}

impl Inputs {
    /// A test with no branch that, if it holds, proves that they pass [`check`](Self::check).
    #[inline(always)]
    pub fn are_plainly_sound(&self) -> bool {
        let Self { amount, penetration, crit_roll, shield_bypass } = *self;
        // The bits of a number from 0 to 1 are at most those of 1. Only -0 is missed here.
        (crit_roll.to_bits() <= NO_ROLL.to_bits())
            & (shield_bypass.to_bits() <= 1.0_f32.to_bits())
            & all_finite([amount, penetration])
    }

    /// Refuses numbers that are not finite, then fractions outside 0 to 1.
    pub fn check(&self) -> Result<(), Fault> {
        let Self { amount, penetration, crit_roll, shield_bypass } = *self;
        if !all_finite([amount, penetration, crit_roll, shield_bypass]) {
            return Err(Fault::NonFinite);
        }
        if !is_roll(crit_roll) || !is_fraction(shield_bypass) {
            return Err(Fault::OutOfRange);
        }
        Ok(())
    }
}

/// What the formula reads from the source, or the definition's constants in their place.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SourceValues {
    /// The power attribute, or 0.
    pub power: f32,
    /// The critical chance.
    pub crit_chance: f32,
    /// The critical multiplier.
    pub crit_multiplier: f32,
}

/// A hit, worked out as far as its final damage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assessment {
    /// The request's amount.
    pub requested: f32,
    /// What power added.
    pub power: f32,
    /// The chance, within 0 to 1.
    pub crit_chance: f32,
    /// The multiplier, at least 1.
    pub crit_multiplier: f32,
    /// The damage after power and the critical.
    pub pre_mitigation: f32,
    /// The scaled mitigation attribute.
    pub mitigation: f32,
    /// The damage after mitigation and the minimum.
    pub final_damage: f32,
    /// Whether the roll was below the chance.
    pub critical: bool,
}

/// Works out a hit's final damage. `defence` is the target's mitigation attribute, or 0. It also
/// says whether every step was finite, and has no branch, so that it runs in vectors.
#[inline(always)]
pub fn assess(
    constants: &Constants,
    inputs: &Inputs,
    source: &SourceValues,
    defence: f32,
) -> (Assessment, bool) {
    let power = source.power * constants.power_scale;
    let powered = inputs.amount + power;
    let crit_chance = Bounds::FRACTION.clamp(source.crit_chance);
    let crit_multiplier = max(source.crit_multiplier, 1.0);
    let critical = inputs.crit_roll < crit_chance;
    let pre_mitigation =
        max(powered, 0.0) * std::hint::select_unpredictable(critical, crit_multiplier, 1.0);
    let mitigation = defence * constants.mitigation_scale;
    let pierced = mitigation - inputs.penetration;

    let (effective, curve) = (max(pierced, 0.0), constants.curve);
    let factor = curve.constant - curve.percent * min(effective, 1.0);
    let subtrahend = curve.flat * effective;
    let divisor = curve.constant + curve.ratio * effective;
    let scaled = pre_mitigation * factor;
    let mitigated = max(scaled - subtrahend, 0.0) / divisor;

    // An overflow in `power`, `pre_mitigation` or `mitigation` carries into one of these.
    let is_finite = all_finite([powered, pierced, scaled, divisor, mitigated]);
    let floored = max(mitigated, constants.minimum);
    let assessment = Assessment {
        requested: unsigned_zero(inputs.amount),
        power: unsigned_zero(power),
        crit_chance,
        crit_multiplier,
        pre_mitigation,
        mitigation: unsigned_zero(mitigation),
        final_damage: if pre_mitigation > 0.0 { floored } else { 0.0 },
        critical,
    };
    (assessment, is_finite)
}

/// What a hit did to one pool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loss {
    /// Its value before.
    pub before: f32,
    /// Its value after.
    pub after: f32,
    /// The difference, which for a large value is finer than theirs.
    pub lost: f32,
}

impl Loss {
    /// What it and `other` did to their pools in all.
    pub fn plus(self, other: Self) -> Self {
        let sum = |left: f32, right: f32| min(left + right, f32::MAX);
        Self {
            before: sum(self.before, other.before),
            after: sum(self.after, other.after),
            lost: sum(self.lost, other.lost),
        }
    }
}

/// What a hit leaves of its target's shield and health.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Landing {
    /// It is all 0 without a shield.
    pub shield: Loss,
    /// Health.
    pub health: Loss,
    /// The damage aimed at health beyond what was left.
    pub overkill: f32,
}

/// How much of `final_damage` goes to a shield, and how much to health.
#[inline(always)]
pub fn split(final_damage: f32, shield_bypass: f32, shield: f32) -> [f32; 2] {
    let absorbed = min(max(shield, 0.0), final_damage - final_damage * shield_bypass);
    [absorbed, final_damage - absorbed]
}

/// The part of `to_health` that is beyond `health`.
#[inline(always)]
pub fn overkill(to_health: f32, health: f32) -> f32 {
    max(to_health - max(health, 0.0), 0.0)
}

/// Lands a hit, unless it meets a large value or comes near to emptying health. Without a shield, pass
/// 0 and no bounds. A hit only lowers a pool, so its least value is bound enough.
#[inline(always)]
pub fn land_plainly(
    final_damage: f32,
    shield_bypass: f32,
    (shield, least_shield): (f32, f32),
    (health, least_health): (f32, f32),
) -> Option<Landing> {
    let [absorbed, to_health] = split(final_damage, shield_bypass, shield);
    let loss = |before: f32, taken: f32, least| {
        let after = max(least, before - taken);
        Loss { before, after, lost: before - after }
    };
    (health - to_health > to_health * MOST_TOLERANCE && max(health, shield) < LARGE).then(|| {
        Landing {
            shield: loss(shield, absorbed, least_shield),
            health: loss(health, to_health, least_health),
            overkill: 0.0,
        }
    })
}
