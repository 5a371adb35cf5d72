//! Definitions by kind and number, for saves and replays, which treat all kinds alike.

mod fingerprint;
mod stored;

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::stored::{Stored, migrate_limits};
use crate::canonical::Form;
use crate::definition_error::{At, Checked, require};
pub use crate::kind::Kind;
use crate::names::Names;
use crate::registry::Shelf;
use crate::rules::{AbilityRule, DamageRule, EffectRule, ProjectileRule, Rules, TemplateRule};
use crate::{AttributeDefinition, DefinitionProblem, Definitions, NameSlot, TableDefinition};

macro_rules! shelves {
    ($($kind:ident $rule:ident in $registry:ident,)+) => {
        impl Kind {
            /// The kinds that have versions.
            pub const VERSIONED: &[Self] = &[$(Self::$kind),+];
        }

        impl Rules {
            fn shelf(&self, kind: Kind) -> Option<&dyn Shelf> {
                match kind {
                    $(Kind::$kind => Some(&self.$registry),)+
                    _ => None,
                }
            }

            fn shelf_mut(&mut self, kind: Kind) -> Checked<&mut dyn Shelf> {
                self.forget_lives();
                match kind {
                    $(Kind::$kind => Ok(&mut self.$registry),)+
                    _ => Err(DefinitionProblem::invalid("this kind has no versions").into()),
                }
            }

            /// Makes `text` the current version of `name`. It may name what is unloaded.
            fn push_text(&mut self, kind: Kind, name: &str, text: &str) -> Checked<u32> {
                let reveal = |rules: &mut Self, revealed| {
                    $(rules.$registry.reveal_unloaded(revealed);)+
                };
                match kind {
                    $(Kind::$kind => {
                        let authored = parse(text)?;
                        reveal(self, true);
                        let rule = $rule::compile(&authored, self);
                        reveal(self, false);
                        self.$registry.push(name, authored, rule?)
                    })+
                    _ => Err(DefinitionProblem::invalid("this kind has no versions").into()),
                }
            }
        }

        fn form_of_text(kind: Kind, text: &str) -> Checked<Form> {
            match kind {
                $(Kind::$kind => form_as(text, $rule::compile),)+
                _ => Err(DefinitionProblem::invalid("this kind has no versions").into()),
            }
        }
    };
}

shelves! {
    Damage DamageRule in damage,
    Projectile ProjectileRule in projectiles,
    Effect EffectRule in effects,
    Ability AbilityRule in abilities,
    Template TemplateRule in templates,
}

fn parse<T: DeserializeOwned>(text: &str) -> Checked<T> {
    serde_json::from_str(text).map_err(|error| DefinitionProblem::invalid(error.to_string()).into())
}

/// The compiler only says which type `text` holds.
fn form_as<T: DeserializeOwned + Serialize, Rule>(
    text: &str,
    _: fn(&T, &mut Rules) -> Rule,
) -> Checked<Form> {
    Ok(Form::of(&parse::<T>(text)?))
}

/// Reads definitions of any kind. A *place* numbers the names of a kind, and a *version* its ids.
#[derive(Clone, Copy)]
pub struct Archive<'a>(pub &'a Definitions);

