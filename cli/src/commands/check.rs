use std::io::{self, Write};
use std::path::PathBuf;

use maniple::scenario::{Battle, BattleOptions, Document, FileError, Ruleset, Scenario};
use maniple::{AbilityId, AttributeId, DamageId, EffectId, ProjectileId, TagId, TemplateId};

use crate::failure::Failure;
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Check {
    /// A .toml or .json file
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<(), Failure> {
        let document = Document::load(&self.file)?;
        let summary = summarize(&document)?;
        Ok(writeln!(io::stdout(), "{}: ok: {summary}", document.name())?)
    }
}

/// Checks the file as the kind that its top-level keys show it to be.
fn summarize(document: &Document) -> Result<String, FileError> {
    if document.has_key("battle") {
        let battle = Battle::from_document(document, &BattleOptions::new())?;
        let forces = [(battle.armies().len(), "army", "armies"), (battle.units(), "unit", "units")];
        return Ok(contents(battle.ruleset(), &forces));
    }
    // Plain definitions are a scenario with no script, and read as one a misspelt `steps` gets its hint.
    let scenario = Scenario::from_document(document)?;
    let script = [
        (scenario.step_count(), "step", "steps"),
        (scenario.reaction_count(), "reaction", "reactions"),
    ];
    Ok(contents(scenario.ruleset(), &script))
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
