//! What an ability would do, and where an attribute's value comes from. None of it changes anything or spends
//! a roll, and callbacks can do it too.

use std::ffi::c_char;

use maniple::{Activate, AttributeBreakdown, Context, Fault, ModifierStanding, View};

use crate::arrays::{Array, put_sized, sized};
use crate::boundary::{Status, bad, bits, entity, items, nanoseconds, optional, text};
use crate::ids::Id;
use crate::messages::leave_report;
use crate::numbers::*;
use crate::requests::{MANIPLE_REQUEST_ACTIVATE, ManipleRequest, ManipleValue};
use crate::types::*;
use crate::world::{ManipleWorld, read};

/// What an activation would do.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePreview {
    /// How long its cast would take.
    pub cast_time_nanoseconds: ManipleNanoseconds,
    /// The longer of the two cooldowns that it would start.
    pub cooldown_nanoseconds: ManipleNanoseconds,
    /// MANIPLE_OK, or why it would be refused. `maniple_last_report` has that in words.
    pub refusal: ManipleStatus,
    /// Its range.
    pub range: f32,
    /// The least damage that its target would take in all.
    pub least_damage: f32,
    /// The mean of that damage.
    pub mean_damage: f32,
    /// The greatest damage.
    pub greatest_damage: f32,
    /// Whether it has a range.
    pub has_range: bool,
    /// Whether the damage could be worked out.
    pub damage_known: bool,
    /// Zeros.
    pub reserved: [u8; 2],
}

/// What a formula can come to.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleEstimate {
    /// Its least value.
    pub least: f32,
    /// Its mean.
    pub mean: f32,
    /// Its greatest value.
    pub greatest: f32,
}

/// How an attribute's value comes about, but for its modifiers.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleBreakdown {
    /// Its value without modifiers.
    pub base: f32,
    /// Its value.
    pub value: f32,
    /// Its lower bound.
    pub min: f32,
    /// Its upper bound at this moment.
    pub max: f32,
    /// Whether it has a lower bound.
    pub has_min: bool,
    /// Whether it has an upper bound.
    pub has_max: bool,
    /// Zeros.
    pub reserved: [u8; 2],
}

/// One modifier on an attribute.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleModifier {
    /// The instance that it belongs to.
    pub handle: u64,
    /// The source of that instance's latest application, or 0.
    pub source: ManipleEntity,
    /// The effect.
    pub effect: ManipleEffectId,
    /// The instance's stacks.
    pub stacks: u32,
    /// How the magnitude is used.
    pub op: ManipleModifierOp,
    /// Whether it is part of the value.
    pub standing: ManipleModifierStanding,
    /// Its magnitude.
    pub magnitude: f32,
    /// Whether that is known.
    pub has_magnitude: bool,
    /// Zeros.
    pub reserved: [u8; 3],
}

unsafe fn activation(request: *const ManipleRequest) -> Status<Activate> {
    let request = unsafe { sized(request, "request") }?;
    if request.kind == MANIPLE_REQUEST_ACTIVATE {
        unsafe { request.activation() }
    } else {
        Err(bad("kind"))
    }
}

/// Gives MANIPLE_OK if a MANIPLE_REQUEST_ACTIVATE request meets its requirements now, or else why not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_can_activate(
    world: *const ManipleWorld,
    request: *const ManipleRequest,
) -> i32 {
    unsafe { read(world, |view| Ok(view.can_activate(&activation(request)?)?)) }
}

