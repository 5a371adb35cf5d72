//! The Damage phase plans hits in blocks. Whatever disturbs a plan, the phase must equal the same
//! hits as direct calls, and the log must equal what a listener hears.

use std::time::Duration;

use maniple::*;

use crate::support::*;

/// `lance` takes its power from the attribute that `crush` uses as a shield.
const CROSSED: &str = "
    [damage.crush]
    health = 'health'
    shield = 'mana'
    [damage.lance]
    health = 'health'
    power = 'mana'
";
const GATED: &str = "
    [damage.flame]
    health = 'health'
    blocks = ['State.Marked']
    reject_dead = false
";

impl Random {
    fn up_to(&mut self, most: usize) -> f32 {
        self.below(most * 8 + 1) as f32 / 8.0
    }
}

#[derive(Clone, Copy)]
struct Fight {
    more: &'static str,
    weapons: &'static [&'static str],
    host: fn(&mut World),
}

const PLAIN: Fight =
    Fight { more: GATED, weapons: &["sword", "sword", "plain", "flame"], host: |_| {} };

impl Fight {
    fn muster(self, seed: u64, units: usize) -> (World, Vec<Damage>) {
        let (mut world, []) = game_with(self.more);
        let mut dice = Random(seed);
        let [shield, armor, power, team] =
            ["shield", "armor", "power", "team"].map(|name| world.id(name));
        for _ in 0..units {
            let spawn = Spawn::new(world.id(if dice.below(16) == 0 { "statue" } else { "unit" }));
            let unit = world.apply(spawn).unwrap();
            for (attribute, most) in [(shield, 30), (armor, 80), (power, 9)] {
                _ = world.apply(ChangeAttribute::new(
                    unit,
                    attribute,
                    ChangeOp::Set,
                    dice.up_to(most),
                ));
            }
            _ = world.apply(ChangeAttribute::new(unit, team, ChangeOp::Set, dice.below(4) as f32));
        }
        let weapons: Vec<DamageId> = self.weapons.iter().map(|name| world.id(name)).collect();
        // Some handles are of entities that only a reactor will spawn.
        let pick = |dice: &mut Random| {
            Entity::from_parts(dice.below(units + 1) as u32, 1 + u32::from(dice.below(12) == 0))
                .unwrap()
        };
        let hits = (0..units * 10).map(|number| {
            let hit =
                Damage::new(weapons[dice.below(weapons.len())], pick(&mut dice), dice.up_to(25))
                    .with_source(pick(&mut dice))
                    .with_crit_roll(dice.up_to(1))
                    .with_penetration(dice.up_to(10))
                    .with_shield_bypass(dice.up_to(1));
            match dice.below(40) {
                0 => hit.with_context(Context::new().with_source_id(number as u64)),
                1 => hit.with_crit_roll(2.0),
                _ => hit,
            }
        });
        let hits = hits.collect();
        (self.host)(&mut world);
        world.drain_events();
        (world, hits)
    }

    /// Runs the hits directly and then from the queue, with the log holding `kinds`.
    fn compare(self, seed: u64, units: usize, parallelism: Parallelism, kinds: EventKinds) {
        let (mut direct, hits) = self.muster(seed, units);
        direct.log_events(kinds);
        let (mut expected, mut kills) = (Vec::new(), 0);
        for (hit, number) in hits.iter().zip(1..) {
            let result = direct.apply(hit).map(Outcome::from).map_err(|error| error.fault());
            kills += usize::from(matches!(&result, Ok(Outcome::Damage(hit)) if hit.killed));
            expected.extend(direct.drain_events().map(|event| (number, Told::Event(event.data))));
            if kinds.contains(EventKind::RequestCompleted) {
                expected.push((number, Told::Completion(result)));
            }
        }

        let (mut queued, _) = self.muster(seed, units);
        queued.log_events(kinds);
        queued.set_parallelism(parallelism);
        assert_eq!(queued.queue_all(hits).refusal, None);
        queued.tick(Duration::ZERO).unwrap();
        let case = format!("seed {seed}, {parallelism:?}, {kinds:?}");
        assert_eq!(queued.logged_events(), expected.len(), "{case}");
        for (event, expected) in queued.drain_events().zip(expected) {
            let told = match event.data {
                EventData::RequestCompleted(completion) => Told::Completion(completion.result),
                data => Told::Event(data),
            };
            assert_eq!((event.request.unwrap().number(), told), expected, "{case}");
        }
        assert_eq!(census(&queued), census(&direct), "{case}");
        assert!(kills > 0, "{case} has no kill");
    }

