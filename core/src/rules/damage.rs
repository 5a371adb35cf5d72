use arrayvec::ArrayVec;

use super::check::{fraction, list, not_negative, number, optional};
use super::{MagnitudeRule, Rules, StageAction, StageRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::attribute::Bounds;
use crate::formula::code::Reading;
use crate::formula::damage::{Constants, Curve, Inputs, NO_ROLL};
use crate::{
    Around, AttributeId, DamageDefinition, DeathPolicy, DefinitionError, DefinitionProblem, Hit,
    Mitigation, NameSlot, NumberOrAttribute, ReadSet, TagGate, TagId, TagList, TagShortcut,
};

/// The most attributes that a captured source carries.
pub const MOST_CARRIED: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum SourceValue {
    Constant(f32),
    Attribute(AttributeId),
}

impl SourceValue {
    pub fn attribute(self) -> Option<AttributeId> {
        match self {
            Self::Constant(_) => None,
            Self::Attribute(attribute) => Some(attribute),
        }
    }
}

/// When a hit rolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rolling {
    #[default]
    Never,
    /// Its critical is its only roll. The plan works out both results, and so holds whatever else its roller rolls.
    AtCommit,
    /// Its stages roll, or come after the critical.
    InPlan,
}

#[derive(Clone, Debug)]
pub struct DamageRule {
    pub constants: Constants,
    pub health: AttributeId,
    pub shield: Option<AttributeId>,

    /// The lower bounds of the shield and of health.
    pub least: [f32; 2],
    /// The mitigation attribute, if the policy reads one.
    pub defence: Option<AttributeId>,
    /// Power, critical chance and critical multiplier.
    pub source_values: [SourceValue; 3],

    pub allow_self: bool,
    pub reject_dead: bool,
    pub on_death: DeathPolicy,
    pub gate: TagGate,
    /// For the gate and the death tag together.
    pub tag_shortcut: TagShortcut,
    /// The death tag, or nothing.
    pub death_tag: TagList,
    pub carry: ArrayVec<AttributeId, MOST_CARRIED>,
    pub stages: Vec<StageRule>,
    /// How many stages, from the first, are adjustments. A plan runs these.
    pub pure_stages: usize,
    /// How many stages, from the first, have operands that a plan can sample.
    pub planned_stages: usize,
    pub kills_on_any_write: bool,
    pub life: Option<bool>,
    /// For a hit that was given a critical roll, and for one that was not.
    rolling: [Rolling; 2],
    /// What the plan of a hit reads.
    pub reads: ReadSet,

    /// What capturing a source reads.
    pub capture_reads: ReadSet,
    /// Health and the shield.
    pub written: ReadSet,
    /// Whether its stages read the source or roll, so that a plan must find even a captured one.
    pub stages_need_source: bool,
}

