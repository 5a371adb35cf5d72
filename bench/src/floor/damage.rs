//! A unit is half a cache line and its handle is its index, so a hit touches two lines, both prefetched.

use maniple_archetypes::Large;

use crate::digest::{Digest, UnitState};
use crate::inputs::{Hit, Inputs};
use crate::log::Log;
use crate::prefetch::prefetch;
use crate::rules::{Attack, Fault, Vitals, Wound, strike};
use crate::scenario::{Scenario, Unit};
use crate::simulation::Simulation;

const LOOKAHEAD: usize = 24;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Slot {
    vitals: Vitals,
    attack: Attack,
    armor: f32,
    /// No slot is used twice, so this does the work of a serial.
    occupied: bool,
}

pub struct Floor {
    slots: Vec<Slot>,
    prepared: Vec<Hit<u32>>,
    queue: Vec<Hit<u32>>,
    log: Log<u32>,
}

impl Floor {
    pub fn new(scenario: &Scenario) -> Self {
        let slot = |unit: &Unit| Slot {
            vitals: unit.vitals,
            attack: unit.attack,
            armor: unit.armor,
            occupied: true,
        };
        // Large pages, as the engine asks for.
        let mut slots = Vec::new();
        slots.make_room(scenario.units.len() + scenario.ghosts);
        slots.extend(scenario.units.iter().map(slot));
        slots.resize(slots.len() + scenario.ghosts, Slot { occupied: false, ..slots[0] });
        Self { slots, prepared: Vec::new(), queue: Vec::new(), log: Log::default() }
    }
}

#[inline(always)]
fn apply(slots: &mut [Slot], hit: &Hit<u32>) -> Result<Wound, Fault> {
    let Slot { attack, occupied: has_source, .. } = slots[hit.source as usize];
    let target = &mut slots[hit.target as usize];
    if !target.occupied {
        Err(Fault::StaleTarget)
    } else if !has_source {
        Err(Fault::StaleSource)
    } else if hit.source == hit.target {
        Err(Fault::SelfDamage)
    } else {
        strike(&hit.blow, attack, target.armor, &mut target.vitals)
    }
}

impl Simulation for Floor {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        self.prepared.clone_from(&inputs.hits);
    }

    fn tick(&mut self, _delta_ns: u64) {
        self.queue.clear();
        self.queue.extend_from_slice(&self.prepared);
        let (slots, queue) = (&mut self.slots[..], &self.queue[..]);
        for (place, hit) in queue.iter().enumerate() {
            if let Some(ahead) = queue.get(place + LOOKAHEAD) {
                prefetch(&slots[ahead.source as usize]);
                prefetch(&slots[ahead.target as usize]);
            }
            self.log.complete_hit(hit.source, hit.target, apply(slots, hit));
        }
    }

    fn drain(&mut self, digest: &mut Digest) {
        self.log.drain(digest, |unit| unit);
    }

    fn revive(&mut self, unit: u32, full: Vitals) {
        self.slots[unit as usize].vitals = full;
    }

    fn state(&self, unit: u32) -> UnitState {
        let Slot { vitals, attack, armor, .. } = self.slots[unit as usize];
        UnitState::new(vitals, armor, attack.power)
    }
}
