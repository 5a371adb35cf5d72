//! Rolls, shots, auras, triggers and deep effects, alone and with saves in the middle of them.

use maniple::*;

use crate::support::*;

pub const MECHANISMS: &str = include_str!("mechanisms.toml");
const TURNS: u64 = 24;

/// Two priests, and then four enemies in a row.
pub fn skirmish() -> (World, [Entity; 6]) {
    let mut world = world_of(MECHANISMS);
    world.apply(SetSeed::new(5)).unwrap();
    let units = std::array::from_fn(|place| {
        let (template, team) = if place < 2 { ("priest", 1.0) } else { ("unit", 2.0) };
        let spawn = Spawn::new(world.id(template)).with_attribute(world.id("team"), team);
        world.apply(spawn.with_position([2.0 * place as f32, 0.0, 0.0])).unwrap()
    });
    (world, units)
}

fn power(world: &World, value: f32) -> Context {
    Context::new().with_param(world.id("power"), value)
}

fn rage(world: &World, source: Entity, target: Entity) -> ApplyEffect {
    world.effect("rage", target).with_source(source).with_context(power(world, 3.0))
}

/// Half a second of play. It returns what happened, with every attribute's old and new value.
pub fn turn(world: &mut World, [first, second, enemy, .., last]: [Entity; 6]) -> Vec<String> {
    match world.ticks() {
        0 => {
            world.apply(Launch::new(world.id("shell"), first, last)).unwrap();
            for priest in [first, second] {
                world.apply(world.activation(priest, "chant").with_target(enemy)).unwrap();
            }
        }
        1..=4 => _ = world.queue(rage(world, last, second)).unwrap(),
        5 => _ = world.queue(world.effect("silence", second)).unwrap(),
        14 => _ = world.apply(world.activation(second, "chant").with_target(last)).unwrap(),
        20 => _ = world.apply(world.setting(last, "health", 0.0)).unwrap(),
        _ => {}
    }
    world.tick(SECOND / 2).unwrap();
    story(world)
}

#[test]
fn a_save_or_checkpoint_in_the_middle_of_any_mechanism_goes_on_alike() {
    let ((mut world, units), mut stops, mut turns) = (skirmish(), Vec::new(), Vec::new());
    world.drain_events();
    world.start_recording().unwrap();
    for _ in 0..TURNS {
        let mut checkpoint = Checkpoint::new();
        world.checkpoint(&mut checkpoint).unwrap();
        stops.push((checkpoint, Save::from_bytes(world.save().unwrap().as_bytes()).unwrap()));
        turns.push((turn(&mut world, units), world.state_hash()));
    }
    let playback = world.finish_recording().unwrap().play().unwrap();
    assert_eq!((playback.divergence, playback.world.diff(&world)), (None, None));
    for expected in [
        "projectile_pierced 2",
        "projectile_finished 5 hit",
        "effect_suspended 1",
        "effect_resumed 1",
        "effect_executed 1",
        "ability_ended 1 interrupted",
        "ability_pulsed 0 #4",
        "effect_applied 5",
        "entity_killed 5",
    ] {
        assert!(turns.iter().any(|turn| turn.0.iter().any(|line| line == expected)), "{expected}");
    }

    // Names are numbered in alphabetical order, so these move every id.
    let more =
        "[attributes.a]\n[tables.a]\nvalues = [9]\n[effects.a]\nwhen = 'param.a'\n[templates.a]";
    let renumbered = format!(
        "{}\n{more}",
        MECHANISMS.replace("tags = [\"Alive\", \"F", "tags = ['A', 'Alive', \"F")
    );
    for (stop, (checkpoint, save)) in stops.iter().enumerate() {
        let mut loaded = world_of(&renumbered);
        loaded.load(save).unwrap();
        world.restore(checkpoint).unwrap();
        for expected in &turns[stop..] {
            let played = (turn(&mut world, units), world.state_hash());
            assert_eq!(&played, expected, "from turn {stop}");
            assert_eq!((turn(&mut loaded, units), loaded.diff(&world)), (played.0, None));
        }
    }
}

#[test]
fn a_save_whose_shot_or_cast_holds_a_bad_number_is_refused() {
    for (is_shot, spoilt) in [(true, 0.625), (true, 1234.5), (false, 0.625), (false, 1234.5)] {
        let (mut world, [priest, .., target]) = skirmish();
        let context = power(&world, 1.0).with_origin([1234.5, 0.0, 0.0]);
        if is_shot {
            let launch = Launch::new(world.id("shell"), priest, target);
            world.apply(launch.with_context(context).with_crit_roll(0.625)).unwrap();
        } else {
            let chant = world.activation(priest, "chant").with_target(target);
            world.apply(chant.with_context(context).with_crit_roll(0.625)).unwrap();
        }
        let mut bytes = world.save().unwrap().as_bytes().to_vec();
        let place = bytes.windows(4).position(|word| word == f32::to_le_bytes(spoilt)).unwrap();
        bytes[place..place + 4].copy_from_slice(&f32::NAN.to_le_bytes());
        let error = world.load(&Save::reseal(bytes).unwrap()).unwrap_err().to_string();
        assert!(error.contains("a roll or a context is out of range"), "{error}");
    }
}

