use std::io::{self, Write};

use maniple_core::EffectDefinition;
use maniple_phases::{ApplyEffect, Query};
use maniple_scenario::{Format, RunOptions, Runner, Scenario, Tracing};

use crate::conformance::lines;

fn scenario(script: &str) -> Scenario {
    let definitions = r#"
        attributes.health = {}
        templates.unit.attributes.health = 100
        effects.nothing = {}
        abilities.rest.cooldown = 1
    "#;
    Scenario::parse(&format!("{definitions}{script}"), Format::Toml).unwrap()
}

/// Each `step` line, as `do:result`.
fn results(script: &str) -> String {
    let lines = lines(&scenario(script).trace(RunOptions::new()));
    let steps = lines.iter().filter(|line| line["event"] == "step");
    let results: Vec<_> = steps.map(|line| format!("{}:{}", line["do"], line["result"])).collect();
    results.join(" ").replace('"', "")
}

#[test]
fn a_reaction_to_a_spawns_own_effect_finds_the_new_entity_by_name() {
    let script = "
        templates.blessed.effects = ['nothing']
        steps = [{ do = 'spawn', name = 'a', template = 'blessed' }, { do = 'destroy', target = 'a' }]
        [[reactions]]
        on = 'effect_executed'
        steps = [{ do = 'inspect', target = 'a' }, { do = 'spawn', name = 'b', template = 'unit' }]
    ";
    assert_eq!(results(script), "inspect:ok spawn:ok spawn:ok destroy:ok");
}

#[test]
fn steps_give_the_results_that_the_manual_states() {
    let spawn = "{ do = 'spawn', name = 'a', template = 'unit' }";
    #[rustfmt::skip]
    let table = [
        ("{ do = 'change', target = 'b', attribute = 'health', value = nan }", "change:not_found"),
        ("{ do = 'change', target = 'A', attribute = 'health', value = 1e39 }", "change:non_finite"),
        ("{ do = 'inspect', target = '$entity' }", "inspect:not_found"),
        ("{ do = 'restore', target = 'a', snapshot = 's', queued = true }", "restore:not_found"),
        ("{ do = 'remove', handle = 0 }", "remove:not_found"),
        ("{ do = 'apply', effect = 'nothing', target = 'a', params.unread = inf }", "apply:non_finite"),
        ("{ do = 'spawn', name = 'b', template = 'unit', position = [nan, 0, 0] }", "spawn:ok"),
        ("{ do = 'spawn', name = 'b', template = 'unit', count = 0 }, { do = 'inspect', target = 'b[0]' }", "spawn:ok inspect:not_found"),
        ("{ do = 'spawn', name = 'a', template = 'unit', attributes.health = inf }, { do = 'inspect', target = 'a' }", "spawn:non_finite inspect:ok"),
        ("{ do = 'destroy', target = 'a' }, { do = 'capture', target = 'a', as = 's' }", "destroy:ok capture:stale_target"),
    ];
    for (steps, expected) in table {
        assert_eq!(results(&format!("steps = [{spawn}, {steps}]")), format!("spawn:ok {expected}"));
    }
}

#[test]
fn an_entity_has_its_name_before_its_spawn_is_published() {
    let script = "steps = [{ do = 'spawn', name = 'a', template = 'unit', count = 3 }]
        [[reactions]]
        on = 'entity_spawned'
        where.entity = 'a[1]'
        times = 9
        steps = [{ do = 'inspect', target = 'a[1]' }, { do = 'inspect', target = 'a[2]' }, { do = 'tick' }]";
    assert_eq!(results(script), "inspect:ok inspect:not_found tick:ignored spawn:ok");
}

#[test]
fn a_condition_on_a_field_that_the_event_lacks_is_false() {
    let script = "steps = [{ do = 'spawn', name = 'a', template = 'unit' }]
        reactions = [{ on = 'entity_spawned', where.result = 'ok', steps = [{ do = 'tick' }] }]";
    assert_eq!(results(script), "spawn:ok");
}

#[test]
fn only_ticks_without_a_delta_count_toward_the_rate() {
    let script = "rate = 3
        steps = [
          { do = 'spawn', name = 'a', template = 'unit' },
          { do = 'grant', source = 'a', ability = 'rest' },
          { do = 'activate', source = 'a', ability = 'rest' },
          { do = 'tick', delta = 0, count = 2 },
          { do = 'tick' },
          { do = 'inspect', target = 'a' },
        ]";
    // The first third of a second is 333,333,333 ns; the third third would be 333,333,334.
    assert!(scenario(script).trace(RunOptions::new()).contains("\"cooldown_ns\":666666667,"));
}

