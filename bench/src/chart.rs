//! Comparisons as an SVG bar chart: a panel for each, with a bar for each implementation's time.

use std::fmt;

use crate::harness::Comparison;
use crate::implementation::Implementation;

const PANEL_WIDTH: usize = 420;
const LABEL_WIDTH: usize = 92;
const LONGEST_BAR: f64 = 250.0;
const ROW_HEIGHT: usize = 19;
const COLUMNS: usize = 2;
const MARGIN: usize = 16;

/// Displays as an SVG document. Each panel has its own linear scale, so shorter is faster.
pub struct Chart<'a>(pub &'a [Comparison]);

/// A heading, the bars, and a gap.
fn height(panels: &[Comparison]) -> usize {
    let bars = panels.iter().map(|comparison| comparison.implementations().count()).max();
    (bars.unwrap_or(0) + 2) * ROW_HEIGHT
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, svg: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = 2 * MARGIN + COLUMNS.min(self.0.len()) * PANEL_WIDTH;
        let total = MARGIN + self.0.chunks(COLUMNS).map(height).sum::<usize>();
        writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{total}" viewBox="0 0 {width} {total}" role="img" font-family="sans-serif" font-size="12">"#
        )?;
        writeln!(svg, "<title>Nanoseconds for one operation. Shorter is faster.</title>")?;
        // A background of its own keeps the text readable on a dark page.
        writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        let mut top = MARGIN;
        for panels in self.0.chunks(COLUMNS) {
            for (column, comparison) in panels.iter().enumerate() {
                writeln!(
                    svg,
                    r#"<g transform="translate({} {top})">"#,
                    MARGIN + column * PANEL_WIDTH
                )?;
                panel(svg, comparison)?;
                writeln!(svg, "</g>")?;
            }
            top += height(panels);
        }
        writeln!(svg, "</svg>")
    }
}

fn panel(svg: &mut fmt::Formatter<'_>, comparison: &Comparison) -> fmt::Result {
    let Comparison { workload, threads, .. } = *comparison;
    writeln!(
        svg,
        r#"<text y="12"><tspan font-weight="bold">{workload}</tspan>, {threads} thread{}: ns per {}</text>"#,
        if threads == 1 { "" } else { "s" },
        workload.operation()
    )?;
    let times = || {
        comparison.implementations().filter_map(|name| Some((name, comparison.ns_per_op(name)?)))
    };
    let slowest = times().map(|(_, time)| time).fold(f64::MIN_POSITIVE, f64::max);
    for (row, (name, time)) in times().enumerate() {
        let top = (row + 1) * ROW_HEIGHT;
        let baseline = top + 12;
        let length = (time / slowest * LONGEST_BAR).max(1.0);
        let color = match name {
            Implementation::Maniple => "#c2410c",
            Implementation::Floor => "#cbd5e1",
            _ => "#64748b",
        };
        writeln!(
            svg,
            r#"<text x="{}" y="{baseline}" text-anchor="end">{name}</text>"#,
            LABEL_WIDTH - 8
        )?;
        writeln!(
            svg,
            r#"<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1}" height="15" fill="{color}"/>"#
        )?;
        let decimals = usize::from(time < 100.0);
        let end = LABEL_WIDTH as f64 + length + 6.0;
        writeln!(svg, r#"<text x="{end:.1}" y="{baseline}">{time:.decimals$}</text>"#)?;
    }
    Ok(())
}
