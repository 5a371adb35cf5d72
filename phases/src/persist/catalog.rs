//! The list of names with which a save begins, and what each is in the world that restores it.

use std::collections::HashMap;
use std::sync::Arc;

use maniple_core::archive::{self, Archive, FORGOTTEN, Kind, Stored};

use super::entity::saved;
use super::names::{is_forgotten, issued, name_in};
use crate::codec::error::{Loaded, SaveError, ensure, invalid};
use crate::codec::field::Field;
use crate::codec::names::Space;
use crate::codec::reader::{Reader, Renumbering};
use crate::state::view::View;

/// Far more than the definitions of a game that were replaced and are still in use. It keeps the work
/// of compiling them small.
const MOST_ADDED: usize = 4096;

saved! {
    Entry {
        space: u32,
        /// Empty for an id that was never issued, or is forgotten.
        name: String,
        /// Whether the version was retired or forgotten, or the name unloaded.
        retired: bool,
        /// A version's definition, in JSON.
        text: String,
        /// A column's size in bytes, or the id that was never issued.
        number: u32,
    }
}

/// The names that a save has used so far, in the order of their first use.
pub(crate) struct Catalog<'a> {
    state: &'a View,
    places: HashMap<(Space, u32), u32, ahash::RandomState>,
    pub entries: Vec<Entry>,
}

impl<'a> Catalog<'a> {
    /// It starts with the unloaded names, which a retired version may refer to.
    pub fn new(state: &'a View) -> Self {
        let mut catalog = Self { state, places: HashMap::default(), entries: Vec::new() };
        for space in Kind::VERSIONED.iter().copied().map(Space::Name) {
            let unloaded = |&number: &u32| matches!(name_in(state, space, number), Some((_, true)));
            (0..issued(state, space)).filter(unloaded).for_each(|at| _ = catalog.place(space, at));
        }
        catalog
    }

    pub fn place(&mut self, space: Space, number: u32) -> u32 {
        *self.places.entry((space, number)).or_insert_with(|| {
            let nameless = || ("", is_forgotten(self.state, space, number));
            let (name, retired) = name_in(self.state, space, number).unwrap_or_else(nameless);
            let (text, number) = match space {
                _ if name.is_empty() => (None, if retired { 0 } else { number }),
                Space::Version(kind) => (Archive(&self.state.definitions).text(kind, number), 0),
                Space::Column => (None, self.state.host_data.columns[number as usize].1 as u32),
                Space::Name(_) => (None, 0),
            };
            let (space, text) = (space.index() as u32, text.unwrap_or_default());
            self.entries.push(Entry { space, name: name.to_owned(), retired, text, number });
            self.entries.len() as u32 - 1
        })
    }
}

/// The retired versions of a world, by kind, place of name and digest.
type Retired = HashMap<(Kind, u32, u64), u32, ahash::RandomState>;

