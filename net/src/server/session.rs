//! One client's session: what it has been sent, and the making of its next update.

use maniple_archetypes::FloatMode;
use maniple_core::AttributeId;
use maniple_core::formula::motion::{length, offset};
use maniple_phases::World;
use maniple_phases::replication::{ShownFlight, ShownZone};

use super::authority::{Authority, Rights};
use super::backlog::{Backlog, Entry};
use super::outbox::{Cargo, Outbox};
use super::reports::{Batches, Report};
use super::scene::Scene;
use super::scenery::Scenery;
use super::shadows::Field;
use super::transfers::Transfers;
use crate::error::NetError;
use crate::settings::ServerSettings;
use crate::wire::book::Book;
use crate::wire::input::{Acks, Input};
use crate::wire::record::RecordWriter;
use crate::wire::update::Head;

const MOST_PACKETS_BETWEEN_UPDATES: u32 = 64;
/// Few records are longer. An update that has this much room for each need not rank them.
const AMPLE_RECORD_BYTES: usize = 96;
/// How many records ahead each step of prefetching is.
const AHEAD: usize = 4;

/// The less, the sooner a record that is due should go: what is near, or has waited long.
fn rank(scene: &Scene, entry: &Entry) -> u32 {
    let place = scene.sight.position(entry.slot).filter(|_| scene.sees_slot(entry.slot));
    let remoteness = match place.zip(scene.sight.sphere(scene.seat)) {
        _ if scene.owns_slot(entry.slot) => 0.0,
        Some((at, sphere)) => {
            1.0 + 4.0 * (length(offset(sphere.centre, at)) / sphere.radius).min(1.0)
        }
        None => 1.0,
    };
    // The bits of floats that are not negative sort as the floats do.
    (remoteness / (scene.update - entry.due_since + 1) as f32).to_bits()
}

/// Writes the fields that changed after `entry` was acknowledged.
#[inline]
fn write_record(scene: &Scene, item: &mut Vec<u8>, entry: &Entry, handled: u64) {
    let mut record = RecordWriter::new(item, scene.book, scene);
    if !scene.sees_slot(entry.slot) {
        return record.gone();
    }
    let (cells, is_owner) = (scene.shadows.cells(entry.slot), scene.owns_slot(entry.slot));
    let is_whole = cells[0].changed > entry.acknowledged;
    for cell in cells.iter().filter(|cell| cell.changed > entry.acknowledged) {
        match cell.field {
            field if field.is_private() && !is_owner => {}
            Field::Attribute { id, .. } => {
                record.attribute(AttributeId::from_bits(id.into()), cell.numbers())
            }
            Field::Part(_) if is_whole && cell.content == 0 => {}
            Field::Part(part) => record
                .part(part, scene.world.occupant(entry.slot).expect("a seen slot has an entity")),
        }
    }
    if is_owner {
        record.handled(handled);
    }
}

#[derive(Debug)]
pub(super) struct Session {
    pub number: u32,
    /// The sequence of the client's latest packet, or 0.
    pub received: u64,
    packets_since_update: u32,
    pub authority: Authority,
    pub backlog: Backlog,
    pub batches: Batches,
    pub flights: Scenery<ShownFlight>,
    pub zones: Scenery<ShownZone>,
    /// The slots that have points, in order, and which of those the client may know: at the last
    /// update, and at this one.
    points: [Vec<(u32, [bool; 2])>; 2],
    pub outbox: Outbox,
    transfers: Transfers,
    /// Whether the last update left a record that was due.
    was_full: bool,
    /// The places in the backlog of the records to send, and the item that is being written.
    due: Vec<u32>,
    item: Vec<u8>,
}

impl Session {
    pub fn new(number: u32, settings: &ServerSettings) -> Self {
        Self {
            number,
            received: 0,
            packets_since_update: 0,
            authority: Authority::new(settings),
            backlog: Backlog::default(),
            batches: Batches::default(),
            flights: Scenery::default(),
            zones: Scenery::default(),
            points: Default::default(),
            outbox: Outbox::new(number, settings),
            transfers: Transfers::default(),
            was_full: false,
            due: Vec::new(),
            item: Vec::new(),
        }
    }

    pub fn receive(
        &mut self,
        input: &Input,
        world: &mut World,
        rights: &Rights,
    ) -> Result<(), NetError> {
        if input.sequence <= self.received {
            return Err(NetError::Stale);
        } else if !(1..=self.outbox.sequence()).contains(&input.acks.newest) {
            return Err(NetError::OutOfTurn("it acknowledges a packet that was never sent"));
        } else if self.packets_since_update == MOST_PACKETS_BETWEEN_UPDATES {
            return Err(NetError::TooManyPackets);
        }
        self.authority.check(input)?;

        self.received = input.sequence;
        self.packets_since_update += 1;
        self.acknowledge(input.acks);
        self.authority.handle(input, world, rights);
        Ok(())
    }

