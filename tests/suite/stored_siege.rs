//! The files `tests/stored/1/siege.*` use every system of format 1.
//!
//! A program that was linked against the first release, commit a189e97, wrote them from
//! `siege.toml`, and these tests pass on that commit. The save is from after two ticks of 250 ms. By
//! then `rot` had been replaced, while an instance that deals 2 ran on, and `hex` had been unloaded.
//! The snapshot is the knight's at that time, and the replay begins there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use maniple::*;

use crate::support::*;

const TICK: Duration = Duration::from_millis(250);

const fn first_in(slot: u32) -> Entity {
    Entity::from_parts(slot, 1).unwrap()
}

const KNIGHT: Entity = first_in(0);
const MAGE: Entity = first_in(1);
const PRIEST: Entity = Entity::from_parts(2, 2).unwrap();
const ORC: Entity = first_in(3);
const SCOUT: Entity = first_in(4);
const BRUTE: Entity = first_in(5);
/// It was destroyed after a queued hit had captured it.
const BOMBER: Entity = first_in(6);
const DOOMED: Entity = first_in(7);
const MONK: Entity = first_in(8);
const HEIR: Entity = first_in(9);
const CORPSE: Entity = first_in(10);
const CHEST: Entity = first_in(12);

/// `bash` waits for its own cooldown, and `volley` for its group's.
const KNIGHTS_ABILITIES: [&str; 4] = [
    "bash in 3.5s",
    "dash in 0ns, 1 left, more in 7.5s",
    "pray in 0ns",
    "volley in 1.5s, 2 left, more in 3.5s",
];

fn path(extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/1/siege.{extension}"))
}

fn empty_world() -> World {
    world_of(&std::fs::read_to_string(path("toml")).unwrap())
}

fn siege() -> World {
    let mut world = empty_world();
    world.unload(world.id::<EffectId>("hex"));
    world.load(&Save::read(path("save")).unwrap()).unwrap();
    world
}

fn values<const N: usize>(world: &View, entity: Entity, names: [&str; N]) -> [f32; N] {
    names.map(|name| world.value(entity, name))
}

fn tags(world: &View, entity: Entity) -> Vec<String> {
    let tags = world.entity(entity).unwrap().tags();
    sorted(tags.map(|(tag, count)| format!("{} x{count}", world.definitions().name(tag))))
}

fn effects(world: &View, entity: Entity) -> Vec<String> {
    let tell = |state: EffectState| {
        let name = world.definitions().name(state.effect);
        let suspended = if state.suspended { " suspended" } else { "" };
        let left = state.time_left.map_or(String::new(), |left| format!(" for {left:?}"));
        format!("{name} x{}{left}{suspended}", state.stacks)
    };
    world.entity(entity).unwrap().effects().map(tell).collect()
}

