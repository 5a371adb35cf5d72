//! Positions without the dead, so that a pile of explosions does not search its own corpses again and again.

use maniple_archetypes::Positions;

use crate::read::entity_ref::EntityRef;
use crate::state::view::View;

/// Making them costs about as much as passing over this many of the dead for each position.
const PASSES_FOR_EACH: usize = 4;

#[derive(Default)]
pub(super) struct Survivors {
    /// They may hold some who have died since.
    positions: Option<Positions>,
    /// How many of the dead the searches have met since then.
    pub wasted: usize,
}

impl Survivors {
    /// They hold for one line of follow-ups. By the next, the whole state may have been replaced.
    #[inline]
    pub fn forget(&mut self) {
        self.wasted = 0;
        if self.positions.is_some() {
            self.positions = None;
        }
    }

    /// The positions to search in place of the world's, if it pays to have any.
    pub fn positions(&mut self, state: &mut View) -> Option<&Positions> {
        if std::mem::take(&mut state.marks.is_reshuffled) {
            self.forget();
        }
        if self.wasted > PASSES_FOR_EACH * state.storage.slot_count() as usize {
            let mut positions = Positions::default();
            let units =
                (0..state.storage.slot_count()).filter_map(|index| state.storage.occupant(index));
            for unit in units
                .map(|(entity, row)| EntityRef { state, entity, row })
                .filter(|unit| !unit.has_no_life_left())
            {
                unit.position()
                    .into_iter()
                    .for_each(|position| positions.set(unit.entity, position));
            }
            *self = Self { positions: Some(positions), wasted: 0 };
        }
        self.positions.as_ref()
    }
}
