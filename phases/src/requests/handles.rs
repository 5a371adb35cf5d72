//! The host's handles to its own data.

use std::marker::PhantomData;

macro_rules! handles {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        pub struct $type<T>(pub(crate) u16, pub(crate) PhantomData<fn() -> T>);

        impl<T> Clone for $type<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $type<T> {}

        impl<T> std::fmt::Debug for $type<T> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($type)).field(&self.0).finish()
            }
        }
    )+};
}

handles! {
    /// A value of the host's that each entity may have, from
    /// [`World::register_column`](crate::World::register_column). It belongs to that world.
    Column,
    /// One value of the host's, from [`World::register_resource`](crate::World::register_resource).
    /// It belongs to that world.
    Resource,
}
