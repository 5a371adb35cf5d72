//! A roster as the battle file describes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::content::Purpose;
use super::number::DecimalMark;

/// A `[rosters.NAME]` table: which file, and what its columns mean.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct RosterTable {
    /// Only a program that gives the roster's rows itself can leave it out.
    pub file: Option<String>,
    /// The sheet of a workbook.
    #[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
    pub sheet: Option<String>,
    /// Of a text file that is not Unicode, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The template that each row starts from.
    pub template: Option<String>,
    #[serde(default = "default_name_column")]
    pub name_column: Headings,
    pub army_column: Option<String>,
    /// Armies whose rows are left out.
    #[serde(default)]
    pub other_armies: Vec<String>,
    pub count_column: Option<String>,
    pub decimal: Option<DecimalMark>,
    /// From a new column's heading to its formula.
    #[serde(default)]
    pub computed: BTreeMap<String, String>,
    /// From attribute to column.
    #[serde(default)]
    pub attributes: BTreeMap<String, String>,
    /// From ability to parameter to column.
    #[serde(default)]
    pub params: BTreeMap<String, BTreeMap<String, String>>,
    /// The same, for columns of dice.
    #[serde(default)]
    pub dice: BTreeMap<String, BTreeMap<String, String>>,
    /// From a parent tag to the column that lists its children.
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
    pub tags_column: Option<String>,
    pub abilities_column: Option<String>,
}

/// One column, or several whose cells are joined with spaces.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a heading, or a list of headings")]
pub(crate) enum Headings {
    One(String),
    Several(Vec<String>),
}

impl Headings {
    pub(crate) fn all(&self) -> &[String] {
        match self {
            Self::One(heading) => std::slice::from_ref(heading),
            Self::Several(headings) => headings,
        }
    }
}

fn default_name_column() -> Headings {
    Headings::One("Name".to_owned())
}

impl RosterTable {
    /// The columns that make up a template. Abilities come before their parameters.
    pub(super) fn columns(&self) -> Vec<(Purpose<'_>, &str)> {
        let mut columns: Vec<(_, &str)> = Vec::new();
        columns.extend(self.abilities_column.as_deref().map(|column| (Purpose::Abilities, column)));
        columns.extend(
            self.tags_column.as_deref().map(|column| (Purpose::Tags { parent: None }, column)),
        );
        for (parent, column) in &self.tags {
            columns.push((Purpose::Tags { parent: Some(parent) }, column));
        }
        for (ability, names) in &self.dice {
            columns.extend(
                names.iter().map(|(name, column)| (Purpose::Dice { ability, name }, &**column)),
            );
        }
        for (ability, names) in &self.params {
            columns.extend(
                names.iter().map(|(name, column)| (Purpose::Param { ability, name }, &**column)),
            );
        }
        columns.extend(
            self.attributes.iter().map(|(name, column)| (Purpose::Attribute(name), &**column)),
        );
        columns
    }
}
