//! Tells a row of another army from a row whose army is misspelt.

use super::cell::Cell;
use super::error::RosterError;
use super::sheet::key;

pub(super) enum Allegiance {
    /// Its index among the battle's armies.
    Army(usize),
    /// One of the roster's `other_armies`.
    Listed,
    Unknown,
}

pub(super) fn allegiance(
    cell: Cell,
    armies: &[&str],
    others: &[String],
) -> Result<Allegiance, RosterError> {
    let name = cell.words()?;
    let (lower, typed) = (name.to_lowercase(), key(&name));
    if name.is_empty() {
        return Err(cell.error("is empty"));
    }
    let exact = armies.iter().position(|army| army.to_lowercase() == lower);
    if let Some(army) = exact.or_else(|| armies.iter().position(|army| key(army) == typed)) {
        return Ok(Allegiance::Army(army));
    }
    if others.iter().any(|other| key(other) == typed) {
        return Ok(Allegiance::Listed);
    }
    let Some(close) = armies.iter().find(|army| is_near_miss(&name, army)) else {
        return Ok(Allegiance::Unknown);
    };
    let problem = format!(
        "unknown army `{name}`; did you mean `{close}`? If not, list it in the roster's `other_armies`"
    );
    Err(RosterError::in_column(cell.place, cell.column, problem))
}

/// One slip of the hand, or two in a long name. `Team 3` is no slip for `Team 1`.
fn is_near_miss(name: &str, army: &str) -> bool {
    let stem = |name: &str| {
        let name = name.trim_end_matches(|sign: char| sign.is_ascii_digit());
        let is_letter = |(_, last): &(&str, &str)| last.chars().count() == 1;
        let words = name.rsplit_once([' ', '_', '-']).or(Some(("", name)));
        key(words.filter(is_letter).map_or(name, |(stem, _)| stem))
    };
    let (typed, known) = (key(name), key(army));
    let (typed_stem, known_stem) = (stem(name), stem(army));
    let is_series = typed_stem == known_stem && typed_stem != typed && known_stem != known;
    let slips = if known.chars().count() < 7 { 1 } else { 2 };
    let is_close = || {
        typed.len().abs_diff(known.len()) <= 4 * slips
            && strsim::osa_distance(&typed, &known) <= slips
    };
    !is_series && is_close()
}

#[cfg(test)]
mod tests {
    use super::is_near_miss;

    #[test]
    fn a_slip_is_a_near_miss_and_another_army_is_not() {
        let slips = [
            ("Rde", "Red"),
            ("Orc", "Orcs"),
            ("Night-Elfs", "Night Elves"),
            ("Bizantine", "Byzantines"),
            ("Legion.", "Legion"),
            ("Taem 1", "Team 1"),
        ];
        let others = [
            ("Persians", "Russians"),
            ("Dark Elves", "High Elves"),
            ("Team 3", "Team 1"),
            ("Army C", "Army A"),
            ("C", "A"),
            ("Turks", "Franks"),
        ];
        for (pairs, expected) in [(slips, true), (others, false)] {
            for (name, army) in pairs {
                assert_eq!(is_near_miss(name, army), expected, "{name}");
            }
        }
    }
}
