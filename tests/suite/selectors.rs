//! `View::select` against a search of every entity.

use maniple::*;

use crate::support::*;

const ARENA: &str = r#"
    tags = ["Red.Dark", "Blue"]
    attributes.team = {}
    templates.plain.position = true
    templates.red = { position = true, tags = ["Red.Dark"], attributes = { team = 1 } }
    templates.blue = { position = true, tags = ["Blue"], attributes = { team = 2 } }
    templates.nowhere = { tags = ["Blue"], attributes = { team = 1 } }
"#;
const TEMPLATES: [&str; 4] = ["plain", "red", "blue", "nowhere"];
const EXTREMES: [f32; 10] = [0.0, -0.0, 1e-45, 1e-30, -1e-20, 1.0, 1e19, -3e19, f32::MAX, f32::MIN];
const UNSOUND: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0];
const LAYOUTS: usize = 8;

fn point(random: &mut Random, layout: usize) -> [f32; 3] {
    let near = [(); 3].map(|()| random.between(-20.0, 20.0));
    match layout {
        0 => near,
        // A lattice, for ties and points on edges.
        1 => [(near[0] / 2.0).round(), (near[1] / 2.0).round(), 0.0],
        2 => near.map(|part| part + random.pick(&[0.0, 1e4, -1e7])),
        3 => [7.0; 3],
        4 => [0.0, near[1], 0.0],
        5 => near.map(|part| part * 1e-23),
        6 => near.map(|_| random.pick(&EXTREMES)),
        _ => {
            let layout = random.below(LAYOUTS - 1);
            point(random, layout)
        }
    }
}

fn size(random: &mut Random) -> f32 {
    match random.below(10) {
        0 => random.pick(&EXTREMES),
        1 => random.pick(&UNSOUND),
        2..5 => random.below(12) as f32,
        _ => random.between(0.0, 30.0),
    }
}

fn length([x, y, z]: [f32; 3]) -> f32 {
    ((x * x + y * y) + z * z).sqrt()
}

type Holds = Box<dyn Fn([f32; 3]) -> bool>;

/// A region, and the manual's rule for whether it holds an offset from its centre.
fn shape(random: &mut Random, centre: [f32; 3]) -> (Selector, Holds) {
    let (radius, edges) = (size(random), [(); 3].map(|()| size(random)));
    match random.below(4) {
        0 => (Selector::sphere(centre, radius), Box::new(move |to| length(to) <= radius)),
        1 => (Selector::nearest(centre, usize::MAX), Box::new(|to| !length(to).is_nan())),
        2 => (
            Selector::cuboid(centre, edges),
            Box::new(move |to| (0..3).all(|axis| to[axis].abs() <= edges[axis] * 0.5)),
        ),
        _ => {
            let axis = edges.map(|edge| edge * random.pick(&[1.0, -1.0]));
            let angle = random.pick(&[0.0, 30.0, 90.0, 180.0, 270.0, 360.0, -10.0, f32::NAN]);
            let cosine = f64::from(angle * 0.008_726_646).cos() as f32;
            let holds = move |to: [f32; 3]| {
                let along = (to[0] * axis[0] + to[1] * axis[1]) + to[2] * axis[2];
                angle >= 0.0
                    && length(to) <= radius
                    && along >= (cosine * length(to)) * length(axis)
            };
            (Selector::cone(centre, axis, radius, angle), Box::new(holds))
        }
    }
}

/// A query, and the templates whose entities match it.
fn filter(random: &mut Random, view: &View) -> (Query, &'static [&'static str]) {
    let (all, red, blue, team) = (Query::new(), view.id("Red"), view.id("Blue"), view.id("team"));
    match random.below(9) {
        0 => (all.with_tag(red), &["red"]),
        1 => (all.without_tag(red), &["plain", "blue"]),
        2 => (all.with_any_tag([red, blue]), &["red", "blue"]),
        3 => (all.with_team(team, Relation::Same, 1.0), &["red"]),
        4 => (all.with_team(team, Relation::Other, 1.0), &["blue"]),
        5 => (all.with_tag(red).with_tag(blue), &[]),
        _ => (all, &TEMPLATES),
    }
}

