//! Reading what is no entity: zones and projectiles. Callbacks can do this too.

use crate::arrays::Array;
use crate::boundary::{bits, nanoseconds};
use crate::ids::Id;
use crate::types::*;
use crate::world::{ManipleWorld, read};

/// A persistent effect on the ground.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleZone {
    /// The instance.
    pub handle: u64,
    /// Who made it, or 0.
    pub source: ManipleEntity,
    /// The time until it ends.
    pub left_nanoseconds: ManipleNanosecondsOrEndless,
    /// Its whole length.
    pub length_nanoseconds: ManipleNanosecondsOrEndless,
    /// The effect.
    pub effect: ManipleEffectId,
    /// Where it is.
    pub point: [f32; 3],
    /// The radius of its area.
    pub radius: f32,
    /// Whether it has an area.
    pub has_radius: bool,
    /// Zeros.
    pub reserved: [u8; 3],
}

/// A projectile in flight.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleFlight {
    /// The flight.
    pub handle: u64,
    /// Who launched it, or 0.
    pub source: ManipleEntity,
    /// Whom it is aimed at, or 0.
    pub target: ManipleEntity,
    /// The projectile.
    pub projectile: ManipleProjectileId,
    /// Where it is.
    pub position: [f32; 3],
    /// The point that it is aimed at.
    pub point: [f32; 3],
    /// Whether it is aimed at a point.
    pub has_point: bool,
    /// Zeros.
    pub reserved: [u8; 3],
}

/// Fills an array of structs of `size` bytes with the zones. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_zones(
    world: *const ManipleWorld,
    zones: *mut ManipleZone,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let flat = view.zones().map(|zone| ManipleZone {
                handle: zone.id.get(),
                source: bits(zone.source),
                left_nanoseconds: nanoseconds(zone.time_left),
                length_nanoseconds: nanoseconds(zone.duration),
                effect: zone.effect.to_c(),
                point: zone.point,
                radius: zone.radius.unwrap_or(0.0),
                has_radius: zone.radius.is_some(),
                reserved: [0; 3],
            });
            Array::strided(zones, capacity, size, "zones")?.give(flat, count)
        })
    }
}

/// Fills an array of structs of `size` bytes with the projectiles in flight. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_flights(
    world: *const ManipleWorld,
    flights: *mut ManipleFlight,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let flat = view.flights().map(|flight| ManipleFlight {
                handle: flight.id.get(),
                source: bits(flight.source),
                target: bits(flight.target),
                projectile: flight.projectile.to_c(),
                position: flight.position,
                point: flight.point.unwrap_or_default(),
                has_point: flight.point.is_some(),
                reserved: [0; 3],
            });
            Array::strided(flights, capacity, size, "flights")?.give(flat, count)
        })
    }
}
