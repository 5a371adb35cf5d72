//! Straight and ballistic projectiles.

use std::time::Duration;

use maniple::*;

use crate::support::*;

const NANOSECOND: Duration = Duration::from_nanos(1);
const RANGE: &str = r#"
    attributes.health = {}
    damage.plain.health = "health"
    templates.unit = { position = true, attributes = { health = 100 } }
"#;

fn place(world: &mut World, position: [f32; 3]) -> Entity {
    world.apply(Spawn::new(world.id("unit")).with_position(position)).unwrap()
}

fn shot(motion: Motion, speed: f32, lifetime: Duration) -> ProjectileDefinition {
    let shot = ProjectileDefinition::new(speed, lifetime).with_motion(motion);
    shot.with_radius(0.5).with_damage(Hit::new("plain", 1.0))
}

fn struck(world: &mut World) -> Vec<Entity> {
    let hits = world.drain_events().filter(|event| event.kind() == EventKind::DamageApplied);
    hits.filter_map(|event| event.data.entity()).collect()
}

#[test]
fn a_shot_at_any_speed_hits_each_body_in_its_path_once() {
    for seed in 0..400 {
        let (random, mut world) = (&mut Random(seed), world_of(RANGE));
        world.set_parallelism(random.pick(&[Parallelism::Serial, Parallelism::Eager]));
        let fastest = random.pick(&[4.0, 12.0, 37.0]);
        let speed = 10_f32.powf(random.between(-3.0, fastest));
        let origin = [(); 3].map(|()| random.between(-500.0, 500.0));
        let (sine, cosine) = random.between(0.0, 6.3).sin_cos();
        let at = |along: f32, aside: f32| {
            let [x, y, z] = origin;
            [
                x + along * cosine * 0.8 - aside * sine,
                y + along * sine * 0.8 + aside * cosine,
                z + along * 0.6,
            ]
        };
        // Bodies are spawned from the far end, so that handles do not give the order of the hits.
        let (source, aim) = (place(&mut world, origin), place(&mut world, at(90.0, 0.0)));
        let mut path = vec![aim];
        for along in [70.0, 41.0, 40.0, 12.0, 1.0] {
            path.insert(0, place(&mut world, at(along, random.between(-0.45, 0.45))));
            place(&mut world, at(along, random.pick(&[-0.55, 0.55])));
        }
        place(&mut world, at(-0.6, 0.0));

        let (pierce, crossing) = (random.below(8), 100.0 / f64::from(speed));
        let lifetime = Duration::from_secs_f64(crossing) + SECOND;
        let arrow = shot(Motion::Straight, speed, lifetime).with_pierce(pierce as f32);
        let arrow = world.define("arrow", arrow).unwrap();
        world.apply(Launch::new(arrow, source, aim)).unwrap();
        // From hundreds of ticks, several of them inside each body, to one that crosses all.
        let longest = crossing * random.pick(&[0.004, 0.1, 3.0]);
        let longest =
            Duration::from_secs_f64(longest).max(random.pick(&[1, 16_666_667]) * NANOSECOND);
        while world.elapsed().as_secs_f64() < crossing {
            world.tick(longest * random.below(5) as u32 / 4).unwrap();
        }
        world.tick(lifetime).unwrap();
        path.truncate(pierce + 1);
        assert_eq!(struck(&mut world), path, "seed {seed}, speed {speed}, ticks to {longest:?}");
    }
}

/// How often a straight shot strikes the body that it is aimed at, in `ticks` that fill its `lifetime`.
fn hits(ends: [[f32; 3]; 2], speed: f32, lifetime: Duration, ticks: u32) -> usize {
    let mut world = world_of(RANGE);
    let [source, aim] = ends.map(|end| place(&mut world, end));
    let arrow = shot(Motion::Straight, speed, lifetime).with_pierce(1.0);
    let arrow = world.define("arrow", arrow).unwrap();
    world.apply(Launch::new(arrow, source, aim)).unwrap();
    (0..ticks).for_each(|_| _ = world.tick(lifetime / ticks).unwrap());
    struck(&mut world).len()
}

#[test]
fn a_slow_shot_far_from_the_origin_does_not_drift() {
    // Floats here are 1/128 apart. A tick's step is at most 1.6 of those, and at the last under a half.
    let ends = [[1e5, 1e5, 0.0], [1e5 + 8.0, 1e5 + 6.0, 0.0]];
    for ticks in [700, 1100, 4000] {
        assert_eq!(hits(ends, 1.0, 11 * SECOND, ticks), 1, "{ticks} ticks");
    }
}

#[test]
fn the_fastest_shot_does_not_overflow() {
    for (distance, lifetime) in [(1e-20, SECOND), (0.8, NANOSECOND), (90.0, 1_000_000_000 * SECOND)]
    {
        assert_eq!(hits([[0.0; 3], [distance, 0.0, 0.0]], f32::MAX, lifetime, 1), 1, "{distance}");
    }
}

#[test]
fn a_ballistic_shot_clears_what_is_between_and_comes_down_on_its_aim() {
    for rate in [5, 10, 60, 1000] {
        let mut world = world_of(RANGE);
        // It flies for 2 s, and so is 10 * 1 * 1 / 2 high at the middle.
        let [source, _wall, bird, aim] = [[0.0, 0.0], [20.0, 0.0], [20.0, 5.0], [40.0, 0.0]]
            .map(|[x, z]| place(&mut world, [x, 0.0, z]));
        let shell = shot(Motion::Ballistic, 20.0, 3 * SECOND).with_gravity([0.0, 0.0, -10.0]);
        let shell = world.define("shell", shell.with_pierce(5.0)).unwrap();
        world.apply(Launch::new(shell, source, aim)).unwrap();
        (0..3 * rate).for_each(|_| _ = world.tick(SECOND / rate).unwrap());
        assert_eq!(struck(&mut world), [bird, aim], "{rate} ticks a second");
    }
}

