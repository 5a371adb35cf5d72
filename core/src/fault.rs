use crate::{AttributeId, DenialId, ParamId, TagId};

macro_rules! faults {
    ($(
        $code:literal $name:literal $variant:ident $({ #[$grows:meta] $field:ident: $id:ty })? $message:literal,
    )+) => {
        /// Why an operation was refused. A refused operation changes nothing, but its rolls stay spent.
        ///
        /// A fault holds ids. [`Error`](crate::Error), which calls return, adds their names. Each
        /// request documents the order in which it looks for faults.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Fault {
            $(
                #[doc = concat!("`", $name, "` (", $code, "): ", $message, ".")]
                $(#[$grows])?
                $variant $({
                    #[doc = concat!("The ", stringify!($field), " at fault.")]
                    $field: $id
                })?,
            )+
        }

        impl Fault {
            /// The permanent number and name of every fault.
            pub const CODES: &'static [(u16, &'static str)] = &[$(($code, $name)),+];

            /// The permanent number, which is never 0.
            pub const fn code(self) -> u16 {
                match self {
                    $(Self::$variant { .. } => $code,)+
                }
            }

            /// The fault with this number, for a host that has no more of it. An id in it names nothing.
            #[doc(hidden)]
            pub const fn from_code(code: u16) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant $({ $field: <$id>::from_bits(u32::MAX) })?),)+
                    _ => None,
                }
            }

            /// The permanent name that traces use.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)+
                }
            }

            pub(crate) const fn message(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $message,)+
                }
            }
        }
    };
}

