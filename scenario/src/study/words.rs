//! Figures and names as headlines give them.

use std::fmt::Display;

/// A share as a percentage with at least `decimals` decimals, and as many more as it takes not to
/// show a part as 0% or 100%.
pub fn percent(share: f64, decimals: usize) -> String {
    let (size, sign) = (share.abs() * 100.0, if share < -1e-9 { "-" } else { "" });
    let is_end = |figure: f64| figure.min((figure - 100.0).abs()) < 1e-7;
    // A half goes up, as it does in a report.
    let mut texts = (decimals..8).map(|decimals| format!("{:.decimals$}", size + 1e-9));
    let text = texts.find(|text| is_end(size) || !text.parse().is_ok_and(is_end));
    format!("{sign}{}%", text.unwrap_or_else(|| size.to_string()))
}

/// A margin: a whole percentage, with its sign.
pub(super) fn signed(share: f64) -> String {
    if share > 1e-9 { format!("+{}", percent(share, 0)) } else { percent(share, 0) }
}

/// `1 run`, or `10,000 runs`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{} {noun}{}", Vec::from_iter(groups).join(","), if count == 1 { "" } else { "s" })
}

/// `A`, `A and B`, `A, B and C`, or `A, B, C and 4 others`.
pub(super) fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > 4 {
        let others = counted(names.len() as u64 - 3, "other");
        names.splice(3.., [others]);
    }
    joined(names)
}

/// As [`list`], with all of them.
pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    let names = Vec::from_iter(parts);
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_all_is_not_a_hundred_percent_and_nearly_none_is_not_zero() {
        let shown = [0.9996, 0.0004, 1.0, 0.0, 0.994, -0.001].map(|share| percent(share, 0));
        assert_eq!(shown, ["99.96%", "0.04%", "100%", "0%", "99%", "-0.1%"]);
        assert_eq!([percent(0.9996, 1), percent(1.0, 1)], ["99.96%", "100.0%"]);
    }

    #[test]
    fn a_half_is_rounded_away_from_zero() {
        assert_eq!([0.125, -0.125, 0.575].map(|share| percent(share, 0)), ["13%", "-13%", "58%"]);
    }
}