/// Fills a struct of `size` bytes with what a MANIPLE_REQUEST_ACTIVATE request would do, and `costs` with what
/// it would cost. `count` gets how many costs there are. If `count` is null, the costs are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_preview(
    world: *const ManipleWorld,
    request: *const ManipleRequest,
    preview: *mut ManiplePreview,
    size: usize,
    costs: *mut ManipleValue,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.preview(&activation(request)?)?;
            leave_report(own.refusal.as_ref().map(ToString::to_string).unwrap_or_default());
            let [least_damage, mean_damage, greatest_damage] =
                own.damage.as_ref().map_or([0.0; 3], |own| [own.least, own.mean, own.greatest]);
            let flat = ManiplePreview {
                cast_time_nanoseconds: nanoseconds(own.cast_time),
                cooldown_nanoseconds: nanoseconds(own.cooldown),
                refusal: own.refusal.map_or(MANIPLE_OK, |error| error.fault().code().into()),
                range: own.range.unwrap_or(0.0),
                least_damage,
                mean_damage,
                greatest_damage,
                has_range: own.range.is_some(),
                damage_known: own.damage.is_some(),
                reserved: [0; 2],
            };
            put_sized(preview, size, "preview", || Ok(flat))?;
            if count.is_null() {
                return Ok(());
            }
            let own = own
                .costs
                .iter()
                .map(|&(attribute, value)| ManipleValue { id: attribute.to_c(), value });
            Array::new(costs, capacity, "costs")?.give(own, count)
        })
    }
}

/// Fills a struct of `size` bytes with what a formula such as "2d6 + source.might" can come to. `source` and
/// `target` may be 0, and `values` has the `value_count` parameters that `param.` reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_estimate(
    world: *const ManipleWorld,
    formula: *const c_char,
    source: ManipleEntity,
    target: ManipleEntity,
    values: *const ManipleValue,
    value_count: usize,
    estimate: *mut ManipleEstimate,
    size: usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let linked = view.definitions().link(text(formula, "formula")?)?;
            let context = items(values, value_count, "values")?
                .iter()
                .fold(Context::new(), |context, given| {
                    context.with_param(Id::from_c(given.id), given.value)
                });
            let own = view.estimate(&linked, optional(source), optional(target), Some(&context))?;
            let flat = ManipleEstimate { least: own.least, mean: own.mean, greatest: own.greatest };
            put_sized(estimate, size, "estimate", || Ok(flat))
        })
    }
}

fn breakdown_of(view: &View, target: u64, attribute: u32) -> Status<AttributeBreakdown> {
    let (target, attribute) = (entity(target), Id::from_c(attribute));
    view.attribute(target, attribute)?;
    Ok(view.entity(target)?.breakdown(attribute).ok_or(Fault::NotFound)?)
}

/// Fills a struct of `size` bytes with the base and the bounds of an entity's attribute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_breakdown(
    world: *const ManipleWorld,
    target: ManipleEntity,
    attribute: ManipleAttributeId,
    breakdown: *mut ManipleBreakdown,
    size: usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let AttributeBreakdown { base, value, min, max, .. } =
                breakdown_of(view, target, attribute)?;
            let flat = ManipleBreakdown {
                base,
                value,
                min: min.unwrap_or(0.0),
                max: max.unwrap_or(0.0),
                has_min: min.is_some(),
                has_max: max.is_some(),
                reserved: [0; 2],
            };
            put_sized(breakdown, size, "breakdown", || Ok(flat))
        })
    }
}

/// Fills an array of structs of `size` bytes with the modifiers on an entity's attribute, in the order in which
/// they are folded. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_modifiers(
    world: *const ManipleWorld,
    target: ManipleEntity,
    attribute: ManipleAttributeId,
    modifiers: *mut ManipleModifier,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = breakdown_of(view, target, attribute)?.modifiers;
            let flat = own.iter().map(|own| ManipleModifier {
                handle: own.handle.id().get(),
                source: bits(own.source),
                effect: own.effect.to_c(),
                stacks: own.stacks,
                op: own.op as u32,
                standing: match own.standing {
                    ModifierStanding::Counts => MANIPLE_STANDING_COUNTS,
                    ModifierStanding::Outranked => MANIPLE_STANDING_OUTRANKED,
                    ModifierStanding::Overridden => MANIPLE_STANDING_OVERRIDDEN,
                    ModifierStanding::Suspended => MANIPLE_STANDING_SUSPENDED,
                    _ => MANIPLE_STANDING_FAILED,
                },
                magnitude: own.magnitude.unwrap_or(0.0),
                has_magnitude: own.magnitude.is_some(),
                reserved: [0; 3],
            });
            Array::strided(modifiers, capacity, size, "modifiers")?.give(flat, count)
        })
    }
}
