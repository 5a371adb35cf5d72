//! Requests about abilities.

use std::sync::Arc;

use maniple_core::formula::damage::NO_ROLL;
use maniple_core::{AbilityId, AbilityOp, Context, Entity, LifecycleId, ParamId};

use super::builders::{aimed, roll_and_context};

/// Activates an ability: starts its cast or, without one, commits it.
///
/// The commit spends a charge, starts the cooldowns, pays the costs and applies the effects, all or
/// nothing. A failure publishes only `ability_failed`.
///
/// Faults: `definition_changed`, `stale_source`, `not_granted`, `busy`, `awaiting_destruction`,
/// `target_required`, `stale_target`, `non_finite`, `out_of_range` (the roll), `missing_tag` and
/// `blocked_tag` (the source's, then the target's), `missing_position`, `out_of_reach`, `too_close`,
/// `unmet`, `on_cooldown`,
/// `no_charges`, `missing_attribute` and `insufficient` for each cost, and those of its effects.
#[derive(Clone, Debug, PartialEq)]
pub struct Activate {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) target: Option<Entity>,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl Activate {
    /// Has `source` activate `ability`, with no target.
    #[inline]
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability, target: None, crit_roll: NO_ROLL, context: None }
    }

    /// Sets the target.
    #[must_use]
    #[inline]
    pub fn with_target(self, target: Entity) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Aims it at a point, for an ability whose `aim` allows that.
    #[must_use]
    pub fn with_point(self, point: [f32; 3]) -> Self {
        Self { context: aimed(self.context, Some(point), None), ..self }
    }

    /// Aims it at the point that is the ability's `range` from the source in this direction. With no
    /// range, the direction's own length counts.
    #[must_use]
    pub fn with_direction(self, direction: [f32; 3]) -> Self {
        Self { context: aimed(self.context, None, Some(direction)), ..self }
    }
}

roll_and_context!(Activate, crit_roll, context);

/// Gives an entity an ability, ready and with full charges. The grant outlasts replacement of the
/// definition.
///
/// Faults: `definition_changed`, `stale_source`, `already_granted`, and `unknown_id` or `non_finite`
/// for a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) params: Option<Arc<Context>>,
}

impl Grant {
    /// Grants `ability` to `source`.
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability, params: None }
    }

    /// Sets a parameter that every activation of this grant has, unless it brings its own.
    #[must_use]
    pub fn with_param(self, param: ParamId, value: f32) -> Self {
        let params = Arc::unwrap_or_clone(self.params.unwrap_or_default()).with_param(param, value);
        Self { params: Some(Arc::new(params)), ..self }
    }
}

/// Takes an ability from an entity, with its own cooldown, charges and parameters, and ends its
/// lifecycle if one is active. Shared cooldowns stay.
///
/// Faults: `definition_changed`, `stale_source`, `not_granted`.
#[derive(Clone, Debug, PartialEq)]
pub struct Revoke {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
}

impl Revoke {
    /// Takes `ability` from `source`.
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability }
    }
}

/// Changes the cooldown that runs, the charges that are left or the parameters of one grant.
///
/// Faults: `definition_changed`, `stale_source`, `not_granted`, `unknown_id`, `non_finite`.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeAbility {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) op: AbilityOp,
    pub(crate) operands: Arc<Operands>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Operands {
    pub cooldown: Option<f32>,
    pub shared_cooldown: Option<f32>,
    pub charges: Option<f32>,
    pub params: Vec<(ParamId, f32)>,
}

impl ChangeAbility {
    /// Changes `source`'s grant of `ability` by `op`, with the operands that are then set.
    pub fn new(source: Entity, ability: AbilityId, op: AbilityOp) -> Self {
        Self { source, ability, op, operands: Arc::default() }
    }

    fn with(mut self, set: impl FnOnce(&mut Operands)) -> Self {
        set(Arc::make_mut(&mut self.operands));
        self
    }

    /// Sets the operand for the seconds that are left on its own cooldown, and until its next charge.
    #[must_use]
    pub fn with_cooldown(self, operand: f32) -> Self {
        self.with(|operands| operands.cooldown = Some(operand))
    }

    /// Sets the operand for the seconds that are left on its shared cooldown.
    #[must_use]
    pub fn with_shared_cooldown(self, operand: f32) -> Self {
        self.with(|operands| operands.shared_cooldown = Some(operand))
    }

    /// Sets the operand for the charges that are left.
    #[must_use]
    pub fn with_charges(self, operand: f32) -> Self {
        self.with(|operands| operands.charges = Some(operand))
    }

    /// Adds an operand for a parameter. One that the grant lacks counts as 0.
    #[must_use]
    pub fn with_param(self, param: ParamId, operand: f32) -> Self {
        self.with(|operands| operands.params.push((param, operand)))
    }
}

macro_rules! stop_requests {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        ///
        /// Queueing it notes which lifecycle is active, and is refused with the first two faults.
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            pub(crate) source: Entity,
            /// The lifecycle that was active as the request was queued.
            pub(crate) expected: Option<LifecycleId>,
        }

        impl $type {
            /// Ends the active lifecycle of `source`.
            pub fn new(source: Entity) -> Self {
                Self { source, expected: None }
            }
        }
    )+};
}

stop_requests! {
    /// Ends an entity's cast or channel at its own wish. A cast has paid nothing, and a channel gets
    /// nothing back.
    ///
    /// Faults: `stale_source`, `no_active_ability`, `lifecycle_changed` (only if queued).
    Cancel,
    /// Ends an entity's cast or channel against its wish.
    ///
    /// Faults: `stale_source`, `no_active_ability`, `lifecycle_changed` (only if queued),
    /// `not_interruptible`.
    Interrupt,
}
