//! The walk over a world's logical state. It is the same for two worlds that differ only in layout,
//! in the order of their pools or in the numbering of their definitions.

use maniple_core::formula::motion::canonical;
use maniple_core::{EffectId, Entity, FlightId, FlightResult, ProjectileId};

use super::entity::{Slots, saved};
use super::names::{Keys, name_key};
use crate::codec::field::{Field, Label, Sink, fields, write_added, write_items, write_list};
use crate::requests::damage::{Damage, NO_VERSION};
use crate::requests::remains::Remains;
use crate::state::captures::CapturedHit;
use crate::state::flights::{Body, Cargo, Course, Origin, Status};
use crate::state::queues::{Fifo, Queues};
use crate::state::view::{Counters, View};
use crate::state::zones::Zone;

fields!(Counters { instances, lifecycles, flights, deaths });

fields!(Cargo { id, start, velocity, age, pierced, crit_roll, ability, context } added { course });
fields!(Course { goal, lands, arrives });
fields!(Zone { id, effect, source, point, end, next, pulses, values, crit_roll, ability, context });

saved! {
    SavedFlight {
        projectile: ProjectileId,
        id: FlightId,
        source: Entity,
        target: Entity,
        position: [f32; 3],
        lifetime: u64,
        /// How it ends in the next tick, if the host has said so.
        result: Option<FlightResult>,
        effect: Option<EffectId>,
        hit: Option<CapturedHit>,
        magnitudes: Vec<f32>,
        cargo: Option<Cargo>,
    }
}

impl Keys<'_> {
    pub fn walk(&self, sink: &mut impl Sink) {
        write_shared(self.state, sink);
        write_departed(self.state, sink);
        let mut slots = Slots::new(self);
        (0..self.state.storage.slot_count()).for_each(|index| slots.write(index, sink));
    }
}

/// Writes all that belongs to no one entity, living or gone.
pub(super) fn write_shared(state: &View, sink: &mut impl Sink) {
    let View {
        tick,
        seed,
        own_rolls,
        counters,
        host_data,
        queues,
        flights,
        zones,
        // These are written entity by entity, but for their clocks.
        storage: _,
        effects,
        lifecycles: _,
        positions: _,
        tags: _,
        actors: _,
        captures: _,
        timers: _,
        suspended: _,
        grant_params: _,
        rolls: _,
        corpses: _,
        remainders: _,
        tenures: _,
        glides: _,
        // These are written as far as anything refers to them.
        departed: _,
        // These are derived, or are no state.
        definitions: _,
        template_tables: _,
        doomed: _,
        phase: _,
        denials: _,
        owners: _,
        agenda: _,
        dependants: _,
        depletion: _,
        audit: _,
        marks: _,
    } = state;
    tick.write("ticks", sink);
    effects.clock.write("elapsed", sink);
    counters.write("issued", sink);
    seed.write("seed", sink);
    write_added(own_rolls, "rolls", sink);

    let mut resources: Vec<_> = host_data.resources.iter().collect();
    resources.sort_by_cached_key(|(name, _)| name_key(name));
    let resources = (resources.len(), resources.into_iter());
    write_items("resources", resources, sink, |(name, place), sink| {
        sink.text("name", &name.to_ascii_lowercase());
        sink.bytes("", &host_data.values[place.clone()]);
    });

    sink.enter("queues", None);
    write_queues(queues, sink);
    sink.leave();

    let present = (flights.bodies.iter().zip(&flights.origins))
        .filter(|(body, _)| body.status != Status::Gone);
    write_items("flights", (flights.count(), present), sink, |(body, origin), sink| {
        saved_flight(state, body, origin).write("", sink)
    });
    if sink.format() > 1 {
        write_list("zones", zones.by_id.values(), sink);
    }
}

/// Writes the remains that are state, and how many slots there are.
pub(super) fn write_departed(state: &View, sink: &mut impl Sink) {
    let mut departed = Vec::from_iter(
        referred_remains(state, state.instance_sources())
            .map(|(entity, remains)| (entity, remains.clone().by_name(&state.definitions))),
    );
    departed.sort_unstable_by_key(|&(entity, _)| entity);
    write_added(&departed, "departed", sink);
    state.storage.slot_count().write("slots", sink);
}

pub(super) fn referred_remains(
    state: &View,
    sources: impl Iterator<Item = Entity>,
) -> impl Iterator<Item = (Entity, &Remains)> {
    let mut referred = Vec::new();
    state.list_referred_remains(sources, &mut referred);
    referred.into_iter().filter_map(|(_, entity)| Some((entity, state.departed.get(entity)?)))
}

#[inline]
fn saved_flight(state: &View, body: &Body, origin: &Origin) -> SavedFlight {
    let Body { position, target, lifetime, projectile, status } = *body;
    let Origin { id, source, captured, effect } = *origin;
    SavedFlight {
        projectile: state.definitions.rules().id(projectile),
        id,
        source,
        target,
        position: canonical(position),
        lifetime,
        result: if let Status::Finished(result) = status { Some(result) } else { None },
        effect: (effect != NO_VERSION).then(|| EffectId::from_bits(effect)),
        hit: state.captures.hit(captured, Some(source)).map(CapturedHit::from),
        magnitudes: state.captures.values(captured).to_vec(),
        cargo: state
            .flights
            .cargo_of(id)
            .map(|cargo| Cargo { velocity: canonical(cargo.velocity), ..cargo.clone() }),
    }
}

fn write_fifo<T: Field>(label: Label, fifo: &Fifo<T>, sink: &mut impl Sink) {
    sink.enter(label, None);
    fifo.issued.write("issued", sink);
    write_list("waiting", fifo.waiting.iter(), sink);
    sink.leave();
}

fn write_queues(queues: &Queues, sink: &mut impl Sink) {
    let Queues {
        state_restore,
        attribute_restore,
        attribute_change,
        tag_change,
        instant_effect,
        persistent_effect,
        damage,
        damage_attachments,
        death,
        ability,
    } = queues;
    write_fifo("state_restore", state_restore, sink);
    write_fifo("attribute_restore", attribute_restore, sink);
    write_fifo("attribute_change", attribute_change, sink);
    write_fifo("tag_change", tag_change, sink);
    write_fifo("instant_effect", instant_effect, sink);
    write_fifo("persistent_effect", persistent_effect, sink);
    write_fifo("ability", ability, sink);
    write_list("death", death.iter(), sink);

    let mut attached = damage_attachments.0.iter().peekable();
    let hits = damage.waiting.iter().zip(damage.first_number()..).map(|(&hit, number)| {
        let attachments = attached.next_if(|own| own.0 == number).map(|own| own.1.clone());
        Damage { hit, attachments: attachments.unwrap_or_default() }
    });
    sink.enter("damage", None);
    damage.issued.write("issued", sink);
    write_items("waiting", (damage.waiting.len(), hits), sink, |hit, sink| hit.write("", sink));
    sink.leave();
}
