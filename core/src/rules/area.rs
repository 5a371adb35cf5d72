use super::check::{list, not_negative, optional};
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::{Area, Around, AttributeId, Magnitude, NameSlot, Relation, TagGate};

/// Which entities an area selects or a shot strikes.
#[derive(Clone, Debug)]
pub struct FilterRule {
    pub gate: TagGate,
    pub include_dead: bool,
    /// The attribute, the source's value of it, and how the two must compare.
    pub team: Option<(AttributeId, MagnitudeRule, Relation)>,
}

impl FilterRule {
    pub(super) fn compile(
        tags: [&[String]; 3],
        (team, relation): (&Option<String>, Relation),
        include_dead: bool,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        require(team.is_some() || relation == Relation::default(), "needs a `team`")
            .at("relation")?;
        let team = optional(team, |name| {
            Ok((
                rules.attribute(name)?,
                MagnitudeRule::captured(&Magnitude::source(name), rules, captured)?,
                relation,
            ))
        });
        Ok(Self { team: team.at("team")?, gate: rules.tag_gate("", tags)?, include_dead })
    }
}

#[derive(Clone, Debug)]
pub struct AreaRule {
    pub effects: Vec<NameSlot>,
    pub radius: Option<MagnitudeRule>,
    pub angle: Option<MagnitudeRule>,
    /// A box's three edges.
    pub size: Option<Vec<MagnitudeRule>>,
    pub nearest: Option<MagnitudeRule>,
    pub around: Around,
    pub filter: FilterRule,
    pub include_source: bool,
}

impl AreaRule {
    pub(super) fn compile(authored: &Area, rules: &mut Rules, captured: &mut u16) -> Checked<Self> {
        let Area { ref radius, ref angle, ref size, ref nearest, around, include_source, .. } =
            *authored;
        require(
            radius.is_some() || size.is_some() || nearest.is_some(),
            "an area needs a `radius`, a `size` or `nearest`",
        )?;
        require(radius.is_none() || size.is_none(), "an area has a `radius` or a `size`, not both")
            .at("size")?;
        require(radius.is_some() || angle.is_none(), "a cone needs a `radius`").at("angle")?;
        require(!authored.effects.is_empty(), "an area needs `effects`")?;
        let (effects, around) = (
            rules.effect_slots(&authored.effects).at("effects")?,
            if angle.is_some() { Around::Source } else { around },
        );
        let mut number = |authored: &Magnitude, check: fn(f32) -> Checked<f32>| {
            MagnitudeRule::captured(authored, rules, captured)?.checked(check)
        };
        let tags = [&authored.requires[..], &authored.requires_any, &authored.blocks];
        Ok(Self {
            effects,
            radius: optional(radius, |radius| number(radius, not_negative)).at("radius")?,
            angle: optional(angle, |angle| number(angle, opening)).at("angle")?,
            size: optional(size, |size| list(size, |edge| number(edge, not_negative)))
                .at("size")?,
            nearest: optional(nearest, |count| number(count, head_count)).at("nearest")?,
            around,
            filter: FilterRule::compile(
                tags,
                (&authored.team, authored.relation),
                authored.include_dead,
                rules,
                captured,
            )?,
            include_source,
        })
    }

    /// Its numbers, in the order of their places among an application's values.
    pub fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let shape = self.radius.iter().chain(&self.angle).chain(self.size.iter().flatten());
        shape.chain(&self.nearest).chain(self.filter.team.iter().map(|team| &team.1))
    }
}

fn opening(degrees: f32) -> Checked<f32> {
    require(degrees > 0.0 && degrees <= 360.0, "must be above 0, and at most 360").and(Ok(degrees))
}

fn head_count(count: f32) -> Checked<f32> {
    require(count >= 1.0 && count.fract() == 0.0, "must be at least 1, and whole").and(Ok(count))
}
