//! The odds of a magnitude in the state as it is.

use maniple_archetypes::FloatMode;
use maniple_core::formula::code::Reading;
use maniple_core::formula::odds::Odds;
use maniple_core::rules::MagnitudeRule;
use maniple_core::{Around, Context, Entity, Error, Estimate, Fault, LinkedMagnitude, ParamId};

use super::formulas::read_one;
use crate::state::view::View;

/// All that a formula can read.
#[derive(Clone)]
pub(crate) struct Setting<'a> {
    pub state: &'a View,
    pub parties: [Option<Entity>; 2],
    /// The request's, and then the grant's.
    pub contexts: [Option<&'a Context>; 2],
    /// Parameters that come before those. The last of a name counts.
    pub params: Vec<(ParamId, Odds)>,
}

impl Setting<'_> {
    pub fn odds(&self, magnitude: &MagnitudeRule) -> Result<Odds, Fault> {
        self.odds_in_hit(magnitude, [0.0; 2])
    }

    /// In a stage, with the damage so far and the penetration.
    pub fn odds_in_hit(
        &self,
        magnitude: &MagnitudeRule,
        [damage, penetration]: [f32; 2],
    ) -> Result<Odds, Fault> {
        let Some(formula) = &magnitude.formula else { return Ok(magnitude.constant.into()) };
        Odds::of(formula, |reading| {
            Ok(match reading {
                Reading::Param(param) | Reading::Area(param)
                    if self.params.iter().any(|own| own.0 == param) =>
                {
                    self.params.iter().rfind(|own| own.0 == param).expect("it is there").1.clone()
                }
                Reading::Tag(party, tag, _) => {
                    // This finds the party or its fault, but the tag may have no bit.
                    let by_bit = read_one(self.state, reading, self.parties, self.contexts)?;
                    let unit = self.parties[usize::from(party != Around::Source)]
                        .and_then(|entity| self.state.get(entity));
                    unit.map_or(by_bit, |unit| unit.has_tag(tag).into()).into()
                }
                Reading::Damage => damage.into(),
                Reading::Penetration => penetration.into(),
                _ => read_one(self.state, reading, self.parties, self.contexts)?.into(),
            })
        })
    }

    pub fn mean(&self, magnitude: &MagnitudeRule) -> Result<f32, Fault> {
        self.odds(magnitude).map(|odds| odds.estimate().mean)
    }

    /// The chance that a condition holds, which is 1 if there is none.
    pub fn chance(&self, condition: &Option<MagnitudeRule>) -> Result<f64, Fault> {
        condition
            .as_ref()
            .map_or(Ok(1.0), |condition| self.odds(condition).map(|odds| odds.chance()))
    }
}

impl View {
    /// What a magnitude would come to now between these parties, with the parameters in `context`. Nothing is
    /// rolled. [`Definitions::link`](maniple_core::Definitions::link) makes the magnitude, from these definitions.
    ///
    /// # Errors
    /// `stale_target`, `stale_source`, or the fault of the formula, if any of its outcomes has one.
    pub fn estimate(
        &self,
        magnitude: &LinkedMagnitude,
        source: Option<Entity>,
        target: Option<Entity>,
        context: Option<&Context>,
    ) -> Result<Estimate, Error> {
        let _mode = FloatMode::standard();
        let setting = Setting {
            state: self,
            parties: [source, target],
            contexts: [context, None],
            params: Vec::new(),
        };
        let exist = target
            .map(|target| self.target_row(target))
            .transpose()
            .and(source.map(|source| self.source_row(source)).transpose());
        exist
            .and_then(|_| setting.odds(&magnitude.0))
            .map(|odds| odds.estimate())
            .map_err(|fault| self.explain(fault))
    }
}
