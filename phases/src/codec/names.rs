//! The numberings that stored bytes refer to.

use maniple_core::archive::Kind;

/// One of a world's numberings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// The names of one kind of definition.
    Name(Kind),
    /// Its versions, current and retired.
    Version(Kind),
    Column,
}

impl Space {
    pub const COUNT: usize = 1 + 2 * Kind::ALL.len();

    #[inline(always)]
    pub fn index(self) -> usize {
        match self {
            Self::Column => 0,
            Self::Name(kind) => 1 + 2 * kind as usize,
            Self::Version(kind) => 2 + 2 * kind as usize,
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = Kind::ALL.iter().flat_map(|&kind| [Self::Name(kind), Self::Version(kind)]);
        [Self::Column].into_iter().chain(kinds)
    }
}

/// A host column's number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnNumber(pub u16);