#[test]
fn a_live_modifier_follows_stacks_that_expire_one_at_a_time() {
    let (mut world, [priest, ..]) = skirmish();
    (0..2).for_each(|_| _ = world.apply(rage(&world, priest, priest)).unwrap());
    // The second application extends 2 s to the most, 3 s. The last stack then gets 2 s.
    for might in [7.0, 7.0, 7.0, 4.0, 4.0] {
        assert_eq!(["might", "speed"].map(|name| world.value(priest, name)), [might, 2.0 * might]);
        world.tick(SECOND).unwrap();
    }
    assert_eq!(world.value(priest, "might"), 1.0);
}

#[test]
fn only_the_strongest_of_a_group_counts_and_none_while_suspended() {
    let (mut world, [priest, ..]) = skirmish();
    world.apply(world.effect("aura", priest).with_source(priest)).unwrap();
    assert_eq!(world.value(priest, "speed"), 2.0);
    world.apply(world.effect("silence", priest)).unwrap();
    assert_eq!(world.value(priest, "speed"), 0.0);
    world.tick(2 * SECOND).unwrap();
    assert_eq!(world.value(priest, "speed"), 2.0);
}

#[test]
fn a_snapshot_keeps_the_parameters_of_a_grant() {
    let (mut world, [_, _, source, copy, target, _]) = skirmish();
    world.apply(Grant::new(source, world.id("chant")).with_param(world.id("power"), 4.0)).unwrap();
    let json = serde_json::to_string(&world.snapshot(source).unwrap()).unwrap();
    let snapshot: EntitySnapshot = serde_json::from_str(&json).unwrap();
    world.apply(RestoreState::new(copy, snapshot)).unwrap();
    world.apply(world.activation(copy, "chant").with_target(target)).unwrap();
    world.tick(4 * SECOND).unwrap();
    assert_eq!(world.value(target, "might"), 1.0 + 4.0);
}

#[test]
fn a_waiting_snapshot_hashes_alike_whoever_first_spelt_its_parameter_and_group() {
    let [plain, shouted] = ["level", "LEVEL"].map(|name| {
        let mut world = world_of(&format!(
            "abilities.a = {{ cooldown = 'param.{name}', shared_cooldown = {{ group = '{name}', duration = 1 }} }}
            abilities.b.shared_cooldown = {{ group = 'level', duration = 1 }}
            templates.unit = {{ abilities = ['b'], params.b.level = 2 }}"
        ));
        let unit = world.spawn(world.id("unit")).unwrap();
        world.apply(world.activation(unit, "b")).unwrap();
        world.queue(RestoreState::new(unit, world.snapshot(unit).unwrap())).unwrap();
        world.state_hash()
    });
    assert_eq!(plain, shouted);
}

#[test]
fn an_activations_parameter_comes_before_the_grants() {
    let (mut world, [priest, .., target]) = skirmish();
    let chant = world.activation(priest, "chant").with_target(target);
    world.apply(chant.with_context(power(&world, 0.5))).unwrap();
    world.tick(SECOND / 2).unwrap();
    assert_eq!(world.value(target, "might"), 1.0 + 0.5);
}

#[test]
fn an_endless_chain_is_cut_at_the_limit_of_each_call_and_tick() {
    let mut world = world_of(
        r#"
        limits.follow_ups = 10
        attributes.count = {}
        effects.more.changes = [{ attribute = "count", magnitude = 1 }]
        templates.unit.attributes.count = 0
        templates.unit.triggers = [{ on = "attribute_changed", effect = "more", chain = true }]
        "#,
    );
    let cuts = |world: &mut World| -> Vec<_> {
        let dropped = |event: Event| match event.data {
            EventData::ChainCut(cut) => Some(cut.dropped),
            _ => None,
        };
        world.drain_events().filter_map(dropped).collect()
    };
    let unit = world.spawn(world.id("unit")).unwrap();
    // The call and its first follow-up are not yet in a loop.
    for count in [12.0, 24.0] {
        world.apply(world.effect("more", unit)).unwrap();
        assert_eq!((world.value(unit, "count"), cuts(&mut world)), (count, vec![1]));
    }
    (0..2).for_each(|_| _ = world.queue(world.effect("more", unit)).unwrap());
    world.tick(SECOND).unwrap();
    assert_eq!((world.value(unit, "count"), cuts(&mut world)), (24.0 + 12.0 + 2.0, vec![1, 1]));
}

