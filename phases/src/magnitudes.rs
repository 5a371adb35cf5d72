//! Sampling magnitudes, and the rolls that they make.

use maniple_archetypes::lengthen;
use maniple_core::formula::expression::{Expression, Reading, Setting};
use maniple_core::formula::rolls;
use maniple_core::rules::MagnitudeRule;
use maniple_core::{Around, Context, Entity, Fault};

use crate::damage::Strike;
use crate::transaction::{Transaction, Write};
use crate::{EntityRef, View};

/// Whom and what a formula can read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    pub source: Option<Entity>,
    pub target: Option<Entity>,
    pub context: Option<&'a Context>,
    /// In a damage stage, the hit and its damage so far.
    pub stage: Option<(&'a Strike<'a>, f32)>,
}

struct Sampler<'a> {
    state: &'a View,
    scope: &'a Scope<'a>,
    /// Once it has rolled: who did, and how many rolls that entity has made now.
    rolled: Option<(Entity, u64)>,
}

impl Sampler<'_> {
    fn party(&self, party: Around) -> Result<EntityRef<'_>, Fault> {
        match party {
            Around::Source => self
                .state
                .get(self.scope.source.ok_or(Fault::SourceRequired)?)
                .ok_or(Fault::StaleSource),
            _ => self
                .state
                .get(self.scope.target.ok_or(Fault::TargetRequired)?)
                .ok_or(Fault::StaleTarget),
        }
    }
}

impl Setting for Sampler<'_> {
    fn read(&mut self, reading: Reading) -> Result<f32, Fault> {
        let Scope { context, stage, .. } = *self.scope;
        match reading {
            Reading::Attribute(party, attribute) => {
                let carried = stage
                    .filter(|_| party == Around::Source)
                    .and_then(|(strike, _)| strike.carried(attribute));
                carried.map_or_else(
                    || {
                        self.party(party)?
                            .attribute(attribute)
                            .ok_or(Fault::missing_attribute(attribute))
                    },
                    Ok,
                )
            }
            Reading::Tag(party, tag) => Ok(self.party(party)?.has_tag(tag).into()),
            Reading::Param(param) => {
                context.and_then(|context| context.param(param)).ok_or(Fault::missing_param(param))
            }
            Reading::Damage => Ok(stage.map_or(0.0, |(_, damage)| damage)),
            Reading::Penetration => {
                Ok(stage.map_or(0.0, |(strike, _)| strike.hit.inputs.penetration))
            }
        }
    }

    fn roll(&mut self) -> Result<u64, Fault> {
        let first = || {
            let roller = self.party(Around::Source).or_else(|_| self.party(Around::Target)).ok()?;
            Some((roller.entity, roller.rolls()))
        };
        let (roller, count) = self.rolled.or_else(first).ok_or(Fault::SourceRequired)?;
        self.rolled = Some((roller, count.wrapping_add(1)));
        Ok(rolls::bits(self.state.seed, roller, count))
    }
}

impl EntityRef<'_> {
    /// How many rolls it has made in formulas.
    pub fn rolls(self) -> u64 {
        self.state.rolls.get(self.entity.index() as usize).copied().unwrap_or(0)
    }
}

impl View {
    /// The seed of the rolls in formulas.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The value of a magnitude that cannot roll.
    #[inline(always)]
    pub(crate) fn peek(&self, magnitude: &MagnitudeRule, scope: &Scope) -> Result<f32, Fault> {
        let Some(formula) = &magnitude.formula else { return Ok(magnitude.constant) };
        formula.evaluate(&mut Sampler { state: self, scope, rolled: None })
    }

    /// Sets how many rolls the entity in slot `index` has made, and returns the old count.
    pub(crate) fn count_rolls(&mut self, index: u32, count: u64) -> u64 {
        lengthen(&mut self.rolls, if count == 0 { 0 } else { index as usize + 1 }, 0);
        self.rolls.get_mut(index as usize).map_or(0, |rolls| std::mem::replace(rolls, count))
    }
}

impl Transaction<'_> {
    #[inline(always)]
    pub fn sample(&mut self, magnitude: &MagnitudeRule, scope: &Scope) -> Result<f32, Fault> {
        magnitude
            .formula
            .as_ref()
            .map_or(Ok(magnitude.constant), |formula| self.evaluate(formula, scope))
    }

    /// Samples a magnitude into its place among an application's `values`, unless it is a constant.
    #[inline(always)]
    pub fn sample_into(
        &mut self,
        magnitude: &MagnitudeRule,
        scope: &Scope,
        values: &mut Vec<f32>,
    ) -> Result<(), Fault> {
        if let Some(formula) = &magnitude.formula {
            values.push(self.evaluate(formula, scope)?);
        }
        Ok(())
    }

    /// Whether there is no condition, or it is above 0.
    #[inline(always)]
    pub fn holds(
        &mut self,
        condition: &Option<MagnitudeRule>,
        scope: &Scope,
    ) -> Result<bool, Fault> {
        condition.as_ref().map_or(Ok(true), |condition| Ok(self.sample(condition, scope)? > 0.0))
    }

    #[inline(never)]
    fn evaluate(&mut self, formula: &Expression, scope: &Scope) -> Result<f32, Fault> {
        let mut sampler = Sampler { state: self.state, scope, rolled: None };
        let value = formula.evaluate(&mut sampler)?;
        if let Some((roller, count)) = sampler.rolled {
            let old = self.state.count_rolls(roller.index(), count);
            self.journal.writes.push(Write::Rolled { index: roller.index(), old });
        }
        Ok(value)
    }
}
