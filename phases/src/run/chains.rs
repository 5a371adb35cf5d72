//! What led to each follow-up: which triggers may not fire again, and which follow-ups are in a loop.
//!
//! A death breaks no rule by following another, because each takes a life. So it begins a fresh path,
//! unless lives are being renewed: its victim has died before in this line, or someone has been spawned.

use std::collections::HashMap;
use std::num::NonZeroU32;

use maniple_core::{Entity, NameSlot};

use crate::commit::journal::{Chain, Deed, Errand, FollowUp};

#[derive(Clone, Copy)]
struct Link {
    effect: NameSlot,
    victim: Option<Entity>,
    before: Option<NonZeroU32>,
}

/// The follow-up that is running.
#[derive(Clone, Copy)]
struct Running {
    chain: Chain,
    /// What it adds to the chain, until it has: its effect, and whether a trigger that does not chain
    /// asked for it, on which victim. Most follow-ups lead to none, and so take no link.
    own: Option<(NameSlot, Option<Option<Entity>>)>,
}

#[derive(Default)]
pub(crate) struct Chains {
    running: Option<Running>,
    /// They are numbered from 1.
    links: Vec<Link>,
    /// How many transactions have asked for follow-ups.
    askers: u64,
    /// Which of them first had each entity die in this line. It is for look-up only.
    first_deaths: HashMap<Entity, u64, maniple_core::LookupHasher>,
    victims: Vec<Entity>,
    has_spawned: bool,
    /// How many in loops have joined in this tick or direct call.
    pub joined: u32,
    dropped: u64,
}

impl Chains {
    #[inline]
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    #[inline]
    pub fn note_spawn(&mut self) {
        self.has_spawned |= self.is_running();
    }

    /// Notes that `follow_up` runs, and returns whether it is in a loop that has been cut.
    #[inline(always)]
    pub(super) fn begin(&mut self, follow_up: &FollowUp) -> bool {
        let guard = match &follow_up.errand {
            Errand::Trigger(firing) if !firing.chain => Some(firing.victim),
            _ => None,
        };
        self.running =
            Some(Running { chain: follow_up.chain, own: Some((follow_up.effect, guard)) });
        follow_up.chain.loops & (self.dropped > 0)
    }

    /// Notes that an area selects, which adds nothing to its chain. Returns the same.
    pub(super) fn begin_selection(&mut self, follow_up: &FollowUp) -> bool {
        self.running = Some(Running { chain: follow_up.chain, own: None });
        follow_up.chain.loops & (self.dropped > 0)
    }

    /// Ends a line, and returns how many it dropped.
    #[inline]
    pub(super) fn end(&mut self) -> u64 {
        (self.running, self.has_spawned) = (None, false);
        self.links.clear();
        while let Some(victim) = self.victims.pop() {
            self.first_deaths.remove(&victim);
        }
        std::mem::take(&mut self.dropped)
    }

    /// Gives one transaction's follow-ups their chains, and keeps those that are to run. `most` may loop.
    #[inline]
    pub(super) fn admit_all(&mut self, asked: &mut Vec<FollowUp>, most: u32) {
        let is_death = |follow_up: &FollowUp| matches!(&follow_up.errand, Errand::Trigger(firing) if firing.victim.is_some());
        if self.is_running() || asked.iter().any(is_death) {
            let chain = self.link_running();
            self.askers += 1;
            asked.retain_mut(|follow_up| self.admit(follow_up, chain, most));
        }
    }

    /// The chain of the running follow-up, with that in it.
    fn link_running(&mut self) -> Chain {
        let Some(Running { chain, own }) = &mut self.running else { return Chain::default() };
        if let Some((effect, guard)) = own.take() {
            let mut add = |last: &mut Option<NonZeroU32>, victim| {
                self.links.push(Link { effect, victim, before: *last });
                *last = NonZeroU32::new(self.links.len() as u32);
            };
            match guard {
                Some(None) => add(&mut chain.guards, None),
                Some(victim) => add(&mut chain.deaths, victim),
                None => {}
            }
            if !chain.loops {
                add(&mut chain.path, None);
            }
        }
        *chain
    }

    fn has(&self, last: Option<NonZeroU32>, effect: NameSlot, victim: Option<Entity>) -> bool {
        let link = |number: Option<NonZeroU32>| Some(self.links[number?.get() as usize - 1]);
        std::iter::successors(link(last), |last| link(last.before))
            .any(|link| (link.effect, link.victim) == (effect, victim))
    }

    fn admit(&mut self, follow_up: &mut FollowUp, mut chain: Chain, most: u32) -> bool {
        let effect = follow_up.effect;
        if matches!(&follow_up.errand, Errand::Deed(deed) if matches!(**deed, Deed::Select { .. }))
        {
            follow_up.chain = chain;
            return true;
        }
        if let Errand::Trigger(firing) = &follow_up.errand {
            let is_first_death = firing.victim.is_some_and(|victim| self.is_first_death(victim));
            let guarding = if firing.victim.is_some() { chain.deaths } else { chain.guards };
            if !firing.chain && !is_first_death && self.has(guarding, effect, firing.victim) {
                return false;
            }
            if is_first_death && !self.has_spawned {
                (chain.path, chain.loops) = (None, false);
            }
        }
        chain.loops = chain.loops || self.has(chain.path, effect, None);
        if chain.loops && self.joined >= most {
            self.dropped += 1;
            return false;
        }
        (self.joined, follow_up.chain) = (self.joined + u32::from(chain.loops), chain);
        true
    }

    fn is_first_death(&mut self, victim: Entity) -> bool {
        let first = self.first_deaths.entry(victim).or_insert_with(|| {
            self.victims.push(victim);
            self.askers
        });
        *first == self.askers
    }
}
