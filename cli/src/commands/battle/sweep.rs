use super::source::number;

const MOST_STEPS: f64 = 1000.0;

/// One key of a battle file, and the values to try for it.
#[derive(Clone, Debug)]
pub(super) struct Sweep {
    pub key: String,
    pub values: Vec<f64>,
}

impl Sweep {
    /// Reads `KEY=FROM..TO:STEP`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let parts = || {
            let (key, range) = text.rsplit_once('=')?;
            let (from, rest) = range.split_once("..")?;
            let (to, step) =
                rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
            let (from, to) = (number(from)?, number(to)?);
            Some((
                key.trim().to_owned(),
                from,
                to,
                step.map_or(Some(usual_step(from, to)), number)?,
            ))
        };
        let (key, from, to, step) =
            parts().ok_or("expected KEY=FROM..TO:STEP, such as rate=10..50:20")?;
        let steps = ((to - from) / step + 1e-9).floor();
        if !(from < to && step > 0.0 && steps <= MOST_STEPS) {
            return Err(format!("the range must rise, in at most {MOST_STEPS} steps above 0"));
        }
        // Twelve digits make three steps of 0.1 come to 0.3.
        let rounded = |value: f64| format!("{value:.11e}").parse().unwrap_or(value);
        let values = (0..=steps as u32).map(|taken| rounded(from + step * f64::from(taken)));
        Ok(Self { key, values: values.collect() })
    }
}

/// A tenth of the range. Between whole numbers it is whole, as a count must be, but 0..1 is a share.
fn usual_step(from: f64, to: f64) -> f64 {
    let is_whole = from.fract() == 0.0 && to.fract() == 0.0 && to - from > 1.0;
    let tenth = (to - from) / 10.0;
    if is_whole { tenth.ceil() } else { tenth }
}
