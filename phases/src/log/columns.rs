//! A column for each kind of event.

use maniple_archetypes::{add_with, prefetch_whole};
use maniple_core::{EventData, EventKind};

macro_rules! columns {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        /// That of hits stays empty, and that of pulses has only the irregular ones.
        #[derive(Default)]
        pub(super) struct Columns {
            $(pub $column: Vec<maniple_core::$payload>,)+
        }

        impl Columns {
            /// It compiles to one arm, because callers name a constant kind.
            #[inline(always)]
            pub fn push(&mut self, kind: EventKind, build: impl FnOnce() -> EventData) {
                match kind {
                    $(EventKind::$variant => {
                        prefetch_whole(&self.$column, self.$column.len() + 4);
                        add_with(&mut self.$column, #[inline(always)] || match build() {
                            EventData::$variant(payload) => payload,
                            _ => unreachable!("an event is built as the kind that it is published as"),
                        });
                    })+
                    _ => unreachable!("every kind has a column"),
                }
            }

            pub fn pop(&mut self, kind: EventKind) {
                match kind {
                    $(EventKind::$variant => _ = self.$column.pop(),)+
                    _ => unreachable!("every kind has a column"),
                }
            }

            #[inline]
            pub fn get(&self, kind: EventKind, index: usize) -> EventData {
                match kind {
                    $(EventKind::$variant => EventData::$variant(self.$column[index].clone()),)+
                    _ => unreachable!("every kind has a column"),
                }
            }

            pub fn clear(&mut self) {
                $(self.$column.clear();)+
            }
        }
    };
}

maniple_core::with_events!(columns);
