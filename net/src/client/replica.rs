//! What the server has said, and the owner's predictions on top of it.
//!
//! An entity is always shown afresh from the server's last word, and then its predictions are played
//! over that. So to undo one is to leave it out. A record says which requests it includes, and
//! takes the place of their predictions in the same step, so nothing is paid twice.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use maniple_core::time::{self, LATEST};
use maniple_core::{Definitions, Entity};
use maniple_phases::View;
use maniple_phases::replication::{ReplicaState, ShownFlight, ShownZone};

use crate::action::Request;
use crate::error::NetError;
use crate::wire::record::Known;
use crate::wire::scenery::{Prop, Stretch};

/// The entity indexes that a replica takes, unless the host asks for more.
const USUAL_SLOTS: u32 = 1 << 22;
const MOST_PREDICTIONS: usize = 128;
/// Far more than an update holds.
const MOST_PROPS: usize = 16_384;

#[derive(Debug)]
struct Prediction {
    key: u64,
    request: Request,
    /// The replica's clock when it was made.
    at: u64,
}

#[derive(Debug)]
pub(super) struct Replica {
    state: ReplicaState,
    /// By slot.
    known: BTreeMap<u32, Known>,
    owned: BTreeSet<Entity>,
    /// In order of key.
    predictions: Vec<Prediction>,
    flights: BTreeMap<u64, ShownFlight>,
    zones: BTreeMap<u64, ShownZone>,
    pub most_slots: u32,
}

impl Replica {
    pub fn new(definitions: &Definitions) -> Result<Self, NetError> {
        let state = ReplicaState::new(definitions.clone());
        let state = state.ok_or(NetError::NoRoom("the definitions have too many templates"))?;
        let (known, owned, predictions, flights, zones) = Default::default();
        Ok(Self { state, known, owned, predictions, flights, zones, most_slots: USUAL_SLOTS })
    }

    pub fn view(&self) -> &View {
        self.state.view()
    }

    pub fn known(&self, slot: u32) -> Option<&Known> {
        self.known.get(&slot)
    }

    pub fn owned(&self) -> impl Iterator<Item = Entity> {
        self.owned.iter().copied()
    }

    pub fn owns(&self, entity: Entity) -> bool {
        self.owned.contains(&entity)
    }

    fn clock(&self) -> u64 {
        self.view().elapsed().as_nanos() as u64
    }

    pub fn set_time(&mut self, tick: u64, clock: u64) {
        self.state.set_time(tick, clock);
    }

    pub fn advance(&mut self, delta: Duration) {
        let clock = self.clock() + time::nanoseconds(delta).unwrap_or(LATEST);
        self.set_time(self.view().ticks(), clock.min(LATEST));
    }

    pub fn check_room(&self, slot: u32) -> Result<(), NetError> {
        if slot >= self.most_slots {
            Err(NetError::NoRoom("an entity's index is past the client's most slots"))
        } else if !self.state.has_room() {
            Err(NetError::NoRoom("its entities have too many different sets of attributes"))
        } else {
            Ok(())
        }
    }

    /// Takes the server's word on what `slot` holds.
    pub fn update(&mut self, slot: u32, known: Option<Known>) {
        let owned = known.as_ref().and_then(|known| Some((known.portrait.entity, known.handled?)));
        self.predictions.retain(|Prediction { key, request, .. }| {
            let is_unsettled = |(entity, handled)| request.source() == entity && *key > handled;
            request.source().index() != slot || owned.is_some_and(is_unsettled)
        });
        let before = match known {
            Some(known) => self.known.insert(slot, known),
            None => self.known.remove(&slot),
        };
        before.into_iter().for_each(|before| _ = self.owned.remove(&before.portrait.entity));
        self.owned.extend(owned.map(|(entity, _)| entity));
        self.show(slot);
    }

    pub fn update_scenery(
        &mut self,
        flights: Vec<Stretch<ShownFlight>>,
        zones: Vec<Stretch<ShownZone>>,
    ) {
        if replace_stretches(&mut self.flights, flights) {
            self.state.show_flights(self.flights.values());
        }
        if replace_stretches(&mut self.zones, zones) {
            self.state.show_zones(self.zones.values());
        }
    }

    /// Shows what a request for an entity of its own is expected to do.
    pub fn predict(&mut self, key: u64, request: Request) {
        let is_expected = match request {
            Request::Activate(action) => self.state.can_predict(&action.activation()),
            Request::Cancel(_) => true,
        };
        if is_expected && self.predictions.len() < MOST_PREDICTIONS {
            self.predictions.push(Prediction { key, request, at: self.clock() });
            self.show(request.source().index());
        }
    }

    /// Undoes the predictions whose key `is_void`.
    pub fn withdraw(&mut self, is_void: impl Fn(u64) -> bool) {
        let void = self.predictions.extract_if(.., |prediction| is_void(prediction.key));
        let slots = Vec::from_iter(void.map(|prediction| prediction.request.source().index()));
        slots.into_iter().for_each(|slot| self.show(slot));
    }

    fn show(&mut self, slot: u32) {
        let Some(Known { portrait, handled }) = self.known.get(&slot) else {
            return self.state.hide(slot);
        };
        self.state.show(portrait, handled.is_some());
        for &Prediction { request, at, .. } in &self.predictions {
            match request {
                _ if request.source() != portrait.entity => {}
                Request::Activate(action) => self.state.predict(&action.activation(), at),
                Request::Cancel(source) => self.state.predict_cancel(source),
            }
        }
    }
}

/// Returns whether there were any.
fn replace_stretches<P: Prop>(shown: &mut BTreeMap<u64, P>, stretches: Vec<Stretch<P>>) -> bool {
    let has_any = !stretches.is_empty();
    for Stretch { ids, props } in stretches {
        shown.extract_if(ids, |_, _| true).for_each(drop);
        shown.extend(props.into_iter().map(|prop| (prop.id(), prop)));
    }
    while shown.len() > MOST_PROPS {
        shown.pop_first();
    }
    has_any
}