impl<'a> Archive<'a> {
    fn names(self, kind: Kind) -> &'a Names {
        let rules = &self.0.rules;
        match (kind, rules.shelf(kind)) {
            (_, Some(shelf)) => shelf.names(),
            (Kind::Tag, _) => &rules.tags.names,
            (Kind::Param, _) => &rules.params,
            (Kind::Group, _) => &rules.groups,
            _ => &rules.attribute_names,
        }
    }

    /// How many names there are, loaded or not.
    pub fn name_count(self, kind: Kind) -> u32 {
        self.names(kind).len() as u32
    }

    /// The name at `place`.
    pub fn name(self, kind: Kind, place: u32) -> Option<&'a str> {
        self.names(kind).name(place).map(|name| &**name)
    }

    /// The place of `name`, loaded or not.
    pub fn place(self, kind: Kind, name: &str) -> Option<u32> {
        self.names(kind).get(name)
    }

    /// How many versions there are, current or retired.
    pub fn version_count(self, kind: Kind) -> u32 {
        self.0.rules.shelf(kind).map_or(0, Shelf::version_count)
    }

    /// The place of the name that `version` has.
    pub fn place_of(self, kind: Kind, version: u32) -> Option<u32> {
        Some(self.0.rules.shelf(kind)?.slot_of(version)?.0.into())
    }

    /// The current version of the name at `place`.
    pub fn current(self, kind: Kind, place: u32) -> Option<u32> {
        self.0.rules.shelf(kind)?.current_in(NameSlot(place.try_into().ok()?))
    }

    /// A version as it was written, in JSON.
    pub fn text(self, kind: Kind, version: u32) -> Option<String> {
        self.0.rules.shelf(kind)?.text(version)
    }

    /// The hash of a version's canonical form.
    pub fn digest(self, kind: Kind, version: u32) -> Option<u64> {
        self.0.rules.shelf(kind)?.digest(version)
    }

    fn form(self, kind: Kind, version: u32) -> Option<Form> {
        self.0.rules.shelf(kind)?.form(version)
    }

    /// The tables, in the order in which they were defined.
    pub fn tables(self) -> impl Iterator<Item = (&'a str, &'a TableDefinition)> {
        let rules = &self.0.rules;
        (0..)
            .map_while(|place| rules.table_names.name(place))
            .map(|name| &**name)
            .zip(rules.tables.iter().map(|table| &**table))
    }

    fn changed(self, kind: Kind) -> &'a [NameSlot] {
        self.0.rules.shelf(kind).map_or(&[], Shelf::changed)
    }

    /// How far these definitions have come.
    pub fn mark(self) -> Mark {
        let counts =
            |kind| (self.name_count(kind), self.version_count(kind), self.changed(kind).len());
        Mark {
            tables: self.0.rules.tables.len(),
            kinds: std::array::from_fn(|at| counts(Kind::ALL[at])),
        }
    }

    /// What turns these definitions as they were at `earlier` into them, with the same ids.
    pub fn changes_since(self, earlier: &Mark) -> Changes {
        let (mut changes, rules) = (Changes::default(), &self.0.rules);
        changes.tables.extend((earlier.tables..rules.tables.len()).filter_map(|place| {
            Some((
                rules.table_names.name(place as u32)?.to_string(),
                (*rules.tables[place]).clone(),
            ))
        }));
        let name = |kind, place| self.name(kind, place).unwrap_or_default().to_owned();
        for (&kind, (names, versions, changed)) in Kind::ALL.iter().zip(earlier.kinds) {
            for place in names..self.name_count(kind) {
                match kind {
                    Kind::Attribute => changes.attributes.push((
                        name(kind, place),
                        self.0.rules.authored_attributes[place as usize].clone(),
                    )),
                    _ => changes.names.push((kind, name(kind, place))),
                }
            }
            let versions = versions..self.version_count(kind);
            changes.versions.extend(versions.filter_map(|version| {
                Some((kind, name(kind, self.place_of(kind, version)?), self.text(kind, version)?))
            }));
            let places = self.changed(kind)[changed..].iter().map(|slot| u32::from(slot.0));
            let places = BTreeSet::from_iter(places).into_iter();
            changes.current.extend(places.map(|at| (kind, at, self.current(kind, at))));
        }
        changes
    }
}

/// A moment in the life of one set of definitions. The default is before the first.
#[derive(Debug, Default)]
pub struct Mark {
    tables: usize,
    /// For each kind, the counts of names, of versions and of changes to which are current.
    kinds: [(u32, u32, usize); Kind::ALL.len()],
}

