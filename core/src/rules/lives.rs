//! Which attributes are life, which tags mean death, and what asks for the dead.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{DamageRule, EffectRule, FilterRule, Rules, StageRule};
use crate::{AttributeId, DamageId, DeathPolicy, ReadSet, TagGate, TagId, TagList, compare_names};

/// The sign of death that every entity shows, in rules where a glance cannot tell.
const ALWAYS: u64 = 1 << u32::BITS;

const NAMES_OF_LIFE: [&str; 4] = ["health", "hp", "life", "hitpoints"];
const NAMES_OF_FUEL: [&str; 5] = ["mana", "mp", "energy", "stamina", "rage"];

/// How likely an attribute is to be life. An entity's lives are the likeliest that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Never,
    Fuel,
    Spent,
    Possible,
    Likely,
    Declared,
}

/// An attribute that a current damage definition names as `health`.
#[derive(Clone, Copy, Debug)]
pub struct Life {
    pub attribute: AttributeId,
    pub likelihood: Likelihood,
    /// The definition under which a write that is no hit kills.
    pub claimant: Option<DamageId>,
}

/// It follows from the current definitions alone, whatever their order.
#[derive(Clone, Debug)]
pub struct Lives {
    /// The likeliest first.
    pub candidates: Vec<Life>,

    /// Those of them that are not always an entity's one life.
    pub doubtful: ReadSet,
    pub death_tags: TagList,
}

impl Lives {
    pub fn find(&self, attribute: AttributeId) -> Option<&Life> {
        self.candidates.iter().find(|life| life.attribute == attribute)
    }

    /// Whether an entity can have another life beside `attribute`, and so be dead while that is above 0.
    pub fn has_peer(&self, attribute: AttributeId) -> bool {
        self.find(attribute).is_some_and(|own| {
            let peers = self.candidates.iter().filter(|life| life.likelihood == own.likelihood);
            own.likelihood != Likelihood::Never && peers.count() > 1
        })
    }

    fn new(rules: &Rules) -> Self {
        let mut naming = BTreeMap::<_, Vec<_>>::new();
        let mut spent = vec![false; rules.attributes.len()];
        let mut death_tags = TagList { tags: Vec::new(), bits: 0, summarised: true };
        for id in rules.damage.current_versions().map(DamageId::from_bits) {
            let rule = rules.of(id);
            naming.entry(rule.health).or_default().push(id);
            let pools = rule.stages.iter().filter_map(StageRule::pool).chain(rule.shield);
            pools.for_each(|pool| spent[pool.index()] = true);
            death_tags.tags.extend(&rule.death_tag.tags);
            death_tags.bits |= rule.death_tag.bits;
            death_tags.summarised &= rule.death_tag.summarised;
        }
        death_tags.tags.sort_unstable();
        death_tags.tags.dedup();
        for version in rules.abilities.current_versions() {
            rules
                .abilities
                .rule(version)
                .costs
                .iter()
                .for_each(|(cost, _)| spent[cost.index()] = true);
        }

        let mut candidates = Vec::from_iter(naming.iter().map(|(&attribute, ids)| Life {
            attribute,
            likelihood: likelihood(
                rules,
                attribute,
                ids.iter().map(|&id| rules.of(id)),
                spent[attribute.index()],
            ),
            claimant: claimant(rules, ids),
        }));
        let best = candidates.iter().map(|life| life.likelihood).max();
        for life in &mut candidates {
            // Not even a caster who has nothing else dies of spending its mana.
            let is_fuel = life.likelihood <= Likelihood::Spent && Some(life.likelihood) < best;
            if is_fuel && !naming[&life.attribute].iter().any(|&id| says_how_to_die(rules.of(id))) {
                life.likelihood = Likelihood::Never;
            }
        }
        candidates.sort_by_key(|life| Reverse(life.likelihood));
        let second = candidates.get(1).map_or(Likelihood::Never, |life| life.likelihood);
        let doubtful = candidates.iter().filter(|life| life.likelihood <= second);
        let doubtful = doubtful.map(|life| ReadSet::attribute(life.attribute)).collect();
        Self { candidates, doubtful, death_tags }
    }
}

fn says_how_to_die(rule: &DamageRule) -> bool {
    rule.on_death != DeathPolicy::Keep || !rule.death_tag.tags.is_empty()
}

/// `naming` are the definitions that name `attribute`.
fn likelihood<'a>(
    rules: &Rules,
    attribute: AttributeId,
    naming: impl Iterator<Item = &'a DamageRule> + Clone,
    is_spent: bool,
) -> Likelihood {
    let last_part = rules.attribute_name(attribute).rsplit('.').next().unwrap_or_default();
    let letters = last_part.bytes().filter(|byte| !b"_- ".contains(byte));
    let letters = letters.map(|byte| byte.to_ascii_lowercase());
    let is_among = |names: &[&str]| names.iter().any(|name| letters.clone().eq(name.bytes()));
    match naming.clone().filter_map(|rule| rule.life).max() {
        Some(true) => Likelihood::Declared,
        Some(false) => Likelihood::Never,
        None if is_among(&NAMES_OF_LIFE) => Likelihood::Likely,
        None if is_among(&NAMES_OF_FUEL) => Likelihood::Fuel,
        None if is_spent => Likelihood::Spent,
        None if naming.clone().any(says_how_to_die) => Likelihood::Likely,
        None => Likelihood::Possible,
    }
}

