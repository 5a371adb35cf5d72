//! What effect instances and projectiles captured, in pooled blocks of exactly the words they need.

use std::sync::Arc;

use maniple_archetypes::{Growth, Slab, lengthen, prefetch};
use maniple_core::archive::FORGOTTEN;
use maniple_core::formula::damage::SourceValues;
use maniple_core::rules::MOST_CARRIED;
use maniple_core::{AbilityId, Context, DamageId, Entity};

use super::shown::Told;
use crate::requests::damage::CapturedSource;

/// All that a later hit takes from the request behind it.
#[derive(Clone, Debug)]
pub(crate) struct CapturedHit {
    pub source: CapturedSource,
    pub crit_roll: f32,
    pub ability: Option<AbilityId>,
    pub context: Option<Arc<Context>>,
}

/// The same, borrowed from wherever it is kept.
#[derive(Clone, Copy)]
pub(crate) struct CapturedHitRef<'a> {
    pub definition: DamageId,
    pub source: Option<Entity>,
    pub crit_roll: f32,
    pub values: &'a SourceValues,
    /// It may end before those that were missing.
    pub carried: &'a [f32],
    pub ability: Option<AbilityId>,
    pub context: Option<&'a Arc<Context>>,
}

impl<'a> CapturedHitRef<'a> {
    /// `numbers` are the critical roll, the source's three values, and those that it carries.
    #[inline(always)]
    pub fn new(
        definition: DamageId,
        source: Option<Entity>,
        numbers: &'a [f32],
        ability: Option<AbilityId>,
        context: Option<&'a Arc<Context>>,
    ) -> Self {
        let ([crit_roll, values @ ..], carried) =
            numbers.split_first_chunk::<4>().expect("a hit has four numbers");
        Self {
            definition,
            source,
            crit_roll: *crit_roll,
            values: bytemuck::cast_ref(values),
            carried,
            ability,
            context,
        }
    }
}

impl CapturedHit {
    #[inline]
    pub fn as_ref(&self) -> CapturedHitRef<'_> {
        let Self {
            source: CapturedSource { definition, entity, ref values, ref carried, .. },
            crit_roll,
            ability,
            ref context,
        } = *self;
        CapturedHitRef {
            definition,
            source: entity,
            crit_roll,
            values,
            carried,
            ability,
            context: context.as_ref(),
        }
    }
}

impl From<CapturedHitRef<'_>> for CapturedHit {
    #[inline]
    fn from(hit: CapturedHitRef) -> Self {
        let CapturedHitRef {
            definition,
            source,
            crit_roll,
            values,
            carried: given,
            ability,
            context,
        } = hit;
        let mut carried = [CapturedSource::NOT_CARRIED; _];
        if !given.is_empty() {
            carried[..given.len()].copy_from_slice(given);
        }
        Self {
            source: CapturedSource {
                definition,
                entity: source,
                values: *values,
                carried,
                remains: None,
            },
            crit_roll,
            ability,
            context: context.cloned(),
        }
    }
}

/// What an instance keeps of its application, for the effects that it leads to.
#[derive(Clone, Debug)]
pub(crate) struct Aura {
    pub crit_roll: f32,
    pub ability: Option<AbilityId>,
    pub context: Option<Arc<Context>>,
    /// Whether it was applied since its bearer's last death, and so works on the corpse.
    pub is_posthumous: bool,
}

/// A word that is the same just for hits with the same definition and ability, and the hit's numbers.
pub(crate) type PlainHit<'a> = (u64, &'a [f32]);

/// The first word of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block(u32);

impl Block {
    /// Nothing was captured.
    pub const EMPTY: Self = Self(u32::MAX);
}

const NO_CONTEXT: u32 = u32::MAX;

const AURA_WORDS: usize = 3;
/// No id has this bit.
const POSTHUMOUS: u32 = !FORGOTTEN;
/// The state holds no forgotten id, so that can stand for none.
const NO_ABILITY: u32 = FORGOTTEN;

#[inline(always)]
fn ability_in(word: u32) -> Option<AbilityId> {
    (word != NO_ABILITY).then(|| AbilityId::from_bits(word))
}

