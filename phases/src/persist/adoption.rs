//! What each name in a save's [catalog](super::catalog) is in the world that loads it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use maniple_core::archive::{self, Archive, FORGOTTEN, Kind, Stored, unknown_name, with_new_names};
use maniple_core::{Definitions, Migration, NameSlot};

use super::catalog::Entry;
use super::edits::{DROPPED, Edits, Loss, Successor};
use super::names::issued;
use crate::codec::error::{Loaded, SaveError, ensure, invalid};
use crate::codec::field::Field;
use crate::codec::names::Space;
use crate::codec::reader::{Reader, Renumbering};
use crate::state::view::View;

/// Far more than the definitions of a game that were replaced and are still in use. It keeps the work
/// of compiling them small.
const MOST_ADDED: usize = 4096;

/// The retired versions of a world that no saved one has become yet, by kind, place of name and digest.
/// Two that read the same are still two: the instances of one do not outdo those of the other.
type Retired = HashMap<(Kind, u32, u64), Vec<u32>, maniple_core::LookupHasher>;

/// Finds a save's names in these definitions, and adds to them what only the save has.
pub(super) fn adopt_catalog(
    state: &mut View,
    reader: &mut Reader,
    migration: &Migration,
) -> Loaded<(Renumbering, Edits)> {
    let (mut missing, mut numbers, mut later) = (Vec::new(), Vec::new(), Vec::new());
    let mut edits = Edits::default();
    for _ in 0..reader.count()? {
        let mut entry = Entry::read(reader)?;
        let space = Space::all().nth(entry.space as usize);
        let space = space.ok_or_else(|| invalid("a name is of no known kind"))?;
        let archive = Archive(&state.definitions);
        let found = match space {
            _ if entry.name.is_empty() => None,
            Space::Column => Some(adopt_column(state, &entry.name, entry.number as usize)?),
            Space::Name(kind) | Space::Version(kind) => {
                match migration.resolve(kind, &entry.name) {
                    None => {
                        edits.removed.insert((kind.name(), entry.name.clone()));
                        (!Kind::VERSIONED.contains(&kind)).then_some(DROPPED)
                    }
                    Some(name) => {
                        if name != entry.name {
                            entry.name = name.to_owned();
                            edits.changed.insert((kind.name(), entry.name.clone()));
                        }
                        let needed = !entry.retired && !matches!(kind, Kind::Param | Kind::Group);
                        let place = archive.place(kind, &entry.name);
                        let is_unloaded = |place| {
                            Kind::VERSIONED.contains(&kind)
                                && archive.current(kind, place).is_none()
                        };
                        if needed && place.is_none_or(is_unloaded) {
                            missing.push((kind.name(), entry.name.clone()));
                        }
                        place.filter(|_| space == Space::Name(kind))
                    }
                }
            }
        };
        if found.is_none() {
            later.push((numbers.len(), entry));
        }
        numbers.push((space, found.unwrap_or(u32::MAX)));
    }
    if !missing.is_empty() {
        let mut listed = BTreeSet::new();
        missing.retain(|named| listed.insert(named.clone()));
        return Err(SaveError::Missing { names: missing });
    }
    edits.needs_migration = edits.changed.len() + edits.removed.len() > 0;

    // Names come before the versions that refer to them, and those before ids that must stay unknown.
    later.sort_by_key(|(place, entry)| {
        (entry.name.is_empty(), matches!(numbers[*place].0, Space::Version(_)))
    });
    // The state is still empty, so it uses no version.
    if Archive(&state.definitions).is_release_due() {
        archive::release(Arc::make_mut(&mut state.definitions), |_, _| false);
    }
    let (retired, format) = (retired_versions(state), reader.format);
    let mut adoption = Adoption { state, migration, format, retired, trial: None, edits, added: 0 };
    for (place, entry) in later {
        numbers[place].1 = match numbers[place].0 {
            space if entry.name.is_empty() => unknown_id(adoption.state, space, &entry),
            Space::Name(kind) => adoption.name(kind, &entry.name)?,
            Space::Version(kind) => adoption.version(kind, &entry)?,
            Space::Column => u32::MAX,
        };
        ensure(adoption.added <= MOST_ADDED, "it brings more than 4,096 definitions of its own")?;
    }
    Ok((Renumbering(numbers), adoption.edits))
}

struct Adoption<'a> {
    state: &'a mut View,
    migration: &'a Migration,
    format: u32,
    retired: Retired,
    /// A copy of the definitions, against which saved versions are renamed.
    trial: Option<Definitions>,
    edits: Edits,
    /// How many definitions the save has brought.
    added: usize,
}

