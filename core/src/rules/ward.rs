//! The stages that an instance adds to the hits on its bearer.

use super::check::{list, refuse_keys};
use super::{MagnitudeRule, Rules, StageAction, StageRule, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::{CooldownGroupId, DamageStage, EffectDefinition, NameSlot, ParamId, ReadSet, StageOp};

/// What the effects of a stage can read as `event.`.
pub(super) const WARD_VALUES: [&str; 1] = ["prevented"];

/// When a stage runs among those of all instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Round {
    /// Before any shield, so that it spares them too.
    Adjust,
    Absorb,
    /// It reads the damage, and so sees what the shields leave.
    Last,
}

#[derive(Clone, Debug)]
pub struct WardRule {
    pub stage: StageRule,
    pub round: Round,
    pub shared_cooldown: Option<(CooldownGroupId, TimeRule)>,
    pub spends_stack: bool,
    pub effects: Vec<NameSlot>,
    /// `event.prevented`, if it has effects.
    pub params: Vec<ParamId>,
}

impl WardRule {
    pub(super) fn reads(&self) -> ReadSet {
        let times = self.shared_cooldown.iter().flat_map(|shared| &shared.1.sampled);
        times.map(MagnitudeRule::reads).chain([self.stage.reads()]).collect()
    }

    /// An effect's stages, and one for a shield that none of them uses.
    pub(super) fn compile_all(
        authored: &EffectDefinition,
        rules: &mut Rules,
    ) -> Checked<Vec<Self>> {
        let has_shield = authored.shield.is_some();
        let mut wards =
            list(&authored.stages, |stage| Self::compile(stage, has_shield, rules)).at("stages")?;
        if has_shield && !wards.iter().any(|ward| matches!(ward.stage.action, StageAction::Shield))
        {
            wards.push(Self::compile(&DamageStage::new(StageOp::Absorb, 1.0), true, rules)?);
        }
        require(!wards.is_empty() || authored.priority == 0, "it needs a `shield` or `stages`")
            .at("priority")?;
        rules.has_wards |= !wards.is_empty();
        Ok(wards)
    }

    fn compile(authored: &DamageStage, has_shield: bool, rules: &mut Rules) -> Checked<Self> {
        let keys = [("op", authored.op == StageOp::Host), ("against", authored.against.is_some())];
        refuse_keys(keys, "only a damage definition's stage can have this")?;
        let stage = StageRule::compile(authored, rules)?;
        let lacks_pool = matches!(stage.action, StageAction::Shield) && !has_shield;
        require(!lacks_pool, "the op `absorb` needs a `pool`, or the effect a `shield`")?;
        let round = match stage.action {
            StageAction::Absorb(_) | StageAction::Shield => Round::Absorb,
            _ if stage.readings().any(|reading| reading == Reading::Damage) => Round::Last,
            _ => Round::Adjust,
        };
        Ok(Self {
            stage,
            round,
            shared_cooldown: rules.shared_cooldown(&authored.shared_cooldown)?,
            spends_stack: authored.spends_stack,
            effects: rules.effect_slots(&authored.effects).at("effects")?,
            params: rules.event_params(if authored.effects.is_empty() {
                &[]
            } else {
                &WARD_VALUES
            })?,
        })
    }
}
