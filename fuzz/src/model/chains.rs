//! What led to a follow-up.

use super::{
    follow_ups::{Errand, FollowUp},
    world::Handle,
};
use crate::scenario::Name;

#[derive(Clone)]
struct Link {
    effect: Name,
    /// Whether it is a spawn or an activation of that effect's, which counts as another effect.
    is_deed: bool,
    /// Whether a trigger without `chain` asked for it.
    is_guarded: bool,
    /// The entity whose death it answers.
    victim: Option<Handle>,
    /// Whether the search for loops stops here.
    starts_afresh: bool,
}

/// A follow-up and all that led to it, the oldest first.
#[derive(Clone, Default)]
pub struct Chain(Vec<Link>);

impl Chain {
    /// The chain with one more follow-up, unless it holds that one's trigger back.
    pub fn extended(&self, follow_up: &FollowUp, starts_afresh: bool) -> Option<Self> {
        let new = Link {
            effect: follow_up.effect.clone(),
            is_deed: matches!(follow_up.errand, Errand::Spawn(_) | Errand::Activate(_)),
            is_guarded: follow_up.fired().is_some_and(|fired| fired.trigger.chain != Some(true)),
            victim: follow_up.victim(),
            starts_afresh,
        };
        let holds_back =
            |old: &Link| old.is_guarded && old.effect == new.effect && old.victim == new.victim;
        let is_held_back = new.is_guarded && self.0.iter().any(holds_back);
        (!is_held_back).then(|| Self([&self.0[..], &[new]].concat()))
    }

    /// Whether an effect has come twice since the chain last started afresh.
    pub fn is_in_loop(&self) -> bool {
        let links = &self.0[self.0.iter().rposition(|link| link.starts_afresh).unwrap_or(0)..];
        let is_same =
            |one: &Link, other: &Link| (&one.effect, one.is_deed) == (&other.effect, other.is_deed);
        (0..links.len()).any(|place| links[..place].iter().any(|it| is_same(it, &links[place])))
    }
}
