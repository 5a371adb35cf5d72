use super::check::{count, list, optional};
use super::{AreaRule, HitRule, MagnitudeRule, ModifierRule, Rules, TimeRule, TriggerRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::attribute::Bounds;
use crate::{
    AtLimit, AttributeId, ChangeOp, EffectDefinition, NameSlot, Span, StackBy, StackExpiry,
    Stacking, TagGate, TagId, TagList, time,
};

#[derive(Clone, Debug)]
pub struct ChangeRule {
    pub attribute: AttributeId,
    pub op: ChangeOp,
    pub magnitude: MagnitudeRule,
}

#[derive(Clone, Debug)]
pub struct StackingRule {
    pub by: StackBy,
    pub limit: u16,
    pub refresh_duration: bool,
    pub reset_period: bool,
    pub at_limit: AtLimit,
    /// The most time that applications can build up, if they add to it.
    pub extend: Option<TimeRule>,
    pub expiry: StackExpiry,
    pub overflow: Vec<NameSlot>,
}

impl StackingRule {
    fn compile(authored: &Stacking, rules: &mut Rules) -> Checked<Self> {
        let Stacking { by, refresh_duration, reset_period, at_limit, expiry, .. } = *authored;
        let rejects = at_limit == AtLimit::Reject;
        require(!rejects || authored.overflow.is_empty(), "a rejected application has no overflow")
            .at("overflow")?;
        let extend = optional(&authored.extend, |most| match most {
            Span::Infinite => Ok(TimeRule { least: time::LATEST, sampled: None }),
            _ => TimeRule::compile(most, 1, rules),
        });
        Ok(Self {
            by,
            limit: count(authored.limit).at("limit")?,
            refresh_duration,
            reset_period,
            at_limit,
            extend: extend.at("extend")?,
            expiry,
            overflow: rules.effect_slots(&authored.overflow).at("overflow")?,
        })
    }
}

/// What only a persistent effect has. An instant effect's is empty, but for its `classes`.
#[derive(Clone, Debug)]
pub struct Persistence {
    /// [`time::NEVER`] if it is infinite, 1 if it is sampled, and 0 for an instant effect.
    pub duration: u64,
    pub sampled_duration: Option<MagnitudeRule>,
    /// `None` also if it is sampled.
    pub period: Option<u64>,
    pub sampled_period: Option<MagnitudeRule>,
    pub pulse_on_apply: bool,
    pub pulse_blocks: TagList,
    pub modifiers: Vec<ModifierRule>,
    pub grants: Vec<TagId>,
    pub classes: Vec<TagId>,
    pub stacking: Option<StackingRule>,
    pub suspended_by: TagList,
    pub immune_to: Vec<TagId>,
    pub triggers: Vec<TriggerRule>,
    /// Whether an instance expires whole, and takes no modifier or tag with it.
    pub ends_alone: bool,
}

#[derive(Clone, Debug)]
pub struct EffectRule {
    pub gate: TagGate,
    pub when: Option<MagnitudeRule>,
    pub area: Option<AreaRule>,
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
    /// If an application samples nothing, the attributes that its target must have.
    pub constant_needs: Option<Vec<AttributeId>>,
    /// Whether an application that samples nothing makes a new instance and changes nothing else.
    pub begins_alone: bool,
    /// Whether its body is at most a hit.
    pub only_hits: bool,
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
        let mut persistence = Persistence::compile(authored, rules, &mut captured)?;
        let changes = list(&authored.changes, |change| {
            Ok(ChangeRule {
                attribute: rules.attribute(&change.attribute).at("attribute")?,
                op: change.op,
                magnitude: MagnitudeRule::captured(&change.magnitude, rules, &mut captured)
                    .at("magnitude")?,
            })
        })
        .at("changes")?;
        let only = changes.first().filter(|_| {
            changes.len() == 1
                && authored.suspended_by.is_empty()
                && !has_more_than_changes(authored)
        });
        let single_write = only.and_then(|&ChangeRule { attribute, op, ref magnitude }| {
            let rule =
                Some(&rules.attributes[attribute.index()]).filter(|rule| rule.stands_alone())?;
            Some(SingleWrite {
                attribute,
                op,
                constant: magnitude.constant,
                bounds: rule.bounds,
                ceiling: rule.ceiling,
            })
        });
        // The places of captured values are in the order in which they are sampled.
        let damage = optional(&authored.damage, |hit| HitRule::compile(hit, rules, &mut captured))
            .at("damage")?;
        let extend = persistence.stacking.as_mut().and_then(|stacking| stacking.extend.as_mut());
        let times = [&mut persistence.sampled_duration, &mut persistence.sampled_period];
        for time in times.into_iter().chain(extend.map(|most| &mut most.sampled)) {
            *time = time.take().map(|seconds| seconds.kept_at(&mut captured));
        }
        let area = optional(&authored.area, |area| AreaRule::compile(area, rules, &mut captured))
            .at("area")?;
        let is_constant = captured == 0
            && authored.when.is_none()
            && damage.as_ref().is_none_or(|hit| hit.crit_roll.is_none())
            && persistence.modifiers.iter().all(|modifier| !modifier.live);
        let needs = (persistence.modifiers.iter().map(|modifier| modifier.attribute))
            .chain(changes.iter().map(|change| change.attribute));
        let begins_alone = authored.duration.is_some()
            && persistence.ends_alone
            && persistence.stacking.is_none()
            && !persistence.pulse_on_apply
            && authored.suspended_by.is_empty()
            && authored.cancels.is_empty()
            && damage.is_none();
        Ok(Self {
            begins_alone,
            only_hits: changes.is_empty()
                && authored.remove_tags.is_empty()
                && authored.add_tags.is_empty()
                && authored.projectile.is_none()
                && area.is_none(),
            constant_needs: is_constant.then(|| needs.collect()),
            area,
            gate: rules
                .tag_gate("", [&authored.requires, &authored.requires_any, &authored.blocks])?,
            when: optional(&authored.when, |when| MagnitudeRule::compile(when, rules))
                .at("when")?,
            cancels: rules.tag_ids(&authored.cancels).at("cancels")?,
            changes,
            remove_tags: rules.tag_ids(&authored.remove_tags).at("remove_tags")?,
            add_tags: rules.tag_ids(&authored.add_tags).at("add_tags")?,
            damage,
            projectile: optional(&authored.projectile, |name| Ok(rules.projectiles.find(name)?.0))
                .at("projectile")?,
            persistence,
            captured,
            single_write,
        })
    }
}

