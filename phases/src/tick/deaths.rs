//! The Death Handling phase.

use maniple_archetypes::Group;
use maniple_core::{Fault, Queue, RequestId};

use crate::commit::entities::destroy;
use crate::plan::prefetch::prefetch_party;
use crate::read::ahead::each_ahead;
use crate::run::engine::Engine;

pub(super) fn run_deaths(engine: &mut Engine, queue: Queue, count: usize) {
    for turn in 0..count {
        let state = &engine.parts.state;
        each_ahead(
            turn,
            |distance| state.queues.death.get(distance).map(|(_, entity)| entity.index()),
            #[inline(always)]
            |index, ahead| {
                state.prefetch_instances(index, ahead);
                prefetch_party(state, index, Group::Target, ahead);
            },
        );
        let (death, target) =
            engine.parts.state.queues.death.pop_front().expect("each job waits in the queue");
        let id = RequestId::new(queue, death.get());
        engine.parts.publisher.request = Some(id);
        let result = engine.transact(|tx| destroy(tx, target)).or(Err(Fault::EntityAlreadyInvalid));
        engine.complete(id, [None, Some(target)], result);
    }
}
