//! All that came of a request or a hit, and the context behind it.

use maniple::{Context, DamageOutcome, Event, EventData, Fault, Outcome};

use crate::arrays::{Array, put_sized};
use crate::boundary::bits;
use crate::events::{ManipleEvent, context_of, hit_of, made_by};
use crate::ids::{Id, id_or_none};
use crate::numbers::MANIPLE_NONE;
use crate::requests::{ManipleValue, params_of};
use crate::types::*;
use crate::world::{ManipleWorld, current, whole};

/// What came of a request or a hit. Fields that it has no use for are 0, or MANIPLE_NONE.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ManipleOutcome {
    /// The entity, effect instance, flight or lifecycle that the request made.
    pub made: u64,
    /// Who was hit.
    pub target: ManipleEntity,
    /// Who dealt the hit. A captured source may no longer exist.
    pub source: ManipleEntity,
    /// The context's source actor, or else the actor that is bound to the source.
    pub source_actor: u64,
    /// The actor that is bound to the target.
    pub target_actor: u64,
    /// The effect instance behind the hit.
    pub instance: u64,
    /// The projectile behind the hit.
    pub flight: u64,
    /// The destruction or deactivation that the hit led to.
    pub death_id: u64,
    /// The hit's damage definition.
    pub definition: ManipleDamageId,
    /// The tag that is its type.
    pub damage_type: ManipleTagId,
    /// The ability behind the hit.
    pub ability: ManipleAbilityId,
    /// The effect behind the hit, or the one that the request applied.
    pub effect: ManipleEffectId,
    /// An attribute's value, a tag's count or a hit's health, before.
    pub before: f32,
    /// That value, count or health after.
    pub after: f32,
    /// The amount of damage that was asked for.
    pub requested: f32,
    /// What the source's power added.
    pub power: f32,
    /// The critical chance, from 0 to 1.
    pub crit_chance: f32,
    /// The critical multiplier.
    pub crit_multiplier: f32,
    /// The damage after power and the critical.
    pub pre_mitigation: f32,
    /// The mitigation attribute times its scale, before penetration.
    pub mitigation: f32,
    /// The damage after mitigation and the minimum.
    pub final_damage: f32,
    /// The shield before the hit.
    pub shield_before: f32,
    /// The shield after it.
    pub shield_after: f32,
    /// What the shield lost.
    pub shield_damage: f32,
    /// What health lost.
    pub health_damage: f32,
    /// What was aimed at health beyond what was left.
    pub overkill: f32,
    /// Where the target stood.
    pub position: [f32; 3],
    /// What the definition does at a death.
    pub death_policy: ManipleDeathPolicy,
    /// What came of that.
    pub death: ManipleDeathResult,
    /// What a persistent effect did to its stacks.
    pub disposition: ManipleDisposition,
    /// The stacks that it has now.
    pub stacks: u32,
    /// Whether the hit was critical.
    pub critical: bool,
    /// Whether it killed.
    pub killed: bool,
    /// Whether it added the definition's death tag.
    pub death_tag_added: bool,
    /// Whether the effect was applied.
    pub applied: bool,
    /// Whether the target has a position.
    pub has_position: bool,
    /// Whether the effect was a persistent one.
    pub has_disposition: bool,
    /// Zeros.
    pub reserved: [u8; 6],
}

impl ManipleOutcome {
    fn empty() -> Self {
        let [definition, damage_type, ability, effect] = [MANIPLE_NONE; 4];
        Self { definition, damage_type, ability, effect, ..Self::default() }
    }

    /// `outcome`, flattened.
    pub fn of(outcome: &Outcome) -> Self {
        let base = Self { made: made_by(outcome), ..Self::empty() };
        match outcome {
            Outcome::Attribute(change) => Self { before: change.old, after: change.new, ..base },
            Outcome::Tag(change) => {
                Self { before: change.old as f32, after: change.new as f32, ..base }
            }
            Outcome::Effect(effect) => Self {
                effect: effect.effect.to_c(),
                applied: effect.applied,
                disposition: effect.disposition.map_or(0, |disposition| disposition as u32),
                has_disposition: effect.disposition.is_some(),
                stacks: effect.stacks,
                ..base
            },
            Outcome::Damage(hit) => Self::of_hit(hit),
            _ => base,
        }
    }

