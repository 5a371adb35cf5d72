//! The circles in which the definitions must not name each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::definition_error::{At, Checked};
use crate::rules::Rules;
use crate::{
    DefinitionProblem, DefinitionSet, EffectDefinition, ProjectileDefinition, compare_names,
};

/// A table of the file, and a name in it.
type Key<'a> = (&'static str, &'a str);

/// The `nodes`, each after those that it names. Names that are not among them are for others to refuse.
fn after_their_parts<'a>(mut nodes: Vec<(Key<'a>, Vec<Key<'a>>)>) -> Checked<Vec<Key<'a>>> {
    nodes.sort_by(|left, right| compare_names(left.0.1, right.0.1));
    let lower = |(table, name): Key| (table, name.to_ascii_lowercase());
    let places: BTreeMap<_, _> =
        nodes.iter().enumerate().map(|(place, node)| (lower(node.0), place)).collect();
    let (mut order, mut done, mut open) =
        (Vec::new(), vec![false; nodes.len()], vec![false; nodes.len()]);
    for first in 0..nodes.len() {
        // Each node on the way here, and how many of its parts were visited.
        let mut path = if done[first] { Vec::new() } else { vec![(first, 0)] };
        while let Some((place, visited)) = path.pop() {
            let (key @ (table, name), parts) = &nodes[place];
            open[place] = true;
            let Some(&part) = parts.get(visited) else {
                done[place] = true;
                order.push(*key);
                continue;
            };
            path.push((place, visited + 1));
            match places.get(&lower(part)).filter(|&&next| !done[next]) {
                Some(&next) if open[next] => {
                    leads_back(part).at(name).at(table)?;
                }
                Some(&next) => path.push((next, 0)),
                None => {}
            }
        }
    }
    Ok(order)
}

fn keys<'a>(
    table: &'static str,
    names: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = Key<'a>> {
    names.into_iter().map(move |name| (table, &**name))
}

fn leads_back(part: Key) -> Checked<()> {
    Err(DefinitionProblem::invalid(format!("it names `{}`, which leads back to it", part.1)).into())
}

impl EffectDefinition {
    /// Its triggers, stages and `on_end` are left out: they wait for an event, and have their own guard against loops.
    pub(super) fn parts(&self) -> Vec<Key<'_>> {
        let named = (self.area.iter().flat_map(|area| &area.effects))
            .chain(self.stacking.iter().flat_map(|stacking| &stacking.overflow))
            .chain(self.spawn.iter().flat_map(|spawn| &spawn.effects))
            .chain(
                [&self.target_effects, &self.source_effects, &self.on_start].into_iter().flatten(),
            );
        keys("effects", named).chain(keys("projectiles", &self.projectile)).collect()
    }
}

impl ProjectileDefinition {
    pub(super) fn parts(&self) -> Vec<Key<'_>> {
        keys("effects", &self.effects).collect()
    }
}

impl Rules {
    /// Names mean their current versions, so a new version can close a circle with those that are loaded.
    pub(super) fn refuse_circle(&self, (table, name): Key, parts: Vec<Key>) -> Checked<()> {
        let mut seen = BTreeSet::new();
        for part in parts {
            let mut open = vec![part];
            while let Some((kind, next)) = open.pop() {
                if kind == table && next.eq_ignore_ascii_case(name) {
                    return leads_back(part);
                }
                if seen.insert((kind, next.to_ascii_lowercase())) {
                    open.extend(self.parts_of((kind, next)).unwrap_or_default());
                }
            }
        }
        Ok(())
    }

    fn parts_of(&self, (table, name): Key) -> Option<Vec<Key<'_>>> {
        let Self { effects, projectiles, .. } = self;
        Some(match table {
            "effects" => effects.authored(effects.resolve(effects.slot_named(name)?)?)?.parts(),
            _ => projectiles.authored(projectiles.resolve(projectiles.slot_named(name)?)?)?.parts(),
        })
    }
}

impl DefinitionSet {
    pub(super) fn refuse_circles_of_effects(&self) -> Checked<()> {
        let effects = self.effects.iter().map(|(name, one)| (("effects", &**name), one.parts()));
        let projectiles =
            self.projectiles.iter().map(|(name, one)| (("projectiles", &**name), one.parts()));
        after_their_parts(effects.chain(projectiles).collect()).map(drop)
    }

    /// The templates' names, each after its parent's.
    pub(super) fn templates_in_order(&self) -> Checked<Vec<&str>> {
        let templates = (self.templates.iter()).map(|(name, template)| {
            (("templates", &**name), keys("templates", &template.extends).collect())
        });
        Ok(after_their_parts(templates.collect())?.into_iter().map(|(_, name)| name).collect())
    }
}
