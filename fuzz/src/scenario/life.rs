//! What the definitions say about life and death.

use super::{Damage, Effect, Name, OnDeath, Scenario, Template};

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

    /// The attributes that absorb its hits.
    pub fn shields(&self) -> impl Iterator<Item = &Name> {
        self.shield.iter().chain(self.stages.iter().flat_map(|stage| &stage.pool))
    }
}

impl Scenario {
    /// The attributes that are life to an entity of a flat template.
    pub fn lives(&self, template: &Template) -> Vec<Name> {
        let best = self.damage.values().filter_map(|damage| self.kind(&damage.health)).min();
        let kind = |name: &Name| {
            self.kind(name)
                .filter(|&kind| kind < Kind::Spent || Some(kind) == best || self.is_deadly(name))
        };
        let held = template.attributes.keys();
        let first = held.clone().filter_map(kind).min();
        held.filter(|name| first.is_some() && kind(name) == first).cloned().collect()
    }

    fn naming(&self, health: &Name) -> impl Iterator<Item = (&Name, &Damage)> {
        self.damage.iter().filter(move |(_, damage)| damage.health == *health)
    }

    /// Whether a definition gives it a death tag or a policy.
    fn is_deadly(&self, health: &Name) -> bool {
        self.naming(health).any(|(_, it)| it.death_tag.is_some() || it.policy() != OnDeath::Keep)
    }

    /// `None` for an attribute that is never life.
    fn kind(&self, attribute: &Name) -> Option<Kind> {
        let said: Vec<_> = self.naming(attribute).map(|(_, damage)| damage.life).collect();
        if said.contains(&Some(true)) {
            return Some(Kind::Declared);
        }
        if said.is_empty() || said.contains(&Some(false)) {
            return None;
        }
        let costs = self.abilities.values().flat_map(|ability| &ability.costs);
        let shields = self.damage.values().flat_map(Damage::shields);
        let is_spent = costs.map(|cost| &cost.attribute).chain(shields).any(|it| it == attribute);
        let last_part = attribute.as_str().rsplit('.').next()?;
        Some(match &*last_part.replace(['_', '-', ' '], "").to_ascii_lowercase() {
            "health" | "hp" | "life" | "hitpoints" => Kind::Named,
            "mana" | "mp" | "energy" | "stamina" | "rage" => Kind::Fuel,
            _ if is_spent => Kind::Spent,
            _ if self.is_deadly(attribute) => Kind::Named,
            _ => Kind::Other,
        })
    }

    /// The damage definition under which a write to `life` that is no hit kills.
    pub fn claimant(&self, life: &Name) -> Option<&Name> {
        let claimants = self.naming(life).filter(|(_, it)| it.kills_on_any_write != Some(false));
        let mildest =
            claimants.min_by_key(|&(name, it)| (it.policy(), it.death_tag.is_none(), name));
        mildest.map(|(name, _)| name)
    }

    pub fn is_death_tag(&self, tag: &Name) -> bool {
        self.damage.values().flat_map(|damage| &damage.death_tag).any(|death| tag.is_within(death))
    }

    pub fn names_death_tag(&self, lists: &[&[Name]]) -> bool {
        lists.iter().copied().flatten().any(|tag| self.is_death_tag(tag))
    }

    pub fn revives(&self, effect: &Effect) -> bool {
        effect.revives == Some(true) || self.names_death_tag(&[&effect.remove_tags])
    }
}
