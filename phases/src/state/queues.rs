//! The nine bounded FIFO queues.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use maniple_archetypes::{Large, prefetch_beyond};
use maniple_core::{DeathId, Entity, Fault, Limits, Queue, RequestId};

use crate::requests::command::{AbilityRequest, PersistentRequest};
use crate::requests::damage::{Attachments, BareHit};
use crate::requests::effects::ApplyEffect;
use crate::requests::entities::{ChangeAttribute, ChangeTag};
use crate::requests::snapshots::{RestoreAttributes, RestoreState};

/// Requests have consecutive ids, so none is stored.
#[derive(Debug)]
pub(crate) struct Fifo<T> {
    pub waiting: VecDeque<T>,
    pub issued: u64,
}

maniple_archetypes::clone_in_place!(Fifo<T: Clone> { waiting, issued });

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), issued: 0 }
    }
}

impl<T> Fifo<T> {
    /// How many more requests may wait.
    #[inline(always)]
    pub fn room(&self, queue: Queue, limits: &Limits) -> usize {
        (limits.queue(queue).pending as usize).saturating_sub(self.waiting.len())
    }

    /// Starts to load the request that is this far from the front.
    #[inline(always)]
    pub fn prefetch(&self, distance: usize) {
        if let Some(first) = self.waiting.front() {
            prefetch_beyond(std::slice::from_ref(first), distance);
        }
    }

    /// Starts an empty ring from its beginning again, so that a tick's requests lie in one piece.
    #[inline(always)]
    pub fn rewind(&mut self) {
        if self.waiting.is_empty() {
            self.waiting.clear();
        }
    }

    #[inline(always)]
    pub fn push(&mut self, queue: Queue, limits: &Limits, request: T) -> Result<RequestId, Fault> {
        if self.room(queue, limits) == 0 {
            return Err(Fault::QueueFull);
        }
        self.rewind();
        self.waiting.add(request);
        self.issued += 1;
        Ok(RequestId::new(queue, self.issued))
    }

    /// Queues what `convert` makes of each request, and returns the first id and their number. Unless
    /// they are sure to fit, it hands them back.
    #[inline(always)]
    pub fn push_whole<I: Iterator>(
        &mut self,
        (queue, limits): (Queue, &Limits),
        requests: I,
        convert: impl FnMut(I::Item) -> T,
    ) -> Result<(RequestId, usize), I> {
        let (least, most) = requests.size_hint();
        if most != Some(least) || least > self.room(queue, limits) {
            return Err(requests);
        }
        let before = self.waiting.len();
        self.rewind();
        self.waiting.make_room(least);
        // The iterator is the host's, and the requests that came before a panic need their ids too.
        let requests = requests.take(least).map(convert);
        let extended = catch_unwind(AssertUnwindSafe(|| self.waiting.extend(requests)));
        let (first, count) = (RequestId::new(queue, self.issued + 1), self.waiting.len() - before);
        self.issued += count as u64;
        extended.unwrap_or_else(|panic| resume_unwind(panic));
        Ok((first, count))
    }

    /// The number of the first request that waits.
    #[inline(always)]
    pub fn first_number(&self) -> u64 {
        self.issued - self.waiting.len() as u64 + 1
    }
}

/// The attachments of the waiting hits that have any, each with its hit's number, in order.
#[derive(Debug, Default)]
pub(crate) struct AttachmentQueue(pub VecDeque<(u64, Attachments)>);

maniple_archetypes::clone_in_place!(AttachmentQueue(_));

impl AttachmentQueue {
    #[inline(always)]
    pub fn add(&mut self, number: u64, attachments: Attachments) {
        let Attachments { context, captured, damage_type } = &attachments;
        if context.is_some() || captured.is_some() || damage_type.is_some() {
            if self.0.is_empty() {
                self.0.clear();
            }
            self.0.add((number, attachments));
        }
    }

    /// Takes those of the hit that was first in the queue.
    #[inline]
    pub fn take(&mut self, number: u64) -> Option<Attachments> {
        self.0.pop_front_if(|first| first.0 == number).map(|(_, attachments)| attachments)
    }

    /// Those of these hits, which were waiting when the queue was last made contiguous.
    pub fn among(&self, numbers: Range<u64>) -> &[(u64, Attachments)] {
        let all = self.0.as_slices().0;
        let [start, end] =
            [numbers.start, numbers.end].map(|number| all.partition_point(|own| own.0 < number));
        &all[start..end]
    }
}

#[derive(Debug, Default)]
pub(crate) struct Queues {
    pub state_restore: Fifo<RestoreState>,
    pub attribute_restore: Fifo<RestoreAttributes>,
    pub attribute_change: Fifo<ChangeAttribute>,
    pub tag_change: Fifo<ChangeTag>,
    pub instant_effect: Fifo<ApplyEffect>,
    pub persistent_effect: Fifo<PersistentRequest>,
    pub damage: Fifo<BareHit>,
    pub damage_attachments: AttachmentQueue,
    /// Deactivations take ids from the same counter, so these ids have gaps.
    pub death: VecDeque<(DeathId, Entity)>,
    pub ability: Fifo<AbilityRequest>,
}

maniple_archetypes::clone_in_place!(Queues {
    state_restore,
    attribute_restore,
    attribute_change,
    tag_change,
    instant_effect,
    persistent_effect,
    damage,
    damage_attachments,
    death,
    ability,
});

impl Queues {
    #[inline(always)]
    pub fn waiting(&self, queue: Queue) -> usize {
        match queue {
            Queue::StateRestore => self.state_restore.waiting.len(),
            Queue::AttributeRestore => self.attribute_restore.waiting.len(),
            Queue::AttributeChange => self.attribute_change.waiting.len(),
            Queue::TagChange => self.tag_change.waiting.len(),
            Queue::InstantEffect => self.instant_effect.waiting.len(),
            Queue::PersistentEffect => self.persistent_effect.waiting.len(),
            Queue::Damage => self.damage.waiting.len(),
            Queue::Death => self.death.len(),
            Queue::Ability => self.ability.waiting.len(),
            _ => 0,
        }
    }

    pub fn shrink(&mut self) {
        self.state_restore.waiting.shrink_to_fit();
        self.attribute_restore.waiting.shrink_to_fit();
        self.attribute_change.waiting.shrink_to_fit();
        self.tag_change.waiting.shrink_to_fit();
        self.instant_effect.waiting.shrink_to_fit();
        self.persistent_effect.waiting.shrink_to_fit();
        self.damage.waiting.shrink_to_fit();
        self.damage_attachments.0.shrink_to_fit();
        self.death.shrink_to_fit();
        self.ability.waiting.shrink_to_fit();
    }
}