#[test]
fn a_long_slanting_shot_through_a_crowd_hits_just_those_in_its_path() {
    let (random, mut world) = (&mut Random(1), world_of(RANGE));
    let point = |random: &mut Random| [random.between(0.0, 200.0), random.between(0.0, 200.0), 0.0];
    let crowd = Vec::from_iter((0..8000).map(|_| place(&mut world, point(random))));
    for (number, speed) in [400.0, 1e4, 1e9, 1e20, 1e37].into_iter().cycle().take(40).enumerate() {
        let [source, aim, mover] = [(); 3].map(|()| random.pick(&crowd));
        world.apply(SetPosition::new(mover, point(random))).unwrap();
        // The first few shots scan, and the others use the index.
        if number == 10 {
            world.index_positions();
        }
        let ray = shot(Motion::Straight, speed, SECOND).with_pierce(1024.0);
        let ray = world.define(&format!("ray{number}"), ray).unwrap();
        world.apply(Launch::new(ray, source, aim)).unwrap();
        world.tick(SECOND).unwrap();

        let from_source = |entity| {
            let [from, to] =
                [source, entity].map(|one| world.entity(one).unwrap().position().unwrap());
            [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
        };
        let [x, y] = from_source(aim);
        let [x, y] = [x / x.hypot(y), y / x.hypot(y)];
        let in_path = crowd.iter().filter(|&&body| body != source).filter_map(|&body| {
            let [east, north] = from_source(body);
            let along = (east * x + north * y).max(0.0);
            ((east - along * x).hypot(north - along * y) <= 0.5).then_some((along, body))
        });
        let mut expected = Vec::from_iter(in_path);
        expected.sort_by(|left, right| left.partial_cmp(right).unwrap());
        assert_eq!(
            struck(&mut world),
            Vec::from_iter(expected.iter().map(|one| one.1)),
            "{number}"
        );
    }
}

const STATS: &str = r#"
    attributes = { health = {}, might = {} }
    damage.plain.health = "health"
    templates.unit = { position = true, attributes = { health = 100, might = 2 } }

    [projectiles.arrow]
    damage = { definition = "plain", amount = 1 }
    speed = "source.might * 5"
    lifetime = "source.might * 2"
    radius = "source.might / 2"
"#;

/// Who is struck in each of five seconds. The source loses its might after the launch.
fn volley(more: &str, bodies: &[[f32; 3]]) -> Vec<Vec<u32>> {
    let mut world = world_of(&format!("{STATS}{more}"));
    let source = place(&mut world, [0.0; 3]);
    let bodies = Vec::from_iter(bodies.iter().map(|&body| place(&mut world, body)));
    world.apply(Launch::new(world.id("arrow"), source, bodies[0])).unwrap();
    world.apply(world.setting(source, "might", 0.0)).unwrap();
    let second = |_| {
        world.load(&world.save().unwrap()).unwrap();
        world.tick(SECOND).unwrap();
        Vec::from_iter(struck(&mut world).iter().map(|body| body.index()))
    };
    (0..5).map(second).collect()
}

#[test]
fn speed_radius_lifetime_and_pierce_are_sampled_at_launch() {
    // It flies 10 a second for 4 seconds, and reaches 1 further.
    assert_eq!(volley("", &[[21.0, 0.0, 0.0]]), [vec![], vec![1], vec![], vec![], vec![]]);
    assert!(volley("", &[[41.5, 0.0, 0.0]]).concat().is_empty());
    let row =
        [[5.0, 0.0, 0.0], [15.0, 1.0, 0.0], [25.0, 1.5, 0.0], [35.0, 0.0, 0.0], [37.0, 0.0, 0.0]];
    let straight = "motion = 'straight'\npierce = 'source.might + 0.9'";
    assert_eq!(volley(straight, &row), [vec![1], vec![2], vec![], vec![4], vec![]]);
}

#[test]
fn a_ballistic_shot_with_no_speed_is_not_launched() {
    let mut world = world_of(&format!("{STATS}motion = 'ballistic'\ngravity = [0, 0, -1]"));
    let [source, aim] = [0.0, 9.0].map(|x| place(&mut world, [x, 0.0, 0.0]));
    world.apply(world.setting(source, "might", 0.0)).unwrap();
    assert_eq!(fault(world.apply(Launch::new(world.id("arrow"), source, aim))), "out_of_range");
}

#[test]
fn a_piercing_shell_whose_target_goes_before_its_turn_bursts_where_that_was() {
    let mut world = world_of(&format!(
        "{RANGE}
        effects.scorch.damage = {{ definition = 'plain', amount = 10 }}
        effects.blast.area = {{ radius = 3, effects = ['scorch'] }}"
    ));
    let shell = shot(Motion::Straight, 100.0, SECOND).with_pierce(5.0).with_effect("blast");
    let shell = world.define("shell", shell).unwrap();
    let [source, screen, aim, behind] =
        [0.0, 10.0, 20.0, 30.0].map(|x| place(&mut world, [x, 0.0, 0.0]));
    let bystander = place(&mut world, [20.0, 2.0, 0.0]);
    world.react(EventKind::ProjectilePierced, move |reactor, event| {
        if event.data.entity() == Some(screen) {
            reactor.apply(Destroy::new(aim))?;
        }
        Ok(())
    });
    world.apply(Launch::new(shell, source, aim)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::ProjectilePierced, EventKind::ProjectileFinished]),
        ["projectile_pierced 1", "projectile_finished 2 target_lost"]
    );
    assert_eq!([bystander, behind].map(|body| world.value(body, "health")), [90.0, 100.0]);
}
