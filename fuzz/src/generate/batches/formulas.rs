//! Formulas whose value shows any change in what they read.

use serde_json::Value;

use super::Batches;
use crate::generate::formulas::Reach;
use crate::scenario::Magnitude;

/// What formulas read, and only a disturbance or an effect's side line changes.
pub const STATS: [&str; 3] = ["power", "armor", "crit"];

/// What a formula may use besides attributes and tags.
#[derive(Clone, Copy)]
pub struct Uses {
    pub rolls: bool,
    pub value: Option<&'static str>,
}

impl Uses {
    pub const REQUEST: Self = Self { rolls: true, value: Some("param.level") };
    pub const REQUIREMENT: Self = Self { rolls: false, ..Self::REQUEST };
    pub const STAGE: Self = Self { rolls: true, value: Some("hit.damage") };
    /// A follow-up of a trigger or a launch has no parameters of the request's.
    pub const FOLLOW_UP: Self = Self { rolls: true, value: None };
}

impl Batches<'_> {
    /// A number a little above `usual`, and now and then a constant.
    pub fn amount(&self, usual: f64, uses: Uses) -> Value {
        if self.dice.chance(15) {
            return usual.into();
        }
        let terms = self.dice.some(100, 3, || self.term(uses));
        format!("{usual:?} + ({}) * {:?}", terms.join(" + "), usual / 32.0).into()
    }

    /// A condition that holds for most of a run, but not for all of it.
    pub fn condition(&self, uses: Uses) -> String {
        match self.dice.below(5) {
            0 if uses.rolls => "chance(0.8)".to_owned(),
            1 | 2 if uses.rolls => format!("d20 + {} >= 8", self.attribute()),
            3 => format!("1 - {}", self.tag_test()),
            _ => format!("{} < 9", self.attribute()),
        }
    }

    fn term(&self, uses: Uses) -> String {
        match self.dice.below(10) {
            // The branches roll different numbers of dice.
            7 | 8 => {
                format!("if({}, {}, {})", self.condition(uses), self.leaf(uses), self.leaf(uses))
            }
            9 => {
                let values = Vec::from_iter(uses.value);
                let reach = Reach {
                    attributes: &STATS,
                    values: &values,
                    rolls: uses.rolls,
                    ..Reach::APPLICATION
                };
                match self.mixed.formula(2.0, reach) {
                    Magnitude::Formula(text) => format!("clamp({text}, -9, 40)"),
                    other => unreachable!("{other:?} is no formula"),
                }
            }
            _ => self.leaf(uses),
        }
    }

    fn leaf(&self, uses: Uses) -> String {
        match (self.dice.below(10), uses.value) {
            (0..3, _) if uses.rolls => {
                self.dice.pick(&["2d6", "d20", "random()", "roll(source.power / 3, 4)"]).to_owned()
            }
            (3 | 4, Some(value)) => value.to_owned(),
            (5 | 6, _) => format!("3 * {}", self.tag_test()),
            (7, _) if self.reads_pools => {
                format!(
                    "{} / 64",
                    self.dice.pick(&["target.health", "source.mana", "source.health"])
                )
            }
            _ => self.attribute(),
        }
    }

    fn party(&self) -> &'static str {
        self.dice.pick(&["source", "target"])
    }

    fn attribute(&self) -> String {
        format!("{}.{}", self.party(), self.dice.pick(&STATS))
    }

    fn tag_test(&self) -> String {
        format!("{}.has({})", self.party(), self.dice.pick(&self.tags.counted))
    }
}
