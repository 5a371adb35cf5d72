//! Patches in the middle of generated scenarios.

use std::error::Error;
use std::io::{Sink, sink};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use maniple::scenario::{Format, RunOptions, Runner, Scenario, Tracing, parse_definitions};
use maniple::*;
use maniple_fuzz::{differential, generate};
use toml::{Table, Value};

use crate::seeds;

const KINDS: [&str; 7] =
    ["attributes", "tables", "damage", "projectiles", "effects", "abilities", "templates"];

/// A scenario that is played about halfway, and its definitions. Every other lasting effect is endless.
fn halfway(seed: u64) -> Result<(Runner<Sink>, Table), Box<dyn Error>> {
    let mut rules: Table = generate::from_seed(seed).without_calls().to_toml()?.parse()?;
    let effects = rules["effects"].as_table_mut().into_iter().flatten();
    let durations = effects.filter_map(|(_, effect)| effect.get_mut("duration"));
    durations.step_by(2).for_each(|duration| *duration = "infinite".into());
    let scenario = Scenario::parse(&rules.to_string(), Format::Toml)?;
    rules.retain(|key, _| KINDS.contains(&key) || ["tags", "limits"].contains(&key));
    let mut runner = Runner::new(&scenario, RunOptions::new().with_tracing(Tracing::Off), sink());
    differential::add_host_code(runner.world_mut());
    for _ in 0..scenario.step_count() * (2 + seed as usize % 3) / 5 {
        runner.step()?;
    }
    Ok((runner, rules))
}

fn compile(rules: &Table) -> Option<Arc<Definitions>> {
    parse_definitions(&rules.to_string(), Format::Toml).ok().map(Arc::new)
}

/// Changes or removes one value, or copies one into a neighbour of the table that has it.
fn edit(value: &mut Value, below: &mut impl FnMut(usize) -> usize) {
    match value {
        Value::Float(number) => *number = *number * 0.5 + below(3) as f64,
        Value::Integer(number) => *number = number.saturating_add(1),
        Value::Boolean(flag) => *flag = !*flag,
        Value::String(text) => *text = format!("0.5 + {text}"),
        Value::Array(items) if !items.is_empty() => match (below(items.len()), below(3)) {
            (place, 0) => _ = items.remove(place),
            (place, _) => edit(&mut items[place], below),
        },
        Value::Table(table) if !table.is_empty() => {
            let [one, other] = [(); 2].map(|()| below(table.len()));
            let [one, other] = [one, other].map(|at| table.keys().nth(at).unwrap().clone());
            match (below(6), table[&other].as_table().cloned(), &mut table[&one]) {
                (0, ..) => _ = table.remove(&one),
                (1 | 2, Some(donor), Value::Table(own)) if !donor.is_empty() => {
                    let place = below(donor.len());
                    own.extend(donor.into_iter().nth(place));
                }
                (.., own) => edit(own, below),
            }
        }
        _ => {}
    }
}

fn with_drops<I: NamedId>(migration: Migration, old: &Definitions, new: &Definitions) -> Migration {
    let names = old.ids::<I>().into_iter().map(|id| old.name(id));
    names.filter(|name| new.id::<I>(name).is_err()).fold(migration, Migration::with_drop::<I>)
}

fn assert_ids_stay<I: NamedId + PartialEq + std::fmt::Debug>(old: &Definitions, new: &Definitions) {
    for id in old.ids::<I>() {
        assert_eq!(new.id(old.name(id)).unwrap_or(id), id);
    }
}

