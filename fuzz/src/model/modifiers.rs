//! An attribute's value from its base and its modifiers.

use super::{magnitudes::Scope, transaction::Transaction, world::Handle};
use crate::scenario::{ModifierOp, Name};

/// One modifier of one instance, with its magnitude as it is now.
struct Term<'a> {
    op: ModifierOp,
    magnitude: f32,
    stacks: u32,
    group: Option<&'a Name>,
}

fn saturate(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

impl Term<'_> {
    fn stacked(&self) -> f32 {
        saturate(self.magnitude * self.stacks as f32)
    }

    fn strength(&self) -> f32 {
        match self.op {
            ModifierOp::Add | ModifierOp::Percent => self.stacked().abs(),
            ModifierOp::Multiply => (self.magnitude - 1.0).abs(),
            ModifierOp::Override => self.magnitude.abs(),
        }
    }
}

/// Whether another of its group is stronger, or as strong and earlier.
fn is_outdone(terms: &[Term], place: usize) -> bool {
    let term = &terms[place];
    let mut rivals = terms.iter().enumerate().filter(|(_, rival)| rival.group == term.group);
    term.group.is_some()
        && rivals
            .any(|(rival_place, rival)| (rival.strength(), place) > (term.strength(), rival_place))
}

impl<'a> Transaction<'a> {
    fn terms(&mut self, target: Handle, name: &Name) -> Vec<Term<'a>> {
        let scope = Scope { target: Some(target), ..Scope::default() };
        let mut terms = Vec::new();
        for instance in self.world[target].clone().active_effects() {
            let modifiers = &self.rules.effects[&instance.effect].modifiers;
            for modifier in modifiers {
                let captured = instance.captured.samples.find(&modifier.magnitude);
                if modifier.attribute == *name
                    && let Some(magnitude) =
                        captured.or_else(|| self.sample(&modifier.magnitude, scope).ok())
                {
                    let (op, group) =
                        (modifier.op.unwrap_or(ModifierOp::Add), modifier.group.as_ref());
                    terms.push(Term { op, magnitude, stacks: instance.stacks, group });
                }
            }
        }
        terms
    }

    /// The value before it is clamped.
    pub fn modified(&mut self, target: Handle, name: &Name) -> f32 {
        let terms = self.terms(target, name);
        let (mut added, mut percent, mut multiplier, mut overridden) = (0.0, 0.0, 1.0, None);
        for (_, term) in terms.iter().enumerate().filter(|&(place, _)| !is_outdone(&terms, place)) {
            match term.op {
                ModifierOp::Add => added = saturate(added + term.stacked()),
                ModifierOp::Percent => percent = saturate(percent + term.stacked()),
                ModifierOp::Multiply => {
                    for _ in 0..term.stacks {
                        multiplier = saturate(multiplier * term.magnitude);
                    }
                }
                ModifierOp::Override => overridden = Some(term.magnitude),
            }
        }
        let sum = saturate(self.world[target].attributes[name].base.nearest + added);
        overridden.unwrap_or(saturate(saturate(sum * saturate(1.0 + percent)) * multiplier))
    }
}
