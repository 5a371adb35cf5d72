//! No result depends on a thread's flush-to-zero mode, which audio and fast-math code often set.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::hint::black_box;

use maniple::scenario::{Format, RunOptions, Scenario};
use maniple::*;
use maniple_archetypes::set_flush_to_zero;

use crate::support::*;

/// Its bits are 1,024. Tests compare bits, because a thread that flushes finds it equal to 0.
const TINY: f32 = f32::from_bits(1024);

fn flushes() -> bool {
    black_box(black_box(TINY) * black_box(1.0)).to_bits() == 0
}

/// Runs `work` in a pool whose threads all flush, or none.
fn in_pool<T: Send>(flush: bool, work: impl FnOnce() -> T + Send) -> T {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(3);
    let pool = builder.start_handler(move |_| set_flush_to_zero(flush)).build().unwrap();
    let result = pool.install(work);
    assert_eq!(pool.broadcast(|_| flushes()), [flush; 3], "each thread keeps its mode");
    result
}

const DUST: &str = "
attributes = { health = {}, shield = {}, dust = { modifiable = true } }
templates.mote = { attributes = { health = 1e-40, shield = 1e-42, dust = 0 }, position = true, abilities = ['poke'] }
damage.blow = { health = 'health', shield = 'shield' }
projectiles.dart = { speed = 1e-21, lifetime = 9, radius = 1e-22, motion = 'straight', damage = { definition = 'blow', amount = 1e-44 } }
effects.wear = { damage = { definition = 'blow', amount = 'target.health * 0.125' } }
effects.coat = { duration = 9, period = 1, changes = [{ attribute = 'health', magnitude = 1e-43 }], modifiers = [{ attribute = 'dust', magnitude = 'target.health / 2', live = true }] }
abilities.poke = { range = 1e-21, target_effects = ['wear'] }
";

/// All that the world tells of a game of tiny numbers, to be compared on a thread that keeps them.
fn play(
    parallelism: Parallelism,
    prepare: impl FnOnce(&mut World),
) -> impl PartialEq + std::fmt::Debug + Send {
    let mut world = world_of(DUST);
    world.set_parallelism(parallelism);
    prepare(&mut world);
    world.start_recording().unwrap();
    let at = |place: u32| [f32::from_bits(0x1e00_0000 + (place << 18)), TINY, 0.0];
    let motes: Vec<_> = (0..40)
        .map(|place| world.apply(Spawn::new(world.id("mote")).with_position(at(place))).unwrap())
        .collect();
    for pair in motes.windows(2) {
        let (source, target) = (pair[0], pair[1]);
        world.apply(world.hit("blow", target, TINY)).unwrap();
        world.apply(Launch::new(world.id("dart"), source, target)).unwrap();
        world.queue(world.effect("wear", target)).unwrap();
        world.queue(world.effect("coat", target).with_source(source)).unwrap();
    }
    let flights: Vec<_> = world.flights().collect();
    (0..3).for_each(|_| _ = world.tick(SECOND).unwrap());
    let health: AttributeId = world.id("health");
    let pass = |mote: EntityRef, out: &mut Output| {
        let half = mote.attribute(health).unwrap() * 0.5;
        out.apply(ChangeAttribute::new(mote.entity(), health, ChangeOp::Add, half));
    };
    world.calculate(&Query::new(), pass).unwrap();
    world.set_positions(&motes[..1], &[at(1)]).unwrap();

    let mut found = [Vec::new(), Vec::new()];
    world.select(&Selector::nearest(at(7), 5), &Query::new(), &mut found[0]);
    world.select(&Selector::cuboid([0.0; 3], [1.0, TINY, 1.0]), &Query::new(), &mut found[1]);
    let poke =
        |&target| world.can_activate(&world.activation(motes[5], "poke").with_target(target));
    let reached: Vec<_> = motes.iter().map(poke).collect();
    let dust = world.entity(motes[1]).unwrap().breakdown(world.id("dust"));
    let hits = world.logged().damage_applied().iter();
    let lost: Vec<_> = hits.map(|hit| (hit.shield_damage(), hit.health_damage())).collect();
    let events: Vec<_> = world.drain_events().collect();

    let mut loaded = world_of(DUST);
    loaded.load(&world.save().unwrap()).unwrap();
    let playback = world.finish_recording().unwrap().play().unwrap();
    let hashes = [&world, &loaded, &playback.world].map(|world| world.state_hash());
    (hashes, playback.divergence, found, reached, dust, flights, lost, events)
}

