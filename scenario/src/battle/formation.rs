//! Where units start.

use serde::Deserialize;

use super::rolls::Rolls;

/// A box, and how units fill it.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Formation {
    pub centre: [f32; 3],
    pub size: [f32; 3],
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    #[default]
    Scatter,
    Ranks,
}

impl Formation {
    /// The position of the unit at `place` among `places`.
    pub(super) fn position(&self, place: usize, places: usize, rolls: &mut Rolls) -> [f32; 3] {
        let shares = match self.shape {
            Shape::Scatter => [(); 3].map(|()| rolls.fraction()),
            Shape::Ranks => self.in_ranks(place, places),
        };
        [0, 1, 2].map(|axis| self.centre[axis] + self.size[axis] * (shares[axis] - 0.5))
    }

    /// Ranks face the origin along the first axis, and spread along the longer of the others.
    fn in_ranks(&self, place: usize, places: usize) -> [f32; 3] {
        let across = if self.size[2] > self.size[1] { 2 } else { 1 };
        let (depth, width) = (f64::from(self.size[0]), f64::from(self.size[across]));
        let files = ((places as f64 * width / depth).sqrt().ceil() as usize).clamp(1, places);
        let share = |part: usize, parts: usize| (part as f32 + 0.5) / parts as f32;
        let from_front = share(place / files, places.div_ceil(files));
        let mut shares =
            [if self.centre[0] < 0.0 { 1.0 - from_front } else { from_front }, 0.5, 0.5];
        shares[across] = share(place % files, files);
        shares
    }
}
