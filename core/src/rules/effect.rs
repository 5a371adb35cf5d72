use super::check::{count, list, optional, positive_span};
use super::{HitRule, MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::attribute::Bounds;
use crate::{
    AttributeId, ChangeOp, EffectDefinition, ModifierOp, NameSlot, Span, Stacking, TagGate, TagId,
    TagList, time,
};

#[derive(Clone, Debug)]
pub struct ChangeRule {
    pub attribute: AttributeId,
    pub op: ChangeOp,
    pub magnitude: MagnitudeRule,
}

#[derive(Clone, Debug)]
pub struct ModifierRule {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: MagnitudeRule,
}

/// What only a persistent effect has. An instant effect's is empty.
#[derive(Clone, Debug)]
pub struct Persistence {
    /// [`time::NEVER`] if it is infinite, and 0 for an instant effect.
    pub duration: u64,
    pub period: Option<u64>,
    pub pulse_on_apply: bool,
    pub pulse_blocks: TagList,
    pub modifiers: Vec<ModifierRule>,
    pub grants: Vec<TagId>,
    pub classes: Vec<TagId>,
    pub stacking: Option<Stacking>,
}

#[derive(Clone, Debug)]
pub struct EffectRule {
    pub gate: TagGate,
    pub cancels: Vec<TagId>,
    pub changes: Vec<ChangeRule>,
    pub remove_tags: Vec<TagId>,
    pub add_tags: Vec<TagId>,
    pub damage: Option<HitRule>,
    pub projectile: Option<NameSlot>,
    pub persistence: Persistence,
    /// How many magnitudes an application resolves and keeps.
    pub captured: u16,
    pub single_write: Option<SingleWrite>,
}

/// A body that is one change to an attribute that stands alone. Its pulse writes one number or
/// nothing, so it needs no undo log.
#[derive(Clone, Copy, Debug)]
pub struct SingleWrite {
    pub attribute: AttributeId,
    pub op: ChangeOp,
    /// The magnitude, if it is a constant.
    pub constant: f32,
    pub bounds: Bounds,
    pub ceiling: Option<AttributeId>,
}

impl EffectRule {
    #[inline]
    pub fn is_persistent(&self) -> bool {
        self.persistence.duration != 0
    }

    pub(crate) fn compile(authored: &EffectDefinition, rules: &mut Rules) -> Checked<Self> {
        check_shape(authored)?;
        let mut captured = 0;
        let persistence = Persistence::compile(authored, rules, &mut captured)?;
        let changes = list(&authored.changes, |change| {
            Ok(ChangeRule {
                attribute: rules.attribute(&change.attribute).at("attribute")?,
                op: change.op,
                magnitude: MagnitudeRule::compile(&change.magnitude, rules, &mut captured)
                    .at("magnitude")?,
            })
        })
        .at("changes")?;
        let only =
            changes.first().filter(|_| changes.len() == 1 && !has_more_than_changes(authored));
        let single_write = only.and_then(|&ChangeRule { attribute, op, ref magnitude }| {
            let rule =
                Some(&rules.attributes[attribute.index()]).filter(|rule| rule.stands_alone())?;
            Some(SingleWrite {
                attribute,
                op,
                constant: magnitude.base,
                bounds: rule.bounds,
                ceiling: rule.ceiling,
            })
        });
        Ok(Self {
            gate: rules.tag_gate("", &authored.requires, &authored.blocks)?,
            cancels: rules.tag_ids(&authored.cancels).at("cancels")?,
            changes,
            remove_tags: rules.tag_ids(&authored.remove_tags).at("remove_tags")?,
            add_tags: rules.tag_ids(&authored.add_tags).at("add_tags")?,
            damage: optional(&authored.damage, |hit| HitRule::compile(hit, rules, &mut captured))
                .at("damage")?,
            projectile: optional(&authored.projectile, |name| Ok(rules.projectiles.find(name)?.0))
                .at("projectile")?,
            persistence,
            captured,
            single_write,
        })
    }
}

fn has_more_than_changes(authored: &EffectDefinition) -> bool {
    !authored.remove_tags.is_empty() || !authored.add_tags.is_empty() || authored.damage.is_some()
}

/// Checks that the keys fit together as an instant or as a persistent effect.
fn check_shape(authored: &EffectDefinition) -> Checked<()> {
    if authored.duration.is_some() {
        require(authored.projectile.is_none(), "only an instant effect can launch a projectile")
            .at("projectile")?;
        let pulses = authored.pulse_on_apply
            || !authored.changes.is_empty()
            || has_more_than_changes(authored);
        return require(
            !pulses || authored.period.is_some(),
            "a persistent effect with `changes`, tags to add or remove, `damage` or `pulse_on_apply` needs a `period`",
        );
    }
    let persistent_keys = [
        ("period", authored.period.is_some()),
        ("pulse_on_apply", authored.pulse_on_apply),
        ("pulse_blocks", !authored.pulse_blocks.is_empty()),
        ("modifiers", !authored.modifiers.is_empty()),
        ("grants", !authored.grants.is_empty()),
        ("classes", !authored.classes.is_empty()),
        ("stacking", authored.stacking.is_some()),
    ];
    persistent_keys
        .into_iter()
        .try_for_each(|(key, given)| require(!given, "the effect needs a `duration`").at(key))
}

impl Persistence {
    fn compile(
        authored: &EffectDefinition,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let duration = match &authored.duration {
            None => 0,
            Some(Span::Infinite) => time::NEVER,
            Some(duration) => positive_span(duration).at("duration")?,
        };
        optional(&authored.stacking, |stacking| count(stacking.limit).at("limit"))
            .at("stacking")?;
        let modifiers = list(&authored.modifiers, |modifier| {
            let attribute = rules.attribute(&modifier.attribute).at("attribute")?;
            require(
                rules.attributes[attribute.index()].modifiable,
                "the attribute needs `modifiable = true`",
            )
            .at("attribute")?;
            let magnitude =
                MagnitudeRule::compile(&modifier.magnitude, rules, captured).at("magnitude")?;
            Ok(ModifierRule { attribute, op: modifier.op, magnitude })
        });
        Ok(Self {
            duration,
            period: optional(&authored.period, positive_span).at("period")?,
            pulse_on_apply: authored.pulse_on_apply,
            modifiers: modifiers.at("modifiers")?,
            pulse_blocks: rules.tag_list(&authored.pulse_blocks).at("pulse_blocks")?,
            grants: rules.tag_ids(&authored.grants).at("grants")?,
            classes: rules.tag_ids(&authored.classes).at("classes")?,
            stacking: authored.stacking.clone(),
        })
    }
}
