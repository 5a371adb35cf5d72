//! Formulas, as text, and the tables that they look up.

use super::{Generator, values::PARAMETER};
use crate::scenario::{Duration, Lookup, Magnitude, Name};

/// What a formula may use where it stands.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    /// `source`, `target` or both.
    pub parties: &'a [&'a str],
    pub attributes: &'a [&'a str],
    /// Whole names, such as `param.level` or `hit.damage`.
    pub values: &'a [&'a str],
    pub tags: bool,
    pub rolls: bool,
}

impl Reach<'_> {
    pub const APPLICATION: Self = Self {
        parties: &["target", "target", "source"],
        attributes: &["power", "health", "Armor", "crit", "team", "mana"],
        values: &[],
        tags: true,
        rolls: true,
    };
    pub const ACTIVATION: Self = Self {
        parties: &["source", "source", "source", "target"],
        values: &["param.level"],
        ..Self::APPLICATION
    };
    pub const REQUIREMENT: Self = Self { rolls: false, ..Self::ACTIVATION };
}

impl Generator<'_> {
    pub fn add_tables(&mut self) {
        let numbers =
            |count| (0..count).map(|_| self.number(&[1.0, 0.3, 2.5, 0.0, -1.0, 9.0])).collect();
        let width = self.dice.between(1, 4);
        let rows = self.dice.some(100, 3, || numbers(width));
        let xs = [-1.0, 0.3, 5.0, 12.0, 90.0].into_iter().skip(self.dice.below(5));
        // A curve is refused if the step between two points overflows.
        let points = xs.zip::<Vec<f64>>(numbers(5)).map(|(x, y)| [x, y.max(-1e37)]).collect();
        self.scenario.tables = [
            ("ranks".into(), Lookup::Values(numbers(self.dice.between(1, 6)))),
            ("Grid".into(), Lookup::Rows(rows)),
            ("curve".into(), Lookup::Points(points)),
        ]
        .into();
    }

    /// A formula whose value is often near `usual`.
    pub fn formula(&self, usual: f64, reach: Reach) -> Magnitude {
        let inner = self.expression(self.dice.between(0, 3), reach);
        Magnitude::Formula(match self.dice.below(8) {
            0..4 => format!("{usual:?} + ({inner}) * {:?}", usual / 128.0),
            4..7 => format!("{usual:?} * clamp({inner}, 0.3, 1.7)"),
            // Alone, `1` or `2d6` is not plainly a formula where a duration may stand.
            _ => format!("0 + {inner}"),
        })
    }

    /// A `when` that holds more often than not.
    pub fn guard(&self, reach: Reach) -> Magnitude {
        let operand = || self.expression(self.dice.below(2), reach);
        Magnitude::Formula(match self.dice.below(5) {
            0 => operand(),
            1 if reach.rolls => "chance(0.7)".to_owned(),
            _ => format!(
                "{} {} {}",
                operand(),
                self.dice.pick(&[">=", "!=", "+ 4 >", "<="]),
                operand()
            ),
        })
    }

    /// Now and then turns a constant into a formula.
    pub fn vary(&self, magnitude: &mut Magnitude, reach: Reach) {
        if let Magnitude::Constant(usual) = *magnitude
            && self.mood.uses.formulas
            && self.dice.chance(40)
        {
            *magnitude = self.formula(usual, reach);
        }
    }

    pub fn vary_time(&self, time: &mut Duration, reach: Reach) {
        if !(self.mood.uses.formulas && self.dice.chance(30)) {
            return;
        }
        let seconds = time.nanoseconds().min(5_000_000_000) as f64 / 1e9;
        *time = Duration::Sampled(match self.dice.chance(15) {
            true => Magnitude::Scaled {
                of: format!("param.{PARAMETER}"),
                base: Some(seconds),
                scale: Some(0.05),
            },
            false => self.formula(seconds, reach),
        });
    }

    /// It has no comparison outside brackets, so it can be an operand of one.
    fn expression(&self, depth: usize, reach: Reach) -> String {
        let dice = self.dice;
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(reach) };
        let inner = || self.expression(dice.below(depth + 1), reach);
        let call = |names: &[&str], count| {
            let arguments: Vec<String> = (0..count).map(|_| inner()).collect();
            format!("{}({})", self.refer(dice.pick(names)), arguments.join(", "))
        };
        match dice.below(20) {
            0..5 => {
                format!("{}{}{}", inner(), dice.pick(&[" + ", " - ", " * ", "*", "-"]), inner())
            }
            5 => format!("{} / {}", inner(), dice.pick(&["3", "0.7", "-2"])),
            6 if self.mood.careless => format!("{} / {}", inner(), inner()),
            6 | 7 => format!("-({})", inner()),
            8 | 9 => format!(
                "({} {} {})",
                inner(),
                dice.pick(&["<", "<=", ">", ">=", "==", "!="]),
                inner()
            ),
            10 | 11 => call(&["min", "max", "Grid"], 2),
            12 | 13 => call(&["abs", "floor", "ceil", "ranks", "curve", "curve"], 1),
            14 | 15 => call(&["if", "if", "clamp"], 3),
            16 if self.slips(50) => call(&["sqrt"], 1),
            16 => format!("sqrt(abs({}))", inner()),
            17 if self.slips(50) => call(&["pow"], 2),
            17 => format!("pow({}, {})", dice.pick(&["0.94", "-1.01", "1"]), inner()),
            18 if reach.rolls => call(&["roll"], 2),
            19 if reach.rolls => call(&["chance"], 1),
            _ => call(&["curve"], 1),
        }
    }

    fn leaf(&self, reach: Reach) -> String {
        let dice = self.dice;
        let party = || self.refer(dice.pick(reach.parties));
        let attribute = || -> Name { self.refer(dice.pick(reach.attributes)) };
        match dice.below(12) {
            0..2 => dice.pick(&["1", "2", "0.5", "0", "7.25", "-3", "1e-1"]).to_owned(),
            2..5 if !reach.values.is_empty() => self.refer(dice.pick(reach.values)).into(),
            5 if reach.tags => format!("{}.has({})", party(), self.busy_tag()),
            6..9 if reach.rolls => self.refer(dice.pick(&["2d6", "d20", "random()", "1d3"])).into(),
            9 => format!("{}.'{}'", party(), attribute()),
            _ => format!("{}.{}", party(), attribute()),
        }
    }
}
