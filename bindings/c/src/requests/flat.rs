//! Any request as one struct, and its way into the engine's.

use std::sync::Arc;

use maniple::*;

use super::table::*;
use crate::boundary::{Status, bad, check_reserved, entity, failure, handle, items, optional};
use crate::hits::{ManipleHit, given_roll};
use crate::ids::Id;
use crate::numbers::MANIPLE_ERROR_ARGUMENT;
use crate::persist::ManipleSnapshot;
use crate::types::*;

/// A source's power and critical values at one moment, for a hit that lands after it may have changed or gone.
pub struct ManipleCapturedSource(pub Arc<CapturedSource>);

/// An attribute or a parameter, and its value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ManipleValue {
    /// The attribute or parameter.
    pub id: ManipleId,
    /// Its value.
    pub value: f32,
}

/// The parameters of a context.
pub(crate) fn params_of(context: Option<&Context>) -> impl Iterator<Item = ManipleValue> {
    let params = context.into_iter().flat_map(|context| &context.params);
    params.map(|&(param, value)| ManipleValue { id: param.to_c(), value })
}

/// Any request. Set its `size`, its `kind` and the fields that the kind's number lists. 0 is the
/// default of every other field. A field that has a `has_` flag counts if the flag is set or it is not 0.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ManipleRequest {
    /// The size of this struct.
    pub size: u32,
    /// MANIPLE_REQUEST_SPAWN, MANIPLE_REQUEST_DAMAGE and so on.
    pub kind: ManipleRequestKind,
    /// An entity, or 0 for none.
    pub source: ManipleEntity,
    /// An entity, or 0 for none.
    pub target: ManipleEntity,
    /// An effect instance, a flight, an actor other than 0, or a seed.
    pub number: u64,
    /// Any number of yours, such as a weapon, which comes back with the hits and kills that follow.
    pub source_id: u64,
    /// How many counts of a tag to add. Unless `has_count` is set, 0 stands for the default, which is 1.
    pub count: i64,
    /// The definition, attribute or tag.
    pub id: ManipleId,
    /// A MANIPLE_OP_ number.
    pub op: ManipleOp,
    /// The tag that is a hit's type, or 0 for none.
    pub damage_type: ManipleTagId,
    /// An amount of damage, or an attribute's operand.
    pub value: f32,
    /// How much mitigation a hit ignores.
    pub penetration: f32,
    /// The critical roll. The world rolls for a hit that is given none.
    pub roll: f32,
    /// The fraction of a hit that passes the shield.
    pub shield_bypass: f32,
    /// Where to spawn or to move.
    pub position: [f32; 3],
    /// Start values, bases or parameters. It may be null if there are none.
    pub values: *const ManipleValue,
    /// How many.
    pub value_count: usize,
    /// What MANIPLE_REQUEST_RESTORE_STATE restores.
    pub snapshot: *const ManipleSnapshot,
    /// It must be 0.
    pub reserved: usize,
    /// Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
    pub has_roll: u64,
    /// The actor that an effect is aimed at, in place of a `target`, or 0.
    pub actor: u64,
    /// The actor behind the request, or 0. With no `source`, its entity is the source.
    pub source_actor: u64,
    /// Any number of yours about the `impact`, such as a bone or a material.
    pub impact_detail: u64,
    /// What stands for the source of a hit, or null.
    pub captured: *const ManipleCapturedSource,
    /// The point that the request is aimed at.
    pub point: [f32; 3],
    /// The way that it is aimed from its source, in place of a point.
    pub direction: [f32; 3],
    /// Where it came from.
    pub origin: [f32; 3],
    /// Where it struck.
    pub impact: [f32; 3],
    /// The surface normal there.
    pub impact_normal: [f32; 3],
    /// The ability to credit if none of the engine's is behind the hit, or 0.
    pub credited_ability: ManipleAbilityId,
    /// The operand for the seconds that are left on an ability's own cooldown, and until its next charge.
    pub cooldown: f32,
    /// The operand for the seconds that are left on its shared cooldown.
    pub shared_cooldown: f32,
    /// The operand for the charges that are left.
    pub charges: f32,
    /// Set it when you give a `point`, which can be all zeros.
    pub has_point: bool,
    /// Set it when you give a `direction`.
    pub has_direction: bool,
    /// Set it when you give an `origin`.
    pub has_origin: bool,
    /// Set it when you give an `impact`.
    pub has_impact: bool,
    /// Set it when you give a `cooldown`, which can be 0.
    pub has_cooldown: bool,
    /// Set it when you give a `shared_cooldown`.
    pub has_shared_cooldown: bool,
    /// Set it when you give `charges`.
    pub has_charges: bool,
    /// Set it to give a `count` of 0.
    pub has_count: bool,
    /// They must be 0.
    pub reserved_flags: [u8; 4],
}

