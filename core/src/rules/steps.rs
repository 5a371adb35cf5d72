//! The steps of a body that dispel, change abilities, move and spawn.

use super::check::{by_name, list, not_negative, optional, refuse_keys, vector, whole};
use super::{MagnitudeRule, Rules, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Family;
use crate::{
    AbilityChange, AbilityOp, Around, AttributeId, CooldownGroupId, DefinitionProblem, Dispel,
    Magnitude, Movement, NameSlot, ParamId, Place, Summon, TagId,
};

const MOST_SUMMONED: u16 = 1024;

/// Compiles the optional magnitude under `key`, and gives it its place.
pub(super) fn sampled(
    (key, authored): (&str, &Option<Magnitude>),
    check: impl Fn(f32) -> Checked<f32>,
    rules: &mut Rules,
    captured: &mut u16,
) -> Checked<Option<MagnitudeRule>> {
    optional(authored, |number| MagnitudeRule::captured(number, rules, captured)?.checked(check))
        .at(key)
}

#[derive(Clone, Debug)]
pub struct DispelRule {
    pub family: Family,
    pub own: bool,
    pub count: Option<MagnitudeRule>,
    pub stacks: Option<MagnitudeRule>,
    pub oldest_first: bool,
}

impl DispelRule {
    pub(super) fn compile(
        authored: &Dispel,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let family = match (&authored.effect, &authored.class) {
            (Some(effect), None) => Family::Effect(rules.effect_slot(effect).at("effect")?),
            (None, Some(class)) => Family::Class(rules.tag(class).at("class")?),
            _ => {
                return Err(DefinitionProblem::invalid(
                    "a dispel needs one of `effect` and `class`",
                )
                .into());
            }
        };
        Ok(Self {
            family,
            own: authored.own,
            count: sampled(("count", &authored.count), whole(1, u16::MAX), rules, captured)?,
            stacks: sampled(("stacks", &authored.stacks), whole(1, u16::MAX), rules, captured)?,
            oldest_first: authored.oldest_first,
        })
    }

    pub(super) fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.count.iter().chain(&self.stacks)
    }
}

#[derive(Clone, Debug)]
pub struct AbilityChangeRule {
    pub ability: Option<NameSlot>,
    pub class: Option<TagId>,
    pub like_cast: bool,
    pub group: Option<CooldownGroupId>,
    pub op: AbilityOp,
    pub cooldown: Option<MagnitudeRule>,
    pub charges: Option<MagnitudeRule>,
    pub params: Vec<(ParamId, MagnitudeRule)>,
}

impl AbilityChangeRule {
    pub(super) fn compile(
        authored: &AbilityChange,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let AbilityChange {
            ref ability,
            ref class,
            like_cast,
            ref group,
            op,
            ref cooldown,
            ref charges,
            ref params,
        } = *authored;
        let has_params = !params.is_empty();
        require(
            cooldown.is_some() || charges.is_some() || has_params,
            "it needs a `cooldown`, `charges` or `params`",
        )?;
        require(class.is_some() || !like_cast, "it needs a `class`").at("like_cast")?;
        require(class.is_none() || ability.is_none(), "give an `ability` or a `class`, not both")
            .at("class")?;
        if group.is_some() {
            let keys = [
                ("ability", ability.is_some()),
                ("class", class.is_some()),
                ("charges", charges.is_some()),
                ("params", has_params),
            ];
            refuse_keys(keys, "a change to a `group` has only a `cooldown`")?;
        }
        Ok(Self {
            ability: optional(ability, |name| rules.slot_in(&rules.abilities, name))
                .at("ability")?,
            class: optional(class, |name| rules.tag(name)).at("class")?,
            like_cast,
            group: optional(group, |name| rules.group(name)).at("group")?,
            op,
            cooldown: sampled(("cooldown", cooldown), Ok, rules, captured)?,
            charges: sampled(("charges", charges), Ok, rules, captured)?,
            params: rules
                .param_list(params)?
                .into_iter()
                .map(|(param, value)| (param, value.kept_at(captured)))
                .collect(),
        })
    }

    pub(super) fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.cooldown.iter().chain(&self.charges).chain(self.params.iter().map(|param| &param.1))
    }
}

#[derive(Clone, Debug)]
pub struct MoveRule {
    pub who: Around,
    pub place: Place,
    /// Whether it moves away from the place, and not toward it.
    pub is_away: bool,
    pub distance: Option<MagnitudeRule>,
    /// 0 for none.
    pub duration: TimeRule,
    pub mutual: bool,
    pub by_host: bool,
}

impl MoveRule {
    pub(super) fn compile(
        authored: &Movement,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let Movement { who, to, from, ref distance, ref duration, mutual, by_host } = *authored;
        let place = to
            .xor(from)
            .ok_or_else(|| DefinitionProblem::invalid("a move needs one of `to` and `from`"))?;
        require(from.is_none() || distance.is_some(), "it needs a `distance`").at("from")?;
        require(place.name() != who.name(), "it is the place of the one that moves")
            .at(if to.is_some() { "to" } else { "from" })?;
        require(!mutual || place == Place::Source, "it needs `to` or `from` to be the source")
            .at("mutual")?;
        Ok(Self {
            who,
            place,
            is_away: from.is_some(),
            distance: sampled(("distance", distance), not_negative, rules, captured)?,
            duration: optional(duration, |time| TimeRule::compile(time, 0, rules))
                .at("duration")?
                .unwrap_or_default()
                .kept_at(captured),
            mutual,
            by_host,
        })
    }

    pub(super) fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.distance.iter().chain(&self.duration.sampled)
    }
}

#[derive(Clone, Debug)]
pub struct SummonRule {
    pub template: NameSlot,
    count: MagnitudeRule,
    pub at: Place,
    pub offsets: Vec<[f32; 3]>,
    pub lifetime: Option<TimeRule>,
    pub attributes: Vec<(AttributeId, MagnitudeRule)>,
    pub effects: Vec<NameSlot>,
    pub owned: bool,
}

impl SummonRule {
    pub(super) fn compile(
        authored: &Summon,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        require(!authored.template.is_empty(), "`template` is missing: name what to spawn")?;

        Ok(Self {
            template: rules.slot_in(&rules.templates, &authored.template).at("template")?,
            count: MagnitudeRule::captured(&authored.count, rules, captured)
                .and_then(|count| count.checked(whole(1, MOST_SUMMONED)))
                .at("count")?,
            at: authored.at,
            offsets: list(&authored.offsets, vector).at("offsets")?,
            lifetime: optional(&authored.lifetime, |time| {
                Ok(TimeRule::compile(time, 1, rules)?.kept_at(captured))
            })
            .at("lifetime")?,
            attributes: by_name(&authored.attributes, |name, value| {
                Ok((rules.attribute(name)?, MagnitudeRule::captured(value, rules, captured)?))
            })
            .at("attributes")?,
            effects: rules.effect_slots(&authored.effects).at("effects")?,
            owned: authored.owned,
        })
    }

    pub(super) fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let lifetime = self.lifetime.iter().flat_map(|time| &time.sampled);
        [&self.count]
            .into_iter()
            .chain(lifetime)
            .chain(self.attributes.iter().map(|start| &start.1))
    }

    /// How many an application that captured these values spawns.
    pub fn count_of(&self, captured: &[f32]) -> usize {
        self.count.value(captured).min(MOST_SUMMONED.into()) as usize
    }
}
