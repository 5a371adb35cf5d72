//! Neither denials nor replacements pile up in a long game.

use std::sync::LazyLock;

use maniple::*;

use crate::replays::assert_plays_back;
use crate::support::*;

/// It denies each hit for a reason of its own, which is the hit's amount.
struct Pedant;

impl Policy for Pedant {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        static REASONS: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..40_000).map(|number| number.to_string()).collect());
        Verdict::Deny(&REASONS[query.amount() as usize])
    }
}

fn denial_of(world: &mut World, hit: Damage) -> DenialId {
    match world.apply(hit).unwrap_err().fault() {
        Fault::PolicyDenied { denial, .. } => denial,
        fault => panic!("{fault}"),
    }
}

#[test]
fn denial_reasons_do_not_grow_for_ever() {
    let (mut world, [orc, ally]) = game();
    let (plain, size) = (world.id("plain"), world.save().unwrap().as_bytes().len());
    let friendly = Damage::new(plain, orc, 1.0).with_source(ally);
    world.register_policy("teams", DenyIfSame::new(world.id("team"), "an ally")).unwrap();
    let between_allies = denial_of(&mut world, friendly.clone());
    world.register_policy("pedant", Pedant).unwrap();
    let denials =
        (0..40_000).map(|number| denial_of(&mut world, Damage::new(plain, orc, number as f32)));
    let denials: Vec<_> = denials.collect();

    let known = (0..denials.len()).filter(|&number| world.denial(denials[number]).is_some());
    let known: Vec<_> = known.collect();
    assert!((16_384..=32_768).contains(&known.len()) && known[0] == 40_000 - known.len());
    for number in known {
        assert_eq!(world.denial(denials[number]), Some(("pedant", &*number.to_string())));
    }
    assert_eq!(world.save().unwrap().as_bytes().len(), size);

    world.unregister_policy("pedant").unwrap();
    let again = denial_of(&mut world, friendly);
    assert_eq!(
        [between_allies, again].map(|id| world.denial(id)),
        [None, Some(("teams", "an ally"))]
    );
}

fn blow(minimum: u32) -> DamageDefinition {
    DamageDefinition::new("health").with_minimum(minimum as f32)
}

fn held(definitions: &Definitions, ids: &[DamageId]) -> usize {
    ids.iter().filter(|&&id| definitions.get::<DamageDefinition>(id).is_some()).count()
}

#[test]
fn replace_does_not_fail_after_65_535_versions_and_every_old_id_is_refused() {
    let (mut world, [orc]) = game();
    let ids =
        Vec::from_iter((0..70_000).map(|number| world.replace("plain", blow(number % 9)).unwrap()));
    assert!(held(world.definitions(), &ids) < 200);
    let (&current, old) = ids.split_last().unwrap();
    for &id in old {
        assert_eq!(fault(world.apply(Damage::new(id, orc, 1.0))), "definition_changed");
        assert_eq!(world.definitions().name(id), "plain");
    }
    let hit = world.apply(Damage::new(current, orc, 1.0)).unwrap();
    assert_eq!((hit.definition, hit.final_damage), (current, (69_999 % 9) as f32));
}

#[test]
fn definitions_without_a_world_do_not_keep_what_many_names_have_retired() {
    let mut game = Definitions::new();
    game.define("health", AttributeDefinition::new()).unwrap();
    let mut ids = Vec::new();
    for name in (0..200).map(|number| format!("blow{number}")) {
        game.define(&name, blow(0)).unwrap();
        ids.extend((0..60).map(|number| game.replace(&name, blow(number)).unwrap()));
    }
    assert!(held(&game, &ids) < 2000, "{}", held(&game, &ids));
    for (number, &id) in ids.iter().enumerate() {
        assert!(["", &format!("blow{}", number / 60)].contains(&game.name(id)));
    }
}

/// Replaces one definition of each kind by itself, until their indexes have been used several times.
fn churn(world: &mut World) {
    fn again<D: Replaceable + Clone>(world: &mut World, name: &str) {
        let definition = world.definitions().get::<D>(world.id(name)).unwrap().clone();
        (0..300).for_each(|_| _ = world.replace(name, definition.clone()).unwrap());
    }
    again::<DamageDefinition>(world, "plain");
    again::<EffectDefinition>(world, "poison");
    again::<EffectDefinition>(world, "shoot");
    again::<EffectDefinition>(world, "regrow");
    again::<ProjectileDefinition>(world, "arrow");
    again::<AbilityDefinition>(world, "curse");
    again::<TemplateDefinition>(world, "unit");
}

const CURSE: &str =
    "[abilities.curse]\ncast_time = 1\ntarget_effects = ['poison', 'shoot', 'regrow']
[effects.regrow]\nduration = 2\nperiod = 1\nchanges = [{ attribute = 'mana', magnitude = 1 }]";