fn abilities(world: &View, entity: Entity) -> Vec<String> {
    sorted(world.entity(entity).unwrap().abilities().map(|state| {
        let charges = state.charges.zip(state.recharge);
        let charges = charges.map(|(left, wait)| format!(", {left} left, more in {wait:?}"));
        let name = world.definitions().name(state.ability);
        format!("{name} in {:?}{}", state.cooldown, charges.unwrap_or_default())
    }))
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

/// Plays some ticks, and returns their hits.
fn hits_of(world: &mut World, ticks: usize) -> Vec<DamageOutcome> {
    (0..ticks).for_each(|_| _ = world.tick(TICK).unwrap());
    let hits = world.drain_events().filter_map(|event| match event.data {
        EventData::DamageApplied(hit) => Some(hit),
        _ => None,
    });
    hits.collect()
}

/// The hits whose context has this `source_id`: their targets, damage and whether each was critical.
fn with_source_id(hits: &[DamageOutcome], id: u64) -> Vec<(Entity, f32, bool)> {
    let id_of = |hit: &DamageOutcome| hit.context.as_ref()?.source_id;
    let hits = hits.iter().filter(|hit| id_of(hit) == Some(id));
    hits.map(|hit| (hit.target, hit.final_damage, hit.critical)).collect()
}

#[test]
fn a_first_format_save_keeps_entities_slots_actors_and_rolls() {
    let mut world = siege();
    assert_eq!((world.ticks(), world.elapsed(), world.seed()), (2, 2 * TICK, 7));
    let living: Vec<_> = world.entities(&Query::new()).map(EntityRef::entity).collect();
    assert_eq!(
        living,
        [KNIGHT, MAGE, PRIEST, ORC, SCOUT, BRUTE, DOOMED, MONK, HEIR, CORPSE, CHEST]
    );
    let unit = |entity| world.entity(entity).unwrap();
    assert_eq!([ORC, CHEST].map(|own| unit(own).position()), [Some([12.0, 0.0, 0.0]), None]);
    assert_eq!([KNIGHT, PRIEST, MAGE].map(|own| unit(own).rolls()), [2, 2, 0]);
    assert_eq!([DOOMED, CORPSE].map(|own| unit(own).is_awaiting_destruction()), [true, false]);
    assert_eq!([11, 12].map(|id| world.bound_entity(ActorId(id))), [Some(KNIGHT), Some(ORC)]);
    assert_eq!(values(&world, CHEST, ["gold", "luck"]), [30.0, 0.75]);

    let spawned = [(); 3].map(|()| world.spawn(world.id("unit")).unwrap());
    let expected = [(6, 2), (11, 2), (13, 1)];
    assert_eq!(spawned.map(Some), expected.map(|(slot, serial)| Entity::from_parts(slot, serial)));
}

#[test]
fn a_first_format_save_keeps_effects_modifiers_and_tags() {
    let world = siege();
    assert_eq!(effects(&world, KNIGHT), ["rage x2 for 59.5s", "vigour x1"]);
    assert_eq!(
        values(&world, KNIGHT, ["max_health", "armor", "might", "speed"]),
        [200.0 * 1.25, 4.0 * 2.0, 4.0 + 2.0 * 2.0, 1.0 + 8.0 * 2.0]
    );
    assert_eq!(effects(&world, ORC), ["bleed x2 for 2.5s"]);
    assert_eq!(effects(&world, MONK), ["hymn x1 for 7.5s suspended", "silence x1 for 500ms"]);
    assert_eq!(effects(&world, BRUTE), ["hex x1 for 1.5s"]);
    assert_eq!([world.value(MONK, "speed"), world.value(BRUTE, "armor")], [1.0, 0.0]);
    assert_eq!(tags(&world, KNIGHT), ["Alive x1", "State.Marked x2"]);
    assert_eq!(tags(&world, MONK), ["Alive x1", "State.Silenced x1"]);
    assert_eq!(tags(&world, CORPSE), ["Alive x1", "Dead x1"]);
}

#[test]
fn a_first_format_save_keeps_cooldowns_lifecycles_and_flights() {
    let world = siege();
    assert_eq!(abilities(&world, KNIGHT), KNIGHTS_ABILITIES);
    let runs = [MAGE, PRIEST].map(|unit| world.entity(unit).unwrap().lifecycle().unwrap());
    assert_eq!(
        runs.map(|run| (run.ability, run.stage, run.target, run.time_left, run.pulses)),
        [
            (world.id("fireball"), LifecycleStage::Casting, Some(ORC), 2 * TICK, 0),
            (world.id("chant"), LifecycleStage::Channelling, Some(MAGE), 6 * TICK, 1),
        ]
    );
    let flights: Vec<_> = world.flights().collect();
    let names: Vec<_> =
        flights.iter().map(|flight| world.definitions().name(flight.projectile)).collect();
    assert_eq!(names, ["arrow", "shell", "bullet", "stone", "stone"]);
    assert_eq!([flights[0].position, flights[1].position], [[4.0, 0.0, 0.0], [4.0, 10.0, 0.125]]);
}

#[test]
fn a_first_format_save_keeps_host_columns_and_resources() {
    let mut world = siege();
    let heading = world.register_column::<[f32; 2]>("heading").unwrap();
    let mood = world.register_column::<u8>("mood").unwrap();
    let score = world.register_resource("score", 0_u64).unwrap();
    let wind = world.register_resource("wind", [0.0_f32; 2]).unwrap();
    let units = [KNIGHT, ORC, MAGE].map(|unit| world.entity(unit).unwrap());
    assert_eq!(units.map(|unit| unit.get(heading)), [Some([1.0, 0.0]), None, None]);
    assert_eq!(units.map(|unit| unit.get(mood)), [Some(3), Some(9), None]);
    assert_eq!((world.resource(score), world.resource(wind)), (Ok(41), Ok([0.5, -1.0])));
}

#[test]
fn the_requests_in_every_queue_of_a_first_format_save_complete() {
    let mut world = siege();
    assert!(Queue::ALL.iter().all(|&queue| world.waiting(queue) > 0));
    world.tick(TICK).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted).join(", "),
        "state_restore 1 ok, attribute_restore 1 ok, attribute_change 1 ok, tag_change 1 ok, \
        instant_effect 1 ok, instant_effect 2 ok, persistent_effect 1 ok, persistent_effect 2 ok, \
        damage 1 ok, damage 2 ok, damage 3 ok, death 1 ok, \
        ability 1 ok, ability 2 ok, ability 3 ok, ability 4 not_interruptible"
    );
    // The heir takes the knight's state, and loses its rage and then `pray`.
    assert_eq!(values(&world, HEIR, ["gold", "mana", "might"]), [9.0, 45.0, 4.0]);
    assert_eq!(
        abilities(&world, HEIR),
        [
            "bash in 3.25s",
            "dash in 0ns, 1 left, more in 7.25s",
            "volley in 1.25s, 2 left, more in 3.25s"
        ]
    );
    assert_eq!(world.value(CHEST, "gold"), 12.0 * 2.0);
    assert_eq!(tags(&world, BRUTE), ["Alive x1", "Resist.Fire x1"]);
    assert_eq!(effects(&world, SCOUT), ["bleed x1 for 2.75s"]);
    assert_eq!(world.value(MAGE, "health"), 105.0 + (1.0 + 2.0 * 3.0) - 24.0);
    // The knight's next two dice show 3, and its grant of `pray` has a power of 6.
    assert_eq!(values(&world, KNIGHT, ["gold", "health"]), [9.0 + 3.0 + 2.0, 200.0 - 19.0 + 13.0]);
    assert!(!world.contains(DOOMED));
    world.apply(world.setting(MONK, "health", 10.0)).unwrap();
    world.apply(world.activation(MONK, "pray")).unwrap();
    assert_eq!(world.value(MONK, "health"), 10.0 + 1.0 + 2.0 * 1.5);

    // The file's limits allow one change of a tag in each tick.
    world.tick(TICK).unwrap();
    assert_eq!(story_of(&mut world, EventKind::RequestCompleted), ["tag_change 2 ok"]);
    assert_eq!(tags(&world, KNIGHT), ["Alive x1", "State.Marked x1"]);
}

