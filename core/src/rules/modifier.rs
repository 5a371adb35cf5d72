use std::collections::BTreeSet;

use super::check::optional;
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::expression::Reading;
use crate::{Around, AttributeId, Modifier, ModifierOp, compare_names};

#[derive(Clone, Debug)]
pub struct ModifierRule {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: MagnitudeRule,
    /// Whether the magnitude is a formula that is worked out each time, and not captured.
    pub live: bool,
    /// The attributes that it then reads.
    pub follows: Vec<AttributeId>,
    pub group: Option<u32>,
}

impl ModifierRule {
    pub(super) fn compile(
        authored: &Modifier,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let attribute = rules.attribute(&authored.attribute).at("attribute")?;
        require(
            rules.attributes[attribute.index()].modifiable,
            "the attribute needs `modifiable = true`",
        )
        .at("attribute")?;
        let magnitude = MagnitudeRule::compile(&authored.magnitude, rules).at("magnitude")?;
        let live = authored.live && magnitude.formula.is_some();
        let follows = magnitude.readings().filter(|_| live).map(|reading| match reading {
            Reading::Attribute(Around::Target, attribute) => Some(attribute),
            _ => None,
        });
        let follows = follows.collect::<Option<_>>().filter(|_| !(live && magnitude.rolls()));
        require(
            follows.is_some(),
            "a live modifier can read only `target.` attributes, and cannot roll",
        )
        .at("magnitude")?;
        let group =
            optional(&authored.group, |name| rules.modifier_groups.intern(name)).at("group")?;
        rules.attributes[attribute.index()].has_groups |= group.is_some();
        let magnitude = if live { magnitude } else { magnitude.kept_at(captured) };
        Ok(Self {
            attribute,
            op: authored.op,
            magnitude,
            live,
            follows: follows.unwrap_or_default(),
            group,
        })
    }
}

impl Rules {
    /// Notes what live modifiers derive from, unless an attribute would then depend on itself.
    pub(super) fn add_dependencies(&mut self, modifiers: &[ModifierRule]) -> Checked<()> {
        let derived_by = |from| modifiers.iter().filter(move |other| other.follows.contains(&from));
        for (place, modifier) in modifiers.iter().enumerate().filter(|(_, modifier)| modifier.live)
        {
            let (mut reached, mut open) =
                (BTreeSet::from([modifier.attribute]), vec![modifier.attribute]);
            while let Some(from) = open.pop() {
                let rule = &self.attributes[from.index()];
                let next = rule.followers.iter().chain(&rule.dependents).copied();
                open.extend(
                    next.chain(derived_by(from).map(|other| other.attribute))
                        .filter(|&next| reached.insert(next)),
                );
            }
            let reason =
                format!("`{}` would depend on itself", self.attribute_name(modifier.attribute));
            require(!modifier.follows.iter().any(|from| reached.contains(from)), &reason)
                .at("magnitude")
                .at(place)?;
        }
        for modifier in modifiers {
            for from in &modifier.follows {
                let name = self.attribute_name(modifier.attribute);
                let dependents = &self.attributes[from.index()].dependents;
                if let Err(place) = dependents
                    .binary_search_by(|&other| compare_names(self.attribute_name(other), name))
                {
                    self.attributes[from.index()].dependents.insert(place, modifier.attribute);
                    self.attributes[from.index()].has_consequences = true;
                    self.withdraw_shortcuts();
                }
            }
        }
        Ok(())
    }
}
