//! How a story prints a number.

/// At most three decimals.
pub(super) fn number(value: f32) -> String {
    format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
