//! Numbers as spreadsheets write them, in any locale.

use serde::Deserialize;

/// The character between the whole part and the fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

/// What a cell's text can mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Readings {
    with_point: Option<f64>,
    with_comma: Option<f64>,
}

impl Readings {
    pub(super) fn of(cell: &str) -> Self {
        // East Asian keyboards type the wide forms of ASCII.
        let narrow = |sign: char| match sign {
            '！'..='～' => char::from((u32::from(sign) - 0xfee0) as u8),
            _ => sign,
        };
        let cell: String = cell.chars().map(narrow).collect();
        Self { with_point: read(&cell, '.', ','), with_comma: read(&cell, ',', '.') }
    }

    /// The mark that the cell proves, by making sense with no other.
    pub(super) fn proves(self) -> Option<DecimalMark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// The cell's value. `mark` only settles a cell that has two, such as `1,250`.
    pub(super) fn value(self, mark: Option<DecimalMark>) -> Result<f64, Unreadable> {
        match (self.with_point, self.with_comma, mark) {
            (None, None, _) => Err(Unreadable::NotANumber),
            (Some(point), Some(comma), None) if point != comma => {
                Err(Unreadable::Either(point, comma))
            }
            (Some(_), Some(comma), Some(DecimalMark::Comma)) | (None, Some(comma), _) => Ok(comma),
            (Some(point), ..) => Ok(point),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unreadable {
    NotANumber,
    /// The values with a decimal point and with a decimal comma.
    Either(f64, f64),
}

/// A yes or a no, as people type it and as spreadsheets in the commonest languages save it.
pub(super) fn truth(cell: &str) -> Option<bool> {
    let cell = cell.to_lowercase();
    let is_any = |words: &str| words.split(' ').any(|word| word == cell);
    let yes = "true yes wahr vrai verdadero verdadeiro vero waar prawda истина";
    let no = "false no falsch faux falso onwaar fałsz ложь";
    [(yes, true), (no, false)].into_iter().find_map(|(words, value)| is_any(words).then_some(value))
}

fn read(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let (cell, divisor) = match cell.strip_suffix('%') {
        Some(percent) => (percent.trim_end(), 100.0),
        None => (cell, 1.0),
    };
    let (sign, cell) = match cell.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (digits, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let whole = ungrouped(whole, thousands).filter(|_| all_digits(fraction))?;
    let number: f64 = format!("{sign}{whole}.{fraction}e{exponent}").parse().ok()?;
    Some(number / divisor)
}

/// The digits of a whole number, whose separators must stand between groups of three.
fn ungrouped(whole: &str, thousands: char) -> Option<String> {
    let separators = [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    let groups: Vec<_> = whole.split(separators).collect();
    let grouped = match groups.as_slice() {
        [first, rest @ ..] if !rest.is_empty() => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| grouped && all_digits(digits))
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_with_one_meaning_needs_no_decimal_mark() {
        let table = [
            ("15", 15.0),
            ("15.5", 15.5),
            ("15,5", 15.5),
            ("0,125", 0.125),
            (".5", 0.5),
            ("+3", 3.0),
            ("１２．５", 12.5),
            ("\u{2212}2,5", -2.5),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("1\u{a0}234", 1234.0),
            ("1,5E+03", 1500.0),
            ("12,5 %", 0.125),
        ];
        for (cell, expected) in table {
            assert_eq!(Readings::of(cell).value(None), Ok(expected), "{cell}");
        }
    }

    #[test]
    fn a_cell_with_two_meanings_is_never_guessed() {
        let cell = Readings::of("1,250");
        assert_eq!(cell.value(None), Err(Unreadable::Either(1250.0, 1.25)));
        assert_eq!(cell.value(Some(DecimalMark::Point)), Ok(1250.0));
        assert_eq!(cell.value(Some(DecimalMark::Comma)), Ok(1.25));
    }

    #[test]
    fn text_is_not_a_number() {
        for cell in ["", "-", ".", "nan", "inf", "1/4", "2d6", "1,2,3", "12 5", "--1", "1e", "#N/A"]
        {
            assert_eq!(Readings::of(cell).value(None), Err(Unreadable::NotANumber), "{cell}");
        }
    }
}