#[test]
fn what_is_under_way_keeps_its_version_and_its_id_through_any_number_of_replacements() {
    let (mut world, []) = game_with(CURSE);
    world.start_recording().unwrap();
    churn(&mut world);
    let (unit, curse) = (world.id::<TemplateId>("unit"), world.id::<AbilityId>("curse"));
    let [poison, shoot, regrow] =
        ["poison", "shoot", "regrow"].map(|name| world.id::<EffectId>(name));
    let (plain, arrow) = (world.id::<DamageId>("plain"), world.id::<ProjectileId>("arrow"));
    let hero = world.spawn(unit).unwrap();
    let orc = world.apply(Spawn::new(unit).with_position([15.0, 0.0, 0.0])).unwrap();
    world.apply(Grant::new(hero, curse)).unwrap();
    world.apply(Activate::new(hero, curse).with_target(orc).with_crit_roll(1.0)).unwrap();
    world.tick(SECOND).unwrap();
    world.drain_events();
    churn(&mut world);

    let victim = world.entity(orc).unwrap();
    assert_eq!(Vec::from_iter(victim.effects().map(|own| own.effect)), [poison, regrow]);
    assert_eq!((victim.template(), world.flights().next().unwrap().projectile), (unit, arrow));
    (0..2).for_each(|_| _ = world.tick(SECOND).unwrap());
    let (mut hits, mut effects) = (Vec::new(), Vec::new());
    for event in world.drain_events() {
        match event.data {
            EventData::DamageApplied(hit) => {
                hits.push((hit.definition, hit.cause.effect, hit.cause.ability))
            }
            EventData::EffectPulsed(pulse) => effects.push(pulse.effect),
            EventData::EffectRemoved(removal) => effects.push(removal.effect),
            _ => {}
        }
    }
    let (pulse, shot) =
        ((plain, Some(poison), Some(curse)), (world.id("sword"), Some(shoot), Some(curse)));
    assert_eq!(hits, [pulse, pulse, shot]);
    assert_eq!(effects, [poison, regrow].repeat(3));
    assert_plays_back(&mut world, 3);
}

#[test]
fn a_queued_request_with_a_forgotten_id_is_refused_also_after_a_load() {
    let (mut world, [orc]) = game_with(CURSE);
    let requests: [Command; 2] =
        [world.effect("poison", orc).into(), world.hit("plain", orc, 1.0).into()];
    churn(&mut world);
    assert_eq!(world.queue_all(requests).accepted, 2);
    let mut loaded = world_of(&format!("{GAME}\n{CURSE}"));
    loaded.load(&world.save().unwrap()).unwrap();
    assert_eq!(loaded.state_hash(), world.state_hash());
    for world in [&mut world, &mut loaded] {
        world.tick(SECOND).unwrap();
        let ends = ["persistent_effect 1 definition_changed", "damage 1 definition_changed"];
        assert_eq!(story_of(world, EventKind::RequestCompleted), ends);
    }
}

#[test]
fn an_effect_that_was_removed_early_leaves_nothing_for_its_successor() {
    let (mut world, units) = game_with::<20>(CURSE);
    for unit in units {
        let handle = world.apply(world.effect("regrow", unit)).unwrap().handle.unwrap();
        world.apply(RemoveEffect::new(handle)).unwrap();
    }
    (0..300).for_each(|_| _ = world.replace("regrow", EffectDefinition::new()).unwrap());
    world.drain_events();
    world.tick(3 * SECOND).unwrap();
    assert_eq!((story(&mut world), world.effect_count()), (vec![], 0));
}

#[test]
fn a_replay_tells_apart_retired_versions_that_were_alike_as_it_began() {
    let (mut world, [first, second]) = game();
    let rot = |amount| {
        let lasting = EffectDefinition::new().with_duration(9 * SECOND).with_period(SECOND);
        lasting.with_damage(Hit::new("plain", amount))
    };
    let handles = [first, second].map(|unit| {
        let id = world.replace("poison", rot(1.0)).unwrap();
        world.apply(ApplyEffect::new(id, unit)).unwrap().handle.unwrap()
    });
    world.replace("poison", rot(2.0)).unwrap();
    world.start_recording().unwrap();
    world.apply(RemoveEffect::new(handles[1])).unwrap();
    (0..200).for_each(|_| _ = world.replace("poison", rot(3.0)).unwrap());
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(first, "health"), 99.0);
    assert_plays_back(&mut world, 1);
}

#[test]
fn loading_saves_of_many_edits_does_not_pile_up_their_versions() {
    let (mut world, mut ids) = (world_of(GAME), Vec::new());
    let (mut other, [orc]) = game();
    for number in 0..400 {
        other.replace("plain", blow(number + 1)).unwrap();
        let poison = other.apply(other.effect("poison", orc)).unwrap().handle.unwrap();
        world.load(&other.save().unwrap()).unwrap();
        other.apply(RemoveEffect::new(poison)).unwrap();
        world.tick(SECOND).unwrap();
        let hit = world.logged().damage_applied()[0].clone();
        assert_eq!(hit.final_damage(), (number + 1).max(4) as f32);
        ids.push(hit.definition());
        world.clear_events();
    }
    assert!(held(world.definitions(), &ids) < 200);
}
