//! Carries out one client's requests: each once, in order, and only what it may ask.

use std::time::Duration;

use maniple_core::Entity;
use maniple_phases::{Cancel, World};

use super::secrets::Secrets;
use crate::action::{Action, Aim, Rejection, Request};
use crate::error::NetError;
use crate::settings::ServerSettings;
use crate::wire::input::Input;
use crate::wire::update::Answers;

/// What a client may act with, and on.
pub(super) struct Rights<'a> {
    /// In order.
    pub owned: &'a [Entity],
    pub sees: &'a dyn Fn(Entity) -> bool,
    pub secrets: &'a Secrets,
}

#[derive(Debug)]
pub(super) struct Authority {
    /// Those that the client may still lack.
    pub answers: Answers,
    /// The entities that have acted since the last update. Their owner needs a record of each, to end
    /// its prediction, even if nothing has changed.
    pub actors: Vec<Entity>,
    /// The world's time that one request uses up, and how much of it the client has and may have.
    cost: Duration,
    credit: Duration,
    most_credit: Duration,
    credited_at: Duration,
}

impl Authority {
    pub fn new(settings: &ServerSettings) -> Self {
        let cost =
            (Duration::from_secs(1) / settings.requests_per_second).max(Duration::from_nanos(1));
        let most_credit = cost * settings.request_burst;
        Self {
            answers: Answers { first_key: 1, results: Vec::new() },
            actors: Vec::new(),
            cost,
            credit: most_credit,
            most_credit,
            credited_at: Duration::ZERO,
        }
    }

    /// The key of the last request that has its answer.
    pub fn handled(&self) -> u64 {
        self.answers.first_key + self.answers.results.len() as u64 - 1
    }

    pub fn check(&self, input: &Input) -> Result<(), NetError> {
        match (self.answers.first_key..=self.handled() + 1).contains(&input.first_key) {
            true => Ok(()),
            false => {
                Err(NetError::OutOfTurn("it skips a request, or repeats one that was answered"))
            }
        }
    }

    /// Forgets the answers that the client has, and answers the new requests of a checked input.
    pub fn handle(&mut self, input: &Input, world: &mut World, rights: &Rights) {
        let Answers { first_key, results } = &mut self.answers;
        results.drain(..(input.first_key - *first_key) as usize);
        *first_key = input.first_key;

        // A restore can take the clock back.
        let earned = world.elapsed().saturating_sub(self.credited_at);
        (self.credit, self.credited_at) =
            ((self.credit + earned).min(self.most_credit), world.elapsed());

        for request in input.requests.iter().skip(self.answers.results.len()) {
            let result = self.carry_out(request, world, rights);
            self.actors.extend(result.map(|()| request.source()));
            self.answers.results.push(result);
        }
    }

    /// What is gone and what is hidden get the same answer, so that asking tells a client nothing.
    fn carry_out(
        &mut self,
        request: &Request,
        world: &mut World,
        rights: &Rights,
    ) -> Result<(), Rejection> {
        self.credit = self.credit.checked_sub(self.cost).ok_or(Rejection::RateLimited)?;
        let owns = |entity| rights.owned.binary_search(&entity).is_ok();
        if !owns(request.source()) || !world.contains(request.source()) {
            return Err(Rejection::NotOwned);
        }
        let is_seen = |target| (owns(target) || (rights.sees)(target)) && world.contains(target);
        let outcome = match *request {
            Request::Activate(Action { aim: Aim::Entity(target), .. }) if !is_seen(target) => {
                return Err(Rejection::UnseenTarget);
            }
            Request::Activate(action) => world.apply(action.activation()),
            Request::Cancel(source) => world.apply(Cancel::new(source)),
        };
        outcome.map(drop).map_err(|error| rights.secrets.rejection(error.fault()))
    }
}
