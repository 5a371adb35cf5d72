//! A change to one value of a battle, as `--set` writes it.

use std::cell::OnceCell;
use std::fmt;
use std::str::FromStr;

use maniple_core::Span;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

/// A key and what to do to its value. It is read from text:
///
/// | Text | Does |
/// | --- | --- |
/// | `Brute.Health=120`, `Brute.Damage=2d6` | Replaces a number or text |
/// | `Brute.Flies=true`, `=False` | Sets a flag, or makes a number 1 or 0 |
/// | `Brute.Health+=10`, `-=10` | Adds or takes off. On dice, it changes the bonus |
/// | `Brute.Health+=10%`, `-=10%` | Adds or takes off that share. A count is rounded |
/// | `abilities.sunder.cooldown+=500ms` | Lengthens a time |
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) key: String,
    pub(crate) value: Replacement,
}

/// What takes the place of a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Replacement {
    Number(f64),
    Text(String),
    Relative(f64, Unit),
    /// A whole number with more digits than an `f64` holds, such as a seed.
    Long(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unit {
    Plain,
    Percent,
    Seconds,
}

/// Why text is no [`Setting`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

impl Setting {
    /// A setting that puts `value` at `key`.
    pub fn new(key: impl Into<String>, value: f64) -> Self {
        Self { key: key.into(), value: Replacement::Number(value) }
    }

    /// Whether its result follows from the value that it finds.
    #[doc(hidden)]
    pub fn is_relative(&self) -> bool {
        matches!(self.value, Replacement::Relative(..))
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The length of a time such as `4s`.
pub(super) fn seconds(text: &str) -> Option<f64> {
    match Span::deserialize(StrDeserializer::<Error>::new(text)) {
        Ok(Span::Fixed(time)) => Some(time.as_secs_f64()),
        _ => None,
    }
}

fn amount(text: &str) -> Option<(f64, Unit)> {
    let percent = || Some((number(text.strip_suffix('%')?)?, Unit::Percent));
    let time = || Some((seconds(text)?, Unit::Seconds));
    number(text).map(|plain| (plain, Unit::Plain)).or_else(percent).or_else(time)
}

impl FromStr for Setting {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        // A name can hold `=`, and a formula `>=`, so the cut is at the last `=` that compares nothing.
        let mut cuts =
            text.rmatch_indices('=').map(|(place, _)| (&text[..place], &text[place + 1..]));
        let cut = cuts.find(|(key, value)| {
            !key.ends_with(['<', '>', '!', '='])
                && !value.starts_with('=')
                && !key.trim().is_empty()
                && !value.trim().is_empty()
        });
        let refuse = |reason: String| Err(SettingError(reason));
        let Some((key, value)) = cut else {
            return refuse(
                "expected a key, `=` and a value, such as Brute.Health=120.5".to_owned(),
            );
        };
        let sign = [('+', 1.0), ('-', -1.0)].into_iter().find(|&(sign, _)| key.ends_with(sign));
        let (key, value) = (key[..key.len() - usize::from(sign.is_some())].trim(), value.trim());
        let value = match (sign, value.strip_prefix('+').filter(|rest| amount(rest).is_some())) {
            (Some((_, sign)), _) => match amount(value) {
                Some((amount, unit)) => Replacement::Relative(sign * amount, unit),
                None => {
                    return refuse(format!(
                        "expected a number, a share such as 10% or a time, and not `{value}`"
                    ));
                }
            },
            (None, Some(rest)) => {
                return refuse(format!(
                    "to add {rest}, write {key}+={rest}, and to take it off, {key}-={rest}; to set it, leave out the `+`"
                ));
            }
            (None, None) => match (value.parse(), number(value)) {
                (Ok(long), _) if long > 1 << f64::MANTISSA_DIGITS => Replacement::Long(long),
                (_, Some(number)) => Replacement::Number(number),
                (_, None) => Replacement::Text(value.to_owned()),
            },
        };
        Ok(Self { key: key.to_owned(), value })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A space keeps the last sign of a name out of the operator.
        let (key, space) = (&self.key, if self.key.ends_with(['+', '-']) { " " } else { "" });
        match self.value {
            Replacement::Number(number) => write!(formatter, "{key}{space}={number}"),
            Replacement::Long(number) => write!(formatter, "{key}{space}={number}"),
            Replacement::Text(ref text) => write!(formatter, "{key}{space}={text}"),
            Replacement::Relative(amount, unit) => {
                let sign = if amount < 0.0 { '-' } else { '+' };
                let unit = ["", "%", "s"][unit as usize];
                write!(formatter, "{key}{sign}={}{unit}", amount.abs())
            }
        }
    }
}

/// A setting, as one reading of a file applies it.
pub(crate) struct Edit<'a> {
    pub setting: &'a Setting,
    /// The value that it first found, in words.
    pub found: OnceCell<String>,
}

impl Edit<'_> {
    pub(crate) fn note(&self, found: impl fmt::Debug) {
        self.found.get_or_init(|| format!("{found:?}"));
    }

    /// What the setting says, if that is `true` or `false` in any case.
    pub(crate) fn flag(&self) -> Option<bool> {
        let Replacement::Text(text) = &self.setting.value else { return None };
        text.to_ascii_lowercase().parse().ok()
    }

    /// The number that takes the place of `old`, which may be missing.
    pub(crate) fn number(&self, old: Option<f64>) -> Result<f64, String> {
        self.note(old);
        match (&self.setting.value, old) {
            (Replacement::Number(number), _) => Ok(*number),
            (Replacement::Long(number), _) => Ok(*number as f64),
            (Replacement::Text(text), _) => {
                self.flag().map(f64::from).ok_or_else(|| format!("`{text}` is not a number"))
            }
            (Replacement::Relative(_, Unit::Seconds), _) => Err("it is not a time".to_owned()),
            (Replacement::Relative(..), None) => Err("it has no number to start from".to_owned()),
            (&Replacement::Relative(amount, unit), Some(old)) => Ok(shifted(old, amount, unit)),
        }
    }

    /// As [`number`](Self::number), for a count, of which a share is rounded.
    pub(crate) fn count(&self, old: Option<f64>) -> Result<f64, String> {
        let is_share = matches!(self.setting.value, Replacement::Relative(_, Unit::Percent));
        self.number(old).map(|count| if is_share { count.round() } else { count })
    }
}

/// Twelve digits make a tenth more than 100 come to 110.
pub(super) fn shifted(old: f64, amount: f64, unit: Unit) -> f64 {
    let new = old + if unit == Unit::Percent { old * amount / 100.0 } else { amount };
    format!("{new:.11e}").parse().unwrap_or(new)
}