const COUNTDOWN: &str = "steps = [
      { do = 'spawn', name = 'a', template = 'unit' },
      { do = 'change', target = 'a', attribute = 'health', value = -1 },
    ]
    [[reactions]]
    on = 'attribute_changed'
    times = 4
    steps = [{ do = 'change', target = '$entity', attribute = 'health', value = -1 }]";

#[test]
fn a_renewed_world_and_an_earlier_progress_replay_the_same_trace() {
    let mut runner = Runner::new(&scenario(COUNTDOWN), RunOptions::new(), Vec::new());
    let start = runner.progress();
    runner.run().unwrap();
    let first = runner.with_output(std::mem::take);
    assert!(!runner.step().unwrap());

    runner.renew_world();
    runner.set_progress(start);
    runner.run().unwrap();
    assert_eq!(runner.with_output(std::mem::take), first);
    assert!(String::from_utf8(first).unwrap().contains("\"new\":95.0"));
}

#[test]
fn reactions_run_without_a_trace() {
    let options = RunOptions::new().with_tracing(Tracing::Off);
    let mut runner = Runner::new(&scenario(COUNTDOWN), options, Vec::new());
    runner.run().unwrap();
    let unit = runner.world().entities(&maniple_phases::Query::new()).next().unwrap().entity();
    let health = runner.world().definitions().id("health").unwrap();
    assert_eq!(runner.world().attribute(unit, health), Ok(95.0));
    assert!(runner.with_output(|output| output.is_empty()));
}

#[test]
fn find_takes_the_entities_of_every_version_of_a_template() {
    let file = scenario(
        r#"
        templates.imp = {}
        steps = [{ do = "find", name = "pack", template = "imp" }]
        "#,
    );
    let mut runner = Runner::new(&file, RunOptions::new(), Vec::new());
    let imp = runner.world_mut().replace("imp", maniple_core::TemplateDefinition::new()).unwrap();
    runner.world_mut().spawn(imp).unwrap();
    runner.run().unwrap();
    let trace = String::from_utf8(runner.with_output(std::mem::take)).unwrap();
    assert!(trace.contains(r#""result":"ok""#) && !trace.contains("not_found"), "{trace}");
}

/// Takes this many lines, then fails.
struct Pipe(usize);

impl Write for Pipe {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(1).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Neither step would end if its lines were held back until it had.
#[test]
fn lines_stream_out_during_a_step_and_a_closed_output_stops_it() {
    let change =
        "{ do = 'change', target = 'a', attribute = 'health', op = 'multiply', value = -1 }";
    let spawn = "{ do = 'spawn', name = 'a', template = 'unit' }";
    let scripts = [
        format!(
            "steps = [{spawn}, {change}]
            reactions = [{{ on = 'attribute_changed', times = 1e18, steps = [{change}, {change}, {change}] }}]"
        ),
        format!(
            "effects.clock = {{ duration = 'infinite', period = '1ms' }}
            steps = [{spawn}, {{ do = 'apply', effect = 'clock', target = 'a' }}, {{ do = 'tick', count = 1e8 }}]"
        ),
    ];
    for script in scripts {
        for tracing in [Tracing::Log, Tracing::Observer] {
            let options = RunOptions::new().with_tracing(tracing);
            let mut runner = Runner::new(&scenario(&script), options, Pipe(500));
            assert_eq!(runner.run().unwrap_err().kind(), io::ErrorKind::BrokenPipe);
            assert!(runner.step().is_err());
        }
    }
}

#[test]
fn a_trace_names_a_version_that_was_made_after_the_start() {
    let scenario =
        scenario("steps = [{ do = 'spawn', name = 'a', template = 'unit' }, { do = 'tick' }]");
    for tracing in [Tracing::Log, Tracing::Observer] {
        let mut runner =
            Runner::new(&scenario, RunOptions::new().with_tracing(tracing), Vec::new());
        runner.step().unwrap();
        let world = runner.world_mut();
        let unit = world.entities(&Query::new()).next().unwrap().entity();
        let replaced = world.replace("nothing", EffectDefinition::new()).unwrap();
        let added = world.define("novelty", EffectDefinition::new()).unwrap();
        for effect in [replaced, added] {
            world.apply(ApplyEffect::new(effect, unit)).unwrap();
        }
        runner.run().unwrap();
        let lines = lines(str::from_utf8(&runner.with_output(std::mem::take)).unwrap());
        let executed = lines.iter().filter(|line| line["event"] == "effect_executed");
        let names: Vec<_> = executed.map(|line| &line["effect"]).collect();
        assert_eq!(names, ["nothing", "novelty"], "{tracing:?}");
    }
}
