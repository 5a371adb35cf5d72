use std::sync::Arc;

use super::check::{number, optional};
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::{AttributeId, DamageStage, StageOp, TagId};

#[derive(Clone, Debug)]
pub enum StageAction {
    Scale,
    Subtract,
    Ratio(f32),
    Absorb(AttributeId),
    Floor,
    Host(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct StageRule {
    pub op: StageOp,
    pub action: StageAction,
    pub by: MagnitudeRule,
    pub damage_type: Option<TagId>,
    /// Each damage type, and the tag that the target must then match.
    pub against: Option<Vec<(TagId, TagId)>>,
    /// The tag that those are under.
    against_parent: Option<TagId>,
    pub when: Option<MagnitudeRule>,
}

impl StageRule {
    pub(super) fn compile(
        authored: &DamageStage,
        health: AttributeId,
        rules: &mut Rules,
    ) -> Checked<Self> {
        let DamageStage { op, constant, ref pool, ref name, .. } = *authored;
        for (key, given, owner) in [
            ("constant", constant.is_some(), StageOp::Ratio),
            ("pool", pool.is_some(), StageOp::Absorb),
            ("name", name.is_some(), StageOp::Host),
        ] {
            require(!given || op == owner, &format!("only the op `{owner}` has this key"))
                .at(key)?;
            require(
                given || op != owner || op == StageOp::Ratio,
                &format!("the op `{op}` needs a `{key}`"),
            )?;
        }
        let action = match (op, pool, name) {
            (_, Some(pool), _) => {
                let pool = rules.pool_attribute(pool).at("pool")?;
                require(pool != health, "a pool cannot be health").at("pool")?;
                StageAction::Absorb(pool)
            }
            (_, _, Some(name)) => StageAction::Host(name.as_str().into()),
            (StageOp::Ratio, ..) => {
                let constant = number(constant.unwrap_or(100.0)).at("constant")?;
                require(constant > 0.0, "must be above 0").at("constant")?;
                StageAction::Ratio(constant)
            }
            (StageOp::Subtract, ..) => StageAction::Subtract,
            (StageOp::Floor, ..) => StageAction::Floor,
            _ => StageAction::Scale,
        };
        let against_parent = optional(&authored.against, |name| rules.tag(name)).at("against")?;
        Ok(Self {
            op,
            action,
            by: MagnitudeRule::in_stage(authored.by.as_ref().unwrap_or(&1.0.into()), rules)
                .at("by")?,
            damage_type: optional(&authored.damage_type, |name| rules.tag(name)).at("type")?,
            against: against_parent.map(|parent| rules.tags.counterparts(parent)),
            against_parent,
            when: optional(&authored.when, |when| MagnitudeRule::in_stage(when, rules))
                .at("when")?,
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
            for stage in self.damage.rules_mut().flat_map(|rule| &mut rule.stages) {
                stage.against = stage.against_parent.map(|parent| self.tags.counterparts(parent));
            }
        }
        Ok(tag)
    }
}
