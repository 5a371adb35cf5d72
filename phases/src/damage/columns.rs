//! How the log keeps plain hits. In the bulk path, the calculation pass writes one column and the commit
//! the other, so that neither copies the other's work.

use maniple_archetypes::lengthen;
use maniple_core::formula::damage::{Assessment, Landing};
use maniple_core::rules::Rules;
use maniple_core::{Cause, Completion, DamageId, DamageOutcome, Entity, Fault, Outcome, RequestId};

use super::rule::plain_outcome;

#[derive(Clone, Copy, Debug)]
pub(crate) struct AssessedHit {
    pub target: Entity,
    pub source: Option<Entity>,
    pub definition: u16,
    pub assessment: Assessment,
}

impl AssessedHit {
    #[inline]
    fn outcome(&self, landing: &Landing, rules: &Rules) -> DamageOutcome {
        let Self { target, source, definition, ref assessment } = *self;
        let definition = DamageId::from_bits(definition.into());
        plain_outcome(rules.of(definition), (definition, target, source), assessment, landing)
    }
}

/// A transaction's hit that killed no one and has no stage, type, actor or context.
pub(crate) struct LoneHit {
    pub assessed: AssessedHit,
    pub landing: Landing,
    pub cause: Cause,
}

impl LoneHit {
    #[inline]
    pub fn outcome(&self, rules: &Rules) -> DamageOutcome {
        let mut outcome = self.assessed.outcome(&self.landing, rules);
        outcome.cause = self.cause.clone();
        outcome
    }
}

pub(crate) type Landed = Result<Landing, Fault>;

#[derive(Default)]
pub(crate) struct HitColumns {
    pub assessed: Vec<AssessedHit>,
    pub landed: Vec<Landed>,
    /// How many places the log needs. Those beyond are working space.
    pub kept: usize,
}

impl HitColumns {
    /// Makes sure of `count` places beyond those that are kept.
    pub fn reserve(&mut self, count: usize, filler: Entity) {
        let (definition, assessment) = (0, Assessment::default());
        let blank = AssessedHit { target: filler, source: None, definition, assessment };
        lengthen(&mut self.assessed, self.kept + count, blank);
        lengthen(&mut self.landed, self.kept + count, Ok(Landing::default()));
    }

    #[inline]
    pub fn outcome(&self, place: usize, rules: &Rules) -> Result<DamageOutcome, Fault> {
        Ok(self.assessed[place].outcome(&self.landed[place]?, rules))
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
