//! What a world's numbers stand for, so that nothing depends on the order of definitions.

use std::cell::Cell;

use maniple_core::archive::{Archive, Kind, index_of};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::codec::names::Space;
use crate::state::view::View;

/// How many names `space` has, or how many versions it holds.
pub(super) fn issued(state: &View, space: Space) -> u32 {
    match space {
        Space::Name(kind) => Archive(&state.definitions).name_count(kind),
        Space::Version(kind) => Archive(&state.definitions).version_count(kind),
        Space::Column => state.host_data.columns.len() as u32,
    }
}

/// Whether `number` is that of a version which was issued, and is no longer held.
pub(super) fn is_forgotten(state: &View, space: Space, number: u32) -> bool {
    let archive = Archive(&state.definitions);
    matches!(space, Space::Version(kind)
        if archive.was_issued(kind, number) && archive.place_of(kind, number).is_none())
}

/// The name behind a number, and whether it is replaced or unloaded.
pub(super) fn name_in(state: &View, space: Space, number: u32) -> Option<(&str, bool)> {
    let archive = Archive(&state.definitions);
    match space {
        Space::Name(kind) => {
            let unloaded =
                Kind::VERSIONED.contains(&kind) && archive.current(kind, number).is_none();
            Some((archive.name(kind, number)?, unloaded))
        }
        Space::Version(kind) => {
            let place = archive.place_of(kind, number)?;
            Some((archive.name(kind, place)?, archive.current(kind, place) != Some(number)))
        }
        Space::Column => Some((&state.host_data.columns.get(number as usize)?.0, false)),
    }
}

pub(super) fn name_key(name: &str) -> u64 {
    xxh3_64(name.to_ascii_lowercase().as_bytes())
}

/// By kind and version, the JSON that a replay of format 1 gave for it. That format's hash covers it.
pub(crate) type FirstTexts = [Vec<String>; Kind::ALL.len()];

/// A hash for each number, which is the same in every world: of its name or, for a retired version,
/// of its name and canonical form. Lists of named things are walked in the order of these keys.
pub(crate) struct Keys<'a> {
    pub state: &'a View,
    /// By index, the last number whose key was needed, and that key.
    known: [Vec<Cell<(u32, u64)>>; Space::COUNT],
    /// If it has these, the keys are those of format 1.
    pub first_texts: Option<&'a FirstTexts>,
}

impl<'a> Keys<'a> {
    pub fn new(state: &'a View) -> Self {
        let mut known = [const { Vec::new() }; Space::COUNT];
        for space in Space::all() {
            known[space.index()].resize(issued(state, space) as usize, Cell::new((u32::MAX, 0)));
        }
        Self { state, known, first_texts: None }
    }

    /// All numbers that were never issued have the key 0, and all forgotten versions the key 1.
    #[inline(always)]
    pub fn of(&self, space: Space, number: u32) -> u64 {
        let known = self.known[space.index()].get(index_of(number));
        match known.map(Cell::get) {
            Some((own, key)) if own == number => key,
            _ => {
                let key = self.work_out(space, number);
                known.inspect(|known| known.set((number, key)));
                key
            }
        }
    }

    #[cold]
    fn work_out(&self, space: Space, number: u32) -> u64 {
        let Some((name, retired)) = name_in(self.state, space, number) else {
            return is_forgotten(self.state, space, number).into();
        };
        let (Space::Version(kind), true) = (space, retired) else { return name_key(name) };
        let content = match self.first_texts {
            None => {
                &Archive(&self.state.definitions).digest(kind, number).unwrap_or(0).to_le_bytes()
            }
            Some(texts) => {
                texts[kind as usize].get(number as usize).map_or(&[][..], String::as_bytes)
            }
        };
        xxh3_64_with_seed(content, name_key(name))
    }
}
