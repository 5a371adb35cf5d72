use super::Rules;
use super::check::{count, list, not_negative, optional, positive_span, span};
use crate::definition_error::{At, Checked};
use crate::{AbilityDefinition, AttributeId, Channel, CooldownGroupId, NameSlot, TagGate, TagList};

#[derive(Clone, Copy, Debug)]
pub struct ChargeRule {
    pub max: u16,
    pub recharge: u64,
}

#[derive(Clone, Debug)]
pub struct EffectLists {
    pub on_source: Vec<NameSlot>,
    pub on_target: Vec<NameSlot>,
}

impl EffectLists {
    fn compile(on_source: &[String], on_target: &[String], rules: &Rules) -> Checked<Self> {
        let slots = |names| list(names, |name: &String| Ok(rules.effects.find(name)?.0));
        Ok(Self {
            on_source: slots(on_source).at("self_effects")?,
            on_target: slots(on_target).at("target_effects")?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct ChannelRule {
    pub duration: u64,
    pub period: u64,
    pub blocks: TagList,
    pub effects: EffectLists,
}

impl ChannelRule {
    fn compile(authored: &Channel, rules: &mut Rules) -> Checked<Self> {
        Ok(Self {
            duration: positive_span(&authored.duration).at("duration")?,
            period: positive_span(&authored.period).at("period")?,
            blocks: rules.tag_list(&authored.blocks).at("blocks")?,
            effects: EffectLists::compile(&authored.self_effects, &authored.target_effects, rules)?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct AbilityRule {
    pub source_gate: TagGate,
    pub target_gate: TagGate,
    pub range: Option<f32>,
    pub costs: Vec<(AttributeId, f32)>,
    /// 0 for none.
    pub cooldown: u64,
    pub shared_cooldown: Option<(CooldownGroupId, u64)>,
    pub charges: Option<ChargeRule>,
    /// 0 for none.
    pub cast_time: u64,
    pub interruptible: bool,
    pub effects: EffectLists,
    pub channel: Option<ChannelRule>,
    /// Whether an activation must name a target.
    pub needs_target: bool,
}

impl AbilityRule {
    pub(crate) fn compile(authored: &AbilityDefinition, rules: &mut Rules) -> Checked<Self> {
        let target_gate =
            rules.tag_gate("target_", &authored.target_requires, &authored.target_blocks)?;
        let needs_target = !authored.target_effects.is_empty()
            || authored.channel.as_ref().is_some_and(|channel| !channel.target_effects.is_empty())
            || !target_gate.is_empty()
            || authored.range.is_some();
        let costs = list(&authored.costs, |cost| {
            Ok((
                rules.pool_attribute(&cost.attribute).at("attribute")?,
                not_negative(cost.amount).at("amount")?,
            ))
        });
        let shared_cooldown = optional(&authored.shared_cooldown, |shared| {
            let group = CooldownGroupId::from_bits(rules.groups.intern(&shared.group).at("group")?);
            Ok((group, span(&shared.duration).at("duration")?))
        });
        let charges = optional(&authored.charges, |charges| {
            let max = count(charges.max).at("max")?;
            Ok(ChargeRule { max, recharge: positive_span(&charges.recharge).at("recharge")? })
        });
        Ok(Self {
            source_gate: rules.tag_gate("", &authored.requires, &authored.blocks)?,
            target_gate,
            range: optional(&authored.range, |&range| not_negative(range)).at("range")?,
            costs: costs.at("costs")?,
            cooldown: optional(&authored.cooldown, span).at("cooldown")?.unwrap_or(0),
            shared_cooldown: shared_cooldown.at("shared_cooldown")?,
            charges: charges.at("charges")?,
            cast_time: optional(&authored.cast_time, span).at("cast_time")?.unwrap_or(0),
            interruptible: authored.interruptible,
            effects: EffectLists::compile(&authored.self_effects, &authored.target_effects, rules)?,
            channel: optional(&authored.channel, |channel| ChannelRule::compile(channel, rules))
                .at("channel")?,
            needs_target,
        })
    }
}
