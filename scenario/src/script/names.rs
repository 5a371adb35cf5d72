use std::collections::HashMap;

/// The place of a name in its [`NameTable`].
pub(crate) type NameSlot = usize;

/// The first place at which a script names an entity.
#[derive(Debug)]
pub(crate) struct Mention {
    pub name: String,
    pub path: Vec<String>,
}

/// The names that a script refers to, whatever their ASCII case. A run remembers only these, so a
/// spawn of millions takes no memory for names.
#[derive(Debug, Default)]
pub(crate) struct NameTable(HashMap<String, NameSlot>);

impl NameTable {
    pub fn intern(&mut self, name: &str) -> NameSlot {
        let next = self.0.len();
        *self.0.entry(name.to_ascii_lowercase()).or_insert(next)
    }

    pub fn find(&self, name: &str) -> Option<NameSlot> {
        self.0.get(&name.to_ascii_lowercase()).copied()
    }

    /// The slots of `GROUP[0]`, `GROUP[1]` and so on, each with its index, in no order.
    pub fn members(&self, group: &str) -> impl Iterator<Item = (u32, NameSlot)> {
        self.0.iter().filter_map(move |(name, &slot)| {
            let (own, index) = as_member(name)?;
            own.eq_ignore_ascii_case(group).then_some((index, slot))
        })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// The group and the index in a name such as `pack[2]`.
pub(super) fn as_member(name: &str) -> Option<(&str, u32)> {
    let (group, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    let index: u32 = digits.parse().ok()?;
    (index.to_string() == digits).then_some((group, index))
}
