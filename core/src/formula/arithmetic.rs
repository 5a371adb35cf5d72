//! The operations of a formula that need nothing but numbers.

use super::blend;
use super::{max, min, unsigned_zero};
use crate::TableDefinition;

const LARGEST_EXPONENT: i32 = 1024;

/// An operation that is cheap enough to run on every lane, wanted or not.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
    Clamp,
    Abs,
    Floor,
    Ceil,
    Sqrt,
    /// The second operand where the first is above 0, and the third elsewhere.
    Select,
}

impl Arithmetic {
    /// Replaces each lane of the first operand with the result.
    // It must be inlined to be compiled for the caller's vector instructions.
    #[inline(always)]
    pub fn apply<const LANES: usize>(self, [first, second, third]: &mut [[f32; LANES]; 3]) {
        macro_rules! each_lane {
            (|$a:pat_param, $b:pat_param, $c:pat_param| $result:expr) => {
                for lane in 0..LANES {
                    let ($a, $b, $c) = (first[lane], second[lane], third[lane]);
                    first[lane] = unsigned_zero($result);
                }
            };
        }
        match self {
            Self::Add => each_lane!(|left, right, _| left + right),
            Self::Subtract => each_lane!(|left, right, _| left - right),
            Self::Multiply => each_lane!(|left, right, _| left * right),
            Self::Divide => each_lane!(|left, right, _| left / right),
            Self::Less => each_lane!(|left, right, _| (left < right).into()),
            Self::AtMost => each_lane!(|left, right, _| (left <= right).into()),
            Self::Greater => each_lane!(|left, right, _| (left > right).into()),
            Self::AtLeast => each_lane!(|left, right, _| (left >= right).into()),
            Self::Equal => each_lane!(|left, right, _| (left == right).into()),
            Self::Unequal => each_lane!(|left, right, _| (left != right).into()),
            Self::Min => each_lane!(|left, right, _| min(left, right)),
            Self::Max => each_lane!(|left, right, _| max(left, right)),
            Self::Clamp => each_lane!(|value, low, high| max(low, min(high, value))),
            Self::Abs => each_lane!(|value, _, _| value.abs()),
            Self::Floor => each_lane!(|value, _, _| value.floor()),
            Self::Ceil => each_lane!(|value, _, _| value.ceil()),
            Self::Sqrt => each_lane!(|value, _, _| value.sqrt()),
            Self::Select => each_lane!(|test, yes, no| f32::from_bits(blend(
                test > 0.0,
                [yes, no].map(f32::to_bits)
            ))),
        }
    }

    /// How many operands it takes.
    pub(crate) fn operands(self) -> usize {
        match self {
            Self::Abs | Self::Floor | Self::Ceil | Self::Sqrt => 1,
            Self::Clamp | Self::Select => 3,
            _ => 2,
        }
    }

    /// Whether finite operands can give a result that is not.
    pub(crate) fn can_overflow(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Sqrt)
    }

    /// A bound on the size of the result, from bounds on the operands. It is infinite if the result
    /// could be no number.
    pub(crate) fn bound(self, [first, second, third]: [f64; 3]) -> f64 {
        use Arithmetic::*;
        match self {
            Add | Subtract => first + second,
            Multiply => first * second,
            Divide | Sqrt => f64::INFINITY,
            Less | AtMost | Greater | AtLeast | Equal | Unequal => 1.0,
            Min | Max | Clamp | Abs | Select => first.max(second).max(third),
            Floor | Ceil => first + 1.0,
        }
    }
}

/// `base` to a whole power, by plain multiplication, because `powf` and `powi` differ between platforms.
pub fn power(base: f32, exponent: f32) -> f32 {
    let exponent = (exponent as i32).clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
    let product = (0..exponent.abs()).fold(1.0_f32, |product, _| product * base);
    if exponent < 0 && product.is_finite() { 1.0 / product } else { product }
}

/// The entry of `table` at `x`, and at `y` if it has rows.
pub fn look_up(table: &TableDefinition, x: f32, y: f32) -> f32 {
    fn entry<T>(entries: &[T], index: f32) -> Option<&T> {
        entries.get(index as usize).or(entries.last())
    }
    let entry = entry(&table.values, x).or_else(|| entry(entry(&table.rows, x)?, y));
    entry.copied().unwrap_or_else(|| {
        let (before, after) =
            table.points.split_at(table.points.partition_point(|point| point[0] <= x));
        match (before.last(), after.first()) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            (nearest, other) => nearest.or(other).map_or(0.0, |point| point[1]),
        }
    })
}
