use std::collections::{BTreeMap, BTreeSet};

use super::check::{list, not_negative, optional, refuse_keys, whole};
use super::{MagnitudeRule, Rules, WardRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::{Area, Around, AttributeId, Magnitude, NameSlot, ParamId, ReadSet, Relation, TagGate};

pub(super) const AREA_VALUES: [&str; 3] = ["distance", "count", "hop"];
pub(super) const AREA_PARAMS: [&str; 3] = ["area.distance", "area.count", "area.hop"];

pub const MOST_JUMPS: u16 = 1024;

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
    pub exclude_target: bool,
    pub when: Option<MagnitudeRule>,
    pub order: Option<MagnitudeRule>,
    pub limit: Option<MagnitudeRule>,
    pub jumps: Option<MagnitudeRule>,
    /// Whether it has none of those four.
    pub is_plain: bool,
}

impl AreaRule {
    pub(super) fn compile(authored: &Area, rules: &mut Rules, captured: &mut u16) -> Checked<Self> {
        let Area { ref radius, ref angle, ref size, ref nearest, around, include_source, .. } =
            *authored;
        require(
            radius.is_some() || size.is_some() || nearest.is_some() || authored.jumps.is_some(),
            "an area needs a `radius`, a `size` or `nearest`",
        )?;
        require(radius.is_none() || size.is_none(), "an area has a `radius` or a `size`, not both")
            .at("size")?;
        require(radius.is_some() || angle.is_none(), "a cone needs a `radius`").at("angle")?;
        if authored.jumps.is_some() {
            let keys = [
                ("angle", angle.is_some()),
                ("limit", authored.limit.is_some()),
                ("around", around == Around::Source),
                ("exclude_target", authored.exclude_target),
            ];
            refuse_keys(
                keys,
                "a chain goes from the target to one entity after another, so it has no such key",
            )?;
        }
        let when =
            optional(&authored.when, |when| MagnitudeRule::condition(when, rules)).at("when")?;
        let order =
            optional(&authored.order, |order| MagnitudeRule::compile(order, rules)).at("order")?;
        for (key, formula) in [("when", &when), ("order", &order)] {
            let known = rules.area_params().map(|[distance, ..]| distance);
            let is_early =
                |reading| matches!(reading, Reading::Area(param) if Some(param) != known);
            let reads_early = formula.iter().flat_map(MagnitudeRule::readings).any(is_early);
            require(!reads_early, "of an area's values, only `area.distance` is known here")
                .at(key)?;
        }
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
            exclude_target: authored.exclude_target,
            is_plain: when.is_none()
                && order.is_none()
                && authored.limit.is_none()
                && authored.jumps.is_none(),
            when,
            order,
            limit: optional(&authored.limit, |count| {
                MagnitudeRule::captured(count, rules, captured)?.checked(head_count)
            })
            .at("limit")?,
            jumps: optional(&authored.jumps, |count| {
                MagnitudeRule::captured(count, rules, captured)?.checked(whole(0, MOST_JUMPS))
            })
            .at("jumps")?,
        })
    }

    /// Its numbers, in the order of their places among an application's values.
    pub fn magnitudes(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let shape = self.radius.iter().chain(&self.angle).chain(self.size.iter().flatten());
        shape
            .chain(&self.nearest)
            .chain(self.filter.team.iter().map(|team| &team.1))
            .chain(&self.limit)
            .chain(&self.jumps)
    }
}

impl Rules {
    pub(super) fn declare_area_params(&mut self) -> Checked<Vec<ParamId>> {
        self.has_area_readers = true;
        list(&AREA_PARAMS, |name| self.params.intern(name).map(ParamId::from_bits))
    }

    /// The parameters of an area's distance, count and hop, if any rule reads one.
    pub fn area_params(&self) -> Option<[ParamId; 3]> {
        let [distance, count, hop] =
            AREA_PARAMS.map(|name| self.params.get(name).map(ParamId::from_bits));
        Some([distance?, count?, hop?])
    }

    /// Whether an area must hand on its centre and its values to the effect with this name.
    pub fn wants_area(&self, effect: NameSlot) -> bool {
        self.has_area_readers
            && self.area_readers.get_or_init(|| self.find_area_readers()).contains(&effect)
    }

    /// The effects that may read what an area hands on, and those that lead to one of them but through another area.
    fn find_area_readers(&self) -> BTreeSet<NameSlot> {
        let effects =
            || self.effects.current_versions().map(|version| (version, self.effects.rule(version)));
        // The stages of any instance can read the values of a hit.
        let of_wards: ReadSet =
            effects().flat_map(|(_, rule)| &rule.persistence.wards).map(WardRule::reads).collect();
        let (mut open, mut givers) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (version, rule) in effects() {
            let name = self.effects.slot(version).expect("it is current");
            let shot = rule.projectile.and_then(|name| self.projectiles.resolve(name));
            let shot = shot.map(|version| self.projectiles.rule(version));
            let hits = rule.damage.iter().chain(shot.iter().flat_map(|shot| &shot.damage));
            let reads: ReadSet = (hits.filter_map(|hit| self.damage.resolve(hit.definition)))
                .map(|version| self.damage.rule(version).reads | of_wards)
                .chain(shot.map(|shot| shot.reads))
                .chain(shot.iter().flat_map(|shot| &shot.chain).map(|chain| chain.program.reads))
                .chain([rule.all_reads])
                .collect();
            // An ability gets the point or the parameters.
            let has_ability = rule.activates.is_some() || !rule.persistence.abilities.is_empty();
            open.extend((has_ability || reads.intersects(ReadSet::AREA)).then_some(name));
            for later in rule
                .later_effects()
                .chain(shot.iter().flat_map(|shot| shot.effects.iter().copied()))
            {
                givers.entry(later).or_default().push(name);
            }
        }
        let mut readers = BTreeSet::new();
        while let Some(name) = open.pop() {
            readers.insert(name);
            open.extend(givers.remove(&name).into_iter().flatten());
        }
        readers
    }
}

fn opening(degrees: f32) -> Checked<f32> {
    require(degrees > 0.0 && degrees <= 360.0, "must be above 0, and at most 360").and(Ok(degrees))
}

fn head_count(count: f32) -> Checked<f32> {
    require(count >= 1.0 && count.fract() == 0.0, "must be at least 1, and whole").and(Ok(count))
}
