//! Instruction counts of the hot paths, with up to 10,000 entities and no pool. `.ci/budgets` bounds them.

// The macros make public items without documentation.
#![allow(missing_docs)]

use iai_callgrind::{
    Callgrind, LibraryBenchmarkConfig, library_benchmark, library_benchmark_group, main,
};
use maniple::{Parallelism, Phase};
use maniple_bench::{Case, Drill, Row, Setup, SteadyTick, Task, Trial, Workload};

fn warmed_up(workload: Workload) -> SteadyTick {
    SteadyTick::new(workload, "0.02".parse().unwrap())
}

fn had_work(tick: SteadyTick) {
    assert!(tick.finish() > 0);
}

#[library_benchmark(setup = warmed_up, teardown = had_work)]
#[bench::damage(Workload::Damage)]
#[bench::damage_reactive(Workload::DamageReactive)]
#[bench::pulses_sparse(Workload::PulsesSparse)]
#[bench::pulses_mixed(Workload::PulsesMixed)]
#[bench::pulses_dense(Workload::PulsesDense)]
#[bench::idle(Workload::Idle)]
#[bench::abilities(Workload::Abilities)]
#[bench::projectiles(Workload::Projectiles)]
fn workload(mut tick: SteadyTick) -> SteadyTick {
    tick.work();
    tick
}

fn prepared(task: Task) -> Drill {
    let mut drill = Drill::new(task, 10_000, Parallelism::Serial).unwrap();
    drill.prepare().unwrap();
    drill
}

fn checked(drill: Drill) {
    drill.check().unwrap();
}

#[library_benchmark(setup = prepared, teardown = checked)]
#[bench::entity_state_restores(Task::Phase(Phase::EntityStateRestores))]
#[bench::attribute_snapshot_restores(Task::Phase(Phase::AttributeSnapshotRestores))]
#[bench::attribute_changes(Task::Phase(Phase::AttributeChanges))]
#[bench::tag_changes(Task::Phase(Phase::TagChanges))]
#[bench::instant_effects(Task::Phase(Phase::InstantEffects))]
#[bench::persistent_effects(Task::Phase(Phase::PersistentEffects))]
#[bench::projectile_impacts(Task::Phase(Phase::ProjectileImpacts))]
#[bench::damage(Task::Phase(Phase::Damage))]
#[bench::death_handling(Task::Phase(Phase::DeathHandling))]
#[bench::ability_lifecycles(Task::Phase(Phase::AbilityLifecycles))]
#[bench::ability_requests(Task::Phase(Phase::AbilityRequests))]
#[bench::spawn(Task::Spawn)]
#[bench::destroy(Task::Destroy)]
fn task(mut drill: Drill) -> Drill {
    drill.work().unwrap();
    drill
}

fn ready(row: &str) -> (Case, Box<dyn Trial>) {
    let case = Row::matching(row).unwrap()[0].subject;
    let mut trial = case.build(&Setup::counted()).unwrap();
    trial.prepare().unwrap();
    (case, trial)
}

fn verified((case, mut trial): (Case, Box<dyn Trial>)) {
    assert!(trial.finish() > 0);
    case.verify(&Setup::counted(), trial.checksum()).unwrap();
}

#[library_benchmark(setup = ready, teardown = verified)]
#[bench::srd("srd")]
#[bench::demo("demo")]
#[bench::hit_plain("hit_plain")]
#[bench::hit_typed("hit_typed")]
#[bench::hit_context("hit_context")]
#[bench::hit_effect("hit_effect")]
#[bench::hit_dice("hit_dice")]
#[bench::hit_ability("hit_ability")]
#[bench::hit_lifesteal("hit_lifesteal")]
#[bench::hit_burning("hit_burning")]
#[bench::hit_area("hit_area")]
#[bench::steering("steering")]
#[bench::steering_by_entity("steering_by_entity")]
#[bench::nearest_spot("nearest_spot")]
#[bench::nearest_spot_no_sight("nearest_spot_no_sight")]
#[bench::nearest_apart("nearest_apart")]
#[bench::nearest_apart_no_sight("nearest_apart_no_sight")]
#[bench::nearest_crowd("nearest_crowd")]
#[bench::nearest_crowd_no_sight("nearest_crowd_no_sight")]
fn real(mut ready: (Case, Box<dyn Trial>)) -> (Case, Box<dyn Trial>) {
    ready.1.work().unwrap();
    ready
}

library_benchmark_group!(name = hot_paths; benchmarks = workload, task, real);

main!(
    config = LibraryBenchmarkConfig::default().tool(Callgrind::with_args(["--cache-sim=no"]));
    library_benchmark_groups = hot_paths
);