fn given_vector(vector: [f32; 3], flag: bool) -> Option<[f32; 3]> {
    (flag || vector != [0.0; 3]).then_some(vector)
}

impl ManipleRequest {
    /// The defaults for `kind`.
    pub fn new(kind: u32) -> Self {
        Self { size: size_of::<ManipleRequest>() as u32, kind, ..Self::default() }
    }

    unsafe fn values(&self) -> Status<impl Iterator<Item = (u32, f32)> + Clone> {
        Ok(unsafe { items(self.values, self.value_count, "values") }?
            .iter()
            .map(|given| (given.id, given.value)))
    }

    fn given_impact(&self) -> Option<Impact> {
        let flag = self.has_impact || self.impact_normal != [0.0; 3] || self.impact_detail != 0;
        let point = given_vector(self.impact, flag)?;
        Some(Impact::new(point, self.impact_normal, self.impact_detail))
    }

    /// Its context, unless that is empty.
    unsafe fn context(&self) -> Status<Option<Context>> {
        let mut context = Context::new();
        context.source_actor = (self.source_actor != 0).then_some(ActorId(self.source_actor));
        context.source_id = (self.source_id != 0).then_some(self.source_id);
        context.ability = AbilityId::optional(self.credited_ability);
        context.origin = given_vector(self.origin, self.has_origin);
        context.impact = self.given_impact();
        context.point = given_vector(self.point, self.has_point);
        context.direction = given_vector(self.direction, self.has_direction);
        if context.point.is_some() && context.direction.is_some() {
            return Err(failure(
                MANIPLE_ERROR_ARGUMENT,
                "a request has a `point` or a `direction`, not both",
            ));
        }
        let context = unsafe { self.values() }?
            .fold(context, |context, (id, value)| context.with_param(ParamId::from_c(id), value));
        Ok((context != Context::new()).then_some(context))
    }

    fn check(&self) -> Status {
        check_reserved(self.reserved | usize::from(self.reserved_flags != [0; 4]))?;
        let Some(field) = self.given_options().find(|field| !reads(self.kind, field)) else {
            return Ok(());
        };
        Err(failure(MANIPLE_ERROR_ARGUMENT, format_args!("this kind of request has no `{field}`")))
    }

