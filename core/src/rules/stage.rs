use std::sync::Arc;

use super::check::{number, optional, refuse_keys};
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::formula::stage::Adjustment;
use crate::tags::Reader;
use crate::{AttributeId, DamageStage, ReadSet, StageOp, TagBit, TagId};

#[derive(Clone, Debug)]
pub enum StageAction {
    Adjust(Adjustment),
    Absorb(AttributeId),
    /// The instance that has the stage absorbs.
    Shield,
    Host(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct StageRule {
    pub op: StageOp,
    pub action: StageAction,
    pub by: MagnitudeRule,
    pub damage_type: Option<TagId>,
    /// Each damage type, and the tag that the target must then match.
    pub against: Option<Vec<(TagId, TagBit)>>,
    /// The tag that those are under.
    against_parent: Option<TagId>,
    pub when: Option<MagnitudeRule>,
}

impl StageRule {
    pub(super) fn of_definition(
        authored: &DamageStage,
        health: AttributeId,
        rules: &mut Rules,
    ) -> Checked<Self> {
        let DamageStage { op, ref pool, ref shared_cooldown, spends_stack, ref effects, .. } =
            *authored;
        let keys = [
            ("shared_cooldown", shared_cooldown.is_some()),
            ("spends_stack", spends_stack),
            ("effects", !effects.is_empty()),
        ];
        refuse_keys(keys, "only an effect's stage has this key")?;
        require(op != StageOp::Absorb || pool.is_some(), "the op `absorb` needs a `pool`")?;
        let rule = Self::compile(authored, rules)?;
        require(rule.pool() != Some(health), "a pool cannot be health").at("pool").and(Ok(rule))
    }

    pub(super) fn compile(authored: &DamageStage, rules: &mut Rules) -> Checked<Self> {
        let DamageStage { op, constant, ref pool, ref name, .. } = *authored;
        for (key, given, owner) in [
            ("constant", constant.is_some(), StageOp::Ratio),
            ("pool", pool.is_some(), StageOp::Absorb),
            ("name", name.is_some(), StageOp::Host),
        ] {
            require(!given || op == owner, &format!("only the op `{owner}` has this key"))
                .at(key)?;
            require(
                given || op != owner || op != StageOp::Host,
                &format!("the op `{op}` needs a `{key}`"),
            )?;
        }
        let action = match (op, pool, name) {
            (_, Some(pool), _) => StageAction::Absorb(rules.pool_attribute(pool).at("pool")?),
            (StageOp::Absorb, ..) => StageAction::Shield,
            (_, _, Some(name)) => StageAction::Host(name.as_str().into()),
            (StageOp::Ratio, ..) => {
                let constant = number(constant.unwrap_or(100.0)).at("constant")?;
                require(constant > 0.0, "must be above 0").at("constant")?;
                StageAction::Adjust(Adjustment::Ratio(constant))
            }
            (StageOp::Subtract, ..) => StageAction::Adjust(Adjustment::Subtract),
            (StageOp::Floor, ..) => StageAction::Adjust(Adjustment::Floor),
            _ => StageAction::Adjust(Adjustment::Scale),
        };
        let against_parent = optional(&authored.against, |name| rules.tag(name)).at("against")?;
        Ok(Self {
            op,
            action,
            by: MagnitudeRule::in_stage(authored.by.as_ref().unwrap_or(&1.0.into()), rules)
                .at("by")?,
            damage_type: optional(&authored.damage_type, |name| rules.tag(name)).at("type")?,
            against: against_parent.map(|parent| rules.counterparts(parent)),
            against_parent,
            when: optional(&authored.when, |when| MagnitudeRule::in_stage(when, rules))
                .at("when")?,
        })
    }

    fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.when.iter().chain([&self.by])
    }

    pub(super) fn readings(&self) -> impl Iterator<Item = Reading> {
        self.magnitudes().flat_map(MagnitudeRule::readings)
    }

    pub fn reads(&self) -> ReadSet {
        ReadSet::from_iter(self.magnitudes().map(MagnitudeRule::reads))
            | ReadSet::TAGS.only_if(self.against.is_some())
    }

    pub fn pool(&self) -> Option<AttributeId> {
        if let StageAction::Absorb(pool) = self.action { Some(pool) } else { None }
    }

    /// Whether its formulas must wait until `earlier` has been committed.
    pub(super) fn waits_for(&self, earlier: &Self) -> bool {
        // The commit can refuse the hit there, and then this stage has made no roll.
        let hides_rolls = !matches!(earlier.action, StageAction::Adjust(_)) && self.reads().rolls();
        hides_rolls
            || self.readings().any(|reading| match reading {
                Reading::Damage => !matches!(earlier.action, StageAction::Adjust(_)),
                Reading::Attribute(_, attribute) => earlier.pool() == Some(attribute),
                _ => false,
            })
    }
}

impl Rules {
    /// Declares a tag, and lets stages see it. Saves and replays compile definitions again, so a
    /// rule cannot depend on which tags came before it.
    pub(crate) fn declare_tag(&mut self, name: &str) -> Checked<TagId> {
        let known = self.tags.names.len();
        let tag = self.tags.declare(name)?;
        if self.tags.names.len() > known {
            let stages = self.damage.rules().flat_map(|rule| &rule.stages);
            let parents = Vec::from_iter(stages.map(|stage| stage.against_parent));
            let pairs =
                Vec::from_iter(parents.into_iter().map(|parent| Some(self.counterparts(parent?))));
            for (stage, pairs) in
                self.damage.rules_mut().flat_map(|rule| &mut rule.stages).zip(pairs)
            {
                stage.against = pairs;
            }
        }
        Ok(tag)
    }

    fn counterparts(&mut self, parent: TagId) -> Vec<(TagId, TagBit)> {
        let pairs = self.tags.counterparts(parent).into_iter();
        pairs.map(|(damage_type, tag)| (damage_type, self.watch(tag, Reader::Formula))).collect()
    }
}