fn has_more_than_changes(authored: &EffectDefinition) -> bool {
    !authored.remove_tags.is_empty()
        || !authored.add_tags.is_empty()
        || authored.damage.is_some()
        || authored.area.is_some()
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
            "a persistent effect with `changes`, tags to add or remove, `damage`, `area` or `pulse_on_apply` needs a `period`",
        );
    }
    let persistent_keys = [
        ("period", authored.period.is_some()),
        ("pulse_on_apply", authored.pulse_on_apply),
        ("pulse_blocks", !authored.pulse_blocks.is_empty()),
        ("modifiers", !authored.modifiers.is_empty()),
        ("grants", !authored.grants.is_empty()),
        ("stacking", authored.stacking.is_some()),
        ("suspended_by", !authored.suspended_by.is_empty()),
        ("immune_to", !authored.immune_to.is_empty()),
        ("triggers", !authored.triggers.is_empty()),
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
            None => TimeRule::default(),
            Some(Span::Infinite) => TimeRule { least: time::NEVER, sampled: None },
            Some(duration) => TimeRule::compile(duration, 1, rules).at("duration")?,
        };
        let stacking =
            optional(&authored.stacking, |stacking| StackingRule::compile(stacking, rules))
                .at("stacking")?;
        let modifiers =
            list(&authored.modifiers, |modifier| ModifierRule::compile(modifier, rules, captured));
        let period = optional(&authored.period, |period| TimeRule::compile(period, 1, rules))
            .at("period")?;
        let decays = stacking.as_ref().is_some_and(|stacking| stacking.expiry == StackExpiry::One);
        let persistence = Self {
            ends_alone: !decays && authored.modifiers.is_empty() && authored.grants.is_empty(),
            duration: duration.least,
            sampled_duration: duration.sampled,
            period: period
                .as_ref()
                .filter(|period| period.sampled.is_none())
                .map(|period| period.least),
            sampled_period: period.and_then(|period| period.sampled),
            pulse_on_apply: authored.pulse_on_apply,
            modifiers: modifiers.at("modifiers")?,
            pulse_blocks: rules.tag_list(&authored.pulse_blocks).at("pulse_blocks")?,
            grants: rules.tag_ids(&authored.grants).at("grants")?,
            classes: rules.tag_ids(&authored.classes).at("classes")?,
            stacking,
            suspended_by: rules.tag_list(&authored.suspended_by).at("suspended_by")?,
            immune_to: rules.tag_ids(&authored.immune_to).at("immune_to")?,
            triggers: TriggerRule::compile_all(&authored.triggers, rules)?,
        };
        let suspends = |&grant| {
            persistence.suspended_by.tags.iter().any(|&query| rules.tags.matches(query, grant))
        };
        require(!persistence.grants.iter().any(suspends), "the effect would suspend itself")
            .at("grants")?;
        rules.heeds_tags |= !authored.suspended_by.is_empty();
        rules.has_immunities |= !authored.immune_to.is_empty();
        rules.grants_triggers |= !authored.triggers.is_empty();
        Ok(persistence)
    }

    /// The limit on extension, if it is sampled.
    #[inline(always)]
    pub fn sampled_extend(&self) -> Option<&MagnitudeRule> {
        self.stacking.as_ref()?.extend.as_ref()?.sampled.as_ref()
    }

    /// The duration of an application that captured these values.
    #[inline(always)]
    pub fn duration_of(&self, captured: &[f32]) -> u64 {
        self.sampled_duration
            .as_ref()
            .map_or(self.duration, |seconds| time::from_sample(seconds.value(captured), 1))
    }

    /// The period of an application that captured these values.
    #[inline(always)]
    pub fn period_of(&self, captured: &[f32]) -> Option<u64> {
        self.period
            .or_else(|| Some(time::from_sample(self.sampled_period.as_ref()?.value(captured), 1)))
    }
}