    /// The fields that it gives, of those that are an error in a kind that does not read them.
    fn given_options(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("point", given_vector(self.point, self.has_point).is_some()),
            ("direction", given_vector(self.direction, self.has_direction).is_some()),
            ("origin", given_vector(self.origin, self.has_origin).is_some()),
            ("impact", self.given_impact().is_some()),
            ("actor", self.actor != 0),
            ("captured", !self.captured.is_null()),
            ("cooldown", self.has_cooldown || self.cooldown != 0.0),
            ("shared_cooldown", self.has_shared_cooldown || self.shared_cooldown != 0.0),
            ("charges", self.has_charges || self.charges != 0.0),
        ];
        options.into_iter().filter_map(|(field, is_given)| is_given.then_some(field))
    }

    /// The request as an activation, whatever its kind.
    pub unsafe fn activation(&self) -> Status<Activate> {
        self.check()?;
        let request = Activate::new(entity(self.source), AbilityId::from_c(self.id));
        let roll = given_roll(self.roll, self.has_roll);
        let request = roll.into_iter().fold(request, Activate::with_crit_roll);
        let request = optional(self.target).into_iter().fold(request, Activate::with_target);
        Ok(unsafe { self.context() }?.into_iter().fold(request, Activate::with_context))
    }

    /// The request as a client's activation, whatever its kind. It refuses what a client cannot send.
    pub unsafe fn action(&self) -> Status<net::Action> {
        self.check()?;
        let mut rest = unsafe { self.context() }?.unwrap_or_default();
        let (point, direction) = (rest.point.take(), rest.direction.take());
        let has_two_aims = self.target != 0 && point.or(direction).is_some();
        if has_two_aims || rest != Context::new() || given_roll(self.roll, self.has_roll).is_some()
        {
            let problem = "a client's activation has one aim at most, and no roll or context";
            return Err(failure(MANIPLE_ERROR_ARGUMENT, problem));
        }
        let action = net::Action::new(entity(self.source), AbilityId::from_c(self.id));
        let action = optional(self.target).into_iter().fold(action, net::Action::with_target);
        let action = point.into_iter().fold(action, net::Action::with_point);
        Ok(direction.into_iter().fold(action, net::Action::with_direction))
    }

    /// The request as a spawn, whatever its kind.
    pub unsafe fn spawn(&self) -> Status<Spawn> {
        self.check()?;
        let spawn = Spawn::new(TemplateId::from_c(self.id)).with_position(self.position);
        Ok(unsafe { self.values() }?
            .fold(spawn, |spawn, (id, value)| spawn.with_attribute(AttributeId::from_c(id), value)))
    }

    /// The request as the engine takes it.
    pub unsafe fn command(&self, view: &View) -> Status<Command> {
        self.check()?;
        let Self { id, number, value, roll, has_roll, .. } = *self;
        let crit_roll = given_roll(roll, has_roll).into_iter();
        let (source, target, values) =
            (entity(self.source), entity(self.target), unsafe { self.values() }?);
        let (attribute, ability) = (AttributeId::from_c(id), AbilityId::from_c(id));
        let params = values.clone().map(|(id, value)| (ParamId::from_c(id), value));
        let context = || unsafe { self.context() };
        // No instance or flight has the number 0, nor the largest.
        let counted = if number == 0 { u64::MAX } else { number };
        let flight = || FlightId::new(counted).ok_or(Fault::NotFound);
        Ok(match self.kind {
            MANIPLE_REQUEST_SPAWN => unsafe { self.spawn() }?.into(),
            MANIPLE_REQUEST_DESTROY => Destroy::new(target).into(),
            MANIPLE_REQUEST_SET_POSITION => SetPosition::new(target, self.position).into(),
            MANIPLE_REQUEST_ADD_ATTRIBUTE => AddAttribute::new(target, attribute, value).into(),
            MANIPLE_REQUEST_REMOVE_ATTRIBUTE => RemoveAttribute::new(target, attribute).into(),
            // In an event, the actor 0 is none.
            MANIPLE_REQUEST_BIND_ACTOR if number == 0 => return Err(bad("number")),
            MANIPLE_REQUEST_BIND_ACTOR => BindActor::new(ActorId(number), target).into(),
            MANIPLE_REQUEST_UNBIND_ACTOR => UnbindActor::new(ActorId(number)).into(),
            MANIPLE_REQUEST_CHANGE_ATTRIBUTE => ChangeAttribute::new(
                target,
                attribute,
                *ChangeOp::ALL.get(self.op as usize).ok_or_else(|| bad("op"))?,
                value,
            )
            .into(),
            MANIPLE_REQUEST_CHANGE_TAG => {
                let count = if self.count == 0 && !self.has_count { 1 } else { self.count };
                ChangeTag::new(target, TagId::from_c(id), count).into()
            }
            MANIPLE_REQUEST_APPLY_EFFECT => {
                let request = match self.actor {
                    0 => ApplyEffect::new(EffectId::from_c(id), target),
                    _ if self.target != 0 => {
                        return Err(failure(
                            MANIPLE_ERROR_ARGUMENT,
                            "an effect has a `target` or an `actor`, not both",
                        ));
                    }
                    actor => ApplyEffect::to_actor(EffectId::from_c(id), ActorId(actor)),
                };
                let request = crit_roll.fold(request, ApplyEffect::with_crit_roll);
                let request =
                    optional(self.source).into_iter().fold(request, ApplyEffect::with_source);
                context()?.into_iter().fold(request, ApplyEffect::with_context).into()
            }
            MANIPLE_REQUEST_REMOVE_EFFECT => {
                let instance = InstanceId::new(counted).ok_or(Fault::NotFound)?;
                match self.target {
                    0 => RemoveEffect::by_id(instance).into(),
                    _ => RemoveEffect::new(EffectHandle::new(target, instance)).into(),
                }
            }
            MANIPLE_REQUEST_DAMAGE => {
                let Self { source, target, penetration, shield_bypass, damage_type, .. } = *self;
                let hit = ManipleHit {
                    source,
                    target,
                    definition: id,
                    amount: value,
                    penetration,
                    roll,
                    has_roll,
                    shield_bypass,
                    damage_type,
                }
                .request();
                let captured = unsafe { self.captured.as_ref() }.map(|captured| captured.0.clone());
                let hit = captured.into_iter().fold(hit, Damage::with_captured_source);
                context()?.into_iter().fold(hit, Damage::with_context).into()
            }
            MANIPLE_REQUEST_LAUNCH => {
                let request = crit_roll.fold(
                    Launch::new(ProjectileId::from_c(id), source, target),
                    Launch::with_crit_roll,
                );
                context()?.into_iter().fold(request, Launch::with_context).into()
            }
            MANIPLE_REQUEST_REPORT_IMPACT => {
                let report = ReportImpact::new(flight()?, target);
                self.given_impact().into_iter().fold(report, ReportImpact::with_impact).into()
            }
            MANIPLE_REQUEST_CANCEL_FLIGHT => CancelFlight::new(flight()?).into(),
            MANIPLE_REQUEST_GRANT => params
                .fold(Grant::new(source, ability), |grant, (id, value)| grant.with_param(id, value))
                .into(),
            MANIPLE_REQUEST_REVOKE => Revoke::new(source, ability).into(),
            MANIPLE_REQUEST_ACTIVATE => unsafe { self.activation() }?.into(),
            MANIPLE_REQUEST_CHANGE_ABILITY => {
                let op = *AbilityOp::ALL.get(self.op as usize).ok_or_else(|| bad("op"))?;
                let given =
                    |operand: f32, flag| (flag || operand != 0.0).then_some(operand).into_iter();
                let change = ChangeAbility::new(source, ability, op);
                let change = given(self.cooldown, self.has_cooldown)
                    .fold(change, ChangeAbility::with_cooldown);
                let change = given(self.shared_cooldown, self.has_shared_cooldown)
                    .fold(change, ChangeAbility::with_shared_cooldown);
                let change =
                    given(self.charges, self.has_charges).fold(change, ChangeAbility::with_charges);
                params.fold(change, |change, (id, value)| change.with_param(id, value)).into()
            }
            MANIPLE_REQUEST_CANCEL => Cancel::new(source).into(),
            MANIPLE_REQUEST_INTERRUPT => Interrupt::new(source).into(),
            MANIPLE_REQUEST_RESTORE_STATE => {
                RestoreState::new(target, unsafe { handle(self.snapshot, "snapshot") }?.0.clone())
                    .into()
            }
            MANIPLE_REQUEST_RESTORE_ATTRIBUTES => {
                let named = |bases: AttributeSnapshot, (id, value)| {
                    bases.with_value(view.definitions().name(AttributeId::from_c(id)), value)
                };
                RestoreAttributes::new(target, values.fold(AttributeSnapshot::new(), named)).into()
            }
            MANIPLE_REQUEST_SET_SEED => SetSeed::new(number).into(),
            _ => return Err(bad("kind")),
        })
    }
}