/// The one of `ids` that destroys least. Of equals it is one with a death tag, and then the first by name.
fn claimant(rules: &Rules, ids: &[DamageId]) -> Option<DamageId> {
    use DeathPolicy::*;
    let rank = |id| {
        let rule: &DamageRule = rules.of(id);
        let harm =
            [Keep, Deactivate, Corpse, Destroy].iter().position(|&policy| policy == rule.on_death);
        (harm, rule.death_tag.tags.is_empty())
    };
    let name = |id: DamageId| {
        rules
            .damage
            .slot(id.to_bits())
            .and_then(|slot| rules.damage.slot_name(slot))
            .map_or("", |name| name)
    };
    let claimants = ids.iter().copied().filter(|&id| rules.of(id).kills_on_any_write);
    claimants.min_by(|&left, &right| {
        rank(left).cmp(&rank(right)).then_with(|| compare_names(name(left), name(right)))
    })
}

impl Rules {
    #[inline]
    pub fn lives(&self) -> &Lives {
        self.lives.get_or_init(|| Lives::new(self))
    }

    /// Has the lives and the readers of areas worked out again when they are next needed. Any change of definitions calls for it.
    pub(crate) fn forget_derived(&mut self) {
        self.lives.take();
        self.area_readers.take();
    }

    /// Notes the pools and the death tag of a new damage definition.
    pub(super) fn note_pools(
        &mut self,
        health: AttributeId,
        shield: Option<AttributeId>,
        life: Option<bool>,
        death_tag: &TagList,
    ) {
        self.attributes[health.index()].is_health = true;
        self.has_doubtful_lives |=
            life == Some(false) || *self.first_health.get_or_insert(health) != health;
        self.signs_of_death |= u64::from(death_tag.bits);
        if self.has_doubtful_lives || !death_tag.summarised {
            self.signs_of_death |= ALWAYS;
        }
        if self.has_doubtful_lives {
            // A shield that is life can kill, so a hit cannot simply overwrite it.
            let shields = self.damage.rules().filter_map(|rule| rule.shield).chain(shield);
            let lethal = shields.filter(|shield| self.attributes[shield.index()].is_health);
            self.consequential |= lethal.map(ReadSet::attribute).collect();
        }
    }

    /// A quick test that, if it holds, proves that an entity with this `health` and summary of tags lives.
    #[inline(always)]
    pub fn is_plainly_alive(&self, health: f32, tag_summary: u32) -> bool {
        health > 0.0 && (ALWAYS | u64::from(tag_summary)) & self.signs_of_death == 0
    }

    /// Whether `attribute` is the life of any entity that could be.
    pub fn may_be_life(&self, attribute: AttributeId) -> bool {
        self.attributes[attribute.index()].is_health
            && self.lives().find(attribute).is_some_and(|life| life.likelihood > Likelihood::Never)
    }

    /// How likely the `health` of `rule` is to be life by that alone, if no current definition names it.
    pub fn retired_likelihood(&self, rule: &DamageRule) -> Option<Likelihood> {
        let is_retired = self.lives().find(rule.health).is_none();
        is_retired.then(|| likelihood(self, rule.health, std::iter::once(rule), false))
    }

    pub fn is_death_tag(&self, tag: TagId) -> bool {
        self.lives().death_tags.tags.iter().any(|&death| self.tags.matches(death, tag))
    }

    #[inline(always)]
    pub fn revives(&self, effect: &EffectRule) -> bool {
        effect.revives || effect.remove_tags.iter().any(|&tag| self.is_death_tag(tag))
    }

    #[inline]
    fn asks_for_death_tag(&self, gate: &TagGate) -> bool {
        !gate.is_empty()
            && gate.requires.tags.iter().chain(&gate.any.tags).any(|&tag| self.is_death_tag(tag))
    }

    /// Whether an area or a shot with this filter is for the dead too.
    #[inline]
    pub fn takes_dead(&self, filter: &FilterRule) -> bool {
        filter.include_dead || self.asks_for_death_tag(&filter.gate)
    }

    /// Whether the effect with this name is meant for the dead.
    #[inline]
    pub fn is_for_dead(&self, effect: crate::NameSlot) -> bool {
        let rule = self.effects.resolve(effect).map(|version| self.effects.rule(version));
        rule.is_some_and(|rule| self.revives(rule) || self.asks_for_death_tag(&rule.gate))
    }
}
