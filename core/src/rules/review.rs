//! What an instance keeps up to date while it lasts, and which changes call for that.

use super::check::optional;
use super::{MagnitudeRule, Persistence, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::{Reading, Tally};
use crate::{Around, AttributeId, EffectDefinition, ReadSet};

/// A change to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stir {
    Attribute(AttributeId),
    Tags,
    Instances,
    Destruction,
}

#[derive(Clone, Debug)]
pub struct Review {
    pub active_when: Option<MagnitudeRule>,
    pub lasts_while: Option<MagnitudeRule>,
    /// Whether it ends with its source, which `lasts_while` reads.
    pub needs_source: bool,
    /// The captured values that it samples again.
    pub followed: Vec<MagnitudeRule>,
    /// The changes to its source, and to its bearer, that call for it.
    pub of_source: Vec<Stir>,
    pub of_bearer: Vec<Stir>,
}

impl Review {
    /// `None` for an effect that needs none. All of the persistence's values have their places.
    pub(super) fn compile(
        authored: &EffectDefinition,
        persistence: &Persistence,
        rules: &mut Rules,
    ) -> Checked<Option<Self>> {
        let mut condition =
            |key, when| optional(when, |when| MagnitudeRule::condition(when, rules)).at(key);
        let mut review = Self {
            active_when: condition("active_when", &authored.active_when)?,
            lasts_while: condition("lasts_while", &authored.lasts_while)?,
            needs_source: false,
            followed: Vec::new(),
            of_source: Vec::new(),
            of_bearer: vec![Stir::Instances],
        };
        if let Some(lasts_while) = review.lasts_while.clone() {
            review.follow(&lasts_while).at("lasts_while")?;
            review.needs_source = !review.of_source.is_empty();
            review.of_source.extend(review.needs_source.then_some(Stir::Destruction));
        }
        optional(&review.active_when.clone(), |when| review.follow(when)).at("active_when")?;
        for (place, modifier) in
            persistence.modifiers.iter().enumerate().filter(|(_, modifier)| modifier.is_reviewed)
        {
            review.follow(&modifier.magnitude).at("magnitude").at(place).at("modifiers")?;
            review.followed.push(modifier.magnitude.clone());
        }
        if let Some(period) = persistence.sampled_period.as_ref().filter(|_| authored.live) {
            review.follow(period).at("period")?;
            review.followed.push(period.clone());
        }
        let is_needed = review.active_when.is_some()
            || review.lasts_while.is_some()
            || !review.followed.is_empty()
            || authored.strength.is_some()
            || !authored.abilities.is_empty();
        if !is_needed || authored.zone {
            return Ok(None);
        }
        review.of_bearer.extend(
            (!authored.suspended_by.is_empty() || !authored.grants.is_empty())
                .then_some(Stir::Tags),
        );
        review.of_source.iter().chain(&review.of_bearer).for_each(|&stir| rules.heed(stir));
        Ok(Some(review))
    }

    fn follow(&mut self, magnitude: &MagnitudeRule) -> Checked<()> {
        require(!magnitude.reads().rolls(), "what is live cannot roll")?;
        for reading in magnitude.readings() {
            let (party, stir) = match reading {
                Reading::Attribute(party, attribute) => (party, Stir::Attribute(attribute)),
                Reading::Tag(party, ..) => (party, Stir::Tags),
                Reading::Instances(party, tally, _) if tally != Tally::TimeLeft => {
                    (party, Stir::Instances)
                }
                Reading::Param(_) | Reading::Area(_) => continue,
                _ => {
                    return require(
                        false,
                        "what is live cannot follow `distance()` or `time_left`",
                    );
                }
            };
            if party == Around::Source { &mut self.of_source } else { &mut self.of_bearer }
                .push(stir);
        }
        Ok(())
    }

    pub(super) fn reads(&self) -> ReadSet {
        self.active_when.iter().chain(&self.lasts_while).map(MagnitudeRule::reads).collect()
    }
}

impl Rules {
    /// Has transactions take note of such changes.
    fn heed(&mut self, stir: Stir) {
        self.has_reviews = true;
        self.heeds_tags |= stir == Stir::Tags;
        if let Stir::Attribute(attribute) = stir {
            let rule = &mut self.attributes[attribute.index()];
            (rule.is_followed, rule.has_consequences) = (true, true);
            self.consequential |= rule.read_set;
        }
    }
}
