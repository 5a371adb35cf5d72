//! When each field of each watched entity last changed. All clients share this.

use maniple_core::AttributeId;
use maniple_phases::replication::{Digester, Reference, ShownStatus, ShownTenure, digest_of};
use maniple_phases::{EntityRef, View};
use rayon::prelude::*;

use super::bits::{SlotSet, ones};
use super::secrets::Secrets;
use crate::settings::Visibility;
use crate::wire::bytes::pack;
use crate::wire::parts::MOST_LISTED;
use crate::wire::record::Part;

/// How many slots one thread takes at a time.
const PIECE_SLOTS: usize = 4096;
/// How many changed slots ahead the cells are prefetched.
const AHEAD: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Part(Part),
    /// Names have 15 bits.
    Attribute {
        id: u16,
        is_private: bool,
    },
}

impl Field {
    /// Whether only the owner is sent it.
    #[inline]
    pub fn is_private(self) -> bool {
        matches!(self, Self::Part(Part::Params) | Self::Attribute { is_private: true, .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// An attribute's value and base, or a part's digest, which is 0 while the part is empty.
    pub content: u64,
    /// The update that found it changed.
    pub changed: u32,
    pub field: Field,
}

impl Cell {
    #[inline]
    pub fn numbers(&self) -> [f32; 2] {
        [self.content as u32, (self.content >> u32::BITS) as u32].map(f32::from_bits)
    }
}

/// Something about a watched slot that its viewers may need to hear.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub slot: u32,
    /// Whether a field has changed that all viewers are sent, and one that only the owner is.
    pub is_public: bool,
    pub is_private: bool,
    /// Whether it names an entity that has come into someone's view, or left it.
    pub names_shifted: bool,
    /// Whether it aims at a point or is moved to one, which an interest may have gained or lost.
    pub has_points: bool,
}

/// What one update's look at the world goes by.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    pub world: &'a View,
    pub secrets: &'a Secrets,
    pub update: u32,
    pub watched: &'a SlotSet,
    pub shifted: &'a SlotSet,
}

#[derive(Debug)]
struct Piece {
    digests: Vec<u64>,
    /// The first is that of the shape. A slot that is not watched has none.
    cells: Vec<Box<[Cell]>>,
    /// A bit for each slot that has cells.
    shadowed: [u64; PIECE_SLOTS / 64],
    changes: Vec<Change>,
    slots: Vec<u32>,
    fresh: Vec<Cell>,
}

#[derive(Debug, Default)]
pub(super) struct Shadows {
    digester: Digester,
    pieces: Vec<Piece>,
}

impl Shadows {
    pub fn update(&mut self, survey: Survey, is_parallel: bool) {
        let Self { digester, pieces } = self;
        digester.prepare(survey.world);
        pieces.resize_with((survey.watched.0.len() * 64).div_ceil(PIECE_SLOTS), Piece::new);
        let update = |(place, piece): (usize, &mut Piece)| piece.update(place, digester, survey);
        match is_parallel {
            true => pieces.par_iter_mut().enumerate().for_each(update),
            false => pieces.iter_mut().enumerate().for_each(update),
        }
    }

    /// What the last update found, in order of slot.
    pub fn changes(&self) -> impl Iterator<Item = &[Change]> {
        self.pieces.iter().map(|piece| &piece.changes[..])
    }

    /// The cells of a watched slot.
    #[inline]
    pub fn cells(&self, slot: u32) -> &[Cell] {
        let piece = &self.pieces[slot as usize / PIECE_SLOTS];
        piece.cells.get(slot as usize % PIECE_SLOTS).map_or(&[], |cells| cells)
    }

    /// Starts to load those. Step 1 needs what step 0 loaded.
    #[inline]
    pub fn prefetch(&self, slot: u32, step: usize) {
        let piece = &self.pieces[slot as usize / PIECE_SLOTS];
        match step {
            0 => maniple_archetypes::prefetch(&piece.cells, slot as usize % PIECE_SLOTS),
            _ => prefetch_cells(self.cells(slot)),
        }
    }
}

#[inline]
fn prefetch_cells(cells: &[Cell]) {
    [0, 4, 8, 12, 16].into_iter().for_each(|place| maniple_archetypes::prefetch(cells, place));
}

impl Piece {
    fn new() -> Self {
        let (digests, cells, changes, slots, fresh) = Default::default();
        Self { digests, cells, shadowed: [0; _], changes, slots, fresh }
    }

