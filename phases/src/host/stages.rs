//! The host's functions that damage stages call.

use super::policy::PolicyQuery;

type Function = Box<dyn Fn(&StageQuery<'_>) -> f32 + Send + Sync>;

/// What a host's stage function is given.
#[non_exhaustive]
pub struct StageQuery<'a> {
    /// The hit, its parties and the world.
    pub hit: PolicyQuery<'a>,
    /// The damage so far.
    pub damage: f32,
    /// What the stage's operand came to.
    pub by: f32,
}

#[derive(Default)]
pub(crate) struct StageFunctions {
    pub by_name: Vec<(String, Function)>,
    /// Whether outcomes list their stages.
    pub listed: bool,
}

impl StageFunctions {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.iter().position(|(other, _)| other.eq_ignore_ascii_case(name))
    }
}