/// Finds a save's names in these definitions, and adds to them what only the save has.
pub(crate) fn adopt_catalog(state: &mut View, reader: &mut Reader) -> Loaded<Renumbering> {
    let (mut missing, mut numbers, mut later) = (Vec::new(), Vec::new(), Vec::new());
    let count = reader.count()?;
    for _ in 0..count {
        let entry = Entry::read(reader)?;
        let space = Space::all().nth(entry.space as usize);
        let space = space.ok_or_else(|| invalid("a name is of no known kind"))?;
        let archive = Archive(&state.definitions);
        let found = match space {
            _ if entry.name.is_empty() => None,
            Space::Column => Some(adopt_column(state, &entry.name, entry.number as usize)?),
            Space::Name(kind) | Space::Version(kind) => {
                let place = archive.place(kind, &entry.name);
                let needed = !entry.retired && !matches!(kind, Kind::Param | Kind::Group);
                let loaded = |at| matches!(name_in(state, Space::Name(kind), at), Some((_, false)));
                if needed && !place.is_some_and(loaded) {
                    missing.push((kind.name(), entry.name.clone()));
                }
                place.filter(|_| space == Space::Name(kind))
            }
        };
        if found.is_none() {
            later.push((numbers.len(), entry));
        }
        numbers.push((space, found.unwrap_or(u32::MAX)));
    }
    if !missing.is_empty() {
        return Err(SaveError::Missing { names: missing });
    }

    // Names come before the versions that refer to them, and those before ids that must stay unknown.
    later.sort_by_key(|(place, entry)| {
        (entry.name.is_empty(), matches!(numbers[*place].0, Space::Version(_)))
    });
    // The state is still empty, so it uses no version.
    if Archive(&state.definitions).is_release_due() {
        archive::release(Arc::make_mut(&mut state.definitions), |_, _| false);
    }
    let (retired, mut added) = (retired_versions(state), 0);
    for (place, entry) in later {
        let space = numbers[place].0;
        numbers[place].1 = match space {
            _ if entry.name.is_empty() => unknown_id(state, space, &entry),
            Space::Name(kind) => {
                // A save lists every unloaded name, in use or not, and those need no compiling.
                added += usize::from(!Kind::VERSIONED.contains(&kind));
                archive::reserve(Arc::make_mut(&mut state.definitions), kind, &entry.name)?
            }
            Space::Version(kind) => {
                let stored = Stored::read(kind, &entry.text, reader.format)
                    .map_err(|_| invalid(format!("the {kind} {:?} cannot be read", entry.name)))?;
                match adopt_version(state, kind, &entry, &stored, &retired) {
                    Some(version) => version,
                    None => {
                        added += 1;
                        let definitions = Arc::make_mut(&mut state.definitions);
                        archive::add_retired(definitions, kind, &entry.name, None, &stored.text)?
                    }
                }
            }
            Space::Column => u32::MAX,
        };
        ensure(added <= MOST_ADDED, "it brings more than 4,096 definitions of its own")?;
    }
    Ok(Renumbering(numbers))
}

/// An id that this world refuses as the saved one did.
fn unknown_id(state: &View, space: Space, entry: &Entry) -> u32 {
    let is_issued = match space {
        Space::Version(_) if entry.retired => return FORGOTTEN,
        Space::Version(kind) => Archive(&state.definitions).was_issued(kind, entry.number),
        _ => entry.number < issued(state, space),
    };
    if is_issued { u32::MAX } else { entry.number }
}

fn adopt_column(state: &mut View, name: &str, saved: usize) -> Loaded<u32> {
    let column = state.host_data.add_column(name, saved).map(u32::from);
    let sizes = state.host_data.columns.iter().map(|(name, size)| (&**name, *size));
    column.map_err(|_| host_data_error(name, saved, sizes))
}

fn retired_versions(state: &View) -> Retired {
    let archive = Archive(&state.definitions);
    let versions = (Kind::VERSIONED.iter())
        .flat_map(|&kind| archive.versions(kind).map(move |version| (kind, version)));
    let retired = versions.filter_map(|(kind, version)| {
        let place = archive.place_of(kind, version)?;
        (archive.current(kind, place) != Some(version)).then_some(())?;
        Some(((kind, place, archive.digest(kind, version)?), version))
    });
    retired.collect()
}

/// The world's own version for a saved one, if it has that. One that has been edited since the save
/// counts as replaced.
fn adopt_version(
    state: &mut View,
    kind: Kind,
    entry: &Entry,
    stored: &Stored,
    retired: &Retired,
) -> Option<u32> {
    let archive = Archive(&state.definitions);
    let place = archive.place(kind, &entry.name)?;
    let current = (archive.current(kind, place))
        .filter(|&current| !entry.retired && stored.is_unedited_in(archive, current));
    let version = current.or_else(|| retired.get(&(kind, place, stored.digest())).copied())?;
    // An earlier entry may have taken its index.
    archive.place_of(kind, version)?;
    if current.is_none() && archive.is_released(kind, version) {
        archive::keep(Arc::make_mut(&mut state.definitions), kind, version);
    }
    Some(version)
}

/// Why a column or resource could not be registered among those with these `sizes`.
pub(super) fn host_data_error<'a>(
    name: &str,
    saved: usize,
    mut sizes: impl Iterator<Item = (&'a str, usize)>,
) -> SaveError {
    match sizes.find(|(other, _)| other.eq_ignore_ascii_case(name)) {
        Some((_, registered)) => SaveError::HostData { name: name.to_owned(), saved, registered },
        None => invalid("a host column or resource has a bad name or size, or there are too many"),
    }
}
