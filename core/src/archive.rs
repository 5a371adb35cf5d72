//! Definitions by kind and number, for saves and replays, which treat all kinds alike.

mod fingerprint;
mod migration;
mod rebase;
mod rename;
mod stored;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::migration::Migration;
pub use self::rebase::{Named, differences, rebase};
pub use self::rename::{unknown_name, with_new_names};
pub use self::stored::{Stored, migrate_limits};
use crate::canonical::Form;
use crate::definition_error::{At, Checked, require};
pub use crate::kind::Kind;
use crate::names::{Names, VACANCY};
use crate::registry::Shelf;
pub use crate::registry::{FORGOTTEN, index_of};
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
                match kind {
                    $(Kind::$kind => Ok(&mut self.$registry),)+
                    _ => Err(DefinitionProblem::invalid("this kind has no versions").into()),
                }
            }

            /// Lets what `compile` compiles name what is unloaded.
            fn with_unloaded<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
                $(self.$registry.reveal_unloaded(true);)+
                let result = compile(self);
                $(self.$registry.reveal_unloaded(false);)+
                result
            }

            /// Whether [`push_text`](Self::push_text) would take `text`.
            fn try_text(&mut self, kind: Kind, text: &str) -> Checked<()> {
                self.with_unloaded(|rules| match kind {
                    $(Kind::$kind => $rule::compile(&parse(text)?, rules).map(drop),)+
                    _ => Err(DefinitionProblem::invalid("this kind has no versions").into()),
                })
            }

            /// Adds `text` as a retired version of `name`. It may name what is unloaded.
            fn push_text(&mut self, kind: Kind, name: &str, id: Option<u32>, text: &str) -> Checked<u32> {
                match kind {
                    $(Kind::$kind => {
                        let authored = parse(text)?;
                        let rule = self.with_unloaded(|rules| $rule::compile(&authored, rules))?;
                        self.$registry.push_retired(name, id, authored, rule)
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
        let rules = self.0.rules();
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

    /// The place of `name`, if it is loaded.
    pub fn loaded_place(self, kind: Kind, name: &str) -> Option<u32> {
        let is_loaded = |&place: &u32| match self.0.rules().shelf(kind) {
            Some(_) => self.current(kind, place).is_some(),
            None => !name.starts_with(VACANCY),
        };
        self.place(kind, name).filter(is_loaded)
    }

    /// Each name that is loaded, after its place.
    pub fn loaded_names(self, kind: Kind) -> impl Iterator<Item = (u32, &'a str)> {
        let names = (0..).map_while(move |place| self.name(kind, place));
        names.filter_map(move |name| Some((self.loaded_place(kind, name)?, name)))
    }

    /// How many versions are held, current or retired.
    pub fn version_count(self, kind: Kind) -> u32 {
        self.0.rules().shelf(kind).map_or(0, Shelf::index_count)
    }

    /// Those versions, in order of index.
    pub fn versions(self, kind: Kind) -> impl Iterator<Item = u32> {
        (0..).map_while(move |index| self.0.rules().shelf(kind)?.version_at(index))
    }

    /// Whether `version` was ever issued. It may no longer be held.
    pub fn was_issued(self, kind: Kind, version: u32) -> bool {
        self.0.rules().shelf(kind).is_some_and(|shelf| shelf.was_issued(version))
    }

    /// Whether a new version may take the index of `version`.
    pub fn is_released(self, kind: Kind, version: u32) -> bool {
        self.0.rules().shelf(kind).is_some_and(|shelf| shelf.is_released(version))
    }

    /// Whether so many versions have been added that it is time for [`release`].
    pub fn is_release_due(self) -> bool {
        let shelves = Kind::VERSIONED.iter().filter_map(|&kind| self.0.rules().shelf(kind));
        shelves.into_iter().any(Shelf::is_release_due)
    }

    /// The place of the name of `version`, if that is held.
    pub fn place_of(self, kind: Kind, version: u32) -> Option<u32> {
        Some(self.0.rules().shelf(kind)?.slot_of(version)?.0.into())
    }

    /// The current version of the name at `place`.
    pub fn current(self, kind: Kind, place: u32) -> Option<u32> {
        self.0.rules().shelf(kind)?.current_in(NameSlot(place.try_into().ok()?))
    }

    /// A version as it was written, in JSON.
    pub fn text(self, kind: Kind, version: u32) -> Option<String> {
        self.0.rules().shelf(kind)?.text(version)
    }

    /// The hash of a version's canonical form.
    pub fn digest(self, kind: Kind, version: u32) -> Option<u64> {
        self.0.rules().shelf(kind)?.digest(version)
    }

    fn form(self, kind: Kind, version: u32) -> Option<Form> {
        self.0.rules().shelf(kind)?.form(version)
    }

    /// A hash of the tables that an application of a version looks up, or 0 if there is none.
    pub fn tables_digest(self, kind: Kind, version: u32) -> u32 {
        let rule = (kind == Kind::Effect).then(|| self.0.rules().effects.rule(version));
        let formulas = rule.iter().flat_map(|rule| rule.program.formulas());
        let tables = Vec::from_iter(formulas.flat_map(|(formula, _)| formula.tables()));
        if tables.is_empty() { 0 } else { Form::of(&tables).digest() as u32 | 1 }
    }

    /// The tables, in the order in which they were defined.
    pub fn tables(self) -> impl Iterator<Item = (&'a str, &'a TableDefinition)> {
        let rules = self.0.rules();
        (0..)
            .map_while(|place| rules.table_names.name(place))
            .map(|name| &**name)
            .zip(rules.tables.iter().map(|table| &**table))
    }

    /// How far these definitions have come.
    pub fn mark(self) -> Mark {
        let of_kind = |kind| KindMark {
            versions: self.versions(kind).collect(),
            current: (0..self.name_count(kind)).map(|place| self.current(kind, place)).collect(),
        };
        Mark {
            tables: self.0.rules().tables.len(),
            kinds: std::array::from_fn(|at| of_kind(Kind::ALL[at])),
        }
    }

    /// What turns these definitions as they were at `earlier` into them, with the same ids.
    pub fn changes_since(self, earlier: &Mark) -> Changes {
        let (mut changes, rules) = (Changes::default(), self.0.rules());
        changes.tables.extend((earlier.tables..rules.tables.len()).filter_map(|place| {
            Some((
                rules.table_names.name(place as u32)?.to_string(),
                (*rules.tables[place]).clone(),
            ))
        }));
        let name = |kind, place| self.name(kind, place).unwrap_or_default().to_owned();
        for (&kind, earlier) in Kind::ALL.iter().zip(&earlier.kinds) {
            for place in earlier.current.len() as u32..self.name_count(kind) {
                match kind {
                    Kind::Attribute => changes.attributes.push((
                        name(kind, place),
                        self.0.rules().authored_attributes[place as usize].clone(),
                    )),
                    _ => changes.names.push((kind, name(kind, place))),
                }
            }
            let is_new = |version: &u32| earlier.versions.get(index_of(*version)) != Some(version);
            for version in self.versions(kind).filter(is_new) {
                let held = self.place_of(kind, version).zip(self.text(kind, version));
                let (place, text) = held.expect("the version is held");
                changes.versions.push((kind, name(kind, place), text));
                changes.ids.push(version);
            }
            let was = |place: u32| earlier.current.get(place as usize).copied().flatten();
            let now =
                (0..self.name_count(kind)).map(|place| (kind, place, self.current(kind, place)));
            changes.current.extend(now.filter(|&(_, place, version)| version != was(place)));
        }
        changes
    }
}

/// A moment in the life of one set of definitions. The default is before the first.
#[derive(Debug, Default)]
pub struct Mark {
    tables: usize,
    kinds: [KindMark; Kind::ALL.len()],
}

#[derive(Debug, Default)]
struct KindMark {
    /// By index.
    versions: Vec<u32>,
    /// By the place of each name.
    current: Vec<Option<u32>>,
}

/// The difference between two states of one set of definitions.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    attributes: Vec<(String, AttributeDefinition)>,
    tables: Vec<(String, TableDefinition)>,
    names: Vec<(Kind, String)>,
    /// The name and text of each new version.
    versions: Vec<(Kind, String, String)>,
    /// The id of each of those. Format 1 has none, because its ids were consecutive.
    #[serde(default)]
    ids: Vec<u32>,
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
        let Self { attributes, tables, names, versions, ids: _, current } = self;
        attributes.len() + tables.len() + names.len() + versions.len() + current.len() == 0
    }

    /// Whether a new version takes the index of one that `definitions` have not released.
    pub fn displace_any(&self, definitions: &Definitions) -> bool {
        let archive = Archive(definitions);
        self.versions.iter().zip(&self.ids).any(|(&(kind, ..), &id)| {
            index_of(id) < archive.version_count(kind) as usize && !archive.is_released(kind, id)
        })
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
        definitions.rules_mut().add_attributes(self.attributes)?;
        for (name, table) in self.tables {
            definitions.define_table(&name, table)?;
        }
        for (kind, name) in self.names {
            reserve(definitions, kind, &name)?;
        }
        let mut ids = self.ids.into_iter();
        for (kind, name, text) in self.versions {
            let id = ids.next().unwrap_or(Archive(definitions).version_count(kind));
            add_retired(definitions, kind, &name, Some(id), &text)?;
        }
        for (kind, place, version) in self.current {
            let archive = Archive(definitions);
            let own = version.is_none_or(|version| archive.place_of(kind, version) == Some(place));
            require(own && place < archive.name_count(kind), "the name has no such version")?;
            definitions.rules_mut().shelf_mut(kind)?.set_current(NameSlot(place as u16), version);
        }
        Ok(())
    }
}

/// The place of `name`, which is added with no definition if it is new.
///
/// # Errors
/// It is no valid name, or is an attribute's, which needs a definition.
pub fn reserve(definitions: &mut Definitions, kind: Kind, name: &str) -> Checked<u32> {
    let rules = definitions.rules_mut();
    match kind {
        Kind::Attribute => rules.attribute_names.find(name),
        Kind::Tag => rules.declare_tag(name).map(|tag| tag.to_bits()),
        Kind::Param => rules.params.intern(name),
        Kind::Group => rules.groups.intern(name),
        _ => Ok(rules.shelf_mut(kind)?.reserve(name)?.0.into()),
    }
}

/// Adds `text` as a retired version of `name`, and returns that version. It has `id`, if that is given.
///
/// # Errors
/// It is no valid definition, or names something that was never defined.
pub fn add_retired(
    definitions: &mut Definitions,
    kind: Kind,
    name: &str,
    id: Option<u32>,
    text: &str,
) -> Checked<u32> {
    definitions.rules_mut().shelf_mut(kind)?.reserve(name)?;
    let version = definitions.rules_mut().push_text(kind, name, id, text).at(name)?;
    if kind == Kind::Effect {
        definitions.rules_mut().add_dependencies(version);
    }
    Ok(version)
}

/// Lets new versions take the indexes of the retired ones that are not in use. No release is due after it.
pub fn release(definitions: &mut Definitions, is_in_use: impl Fn(Kind, u32) -> bool) {
    for &kind in Kind::VERSIONED {
        let shelf = definitions.rules_mut().shelf_mut(kind).expect("the kind has versions");
        shelf.release(&|version| is_in_use(kind, version));
    }
}

/// Takes back the release of a version that is in use again.
pub fn keep(definitions: &mut Definitions, kind: Kind, version: u32) {
    definitions.rules_mut().shelf_mut(kind).into_iter().for_each(|shelf| shelf.keep(version));
}