#[test]
fn a_patch_of_any_edit_equals_a_load_keeps_ids_and_replays_or_else_changes_nothing() {
    let [patched, followed] = [const { AtomicU64::new(0) }; 2];
    seeds::for_each(30, |seed| -> Result<(), Box<dyn Error>> {
        let (mut runner, mut rules) = halfway(seed)?;
        let mut noise = generate::noise(seed).into_iter().cycle();
        let mut below = |bound: usize| usize::from(noise.next().unwrap_or(0)) % bound;
        let world = runner.world_mut();
        world.start_recording()?;
        for _ in 0..3 {
            let mut new = None;
            for _ in 0..16 {
                let mut edited = rules.clone();
                let kind = ["effects", "templates", KINDS[below(KINDS.len())]][below(3)];
                edited.get_mut(kind).into_iter().for_each(|all| edit(all, &mut below));
                compile(&edited)
                    .into_iter()
                    .for_each(|sound| (rules, new) = (edited.clone(), Some(sound)));
            }
            let Some(new) = new else { continue };
            let (old, save, hash) =
                (world.definitions().clone(), world.save()?, world.state_hash());
            let drops = [
                with_drops::<AttributeId>,
                with_drops::<DamageId>,
                with_drops::<ProjectileId>,
                with_drops::<EffectId>,
                with_drops::<AbilityId>,
                with_drops::<TemplateId>,
            ];
            let migration = drops.iter().fold(Migration::new(), |all, add| add(all, &old, &new));
            let mut loaded = World::new(new.clone());
            let load = loaded.load_with(&save, &migration);
            let Ok(report) = world.patch_with(new.clone(), &migration) else {
                assert_eq!((load.is_ok(), world.state_hash()), (false, hash));
                continue;
            };
            load?;
            patched.fetch_add(1, Ordering::Relaxed);
            followed.fetch_add(report.effects_updated as u64, Ordering::Relaxed);
            assert_eq!(world.definitions().fingerprint(), new.fingerprint());
            assert_ids_stay::<AttributeId>(&old, world.definitions());
            assert_ids_stay::<EffectId>(&old, world.definitions());
            assert_ids_stay::<TemplateId>(&old, world.definitions());
            assert_eq!(world.diff(&loaded), None);
            (0..3).try_for_each(|_| world.tick(Duration::from_millis(300)).map(drop))?;
            loaded.load(&world.save()?)?;
            assert_eq!(loaded.state_hash(), world.state_hash());
        }
        let playback = world.finish_recording()?.play()?;
        assert_eq!((playback.divergence, playback.world.diff(world)), (None, None));
        Ok(())
    });
    let counts = [patched, followed].map(AtomicU64::into_inner);
    assert!(counts[0] > 40 && counts[1] > 0, "{counts:?}");
}

/// Puts `x_` before each of `names`, wherever it is a whole word of a text or a key among `keyed`.
fn rename(value: &mut Value, names: &[String], keyed: bool) {
    let renamed = |word: &str| match names.iter().any(|name| name.eq_ignore_ascii_case(word)) {
        true => format!("x_{word}"),
        false => word.to_owned(),
    };
    match value {
        Value::String(text) => {
            let is_sign = |sign: char| !sign.is_alphanumeric() && sign != '_';
            let pieces = text.split_inclusive(is_sign).map(|piece| {
                let word = piece.trim_end_matches(is_sign);
                renamed(word) + &piece[word.len()..]
            });
            *text = pieces.collect();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, names, false)),
        Value::Table(table) => {
            for (key, mut own) in std::mem::take(table) {
                rename(&mut own, names, ["attributes", "effects"].contains(&&*key));
                table.insert(if keyed { renamed(&key) } else { key }, own);
            }
        }
        _ => {}
    }
}

#[test]
fn renaming_every_attribute_and_effect_and_back_loses_nothing() {
    let renamed = AtomicU64::new(0);
    seeds::for_each(30, |seed| -> Result<(), Box<dyn Error>> {
        let (mut runner, rules) = halfway(seed)?;
        let world = runner.world_mut();
        let (old, mut before) = (world.definitions().clone(), Checkpoint::new());
        world.checkpoint(&mut before)?;
        let names = |kind| Vec::from_iter(rules[kind].as_table().unwrap().keys().cloned());
        let (attributes, effects) = (names("attributes"), names("effects"));
        let mut edited = Value::Table(rules.clone());
        rename(&mut edited, &[attributes.clone(), effects.clone()].concat(), false);
        // A name can also be a word of the format, which this simple renaming then breaks.
        let Some(new) = edited.as_table().and_then(compile) else { return Ok(()) };
        let migration = |from: &str, to: &str| {
            let pair = |name| (format!("{from}{name}"), format!("{to}{name}"));
            let migration =
                attributes.iter().map(pair).fold(Migration::new(), |all, (old, new)| {
                    all.with_rename::<AttributeId>(&old, &new)
                });
            let effects = effects.iter().map(pair);
            effects.fold(migration, |all, (old, new)| all.with_rename::<EffectId>(&old, &new))
        };
        let report = world.patch_with(new, &migration("", "x_"))?;
        assert_eq!((report.entities_updated, report.effects_updated), (0, 0), "{report}");
        world.patch_with(old, &migration("x_", ""))?;
        assert_eq!(before.view().and_then(|before| before.diff(world)), None);
        renamed.fetch_add(1, Ordering::Relaxed);
        Ok(())
    });
    assert!(renamed.into_inner() >= 10);
}
