//! Scenarios with the host's calls reach what they are for, and a difference in each part shows.

use std::sync::LazyLock;

use maniple::{
    ActorId, DamageDefinition, Entity, EventKind, Reactor, SetPosition, UnbindActor, World,
};
use maniple_fuzz::differential::{self, Failure};
use maniple_fuzz::scenario::{
    Action, Call, Deed, Definition, DefinitionKind, Edit, Name, Order, Scenario,
};
use maniple_fuzz::{
    generate::{self, Family},
    model, trace,
};
use serde_json::Value;

struct Run {
    scenario: Scenario,
    trace: Vec<Value>,
}

static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    // Batches would take most of the time.
    let seeds =
        (0..).filter(|&seed| generate::has_calls(seed) && Family::of(seed) != Family::Batches);
    let scenarios = seeds.take(96).map(generate::from_seed);
    scenarios.map(|scenario| Run { trace: model::run(&scenario), scenario }).collect()
});

impl Run {
    /// Each call, with its line and all the lines after that.
    fn calls(&self) -> impl Iterator<Item = (&Call, &Value, &[Value])> {
        let places = (0..self.trace.len()).filter(|&place| self.trace[place]["do"] == "call");
        let calls = self.scenario.steps.iter().filter_map(|step| step.action.call());
        calls.zip(places).map(|(call, at)| (call, &self.trace[at], &self.trace[at + 1..]))
    }

    fn has_call(&self, test: impl Fn(&Call, &Value) -> bool) -> bool {
        self.calls().any(|(call, line, _)| test(call, line))
    }

    fn has_line(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.trace.iter().any(test)
    }

    fn refuses(&self, fault: &str) -> bool {
        self.has_line(|line| list(line, "refused").iter().any(|receipt| receipt[2] == fault))
    }

    fn has_edit(&self, test: impl Fn(&Edit) -> bool) -> bool {
        self.has_call(|call, line| {
            matches!(call, Call::Edit { edit, .. } if test(edit)) && line["result"] == "ok"
        })
    }

    /// Whether an `end` of a definition comes after its edit, with no `start` of the same `id` between.
    fn finishes_old(&self, [start, end]: [&str; 2], [kind, id]: [&str; 2]) -> bool {
        self.calls().any(|(call, line, later)| {
            let Call::Edit { name, .. } = call else { return false };
            let is_its = |it: &Value| it[kind].as_str().is_some_and(|it| Name::from(it) == *name);
            let is_new = |old: &Value| {
                later
                    .iter()
                    .any(|it| start.contains(it["event"].as_str().unwrap()) && it[id] == old[id])
            };
            line["result"] == "ok"
                && later.iter().any(|it| it["event"] == end && is_its(it) && !is_new(it))
        })
    }
}

fn list<'a>(line: &'a Value, field: &str) -> &'a [Value] {
    line[field].as_array().map_or(&[], Vec::as_slice)
}

fn is_chunks(call: &Call) -> bool {
    matches!(call, Call::Pass { drift: Some(_), .. })
}

fn is_plain_pass(call: &Call) -> bool {
    matches!(call, Call::Pass { drift: None, .. })
}

