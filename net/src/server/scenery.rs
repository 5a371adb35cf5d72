//! One client's list of one kind of scenery.

use maniple_core::formula::motion::{length, offset};
use xxhash_rust::xxh3::xxh3_64;

use super::outbox::{Cargo, Outbox};
use super::scene::Scene;
use crate::interest::Sphere;
use crate::wire::scenery::{Prop, begin_stretch, end_stretch, write_prop};

/// A stretch ends with the prop that takes it past this, so that it leaves no large gap in a packet.
const STRETCH_BYTES: usize = 160;
/// How many props ahead the parties are prefetched.
const AHEAD: usize = 20;

#[derive(Debug)]
pub(super) struct Scenery<P> {
    /// What the client sees at this update, in order of id.
    pub visible: Vec<P>,
    /// The digest of the last list that was sent, unless some of that was lost. An empty list has 0.
    sent: Option<u64>,
    sent_update: u32,
    /// The stretches of this update's list, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl<P> Default for Scenery<P> {
    fn default() -> Self {
        let (visible, sent_update, bytes, ends) = Default::default();
        Self { visible, sent: Some(0), sent_update, bytes, ends }
    }
}

impl<P: Prop> Scenery<P> {
    /// The share in which all that the client sees would fit.
    pub fn need(&self) -> usize {
        self.visible.len() * P::BYTES + 2 * STRETCH_BYTES
    }

    /// Writes the list in about `share` bytes. If not all fit, it has the nearest or else the oldest.
    pub fn write(&mut self, scene: &Scene, share: usize) {
        let (&Scene { book, sight, seat, .. }, most) = (scene, share / P::BYTES);
        if let Some(Sphere { centre, .. }) =
            sight.sphere(seat).filter(|_| self.visible.len() > most)
        {
            let distance = |prop: &P| length(offset(centre, prop.position())).to_bits();
            self.visible.select_nth_unstable_by_key(most, |prop| (distance(prop), prop.id()));
            self.visible.truncate(most);
            self.visible.sort_unstable_by_key(P::id);
        }
        let Self { visible, bytes, ends, .. } = self;
        bytes.clear();
        ends.clear();
        let (mut last, mut start) = (0, 0);
        begin_stretch(bytes, last);
        for (place, prop) in visible.iter().enumerate().take(most) {
            let later = visible.get(place + AHEAD).into_iter().flat_map(P::parties).flatten();
            later.for_each(|party| sight.prefetch(party.index()));
            let number @ 1.. = prop.number(book) else { continue };
            if bytes.len() > share {
                break;
            } else if bytes.len() - start > STRETCH_BYTES {
                end_stretch(bytes, false);
                start = bytes.len();
                ends.push(start);
                begin_stretch(bytes, last);
            }
            write_prop(bytes, (prop, number), scene, &mut last);
        }
        visible.clear();
        end_stretch(bytes, true);
        ends.push(bytes.len());
        let digest = if last == 0 { 0 } else { xxh3_64(bytes) };
        if self.sent.replace(digest) == Some(digest) {
            self.ends.clear();
        }
    }

    /// Sends the list that was written, if the client may lack it.
    pub fn send(&mut self, outbox: &mut Outbox, cargo: Cargo, update: u32) {
        let mut start = 0;
        for &end in &self.ends {
            self.sent_update = update;
            if !outbox.put(P::HEAD, &self.bytes[std::mem::replace(&mut start, end)..end], cargo) {
                self.sent = None;
            }
        }
    }

    /// Notes that a stretch that was sent in `update` will not arrive.
    pub fn lose(&mut self, update: u32) {
        self.sent.take_if(|_| update == self.sent_update);
    }
}