const CROWD: &str = r#"
    tags = ["Plague", "Fire"]
    attributes.health = {}
    damage.plain.health = "health"
    templates.unit = { position = true, attributes = { health = 100 } }
    effects.burn = { classes = ["Fire"], damage = { definition = "plain", amount = 1 } }
"#;

fn row<const N: usize>(world: &mut World) -> [Entity; N] {
    let unit = Spawn::new(world.id("unit"));
    std::array::from_fn(|x| world.apply(unit.clone().with_position([x as f32, 0.0, 0.0])).unwrap())
}

#[test]
fn a_loop_through_a_crowd_is_cut_at_the_limit() {
    let mut world = world_of(
        r#"
        limits.follow_ups = 25
        attributes.health = {}
        damage.plain.health = "health"
        effects.burn.damage = { definition = "plain", amount = 1 }
        effects.nova.area = { radius = 99, effects = ["burn"], include_source = true }
        damage.plain.allow_self = true
        [templates.unit]
        position = true
        attributes.health = 100
        triggers = [{ on = "damage_applied", effect = "nova", chain = true }]
        "#,
    );
    let [first, .., last] = row::<10>(&mut world);
    world.apply(world.effect("nova", first)).unwrap();
    // Ten burns and their novas are no loop. The novas ask for 100 burns, of which 25 join, and their novas are dropped.
    let mut cuts = world.drain_events().filter(|event| event.kind() == EventKind::ChainCut);
    assert!(
        matches!(cuts.next().unwrap().data, EventData::ChainCut(cut) if cut.dropped == 75 + 25)
    );
    drop(cuts);
    assert_eq!([first, last].map(|unit| world.value(unit, "health")), [96.0, 97.0]);
}

#[test]
fn an_areas_size_count_and_angle_are_magnitudes() {
    // The source is at the origin, and aims at the first. The others are 63, 90 and 180 degrees aside.
    let places = [[0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.0, 3.0], [-4.0, 0.0]];
    let (cuboid, chain, cone) = (
        "around = 'source', size = ['param.n', '2 * param.n', 1]",
        "around = 'source', nearest = 'param.n'",
        "radius = 9, angle = 'param.n'",
    );
    for (shape, number, burnt) in [
        (cuboid, 2.0, 2),
        (cuboid, 3.0, 3),
        (cuboid, -8.0, 0),
        (chain, 2.9, 2),
        (chain, -1.0, 0),
        (chain, 1e30, 4),
        (cone, -90.0, 1),
        (cone, 130.0, 2),
        (cone, 720.0, 4),
    ] {
        let mut world =
            world_of(&format!("{CROWD}effects.nova.area = {{ effects = ['burn'], {shape} }}"));
        let unit = Spawn::new(world.id("unit"));
        let [source, others @ ..] =
            places.map(|[x, y]| world.apply(unit.clone().with_position([x, y, 0.0])).unwrap());
        let context = Context::new().with_param(world.id("n"), number);
        let nova = world.effect("nova", others[0]).with_source(source).with_context(context);
        world.apply(nova).unwrap();
        let expected = [0, 1, 2, 3].map(|place| if place < burnt { 99.0 } else { 100.0 });
        assert_eq!(others.map(|unit| world.value(unit, "health")), expected, "{shape} {number}");
    }
}

#[test]
fn an_effect_can_pass_itself_on_by_a_trigger() {
    let mut world = world_of(&format!(
        r#"{CROWD}
        effects.burst.area = {{ radius = 1, effects = ["plague"] }}
        [effects.plague]
        duration = "infinite"
        blocks = ["Plague"]
        grants = ["Plague"]
        triggers = [{{ on = "entity_killed", effect = "burst" }}]
        "#
    ));
    let units = row::<4>(&mut world);
    world.apply(world.effect("plague", units[0])).unwrap();
    for (dying, infected) in units[..3].iter().zip(2..) {
        world.apply(world.hit("plain", *dying, 100.0)).unwrap();
        assert_eq!(world.effect_count(), infected);
    }
}

#[test]
fn immunity_also_refuses_an_instant_effect_of_its_class() {
    let mut world =
        world_of(&format!("{CROWD}effects.ward = {{ duration = 1, immune_to = ['Fire'] }}"));
    let [unit] = row(&mut world);
    world.apply(world.effect("ward", unit)).unwrap();
    assert_eq!(fault(world.apply(world.effect("burn", unit))), "immune");
    world.tick(SECOND).unwrap();
    world.apply(world.effect("burn", unit)).unwrap();
    assert_eq!(world.value(unit, "health"), 99.0);
}
