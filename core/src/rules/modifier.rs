use std::collections::{BTreeMap, BTreeSet};

use super::check::optional;
use super::{EffectRule, MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::{Around, AttributeId, Modifier, ModifierOp, ReadSet, compare_names};

#[derive(Clone, Debug)]
pub struct ModifierRule {
    pub attribute: AttributeId,
    pub op: ModifierOp,
    pub magnitude: MagnitudeRule,
    /// Whether the magnitude is a formula that is worked out each time, and not captured.
    pub live: bool,
    /// The attributes that it then reads.
    pub follows: Vec<AttributeId>,
    /// Whether it is live but reads more than the target's attributes. It is then captured, and sampled
    /// again at each review.
    pub is_reviewed: bool,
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
        let is_live = authored.live && magnitude.formula.is_some();
        require(!(is_live && magnitude.reads().rolls()), "a live modifier cannot roll")
            .at("magnitude")?;
        let follows = magnitude.readings().filter(|_| is_live).map(|reading| match reading {
            Reading::Attribute(Around::Target, attribute) => Some(attribute),
            _ => None,
        });
        let follows = follows.collect::<Option<_>>();
        let (live, is_reviewed) = (is_live && follows.is_some(), follows.is_none());
        let own = Reading::Attribute(Around::Target, attribute);
        let follows_itself = is_reviewed && magnitude.readings().any(|reading| reading == own);
        require(!follows_itself, &format!("`{}` would depend on itself", authored.attribute))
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
            is_reviewed,
            group,
        })
    }
}

impl Rules {
    /// The place of the first of `new` whose attribute would depend on itself, through the maxima,
    /// `new` and what is `derived` from each attribute.
    fn find_circle<'a>(
        &'a self,
        new: &[ModifierRule],
        derived: impl Fn(AttributeId) -> &'a [AttributeId],
    ) -> Option<usize> {
        new.iter().position(|modifier| {
            let mut open = Vec::from_iter(modifier.live.then_some(modifier.attribute));
            let mut reached = BTreeSet::from_iter(open.iter().copied());
            while let Some(from) = open.pop() {
                let old = self.attributes[from.index()].followers.iter().chain(derived(from));
                let added = new.iter().filter(|other| other.follows.contains(&from));
                let next = old.chain(added.map(|other| &other.attribute));
                open.extend(next.filter(|&&next| reached.insert(next)));
            }
            modifier.follows.iter().any(|from| reached.contains(from))
        })
    }

    /// Whether `new` closes a circle with the versions that there have ever been.
    fn may_close_circle(&self, new: &[ModifierRule]) -> bool {
        self.find_circle(new, |from| &self.attributes[from.index()].dependents).is_some()
    }

    /// The place of the first of `effect`'s modifiers that closes a circle with those of `others`.
    pub fn circle_with<'a>(
        &self,
        effect: &EffectRule,
        others: impl Iterator<Item = &'a EffectRule>,
    ) -> Option<usize> {
        let mut derived = BTreeMap::<_, Vec<_>>::new();
        for modifier in others.flat_map(|other| &other.persistence.modifiers) {
            for &from in &modifier.follows {
                derived.entry(from).or_default().push(modifier.attribute);
            }
        }
        self.find_circle(&effect.persistence.modifiers, |from| {
            derived.get(&from).map_or(&[], |all| all)
        })
    }

    /// Refuses a version of `name` that closes a circle with the current versions of other effects.
    pub(crate) fn refuse_self_dependence(&self, name: &str, effect: &EffectRule) -> Checked<()> {
        let modifiers = &effect.persistence.modifiers;
        if !self.may_close_circle(modifiers) {
            return Ok(());
        }
        let replaced = self.effects.slot_named(name).and_then(|slot| self.effects.resolve(slot));
        let others = self.effects.current_versions().filter(|&version| Some(version) != replaced);
        let others = others.map(|version| self.effects.rule(version));
        let Some(place) = self.circle_with(effect, others) else { return Ok(()) };
        let attribute = self.attribute_name(modifiers[place].attribute);
        require(false, &format!("`{attribute}` would depend on itself"))
            .at("magnitude")
            .at(place)
            .at("modifiers")
    }

    /// Notes what the live modifiers of a new version derive from.
    pub(crate) fn add_dependencies(&mut self, version: u32) {
        let modifiers = self.effects.rule(version).persistence.modifiers.clone();
        self.has_circles |= self.may_close_circle(&modifiers);
        for modifier in modifiers {
            for from in &modifier.follows {
                let name = self.attribute_name(modifier.attribute);
                let dependents = &self.attributes[from.index()].dependents;
                if let Err(place) = dependents
                    .binary_search_by(|&other| compare_names(self.attribute_name(other), name))
                {
                    self.attributes[from.index()].dependents.insert(place, modifier.attribute);
                    self.attributes[from.index()].has_consequences = true;
                    self.consequential |= ReadSet::attribute(*from);
                }
            }
        }
    }
}
