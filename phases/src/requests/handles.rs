//! The host's handles to its own data.

use maniple_core::Entity;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

/// Tells a world from the others of its process. It is never stored or hashed, and only decides
/// whether a handle is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorldId(u32);

impl WorldId {
    /// Two worlds can be made by the same calls, so only a count outside both can tell them apart.
    pub fn unique() -> Self {
        static ISSUED: AtomicU32 = AtomicU32::new(0);
        Self(ISSUED.fetch_add(1, Ordering::Relaxed))
    }
}

/// A handle to a column or a resource, without its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle {
    /// Its place in the order of registration.
    pub(crate) place: u16,
    /// Its [`key_of`]. After a restore, its place can be another's.
    pub(crate) key: u64,
}

/// A hash of a column's or resource's name and size, with the world that registered it above.
pub(crate) fn key_of(digest: u32, world: WorldId) -> u64 {
    u64::from(world.0) << u32::BITS | u64::from(digest)
}

/// It leaves out the world, which differs from run to run.
impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(formatter)
    }
}

macro_rules! handles {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        pub struct $type<T: ?Sized>(pub(crate) Handle, pub(crate) PhantomData<fn(&T)>);

        impl<T: ?Sized> $type<T> {
            /// The same handle for values of another type. Each use checks the size.
            #[inline]
            pub(crate) fn cast<U: ?Sized>(self) -> $type<U> {
                $type(self.0, PhantomData)
            }
        }

        /// For hosts in other languages, whose values are bytes.
        #[doc(hidden)]
        impl $type<[u8]> {
            pub fn from_parts(place: u16, key: u64) -> Self {
                Self(Handle { place, key }, PhantomData)
            }

            pub fn to_parts(self) -> (u16, u64) {
                (self.0.place, self.0.key)
            }
        }

        impl<T: ?Sized> Clone for $type<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: ?Sized> Copy for $type<T> {}

        impl<T: ?Sized> fmt::Debug for $type<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_tuple(stringify!($type)).field(&self.0).finish()
            }
        }
    )+};
}

handles! {
    /// A value of the host's that each entity may have, from
    /// [`World::register_column`](crate::World::register_column). It belongs to that world. Another
    /// refuses it, unless it got the column from a save, a replay or a checkpoint.
    Column,
    /// One value of the host's, from [`World::register_resource`](crate::World::register_resource).
    /// It belongs to that world, as a [`Column`] does.
    Resource,
}

pub(crate) const NOBODY: Entity = Entity::NOBODY;
