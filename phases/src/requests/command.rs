//! Enums of requests.

use super::abilities::{Activate, Cancel, ChangeAbility, Grant, Interrupt, Revoke};
use super::damage::Damage;
use super::effects::{ApplyEffect, RemoveEffect};
use super::entities::{
    AddAttribute, BindActor, ChangeAttribute, ChangeTag, Destroy, RemoveAttribute, SetPosition,
    Spawn, UnbindActor,
};
use super::handles::Handle;
use super::projectiles::{CancelFlight, Launch, ReportImpact};
use super::seed::SetSeed;
use super::snapshots::{RestoreAttributes, RestoreState};

/// Gives a request as a replay holds it.
pub trait ToCommand {
    fn to_command(&self) -> Command;

    /// The host's handles in the request, which a replay does not hold.
    #[inline]
    fn handles(&self) -> &[Handle] {
        &[]
    }
}

impl<R: ToCommand> ToCommand for &R {
    fn to_command(&self) -> Command {
        R::to_command(self)
    }

    #[inline]
    fn handles(&self) -> &[Handle] {
        R::handles(self)
    }
}

/// Calls `$callback!` with each enum of requests.
macro_rules! with_request_enums {
    ($callback:ident) => {
        $callback! {
            /// Any request, for hosts that keep or pass on requests of several kinds. Make one with
            /// `into`.
            ///
            /// Queueing a kind that has no queue fails with `not_queueable`.
            Command {
                Spawn, Destroy, SetPosition, AddAttribute, RemoveAttribute, BindActor, UnbindActor,
                ChangeAttribute, ChangeTag, ApplyEffect, RemoveEffect, Damage, Launch, ReportImpact,
                CancelFlight, Grant, Revoke, Activate, Cancel, Interrupt, RestoreState,
                RestoreAttributes, SetSeed, ChangeAbility,
            }
        }
        $callback! {
            /// What the persistent effect queue holds.
            PersistentRequest { ApplyEffect, RemoveEffect }
        }
        $callback! {
            /// What the ability queue holds.
            AbilityRequest { Activate, Grant, Revoke, Cancel, Interrupt, ChangeAbility }
        }
    };
}

pub(crate) use with_request_enums;

macro_rules! declare {
    ($(#[$meta:meta])* $type:ident { $($request:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $type {
            $(
                #[doc = concat!("See [`", stringify!($request), "`].")]
                $request($request),
            )+
        }

        impl $type {
            /// The name of each kind of request, so that a binding can show that it has them all.
            #[doc(hidden)]
            #[allow(dead_code)]
            pub const KINDS: &[&str] = &[$(stringify!($request)),+];
        }

        $(impl From<$request> for $type {
            #[inline]
            fn from(request: $request) -> Self {
                Self::$request(request)
            }
        })+

        impl ToCommand for $type {
            fn to_command(&self) -> Command {
                match self {
                    $(Self::$request(request) => request.to_command(),)+
                }
            }

            #[inline]
            fn handles(&self) -> &[Handle] {
                match self {
                    $(Self::$request(request) => request.handles(),)+
                }
            }
        }
    };
}

with_request_enums!(declare);