    /// `hit`, flattened.
    pub fn of_hit(hit: &DamageOutcome) -> Self {
        Self {
            target: bits(hit.target),
            source: bits(hit.source),
            source_actor: hit.source_actor.map_or(0, |actor| actor.0),
            target_actor: hit.target_actor.map_or(0, |actor| actor.0),
            instance: hit.cause.instance.map_or(0, |instance| instance.get()),
            flight: hit.cause.flight.map_or(0, |flight| flight.get()),
            death_id: hit.death_id.map_or(0, |death| death.get()),
            definition: hit.definition.to_c(),
            damage_type: id_or_none(hit.damage_type),
            ability: id_or_none(hit.cause.ability),
            effect: id_or_none(hit.cause.effect),
            before: hit.health_before,
            after: hit.health_after,
            requested: hit.requested,
            power: hit.power,
            crit_chance: hit.crit_chance,
            crit_multiplier: hit.crit_multiplier,
            pre_mitigation: hit.pre_mitigation,
            mitigation: hit.mitigation,
            final_damage: hit.final_damage,
            shield_before: hit.shield_before,
            shield_after: hit.shield_after,
            shield_damage: hit.shield_damage,
            health_damage: hit.health_damage,
            overkill: hit.overkill,
            critical: hit.critical,
            killed: hit.killed,
            death_tag_added: hit.death_tag_added,
            position: hit.position.unwrap_or_default(),
            has_position: hit.position.is_some(),
            death_policy: hit.death_policy as u32,
            death: hit.death as u32,
            ..Self::default()
        }
    }

    /// That of a hit or of a request that completed well.
    pub fn of_event(event: &Event) -> Option<Self> {
        match &event.data {
            EventData::DamageApplied(hit) => Some(Self::of_hit(hit)),
            EventData::RequestCompleted(completion) => {
                completion.result.as_ref().ok().map(Self::of)
            }
            _ => None,
        }
    }
}

/// What was attached to a request, but for its parameters. With nothing attached, all is 0 or MANIPLE_NONE.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleContext {
    /// The actor behind the request.
    pub source_actor: u64,
    /// Your number for its source.
    pub source_id: u64,
    /// Your number about its impact.
    pub impact_detail: u64,
    /// The point that it was aimed at.
    pub point: [f32; 3],
    /// The way that it was aimed.
    pub direction: [f32; 3],
    /// Where it came from.
    pub origin: [f32; 3],
    /// Where it struck.
    pub impact: [f32; 3],
    /// The surface normal there.
    pub impact_normal: [f32; 3],
    /// The ability that it credits.
    pub credited_ability: ManipleAbilityId,
    /// Whether it has a `point`.
    pub has_point: bool,
    /// Whether it has a `direction`.
    pub has_direction: bool,
    /// Whether it has an `origin`.
    pub has_origin: bool,
    /// Whether it has an `impact`.
    pub has_impact: bool,
    /// Zeros.
    pub reserved: [u8; 4],
}

impl ManipleContext {
    /// `context`, flattened.
    pub fn of(context: Option<&Context>) -> Self {
        let empty = Context::new();
        let context = context.unwrap_or(&empty);
        let impact = context.impact.clone().unwrap_or_default();
        Self {
            source_actor: context.source_actor.map_or(0, |actor| actor.0),
            source_id: context.source_id.unwrap_or(0),
            impact_detail: impact.detail,
            point: context.point.unwrap_or_default(),
            direction: context.direction.unwrap_or_default(),
            origin: context.origin.unwrap_or_default(),
            impact: impact.point,
            impact_normal: impact.normal,
            credited_ability: id_or_none(context.ability),
            has_point: context.point.is_some(),
            has_direction: context.direction.is_some(),
            has_origin: context.origin.is_some(),
            has_impact: context.impact.is_some(),
            reserved: [0; 4],
        }
    }
}

