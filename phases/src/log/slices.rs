//! Reading the log a kind at a time.

use super::compact::LoggedPulse;
use super::hits::LoggedHit;
use super::store::Log;

/// The logged events as a slice for each kind, from [`World::logged`](crate::World::logged).
///
/// Each slice is in the order of publication, and nothing is copied or removed. For the order between
/// kinds, the tick of an event, and completions, use [`World::drain_events`](crate::World::drain_events).
#[derive(Clone, Copy)]
pub struct Logged<'a>(pub(crate) &'a Log);

impl<'a> Logged<'a> {
    /// The hits that landed, each with where its target stood.
    #[doc(hidden)]
    #[inline]
    pub fn placed_hits(self) -> impl Iterator<Item = (&'a LoggedHit, Option<[f32; 3]>)> {
        self.0.hits.placed()
    }
}

macro_rules! slice {
    (DamageApplied $($rest:tt)+) => {
        /// The hits that landed.
        #[inline]
        pub fn damage_applied(self) -> &'a [LoggedHit] {
            &self.0.hits.applied
        }
    };
    (EffectPulsed $($rest:tt)+) => {
        /// The pulses, whether they ran or not.
        #[inline]
        pub fn effect_pulsed(self) -> &'a [LoggedPulse] {
            &self.0.pulses[..self.0.kept_pulses]
        }
    };
    (RequestCompleted $($rest:tt)+) => {};
    ($variant:ident $column:ident $name:literal $payload:ident) => {
        #[doc = concat!("The `", $name, "` events.")]
        #[inline]
        pub fn $column(self) -> &'a [maniple_core::$payload] {
            &self.0.columns.$column
        }
    };
}

macro_rules! slices {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        impl<'a> Logged<'a> {
            $(slice!($variant $column $name $payload);)+
        }
    };
}

maniple_core::with_events!(slices);
