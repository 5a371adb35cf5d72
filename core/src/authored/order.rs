//! The circles in which the definitions of a set must not name each other.

use std::collections::BTreeMap;

use super::DefinitionSet;
use crate::definition_error::{At, Checked};
use crate::{DefinitionProblem, compare_names};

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
                    let reason = format!("it names `{}`, which leads back to it", part.1);
                    return Err(DefinitionProblem::invalid(reason).into()).at(name).at(table);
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

impl DefinitionSet {
    pub(super) fn refuse_circles_of_effects(&self) -> Checked<()> {
        let effects = self.effects.iter().map(|(name, effect)| {
            let named = (effect.area.iter().flat_map(|area| &area.effects))
                .chain(effect.stacking.iter().flat_map(|stacking| &stacking.overflow))
                .chain(effect.triggers.iter().map(|trigger| &trigger.effect));
            (
                ("effects", &**name),
                keys("effects", named).chain(keys("projectiles", &effect.projectile)).collect(),
            )
        });
        let projectiles = (self.projectiles.iter()).map(|(name, projectile)| {
            (("projectiles", &**name), keys("effects", &projectile.effects).collect())
        });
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