/// What one damage stage did to a hit.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleStage {
    /// Its place in its list of stages.
    pub place: u32,
    /// The effect that brought it, or MANIPLE_NONE if it is the definition's.
    pub effect: ManipleEffectId,
    /// What it does.
    pub op: ManipleStageOp,
    /// What its operand came to.
    pub by: f32,
    /// The damage before it.
    pub before: f32,
    /// The damage after it.
    pub after: f32,
}

/// In a listener: fills a struct of `size` bytes with the outcome of the hit or of the completed request that
/// it was called for. For any other event it gives MANIPLE_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_current_outcome(
    world: *const ManipleWorld,
    outcome: *mut ManipleOutcome,
    size: usize,
) -> i32 {
    unsafe {
        current(world, |event, _| {
            put_sized(outcome, size, "outcome", || {
                Ok(event.and_then(ManipleOutcome::of_event).ok_or(Fault::NotFound)?)
            })
        })
    }
}

/// In a callback: fills a struct of `size` bytes with the context behind the hit, kill, cast or effect that it
/// was called for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_current_context(
    world: *const ManipleWorld,
    context: *mut ManipleContext,
    size: usize,
) -> i32 {
    unsafe {
        current(world, |_, own| put_sized(context, size, "context", || Ok(ManipleContext::of(own))))
    }
}

/// In a callback: fills `values` with that context's parameters. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_current_params(
    world: *const ManipleWorld,
    values: *mut ManipleValue,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        current(world, |_, context| {
            Array::new(values, capacity, "values")?.give(params_of(context), count)
        })
    }
}

/// Sets whether hits list what each stage did. That takes an allocation for each hit, so at first they do not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_stage_listing(world: *mut ManipleWorld, listed: bool) -> i32 {
    unsafe {
        whole(world, |own| {
            own.world.set_stage_listing(listed);
            Ok(())
        })
    }
}

/// In a listener: fills an array of structs of `size` bytes with the stages of the hit that it was called for.
/// `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_current_stages(
    world: *const ManipleWorld,
    stages: *mut ManipleStage,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        current(world, |event, _| {
            let listed = event
                .and_then(hit_of)
                .ok_or(Fault::NotFound)?
                .stages
                .iter()
                .flat_map(|own| own.iter());
            let flat = listed.map(|stage| ManipleStage {
                place: stage.place,
                effect: id_or_none(stage.effect),
                op: stage.op as u32,
                by: stage.by,
                before: stage.before,
                after: stage.after,
            });
            Array::strided(stages, capacity, size, "stages")?.give(flat, count)
        })
    }
}

/// As `maniple_drain_events`, but it also fills an outcome and a context for each event, at the same place of
/// their arrays. Each array has room for `capacity` structs of the size that follows it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_drain_details(
    world: *mut ManipleWorld,
    events: *mut ManipleEvent,
    event_size: usize,
    outcomes: *mut ManipleOutcome,
    outcome_size: usize,
    contexts: *mut ManipleContext,
    context_size: usize,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let mut events = Array::strided(events, capacity, event_size, "events")?;
            let mut outcomes = Array::strided(outcomes, capacity, outcome_size, "outcomes")?;
            let mut contexts = Array::strided(contexts, capacity, context_size, "contexts")?;
            events.make_room(own.world.logged_events(), count)?;
            for (place, event) in own.world.drain_events().enumerate() {
                events.set(place, ManipleEvent::of(&event));
                outcomes.set(
                    place,
                    ManipleOutcome::of_event(&event).unwrap_or_else(ManipleOutcome::empty),
                );
                contexts.set(place, ManipleContext::of(context_of(&event)));
            }
            Ok(())
        })
    }
}
