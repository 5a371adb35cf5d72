use std::collections::BTreeMap;

use super::{Archive, Kind};
use crate::Definitions;
use crate::canonical::Form;

impl Definitions {
    /// A hash of the rules: the limits, tags, attributes and tables, and the current version of every
    /// definition. Peers compare it to learn that they play the same game.
    ///
    /// It does not depend on the order of definitions, on the ASCII case of names, on whether a default
    /// is spelled out, or on what was replaced or unloaded. It is no defence against cheating.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| self.work_out_fingerprint())
    }

    fn work_out_fingerprint(&self) -> u64 {
        let named = |((kind, _), (name, digest))| Form::of(&(kind, name, digest)).digest();
        let mut digests = Vec::from_iter(Archive(self).digests().into_iter().map(named));
        digests.push(Form::of(self.limits()).digest());
        digests.sort_unstable();
        Form::of(&digests).digest()
    }
}

impl<'a> Archive<'a> {
    /// The name and the hash of all that is loaded, by its kind and its name in lower case.
    pub(super) fn digests(self) -> BTreeMap<(&'static str, String), (&'a str, u64)> {
        let mut digests = BTreeMap::new();
        let mut add = |kind, name: &'a str, digest| {
            digests.insert((kind, name.to_ascii_lowercase()), (name, digest));
        };
        for &kind in [Kind::Attribute, Kind::Tag].iter().chain(Kind::VERSIONED) {
            for (place, name) in self.loaded_names(kind) {
                let digest = match kind {
                    Kind::Attribute => {
                        Some(Form::of(&self.0.rules().authored_attributes[place as usize]).digest())
                    }
                    _ => self.current(kind, place).and_then(|version| self.digest(kind, version)),
                };
                add(kind.name(), name, digest.unwrap_or(0));
            }
        }
        self.tables().for_each(|(name, table)| add("table", name, Form::of(table).digest()));
        digests
    }
}