impl DamageRule {
    pub(crate) fn compile(authored: &DamageDefinition, rules: &mut Rules) -> Checked<Self> {
        require(
            !authored.health.is_empty(),
            "`health` is missing: name the attribute that this damage lowers",
        )?;
        let health = rules.pool_attribute(&authored.health).at("health")?;
        let shield = optional(&authored.shield, |name| rules.pool_attribute(name)).at("shield")?;
        require(shield != Some(health), "the shield and health must be different attributes")
            .at("shield")?;

        let power = optional(&authored.power, |name| rules.attribute(name)).at("power")?;
        let at_least_one = |value| require(value >= 1.0, "must be at least 1").and(number(value));
        let source_values = [
            power.map_or(SourceValue::Constant(0.0), SourceValue::Attribute),
            source_value(&authored.crit_chance, rules, fraction).at("crit_chance")?,
            source_value(&authored.crit_multiplier, rules, at_least_one).at("crit_multiplier")?,
        ];

        let defence = optional(&authored.mitigation_attribute, |name| rules.attribute(name));
        let defence =
            defence.at("mitigation_attribute")?.filter(|_| authored.mitigation != Mitigation::None);
        require(
            defence.is_some() || authored.mitigation == Mitigation::None,
            "needs a `mitigation_attribute`",
        )
        .at("mitigation")?;
        require(authored.armor_constant > 0.0, "must be above 0").at("armor_constant")?;
        let constants = Constants {
            power_scale: number(authored.power_scale).at("power_scale")?,
            curve: Curve::new(
                authored.mitigation,
                number(authored.armor_constant).at("armor_constant")?,
            ),
            mitigation_scale: number(authored.mitigation_scale).at("mitigation_scale")?,
            minimum: not_negative(authored.minimum).at("minimum")?,
        };

        let gate =
            rules.tag_gate("", [&authored.requires, &authored.requires_any, &authored.blocks])?;
        list(&gate.requires.tags, |&required| {
            let blocked =
                gate.blocks.tags.iter().any(|&blocking| rules.tags.matches(blocking, required));
            require(!blocked, "this tag is both required and blocked, so no hit could land")
        })
        .at("requires")?;
        let death_tag = optional(&authored.death_tag, |name| rules.tag(name)).at("death_tag")?;
        let death_tag = rules.watch_all(death_tag.into_iter().collect());

        let stages = list(&authored.stages, |stage| StageRule::of_definition(stage, health, rules))
            .at("stages")?;
        let is_plain =
            shield.is_none() && authored.mitigation == Mitigation::None && constants.minimum == 0.0;
        require(
            stages.is_empty() || is_plain,
            "stages replace `shield`, `mitigation` and `minimum`, so leave those out",
        )
        .at("stages")?;
        let mut carry = list(&authored.carry, |name| rules.attribute(name)).at("carry")?;
        for reading in stages.iter().flat_map(StageRule::readings) {
            if let Reading::Attribute(Around::Source, attribute) = reading
                && !carry.contains(&attribute)
            {
                carry.push(attribute);
            }
        }
        let too_many = |_| {
            DefinitionError::from(DefinitionProblem::too_many("carried attributes", MOST_CARRIED))
        };
        let carry = ArrayVec::try_from(carry.as_slice()).map_err(too_many).at("carry")?;

        let source_reads = source_values.into_iter().filter_map(SourceValue::attribute);
        let source_reads = ReadSet::from_iter(source_reads.map(ReadSet::attribute));
        let stage_reads = ReadSet::from_iter(stages.iter().map(StageRule::reads));
        let reads_source = |reading| {
            matches!(
                reading,
                Reading::Attribute(Around::Source, _)
                    | Reading::Tag(Around::Source, ..)
                    | Reading::Instances(..)
                    | Reading::Distance
            )
        };
        let is_pure = |stage: &&StageRule| matches!(stage.action, StageAction::Adjust(_));
        let waits =
            |&index: &usize| stages[..index].iter().any(|earlier| stages[index].waits_for(earlier));
        rules.note_pools(health, shield, authored.life, &death_tag);
        let least = |attribute: AttributeId| rules.attributes[attribute.index()].bounds.min;

        let may_crit = !matches!(source_values[1], SourceValue::Constant(0.0));
        let given = if stage_reads.rolls() { Rolling::InPlan } else { Rolling::Never };
        let unrolled = if stages.is_empty() { Rolling::AtCommit } else { Rolling::InPlan };

        let DamageDefinition { allow_self, reject_dead, on_death, .. } = *authored;
        Ok(Self {
            constants,
            health,
            shield,
            pure_stages: stages.iter().take_while(is_pure).count(),
            planned_stages: (0..stages.len()).find(waits).unwrap_or(stages.len()),
            reads: ReadSet::ROW
                | gate.reads()
                | death_tag.reads()
                | source_reads
                | defence.map_or(ReadSet::NONE, ReadSet::attribute)
                | stage_reads,

            capture_reads: source_reads | carry.iter().copied().map(ReadSet::attribute).collect(),
            written: shield.into_iter().chain([health]).map(ReadSet::attribute).collect(),
            stages_need_source: stage_reads.rolls()
                || stages.iter().flat_map(StageRule::readings).any(reads_source),
            least: [shield.map_or(f32::NEG_INFINITY, least), least(health)],
            rolling: [given, if may_crit { unrolled } else { given }],
            defence,
            source_values,

            allow_self,
            reject_dead,
            on_death,
            tag_shortcut: TagShortcut::new(
                (&gate.requires, &gate.any),
                [&gate.blocks].into_iter().chain(reject_dead.then_some(&death_tag)),
            ),
            gate,
            death_tag,
            carry,
            stages,
            kills_on_any_write: authored.kills_on_any_write,
            life: authored.life,
        })
    }

    /// How a hit rolls, if it was given this critical roll.
    #[inline(always)]
    pub fn rolling(&self, crit_roll: f32) -> Rolling {
        self.rolling[usize::from(crit_roll == NO_ROLL)]
    }

    /// The attributes that a hit writes.
    pub fn writes(&self) -> impl Iterator<Item = AttributeId> + use<> {
        [Some(self.health), self.shield].into_iter().flatten()
    }

    /// The attributes that a hit reads from its target, with those that it writes first.
    pub fn target_reads(&self) -> impl Iterator<Item = AttributeId> {
        let sampled =
            self.stages.iter().flat_map(StageRule::readings).filter_map(|reading| match reading {
                Reading::Attribute(Around::Target, attribute) => Some(attribute),
                _ => None,
            });
        self.writes()
            .chain(self.stages.iter().filter_map(StageRule::pool))
            .chain(self.defence)
            .chain(sampled)
    }

    /// The attributes that a hit reads from its source.
    pub fn source_reads(&self) -> impl Iterator<Item = AttributeId> + use<> {
        self.source_values.into_iter().filter_map(SourceValue::attribute)
    }
}

