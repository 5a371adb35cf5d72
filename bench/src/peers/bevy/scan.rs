//! A pass over a query that collects results, on bevy's threads if the run has more than one.

use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;
use bevy_utils::Parallel;

use crate::peers::is_parallel;

/// Visits every item. Each thread adds what it finds to its own value in `found`.
#[inline]
pub fn scan<'s, D: IterQueryData, T: Default + Send>(
    query: &mut Query<'_, 's, D>,
    found: &Parallel<T>,
    visit: impl Fn(&mut T, D::Item<'_, 's>) + Send + Sync + Clone,
) {
    if is_parallel() {
        query
            .par_iter_mut()
            .for_each_init(|| found.borrow_local_mut(), |found, item| visit(found, item));
    } else {
        found.scope(|found| query.iter_mut().for_each(|item| visit(found, item)));
    }
}
