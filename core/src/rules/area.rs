use super::check::{list, not_negative, optional};
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::motion::cone_cosine;
use crate::{Area, Around, AttributeId, Magnitude, NameSlot, Relation, TagGate};

/// Which entities an area selects or a shot strikes.
#[derive(Clone, Debug)]
pub struct FilterRule {
    pub gate: TagGate,
    /// The attribute, the source's value of it, and how the two must compare.
    pub team: Option<(AttributeId, MagnitudeRule, Relation)>,
}

impl FilterRule {
    pub(super) fn compile(
        tags: [&[String]; 3],
        (team, relation): (&Option<String>, Relation),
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
        Ok(Self { team: team.at("team")?, gate: rules.tag_gate("", tags)? })
    }
}

#[derive(Clone, Debug)]
pub struct AreaRule {
    pub effects: Vec<NameSlot>,
    pub radius: Option<MagnitudeRule>,
    /// The cosine of half a cone's opening.
    pub cosine: Option<f32>,
    pub size: Option<[f32; 3]>,
    pub nearest: Option<u32>,
    pub around: Around,
    pub filter: FilterRule,
    pub include_source: bool,
}

impl AreaRule {
    pub(super) fn compile(authored: &Area, rules: &mut Rules, captured: &mut u16) -> Checked<Self> {
        let Area { angle, size, nearest, around, include_source, .. } = *authored;
        let has_radius = authored.radius.is_some();
        require(
            has_radius || size.is_some() || nearest.is_some(),
            "an area needs a `radius`, a `size` or `nearest`",
        )?;
        require(!(has_radius && size.is_some()), "an area has a `radius` or a `size`, not both")
            .at("size")?;
        require(has_radius || angle.is_none(), "a cone needs a `radius`").at("angle")?;
        require(
            angle.is_none_or(|angle| angle > 0.0 && angle <= 360.0),
            "must be above 0, and at most 360",
        )
        .at("angle")?;
        require(nearest != Some(0), "must be at least 1").at("nearest")?;
        require(!authored.effects.is_empty(), "an area needs `effects`")?;
        optional(&size, |size| list(size, |&edge| not_negative(edge))).at("size")?;
        let radius = optional(&authored.radius, |radius| {
            MagnitudeRule::captured(radius, rules, captured)?.checked(not_negative)
        });
        let tags = [&authored.requires[..], &authored.requires_any, &authored.blocks];
        Ok(Self {
            effects: rules.effect_slots(&authored.effects).at("effects")?,
            radius: radius.at("radius")?,
            cosine: angle.map(cone_cosine),
            size,
            nearest,
            around: if angle.is_some() { Around::Source } else { around },
            filter: FilterRule::compile(
                tags,
                (&authored.team, authored.relation),
                rules,
                captured,
            )?,
            include_source,
        })
    }
}
