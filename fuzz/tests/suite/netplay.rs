//! Replicas of generated scenarios, over links that lose, double, reorder and delay.

use std::sync::Mutex;

use maniple_fuzz::generate;
use maniple_fuzz::netplay::{self, Tally};

use crate::seeds;

#[test]
fn once_a_bad_link_drains_each_replica_has_all_that_it_may_see_and_nothing_else() {
    let tallies = Mutex::new(Vec::new());
    seeds::for_each(24, |seed| {
        let tally = netplay::check(&generate::from_seed(seed), seed);
        tally.map(|tally| tallies.lock().unwrap().push(tally))
    });
    let counts = tallies.into_inner().unwrap().into_iter().map(|tally| {
        let Tally { entities, effects, previews, confirmed, rejected, hits, .. } = tally;
        [entities, effects, previews, confirmed, rejected, hits]
    });
    let sums = counts.fold([0; 6], |sums, counts| std::array::from_fn(|at| sums[at] + counts[at]));
    assert!(seeds::range(24) != (0..24) || sums.iter().all(|&sum| sum >= 10), "{sums:?}");
}