#[test]
fn the_queued_hits_of_a_first_format_save_keep_their_context_type_and_captured_source() {
    let mut world = siege();
    let hits = hits_of(&mut world, 1);
    let [stone, spell, blast, blade, thorns] = &hits[..] else { panic!("{hits:?}") };
    let impact = stone.context.as_ref().unwrap().impact.clone();
    assert_eq!(impact, Some(Impact::new([0.0, 20.0, 1.0], [0.0, 1.0, 0.0], 77)));

    let mut context = Context::new().with_param(world.id("power"), 1.0);
    (context.source_actor, context.source_id) = (Some(ActorId(11)), Some(28));
    (context.ability, context.origin) = (Some(world.id("bash")), Some([1.0, 2.0, 3.0]));
    context.impact = Some(Impact::new([4.0, 5.0, 6.0], [0.0, 0.0, 1.0], 78));
    assert_eq!(spell.context.as_deref(), Some(&context));
    assert_eq!(spell.damage_type, Some(world.id("Fire")));
    assert_eq!((blast.power, blast.critical), (4.0, true));

    assert_eq!(
        [stone, spell, blast, blade, thorns].map(|hit| (hit.source, hit.target, hit.final_damage)),
        [
            (Some(BRUTE), PRIEST, 12.0 * 0.75),
            (Some(KNIGHT), BRUTE, 40.0 * 0.5 - 2.0),
            (Some(BOMBER), MAGE, (12.0 + 4.0) * 2.0 * 12.0 / (12.0 + 4.0)),
            (Some(ORC), KNIGHT, 20.0 + 4.0 * 0.5 - (8.0 * 0.5 - 1.0)),
            (Some(KNIGHT), ORC, 1.0),
        ]
    );
}

