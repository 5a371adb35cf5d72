use super::check::{count, list, optional};
use super::{
    AreaRule, HitRule, MagnitudeRule, ModifierRule, Program, Reroll, Rules, TimeRule, TriggerRule,
};
use crate::definition_error::{At, Checked, require};

use crate::Around;
use crate::formula::code::Reading;
use crate::{
    AtLimit, AttributeId, ChangeOp, EffectDefinition, EffectId, NameSlot, ReadSet, Span, StackBy,
    StackExpiry, Stacking, TagGate, TagId, TagList, time,
};

#[derive(Clone, Debug)]
pub struct ChangeRule {
    pub attribute: AttributeId,
    pub op: ChangeOp,
    pub magnitude: MagnitudeRule,
}

impl ChangeRule {
    /// The operand in a body that captured these values, and runs with this many stacks.
    #[inline]
    pub fn operand(&self, captured: &[f32], stacks: u16) -> f32 {
        let magnitude = self.magnitude.value(captured);
        if self.op == ChangeOp::Add { magnitude * f32::from(stacks) } else { magnitude }
    }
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
    pub outlasts_death: bool,
    pub reroll: Option<Reroll>,
}

#[derive(Clone, Debug)]
pub struct EffectRule {
    pub gate: TagGate,
    pub when: Option<MagnitudeRule>,
    pub area: Option<AreaRule>,
    pub cancels: Vec<TagId>,
    pub changes: Vec<ChangeRule>,
    pub revives: bool,
    pub remove_tags: Vec<TagId>,
    pub add_tags: Vec<TagId>,
    pub damage: Option<HitRule>,
    pub projectile: Option<NameSlot>,
    pub persistence: Persistence,
    /// How many magnitudes an application resolves and keeps.
    pub captured: u16,
    /// What an application checks and samples once its `when` holds.
    pub program: Program,
    /// What the plan of an application reads, but for immunities and the source of its hit.
    pub reads: ReadSet,
    /// Whether its commit looks at more of its target than its hit does.
    pub touches_target: bool,
    /// Whether it has no gate, formula or hit, so that its plan only looks for attributes.
    pub is_constant: bool,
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
        if authored.period.is_some() {
            let of_hit = damage.iter().flat_map(|hit| hit.magnitudes().take(3));
            let of_area = area.iter().flat_map(AreaRule::magnitudes);
            let body = changes.iter().map(|change| &change.magnitude).chain(of_hit).chain(of_area);
            let crit_roll = damage.as_ref().and_then(|hit| hit.crit_roll.as_ref());
            persistence.reroll = Reroll::link(body, crit_roll, &mut captured)?;
            rules.has_auras |= area.is_some();
        }
        let damage = damage.map(|hit| hit.with_roll_after(captured));
        let gate =
            rules.tag_gate("", [&authored.requires, &authored.requires_any, &authored.blocks])?;
        let when =
            optional(&authored.when, |when| MagnitudeRule::compile(when, rules)).at("when")?;
        let mut rule = Self {
            program: Program::default(),
            reads: ReadSet::NONE,
            touches_target: false,
            is_constant: false,
            area,
            gate,
            when,
            cancels: rules.tag_ids(&authored.cancels).at("cancels")?,
            changes,
            revives: authored.revives,
            remove_tags: rules.tag_ids(&authored.remove_tags).at("remove_tags")?,
            add_tags: rules.tag_ids(&authored.add_tags).at("add_tags")?,
            damage,
            projectile: optional(&authored.projectile, |name| Ok(rules.projectiles.find(name)?.0))
                .at("projectile")?,
            persistence,
            captured,
        };
        rule.link();
        rules.has_pulsing_hits |= rule.is_persistent() && rule.damage.is_some();
        Ok(rule)
    }

    fn link(&mut self) {
        let (program, persistence) = (&mut self.program, &self.persistence);
        for modifier in &persistence.modifiers {
            program.require(modifier.attribute);
            modifier.follows.iter().for_each(|&followed| program.require(followed));
            program.sample((!modifier.live).then_some(&modifier.magnitude));
        }
        for change in &self.changes {
            program.require(change.attribute);
            program.sample([&change.magnitude]);
        }
        program.sample(self.damage.iter().flat_map(HitRule::magnitudes));
        program.sample(&persistence.sampled_duration);
        program.sample(&persistence.sampled_period);
        program.sample(persistence.sampled_extend());
        program.sample(self.area.iter().flat_map(AreaRule::magnitudes));
        program.steps.extend(persistence.reroll.iter().flat_map(Reroll::steps));
        let when = self.when.as_ref().map_or(ReadSet::NONE, MagnitudeRule::reads);
        self.reads = ReadSet::ROW | self.gate.reads() | when | program.reads;
        self.is_constant = self.gate.is_empty()
            && self.when.is_none()
            && self.damage.is_none()
            && self.captured == 0;
        self.touches_target = self.is_persistent()
            || !self.cancels.is_empty()
            || !self.changes.is_empty()
            || self.revives
            || !self.remove_tags.is_empty()
            || !self.add_tags.is_empty();
    }

    /// The attributes of `party` that decide its hit, if it has one.
    pub fn samples_of(&self, party: Around) -> impl Iterator<Item = AttributeId> {
        let magnitudes =
            self.damage.iter().flat_map(|hit| self.when.iter().chain(hit.magnitudes()));
        magnitudes.flat_map(MagnitudeRule::readings).filter_map(move |reading| match reading {
            Reading::Attribute(read, attribute) if read == party => Some(attribute),
            _ => None,
        })
    }

    /// How many of its captured values are magnitudes. The others are what its pulses read.
    pub fn magnitude_count(&self) -> usize {
        usize::from(self.captured)
            - self.persistence.reroll.as_ref().map_or(0, Reroll::reading_count)
    }

    /// The change that is all of its body, if there is nothing else.
    #[inline]
    pub fn only_change(&self) -> Option<&ChangeRule> {
        let has_more = !self.remove_tags.is_empty()
            || !self.add_tags.is_empty()
            || self.damage.is_some()
            || self.area.is_some()
            || self.revives
            || self.persistence.reroll.is_some();
        match &self.changes[..] {
            [change] if !has_more => Some(change),
            _ => None,
        }
    }
}

impl Rules {
    /// Whether the effect with this name is loaded and has an area.
    pub fn has_area(&self, effect: NameSlot) -> bool {
        self.resolve(effect).is_ok_and(|effect: EffectId| self.of(effect).area.is_some())
    }
}

/// Checks that the keys fit together as an instant or as a persistent effect.
fn check_shape(authored: &EffectDefinition) -> Checked<()> {
    if authored.duration.is_some() {
        require(authored.projectile.is_none(), "only an instant effect can launch a projectile")
            .at("projectile")?;
        let pulses = authored.pulse_on_apply
            || !authored.changes.is_empty()
            || authored.revives
            || !authored.remove_tags.is_empty()
            || !authored.add_tags.is_empty()
            || authored.damage.is_some()
            || authored.area.is_some();
        return require(
            !pulses || authored.period.is_some(),
            "a persistent effect with `changes`, `revives`, tags to add or remove, `damage`, `area` or `pulse_on_apply` needs a `period`",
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
        ("outlasts_death", authored.outlasts_death),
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

        let persistence = Self {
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
            outlasts_death: authored.outlasts_death,
            reroll: None,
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
    fn sampled_extend(&self) -> Option<&MagnitudeRule> {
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
