//! The events that the workloads log, and the log that the peers and floors keep them in.

use crate::digest::Digest;
use crate::rules::{Ending, Fault, Wound};

#[derive(Clone, Copy)]
pub struct DamageApplied<H> {
    pub target: H,
    pub source: H,
    pub wound: Wound,
}

#[derive(Clone, Copy)]
pub struct Completion {
    pub id: u64,
    pub result: Result<(), Fault>,
}

#[derive(Clone, Copy)]
pub struct Pulse<H> {
    pub target: H,
    pub handle: u64,
    pub number: u32,
    pub definition: u8,
}

#[derive(Clone, Copy)]
pub struct Finish<H> {
    pub target: H,
    pub source: H,
    pub id: u64,
    pub ending: Ending,
}

/// One list for each kind of event, which is the cheapest way to write them.
pub struct Log<H> {
    pub damage: Vec<DamageApplied<H>>,
    pub completions: Vec<Completion>,
    pub pulses: Vec<Pulse<H>>,
    pub finishes: Vec<Finish<H>>,
    last_request_id: u64,
}

impl<H> Default for Log<H> {
    fn default() -> Self {
        Self {
            damage: Vec::new(),
            completions: Vec::new(),
            pulses: Vec::new(),
            finishes: Vec::new(),
            last_request_id: 0,
        }
    }
}

impl<H> Log<H> {
    /// Requests complete in the order in which they were queued, so the next id is this one's.
    #[inline]
    pub fn complete(&mut self, result: Result<(), Fault>) {
        self.last_request_id += 1;
        self.completions.push(Completion { id: self.last_request_id, result });
    }

    /// Logs what a queued hit did, then its completion.
    #[inline]
    pub fn complete_hit(&mut self, source: H, target: H, result: Result<Wound, Fault>) {
        let result = result.map(|wound| self.damage.push(DamageApplied { target, source, wound }));
        self.complete(result);
    }

    /// Empties the log into `digest`. `unit` gives the number of the unit behind a handle.
    pub fn drain(&mut self, digest: &mut Digest, unit: impl Fn(H) -> u32) {
        for DamageApplied { target, source, wound } in self.damage.drain(..) {
            digest.damage(DamageApplied { target: unit(target), source: unit(source), wound });
        }
        for completion in self.completions.drain(..) {
            digest.completion(completion);
        }
        for Pulse { target, handle, number, definition } in self.pulses.drain(..) {
            digest.pulse(Pulse { target: unit(target), handle, number, definition });
        }
        for Finish { target, source, id, ending } in self.finishes.drain(..) {
            digest.finish(Finish { target: unit(target), source: unit(source), id, ending });
        }
    }
}
