//! The engine against the model, on generated scenarios.

use maniple::{DenyIfSame, Parallelism, World};
use maniple_fuzz::differential::{self, Failure, Mode};
use maniple_fuzz::{
    generate::{self, Family},
    scenario::Scenario,
};

use crate::seeds;

#[test]
fn the_engine_gives_the_models_trace_in_every_mode() {
    seeds::for_each(160, |seed| differential::check(&generate::from_seed(seed), seed));
}

#[test]
fn a_scenario_passes_the_model_the_modes_restores_and_a_replay() {
    seeds::for_each(16, |seed| differential::check_all(&generate::from_seed(seed), seed));
}

#[test]
fn the_engine_gives_the_models_trace_for_the_example_scenarios() {
    for name in ["typed-armor", "shields-first", "horde"] {
        let path = format!("{}/../examples/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let scenario = Scenario::from_toml(&std::fs::read_to_string(path).unwrap()).unwrap();
        if let Err(failure) = differential::check(&scenario, 0) {
            panic!("{name}: {failure}");
        }
    }
}

#[test]
fn the_engine_gives_the_models_trace_for_the_recipes() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/abilities");
    let mut paths = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    assert!(paths.len() >= 29, "recipes are missing");
    for path in paths {
        let scenario = Scenario::from_toml(&std::fs::read_to_string(&path).unwrap()).unwrap();
        if let Err(failure) = differential::check_all(&scenario, 0) {
            panic!("{}: {failure}", path.display());
        }
    }
}

#[test]
fn an_effect_that_would_summon_from_an_unloaded_template_fails_whole() {
    let scenario = Scenario::from_toml(
        r#"
        attributes.health = {}
        templates.wolf = {}
        templates.druid = { attributes = { health = 16.0 }, triggers = [{ on = "damage_applied", effect = "call" }] }
        damage.blade = { health = "health", allow_self = true }
        effects.call = { spawn = { template = "wolf" } }
        steps = [
            { do = "spawn", name = "druid", template = "druid" },
            { do = "call", call.edit = { name = "wolf", edit.unload = "template" } },
            { do = "call", call.pass = { filter = {}, orders = [{ deed.hit = { amount = 1.0, definition = "blade" }, every = 1, offset = 1 }] } },
        ]
        "#,
    );
    let scenario = scenario.unwrap();
    differential::check(&scenario, 0).unwrap_or_else(|failure| panic!("{failure}"));
    let trace = format!("{:?}", maniple_fuzz::model::run(&scenario));
    assert!(trace.contains("definition_changed") && !trace.contains("effect_executed"), "{trace}");
}

#[test]
fn an_instance_lacks_the_values_of_its_area_if_their_first_reader_comes_later() {
    let scenario = Scenario::from_toml(
        r#"
        attributes.power = {}
        templates.ogre = { attributes.power = 0.0, position = true }
        effects.blow = {}
        effects.mark = { duration = 2.0, period = 1.0, target_effects = ["blow"] }
        effects.cloud.area = { effects = ["mark"], radius = 3.0 }
        steps = [
            { do = "spawn", name = "ogre", template = "ogre" },
            { do = "apply", effect = "cloud", target = "ogre" },
            { do = "call", call.edit = { name = "blow", edit.replace.effect.changes = [{ attribute = "power", magnitude = "area.count" }] } },
            { do = "apply", effect = "cloud", target = "ogre" },
            { do = "tick", delta = 1.0 },
        ]
        "#,
    );
    let scenario = scenario.unwrap();
    differential::check(&scenario, 0).unwrap_or_else(|failure| panic!("{failure}"));
    let trace = format!("{:?}", maniple_fuzz::model::run(&scenario));
    let counts = ["missing_param", "attribute_changed"].map(|word| trace.matches(word).count());
    assert_eq!(counts, [1, 1], "{trace}");
}

#[test]
fn other_tick_lengths_change_no_count_of_pulses_or_stacks() {
    for seed in seeds::range(40) {
        if let Err(failure) = differential::check_pacings(&generate::pacings(seed), seed) {
            panic!("FUZZ_SEED={seed} fails: {failure}");
        }
    }
}

#[test]
fn canary_pulses_that_catch_up_holds_back_are_caught_by_other_tick_lengths() {
    let failure = (0..10).find_map(|seed| {
        let mut pacings = generate::pacings(seed);
        pacings.iter_mut().for_each(|scenario| scenario.limits.catch_up = Some(1));
        differential::check_pacings(&pacings, seed).err()
    });
    assert!(matches!(failure, Some(Failure::Pacing(_))), "{failure:?}");
}

/// The first failure among a few seeds, with `tamper` as the planted fault.
fn first_failure(tamper: impl Fn(Mode, &mut World) + Copy + Sync) -> Option<Failure> {
    let check = |seed| differential::check_tampered(&Family::Mixed.scenario(seed), seed, tamper);
    (0..10).find_map(|seed| check(seed).err())
}

/// Refuses hits that no rule of the scenario refuses.
fn deny_most_hits(world: &mut World) {
    let crit = world.definitions().id("crit").unwrap();
    world.register_policy("canary", DenyIfSame::new(crit, "canary")).unwrap();
}

#[test]
fn canary_a_wrong_rule_is_caught_by_the_model() {
    let failure = first_failure(|_, world| deny_most_hits(world));
    assert!(matches!(failure, Some(Failure::Model(_))), "{failure:?}");
}

#[test]
fn canary_a_wrong_rule_on_threads_alone_is_caught_by_the_modes() {
    let failure = first_failure(|mode, world| {
        if mode.parallelism == Parallelism::Eager {
            deny_most_hits(world);
        }
    });
    assert!(matches!(failure, Some(Failure::Trace(..) | Failure::State(..))), "{failure:?}");
}

#[test]
fn canary_a_lost_event_is_caught_by_the_invariants() {
    let failure = first_failure(|_, world| world.set_log_capacity(3));
    assert!(matches!(failure, Some(Failure::Invariant(_))), "{failure:?}");
}

#[test]
fn canary_a_change_that_no_event_shows_is_caught_by_the_hash() {
    let failure = first_failure(|mode, world| {
        world.register_resource("canary", u32::from(mode != Mode::PLAIN)).unwrap();
    });
    assert!(matches!(failure, Some(Failure::State(..))), "{failure:?}");
}