    fn assert_equals_direct_calls(self) {
        use EventKind::{AttributeChanged, DamageApplied, EntityKilled, RequestCompleted};
        // Asking for attribute changes makes the phase publish each hit by itself.
        let in_runs =
            EventKind::ALL.iter().copied().filter(|&kind| kind != AttributeChanged).collect();
        let logs = [
            in_runs,
            EventKinds::ALL,
            DamageApplied | EntityKilled,
            RequestCompleted.into(),
            EventKinds::NONE,
        ];
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            for (seed, kinds) in (0..20).zip(logs.into_iter().cycle()) {
                let parallelism =
                    if seed % 2 == 0 { Parallelism::Serial } else { Parallelism::Eager };
                self.compare(seed, 24, parallelism, kinds);
            }
            // Enough hits for the pool to be worth waking.
            self.compare(20, 2000, Parallelism::Pool, in_runs);
        });
    }
}

#[derive(Debug, PartialEq)]
enum Told {
    Event(EventData),
    Completion(Result<Outcome, Fault>),
}

fn census(world: &World) -> Vec<impl PartialEq + std::fmt::Debug> {
    let describe = |unit: EntityRef| {
        (unit.entity(), unit.attributes().collect::<Vec<_>>(), unit.tags().collect::<Vec<_>>())
    };
    world.entities(&Query::new()).map(describe).collect()
}

/// Each kill does one of the things that can make a later plan wrong.
fn meddle(world: &mut World) {
    world.react(EventKind::EntityKilled, |world, event| {
        let EventData::EntityKilled(EntityKilled { entity, source: Some(killer), .. }) = event.data
        else {
            return Ok(());
        };
        let request: Command = match (entity.index() + killer.index()) % 8 {
            0 => world.effect("ward", killer).into(),
            1 => world.setting(killer, "power", 40.0).into(),
            2 => world.setting(killer, "max_health", 20.0).into(),
            3 => AddAttribute::new(killer, world.id("luck"), 1.0).into(),
            4 => BindActor::new(ActorId(killer.to_bits()), killer).into(),
            5 => world.setting(entity, "health", 60.0).into(),
            6 => Destroy::new(killer).into(),
            _ => {
                world.apply(Destroy::new(entity))?;
                Spawn::new(world.id("unit")).into()
            }
        };
        // A statue refuses some of these, in both runs alike.
        _ = world.apply(request);
        Ok(())
    });
}

/// One policy reads what no hit changes, and the other what most hits do.
fn police(world: &mut World) {
    let health = world.id("health");
    world.register_policy("team", DenyIfSame::new(world.id("team"), "friendly_fire")).unwrap();
    let dying = move |query: &PolicyQuery| match query.source_attribute(health) {
        Some(..20.0) => Verdict::Deny("too_weak"),
        _ => Verdict::Allow,
    };
    world.register_policy("strength", dying).unwrap();
}

#[test]
fn queued_hits_equal_direct_calls() {
    PLAIN.assert_equals_direct_calls();
}

#[test]
fn queued_hits_equal_direct_calls_when_a_kill_reactor_buffs_destroys_and_spawns() {
    Fight { host: meddle, ..PLAIN }.assert_equals_direct_calls();
}

#[test]
fn queued_hits_equal_direct_calls_under_policies() {
    let host = |world: &mut World| {
        police(world);
        meddle(world);
    };
    Fight { host, ..PLAIN }.assert_equals_direct_calls();
}

#[test]
fn queued_hits_equal_direct_calls_under_built_in_policies_when_units_change_sides() {
    let host = |world: &mut World| {
        world.register_policy("team", DenyIfSame::new(world.id("team"), "ally")).unwrap();
        world.register_policy("guild", DenyIfSame::new(world.id("mana"), "kin")).unwrap();
        for unit in Vec::from_iter(world.entities(&Query::new()).map(EntityRef::entity)) {
            _ = world.apply(world.setting(unit, "mana", (unit.index() % 5) as f32));
        }
        meddle(world);
        world.react(EventKind::EntityKilled, |world, event| {
            if let EventData::EntityKilled(EntityKilled { source: Some(killer), .. }) = event.data {
                _ = world.apply(world.setting(killer, "team", 1.0));
            }
            Ok(())
        });
    };
    Fight { host, ..PLAIN }.assert_equals_direct_calls();
}

