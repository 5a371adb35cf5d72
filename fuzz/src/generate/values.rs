//! Numbers and durations.

use super::{Generator, Theme};
use crate::scenario::{ChangeOp, Duration, Magnitude};

/// The one parameter that magnitudes read.
pub const PARAMETER: &str = "level";

impl Generator<'_> {
    /// A finite number: usually one of `usual`, but sometimes huge or tiny if that is the mood.
    pub fn number(&self, usual: &[f64]) -> f64 {
        if self.mood.huge && self.dice.chance(12) {
            return self.dice.pick(&[
                3e38,
                -3e38,
                2e37,
                1e20,
                -1e20,
                16_777_217.0,
                1e-42,
                -0.0,
                1_048_576.0,
                1_048_570.0,
                -1_048_580.0,
                1e9,
            ]);
        }
        self.dice.pick(usual)
    }

    pub fn non_negative(&self, usual: &[f64]) -> f64 {
        self.number(usual).abs()
    }

    /// A number for a step, where it need not be finite.
    pub fn input(&self, usual: &[f64]) -> f64 {
        if self.slips(1) {
            return self.dice.pick(&[1e39, -1e39, f64::INFINITY, f64::NAN]);
        }
        self.number(usual)
    }

    pub fn fraction(&self) -> f64 {
        self.dice.pick(&[0.0, 0.25, 0.3, 0.5, 0.9, 1.0])
    }

    /// A roll or a bypass for a step, where it need not be in range.
    pub fn fraction_input(&self) -> Option<f64> {
        self.dice
            .maybe(50, || if self.slips(8) { self.input(&[1.5, -0.1]) } else { self.fraction() })
    }

    pub fn change_op(&self) -> Option<ChangeOp> {
        self.dice.maybe(50, || self.dice.pick(&[ChangeOp::Add, ChangeOp::Set, ChangeOp::Multiply]))
    }

    pub fn operands(op: Option<ChangeOp>) -> &'static [f64] {
        match op {
            Some(ChangeOp::Set) => &[50.0, 100.0, 1.0, 12.7, 300.0, 0.0],
            Some(ChangeOp::Multiply) => &[0.5, 1.1, 2.0, 1.0, 0.9, 0.7, -1.0, 0.0],
            _ => &[-1.0, 1.0, -0.1, 0.7, -3.3, 7.0, -12.0, 25.0, 0.0],
        }
    }

    pub fn magnitude(&self, usual: &[f64]) -> Magnitude {
        if !self.dice.chance(25) {
            return Magnitude::Constant(self.number(usual));
        }
        let of = match self.dice.pick(&["target", "source", "param"]) {
            "param" => format!("param.{}", self.refer(PARAMETER)),
            owner => format!("{owner}.{}", self.key_of(&self.scenario.attributes)),
        };
        Magnitude::Scaled {
            of,
            base: self.dice.maybe(60, || self.number(usual)),
            scale: self.dice.maybe(85, || self.number(&[0.1, -0.03, 0.01, 0.5])),
        }
    }

    fn written(&self, milliseconds: u32) -> Duration {
        if self.dice.chance(25) {
            Duration::Text(format!("{milliseconds}ms"))
        } else {
            Duration::Seconds(f64::from(milliseconds) / 1000.0)
        }
    }

    /// A duration above 0.
    pub fn span(&self) -> Duration {
        if self.mood.huge && self.dice.chance(8) {
            return Duration::Seconds(self.dice.pick(&[86_400.0, 1e6, 1e-9]));
        }
        self.written(self.dice.pick(&[500, 200, 100, 300, 1000, 50, 750, 2000]))
    }

    /// A cooldown or a cast time, which may be 0.
    pub fn wait(&self) -> Duration {
        if self.dice.chance(10) { self.written(0) } else { self.span() }
    }

    pub fn period(&self) -> Duration {
        if self.mood.fine_periods && self.dice.chance(50) {
            return Duration::Seconds(self.dice.pick(&[0.000_5, 0.000_137, 1e-6, 1e-9]));
        }
        if self.dice.chance(15) {
            return Duration::Seconds(self.dice.pick(&[1.0 / 3.0, 1.0 / 7.0, 0.070_1]));
        }
        self.written(self.dice.pick(&[250, 100, 200, 500, 130, 1000]))
    }

    pub fn delta(&self) -> Duration {
        if self.mood.huge && self.dice.chance(15) {
            return Duration::Seconds(self.dice.pick(&[3_600.0, 1e6]));
        }
        if self.dice.chance(15) {
            return Duration::Seconds(self.dice.pick(&[0.0, 0.0, 1e-9, 0.000_4]));
        }
        let long = if self.mood.theme == Theme::Pulses { 125 } else { 2000 };
        self.written(self.dice.pick(&[100, 250, 50, 200, 33, 500, long]))
    }
}
