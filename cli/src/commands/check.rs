use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maniple::scenario::{Battle, BattleOptions, Document, FileError, Ruleset, Scenario};
use maniple::{AbilityId, AttributeId, DamageId, EffectId, ProjectileId, TagId, TemplateId};

use super::battle::{battle_file, load_document};
use super::printing::warn;
use crate::failure::Failure;
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Check {
    /// A .toml or .json file, or a folder with a battle.toml
    file: PathBuf,
    /// A CSV file or a workbook to read in place of a battle's roster
    #[arg(long, value_name = "PATH")]
    roster: Option<PathBuf>,
    /// Fail if there is a warning
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub fn run(self) -> Result<(), Failure> {
        let document = load_document(&battle_file(&self.file))?;
        let (ruleset, summary) = summarize(&document, self.roster.as_deref())?;
        let warnings = ruleset.warnings(&document);
        warn(&warnings);
        let mistakes = warnings.iter().filter(|warning| !warning.is_note()).count();
        if self.strict && mistakes > 0 {
            let warnings = counted(mistakes as u64, "warning", "warnings");
            return Err(Failure::Call(format!("{}: {warnings}", document.name())));
        }
        Ok(writeln!(io::stdout(), "{}: ok: {summary}", document.name())?)
    }
}

/// Checks the file as the kind that its top-level keys show it to be.
fn summarize(document: &Document, roster: Option<&Path>) -> Result<(Ruleset, String), FileError> {
    if document.has_key("battle") || roster.is_some() {
        let options = roster.into_iter().fold(BattleOptions::new(), BattleOptions::with_roster);
        let battle = Battle::from_document(document, &options)?;
        battle.check_expectations()?;
        let forces = [(battle.armies().len(), "army", "armies"), (battle.units(), "unit", "units")];
        return Ok((battle.ruleset().clone(), contents(battle.ruleset(), &forces)));
    }
    // Plain definitions are a scenario with no script, and read as one a misspelt `steps` gets its hint.
    let scenario = Scenario::from_document(document)?;
    scenario.check_names(document)?;
    let script = [
        (scenario.step_count(), "step", "steps"),
        (scenario.reaction_count(), "reaction", "reactions"),
    ];
    Ok((scenario.ruleset().clone(), contents(scenario.ruleset(), &script)))
}

/// Lists what there is of each kind of definition, and then of `others`.
fn contents(ruleset: &Ruleset, others: &[(usize, &str, &str)]) -> String {
    let definitions = ruleset.definitions();
    let counts = [
        (definitions.ids::<AttributeId>().len(), "attribute", "attributes"),
        (definitions.ids::<TagId>().len(), "tag", "tags"),
        (definitions.ids::<TemplateId>().len(), "template", "templates"),
        (definitions.ids::<DamageId>().len(), "damage definition", "damage definitions"),
        (definitions.ids::<EffectId>().len(), "effect", "effects"),
        (definitions.ids::<ProjectileId>().len(), "projectile", "projectiles"),
        (definitions.ids::<AbilityId>().len(), "ability", "abilities"),
        (ruleset.policy_count(), "policy", "policies"),
    ];
    let parts: Vec<_> = (counts.iter().chain(others))
        .filter(|(count, ..)| *count > 0)
        .map(|&(count, one, many)| counted(count as u64, one, many))
        .collect();
    if parts.is_empty() { "it defines nothing".to_owned() } else { parts.join(", ") }
}
