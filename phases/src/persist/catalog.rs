//! The list of names with which a save begins.

use std::collections::HashMap;

use maniple_core::archive::{Archive, Kind, index_of};

use super::entity::saved;
use super::names::{is_forgotten, issued, name_in};
use crate::codec::names::Space;
use crate::state::view::View;

saved! {
    Entry {
        space: u32,
        /// Empty for an id that was never issued, or is forgotten.
        name: String,
        /// Whether the version was retired or forgotten, or the name unloaded.
        retired: bool,
        /// A version's definition, in JSON.
        text: String,
        /// A column's size in bytes, the digest of a version's tables, or the id that was never issued.
        number: u32,
    }
}

/// The names that a save has used so far, in the order of their first use.
pub(crate) struct Catalog<'a> {
    state: &'a View,
    places: HashMap<(Space, u32), u32, maniple_core::LookupHasher>,
    /// By space and index, the last number that was asked for and its place. It spares most look-ups.
    recent: [Vec<Option<(u32, u32)>>; Space::COUNT],
    pub entries: Vec<Entry>,
}

impl<'a> Catalog<'a> {
    /// It starts with the unloaded names, which a retired version may refer to.
    pub fn new(state: &'a View) -> Self {
        let mut recent = [const { Vec::new() }; Space::COUNT];
        for space in Space::all() {
            recent[space.index()].resize(issued(state, space) as usize, None);
        }
        let mut catalog = Self { state, places: HashMap::default(), recent, entries: Vec::new() };
        for space in Kind::VERSIONED.iter().copied().map(Space::Name) {
            let unloaded = |&number: &u32| matches!(name_in(state, space, number), Some((_, true)));
            (0..issued(state, space)).filter(unloaded).for_each(|at| _ = catalog.place(space, at));
        }
        catalog
    }

    #[inline(always)]
    pub fn place(&mut self, space: Space, number: u32) -> u32 {
        match self.recent[space.index()].get(index_of(number)) {
            Some(&Some((known, place))) if known == number => place,
            _ => self.look_up(space, number),
        }
    }

    #[cold]
    fn look_up(&mut self, space: Space, number: u32) -> u32 {
        let place = *self.places.entry((space, number)).or_insert_with(|| {
            let nameless = || ("", is_forgotten(self.state, space, number));
            let (name, retired) = name_in(self.state, space, number).unwrap_or_else(nameless);
            let (text, number) = match space {
                _ if name.is_empty() => (None, if retired { 0 } else { number }),
                Space::Version(kind) => {
                    let archive = Archive(&self.state.definitions);
                    (archive.text(kind, number), archive.tables_digest(kind, number))
                }
                Space::Column => (None, self.state.host_data.columns[number as usize].1 as u32),
                Space::Name(_) => (None, 0),
            };
            let (space, text) = (space.index() as u32, text.unwrap_or_default());
            self.entries.push(Entry { space, name: name.to_owned(), retired, text, number });
            self.entries.len() as u32 - 1
        });
        if let Some(recent) = self.recent[space.index()].get_mut(index_of(number)) {
            *recent = Some((number, place));
        }
        place
    }
}
