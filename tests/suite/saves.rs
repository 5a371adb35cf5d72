use maniple::*;

use crate::battle::*;
use crate::support::*;

#[test]
fn a_save_of_any_tick_goes_on_alike_among_renumbered_definitions() {
    // Names are numbered in alphabetical order, so these move every id.
    let more =
        "[attributes.a]\n[damage.a]\nhealth = 'a'\n[effects.a]\n[abilities.a]\n[templates.a]";
    for turns in 0..TURNS {
        let mut world = battle_at(turns);
        let mut other = world_of(&format!("{}\n{more}", GAME.replace("tags = [", "tags = ['A', ")));
        if turns >= 3 {
            other.replace("poison", slow_poison()).unwrap();
        }
        let save = Save::from_bytes(world.save().unwrap().as_bytes()).unwrap();
        other.load(&save).unwrap();
        assert_eq!(other.logged_events(), 0);
        assert_same_future(&mut world, &mut other);
    }
}

#[test]
fn an_instance_finishes_on_the_definition_that_it_was_saved_with() {
    let (mut world, [unit]) = game();
    world.apply(world.effect("poison", unit)).unwrap();
    let mut edited = world_of(&GAME.replace("amount = 4", "amount = 10"));
    edited.load(&world.save().unwrap()).unwrap();
    edited.apply(edited.effect("poison", unit)).unwrap();
    edited.tick(SECOND).unwrap();
    assert_eq!(edited.value(unit, "health"), 100.0 - 4.0 - 10.0);
}

#[test]
fn unloaded_definitions_that_are_in_use_travel_with_the_save() {
    let (mut world, [unit]) = game();
    let burn = world.define("burn", DamageDefinition::new("health")).unwrap();
    let burning = slow_poison().with_period(SECOND).with_damage(Hit::new("burn", 6.0));
    let burning = world.define("burning", burning).unwrap();
    world.apply(ApplyEffect::new(burning, unit)).unwrap();
    assert!(world.unload(burning) && world.unload(burn));
    let mut other = world_of(GAME);
    other.load(&world.save().unwrap()).unwrap();
    assert_eq!(other.state_hash(), world.state_hash());
    other.tick(SECOND).unwrap();
    assert_eq!(other.value(unit, "health"), 94.0);
    assert!(other.definitions().id::<EffectId>("burning").is_err());
}

#[test]
fn a_save_names_all_that_is_missing() {
    let (mut world, [unit]) = game();
    world.apply(world.effect("poison", unit)).unwrap();
    let mut other = world_of(&GAME.replace("poison", "venom").replace("drain", "sip"));
    assert_eq!(
        other.load(&world.save().unwrap()).unwrap_err().to_string(),
        r#"the save needs definitions that this world lacks: effect "poison", ability "drain""#
    );
}

#[test]
fn host_data_is_matched_by_name() {
    let (mut world, [unit]) = game();
    let (speed, _) =
        (world.register_column("speed").unwrap(), world.register_resource("dice", 6_u8));
    world.set(unit, speed, 2.5_f32).unwrap();
    let save = world.save().unwrap();

    let mut other = world_of(GAME);
    let (_, own) = (other.register_column::<u64>("first"), other.register_resource("own", 3_u32));
    let (speed, dice) = (other.register_column("Speed"), other.register_resource("dice", 0_u8));
    other.load(&save).unwrap();
    assert_eq!(other.entity(unit).unwrap().get(speed.unwrap()), Some(2.5_f32));
    assert_eq!((other.resource(dice.unwrap()), other.resource(own.unwrap())), (Ok(6), Ok(3)));

    let mut wider = world_of(GAME);
    wider.register_column::<f64>("speed").unwrap();
    let error = wider.load(&save).unwrap_err();
    assert_eq!(error.to_string(), "`speed` has 4 bytes in the save and 8 in this world");
}

