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

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