faults! {
    1 "host_failed" HostFailed "host code failed, and the world must be restored before it can change again",
    2 "recursion_limit" RecursionLimit "too many listener calls are nested",
    3 "world_busy" WorldBusy "the world is in use on another thread, or this callback or replica may not make this call",
    4 "ignored" Ignored "a listener asked for a tick",
    5 "queue_full" QueueFull "the queue is full",
    6 "definition_changed" DefinitionChanged "the definition was replaced or unloaded",
    7 "unknown_id" UnknownId "this world never issued the id",
    8 "not_found" NotFound "there is no such effect instance, projectile, listener, stage function, receiver, binding, checkpoint or recording",
    9 "not_queueable" NotQueueable "this kind of request has no queue",

    10 "stale_target" StaleTarget "the target does not exist, or no longer does",
    11 "stale_source" StaleSource "the source does not exist, or no longer does",
    12 "entity_already_invalid" EntityAlreadyInvalid "the entity was gone before its destruction ran",
    13 "non_finite" NonFinite "an input or a result is not finite",
    14 "out_of_range" OutOfRange "a roll, fraction or time is outside its range",
    15 "source_required" SourceRequired "the definition needs a source entity",
    16 "target_required" TargetRequired "the request lacks the entity or the point that the rule must be aimed at",
    17 "missing_attribute" MissingAttribute { #[non_exhaustive] attribute: AttributeId } "the entity lacks an attribute",
    18 "missing_param" MissingParam { #[non_exhaustive] param: ParamId } "the request lacks a parameter",
    19 "missing_position" MissingPosition "the entity has no position",
    20 "missing_column" MissingColumn "the entity lacks the host column",
    21 "length_mismatch" LengthMismatch "lists that must match have different lengths",

    30 "missing_tag" MissingTag { #[non_exhaustive] tag: TagId } "a required tag is missing",
    31 "blocked_tag" BlockedTag { #[non_exhaustive] tag: TagId } "a blocking tag is held",
    32 "tag_capacity" TagCapacity { #[non_exhaustive] tag: TagId } "the entity has no room for another tag",
    33 "tag_overflow" TagOverflow { #[non_exhaustive] tag: TagId } "a tag's count would pass 65,535",

    40 "self_damage" SelfDamage "the definition forbids damage to the source itself",
    41 "policy_denied" PolicyDenied { #[non_exhaustive] denial: DenialId } "a policy denied the damage",
    42 "target_dead" TargetDead "the target is already dead",
    43 "no_stage_function" NoStageFunction "no host function has the name that a damage stage calls",

    50 "effect_capacity" EffectCapacity "the entity has no room for another effect instance",
    51 "stack_limit" StackLimit "the effect is at its stack limit",
    52 "no_receiver" NoReceiver "the actor is not bound to an entity, and no receiver is registered",
    53 "receiver_rejected" ReceiverRejected "the receiver rejected the effect",
    54 "projectile_capacity" ProjectileCapacity "too many projectiles are in flight",
    55 "immune" Immune { #[non_exhaustive] tag: TagId } "an effect makes the target immune to this class",
    56 "suspended" Suspended "the instance is suspended",

    60 "not_granted" NotGranted "the entity does not have the ability",
    61 "already_granted" AlreadyGranted "the entity already has the ability",
    62 "busy" Busy "the entity is already casting or channelling",
    63 "awaiting_destruction" AwaitingDestruction "the ability's source, or the target of an effect that destroys, waits in the death queue",
    64 "out_of_reach" OutOfReach "the target is beyond the ability's range",
    65 "on_cooldown" OnCooldown "the ability is on cooldown",
    66 "no_charges" NoCharges "the ability has no charges left",
    67 "insufficient" Insufficient { #[non_exhaustive] attribute: AttributeId } "the source cannot pay a cost",
    68 "no_active_ability" NoActiveAbility "the entity is not casting or channelling",
    69 "lifecycle_changed" LifecycleChanged "another lifecycle has replaced the one that the request was queued for",
    70 "not_interruptible" NotInterruptible "the ability cannot be interrupted",
    71 "source_dead" SourceDead "the source is a corpse",
    72 "too_close" TooClose "the target is within the ability's minimum range",
    73 "unmet" Unmet "the ability's `when` does not hold",

    80 "invalid_snapshot" InvalidSnapshot "the snapshot has an unknown name or version, or a bad entry",
    81 "entity_capacity" EntityCapacity "the world has no room for more entities or archetypes",
    82 "duplicate_attribute" DuplicateAttribute { #[non_exhaustive] attribute: AttributeId } "the entity already has an attribute",
    83 "attribute_in_use" AttributeInUse { #[non_exhaustive] attribute: AttributeId } "a modifier or a bound needs an attribute",
    84 "already_bound" AlreadyBound "the actor or the entity is already bound",
    85 "invalid_column" InvalidColumn "a host column or resource is another world's, or cannot have this name or type",

    90 "duplicate_policy" DuplicatePolicy "a policy with this id is already registered",
    91 "too_many_policies" TooManyPolicies "sixteen policies are already registered",
    92 "policy_not_registered" PolicyNotRegistered "no policy with this id is registered",
}

/// Other crates cannot name all the fields of a variant that may grow, so they build it with these.
macro_rules! constructors {
    ($($function:ident: $variant:ident($field:ident: $id:ty),)+) => {
        #[doc(hidden)]
        impl Fault {
            $(
                #[inline(always)]
                pub const fn $function($field: $id) -> Self {
                    Self::$variant { $field }
                }
            )+
        }
    };
}

constructors! {
    missing_attribute: MissingAttribute(attribute: AttributeId),
    missing_param: MissingParam(param: ParamId),
    missing_tag: MissingTag(tag: TagId),
    blocked_tag: BlockedTag(tag: TagId),
    tag_capacity: TagCapacity(tag: TagId),
    tag_overflow: TagOverflow(tag: TagId),
    policy_denied: PolicyDenied(denial: DenialId),
    immune: Immune(tag: TagId),
    insufficient: Insufficient(attribute: AttributeId),
    duplicate_attribute: DuplicateAttribute(attribute: AttributeId),
    attribute_in_use: AttributeInUse(attribute: AttributeId),
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.message())
    }
}

impl std::error::Error for Fault {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_faults_share_a_number_or_a_name() {
        for (place, (code, name)) in Fault::CODES.iter().enumerate() {
            assert!(
                Fault::CODES[..place]
                    .iter()
                    .all(|earlier| earlier.0 != *code && earlier.1 != *name),
                "{name}"
            );
        }
    }
}