fn source_value(
    authored: &NumberOrAttribute,
    rules: &Rules,
    check: fn(f32) -> Checked<f32>,
) -> Checked<SourceValue> {
    match authored {
        NumberOrAttribute::Number(value) => check(*value).map(SourceValue::Constant),
        NumberOrAttribute::Attribute(name) => rules.attribute(name).map(SourceValue::Attribute),
    }
}

#[derive(Clone, Debug)]
pub struct HitRule {
    pub definition: NameSlot,
    pub amount: MagnitudeRule,
    pub penetration: MagnitudeRule,
    pub shield_bypass: MagnitudeRule,
    pub damage_type: Option<TagId>,
    pub crit_roll: Option<MagnitudeRule>,
    /// The types to pick from, and the place of the one that is picked.
    choice: Option<(Vec<TagId>, MagnitudeRule)>,
}

impl HitRule {
    pub(super) fn compile(authored: &Hit, rules: &mut Rules, captured: &mut u16) -> Checked<Self> {
        Ok(Self {
            definition: rules.damage.find(&authored.definition).at("definition")?.0,
            amount: MagnitudeRule::captured(&authored.amount, rules, captured).at("amount")?,
            crit_roll: optional(&authored.crit_roll, |roll| MagnitudeRule::compile(roll, rules))
                .at("crit_roll")?,
            damage_type: optional(&authored.damage_type, |name| rules.tag(name)).at("type")?,
            penetration: MagnitudeRule::captured(&authored.penetration, rules, captured)
                .at("penetration")?,
            shield_bypass: MagnitudeRule::captured(&authored.shield_bypass, rules, captured)
                .and_then(|bypass| bypass.checked(fraction))
                .at("shield_bypass")?,
            choice: Self::choice(authored, rules)?
                .map(|(types, place)| (types, place.kept_at(captured))),
        })
    }

    fn choice(authored: &Hit, rules: &mut Rules) -> Checked<Option<(Vec<TagId>, MagnitudeRule)>> {
        let types = rules.tag_ids(&authored.types).at("types")?;
        let pickers =
            usize::from(authored.type_from.is_some()) + usize::from(authored.type_by.is_some());
        require(
            pickers == usize::from(!types.is_empty()),
            "`types` goes with one of `type_from` and `type_by`",
        )?;
        let place = match (&authored.type_from, &authored.type_by) {
            (Some(parent), _) => {
                let tags = list(&authored.types, |name| rules.tag(&format!("{parent}.{name}")))
                    .at("types")?;
                MagnitudeRule::first_match(&tags, rules)
            }
            (_, Some(place)) => MagnitudeRule::compile(place, rules).at("type_by")?,
            _ => return Ok(None),
        };
        Ok(Some((types, place)))
    }

    /// The type of the hit of an application that captured these values.
    #[inline(always)]
    pub fn type_of(&self, captured: &[f32]) -> Option<TagId> {
        self.type_by(|place| place.value(captured))
    }

    /// Its type, if `sample` gives the value of its choice.
    #[inline(always)]
    pub fn type_by(&self, sample: impl FnOnce(&MagnitudeRule) -> f32) -> Option<TagId> {
        let Some((types, place)) = &self.choice else { return self.damage_type };
        let place = sample(place);
        types.get(place as usize).copied().filter(|_| place >= 0.0).or(self.damage_type)
    }

    /// Its numbers but for its critical roll.
    pub(super) fn numbers(&self) -> impl Iterator<Item = &MagnitudeRule> {
        [&self.amount, &self.penetration, &self.shield_bypass]
            .into_iter()
            .chain(self.choice.iter().map(|choice| &choice.1))
    }

    /// Has a sampled roll kept after the `captured` values of its effect or projectile.
    pub(super) fn with_roll_after(self, mut captured: u16) -> Self {
        Self { crit_roll: self.crit_roll.map(|roll| roll.kept_at(&mut captured)), ..self }
    }

    /// Its numbers, in the order in which they are sampled.
    pub(super) fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.numbers().chain(&self.crit_roll)
    }

    /// The inputs of an application that captured these values.
    #[inline(always)]
    pub fn inputs(&self, captured: &[f32], crit_roll: f32) -> Inputs {
        let Self { amount, penetration, shield_bypass, .. } = self;
        if captured.is_empty() {
            return Inputs {
                amount: amount.constant,
                penetration: penetration.constant,
                crit_roll,
                shield_bypass: shield_bypass.constant,
            };
        }
        let shield_bypass = Bounds::FRACTION.clamp(shield_bypass.value(captured));
        Inputs {
            amount: amount.value(captured),
            penetration: penetration.value(captured),
            crit_roll,
            shield_bypass,
        }
    }
}
