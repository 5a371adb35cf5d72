//! Effect instances, and what they captured.

use std::ops::Range;

use maniple_core::archive::Kind;
use maniple_core::formula::damage::SourceValues;
use maniple_core::formula::rare;
use maniple_core::{EffectId, Entity, VersionIndex};

use super::mixer::{Memo, SALTS, digest, fold, mix, pair};
use crate::codec::names::Space;
use crate::persist::names::Keys;
use crate::state::captures::{Block, CapturedHitRef};
use crate::state::effects::Instance;

/// Blocks are asked for as they are met, and read once this many wait.
const WAITING: usize = 64;

/// Returns the sum of those of the entities in `slots`, and those of their sources that have gone.
pub(super) fn sum(keys: &Keys, slots: Range<usize>) -> (u64, Vec<Entity>) {
    match keys.state.suspended.is_empty() && keys.state.departed.is_empty() {
        true => sweep::<true>(keys, slots),
        false => sweep::<false>(keys, slots),
    }
}

/// `IS_PLAIN` says that no instance is suspended, and that no source has left remains.
#[inline(never)]
fn sweep<const IS_PLAIN: bool>(keys: &Keys, slots: Range<usize>) -> (u64, Vec<Entity>) {
    let (state, rules) = (keys.state, keys.state.definitions.rules());
    let mut effects = Memo::new(rules.effects.rules().len(), |index| {
        let effect = VersionIndex::<EffectId>::new(index);
        let key = keys.of(Space::Version(Kind::Effect), rules.id(effect).to_bits());
        [key, mix(key, 0), rules.of(effect).persistence.period.unwrap_or(SALTS[7])]
    });
    let (mut sum, mut gone) = (0_u64, Vec::new());
    let (mut waiting, mut count) = ([(0, Block::EMPTY); WAITING], 0);
    state.effects.instances.visit_all(
        slots,
        #[inline(always)]
        |index, node, instance| {
            let [key, salt, period] = effects.get(instance.effect.number());
            let Instance { id, end, next, pulses, source, backlog, captured, stacks, effect: _ } =
                *instance;
            // Settling adds a period to `next` for each pulse, so this is the same before and after.
            let rhythm = next.wrapping_sub(pulses.wrapping_mul(period));
            let mut counts = u64::from(backlog) | u64::from(stacks) << 32;
            if !IS_PLAIN {
                counts |= u64::from(state.suspended.contains(node)) << 48;
                if let Some(source) = source.filter(|&source| !state.contains(source)) {
                    gone.push(source);
                }
            }
            let source = source.map_or(0, Entity::to_bits);
            let own = fold(
                fold(id.get() ^ key, end ^ salt) ^ counts,
                fold(rhythm ^ key, source ^ salt) ^ u64::from(index),
            );
            if captured == Block::EMPTY {
                sum = sum.wrapping_add(own);
                return;
            }
            state.captures.prefetch(captured);
            (waiting[count % WAITING], count) = ((own, captured), count + 1);
            if count % WAITING == 0 {
                sum = sum.wrapping_add(rare(blocks(keys, &waiting)));
            }
        },
    );
    (sum.wrapping_add(blocks(keys, &waiting[..count % WAITING])), gone)
}

/// The sum of instances, each from its digest so far and its block.
#[inline(never)]
fn blocks(keys: &Keys, blocks: &[(u64, Block)]) -> u64 {
    let (captures, mut sum) = (&keys.state.captures, 0_u64);
    // Neighbours mostly have the same definition and ability.
    let (mut last_names, mut key) = (u64::MAX, 0);
    for &(instance, block) in blocks {
        let own = match captures.plain_parts(block) {
            Some((values, None)) => with_numbers(instance, values),
            Some((values, Some((names, &[first, second, third, fourth, ref carried @ ..])))) => {
                if names != last_names {
                    (last_names, key) = (names, key_of_hit(keys, block));
                }
                let state = with_numbers(instance, values);
                with_numbers(fold(pair(first, second) ^ state, pair(third, fourth) ^ key), carried)
            }
            _ => with_any_block(keys, instance, block),
        };
        sum = sum.wrapping_add(own);
    }
    sum
}

#[inline(always)]
fn with_numbers(mut state: u64, mut values: &[f32]) -> u64 {
    while let [value, rest @ ..] = values {
        (state, values) = (mix(state, value.to_bits().into()), rest);
    }
    state
}

#[inline(never)]
fn key_of_hit(keys: &Keys, block: Block) -> u64 {
    digest(keys, 0, &keys.state.captures.hit(block, None).map(|hit| (hit.definition, hit.ability)))
}

#[inline(never)]
fn with_any_block(keys: &Keys, instance: u64, block: Block) -> u64 {
    let captures = &keys.state.captures;
    let mut state = with_numbers(instance, captures.values(block));
    if let Some(hit) = captures.hit(block, None) {
        let CapturedHitRef { definition, source: _, crit_roll, values, carried, ability, context } =
            hit;
        let SourceValues { power, crit_chance, crit_multiplier } = *values;
        state = with_numbers(state, &[crit_roll, power, crit_chance, crit_multiplier]);
        state =
            digest(keys, with_numbers(state, carried), &((definition, ability), context.cloned()));
    }
    digest(keys, state, &captures.aura(block))
}
