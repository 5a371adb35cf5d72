//! New definitions with the ids of old ones, and what differs between the two.
//!
//! An attribute's or a tag's id is its place, so one that the new rules lack must leave something
//! there. It leaves a *vacancy*: a name that no rule uses, and that the fingerprint passes over.

use std::collections::BTreeSet;

use super::{Archive, Kind, Migration, add_retired, reserve};
use crate::canonical::Form;
use crate::definition_error::Checked;
use crate::names::{Names, VACANCY};
use crate::registry::next_at_index;
use crate::{AttributeDefinition, Definitions, NameSlot};

/// Definitions with the content of `new`, in which each current id of `old` is that of the same name.
///
/// # Errors
/// The names of both together pass a limit.
pub fn rebase(old: &Definitions, new: &Definitions, migration: &Migration) -> Checked<Definitions> {
    let mut rebased = Definitions::with_limits(new.limits().clone())?;
    let (old, new) = (Archive(old), Archive(new));
    let attributes = names_in_order(old, new, migration, Kind::Attribute).into_iter().map(|name| {
        let authored = |place| new.0.rules().authored_attributes[place as usize].clone();
        let authored = new.place(Kind::Attribute, &name).map(authored);
        (name, authored.unwrap_or_else(AttributeDefinition::new))
    });
    rebased.rules_mut().add_attributes(attributes.collect())?;
    for (name, table) in new.tables() {
        rebased.define_table(name, table.clone())?;
    }
    for &kind in Kind::ALL.iter().filter(|&&kind| kind != Kind::Attribute) {
        for name in names_in_order(old, new, migration, kind) {
            reserve(&mut rebased, kind, &name)?;
        }
    }
    for &kind in Kind::VERSIONED {
        add_versions(&mut rebased, old, new, kind)?;
    }
    Ok(rebased)
}

/// The name for each place of `old`, and then the names that only `new` has.
fn names_in_order(old: Archive, new: Archive, migration: &Migration, kind: Kind) -> Vec<String> {
    let (mut names, mut taken) = (Vec::new(), BTreeSet::new());
    for place in 0..old.name_count(kind) {
        let own = old.name(kind, place).expect("the place has a name");
        let former = own.strip_prefix(VACANCY).map(|name| name.replace('/', "."));
        let renamed = migration.resolve(kind, former.as_deref().unwrap_or(own));
        let successor = renamed.and_then(|name| new.name(kind, new.place(kind, name)?));
        let is_free = |name: &str| {
            let is_anothers = old.place(kind, name).is_some_and(|other| other != place);
            !is_anothers && !taken.contains(&name.to_ascii_lowercase())
        };
        // A tag's id must be above its parent's.
        let is_in_order = |name: &str| {
            let parent = name.rsplit_once('.').filter(|_| kind == Kind::Tag);
            parent.is_none_or(|(parent, _)| taken.contains(&parent.to_ascii_lowercase()))
        };
        let name = match successor.filter(|name| is_free(name) && is_in_order(name)) {
            Some(name) => name.to_owned(),
            None if former.is_some() || !matches!(kind, Kind::Attribute | Kind::Tag) => {
                own.to_owned()
            }
            None => Some(format!("{VACANCY}{}", own.replace('.', "/")))
                .filter(|name| Names::check(name).is_ok() && is_free(name))
                .unwrap_or_else(|| format!("{VACANCY}{place}")),
        };
        taken.insert(name.to_ascii_lowercase());
        names.push(name);
    }
    let added = new.loaded_names(kind).map(|(_, name)| name);
    names.extend(added.filter(|name| !taken.contains(&name.to_ascii_lowercase())).map(From::from));
    // A current version may name what is unloaded.
    let unloaded = (0..new.name_count(kind)).filter(|_| Kind::VERSIONED.contains(&kind));
    names.extend(unloaded.filter_map(|place| new.name(kind, place)).map(From::from));
    names
}

fn add_versions(rebased: &mut Definitions, old: Archive, new: Archive, kind: Kind) -> Checked<()> {
    let text_of = |name: &str| new.text(kind, new.current(kind, new.place(kind, name)?)?);
    // With no definition of this kind left, no id of it can mean anything.
    let Some(filler) = new.loaded_names(kind).find_map(|(_, name)| text_of(name)) else {
        return Ok(());
    };
    let add_current = |rebased: &mut Definitions, name: &str, id, text: &str| {
        let version = add_retired(rebased, kind, name, id, text)?;
        let slot = NameSlot(reserve(rebased, kind, name)? as u16);
        rebased.rules_mut().shelf_mut(kind).map(|shelf| shelf.set_current(slot, Some(version)))
    };
    for version in old.versions(kind) {
        let place = old.place_of(kind, version).expect("the version is held");
        let name = Archive(rebased).name(kind, place).expect("each place is kept").to_owned();
        if let Some(text) = text_of(&name).filter(|_| old.current(kind, place) == Some(version)) {
            add_current(rebased, &name, Some(version), &text)?;
            continue;
        }
        let text = old.text(kind, version).expect("the version is held");
        if add_retired(rebased, kind, &name, Some(version), &text).is_err() {
            // It does not fit the new rules, so it is forgotten: a later version takes its index.
            for id in [version, next_at_index(version)] {
                add_retired(rebased, kind, &name, Some(id), &filler)?;
            }
        }
    }
    for (_, name) in new.loaded_names(kind) {
        if Archive(rebased).loaded_place(kind, name).is_none() {
            add_current(rebased, name, None, &text_of(name).expect("the name is loaded"))?;
        }
    }
    Ok(())
}

/// A kind, such as `effect`, and a name.
pub type Named = (&'static str, String);

/// What `new` adds to `old`, what it changes or renames, and what it removes.
pub fn differences(old: &Definitions, new: &Definitions, migration: &Migration) -> [Vec<Named>; 3] {
    let (mut added, mut changed, mut removed) = (Archive(new).digests(), Vec::new(), Vec::new());
    if Form::of(old.limits()) != Form::of(new.limits()) {
        changed.push(("limits", String::new()));
    }
    for ((kind, key), (name, digest)) in Archive(old).digests() {
        let renamed =
            Kind::from_name(kind).map_or(Some(&*key), |kind| migration.resolve(kind, &key));
        let successor = renamed.and_then(|name| added.remove(&(kind, name.to_ascii_lowercase())));
        match successor {
            Some((_, new_digest)) if new_digest == digest && renamed == Some(&*key) => {}
            Some((name, _)) => changed.push((kind, name.to_owned())),
            None => removed.push((kind, name.to_owned())),
        }
    }
    let added = added.into_iter().map(|((kind, _), (name, _))| (kind, name.to_owned()));
    [added.collect(), changed, removed]
}
