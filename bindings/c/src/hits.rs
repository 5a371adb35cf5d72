//! Hits in bulk, in a third of the space of as many requests.

use maniple::{Damage, DamageId, TagId};

use crate::boundary::{Array, entity, guard, optional, put};
use crate::changing;
use crate::numbers::MANIPLE_NONE;
use crate::world::{ManipleWorld, enter};

/// One hit, as `maniple_queue_hits` takes it. Start from `maniple_hits`, because 0 is not the default of
/// `crit_roll` or `damage_type`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ManipleHit {
    /// An entity, or 0 for none.
    pub source: u64,
    /// Who is hit.
    pub target: u64,
    /// The damage definition.
    pub definition: u32,
    /// The base damage.
    pub amount: f32,
    /// How much mitigation is ignored.
    pub penetration: f32,
    /// The critical roll. With the default of 1 a hit is never critical.
    pub crit_roll: f32,
    /// The fraction that passes the shield.
    pub shield_bypass: f32,
    /// The tag that is its type, or the default of MANIPLE_NONE.
    pub damage_type: u32,
}

impl ManipleHit {
    /// The hit as the engine takes it.
    #[inline(always)]
    pub fn request(&self) -> Damage {
        let definition = DamageId::from_bits(self.definition);
        let mut hit = Damage::new(definition, entity(self.target), self.amount)
            .with_penetration(self.penetration)
            .with_crit_roll(self.crit_roll)
            .with_shield_bypass(self.shield_bypass);
        if let Some(source) = optional(self.source) {
            hit = hit.with_source(source);
        }
        if self.damage_type != MANIPLE_NONE {
            hit = hit.with_damage_type(TagId::from_bits(self.damage_type));
        }
        hit
    }
}

/// Fills `count` hits of `size` bytes each with the defaults. Set at least their `target`, `definition`
/// and `amount`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_hits(hits: *mut ManipleHit, count: usize, size: usize) -> i32 {
    let blank = ManipleHit {
        source: 0,
        target: 0,
        definition: MANIPLE_NONE,
        amount: 0.0,
        penetration: 0.0,
        crit_roll: 1.0,
        shield_bypass: 0.0,
        damage_type: MANIPLE_NONE,
    };
    guard(|| {
        unsafe { Array::strided(hits, count, size, "hits") }?.fill(std::iter::repeat(blank));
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
                let queued = engine.queue_all(hits.iter().map(ManipleHit::request));
                done.write(queued.accepted);
                queued.refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
            })
        })
    }
}
