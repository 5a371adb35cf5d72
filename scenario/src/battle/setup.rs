//! A battle that is ready to be fought.

use std::path::Path;
use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{AbilityId, Error};

use super::aim::Aim;
use super::fight::Fight;
use super::muster;
use super::options::BattleOptions;
use super::plan::{Plan, RosterContents};
use super::recipe::Recipe;
use super::result::{self, ArmyResult};
use super::tolls::Share;
use super::turn::{Tactics, Turn};
use crate::{Document, FileError, Format, Ruleset};

/// A checked battle file. It holds no world, so one value can start any number of fights, on any
/// thread, and a clone is cheap.
#[derive(Clone, Debug)]
pub struct Battle {
    pub(super) plan: Arc<Plan>,
    pub(super) tactics: Option<Tactics>,
    pub(super) recipe: Recipe,
}

impl Battle {
    /// Reads and checks a `.toml` or `.json` battle file and its rosters.
    ///
    /// # Errors
    /// The first fault in any of them.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_document(&Document::load(path)?, &BattleOptions::new())
    }

    /// Checks a parsed battle file and reads its rosters, whose paths start from the folder in
    /// [`Document::name`].
    ///
    /// # Errors
    /// The first fault in any of them.
    pub fn from_document(document: &Document, options: &BattleOptions) -> Result<Self, FileError> {
        let _mode = FloatMode::standard();
        let plan = muster::read(document, options)?;
        let recipe = Recipe::new(document, options, &plan);
        Ok(Self { plan: Arc::new(plan), tactics: None, recipe })
    }

    /// The built-in battle of 200,000 units. Its rules and results may change in any release.
    ///
    /// # Errors
    /// `options` do not suit it.
    pub fn demo(options: &BattleOptions) -> Result<Self, FileError> {
        let document = Document::parse("demo", include_str!("demo.toml"), Format::Toml)?;
        Self::from_document(&document, options)
    }

    /// Lets `tactics` take every turn, in place of [`Turn::follow_orders`]. They run in parallel, and
    /// must depend on the turn alone for a seed to give the same fight.
    #[must_use]
    pub fn with_tactics(mut self, tactics: impl Fn(&mut Turn<'_>) + Send + Sync + 'static) -> Self {
        self.tactics = Some(Tactics(Arc::new(tactics)));
        self
    }

    /// The rules of the file, with a template for each row of its rosters.
    pub fn ruleset(&self) -> &Ruleset {
        &self.plan.ruleset
    }

    /// The files that its rosters were read from.
    #[doc(hidden)]
    pub fn roster_files(&self) -> impl Iterator<Item = &Path> {
        self.plan.rosters.iter().map(|(_, path, _)| &**path)
    }

    /// The name, path and bytes of each roster, for [`BattleOptions::with_roster_contents`].
    #[doc(hidden)]
    pub fn roster_contents(&self) -> &[RosterContents] {
        &self.plan.rosters
    }

    /// What another machine can make it from. Tactics are code, and cannot go there.
    pub(crate) fn recipe(&self) -> Option<Recipe> {
        self.tactics.is_none().then(|| self.recipe.clone())
    }

    /// For each setting of the options, in their order, words for the value that it found.
    #[doc(hidden)]
    pub fn replaced_values(&self) -> &[String] {
        &self.plan.replaced
    }

    /// The armies' names, in the file's order.
    pub fn armies(&self) -> impl ExactSizeIterator<Item = &str> {
        self.plan.armies.iter().map(|army| army.name.as_str())
    }

    /// How many units the armies have in all their waves.
    pub fn units(&self) -> usize {
        self.plan.units
    }

    /// The armies and their templates, as if every unit had survived.
    pub fn forces(&self) -> Vec<ArmyResult> {
        let by_squad = self.plan.squads.iter().map(|squad| (squad.count, squad.count));
        let whole = vec![Share { left: 1.0, margin: 0.0 }; self.plan.armies.len()];
        result::count_armies(&self.plan, by_squad, &whole, None)
    }

    /// The abilities that the army at this place uses, with whether each is aimed at enemies or at
    /// allies. That is `None` for one that needs no aim. An ability can be listed many times.
    #[doc(hidden)]
    pub fn abilities_of(&self, army: usize) -> impl Iterator<Item = (AbilityId, Option<bool>)> {
        let squads = self.plan.squads.iter().filter(move |squad| squad.army == army);
        squads.flat_map(|squad| &squad.abilities).map(|choice| {
            let is_aimed = choice.aimed || choice.point.is_some();
            (choice.ability, is_aimed.then(|| choice.aim.is_none_or(Aim::is_hostile)))
        })
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Checks the file's `[[battle.expect]]` tables, which only a [gate](crate::Study::gate) needs.
    ///
    /// # Errors
    /// The first fault in them.
    #[doc(hidden)]
    pub fn check_expectations(&self) -> Result<(), FileError> {
        (*self.plan.expectations).as_ref().map(drop).map_err(FileError::clone)
    }

    /// The seed that the file suggests.
    pub fn seed(&self) -> u64 {
        self.plan.seed
    }

    /// Deploys the armies in a new world. The same battle and seed always give the same fight.
    ///
    /// # Errors
    /// A cap refused a unit, or work that its spawn began. Or an army of a duel starts dead.
    pub fn start(&self, seed: u64) -> Result<Fight, Error> {
        let _mode = FloatMode::standard();
        Fight::new(Arc::clone(&self.plan), self.tactics.clone(), seed)
    }
}
