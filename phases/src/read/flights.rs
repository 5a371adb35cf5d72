//! Reading projectiles.

use maniple_archetypes::FloatMode;
use maniple_core::{Flight, FlightId};

use crate::state::flights::Status;
use crate::state::view::View;

impl View {
    /// How many projectiles there are whose end is not yet published.
    pub fn flight_count(&self) -> usize {
        self.flights.count()
    }

    /// Those projectiles, in order of id.
    pub fn flights(&self) -> impl Iterator<Item = Flight> {
        let present =
            self.flights.bodies.iter().enumerate().filter(|(_, body)| body.status != Status::Gone);
        present.map(|(place, _)| self.describe_flight(place))
    }

    fn describe_flight(&self, place: usize) -> Flight {
        let _mode = FloatMode::standard();
        self.flights.describe(self.definitions.rules(), place)
    }

    /// One projectile, if it is still flying.
    pub fn flight(&self, id: FlightId) -> Option<Flight> {
        self.flights.find(id).map(|place| self.describe_flight(place))
    }
}