/// A block is a header with three counts, then the magnitudes, the words of the hit and those of the aura.
#[derive(Debug, Default)]
pub(crate) struct Captures {
    words: Vec<u32>,
    /// The first free block of each length. A free block's first word is the next one.
    free: Vec<Block>,
    contexts: Slab<Arc<Context>>,
    /// What a replica has in their place. A world has none.
    pub told: Option<Box<Told>>,
}

maniple_archetypes::clone_in_place!(Captures { words, free, contexts, told });

impl Captures {
    #[inline(always)]
    pub fn store(
        &mut self,
        values: &[f32],
        hit: Option<CapturedHitRef>,
        aura: Option<&Aura>,
    ) -> Block {
        if values.is_empty() && hit.is_none() && aura.is_none() {
            Block::EMPTY
        } else {
            self.store_words(values, hit, aura)
        }
    }

    #[inline(never)]
    fn store_words(
        &mut self,
        values: &[f32],
        hit: Option<CapturedHitRef>,
        aura: Option<&Aura>,
    ) -> Block {
        let mut tail = arrayvec::ArrayVec::<u32, { 7 + MOST_CARRIED + AURA_WORDS }>::new();
        if let Some(CapturedHitRef {
            definition,
            crit_roll,
            values,
            carried,
            ability,
            context,
            ..
        }) = hit
        {
            let ability = ability.map_or(NO_ABILITY, AbilityId::to_bits);
            let SourceValues { power, crit_chance, crit_multiplier } = *values;
            let kept =
                carried.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1);
            tail.push(definition.to_bits());
            tail.push(context.map_or(NO_CONTEXT, |context| self.contexts.insert(context.clone())));
            tail.push(ability);
            tail.extend([crit_roll, power, crit_chance, crit_multiplier].map(f32::to_bits));
            tail.extend(carried[..kept].iter().map(|value| value.to_bits()));
        }
        let hit_words = tail.len();
        if let Some(&Aura { crit_roll, ability, ref context, is_posthumous }) = aura {
            let ability = ability.map_or(NO_ABILITY, AbilityId::to_bits);
            let context =
                context.clone().map_or(NO_CONTEXT, |context| self.contexts.insert(context));
            tail.extend([
                ability | if is_posthumous { POSTHUMOUS } else { 0 },
                context,
                crit_roll.to_bits(),
            ]);
        }
        let length = 1 + values.len() + tail.len();
        let start = match self.free.get_mut(length).filter(|free| **free != Block::EMPTY) {
            Some(free) => std::mem::replace(free, Block(self.words[free.0 as usize])).0 as usize,
            None => {
                let start = self.words.len();
                lengthen(&mut self.words, start + length, 0);
                start
            }
        };
        // Free blocks are scattered, so the next would wait for its own.
        self.free.get(length).into_iter().for_each(|&next| self.prefetch(next));
        self.words[start] = values.len() as u32
            | (hit_words as u32) << 16
            | ((tail.len() - hit_words) as u32) << 24;
        let (stored_values, stored_tail) =
            self.words[start + 1..start + length].split_at_mut(values.len());
        stored_values.copy_from_slice(bytemuck::cast_slice(values));
        stored_tail.copy_from_slice(&tail);
        Block(start as u32)
    }

    #[inline(always)]
    fn parts(&self, block: Block) -> (&[u32], &[u32]) {
        let Some((header, rest)) =
            self.words.get(block.0 as usize..).and_then(<[u32]>::split_first)
        else {
            return (&[], &[]);
        };
        let (values, rest) = rest.split_at((header & 0xffff) as usize);
        (values, &rest[..usize::from((header >> 16) as u8)])
    }

    /// The magnitudes and the hit in `block`, unless it has an aura or its hit has a context.
    #[inline(always)]
    pub fn plain_parts(&self, block: Block) -> Option<(&[f32], Option<PlainHit<'_>>)> {
        let (&header, rest) = self.words.get(block.0 as usize..)?.split_first()?;
        let (values, rest) = rest.split_at_checked((header & 0xffff) as usize)?;
        let hit = match rest.get(..(header >> 16) as usize).filter(|_| header >> 24 == 0)? {
            [] => None,
            &[definition, NO_CONTEXT, ability, ref numbers @ ..] => Some((
                u64::from(definition) << 32 | u64::from(ability),
                bytemuck::cast_slice(numbers),
            )),
            _ => return None,
        };
        Some((bytemuck::cast_slice(values), hit))
    }

    /// Where the words of the aura in `block` begin.
    #[inline]
    fn aura_start(&self, block: Block) -> Option<usize> {
        let header = *self.words.get(block.0 as usize).filter(|&header| header >> 24 != 0)?;
        Some((block.0 + 1 + (header & 0xffff) + (header >> 16 & 0xff)) as usize)
    }

    #[inline(always)]
    pub fn has_aura(&self, block: Block) -> bool {
        self.aura_start(block).is_some()
    }

    #[inline]
    pub fn aura(&self, block: Block) -> Option<Aura> {
        let &[marked, context, crit_roll] = self.words[self.aura_start(block)?..].first_chunk()?;
        Some(Aura {
            crit_roll: f32::from_bits(crit_roll),
            ability: ability_in(marked & !POSTHUMOUS),
            context: self.contexts.get(context).cloned(),
            is_posthumous: marked & POSTHUMOUS != 0,
        })
    }

    /// Notes that the bearer of the aura in `block`, if there is one, has died since it was applied.
    pub fn outlive_aura(&mut self, block: Block) {
        if let Some(start) = self.aura_start(block) {
            self.words[start] &= !POSTHUMOUS;
        }
    }

    #[inline]
    pub fn values(&self, block: Block) -> &[f32] {
        bytemuck::cast_slice(self.parts(block).0)
    }

    pub fn replace_value(&mut self, block: Block, place: u16, value: f32) -> f32 {
        debug_assert!(usize::from(place) < self.values(block).len());
        f32::from_bits(std::mem::replace(
            &mut self.words[block.0 as usize + 1 + usize::from(place)],
            value.to_bits(),
        ))
    }

    /// Copies the magnitudes in `block` into as many `words`, so that they outlast a write.
    #[inline]
    pub fn copy_values<'a>(&self, block: Block, words: &'a mut [u32]) -> &'a mut [f32] {
        if !words.is_empty() {
            words.copy_from_slice(self.parts(block).0);
        }
        bytemuck::cast_slice_mut(words)
    }

    /// The hit in `block`. Its owner keeps the source's handle.
    #[inline(always)]
    pub fn hit(&self, block: Block, source: Option<Entity>) -> Option<CapturedHitRef<'_>> {
        let (&[definition, context, ability], numbers) = self.parts(block).1.split_first_chunk()?;
        let (definition, context, ability) =
            (DamageId::from_bits(definition), self.contexts.get(context), ability_in(ability));
        Some(CapturedHitRef::new(
            definition,
            source,
            bytemuck::cast_slice(numbers),
            ability,
            context,
        ))
    }

    #[inline(always)]
    pub fn release(&mut self, block: Block) {
        if block != Block::EMPTY {
            self.release_words(block);
        }
    }

    #[inline(never)]
    fn release_words(&mut self, block: Block) {
        let (values, tail) = self.parts(block);
        let mut length = 1 + values.len() + tail.len();
        if let Some(&context) = tail.get(1) {
            self.contexts.remove(context);
        }
        if let Some(start) = self.aura_start(block) {
            self.contexts.remove(self.words[start + 1]);
            length += AURA_WORDS;
        }
        if length >= self.free.len() {
            self.free.resize(length + 1, Block::EMPTY);
        }
        self.words[block.0 as usize] = std::mem::replace(&mut self.free[length], block).0;
    }

    #[inline(always)]
    pub fn prefetch(&self, block: Block) {
        if block != Block::EMPTY {
            prefetch(&self.words, block.0 as usize);
            prefetch(&self.words, block.0 as usize + 7);
        }
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        let count = self.words.len();
        growth.of_vec(&mut self.words, count);
    }

    pub fn shrink(&mut self) {
        self.words.shrink_to_fit();
        self.contexts.shrink();
    }
}
