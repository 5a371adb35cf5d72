use serde::{Deserialize, Serialize};

/// Numbers that formulas look up by name, as `NAME(x)` or `NAME(row, column)`. It has exactly one of
/// its three lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TableDefinition {
    /// Entries by index. An index is rounded down, and kept within the list.
    pub values: Vec<f32>,
    /// Rows of such entries, all equally long.
    pub rows: Vec<Vec<f32>>,
    /// The `[x, y]` points of a curve, with `x` rising. It is straight between them and level beyond.
    pub points: Vec<[f32; 2]>,
}

impl TableDefinition {
    /// A table of one dimension.
    pub fn values(values: impl Into<Vec<f32>>) -> Self {
        Self { values: values.into(), ..Self::default() }
    }

    /// A table of two dimensions.
    pub fn rows(rows: impl IntoIterator<Item: Into<Vec<f32>>>) -> Self {
        Self { rows: rows.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// A curve through these points.
    pub fn points(points: impl Into<Vec<[f32; 2]>>) -> Self {
        Self { points: points.into(), ..Self::default() }
    }
}