    fn acknowledge(&mut self, acks: Acks) {
        let Self { backlog, batches, flights, zones, transfers, .. } = self;
        self.outbox.acknowledge(acks, |cargo, update, has_arrived| match cargo {
            Cargo::Record { slot } if has_arrived => backlog.acknowledge(slot, update),
            Cargo::Record { slot } => backlog.lose(slot, update),
            Cargo::Batch { number } => batches.settle(number, has_arrived),
            Cargo::Flights if !has_arrived => flights.lose(update),
            Cargo::Zones if !has_arrived => zones.lose(update),
            Cargo::Flights | Cargo::Zones | Cargo::Answers => {}
            Cargo::Fragment { lane, place } => {
                if let Some((slot, made)) = transfers.settle((lane, place), update, has_arrived) {
                    backlog.get(slot).into_iter().for_each(|entry| entry.is_in_transfer = false);
                    backlog.acknowledge(slot, made);
                }
            }
        });
    }

    /// Gives up the oldest packets of a client that has long been silent.
    pub fn expire(&mut self) {
        if self.outbox.is_overdue() {
            self.acknowledge(Acks::default());
        }
    }

    /// Notes that the client may no longer have what was being sent of `slot`.
    pub fn restart(&mut self, slot: u32, update: u32) {
        if self.transfers.cancel(slot) {
            let entries = self.backlog.0.iter_mut().filter(|entry| entry.slot == slot);
            entries.for_each(|entry| entry.is_in_transfer = false);
        }
        self.backlog.add_restart(slot, update);
    }

    /// Notes which points of `slot` the client may know. That can change while the entity does not.
    pub fn note_points(&mut self, slot: u32, seen: [bool; 2], update: u32) {
        let [former, current] = &mut self.points;
        let place = former.binary_search_by_key(&slot, |entry| entry.0);
        if place.is_ok_and(|place| former[place].1 != seen) {
            self.backlog.add_restart(slot, update);
        }
        current.push((slot, seen));
    }

    /// Makes the packets of an update, the most important first. Each kind of item has a share of the
    /// budget, in eighths, so that none can starve the others. What is left then goes to any.
    pub fn compose(&mut self, scene: &Scene, reports: &[Report]) {
        let _mode = FloatMode::standard();
        let &Scene { world, book, update, .. } = scene;
        let eighth = self.outbox.budget() / 8;
        self.packets_since_update = 0;
        self.backlog.merge();
        self.points.swap(0, 1);
        self.points[1].clear();
        self.batches.gather(reports, scene);
        self.outbox.begin(update, world.ticks(), world.elapsed().as_nanos() as u64);

        self.send_answers(book);
        self.send_records(scene, self.outbox.used() + eighth, |slot| scene.owns_slot(slot));
        // Zones and projectiles have half between them, and either can use what the other leaves.
        let for_zones =
            self.zones.need().min(eighth.max((4 * eighth).saturating_sub(self.flights.need())));
        self.zones.write(scene, for_zones);
        self.zones.send(&mut self.outbox, Cargo::Zones, update);
        self.flights.write(scene, 4 * eighth - for_zones);
        self.flights.send(&mut self.outbox, Cargo::Flights, update);
        self.send_backlogs(eighth, eighth);
        self.was_full = !self.send_records(scene, usize::MAX, |_| true);
        self.send_backlogs(8 * eighth, 8 * eighth);
        self.outbox.seal();
    }

    fn send_answers(&mut self, book: &Book) {
        if !self.authority.answers.results.is_empty() {
            self.item.clear();
            self.authority.answers.write(&mut self.item, book);
            assert!(self.outbox.put(Head::Answers, &self.item, Cargo::Answers), "they come first");
        }
    }

    fn send_backlogs(&mut self, event_bytes: usize, fragment_bytes: usize) {
        let limit = self.outbox.used() + event_bytes;
        self.batches.send(&mut self.outbox, limit);
        let limit = self.outbox.used() + fragment_bytes;
        self.transfers.send(&mut self.outbox, limit, &mut self.item);
    }

    /// Sends the records that are due of the slots that are `wanted`, until the update has used `limit`
    /// bytes. Returns whether there was room for all.
    fn send_records(&mut self, scene: &Scene, limit: usize, wanted: impl Fn(u32) -> bool) -> bool {
        let Self { backlog: Backlog(entries), outbox, transfers, due, item, .. } = self;
        due.clear();
        let places = (0..).zip(&*entries).filter(|(_, entry)| entry.is_due() && wanted(entry.slot));
        due.extend(places.map(|(place, _)| place));
        // The order of slots takes fewer bytes, and no time.
        let room = limit.min(outbox.budget()) - outbox.used();
        if self.was_full || due.len() * AMPLE_RECORD_BYTES > room {
            due.sort_by_cached_key(|&place| rank(scene, &entries[place as usize]));
        }

        for (turn, &place) in due.iter().enumerate() {
            for step in 0..3 {
                if let Some(&later) = due.get(turn + (3 - step) * AHEAD) {
                    let slot = entries[later as usize].slot;
                    scene.shadows.prefetch(slot, step);
                    scene.sight.prefetch(slot);
                    scene.world.prefetch_shown(slot, step);
                }
            }
            let entry @ &mut Entry { slot, .. } = &mut entries[place as usize];
            item.clear();
            write_record(scene, item, entry, self.authority.handled());
            if item.len() > outbox.most_item_bytes() {
                entry.is_in_transfer = transfers.start(slot, scene.update, item, outbox);
                if !entry.is_in_transfer {
                    continue;
                }
            } else if outbox.used() >= limit
                || !outbox.put(Head::Record { slot }, item, Cargo::Record { slot })
            {
                return false;
            }
            entry.note_sent(scene.update);
        }
        true
    }
}
