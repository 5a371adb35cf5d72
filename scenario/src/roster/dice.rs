//! Dice as a cell holds them: `2d6+4`, `d20`, `1D8 - 1` or a plain `3`.

/// The most that the engine's `roll` takes. It would cut larger numbers without a word.
const MOST_DICE: u32 = 1024;
const MOST_SIDES: u32 = 1 << 24;

/// The endings of the parameters that hold what [`read`] gives.
pub(crate) const PARTS: [&str; 3] = ["_count", "_sides", "_bonus"];

/// The count, the sides and the bonus. A plain number is a bonus and no dice.
pub(crate) fn read(cell: &str) -> Option<[f32; 3]> {
    let cell = cell.replace(['\u{2212}', '\u{2013}'], "-");
    let Some((count, rest)) = cell.split_once(['d', 'D']) else {
        return Some([0.0, 1.0, cell.parse::<i32>().ok()? as f32]);
    };
    let whole = |text: &str| text.trim().parse::<u32>().ok();
    let (sides, bonus) = match (rest.split_once('+'), rest.split_once('-')) {
        (None, None) => (rest, 0.0),
        (Some((sides, bonus)), None) => (sides, whole(bonus)? as f32),
        (None, Some((sides, bonus))) => (sides, 0.0 - whole(bonus)? as f32),
        _ => return None,
    };
    let (count, sides) = (if count.is_empty() { 1 } else { whole(count)? }, whole(sides)?);
    (count <= MOST_DICE && (1..=MOST_SIDES).contains(&sides)).then_some([
        count as f32,
        sides as f32,
        bonus,
    ])
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn dice_are_a_count_sides_and_a_bonus() {
        let table = [
            ("2d6+4", [2.0, 6.0, 4.0]),
            ("2 D 6 + 4", [2.0, 6.0, 4.0]),
            ("d20", [1.0, 20.0, 0.0]),
            ("1d4\u{2212}1", [1.0, 4.0, -1.0]),
            ("3", [0.0, 1.0, 3.0]),
        ];
        for (cell, parts) in table {
            assert_eq!(read(cell), Some(parts), "{cell}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for cell in
            ["d", "2d", "2d0", "2d6+", "2d6+1d4", "2d6 4", "1025d6", "-1d6", "1d6+2-1", "1,5"]
        {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
