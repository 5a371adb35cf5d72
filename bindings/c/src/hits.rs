//! Hits in bulk, in a third of the space of as many requests.

use maniple::{Damage, DamageId, TagId};

use crate::arrays::Array;
use crate::boundary::{entity, guard, optional, put};
use crate::changing;
use crate::ids::Id;
use crate::types::*;
use crate::world::{ManipleWorld, enter};

/// One hit, as `maniple_queue_hits` takes it. 0 is the default of every field.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ManipleHit {
    /// An entity, or 0 for none.
    pub source: ManipleEntity,
    /// Who is hit.
    pub target: ManipleEntity,
    /// The damage definition.
    pub definition: ManipleDamageId,
    /// The base damage.
    pub amount: f32,
    /// How much mitigation is ignored.
    pub penetration: f32,
    /// The critical roll. The world rolls for a hit that is given none.
    pub roll: f32,
    /// The fraction that passes the shield.
    pub shield_bypass: f32,
    /// The tag that is its type, or 0 for none.
    pub damage_type: ManipleTagId,
    /// Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
    pub has_roll: u64,
}

/// The critical roll that the caller gave, if any.
#[inline(always)]
pub(crate) fn given_roll(roll: f32, has_roll: u64) -> Option<f32> {
    (has_roll != 0 || roll != 0.0).then_some(roll)
}

impl ManipleHit {
    /// The hit as the engine takes it.
    #[inline(always)]
    pub fn request(&self) -> Damage {
        let definition = DamageId::from_c(self.definition);
        let mut hit = Damage::new(definition, entity(self.target), self.amount)
            .with_penetration(self.penetration)
            .with_shield_bypass(self.shield_bypass);
        if let Some(source) = optional(self.source) {
            hit = hit.with_source(source);
        }
        if let Some(roll) = given_roll(self.roll, self.has_roll) {
            hit = hit.with_crit_roll(roll);
        }
        if let Some(damage_type) = TagId::optional(self.damage_type) {
            hit = hit.with_damage_type(damage_type);
        }
        hit
    }
}

/// Fills `count` hits of `size` bytes each with zeros. Set at least their `target`, `definition`
/// and `amount`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_hits(hits: *mut ManipleHit, count: usize, size: usize) -> i32 {
    guard(|| {
        unsafe { Array::strided(hits, count, size, "hits") }?
            .fill(std::iter::repeat(ManipleHit::default()));
        Ok(())
    })
}

/// Queues `count` hits of `size` bytes each, up to the first that is refused. This is the fastest way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_queue_hits(
    world: *mut ManipleWorld,
    hits: *const ManipleHit,
    count: usize,
    size: usize,
    done: *mut usize,
) -> i32 {
    unsafe {
        enter(world, |held| {
            put(done, "done", || Ok(0))?;
            let hits = Array::input(hits, count, size, "hits")?;
            changing!(held, |engine| {
                let queued = engine.queue_all(hits.iter().map(|hit| hit.request()));
                done.write(queued.accepted);
                queued.refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
            })
        })
    }
}
