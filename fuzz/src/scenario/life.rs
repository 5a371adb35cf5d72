//! What the definitions say about life and death.

use super::{Ability, Damage, Effect, Name, OnDeath, Scenario};

/// The kinds of pool. An entity's life is the first kind that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Declared,
    Named,
    Other,
    Spent,
    Fuel,
}

impl Damage {
    pub fn policy(&self) -> OnDeath {
        self.on_death.unwrap_or(OnDeath::Keep)
    }

    /// Whether it gives a death tag or a policy.
    fn is_deadly(&self) -> bool {
        self.death_tag.is_some() || self.policy() != OnDeath::Keep
    }

    /// The attributes that absorb its hits.
    pub fn shields(&self) -> impl Iterator<Item = &Name> {
        self.shield.iter().chain(self.stages.iter().flat_map(|stage| &stage.pool))
    }
}

/// What one set of definitions says.
pub struct Mortality<'a> {
    damage: Vec<(Name, &'a Damage)>,
    /// The attributes that pay costs or absorb hits.
    spent: Vec<&'a Name>,
}

impl Scenario {
    /// As it is before any edit.
    pub fn mortality(&self) -> Mortality<'_> {
        let damage = self.damage.iter().map(|(name, damage)| (name.clone(), damage));
        Mortality::new(damage.collect(), self.abilities.values())
    }
}

impl<'a> Mortality<'a> {
    pub fn new(
        damage: Vec<(Name, &'a Damage)>,
        abilities: impl Iterator<Item = &'a Ability>,
    ) -> Self {
        let costs = abilities.flat_map(|ability| &ability.costs).map(|cost| &cost.attribute);
        let spent = costs.chain(damage.iter().flat_map(|&(_, it)| it.shields())).collect();
        Self { damage, spent }
    }

    /// The attributes that are life to an entity that has those in `held`.
    pub fn lives<'n>(&self, held: impl Iterator<Item = &'n Name> + Clone) -> Vec<Name> {
        let best = self.damage.iter().filter_map(|(_, damage)| self.kind(&damage.health)).min();
        let kind = |name: &Name| {
            let is_deadly = || self.naming(name).any(|(_, damage)| damage.is_deadly());
            self.kind(name).filter(|&kind| kind < Kind::Spent || Some(kind) == best || is_deadly())
        };
        let first = held.clone().filter_map(kind).min();
        held.filter(|name| first.is_some() && kind(name) == first).cloned().collect()
    }

    /// Whether a hit under `definition`, which may have been retired, is for the life of an entity with these `lives`.
    pub fn is_for_life(&self, definition: &Damage, lives: &[Name]) -> bool {
        let Damage { health, .. } = definition;
        if self.naming(health).next().is_some() {
            return lives.contains(health);
        }
        let own = kind(health, &[definition], false);
        own.is_some() && lives.iter().all(|life| own <= self.kind(life))
    }

    fn naming(&self, health: &Name) -> impl Iterator<Item = &(Name, &'a Damage)> {
        self.damage.iter().filter(move |(_, damage)| damage.health == *health)
    }

    fn kind(&self, attribute: &Name) -> Option<Kind> {
        let naming = Vec::from_iter(self.naming(attribute).map(|&(_, damage)| damage));
        kind(attribute, &naming, self.spent.contains(&attribute))
    }

    /// The damage definition under which a write to `life` that is no hit kills.
    pub fn claimant(&self, life: &Name) -> Option<Name> {
        let claimants = self.naming(life).filter(|(_, it)| it.kills_on_any_write != Some(false));
        let mildest =
            claimants.min_by_key(|&(name, it)| (it.policy(), it.death_tag.is_none(), name));
        mildest.map(|(name, _)| name.clone())
    }

    pub fn is_death_tag(&self, tag: &Name) -> bool {
        self.damage.iter().flat_map(|(_, it)| &it.death_tag).any(|death| tag.is_within(death))
    }

    pub fn names_death_tag(&self, lists: &[&[Name]]) -> bool {
        lists.iter().copied().flatten().any(|tag| self.is_death_tag(tag))
    }

    pub fn revives(&self, effect: &Effect) -> bool {
        effect.revives == Some(true) || self.names_death_tag(&[&effect.remove_tags])
    }
}

/// `None` for an attribute that is never life. `naming` are the definitions that have it as their `health`.
fn kind(attribute: &Name, naming: &[&Damage], is_spent: bool) -> Option<Kind> {
    let says = |life| naming.iter().any(|damage| damage.life == Some(life));
    if says(true) {
        return Some(Kind::Declared);
    }
    if naming.is_empty() || says(false) {
        return None;
    }
    let last_part = attribute.as_str().rsplit('.').next()?;
    Some(match &*last_part.replace(['_', '-', ' '], "").to_ascii_lowercase() {
        "health" | "hp" | "life" | "hitpoints" => Kind::Named,
        "mana" | "mp" | "energy" | "stamina" | "rage" => Kind::Fuel,
        _ if is_spent => Kind::Spent,
        _ if naming.iter().any(|damage| damage.is_deadly()) => Kind::Named,
        _ => Kind::Other,
    })
}