#[test]
fn threads_that_flush_tiny_numbers_to_zero_get_the_same_results() {
    let expected = play(Parallelism::Serial, add_nothing);
    for parallelism in [Parallelism::Serial, Parallelism::Eager] {
        assert!(in_pool(true, || play(parallelism, add_nothing)) == expected, "{parallelism:?}");
    }
}

fn add_nothing(_: &mut World) {}

#[test]
fn a_callback_that_sets_flush_to_zero_changes_no_result() {
    let with_callbacks = |flush: bool| {
        play(Parallelism::Eager, move |world| {
            let policy = move |_: &PolicyQuery| {
                set_flush_to_zero(flush);
                Verdict::Abstain
            };
            world.register_policy("loud", policy).unwrap();
            world.observe(EventKind::EffectExecuted, move |_, _| set_flush_to_zero(flush));
            world.react(EventKind::EffectApplied, move |world, event| {
                set_flush_to_zero(flush);
                world.apply(world.effect("wear", event.data.entity().unwrap()))?;
                Ok(())
            });
        })
    };
    assert!(in_pool(false, || with_callbacks(true)) == with_callbacks(false));
}

#[test]
fn a_pass_or_a_filter_that_sets_flush_to_zero_changes_no_result() {
    let (position, distances) = in_pool(false, || {
        let (mut world, [unit, _]) = game();
        world.set_parallelism(Parallelism::Eager);
        let pass = |_: &mut Chunk, positions: &mut [[f32; 3]]| {
            positions.fill([TINY, 1e-20, 0.0]);
            set_flush_to_zero(true);
        };
        world.calculate_chunks(&Query::new(), Writable(PositionColumn), pass).unwrap();
        let mut found = Vec::new();
        world.select_where(&Selector::sphere([0.0; 3], 1.0), &mut found, |_| {
            set_flush_to_zero(true);
            true
        });
        (
            world.entity(unit).unwrap().position(),
            Vec::from_iter(found.iter().map(|one| one.distance)),
        )
    });
    assert_eq!(position, Some([TINY, 1e-20, 0.0]));
    assert_eq!(distances, [(1e-20_f32 * 1e-20).sqrt(); 2]);
}

#[test]
fn definitions_that_are_built_under_flush_to_zero_keep_their_tiny_numbers() {
    let sum = in_pool(true, || {
        let mut game = Definitions::new();
        let dust = game.define("dust", AttributeDefinition::new()).unwrap();
        let mote = TemplateDefinition::new().with_attribute("dust", TINY);
        let add = |magnitude: Magnitude| Change::new("dust", ChangeOp::Add, magnitude);
        let gather = EffectDefinition::new()
            .with_change(add(TINY.into()))
            .with_change(add("1.435e-42".into()))
            .with_change(add(Magnitude::from("0").with_base(TINY)))
            .with_change(add(serde_json::from_str("1.435e-42").unwrap()));
        let (mote, gather) = (game.define("mote", mote), game.define("gather", gather));
        let mut world = World::new(game);
        let mote = world.spawn(mote.unwrap()).unwrap();
        world.apply(ApplyEffect::new(gather.unwrap(), mote)).unwrap();
        world.attribute(mote, dust).unwrap()
    });
    assert_eq!(sum.to_bits(), 5 * 1024);
}

#[test]
fn a_scenario_has_the_same_trace_under_flush_to_zero() {
    let trace = || {
        let scenario =
            Scenario::parse(include_str!("../../fuzz/platforms/floats.toml"), Format::Toml);
        scenario.unwrap().trace(RunOptions::new())
    };
    assert_eq!(in_pool(true, trace), trace());
}