/// Returns how many entities were selected.
fn check(random: &mut Random, view: &View, layout: usize, found: &mut Vec<Selected>) -> usize {
    let mut centre = point(random, layout);
    if random.below(20) == 0 {
        centre[random.below(3)] = random.pick(&UNSOUND);
    }
    let ((selector, holds), (query, templates)) = (shape(random, centre), filter(random, view));
    let mut expected: Vec<_> = (view.entities(&Query::new()))
        .filter(|unit| templates.contains(&view.definitions().name(unit.template())))
        .filter_map(|unit| {
            let position = unit.position()?;
            let to = std::array::from_fn(|axis| position[axis] - centre[axis]);
            holds(to).then(|| (length(to), unit.entity()))
        })
        .collect();
    expected.sort_by(|left, right| left.partial_cmp(right).unwrap());
    let limit = random.pick(&[0, 1, 2, 7, 100, usize::MAX, usize::MAX]);
    let mut selector = selector.with_limit(limit);
    if !expected.is_empty() && random.below(4) == 0 {
        selector = selector.without(expected.remove(0).1);
    }
    expected.truncate(limit);
    view.select(&selector, &query, found);
    let selected: Vec<_> = found.iter().map(|one| (one.distance, one.entity)).collect();
    assert_eq!(selected, expected, "{selector:?} {query:?} in layout {layout}");
    selected.len()
}

fn spawn(random: &mut Random, world: &mut World, layout: usize) {
    let spawn = Spawn::new(world.id(random.pick(&TEMPLATES)));
    world.apply(spawn.with_position(point(random, layout))).unwrap();
}

#[test]
fn a_selection_equals_a_search_of_every_entity() {
    let (mut selected, mut found) = (0, Vec::new());
    for seed in 0..5 * LAYOUTS {
        let (random, layout) = (&mut Random(seed as u64), seed % LAYOUTS);
        let (mut world, mut checkpoint) = (world_of(ARENA), Checkpoint::new());
        (0..[0, 3, 40, 300, 1200][seed / LAYOUTS]).for_each(|_| spawn(random, &mut world, layout));
        world.checkpoint(&mut checkpoint).unwrap();
        let save = world.save().unwrap();
        for _ in 0..30 {
            // A few changes are kept beside the index, and many make it be built again.
            let placed = Query::new().with_position();
            let mut some: Vec<_> = world.entities(&placed).map(EntityRef::entity).collect();
            let count = random.pick(&[1, 5, 60]).min(some.len());
            let some: Vec<_> =
                (0..count).map(|_| some.swap_remove(random.below(some.len()))).collect();
            match random.below(10) {
                0 => world.checkpoint(&mut checkpoint).unwrap(),
                1 => world.restore(&checkpoint).unwrap(),
                2 => world.load(&save).unwrap(),
                3 => world.shrink_scratch(),
                4 | 5 => (0..=count).for_each(|_| spawn(random, &mut world, layout)),
                6 => some.iter().for_each(|&unit| world.apply(Destroy::new(unit)).unwrap()),
                _ => some.iter().for_each(|&unit| {
                    world.apply(SetPosition::new(unit, point(random, layout))).unwrap();
                }),
            }
            if random.below(3) == 0 {
                world.set_parallelism(random.pick(&[Parallelism::Eager, Parallelism::Serial]));
                world.index_positions();
            }
            (0..6).for_each(|_| selected += check(random, &world, layout, &mut found));
            selected += check(random, checkpoint.view().unwrap(), layout, &mut found);
        }
    }
    assert!(selected > 50_000, "only {selected} entities were compared");
}

#[test]
fn a_parallel_pass_selects_among_the_positions_that_it_began_with() {
    let mut world = world_of(ARENA);
    world.set_parallelism(Parallelism::Eager);
    let at = |x: u16| Spawn::new(world.id("plain")).with_position([f32::from(x), 0.0, 0.0]);
    let spawns: Vec<_> = (0..200).map(at).collect();
    let units: Vec<_> = spawns.into_iter().map(|spawn| world.apply(spawn).unwrap()).collect();
    let step_to_nearest = |unit: EntityRef, out: &mut Output| {
        let (view, mut found) = (unit.view(), Vec::new());
        let nearest = Selector::nearest(unit.position().unwrap(), 1).without(unit.entity());
        view.select(&nearest, &Query::new(), &mut found);
        out.set_position(view.get(found[0].entity).unwrap().position().unwrap());
    };
    world.calculate(&Query::new(), step_to_nearest).unwrap();
    for (x, unit) in (0_i16..).zip(units) {
        // Of two equally near, the lower handle wins. The first has only one neighbour.
        assert_eq!(world.get(unit).unwrap().position().unwrap()[0], f32::from((x - 1).abs()));
    }
}