    fn update(&mut self, place: usize, digester: &Digester, survey: Survey) {
        let mut slots = std::mem::take(&mut self.slots);
        self.follow(place * PIECE_SLOTS, survey.watched, &mut slots);
        self.changes.clear();
        for slots in slots.chunks(Digester::MOST) {
            let [mut names_shifted, mut has_points] = [[false; Digester::MOST]; 2];
            let digests =
                digester.digest(survey.world, slots, |place, reference| match reference {
                    Reference::Entity(named) => {
                        names_shifted[usize::from(place)] |= survey.shifted.contains(named.index())
                    }
                    Reference::Point => has_points[usize::from(place)] = true,
                });
            // With no branch, because one slot in ten has changed, at random.
            let (mut places, mut count) = ([0; Digester::MOST], 0);
            for (place, &slot) in slots.iter().enumerate() {
                maniple_archetypes::prefetch(&self.cells, slot as usize % PIECE_SLOTS);
                let known = &mut self.digests[slot as usize % PIECE_SLOTS];
                let digest = digests[place] | 1;
                let differs = std::mem::replace(known, digest) != digest;
                places[count] = place as u8;
                count += usize::from(differs | names_shifted[place] | has_points[place]);
            }
            for turn in 0..count + AHEAD {
                if let Some(&later) = places[..count].get(turn) {
                    prefetch_cells(&self.cells[slots[usize::from(later)] as usize % PIECE_SLOTS]);
                }
                if let Some(place) = turn.checked_sub(AHEAD).map(|turn| usize::from(places[turn])) {
                    self.compare(slots[place], [names_shifted[place], has_points[place]], survey);
                }
            }
        }
        self.slots = slots;
    }

    /// Lists the watched slots from `first` on, and forgets the others.
    fn follow(&mut self, first: usize, watched: &SlotSet, slots: &mut Vec<u32>) {
        slots.clear();
        for (place, (&word, shadowed)) in
            watched.0[first / 64..].iter().zip(&mut self.shadowed).enumerate()
        {
            for index in ones(std::mem::replace(shadowed, word) & !word).map(|bit| place * 64 + bit)
            {
                (self.digests[index], self.cells[index]) = Default::default();
            }
            slots.extend(ones(word).map(|bit| (first + place * 64 + bit) as u32));
        }
        if !slots.is_empty() {
            self.digests.resize(PIECE_SLOTS, 0);
            self.cells.resize(PIECE_SLOTS, Box::default());
        }
    }

    fn compare(&mut self, slot: u32, [names_shifted, has_points]: [bool; 2], survey: Survey) {
        let unit = survey.world.occupant(slot).expect("a watched slot has an entity");
        let (cells, fresh) = (&mut self.cells[slot as usize % PIECE_SLOTS], &mut self.fresh);
        gather(unit, survey, fresh);
        let mut change =
            Change { slot, is_public: false, is_private: false, names_shifted, has_points };
        let is_alike = |(old, new): (&Cell, &Cell)| old.field == new.field;
        if cells.len() == fresh.len()
            && cells[0].content == fresh[0].content
            && cells.iter().zip(&*fresh).all(is_alike)
        {
            for (old, new) in cells.iter_mut().zip(&*fresh) {
                if old.content != new.content {
                    *old = *new;
                    change.is_private |= new.field.is_private();
                    change.is_public |= !new.field.is_private();
                }
            }
        } else {
            (*cells, change.is_public) = (fresh[..].into(), true);
        }
        self.changes.push(change);
    }
}

/// Makes `cells` those of `unit`, as if all had just changed.
#[inline]
fn gather(unit: EntityRef, Survey { secrets, update, .. }: Survey, cells: &mut Vec<Cell>) {
    let position = unit.position().map(|position| position.map(f32::to_bits));
    let ShownStatus { is_doomed, is_corpse, is_dead } = unit.shown_status();
    let params = unit.shown_params().filter_map(|(name, param)| match param {
        Some((param, _)) if secrets.hides(param) => None,
        _ => Some((name.0, param.map(|(param, value)| (param, value.to_bits())))),
    });
    let tenure = Some(unit.shown_tenure()).filter(|&tenure| tenure != ShownTenure::default());
    let parts = [
        (
            Part::Shape,
            digest_of([(unit.entity().serial(), unit.template(), position.is_some())]) | 1,
        ),
        (Part::Status, pack([is_doomed, is_corpse, is_dead])),
        (Part::Position, digest_of(position)),
        (Part::Tags, digest_of(unit.tags())),
        (Part::Effects, digest_of(unit.shown_effects())),
        (Part::Timers, digest_of(unit.shown_timers())),
        (Part::Params, digest_of(params)),
        (Part::Run, digest_of(unit.shown_run())),
        (Part::Tenure, digest_of(tenure)),
        (Part::Glide, digest_of(unit.shown_glide())),
    ];
    cells.clear();
    cells.extend(parts.map(|(part, content)| Cell {
        content,
        changed: update,
        field: Field::Part(part),
    }));
    let cell = |(attribute, [value, base]): (AttributeId, [f32; 2])| {
        let visibility = secrets.attribute(attribute);
        let (id, is_private) = (attribute.to_bits() as u16, visibility == Visibility::Owner);
        let content = u64::from(value.to_bits()) | u64::from(base.to_bits()) << u32::BITS;
        let field = Field::Attribute { id, is_private };
        visibility.allows(true).then_some(Cell { content, changed: update, field })
    };
    cells.extend(unit.shown_attributes().filter_map(cell).take(MOST_LISTED));
}