#[test]
fn queued_hits_equal_direct_calls_when_a_built_in_policy_compares_what_hits_write() {
    let host = |world: &mut World| {
        world.register_policy("shield", DenyIfSame::new(world.id("shield"), "equal")).unwrap();
    };
    let more = "[damage.maul]\nhealth = 'health'\npower = 'power'\npower_scale = 9";
    Fight { more, weapons: &["sword", "sword", "maul"], host }.assert_equals_direct_calls();
}

#[test]
fn a_built_in_policy_refuses_as_any_other_does_once_host_code_has_failed() {
    let completions = |host| {
        let (mut world, hits) = Fight { host, ..PLAIN }.muster(1, 40);
        world.react(EventKind::EntityKilled, |_, _| Err("gave up".into()));
        assert_eq!(world.queue_all(hits).refusal, None);
        assert_eq!(fault(world.tick(SECOND)), "host_failed");
        story_of(&mut world, EventKind::RequestCompleted)
    };
    let built_in = completions(|world| {
        world.register_policy("luck", DenyIfSame::new(world.id("luck"), "never")).unwrap();
    });
    let own = completions(|world| {
        world.register_policy("luck", |_: &PolicyQuery| Verdict::Abstain).unwrap();
    });
    assert!(own.iter().any(|completion| completion.ends_with("host_failed")));
    assert_eq!(built_in, own);
}

#[test]
fn queued_hits_equal_direct_calls_when_one_definitions_shield_is_anothers_power() {
    Fight { more: CROSSED, weapons: &["crush", "lance", "sword"], ..PLAIN }
        .assert_equals_direct_calls();
}

#[test]
fn queued_hits_equal_direct_calls_when_a_reactor_answers_every_hit() {
    let thorns = |world: &mut World| {
        world.react(EventKind::DamageApplied, |world, event| {
            if let EventData::DamageApplied(DamageOutcome {
                source: Some(source), target, ..
            }) = event.data
            {
                _ = world.apply(world.hit("plain", source, 1.0));
                _ = world.apply(ChangeAttribute::new(
                    target,
                    world.id("armor"),
                    ChangeOp::Add,
                    3.0,
                ));
            }
            Ok(())
        });
    };
    Fight { host: thorns, ..PLAIN }.assert_equals_direct_calls();
}

#[test]
fn the_log_holds_exactly_what_a_listener_hears() {
    let fight = Fight { weapons: &["sword", "sword", "fatal", "retiring"], host: |_| {}, ..PLAIN };
    let kinds: EventKinds = EventKind::ALL
        .iter()
        .copied()
        .filter(|&kind| kind != EventKind::AttributeChanged)
        .collect();
    for seed in 0..8 {
        let [(mut logging, hits), (mut listening, _)] =
            [fight.muster(seed, 40), fight.muster(seed, 40)];
        let (heard, note) = Notes::pair();
        listening.observe(kinds, move |_, event| note.push(event.clone()));
        for world in [&mut logging, &mut listening] {
            meddle(world);
            world.log_events(kinds);
            for (wave, index) in hits.chunks(100).zip(0..) {
                let [hero, orc] =
                    [index, index + 9].map(|index| Entity::from_parts(index, 1).unwrap());
                world.queue(world.activation(hero, "bolt").with_target(orc)).unwrap();
                world.queue(world.effect("shoot", orc).with_source(hero)).unwrap();
                world.queue(world.effect("poison", hero)).unwrap();
                assert_eq!(world.queue_all(wave.iter().cloned()).refusal, None);
                world.tick(SECOND).unwrap();
            }
        }
        let heard = heard.take();
        assert!(heard.len() > hits.len());
        assert!(logging.drain_events().eq(heard.iter().cloned()), "seed {seed}");
        assert!(listening.drain_events().eq(heard), "seed {seed}");
    }
}
