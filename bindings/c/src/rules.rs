//! Loaded rules, and patches that give them to a running world.

use std::ffi::c_char;
use std::sync::Mutex;

use maniple::scenario::{Document, Format, Ruleset};
use maniple::{Migration, PatchReport, Save, World};

use crate::arrays::Array;
use crate::boundary::{Status, free, guard, handle, items, lock, put_new, text};
use crate::messages::leave_report;
use crate::names::with_id_type;
use crate::types::*;
use crate::world::{ManipleWorld, whole};

/// The checked contents of a definition file, for worlds, clients and patches.
pub struct ManipleRules(pub(crate) Ruleset);

/// What became of the names that new rules lack.
pub struct ManipleMigration(Mutex<Migration>);

pub(crate) unsafe fn rules_from_file(path: *const c_char) -> Status<Ruleset> {
    Ok(Ruleset::load(unsafe { text(path, "path") }?)?)
}

pub(crate) unsafe fn rules_from_text(definitions: *const c_char, json: bool) -> Status<Ruleset> {
    let format = if json { Format::Json } else { Format::Toml };
    let definitions = unsafe { text(definitions, "definitions") }?;
    Ok(Ruleset::from_document(&Document::parse("definitions", definitions, format)?)?)
}

/// Reads and checks a TOML or JSON file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_rules_from_file(
    path: *const c_char,
    rules: *mut *mut ManipleRules,
) -> i32 {
    guard(|| unsafe { put_new(rules, "rules", || rules_from_file(path).map(ManipleRules)) })
}

/// Checks rules in text, which is TOML unless `json` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_rules_from_text(
    definitions: *const c_char,
    json: bool,
    rules: *mut *mut ManipleRules,
) -> i32 {
    guard(|| unsafe {
        put_new(rules, "rules", || rules_from_text(definitions, json).map(ManipleRules))
    })
}

/// Frees rules. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_rules_free(rules: *mut ManipleRules) {
    unsafe { free(rules) }
}

/// Makes a migration that renames and drops nothing.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_migration_new() -> *mut ManipleMigration {
    Box::into_raw(Box::new(ManipleMigration(Mutex::new(Migration::new()))))
}

/// Frees a migration. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_migration_free(migration: *mut ManipleMigration) {
    unsafe { free(migration) }
}

unsafe fn edit(
    migration: *mut ManipleMigration,
    change: impl FnOnce(Migration) -> Status<Migration>,
) -> i32 {
    guard(|| {
        let mut migration = lock(&unsafe { handle(migration, "migration") }?.0)?;
        change(migration.clone()).map(|changed| *migration = changed)
    })
}

/// Says that what was called `old_name` is now called `new_name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_migration_rename(
    migration: *mut ManipleMigration,
    kind: ManipleNameKind,
    old_name: *const c_char,
    new_name: *const c_char,
) -> i32 {
    unsafe {
        edit(migration, |migration| {
            let (old, new) = (text(old_name, "old_name")?, text(new_name, "new_name")?);
            Ok(with_id_type!(kind, |Kind| migration.with_rename::<Kind>(old, new)))
        })
    }
}

/// Says that what was called `name` goes, with all that cannot run without it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_migration_drop(
    migration: *mut ManipleMigration,
    kind: ManipleNameKind,
    name: *const c_char,
) -> i32 {
    unsafe {
        edit(migration, |migration| {
            let name = text(name, "name")?;
            Ok(with_id_type!(kind, |Kind| migration.with_drop::<Kind>(name)))
        })
    }
}

/// Sets whether the living and their endless effects follow the new rules, as they do at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_migration_set_following(
    migration: *mut ManipleMigration,
    follows: bool,
) -> i32 {
    unsafe { edit(migration, |migration| Ok(migration.with_following(follows))) }
}

/// What a patch did. `maniple_last_report` has it in words, with the names.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePatchReport {
    /// How many names are new.
    pub added: u64,
    /// How many stand for something else now.
    pub changed: u64,
    /// How many are gone.
    pub removed: u64,
    /// How many entities followed their template.
    pub entities_updated: u64,
    /// How many endless instances followed their effect.
    pub effects_updated: u64,
    /// How many could not, and keep their old version.
    pub effects_left: u64,
    /// How many things went with what the migration dropped.
    pub dropped: u64,
}

unsafe fn migrate(
    world: *mut ManipleWorld,
    migration: *const ManipleMigration,
    (report, size): (*mut ManiplePatchReport, usize),
    run: impl FnOnce(&mut World, &Migration) -> Status<PatchReport>,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let report = (!report.is_null()).then(|| Array::strided(report, 1, size, "report"));
            let (report, migration) = (report.transpose()?, migration.as_ref());
            let migration = migration.map(|own| lock(&own.0).map(|own| own.clone())).transpose()?;
            let done = run(&mut own.world, &migration.unwrap_or_default())?;
            leave_report(&done);
            let flat = ManiplePatchReport {
                added: done.added.len() as u64,
                changed: done.changed.len() as u64,
                removed: done.removed.len() as u64,
                entities_updated: done.entities_updated as u64,
                effects_updated: done.effects_updated as u64,
                effects_left: done.effects_left as u64,
                dropped: done.dropped as u64,
            };
            report.into_iter().for_each(|mut report| report.set(0, flat));
            Ok(())
        })
    }
}

/// Gives a running world new definitions, whole or not at all. Its policies and its rate stay.
/// `migration` may be null. So may `report`, which is otherwise a struct of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_patch(
    world: *mut ManipleWorld,
    rules: *const ManipleRules,
    migration: *const ManipleMigration,
    report: *mut ManiplePatchReport,
    size: usize,
) -> i32 {
    unsafe {
        migrate(world, migration, (report, size), |world, migration| {
            Ok(world.patch_with(handle(rules, "rules")?.0.definitions().clone(), migration)?)
        })
    }
}

/// Takes on the state in the `count` bytes of a save that was made under other rules. `migration` and
/// `report` are as for `maniple_patch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_load_with(
    world: *mut ManipleWorld,
    bytes: *const u8,
    count: usize,
    migration: *const ManipleMigration,
    report: *mut ManiplePatchReport,
    size: usize,
) -> i32 {
    unsafe {
        migrate(world, migration, (report, size), |world, migration| {
            Ok(world.load_with(&Save::from_bytes(items(bytes, count, "bytes")?)?, migration)?)
        })
    }
}
