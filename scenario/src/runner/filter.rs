//! A reaction's `where`.

use maniple_core::{Definitions, Event};

use super::progress::Progress;
use crate::script::{Reaction, Wanted};
use crate::trace::{Field, Fields, describe};

/// Whether the event has every field that the reaction asks for, with the wanted value.
pub(super) fn passes(
    reaction: &Reaction,
    event: &Event,
    names: &Definitions,
    progress: &Progress,
) -> bool {
    let mut filter = Filter { conditions: &reaction.conditions, progress, met: 0 };
    describe(event, names, &mut filter);
    filter.met == reaction.conditions.len()
}

struct Filter<'a> {
    conditions: &'a [(&'static str, Wanted)],
    progress: &'a Progress,
    met: usize,
}

impl Fields for Filter<'_> {
    fn take(&mut self, name: &'static str, field: Field) {
        let Some((_, wanted)) = self.conditions.iter().find(|(own, _)| *own == name) else {
            return;
        };
        self.met += usize::from(match (wanted, field) {
            (Wanted::Null, Field::Null) => true,
            (Wanted::Flag(wanted), Field::Flag(found)) => *wanted == found,
            (Wanted::Number(wanted), Field::Number(found)) => *wanted == found,
            (Wanted::Number(wanted), Field::Whole(found)) => *wanted == found as f64 as f32,
            (Wanted::Word(wanted), Field::Word(found)) => wanted.eq_ignore_ascii_case(found),
            (Wanted::Entity(slot), Field::Entity(found)) => {
                self.progress.entities[*slot] == Some(found)
            }
            _ => false,
        });
    }
}
