//! Hands what has happened to the sessions of one group's seats that may know of it.

use maniple_phases::View;

use super::bits::ones;
use super::peer::Peer;
use super::reports::Report;
use super::scenery::Scenery;
use super::session::Session;
use super::shadows::{Change, Shadows};
use super::sight::Sight;
use crate::wire::scenery::Prop;

/// How many look-ups ahead the next is prefetched.
const AHEAD: usize = 12;

pub(super) struct Router<'a> {
    pub world: &'a View,
    pub sight: &'a Sight,
    /// By seat.
    pub peers: &'a mut [Option<Peer>],
    pub update: u32,
}

impl Router<'_> {
    /// Visits those of `seats` that are playing.
    #[inline]
    fn each(&mut self, seats: u64, mut visit: impl FnMut(usize, &mut Session)) {
        for seat in ones(seats) {
            if let Some(Some(Peer { session: Some(session), .. })) = self.peers.get_mut(seat) {
                visit(seat, session);
            }
        }
    }

    /// The entities that have come into view, left it, changed hands or acted.
    pub fn route_turns(&mut self) {
        let (sight, update) = (self.sight, self.update);
        for shift in &sight.shifts {
            self.each(shift.seats(), |_, session| session.restart(shift.slot, update));
        }
        for (seat, peer) in self.peers.iter_mut().enumerate() {
            let Some(Peer { session, handed_over, owned, .. }) = peer else { continue };
            let is_seen = |entity: &_| sight.sees(seat, *entity);
            let handed_over = handed_over.drain(..).filter(is_seen);
            let Some(session) = session else { continue };
            handed_over.for_each(|entity| session.restart(entity.index(), update));
            let actors = session.authority.actors.drain(..).filter(is_seen);
            for actor in actors.filter(|actor| owned.binary_search(actor).is_ok()) {
                session.backlog.add_change(actor.index(), update);
            }
        }
    }

    pub fn route_changes(&mut self, shadows: &Shadows) {
        let (world, sight, update) = (self.world, self.sight, self.update);
        for changes in shadows.changes() {
            for (place, &Change { slot, is_public, is_private, names_shifted, has_points }) in
                changes.iter().enumerate()
            {
                changes.get(place + AHEAD).into_iter().for_each(|later| sight.prefetch(later.slot));
                let viewers = sight.viewers_of_slot(slot);
                let owns = |&seat: &usize| {
                    let viewer = self.peers[seat].as_ref().and_then(Peer::viewer);
                    viewer.is_some_and(|viewer| viewer.owns_slot(world, slot))
                };
                let told = match (is_public, is_private) {
                    (true, _) => viewers,
                    (false, true) => ones(viewers).filter(owns).map(|seat| 1 << seat).sum(),
                    (false, false) => 0,
                };
                self.each(told, |_, session| session.backlog.add_change(slot, update));
                if names_shifted && viewers != 0 {
                    let unit = world.occupant(slot).expect("a watched slot has an entity");
                    let shifts =
                        unit.shown_references().filter_map(|named| sight.shift(named.index()));
                    let seats = shifts.fold(0, |seats, shift| seats | shift.seats());
                    self.each(viewers & seats, |_, session| {
                        session.backlog.add_restart(slot, update)
                    });
                }
                if has_points {
                    self.route_points(slot, viewers);
                }
            }
        }
    }

    fn route_points(&mut self, slot: u32, viewers: u64) {
        let unit = self.world.occupant(slot).expect("a watched slot has an entity");
        let (points, update) = (unit.shown_points(), self.update);
        for seat in ones(viewers) {
            let viewer = self.peers[seat].as_ref().and_then(Peer::viewer).expect("it is playing");
            let sees =
                |point| viewer.sees_point(self.sight.sphere(seat), Some(unit.entity()), point);
            let seen = points.map(|point| point.is_some_and(sees));
            self.each(1 << seat, |_, session| session.note_points(slot, seen, update));
        }
    }

    pub fn route_reports(&mut self, reports: &[Report]) {
        let sight = self.sight;
        for (place, report) in reports.iter().enumerate() {
            if let Some((victim, [source, _])) = reports.get(place + AHEAD).map(Report::parties) {
                source.into_iter().chain([victim]).for_each(|party| sight.prefetch(party.index()));
            }
            let (victim, others) = report.parties();
            let seeing = others.map(|other| other.map_or(0, |other| sight.witnesses(other)));
            self.each(sight.witnesses(victim), |seat, session| {
                session
                    .batches
                    .news
                    .push((place as u32, seeing.map(|seats| seats >> seat & 1 != 0)))
            });
        }
    }

    pub fn route_props<P: Prop>(
        &mut self,
        props: impl Iterator<Item = P>,
        scenery: impl Fn(&mut Session) -> &mut Scenery<P>,
    ) {
        let (world, sight) = (self.world, self.sight);
        for prop in props {
            let viewers = sight.viewers_of_prop(world, prop.position(), prop.parties());
            self.each(viewers, |_, session| scenery(session).visible.push(prop));
        }
    }
}
