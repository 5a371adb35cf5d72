use std::path::PathBuf;

/// Changes to a battle file that are made as it is read.
#[derive(Clone, Debug, Default)]
pub struct BattleOptions {
    pub(super) roster: Option<PathBuf>,
    pub(super) scale: Option<f64>,
}

impl BattleOptions {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `path` in place of the `file` of the battle's only roster.
    #[must_use]
    pub fn with_roster(mut self, path: impl Into<PathBuf>) -> Self {
        self.roster = Some(path.into());
        self
    }

    /// Multiplies each count by `scale`, which must be above 0. The product is rounded, but never
    /// down to 0.
    #[must_use]
    pub fn with_scale(mut self, scale: f64) -> Self {
        self.scale = Some(scale);
        self
    }

    pub(super) fn scaled(&self, count: u64) -> u64 {
        self.scale.map_or(count, |scale| ((count as f64 * scale).round() as u64).max(count.min(1)))
    }
}