impl Adoption<'_> {
    /// The place of a name that the world lacks.
    fn name(&mut self, kind: Kind, name: &str) -> Loaded<u32> {
        // A save lists every unloaded name, in use or not, and those need no compiling.
        self.added += usize::from(!Kind::VERSIONED.contains(&kind));
        let place = archive::reserve(Arc::make_mut(&mut self.state.definitions), kind, name)?;
        if kind == Kind::Ability && self.migration.resolve(kind, name).is_none() {
            self.edits.dropped_abilities.insert(NameSlot(place as u16));
        }
        Ok(place)
    }

    /// The id under which a saved version is read. It also notes what is to follow that version.
    fn version(&mut self, kind: Kind, entry: &Entry) -> Loaded<u32> {
        if self.migration.resolve(kind, &entry.name).is_none() {
            self.added += 1;
            return Ok(self.edits.lose(kind, Loss::Dropped));
        }
        let stored = self.stored(kind, entry)?;
        let version = match adopt_version(self.state, kind, entry, &stored, &mut self.retired) {
            Some(version) => version,
            None => self.add(kind, &entry.name, &stored.text),
        };
        let archive = Archive(&self.state.definitions);
        let current = archive.place(kind, &entry.name).and_then(|at| archive.current(kind, at));
        let is_lost = self.edits.is_lost(kind, version);
        // One that was replaced before the save stays as it is, if it can.
        if let Some(current) = current.filter(|_| is_lost || !entry.retired) {
            let has_new_tables =
                !is_lost && ![0, archive.tables_digest(kind, version)].contains(&entry.number);
            if version != current || has_new_tables {
                self.edits.changed.insert((kind.name(), entry.name.clone()));
                // What is live looks up the new tables, whether or not anything follows.
                self.edits.needs_migration |= has_new_tables;
                let has_followers = matches!(kind, Kind::Template | Kind::Effect | Kind::Damage);
                if has_followers && (is_lost || self.migration.follows()) {
                    let successor =
                        Successor { version: current, text: stored.text, has_new_tables };
                    self.edits.successors.insert((kind, version), successor);
                    self.edits.needs_migration = true;
                }
            }
        }
        Ok(version)
    }

    /// A saved version, with today's names.
    fn stored(&mut self, kind: Kind, entry: &Entry) -> Loaded<Stored> {
        let unreadable = |_| invalid(format!("the {kind} {:?} cannot be read", entry.name));
        let mut text = entry.text.clone();
        if self.migration.has_names() {
            let trial =
                self.trial.get_or_insert_with(|| Definitions::clone(&self.state.definitions));
            text = with_new_names(trial, self.migration, kind, &text).map_err(unreadable)?;
            self.edits.needs_migration |= text != entry.text;
        }
        Stored::read(kind, &text, self.format).map_err(unreadable)
    }

    /// Adds a saved version as a retired one, or else notes why it is lost.
    fn add(&mut self, kind: Kind, name: &str, text: &str) -> u32 {
        self.added += 1;
        let definitions = Arc::make_mut(&mut self.state.definitions);
        archive::add_retired(definitions, kind, name, None, text).unwrap_or_else(|error| {
            let is_dropped = |(kind, name)| self.migration.resolve(kind, name).is_none();
            // Only a drop of the template itself takes its entities.
            let is_dropped = kind != Kind::Template && unknown_name(&error).is_some_and(is_dropped);
            self.edits.needs_migration = true;
            self.edits.lose(kind, if is_dropped { Loss::Dropped } else { Loss::Unfit(error) })
        })
    }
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
    let mut retired = Retired::default();
    for (kind, version) in versions {
        if let Some(place) = archive.place_of(kind, version)
            && archive.current(kind, place) != Some(version)
            && let Some(digest) = archive.digest(kind, version)
        {
            retired.entry((kind, place, digest)).or_default().push(version);
        }
    }
    retired
}

/// The world's own version for a saved one, if it has that. One that has been edited since the save
/// counts as replaced.
fn adopt_version(
    state: &mut View,
    kind: Kind,
    entry: &Entry,
    stored: &Stored,
    retired: &mut Retired,
) -> Option<u32> {
    let archive = Archive(&state.definitions);
    let place = archive.place(kind, &entry.name)?;
    let current = (archive.current(kind, place))
        .filter(|&current| !entry.retired && stored.is_unedited_in(archive, current));
    let version = current.or_else(|| {
        let alike = retired.get_mut(&(kind, place, stored.digest()))?;
        // An earlier entry may have taken the index of one.
        std::iter::from_fn(|| alike.pop()).find(|&own| archive.place_of(kind, own).is_some())
    })?;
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
