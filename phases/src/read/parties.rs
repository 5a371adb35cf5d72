//! The sources or the targets of a batch, looked up once.

use arrayvec::ArrayVec;
use maniple_archetypes::{Address, Glance, Group, Storage, Stride};
use maniple_core::formula::blend;
use maniple_core::rules::{Rules, TemplateRule};
use maniple_core::{AttributeId, Entity, TagBit, TemplateId, VersionIndex};

use super::entity_ref::EntityRef;
use super::lanes::{Mask, WIDE, each_lane, in_vectors, lanes_where};
use crate::state::view::View;

/// These stand in the column of tables.
const UNNAMED: u32 = u32::MAX;
const GONE: u32 = u32::MAX - 1;

const FEW_TABLES: usize = 8;

#[derive(Clone)]
pub(crate) struct Parties<const LANES: usize> {
    /// The lanes that have such a party, and those of them where it lives.
    pub named: Mask,
    pub present: Mask,
    /// Those where it has gone, and its remains stand in for it, as far as they have been asked for.
    departed: Mask,
    pub entities: [Option<Entity>; LANES],
    tables: [u32; LANES],
    /// It is 0 where no party lives.
    places: [u32; LANES],
    /// The tables that occur, unless there are too many.
    few_tables: ArrayVec<u16, FEW_TABLES>,
    templates: [u32; LANES],
    /// Word 0 of each tag bitset.
    pub summaries: [u32; LANES],
    /// One further word, its number, and the lanes that it has been loaded for.
    tag_words: [u32; LANES],
    tag_word: u32,
    loaded: Mask,
}

