//! The state hash, which a game takes in every frame. It must cost no more than a checkpoint.
//!
//! It covers what the [walk](super::walk) does, and as little depends on layout or on the numbering of
//! definitions. But the walk gathers and sorts each entity's parts, and that is most of its time. Here
//! each part has a digest, which is bound to its entity's index, and the hash is their sum. A sum has
//! no order, so each pool is read in the order in which it lies, and nothing is sorted or copied.
//!
//! The parts that most entities have are digested by hand. All others go through [`Field`](crate::codec::field::Field).

mod instances;
mod mixer;
mod rows;
mod slots;

use maniple_core::Entity;
use rayon::prelude::*;

use self::mixer::{Mixer, digest};
use super::names::Keys;
use super::walk::{referred_remains, write_shared};
use crate::requests::command::Command;
use crate::requests::remains::Remains;
use crate::state::view::View;

/// With `in_pool`, threads share the sums.
pub(crate) fn state_hash(state: &View, in_pool: bool) -> u64 {
    let View {
        storage: _,
        positions: _,
        tags: _,
        timers: _,
        actors: _,
        lifecycles: _,
        rolls: _,
        corpses: _,
        remainders: _,
        grant_params: _,
        tenures: _,
        glides: _,
        // Those above are in `slots` and `rows`, and these are in `instances`.
        effects: _,
        captures: _,
        suspended: _,
        // These are shared.
        departed: _,
        tick: _,
        seed: _,
        own_rolls: _,
        counters: _,
        host_data: _,
        queues: _,
        flights: _,
        zones: _,
        definitions,
        // These are derived, or are no state.
        template_tables: _,
        doomed: _,
        phase: _,
        denials: _,
        owners: _,
        agenda: _,
        dependants: _,
        depletion: _,
        marks: _,
        audit: _,
    } = state;
    let keys = &Keys::new(state);
    let mut mixer = Mixer::new(keys, definitions.fingerprint());
    write_shared(state, &mut mixer);
    let ([slots, rows], (instances, gone)) = match in_pool {
        true => shared_sums(state),
        false => ([slots::sum(keys), rows::sum(keys)], instances::sum(keys, 0..usize::MAX)),
    };
    for sum in [slots, rows, instances, departed(keys, gone)] {
        mixer.add(sum);
    }
    mixer.finish()
}

/// Digests requests as the state hash does, so by the names in them and not by their ids.
pub(crate) fn request_digester(state: &View) -> impl Fn(&Command) -> u64 {
    let keys = Keys::new(state);
    move |request| digest(&keys, 0, request)
}

fn shared_sums(state: &View) -> ([u64; 2], (u64, Vec<Entity>)) {
    let (slots, keys) = (state.storage.slot_count() as usize, || Keys::new(state));
    let length = slots.div_ceil(2 * rayon::current_num_threads()).max(1);
    let instances = || {
        let pieces = (0..slots.div_ceil(length)).into_par_iter();
        let sums =
            pieces.map(|piece| instances::sum(&keys(), piece * length..(piece + 1) * length));
        sums.reduce(Default::default, |(sum, mut gone), (more, others)| {
            gone.extend(others);
            (sum.wrapping_add(more), gone)
        })
    };
    let others = || rayon::join(|| slots::sum(&keys()), || rows::sum(&keys())).into();
    rayon::join(others, instances)
}

/// `gone` are the sources of instances that have gone.
fn departed(keys: &Keys, gone: Vec<Entity>) -> u64 {
    let digests = referred_remains(keys.state, gone.into_iter()).flat_map(|(entity, remains)| {
        let Remains { attributes, tags, position, owner } = remains;
        let salt = digest(keys, 0, &(entity, (*position, *owner)));
        let attributes = attributes.iter().map(move |own| digest(keys, salt, own));
        attributes.chain(tags.iter().map(move |tag| digest(keys, salt, tag))).chain([salt])
    });
    digests.fold(0, u64::wrapping_add)
}
