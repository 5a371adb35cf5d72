use super::check::{count, list, optional, refuse_keys};
use super::{MagnitudeRule, Program, Rules, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::{
    AbilityAim, AbilityDefinition, AttributeId, Channel, CooldownGroupId, NameSlot, ReadSet,
    TagGate, TagId, TagList,
};

#[derive(Clone, Debug)]
pub struct ChargeRule {
    pub max: u16,
    pub recharge: TimeRule,
}

#[derive(Clone, Debug)]
pub struct EffectLists {
    /// In the order in which they are applied.
    pub effects: Vec<NameSlot>,
    /// How many of them, from the first, are for the source. The others are for the target.
    pub on_source: usize,
}

impl EffectLists {
    fn compile(on_source: &[String], on_target: &[String], rules: &Rules) -> Checked<Self> {
        let slots = |names| rules.effect_slots(names);
        let lists = [slots(on_source).at("self_effects")?, slots(on_target).at("target_effects")?];
        Ok(Self { effects: lists.concat(), on_source: on_source.len() })
    }
}

#[derive(Clone, Debug)]
pub struct ChannelRule {
    pub duration: TimeRule,
    pub period: TimeRule,
    pub blocks: TagList,
    pub when: Option<MagnitudeRule>,
    pub effects: EffectLists,
}

impl ChannelRule {
    fn compile(authored: &Channel, rules: &mut Rules) -> Checked<Self> {
        Ok(Self {
            duration: TimeRule::compile(&authored.duration, 1, rules).at("duration")?,
            period: TimeRule::compile(&authored.period, 1, rules).at("period")?,
            blocks: rules.tag_list(&authored.blocks).at("blocks")?,
            when: optional(&authored.when, |when| MagnitudeRule::condition(when, rules))
                .at("when")?,
            effects: EffectLists::compile(&authored.self_effects, &authored.target_effects, rules)?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct AbilityRule {
    pub source_gate: TagGate,
    pub target_gate: TagGate,
    pub range: Option<MagnitudeRule>,
    pub costs: Vec<(AttributeId, MagnitudeRule)>,
    /// 0 for none.
    pub cooldown: TimeRule,
    pub shared_cooldown: Option<(CooldownGroupId, TimeRule)>,
    pub charges: Option<ChargeRule>,
    /// 0 for none.
    pub cast_time: TimeRule,
    pub interruptible: bool,
    pub interrupted_by: TagList,
    pub optional_effects: Vec<NameSlot>,
    pub effects: EffectLists,
    pub channel: Option<ChannelRule>,
    pub aim: AbilityAim,
    pub min_range: Option<MagnitudeRule>,
    pub when: Option<MagnitudeRule>,
    pub holds: Vec<TagId>,
    pub while_busy: bool,
    pub classes: Vec<TagId>,
    /// Whether it has a range, a minimum range or a `when`.
    pub has_conditions: bool,
    /// Whether one of the times that its commit starts is sampled.
    pub samples_cooldowns: bool,
    /// Whether an activation must name a target or, if it can be aimed at one, a point.
    pub needs_target: bool,
    /// Whether a check of it asks nothing of tags, positions or formulas.
    pub is_ungated: bool,
    /// Whether it has no cost, cooldown or charge.
    pub is_free: bool,
    /// How many costs and times an activation samples.
    pub sampled: u16,
    /// The times that are sampled as it starts, and those that are sampled as it commits.
    pub start_program: Program,
    pub commit_program: Program,
    /// What the plan of an activation reads.
    pub reads: ReadSet,
}

impl AbilityRule {
    pub(crate) fn compile(authored: &AbilityDefinition, rules: &mut Rules) -> Checked<Self> {
        let target_gate = rules.tag_gate(
            "target_",
            [&authored.target_requires, &authored.target_requires_any, &authored.target_blocks],
        )?;
        let needs_target = !authored.target_effects.is_empty()
            || authored.channel.as_ref().is_some_and(|channel| !channel.target_effects.is_empty())
            || !target_gate.is_empty()
            || !authored.optional_effects.is_empty()
            || authored.range.is_some()
            || authored.min_range.is_some()
            || authored.aim != AbilityAim::Entity;
        rules.heeds_tags |= !authored.interrupted_by.is_empty();
        let costs = list(&authored.costs, |cost| {
            Ok((
                rules.pool_attribute(&cost.attribute).at("attribute")?,
                MagnitudeRule::requirement(&cost.amount, rules).at("amount")?,
            ))
        });
        let shared_cooldown = rules.shared_cooldown(&authored.shared_cooldown);
        let charges = optional(&authored.charges, |charges| {
            let max = count(charges.max).at("max")?;
            let recharge = TimeRule::compile(&charges.recharge, 1, rules).at("recharge")?;
            Ok(ChargeRule { max, recharge })
        });
        let mut rule = Self {
            source_gate: rules
                .tag_gate("", [&authored.requires, &authored.requires_any, &authored.blocks])?,
            target_gate,
            range: optional(&authored.range, |range| MagnitudeRule::requirement(range, rules))
                .at("range")?,
            costs: costs.at("costs")?,
            cooldown: optional(&authored.cooldown, |time| TimeRule::compile(time, 0, rules))
                .at("cooldown")?
                .unwrap_or_default(),
            shared_cooldown: shared_cooldown?,
            charges: charges.at("charges")?,
            cast_time: optional(&authored.cast_time, |time| TimeRule::compile(time, 0, rules))
                .at("cast_time")?
                .unwrap_or_default(),
            interruptible: authored.interruptible,
            interrupted_by: rules.tag_list(&authored.interrupted_by).at("interrupted_by")?,
            optional_effects: rules
                .effect_slots(&authored.optional_effects)
                .at("optional_effects")?,
            effects: EffectLists::compile(&authored.self_effects, &authored.target_effects, rules)?,
            channel: optional(&authored.channel, |channel| ChannelRule::compile(channel, rules))
                .at("channel")?,
            aim: authored.aim,
            min_range: optional(&authored.min_range, |range| {
                MagnitudeRule::requirement(range, rules)
            })
            .at("min_range")?,
            when: optional(&authored.when, |when| MagnitudeRule::condition(when, rules))
                .at("when")?,
            holds: rules.tag_ids(&authored.holds).at("holds")?,
            while_busy: authored.while_busy,
            classes: rules.tag_ids(&authored.classes).at("classes")?,
            has_conditions: false,
            samples_cooldowns: false,
            needs_target,
            is_ungated: false,
            is_free: false,
            sampled: 0,
            start_program: Program::default(),
            commit_program: Program::default(),
            reads: ReadSet::NONE,
        };
        rule.link();
        rule.check_shape(rules)?;
        Ok(rule)
    }

    /// Whether an activation that does or does not name an entity lands on a point.
    #[inline]
    pub fn is_on_ground(&self, has_target: bool) -> bool {
        self.aim == AbilityAim::Point || self.aim == AbilityAim::Either && !has_target
    }

    fn check_shape(&self, rules: &Rules) -> Checked<()> {
        let has_cast = self.cast_time.least > 0 || self.cast_time.sampled.is_some();
        let lasts = has_cast || self.channel.is_some();
        require(lasts || self.holds.is_empty(), "it needs a `cast_time` or a `channel`")
            .at("holds")?;
        require(!lasts || !self.while_busy, "it can have no `cast_time` or `channel` of its own")
            .at("while_busy")?;
        let of_cast = self.source_gate.blocks.tags.iter().filter(|_| has_cast);
        let of_channel = self.channel.iter().flat_map(|channel| &channel.blocks.tags);
        let mut stops = self.interrupted_by.tags.iter().chain(of_cast).chain(of_channel);
        let stops_itself =
            stops.any(|&query| self.holds.iter().any(|&held| rules.tags.matches(query, held)));
        require(!stops_itself, "the ability would stop itself").at("holds")?;
        if let (Some(least), Some(most)) = (&self.min_range, &self.range) {
            let is_sampled = least.formula.is_some() || most.formula.is_some();
            require(is_sampled || least.constant <= most.constant, "it is beyond the `range`")
                .at("min_range")?;
        }
        require(
            !self.readings().any(|reading| matches!(reading, Reading::Area(_))),
            "only the effects of an area can read `area.`",
        )?;
        let gate = &self.target_gate;
        let lists = [
            ("target_requires", &gate.requires),
            ("target_requires_any", &gate.any),
            ("target_blocks", &gate.blocks),
        ];
        refuse_keys(
            lists.map(|(key, list)| (key, self.aim == AbilityAim::Point && !list.tags.is_empty())),
            "a point has no tags",
        )
    }

    fn requirements(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let costs = self.costs.iter().map(|(_, amount)| amount);
        self.range.iter().chain(&self.min_range).chain(&self.when).chain(costs)
    }

    /// What its own formulas read.
    pub(crate) fn readings(&self) -> impl Iterator<Item = Reading> {
        let of_channel = self.channel.iter().flat_map(|channel| &channel.when);
        (self.requirements().chain(of_channel).flat_map(MagnitudeRule::readings))
            .chain(self.start_program.readings())
            .chain(self.commit_program.readings())
    }

    fn link(&mut self) {
        let sampled = &mut self.sampled;
        for (_, amount) in &mut self.costs {
            *amount = amount.clone().kept_at(sampled);
        }
        let mut link_times = |times: &mut dyn Iterator<Item = &mut TimeRule>| {
            let mut program = Program::default();
            for time in times {
                *time = std::mem::take(time).kept_at(sampled);
                program.sample(&time.sampled);
            }
            program
        };
        let channel = self
            .channel
            .iter_mut()
            .flat_map(|channel| [&mut channel.duration, &mut channel.period]);
        self.start_program = link_times(&mut [&mut self.cast_time].into_iter().chain(channel));
        let shared = self.shared_cooldown.iter_mut().map(|(_, time)| time);
        let recharge = self.charges.iter_mut().map(|charges| &mut charges.recharge);
        self.commit_program =
            link_times(&mut [&mut self.cooldown].into_iter().chain(shared).chain(recharge));
        let has_gates = !self.source_gate.is_empty()
            || !self.target_gate.is_empty()
            || !self.interrupted_by.tags.is_empty();
        let measures = self.range.is_some() || self.min_range.is_some();
        self.has_conditions = measures || self.when.is_some();
        self.samples_cooldowns = !self.commit_program.steps.is_empty();
        self.is_ungated = !has_gates
            && !self.has_conditions
            && self.aim == AbilityAim::Entity
            && self.costs.iter().all(|(_, amount)| amount.formula.is_none());
        let has_cooldown = self.cooldown.least > 0
            || self.cooldown.sampled.is_some()
            || self.shared_cooldown.is_some();
        self.is_free = self.costs.is_empty() && !has_cooldown && self.charges.is_none();
        self.reads = ReadSet::ROW
            | ReadSet::POSITION.only_if(measures)
            | self.source_gate.reads()
            | self.interrupted_by.reads()
            | self.target_gate.reads()
            | self.requirements().map(MagnitudeRule::reads).collect()
            | self.start_program.reads
            | self.commit_program.reads;
    }
}
