//! What a column is for, and what its cells hold.

/// What a column's cells go into.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose<'a> {
    Abilities,
    Tags {
        parent: Option<&'a str>,
    },
    Dice {
        ability: &'a str,
        name: &'a str,
    },
    Param {
        ability: &'a str,
        name: &'a str,
    },
    Attribute(&'a str),
    /// What a computed column reads, or comes to.
    Operand,
}

impl Purpose<'_> {
    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::Abilities | Self::Tags { .. })
    }

    pub(super) fn is_numeric(self) -> bool {
        matches!(self, Self::Param { .. } | Self::Attribute(_) | Self::Operand)
    }
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Empty,
    Number(f32),
    Dice([f32; 3]),
    List(Vec<String>),
    /// Whether the unit has the column's own tag.
    Flag(bool),
}

impl Content {
    /// A total order among the cells of one column.
    pub(crate) fn sort_key(&self) -> Option<([u32; 3], &[String])> {
        match self {
            Self::Empty => None,
            Self::Number(number) => Some(([number.to_bits(); 3], &[])),
            Self::Dice(parts) => Some((parts.map(f32::to_bits), &[])),
            Self::Flag(is_set) => Some(([u32::from(*is_set); 3], &[])),
            Self::List(names) => Some(([0; 3], names)),
        }
    }
}
