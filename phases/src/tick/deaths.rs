//! The Death Handling phase.

use maniple_core::{Fault, Queue, RequestId};

use crate::commit::entities::destroy;

use crate::read::ahead::{Ahead, each_ahead};
use crate::run::engine::Engine;
use crate::state::view::View;

pub(super) fn run_deaths(engine: &mut Engine, queue: Queue, count: usize) {
    for turn in 0..count {
        let state = &engine.parts.state;
        each_ahead(
            turn,
            |distance| state.queues.death.get(distance).map(|(_, entity)| entity.index()),
            #[inline(always)]
            |index, ahead| prefetch_doomed(state, index, ahead),
        );
        let (death, target) =
            engine.parts.state.queues.death.pop_front().expect("each job waits in the queue");
        let id = RequestId::new(queue, death.get());
        engine.parts.publisher.request = Some(id);
        let result =
            engine.transact(|tx| destroy(tx, target, false)).or(Err(Fault::EntityAlreadyInvalid));
        engine.complete(id, [None, Some(target)], result);
    }
}

#[inline]
fn prefetch_doomed(state: &View, index: u32, ahead: Ahead) {
    state.prefetch_instances(index, ahead);
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_slot(index);
            state.tags.prefetch_head(index);
            state.positions.prefetch(index);
            state.timers.0.prefetch_head(index);
            state.lifecycles.prefetch_number(index);
        }
        Ahead::Midway => {
            state.tags.prefetch_last(index);
            state.timers.0.prefetch_depth(index, 0);
        }
        Ahead::Near => state.storage.prefetch_row(index),
    }
}
