//! A Bevy message for each kind of event, under the kind's name. Read one with a `MessageReader`.
//!
//! Each dereferences to the engine's payload. The handles in it are the engine's, and
//! [`Combat::bevy_entity`](crate::Combat::bevy_entity) finds their entities.

use std::ops::Deref;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use maniple::{EventData, EventKind, EventKinds, Phase, RequestId};

use crate::combat::Combat;

macro_rules! declare_messages {
    ($($variant:ident $field:ident $name:literal $payload:ident $summary:literal,)+) => {
        $(
            #[doc = $summary]
            #[derive(Message, Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $variant {
                /// The entity of the unit that the event is [about](EventData::entity), even if it has just
                /// been despawned. A unit that came and went within one tick never had one.
                pub about: Option<Entity>,
                /// The tick, counted from 1.
                pub tick: u64,
                /// The phase, or `None` between ticks.
                pub phase: Option<Phase>,
                /// The queued request that was running.
                pub request: Option<RequestId>,
                /// It rises by one with each event, so it gives the order of messages of several kinds.
                pub number: u64,
                /// What happened.
                pub data: maniple::$payload,
            }

            impl Deref for $variant {
                type Target = maniple::$payload;

                fn deref(&self) -> &Self::Target {
                    &self.data
                }
            }
        )+

        /// Only these kinds get a buffer. Bevy then reports a reader of any other, which would wait in vain.
        pub(crate) fn register(app: &mut App, kinds: EventKinds) {
            $(if kinds.contains(EventKind::$variant) {
                app.add_message::<$variant>();
            })+
        }

        #[derive(SystemParam)]
        pub(crate) struct Buffers<'w> {
            $($field: Option<ResMut<'w, Messages<$variant>>>,)+
        }

        impl Buffers<'_> {
            fn write(&mut self, event: maniple::Event, about: Option<Entity>, number: u64) {
                let maniple::Event { tick, phase, request, data, .. } = event;
                match data {
                    $(EventData::$variant(data) => {
                        if let Some(buffer) = &mut self.$field {
                            buffer.write($variant { about, tick, phase, request, number, data });
                        }
                    })+
                    _ => unreachable!("the engine's events and these messages come from one table"),
                }
            }
        }
    };
}

maniple_core::with_events!(declare_messages);

pub(crate) fn deliver(mut combat: ResMut<Combat>, mut buffers: Buffers, mut count: Local<u64>) {
    let Combat { world, links, .. } = &mut *combat;
    for event in world.drain_events() {
        let about = event.data.entity().and_then(|unit| links.last_entity(unit));
        buffers.write(event, about, *count);
        *count += 1;
    }
    links.forget_ended();
}
