use super::Rules;
use super::check::{number, optional};
use crate::definition_error::{At, Checked, require};
use crate::formula::attribute::Bounds;
use crate::{AttributeDefinition, AttributeId, NumberOrAttribute, ReadSet, compare_names};

#[derive(Clone, Debug)]
pub struct AttributeRule {
    /// The constant bounds.
    pub bounds: Bounds,
    /// The attribute whose value is the maximum.
    pub ceiling: Option<AttributeId>,
    pub modifiable: bool,
    pub keeps_percentage: bool,
    /// The attributes that have this one as their ceiling, by name.
    pub followers: Vec<AttributeId>,

    /// The attributes that some live modifier derives from this one, by name.
    pub dependents: Vec<AttributeId>,
    /// Whether some instance may have to be reviewed as it changes.
    pub is_followed: bool,
    /// Whether some damage definition has ever named it as `health`, so that it may be life.
    pub is_health: bool,
    /// Whether anything follows it, so that a transaction must look at its changes.
    pub has_consequences: bool,
    /// Whether some modifier of it is in a group.
    pub has_groups: bool,
    /// The set of this attribute alone.
    pub read_set: ReadSet,
}

pub(crate) fn require_constant_maximum(constant: bool) -> Checked<()> {
    require(constant, "an attribute that is another's maximum must itself have constant bounds")
}

fn constant_bounds(authored: &AttributeDefinition) -> Checked<Bounds> {
    let mut bounds = Bounds::NONE;
    bounds.min = optional(&authored.min, |&min| number(min)).at("min")?.unwrap_or(bounds.min);
    if let Some(NumberOrAttribute::Number(max)) = authored.max {
        bounds.max = number(max).at("max")?;
    }
    Ok(bounds)
}

impl Rules {
    pub(crate) fn add_attribute(
        &mut self,
        name: &str,
        authored: AttributeDefinition,
    ) -> Checked<AttributeId> {
        let (bounds, ceiling) = (constant_bounds(&authored)?, self.ceiling_of(&authored)?);
        let id = self.push_attribute(name, authored, bounds)?;
        self.set_ceiling(id, ceiling);
        Ok(id)
    }

    /// Adds attributes whose maxima may come later among them. After an error, some have been added.
    pub(crate) fn add_attributes(
        &mut self,
        all: Vec<(String, AttributeDefinition)>,
    ) -> Checked<()> {
        let mut added = Vec::new();
        for (name, authored) in all {
            require(self.attribute_names.get(&name).is_none(), "it is given twice").at(&name)?;
            let bounds = constant_bounds(&authored).at(&name)?;
            added.push(self.push_attribute(&name, authored, bounds)?);
        }
        for id in added {
            let ceiling = self.ceiling_of(&self.authored_attributes[id.index()]);
            self.set_ceiling(id, ceiling.at(self.attribute_name(id))?);
        }
        Ok(())
    }

    fn ceiling_of(&self, authored: &AttributeDefinition) -> Checked<Option<AttributeId>> {
        let Some(NumberOrAttribute::Attribute(max)) = &authored.max else { return Ok(None) };
        let max = self.attribute(max).at("max")?;
        let own = &self.authored_attributes[max.index()].max;
        require_constant_maximum(!matches!(own, Some(NumberOrAttribute::Attribute(_))))
            .at("max")?;
        require(
            !authored.modifiable,
            "an attribute whose maximum is another attribute cannot be modifiable",
        )
        .at("modifiable")?;
        Ok(Some(max))
    }

    fn push_attribute(
        &mut self,
        name: &str,
        authored: AttributeDefinition,
        bounds: Bounds,
    ) -> Checked<AttributeId> {
        require(
            matches!(authored.max, Some(NumberOrAttribute::Attribute(_)))
                || !authored.keeps_percentage,
            "it needs a `max` that is an attribute",
        )
        .at("keeps_percentage")?;
        let id = AttributeId::from_bits(self.attribute_names.intern(name)?);
        self.attributes.push(AttributeRule {
            bounds,
            ceiling: None,
            modifiable: authored.modifiable,
            keeps_percentage: authored.keeps_percentage,
            is_followed: false,
            followers: Vec::new(),

            dependents: Vec::new(),
            is_health: false,
            has_consequences: false,
            has_groups: false,
            read_set: ReadSet::attribute(id),
        });
        self.authored_attributes.push(authored);
        Ok(id)
    }

    fn set_ceiling(&mut self, id: AttributeId, ceiling: Option<AttributeId>) {
        let Some(ceiling) = ceiling else { return };
        let (followers, name) =
            (&self.attributes[ceiling.index()].followers, self.attribute_name(id));
        let place = followers
            .partition_point(|&other| compare_names(self.attribute_name(other), name).is_lt());
        self.attributes[id.index()].ceiling = Some(ceiling);
        self.attributes[ceiling.index()].followers.insert(place, id);
        self.attributes[ceiling.index()].has_consequences = true;
        self.consequential |= ReadSet::attribute(ceiling);
    }

    pub(super) fn attribute_name(&self, attribute: AttributeId) -> &str {
        self.attribute_names.name(attribute.to_bits()).map_or("", |name| name)
    }

    /// The order in which spawns and restores write: constant bounds first, each group by name.
    pub fn write_order(&self, left: AttributeId, right: AttributeId) -> std::cmp::Ordering {
        let follows = |attribute: AttributeId| self.attributes[attribute.index()].ceiling.is_some();
        let by_name = || compare_names(self.attribute_name(left), self.attribute_name(right));
        follows(left).cmp(&follows(right)).then_with(by_name)
    }
}