#[test]
fn a_damaged_save_is_refused_with_its_cause() {
    let bytes = battle_at(4).save().unwrap().as_bytes().to_vec();
    let changed = |place: usize, byte: u8| {
        let mut bytes = bytes.clone();
        bytes[place] ^= byte;
        Save::from_bytes(bytes).unwrap_err()
    };
    for place in 0..bytes.len() {
        assert!(matches!(Save::from_bytes(&bytes[..place]), Err(SaveError::Truncated { .. })));
        assert!(matches!(changed(place, 1), SaveError::Corrupted) || place < 20);
    }
    assert!(matches!(changed(0, 1), SaveError::WrongKind { expected: "save", .. }));
    assert!(matches!(changed(8, 1), SaveError::Newer { found: 3, supported: 2, .. }));
    assert!(matches!(changed(8, 3), SaveError::Corrupted), "format 2 must not pass for 1");
    assert!(matches!(changed(17, 1), SaveError::TooLarge { .. }));
}

#[test]
fn nonsense_with_a_sound_checksum_changes_nothing_or_plays_on() {
    let mut world = battle_at(8);
    let (save, hash, mut start) = (world.save().unwrap(), world.state_hash(), Checkpoint::new());
    world.checkpoint(&mut start).unwrap();
    let mut outcomes = [0, 0];
    for place in (28..save.as_bytes().len()).step_by(2) {
        let mut bytes = save.as_bytes().to_vec();
        bytes[place] ^= [1, 2, 0x40, 0x80, 0xff][place % 5];
        let accepted = world.load(&Save::reseal(bytes).unwrap()).is_ok();
        outcomes[usize::from(accepted)] += 1;
        if accepted {
            (0..3).for_each(|_| _ = world.tick(SECOND).unwrap());
            world.drain_events();
            world.restore(&start).unwrap();
        }
        assert_eq!(world.state_hash(), hash);
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_file_is_replaced_whole_and_leaves_no_draft() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("saves");
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(folder.join("taken")).unwrap();
    let (path, save) = (folder.join("game.save"), battle().save().unwrap());
    battle_at(5).save().unwrap().write(&path).unwrap();
    save.write(&path).unwrap();
    assert_eq!(Save::read(&path).unwrap(), save);
    let (taken, absent) = (folder.join("taken"), folder.join("absent/game.save"));
    for (file, error) in [
        (&taken, save.write(&taken).unwrap_err()),
        (&absent, save.write(&absent).unwrap_err()),
        (&absent, Replay::read(&absent).unwrap_err()),
    ] {
        assert!(matches!(&error, SaveError::Io { path, .. } if path == file));
        assert!(error.to_string().starts_with(&format!("{}: ", file.display())));
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn charges_that_had_returned_stay_when_a_save_meets_a_slower_recharge() {
    let (mut world, [hero, orc]) = game();
    for wait in [2, 18] {
        world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
        world.tick(wait * SECOND).unwrap();
    }
    let mut edited = world_of(&GAME.replace("recharge = 10", "recharge = 500"));
    edited.load(&world.save().unwrap()).unwrap();
    assert_eq!(edited.entity(hero).unwrap().ability(edited.id("bolt")).unwrap().charges, Some(2));
}

#[test]
fn a_cast_of_a_replaced_ability_counts_its_charges_alike_after_a_load() {
    let (mut world, [hero]) = game();
    let fast = AbilityDefinition::new().with_charges(Charges::new(3, SECOND));
    let slow = AbilityDefinition::new().with_charges(Charges::new(3, 10 * SECOND));
    world.replace("pray", slow.with_cast_time(4 * SECOND)).unwrap();
    for _ in 0..2 {
        world.apply(world.activation(hero, "pray")).unwrap();
        world.tick(4 * SECOND).unwrap();
    }
    world.tick(4 * SECOND).unwrap();
    world.apply(world.activation(hero, "pray")).unwrap();
    world.replace("pray", fast).unwrap();
    world.tick(3 * SECOND).unwrap();
    let mut other = World::new(world.definitions().clone());
    other.load(&world.save().unwrap()).unwrap();
    // By the cast's own rule one charge is back at 14 s, and the next is due at 24 s.
    for world in [&mut world, &mut other] {
        world.tick(SECOND).unwrap();
        let pray = world.entity(hero).unwrap().ability(world.id("pray")).unwrap();
        assert_eq!((pray.charges, pray.recharge), (Some(1), Some(8 * SECOND)));
    }
}

#[test]
fn a_queued_hit_equals_a_direct_one_after_a_save_meets_a_new_maximum() {
    let mut unbounded = world_of(&GAME.replace(r#", max = "max_health""#, ""));
    let giant = Spawn::new(unbounded.id("unit")).with_attribute(unbounded.id("health"), 300.0);
    let [first, second] = [(); 2].map(|()| unbounded.apply(&giant).unwrap());
    let mut world = world_of(GAME);
    world.load(&unbounded.save().unwrap()).unwrap();
    world.apply(world.hit("plain", first, 5.0)).unwrap();
    world.queue(world.hit("plain", second, 5.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!([first, second].map(|unit| world.value(unit, "health")), [95.0; 2]);
}

#[cfg(unix)]
#[test]
fn writing_a_save_follows_a_link_and_keeps_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("linked-save");
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir(&folder).unwrap();
    let (link, file) = (folder.join("latest"), folder.join("slot"));
    symlink("slot", &link).unwrap();
    game::<1>().0.save().unwrap().write(&link).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();

    let save = game::<2>().0.save().unwrap();
    save.write(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read(&file).unwrap(), save.as_bytes());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_duration_that_is_a_constant_magnitude_does_not_count_as_edited() {
    let (mut world, [unit]) = game();
    let daze = EffectDefinition::new().with_duration(Magnitude::from(0.1));
    let daze = world.define("daze", daze).unwrap();
    world.queue(ApplyEffect::new(daze, unit)).unwrap();
    let mut other = World::new(world.definitions().clone());
    other.load(&world.save().unwrap()).unwrap();
    other.tick(SECOND / 20).unwrap();
    assert_eq!(other.effect_count(), 1);
}

#[test]
fn a_save_loads_however_many_names_were_unloaded_before_it() {
    let mut definitions = Definitions::new();
    for number in 0..5000 {
        let id = definitions.define(&format!("charm{number}"), EffectDefinition::new()).unwrap();
        definitions.unload(id);
    }
    let (world, mut other) = (World::new(definitions), World::new(Definitions::new()));
    other.load(&world.save().unwrap()).unwrap();
    assert_eq!(other.state_hash(), world.state_hash());
}

#[test]
fn requests_for_the_dead_complete_in_a_loaded_world_where_no_one_lives() {
    let (mut world, [source, target]) = game();
    world.queue(world.effect("mend", target).with_source(source)).unwrap();
    world.queue(world.effect("poison", target)).unwrap();
    world.queue(world.activation(source, "bolt").with_target(target)).unwrap();
    world.queue(world.hit("sword", target, 1.0).with_source(source)).unwrap();
    world.queue(world.setting(target, "health", 1.0)).unwrap();
    world.queue(world.tagging(target, "State.Marked")).unwrap();
    for unit in [source, target] {
        world.apply(Destroy::new(unit)).unwrap();
    }
    let mut loaded = world_of(GAME);
    loaded.load(&world.save().unwrap()).unwrap();
    loaded.log_events(EventKind::RequestCompleted);
    loaded.tick(SECOND).unwrap();
    let is_refusal = |event: &Event| matches!(&event.data, EventData::RequestCompleted(end) if end.result.is_err());
    assert_eq!(loaded.drain_events().filter(is_refusal).count(), 6);
}

#[test]
fn a_maximum_under_its_minimum_gives_a_load_nothing_to_work_out_again() {
    const RULES: &str = r#"
        attributes = { cap = {}, health = { min = 0, max = "cap" }, power = { modifiable = true } }
        templates.unit.attributes = { cap = 50, health = 50, power = 1234.5 }
    "#;
    let mut world = world_of(RULES);
    let unit = world.spawn(world.id("unit")).unwrap();
    // Only an edited save can have a value that does not follow from its base.
    let mut bytes = world.save().unwrap().as_bytes().to_vec();
    let place = bytes.windows(4).position(|four| four == 1234.5_f32.to_le_bytes()).unwrap();
    bytes[place..place + 4].copy_from_slice(&7.0_f32.to_le_bytes());
    world.load(&Save::reseal(bytes).unwrap()).unwrap();
    world.apply(world.setting(unit, "cap", -5.0)).unwrap();
    assert_eq!(["health", "power"].map(|name| world.value(unit, name)), [0.0, 7.0]);

    let mut copy = world_of(RULES);
    copy.load(&world.save().unwrap()).unwrap();
    assert_eq!(copy.diff(&world), None);
}