/// The difference between two states of one set of definitions.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    attributes: Vec<(String, AttributeDefinition)>,
    tables: Vec<(String, TableDefinition)>,
    names: Vec<(Kind, String)>,
    /// The name and text of each new version.
    versions: Vec<(Kind, String, String)>,
    /// The place and current version of each name for which that changed.
    current: Vec<(Kind, u32, Option<u32>)>,
}

impl Changes {
    /// The kind and JSON of each new version, in the order in which they were added.
    pub fn texts(&self) -> impl Iterator<Item = (Kind, &str)> {
        self.versions.iter().map(|(kind, _, text)| (*kind, &**text))
    }

    /// Whether nothing has changed.
    pub fn is_empty(&self) -> bool {
        let Self { attributes, tables, names, versions, current } = self;
        attributes.len() + tables.len() + names.len() + versions.len() + current.len() == 0
    }

    /// Rewrites the versions from a file of `format`, so that they keep the settings that they had. One
    /// that is [unedited](Stored::is_unedited_in) in `today` takes today's defaults instead.
    ///
    /// # Errors
    /// A version is no definition.
    pub fn migrate(&mut self, format: u32, today: Option<&Definitions>) -> Checked<()> {
        for (kind, name, text) in &mut self.versions {
            let stored = Stored::read(*kind, text, format)?;
            let unedited = today.map(Archive).and_then(|today| {
                let current = today.current(*kind, today.place(*kind, name)?)?;
                today.text(*kind, current).filter(|_| stored.is_unedited_in(today, current))
            });
            *text = unedited.unwrap_or(stored.text);
        }
        Ok(())
    }

    /// Makes the changes. After an error, `definitions` is sound but half changed.
    ///
    /// # Errors
    /// They are not changes to these definitions.
    pub fn apply(self, definitions: &mut Definitions) -> Checked<()> {
        for (name, attribute) in self.attributes {
            definitions.define(&name, attribute)?;
        }
        for (name, table) in self.tables {
            definitions.define_table(&name, table)?;
        }
        for (kind, name) in self.names {
            reserve(definitions, kind, &name)?;
        }
        for (kind, name, text) in self.versions {
            add_retired(definitions, kind, &name, &text)?;
        }
        for (kind, place, version) in self.current {
            let archive = Archive(definitions);
            let own = version.is_none_or(|version| archive.place_of(kind, version) == Some(place));
            require(own && place < archive.name_count(kind), "the name has no such version")?;
            definitions.rules.shelf_mut(kind)?.set_current(NameSlot(place as u16), version);
        }
        Ok(())
    }
}

/// The place of `name`, which is added with no definition if it is new.
///
/// # Errors
/// It is no valid name, or is an attribute's, which needs a definition.
pub fn reserve(definitions: &mut Definitions, kind: Kind, name: &str) -> Checked<u32> {
    let rules = &mut definitions.rules;
    match kind {
        Kind::Attribute => rules.attribute_names.find(name),
        Kind::Tag => rules.declare_tag(name).map(|tag| tag.to_bits()),
        Kind::Param => rules.params.intern(name),
        Kind::Group => rules.groups.intern(name),
        _ => Ok(rules.shelf_mut(kind)?.reserve(name)?.0.into()),
    }
}

/// Adds `text` as a retired version of `name`, and returns that version.
///
/// # Errors
/// It is no valid definition, or names something that was never defined.
pub fn add_retired(
    definitions: &mut Definitions,
    kind: Kind,
    name: &str,
    text: &str,
) -> Checked<u32> {
    let shelf = definitions.rules.shelf_mut(kind)?;
    let slot = shelf.reserve(name)?;
    let current = shelf.current_in(slot);
    let version = definitions.rules.push_text(kind, name, text).at(name)?;
    definitions.rules.shelf_mut(kind)?.set_current(slot, current);
    if kind == Kind::Effect {
        definitions.rules.add_dependencies(version);
    }
    Ok(version)
}
