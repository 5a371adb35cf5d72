//! A world's life and its clock.

use std::ffi::c_char;
use std::time::Duration;

use maniple::Fault;

use crate::arrays::put_sized;
use crate::boundary::{free, guard, handle, nanoseconds, put, put_new};
use crate::rules::{ManipleRules, rules_from_file, rules_from_text};
use crate::types::*;
use crate::world::{ManipleWorld, read, whole};

/// Makes a world with the definitions and policies in a TOML or JSON file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_from_file(
    path: *const c_char,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe { put_new(world, "world", || Ok(ManipleWorld::new(&rules_from_file(path)?))) })
}

/// Makes a world from text, which is TOML unless `json` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_from_text(
    definitions: *const c_char,
    json: bool,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe {
        put_new(world, "world", || Ok(ManipleWorld::new(&rules_from_text(definitions, json)?)))
    })
}

/// Makes a world from rules that are already loaded. It does not need them afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_new(
    rules: *const ManipleRules,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe {
        put_new(world, "world", || Ok(ManipleWorld::new(&handle(rules, "rules")?.0)))
    })
}

/// Frees a world, unless it is busy. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_free(world: *mut ManipleWorld) -> i32 {
    if world.is_null() {
        return crate::MANIPLE_OK;
    }
    let status = unsafe { whole(world, |_| Ok(())) };
    if status == crate::MANIPLE_OK {
        unsafe { free(world) };
    }
    status
}

/// Sets whether large passes may use the library's threads, as they do at first. Results are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_parallel(world: *mut ManipleWorld, parallel: bool) -> i32 {
    unsafe {
        whole(world, |own| {
            own.set_parallel(parallel);
            Ok(())
        })
    }
}

/// The `rate` of the definitions, in ticks a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_rate(world: *const ManipleWorld, rate: *mut u32) -> i32 {
    unsafe { read(world, |_| put(rate, "rate", || Ok((*world).step.rate()))) }
}

/// The length of the next tick at that rate. Lengths differ by up to a nanosecond, so that they add up to
/// whole seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tick_length(
    world: *const ManipleWorld,
    nanoseconds: *mut u64,
) -> i32 {
    unsafe {
        read(world, |view| {
            put(nanoseconds, "nanoseconds", || Ok((*world).tick_length(view).as_nanos() as u64))
        })
    }
}

/// Advances the world through its eleven phases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tick(world: *mut ManipleWorld, nanoseconds: u64) -> i32 {
    unsafe { whole(world, |own| Ok(own.tick(Duration::from_nanos(nanoseconds))?)) }
}

/// A world's clock, and how much it holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleCensus {
    /// How many ticks it has run.
    pub ticks: u64,
    /// The sum of their lengths.
    pub elapsed_nanoseconds: ManipleNanoseconds,
    /// The seed of its dice.
    pub seed: u64,
    /// How many entities it has.
    pub entities: u64,
    /// How many effect instances they have.
    pub effects: u64,
    /// How many projectiles are in flight.
    pub flights: u64,
}

/// Reads the clock and the counts into a struct of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_census(
    world: *const ManipleWorld,
    census: *mut ManipleCensus,
    size: usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            put_sized(census, size, "census", || {
                Ok(ManipleCensus {
                    ticks: view.ticks(),
                    elapsed_nanoseconds: nanoseconds(view.elapsed()),
                    seed: view.seed(),
                    entities: view.len() as u64,
                    effects: view.effect_count() as u64,
                    flights: view.flight_count() as u64,
                })
            })
        })
    }
}

/// How a tick's work was done.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleTickReport {
    /// The tick, counted from 1.
    pub tick: u64,
    /// How many operations were planned ahead, in batches.
    pub planned_ahead: u64,
    /// How many of those plans no longer held at their turn.
    pub planned_again: u64,
    /// How many operations were refused.
    pub refused: u64,
}

/// Reads the report of the last tick into a struct of `size` bytes, or gives MANIPLE_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tick_report(
    world: *const ManipleWorld,
    report: *mut ManipleTickReport,
    size: usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let maniple::TickReport { tick, planned_ahead, planned_again, refused, .. } =
                *own.report.as_ref().ok_or(Fault::NotFound)?;
            let flat = ManipleTickReport { tick, planned_ahead, planned_again, refused };
            put_sized(report, size, "report", || Ok(flat))
        })
    }
}
