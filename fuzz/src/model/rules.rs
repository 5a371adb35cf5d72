//! The definitions, with every version that each has had.

use std::{
    cell::{Cell, Ref, RefCell},
    ops::{Deref, Index},
};

use super::fault::{Fault, Outcome, require};
use crate::scenario::{
    Ability, Damage, Definition, DefinitionKind, Edit, Effect, Mortality, Name, Projectile,
    Scenario, Table, Template,
};

/// All that no edit can change comes from the scenario.
pub struct Rules<'a> {
    /// How many more instances may be reviewed, or `None` once the run has been given up. No rollback restores it.
    pub reviews_left: Cell<Option<usize>>,
    pub scenario: &'a Scenario,
    /// Only then do lines name actors, which a file's trace does not.
    pub has_calls: bool,
    pub damage: Shelf<'a, Damage>,
    pub effects: Shelf<'a, Effect>,
    pub projectiles: Shelf<'a, Projectile>,
    pub abilities: Shelf<'a, Ability>,
    pub templates: Shelf<'a, Template>,
    mortality: RefCell<Mortality<'a>>,
}

/// The definitions of one kind. A name with a version finds that version, and any other the latest.
pub struct Shelf<'a, T>(RefCell<Table<Versions<'a, T>>>);

struct Versions<'a, T> {
    all: Vec<&'a T>,
    is_loaded: bool,
}

impl<'a, T> Shelf<'a, T> {
    fn new(table: &'a Table<T>) -> Self {
        let first = |definition| Versions { all: vec![definition], is_loaded: true };
        Self(RefCell::new(table.iter().map(|(name, it)| (name.clone(), first(it))).collect()))
    }

    /// A name as its definition spells it, with no version.
    pub fn declared(&self, name: &Name) -> Name {
        self.0.borrow().get_key_value(name).expect("a declared name").0.clone()
    }

    pub fn is_loaded(&self, name: &Name) -> bool {
        self.0.borrow().get(name).is_some_and(|versions| versions.is_loaded)
    }

    /// The name with the version that it has, or else with the current one.
    pub fn pin(&self, name: &Name) -> Outcome<Name> {
        require(name.version().is_some() || self.is_loaded(name), Fault::DefinitionChanged)?;
        Ok(self.declared(name).with_version(name.version().unwrap_or(self.latest(name))))
    }

    /// Refuses a name whose version has been retired.
    pub fn check_current(&self, name: &Name) -> Outcome {
        let is_latest = name.version().is_none_or(|version| version == self.latest(name));
        require(is_latest && self.is_loaded(name), Fault::DefinitionChanged)
    }

    pub fn loaded(&self) -> Vec<(Name, &'a T)> {
        let table = self.0.borrow();
        let loaded = table.iter().filter(|(_, versions)| versions.is_loaded);
        loaded.filter_map(|(name, it)| Some((name.clone(), *it.all.last()?))).collect()
    }

    fn latest(&self, name: &Name) -> usize {
        self.0.borrow()[name].all.len() - 1
    }

    fn add(&self, name: &Name, definition: &'a T, replaces: bool) -> bool {
        if self.is_loaded(name) != replaces {
            return false;
        }
        let mut table = self.0.borrow_mut();
        let versions =
            table.entry(name.clone()).or_insert(Versions { all: vec![], is_loaded: true });
        versions.all.push(definition);
        versions.is_loaded = true;
        true
    }

    fn unload(&self, name: &Name) -> bool {
        self.0.borrow_mut().get_mut(name).is_some_and(|it| std::mem::take(&mut it.is_loaded))
    }
}

impl<T> Index<&Name> for Shelf<'_, T> {
    type Output = T;

    fn index(&self, name: &Name) -> &T {
        let all = &self.0.borrow()[name].all;
        all[name.version().unwrap_or(all.len() - 1)]
    }
}

impl Deref for Rules<'_> {
    type Target = Scenario;

    fn deref(&self) -> &Scenario {
        self.scenario
    }
}

impl<'a> Rules<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            reviews_left: Cell::new(Some(usize::MAX)),
            has_calls: scenario.has_calls(),
            damage: Shelf::new(&scenario.damage),
            effects: Shelf::new(&scenario.effects),
            projectiles: Shelf::new(&scenario.projectiles),
            abilities: Shelf::new(&scenario.abilities),
            templates: Shelf::new(&scenario.templates),
            mortality: scenario.mortality().into(),
        }
    }

    /// What the current definitions say about life and death.
    pub fn mortality(&self) -> Ref<'_, Mortality<'a>> {
        self.mortality.borrow()
    }

    /// Returns whether it was accepted.
    pub fn edit(&self, name: &Name, edit: &'a Edit) -> bool {
        let replaces = matches!(edit, Edit::Replace(_));
        let is_accepted = match edit {
            Edit::Define(definition) | Edit::Replace(definition) => match definition {
                Definition::Damage(it) => self.damage.add(name, it, replaces),
                Definition::Effect(it) => self.effects.add(name, it, replaces),
                Definition::Projectile(it) => self.projectiles.add(name, it, replaces),
                Definition::Ability(it) => self.abilities.add(name, it, replaces),
                Definition::Template(it) => self.templates.add(name, it, replaces),
            },
            Edit::Unload(DefinitionKind::Damage) => self.damage.unload(name),
            Edit::Unload(DefinitionKind::Effect) => self.effects.unload(name),
            Edit::Unload(DefinitionKind::Projectile) => self.projectiles.unload(name),
            Edit::Unload(DefinitionKind::Ability) => self.abilities.unload(name),
            Edit::Unload(DefinitionKind::Template) => self.templates.unload(name),
        };
        let abilities = self.abilities.loaded().into_iter().map(|(_, ability)| ability);
        self.mortality.replace(Mortality::new(self.damage.loaded(), abilities));
        is_accepted
    }

    /// A template has a copy of its parent, so only the scenario's own inherit.
    pub fn flat_template(&self, name: &Name) -> Template {
        match &self.templates[name] {
            Template { extends: Some(_), .. } => self.scenario.flat_template(name),
            flat => flat.clone(),
        }
    }

    /// The current version of an effect, if it is loaded.
    pub fn loaded_effect(&self, name: &Name) -> Option<&Effect> {
        self.effects.is_loaded(name).then(|| &self.effects[name])
    }

    /// Whether an area or a shot gives this effect to the dead.
    pub fn is_for_dead(&self, effect: &Name) -> bool {
        self.loaded_effect(effect).is_some_and(|effect| {
            let mortality = self.mortality();
            mortality.revives(effect)
                || mortality.names_death_tag(&[&effect.requires, &effect.requires_any])
        })
    }
}
