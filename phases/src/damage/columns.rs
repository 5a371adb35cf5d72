//! How the log keeps the hits of the bulk path: the calculation pass writes one column and the commit
//! the other, so that neither copies the other's work.

use maniple_core::formula::damage::{Assessment, Landing};
use maniple_core::rules::Rules;
use maniple_core::{Completion, DamageId, DamageOutcome, Entity, Fault, Outcome, RequestId};

use super::rule::plain_outcome;

#[derive(Clone, Copy, Debug)]
pub(crate) struct AssessedHit {
    pub target: Entity,
    pub source: Option<Entity>,
    pub definition: DamageId,
    pub assessment: Assessment,
}

#[derive(Default)]
pub(crate) struct HitColumns {
    pub assessed: Vec<AssessedHit>,
    pub landed: Vec<Result<Landing, Fault>>,
    /// How many places the log needs. Those beyond are working space.
    pub kept: usize,
}

impl HitColumns {
    /// Makes sure of `count` places beyond those that are kept.
    pub fn reserve(&mut self, count: usize, filler: Entity) {
        if self.assessed.len() < self.kept + count {
            let (definition, assessment) = (DamageId::from_bits(0), Assessment::default());
            self.assessed.resize(
                self.kept + count,
                AssessedHit { target: filler, source: None, definition, assessment },
            );
            self.landed.resize(self.kept + count, Ok(Landing::default()));
        }
    }

    #[inline]
    pub fn outcome(&self, place: usize, rules: &Rules) -> Result<DamageOutcome, Fault> {
        let AssessedHit { target, source, definition, ref assessment } = self.assessed[place];
        let landing = self.landed[place]?;
        Ok(plain_outcome(rules.of(definition), (definition, target, source), assessment, &landing))
    }

    #[inline]
    pub fn completion(&self, place: usize, id: RequestId, rules: &Rules) -> Completion {
        let AssessedHit { target, source, .. } = self.assessed[place];
        Completion::internal_new(
            id,
            source,
            Some(target),
            self.outcome(place, rules).map(Outcome::Damage),
        )
    }
}
