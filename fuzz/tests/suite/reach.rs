//! Skirmishes, piles, boundaries and spells often reach what they are for.

use std::collections::BTreeSet;

use maniple_fuzz::{generate::Family, model};
use serde_json::Value;

/// A name, and the test of a trace for it.
type Sight = (&'static str, fn(&[Value]) -> bool);

/// Each sight must be in at least a tenth of the traces.
#[track_caller]
fn assert_often(family: Family, seeds: u64, sights: &[Sight]) {
    let traces: Vec<_> = (0..seeds).map(|seed| model::run(&family.scenario(seed))).collect();
    assert_one_in(10, &traces, sights);
}

#[track_caller]
fn assert_one_in(share: u64, traces: &[Vec<Value>], sights: &[Sight]) {
    let seeds = traces.len() as u64;
    let count =
        |&(name, shows): &Sight| (name, traces.iter().filter(|it| shows(it)).count() as u64);
    let mut counts: Vec<_> = sights.iter().map(count).collect();
    println!("{counts:?}");
    counts.retain(|&(_, count)| count * share < seeds);
    assert!(counts.is_empty(), "of {seeds} traces, too few show {counts:?}");
}

fn has(trace: &[Value], event: &str, field: &str, value: &str) -> bool {
    trace.iter().any(|line| line["event"] == event && line[field] == value)
}

fn in_a_row(trace: &[Value], shape: impl Fn(&Value, &Value) -> bool) -> bool {
    trace.windows(2).any(|pair| shape(&pair[0], &pair[1]))
}

/// Whether a line of this kind has a `party` that has been destroyed.
fn outlives(trace: &[Value], event: &str, party: &str) -> bool {
    let mut gone = BTreeSet::new();
    trace.iter().any(|line| {
        gone.extend(line["entity"].as_str().filter(|_| line["event"] == "entity_destroyed"));
        line["event"] == event && line[party].as_str().is_some_and(|it| gone.contains(it))
    })
}

fn is_kill_after(trace: &[Value], event: &str) -> bool {
    in_a_row(trace, |before, line| before["event"] == event && line["event"] == "entity_killed")
}

#[test]
fn skirmishes_kill_revive_and_outlive_in_every_way() {
    let sights: &[Sight] = &[
        ("a drain that kills", |trace| is_kill_after(trace, "effect_executed")),
        ("a maximum that kills", |trace| is_kill_after(trace, "effect_stacked")),
        ("an ability that kills by a write", |trace| is_kill_after(trace, "ability_ended")),
        ("an instance that dies", |trace| has(trace, "effect_removed", "reason", "died")),
        ("a corpse that would act", |trace| has(trace, "ability_failed", "result", "source_dead")),
        ("a stack that decays", |trace| has(trace, "effect_stacked", "disposition", "decayed")),
        ("a hit of a lost source", |trace| outlives(trace, "damage_applied", "source")),
        ("an area on a lost target", |trace| outlives(trace, "effect_executed", "entity")),
        ("a loop that is cut", |trace| trace.iter().any(|line| line["event"] == "chain_cut")),
        ("an area after a refused hit", |trace| {
            in_a_row(trace, |a, b| a["event"] == "impact_failed" && b["event"] == "effect_executed")
        }),
        ("a revival", |trace| {
            in_a_row(trace, |a, b| a["event"] == "tag_changed" && b["effect"] == "raise")
        }),
        ("a renewal in the phase of expiry", has_renewal),
    ];
    assert_often(Family::Skirmishes, 80, sights);
}

/// Whether a stacking effect is applied to an entity in the tick in which an older instance of it then expires.
fn has_renewal(trace: &[Value]) -> bool {
    let frenzies: Vec<_> = trace.iter().filter(|line| line["effect"] == "frenzy").collect();
    frenzies.iter().enumerate().filter(|(_, line)| line["reason"] == "expired").any(
        |(place, end)| {
            frenzies[..place].iter().any(|start| {
                start["event"] == "effect_applied"
                    && ["entity", "tick"].iter().all(|field| start[field] == end[field])
                    && start["handle"].as_u64() > end["handle"].as_u64()
            })
        },
    )
}

/// How many instances there are after each line.
fn heights(trace: &[Value]) -> impl Iterator<Item = i32> {
    trace.iter().scan(0, |height, line| {
        *height += i32::from(line["event"] == "effect_applied");
        *height -= i32::from(line["event"] == "effect_removed");
        Some(*height)
    })
}

#[test]
fn piles_rise_past_64_instances_and_fall_under_32() {
    let sights: &[Sight] = &[
        ("over 128", |trace| heights(trace).any(|height| height > 128)),
        ("a fall", |trace| heights(trace).skip_while(|&it| it < 64).any(|it| it < 32)),
        ("a second rise", |trace| {
            heights(trace).skip_while(|&it| it < 64).skip_while(|&it| it >= 32).any(|it| it >= 64)
        }),
    ];
    assert_often(Family::Piles, 30, sights);
}

#[test]
fn boundaries_meet_large_values_and_crumbs() {
    let sights: &[Sight] = &[
        ("a hit that no `f32` shows", |trace| {
            let lines = trace.iter().filter(|line| line["event"] != "effect_executed");
            Vec::from_iter(lines).windows(2).any(|pair| {
                pair[0]["event"] != "attribute_changed"
                    && pair[1]["health_damage"].as_f64() > Some(0.0)
            })
        }),
        ("a crumb", |trace| {
            let takes_more = |hit: &Value| hit["health_damage"].as_f64() > hit["final"].as_f64();
            trace.iter().any(|hit| hit["killed"] == true && takes_more(hit))
        }),
    ];
    assert_often(Family::Boundaries, 40, sights);
}

/// Whether two sources have lines of this kind in one phase.
fn has_two_sources(trace: &[Value], event: &str, party: &str) -> bool {
    let lines = Vec::from_iter(
        trace.iter().filter(|line| line["event"] == event && !line["phase"].is_null()),
    );
    let is_pair = |[a, b]: [&Value; 2]| {
        ["tick", "phase"].iter().all(|it| a[it] == b[it]) && a[party] != b[party]
    };
    lines.windows(2).any(|pair| is_pair([pair[0], pair[1]]))
}

#[test]
fn spells_meet_second_casters_and_deaths_halfway() {
    let sights: &[Sight] = &[
        ("two casters on the ground", |trace| has_two_sources(trace, "effect_landed", "entity")),
        ("two moves", |trace| has_two_sources(trace, "move_started", "source")),
        ("two flights", |trace| has_two_sources(trace, "projectile_finished", "source")),
        ("a zone of a lost source", |trace| outlives(trace, "zone_closed", "entity")),
        ("a landing of a lost source", |trace| outlives(trace, "effect_landed", "entity")),
        ("an effect on a lost bearer", |trace| outlives(trace, "effect_executed", "entity")),
        ("a flight that lands", |trace| has(trace, "projectile_finished", "result", "landed")),
        ("a shield that is spent", |trace| has(trace, "effect_removed", "reason", "spent")),
        ("an instance that lapses", |trace| has(trace, "effect_removed", "reason", "lapsed")),
        ("a stack that is taken", |trace| has(trace, "effect_stacked", "disposition", "reduced")),
        ("a summon's kill", |trace| {
            trace.iter().any(|it| it["event"] == "entity_killed" && it["owner"].is_string())
        }),
        ("a loan that ends with its instance", |trace| {
            in_a_row(trace, |a, b| {
                a["event"] == "effect_removed" && b["event"] == "ability_revoked"
            })
        }),
    ];
    // Most spells have only a few of the themes.
    assert_one_in(20, &crate::generated::SPELLS, sights);
}
