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
        Ok(Self {
            op,
            action,
            by: MagnitudeRule::in_stage(authored.by.as_ref().unwrap_or(&1.0.into()), rules)
                .at("by")?,
            damage_type: optional(&authored.damage_type, |name| rules.tag(name)).at("type")?,
            against: optional(&authored.against, |name| {
                Ok(rules.tags.counterparts(rules.tag(name)?))
            })
            .at("against")?,
            when: optional(&authored.when, |when| MagnitudeRule::in_stage(when, rules))
                .at("when")?,
        })
    }
}
