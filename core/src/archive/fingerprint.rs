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
        let (archive, rules) = (Archive(self), self.rules());
        let named = |kind: &str, name: &str, digest: u64| Form::of(&(kind, name, digest)).digest();
        let mut digests = vec![Form::of(&rules.limits).digest()];
        for &kind in [Kind::Attribute, Kind::Tag].iter().chain(Kind::VERSIONED) {
            digests.extend((0..archive.name_count(kind)).filter_map(|place| {
                let digest = match kind {
                    Kind::Tag => 0,
                    Kind::Attribute => {
                        Form::of(&rules.authored_attributes[place as usize]).digest()
                    }
                    _ => archive.digest(kind, archive.current(kind, place)?)?,
                };
                Some(named(kind.name(), archive.name(kind, place)?, digest))
            }));
        }
        let tables = archive.tables();
        digests.extend(tables.map(|(name, table)| named("table", name, Form::of(table).digest())));
        digests.sort_unstable();
        Form::of(&digests).digest()
    }
}