#[test]
fn what_was_under_way_in_a_first_format_save_goes_on() {
    let mut world = siege();
    let hits = hits_of(&mut world, 8);
    // The saved bleed, the queued one, the arrow, and the fireball with its optional sting.
    let bleed = (2.0 * 4.0 + 8.0 * 0.5) * 1.5 - (4.0 * 0.5 - 1.0);
    assert_eq!(with_source_id(&hits, 21), [(ORC, bleed, true); 4]);
    assert_eq!(with_source_id(&hits, 27), [(SCOUT, 8.0 + 2.0 - 1.0, false); 4]);
    assert_eq!(with_source_id(&hits, 23), [(ORC, 10.0 + 4.0 - 2.0, false)]);
    assert_eq!(with_source_id(&hits, 24), [(ORC, 16.0 - 2.0, false), (ORC, 1.0, false)]);
    // The shell had pierced the scout, so it stops in the brute. The banner stings twice.
    assert_eq!(world.value(BRUTE, "health"), 199.0 - 14.0 - (16.0 * 0.5 - 2.0));
    assert_eq!(world.value(SCOUT, "health"), 190.0 - (4.0 * 9.0 - 8.0) - 2.0);
    // The replaced `rot` pulses twice, and the brute's trigger turns its damage into gold.
    assert_eq!(values(&world, PRIEST, ["health", "gold"]), [200.0 - 9.0 - 2.0 * 2.0, 38.0]);
    assert_eq!(values(&world, BRUTE, ["gold", "armor"]), [9.0 + 2.0 * 2.0, 4.0]);
    // The channel mends three more times.
    assert_eq!(values(&world, MAGE, ["health", "mana"]), [88.0 + 3.0 * 5.0, 50.0 - 2.0 * 5.0]);
    assert_eq!(values(&world, MONK, ["speed", "mana"]), [9.0, 52.0]);
    assert_eq!(tags(&world, MONK), ["Alive x1", "State.Warded x1"]);

    let stone = world.flights().next().unwrap();
    world.apply(ReportImpact::new(stone.id, MONK)).unwrap();
    assert_eq!(with_source_id(&hits_of(&mut world, 1), 25), [(MONK, 9.0, false)]);
    assert_eq!(world.flight_count(), 0);
}

#[test]
fn a_first_format_snapshot_keeps_groups_sampled_recharges_and_parameters() {
    let text = std::fs::read_to_string(path("entity.json")).unwrap();
    let snapshot: EntitySnapshot = serde_json::from_str(&text).unwrap();
    let mut world = empty_world();
    let unit = world.spawn(world.id("unit")).unwrap();
    world.apply(RestoreState::new(unit, snapshot)).unwrap();
    assert_eq!(values(&world, unit, ["gold", "mana", "might"]), [9.0, 45.0, 4.0]);
    assert_eq!(tags(&world, unit), ["Alive x1", "State.Marked x2"]);
    assert_eq!(abilities(&world, unit), KNIGHTS_ABILITIES);
    let restored = world.snapshot(unit).unwrap();
    assert_eq!(restored.abilities["dash"].sampled_recharge_ns, 8_000_000_000);
    assert_eq!(restored.shared_cooldowns_ns["arms"], 1_500_000_000);
    world.apply(world.setting(unit, "health", 10.0)).unwrap();
    world.apply(world.activation(unit, "pray")).unwrap();
    assert_eq!(world.value(unit, "health"), 10.0 + 1.0 + 2.0 * 6.0);
}

#[test]
fn a_first_format_replay_with_every_kind_of_host_code_plays_without_divergence() {
    let Playback { ticks, divergence, mut world, .. } =
        Replay::read(path("replay")).unwrap().play().unwrap();
    // A restore took back one tick, in which the chest had 999 gold.
    assert_eq!((divergence, ticks, world.ticks()), (None, 7, 2 + 6));
    // A stage function made a hit of 5 into 8. A reactor added that much gold, and queued 100 more.
    assert_eq!(world.value(CHEST, "gold"), 24.0 + 8.0 + 100.0);
    // Policies denied hits of 50 on the monk and of 13 on the brute.
    assert_eq!(world.value(MONK, "health"), 200.0);
    assert_eq!(world.value(BRUTE, "health"), 185.0 - 8.0 - 2.0 * 1.0 - 6.0);
    // A pass moved the knight, and set its luck and its heading.
    assert_eq!(world.entity(KNIGHT).unwrap().position(), Some([0.0, 1.0, 0.0]));
    assert_eq!(world.value(KNIGHT, "luck"), 0.25);
    // `rot` was replaced by a version that deals 7.
    assert_eq!(world.value(HEIR, "health"), 200.0 - 7.0);

    let heading = world.register_column::<[f32; 2]>("heading").unwrap();
    let rank = world.register_column::<u16>("rank").unwrap();
    let score = world.register_resource("score", 0_u64).unwrap();
    assert_eq!(world.entity(KNIGHT).unwrap().get(heading), Some([0.0, 1.0]));
    let ranks: Vec<_> = world.entities(&Query::new()).filter_map(|unit| unit.get(rank)).collect();
    assert_eq!((ranks, world.resource(score)), (vec![2, 2], Ok(42)));
}