/// A name, and the test of a run for it.
type Sight = (&'static str, fn(&Run) -> bool);

/// Each sight must be in at least two runs.
#[track_caller]
fn assert_reached(sights: &[Sight]) {
    let count = |&(name, shows): &Sight| (name, RUNS.iter().filter(|run| shows(run)).count());
    let mut counts = Vec::from_iter(sights.iter().map(count));
    println!("{counts:?}");
    counts.retain(|&(_, count)| count < 2);
    assert!(counts.is_empty(), "of {} runs, too few show {counts:?}", RUNS.len());
}

#[test]
fn actors_are_bound_named_refused_and_lost() {
    assert_reached(&[
        ("a hit between two", |run| {
            run.has_line(|it| it["actors"][0].is_u64() && it["actors"][1].is_u64())
        }),
        ("a hit by one with no entity", |run| {
            run.has_line(|it| {
                it["final"].is_f64() && it["actors"][0].is_u64() && it["source"].is_null()
            })
        }),
        ("one that ends with its entity", |run| {
            run.has_line(|it| it["event"] == "entity_destroyed" && it["actors"][0].is_u64())
        }),
        ("an effect on a bound one", |run| run.has_line(|it| it["effect"] == "long_blessing")),
        ("a second binding", |run| run.refuses("already_bound")),
        ("a free one that is unbound", |run| run.refuses("not_found")),
    ]);
}

#[test]
fn columns_and_resources_are_set_and_unset() {
    assert_reached(&[
        ("a badge", |run| {
            run.has_line(|line| list(line, "units").iter().any(|unit| unit["badge"].is_array()))
        }),
        ("a column that is taken", |run| {
            run.has_call(|call, it| matches!(call, Call::UnsetSpeed { .. }) && it["result"] == "ok")
        }),
        ("one that is missing", |run| run.has_line(|it| it["result"] == "missing_column")),
        ("a wind", |run| run.has_line(|it| it["wind"].as_f64().is_some_and(|wind| wind != 0.0))),
    ]);
}

#[test]
fn passes_of_both_kinds_fill_each_list_of_receipts() {
    fn fills(run: &Run, kind: fn(&Call) -> bool, field: &str, least: usize) -> bool {
        run.has_call(|call, line| kind(call) && list(line, field).len() >= least)
    }
    assert_reached(&[
        ("eight queued by a pass", |run| fills(run, is_plain_pass, "queued", 8)),
        ("applied by a pass", |run| fills(run, is_plain_pass, "applied", 2)),
        ("refused to a pass", |run| fills(run, is_plain_pass, "refused", 2)),
        ("queued by chunks", |run| fills(run, is_chunks, "queued", 2)),
        ("applied by chunks", |run| fills(run, is_chunks, "applied", 2)),
        ("a slice that is not finite", |run| {
            run.has_call(|call, line| is_chunks(call) && line["refused"][0][2] == "non_finite")
        }),
        ("more than one chunk", |run| fills(run, is_chunks, "units", 257)),
        ("a bulk move", |run| {
            run.has_call(|call, it| {
                matches!(call, Call::SetPositions { .. }) && it["result"] == "ok"
            })
        }),
        ("one that is refused", |run| {
            run.has_call(|call, it| {
                matches!(call, Call::SetPositions { .. }) && it["result"] != "ok"
            })
        }),
    ]);
}

#[test]
fn definitions_change_under_requests_and_under_what_they_began() {
    assert_reached(&[
        ("a definition", |run| run.has_edit(|edit| matches!(edit, Edit::Define(_)))),
        ("an unloaded effect", |run| {
            run.has_edit(|it| *it == Edit::Unload(DefinitionKind::Effect))
        }),
        ("an unloaded ability", |run| {
            run.has_edit(|it| *it == Edit::Unload(DefinitionKind::Ability))
        }),
        ("a refused edit", |run| run.has_line(|it| it["result"] == "refused")),
        ("an old id", |run| {
            run.has_line(|it| it["do"].is_string() && it["result"] == "definition_changed")
        }),
        ("an old id in a queue", |run| {
            run.has_line(|it| it["queue"].is_string() && it["result"] == "definition_changed")
        }),
        ("a pulse of an old version", |run| {
            run.finishes_old(["effect_applied", "effect_pulsed"], ["effect", "handle"])
        }),
        ("a flight of an old version", |run| {
            run.finishes_old(["projectile_launched", "projectile_finished"], ["projectile", "id"])
        }),
        ("a cast of an old version", |run| {
            run.finishes_old(
                ["ability_started ability_activated", "ability_ended"],
                ["ability", "lifecycle"],
            )
        }),
    ]);
}

fn orders(call: &mut Call) -> &mut [Order] {
    match call {
        Call::Direct { orders, .. } | Call::Pass { orders, .. } => orders,
        _ => &mut [],
    }
}

/// A name, and what an engine could get wrong in a call.
type Slip = (&'static str, fn(&mut Call));

const SLIPS: [Slip; 8] = [
    ("emissions are out of order", |call| orders(call).reverse()),
    ("an actor supplies no source", |call| {
        orders(call).iter_mut().for_each(|it| it.source_actor = None)
    }),
    ("a spawn loses its column", |call| {
        for order in orders(call) {
            if let Deed::Spawn { speed, .. } = &mut order.deed {
                *speed = None;
            }
        }
    }),
    ("a query ignores its column", |call| {
        if let Call::Pass { filter, .. } = call {
            filter.speed = false;
        }
    }),
    ("a query ignores a tag", |call| {
        if let Call::Pass { filter, .. } = call {
            filter.tag = None;
        }
    }),
    ("a chunk reads no other entity", |call| {
        if let Call::Pass { drift: Some(drift), .. } = call {
            drift.leader = None;
        }
    }),
    ("bulk moves are mixed up", |call| {
        if let Call::SetPositions { positions, .. } = call {
            positions.reverse();
        }
    }),
    ("a new version has the old one's hit", |call| {
        if let Call::Edit { edit: Edit::Replace(Definition::Damage(it)), .. } = call {
            it.crit_chance = None;
        }
    }),
];

#[test]
fn canary_a_slip_in_any_part_of_a_call_changes_some_trace() {
    for (name, slip) in SLIPS {
        let shows = |Run { scenario, trace }: &Run| {
            let mut slipped = scenario.clone();
            for step in &mut slipped.steps {
                if let Action::Call { call } = &mut step.action {
                    slip(call);
                }
            }
            slipped != *scenario && trace::compare(trace, &model::run(&slipped)).is_err()
        };
        assert!(RUNS.iter().any(shows), "no trace shows that {name}");
    }
}

/// Has the engine's world do `deed` at each hit, which the model knows nothing of.
fn at_each_hit(world: &mut World, deed: impl Fn(&mut Reactor, Entity) + Send + Sync + 'static) {
    world.react(EventKind::DamageApplied, move |reactor, event| {
        deed(reactor, event.data.entity().unwrap());
        Ok(())
    });
}

#[test]
fn canary_a_wrong_actor_column_resource_position_or_version_is_caught_by_the_model() {
    let tampers: [fn(&mut World); 5] = [
        |world| at_each_hit(world, |reactor, _| _ = reactor.apply(UnbindActor::new(ActorId(1)))),
        |world| {
            let speed = world.register_column("speed").unwrap();
            at_each_hit(world, move |reactor, target| _ = reactor.set(target, speed, 99.0_f32));
        },
        |world| _ = world.register_resource("wind", 1.0_f32).unwrap(),
        |world| at_each_hit(world, |reactor, it| _ = reactor.apply(SetPosition::new(it, [9.0; 3]))),
        |world| {
            let rules = world.definitions().clone();
            for id in rules.ids() {
                let same: &DamageDefinition = rules.get(id).unwrap();
                world.replace(rules.name(id), same.clone()).unwrap();
            }
        },
    ];
    for (place, tamper) in tampers.into_iter().enumerate() {
        let check = |run: &Run| differential::check_tampered(&run.scenario, 0, |_, it| tamper(it));
        let failure = RUNS.iter().take(10).find_map(|run| check(run).err());
        assert!(matches!(failure, Some(Failure::Model(_))), "{place}: {failure:?}");
    }
}