impl<const LANES: usize> Parties<LANES> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            named: 0,
            present: 0,
            departed: 0,
            entities: [None; LANES],
            tables: [UNNAMED; LANES],
            places: [0; LANES],
            few_tables: ArrayVec::new(),
            templates: [0; LANES],
            summaries: [0; LANES],
            tag_words: [0; LANES],
            tag_word: 0,
            loaded: 0,
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, storage: &Storage, lane: usize, entity: Option<Entity>) {
        self.entities[lane] = entity;
        match entity.and_then(|entity| storage.find(entity)) {
            Some(Glance { table, place, template, tag_summary, .. }) => {
                (self.tables[lane], self.places[lane]) = (table.into(), place);
                (self.templates[lane], self.summaries[lane]) = (template.into(), tag_summary);
            }
            None => self.tables[lane] = if entity.is_some() { GONE } else { UNNAMED },
        }
    }

    /// Ends the setting of the lanes in `all`.
    #[inline(always)]
    pub(super) fn seal(&mut self, all: Mask) {
        self.named = all & lanes_where::<LANES>(|lane| self.tables[lane] != UNNAMED);
        self.present = all & lanes_where::<LANES>(|lane| self.tables[lane] < GONE);
        (self.loaded, self.departed) = (0, 0);
        if LANES == 1 {
            return;
        }
        each_lane::<LANES>(!self.present & Mask::MAX >> (WIDE - LANES), |lane| {
            self.places[lane] = 0
        });
        self.few_tables.clear();
        let mut left = self.present;
        while left != 0 {
            let table = self.tables[left.trailing_zeros() as usize % LANES];
            if self.few_tables.try_push(table as u16).is_err() {
                return self.few_tables.clear();
            }
            left &= !lanes_where::<LANES>(|lane| self.tables[lane] == table);
        }
    }

    /// The party of a lane that has one.
    #[inline]
    pub fn entity(&self, lane: usize) -> Entity {
        self.entities[lane].expect("the lane has this party")
    }

    #[inline]
    pub fn unit<'a>(&self, state: &'a View, lane: usize) -> EntityRef<'a> {
        state.get(self.entity(lane)).expect("the party lives")
    }

    #[inline]
    pub fn template<'a>(&self, rules: &'a Rules, lane: usize) -> &'a TemplateRule {
        rules.of(VersionIndex::<TemplateId>::new(self.templates[lane] as u16))
    }

    /// The lanes of `mask` whose party lives and has a template that passes `test`.
    #[inline]
    pub fn with_template(
        &self,
        rules: &Rules,
        mask: Mask,
        test: impl Fn(&TemplateRule) -> bool,
    ) -> Mask {
        let mut passing = 0;
        each_lane::<LANES>(mask & self.present, |lane| {
            passing |= Mask::from(test(self.template(rules, lane))) << lane
        });
        passing
    }

    /// Writes where `attribute` is, for the lanes of `mask` whose party has it, and returns those.
    /// It may write other lanes too.
    #[inline]
    pub fn locate(
        &self,
        storage: &Storage,
        attribute: AttributeId,
        mask: Mask,
        addresses: &mut [Address; LANES],
    ) -> Mask {
        self.locate_by(mask, addresses, |table| storage.stride(table, attribute))
    }

    #[inline]
    fn locate_by(
        &self,
        mask: Mask,
        addresses: &mut [Address; LANES],
        mut stride: impl FnMut(u16) -> Option<Stride>,
    ) -> Mask {
        // What hits read usually lies alike in all tables.
        if LANES > 1
            && let Some((&first, others)) = self.few_tables.split_first()
            && let Some(shared) = stride(first)
            && others.iter().all(|&table| stride(table) == Some(shared))
        {
            in_vectors::<LANES, _>(
                #[inline(always)]
                || {
                    addresses
                        .iter_mut()
                        .zip(self.places)
                        .for_each(|(address, place)| *address = shared.address(place))
                },
            );
            return mask & self.present;
        }
        let mut found = mask & self.present;
        if LANES > 1 && !self.few_tables.is_empty() {
            in_vectors::<LANES, _>(
                #[inline(always)]
                || {
                    for table in self.few_tables.iter().copied().map(u32::from) {
                        let Some(stride) = stride(table as u16) else {
                            found &= !lanes_where::<LANES>(|lane| self.tables[lane] == table);
                            continue;
                        };
                        for (lane, address) in addresses.iter_mut().enumerate() {
                            let bits =
                                [stride.address(self.places[lane]), *address].map(Address::to_bits);
                            *address = Address::from_bits(blend(self.tables[lane] == table, bits));
                        }
                    }
                },
            );
            return found;
        }
        each_lane::<LANES>(
            found,
            #[inline(always)]
            |lane| match stride(self.tables[lane] as u16) {
                Some(stride) => addresses[lane] = stride.address(self.places[lane]),
                None => found ^= 1 << lane,
            },
        );
        found
    }

    /// Writes the value of `attribute`, for the lanes of `mask` whose party has it, and returns those.
    /// It may write other lanes too.
    #[inline]
    fn read(
        &self,
        storage: &Storage,
        attribute: AttributeId,
        mask: Mask,
        values: &mut [f32; LANES],
    ) -> Mask {
        let mut addresses = [Address::default(); LANES];
        let found = self.locate(storage, attribute, mask, &mut addresses);
        if LANES > 1 && found.count_ones() as usize > LANES / 2 {
            values
                .iter_mut()
                .zip(addresses)
                .for_each(|(value, address)| *value = storage.read(address));
        } else {
            each_lane::<LANES>(found, |lane| values[lane] = storage.read(addresses[lane]));
        }
        found
    }

    /// The lanes of `mask` whose party has gone and left remains, which now stand in for its tags.
    #[cold]
    pub fn find_remains(&mut self, state: &View, mask: Mask) -> Mask {
        each_lane::<LANES>(mask & self.named & !self.present, |lane| {
            if let Some(remains) = state.remains(self.entity(lane)) {
                self.summaries[lane] = remains.tag_word(&state.definitions.rules().tags, 0);
                self.departed |= 1 << lane;
            }
        });
        mask & self.departed
    }

    /// As [`read`](Self::read), but a party that has gone has the values that it left.
    #[inline]
    pub fn read_or_recall(
        &self,
        state: &View,
        attribute: AttributeId,
        mask: Mask,
        values: &mut [f32; LANES],
    ) -> Mask {
        let found = self.read(&state.storage, attribute, mask, values);
        if found == mask { found } else { found | self.recall(state, attribute, mask, values) }
    }

    #[cold]
    fn recall(
        &self,
        state: &View,
        attribute: AttributeId,
        mask: Mask,
        values: &mut [f32; LANES],
    ) -> Mask {
        let mut found = 0;
        each_lane::<LANES>(mask & self.named & !self.present, |lane| {
            if let Some(value) =
                state.remains(self.entity(lane)).and_then(|remains| remains.attribute(attribute))
            {
                (values[lane], found) = (value, found | 1 << lane);
            }
        });
        found
    }

    /// Starts to load one of the shared columns of each party.
    #[inline]
    pub fn prefetch(&self, storage: &Storage, group: Group) {
        let (mut addresses, mut width) = ([Address::default(); LANES], 0);
        let stride = |table| storage.group(table, group).inspect(|stride| width = stride.width());
        if self.locate_by(self.present, &mut addresses, stride) != 0 {
            addresses.into_iter().for_each(|address| storage.prefetch_words(address, width));
        }
    }

    /// The word of each tag bitset that has `bit`, for the lanes of `mask` whose party lives or has
    /// had its remains found.
    #[inline(always)]
    pub fn tag_words(&mut self, state: &View, bit: TagBit, mask: Mask) -> &[u32; LANES] {
        if bit.word == 0 {
            return &self.summaries;
        }
        let mask = mask & (self.present | self.departed);
        if self.tag_word != bit.word || mask & !self.loaded != 0 {
            self.load_tag_words(state, bit.word, mask);
        }
        &self.tag_words
    }

    #[inline(never)]
    fn load_tag_words(&mut self, state: &View, word: u32, mask: Mask) {
        let (loaded, rules) =
            (if self.tag_word == word { self.loaded } else { 0 }, state.definitions.rules());
        each_lane::<LANES>(mask & !loaded & self.departed, |lane| {
            let remains = state.remains(self.entity(lane)).expect("they were found");
            self.tag_words[lane] = remains.tag_word(&rules.tags, word);
        });
        each_lane::<LANES>(mask & !loaded & self.present, |lane| {
            self.tag_words[lane] = state.tags.word(
                self.entity(lane).index(),
                self.template(rules, lane),
                &rules.tags,
                word,
            );
        });
        (self.tag_word, self.loaded) = (word, loaded | mask);
    }
}
