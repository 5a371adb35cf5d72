use std::marker::PhantomData;

/// Where a version of the kind with the id `I` lies. The state holds this in place of an id, in half the
/// room. A version keeps its index for as long as any state holds it, and the rules then give its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct VersionIndex<I>(u16, PhantomData<I>);

impl<I> VersionIndex<I> {
    /// The index with this number.
    #[inline(always)]
    pub const fn new(number: u16) -> Self {
        Self(number, PhantomData)
    }

    /// Its number.
    #[inline(always)]
    pub const fn number(self) -> u16 {
        self.0
    }
}
