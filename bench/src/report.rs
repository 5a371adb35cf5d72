//! A comparison as a line of JSON or as a table.

use std::fmt::Display;
use std::process::ExitCode;

use serde::Serialize;

use crate::harness::Comparison;
use crate::implementation::Implementation::{Bevy, Floor, Maniple};

#[derive(Serialize)]
struct Line {
    workload: String,
    threads: usize,
    ns_per_op: Option<f64>,
    vs_bevy: Option<f64>,
    vs_floor: Option<f64>,
    checksum: String,
}

/// Maniple's time, or that of the only implementation that ran, and its ratios to the others that ran.
pub fn json_line(comparison: &Comparison) -> serde_json::Result<String> {
    serde_json::to_string(&Line {
        workload: comparison.workload.to_string(),
        threads: comparison.threads,
        ns_per_op: comparison
            .implementations()
            .next()
            .and_then(|first| comparison.ns_per_op(first)),
        vs_bevy: comparison.ratio(Bevy, Maniple),
        vs_floor: comparison.ratio(Maniple, Floor),
        checksum: format!("{:016x}", comparison.checksum),
    })
}

/// A heading, then a row for each implementation with Maniple's standing against it.
pub fn table(comparison: &Comparison) -> String {
    let Comparison { workload, threads, checksum, .. } = *comparison;

    let plural = if threads == 1 { "" } else { "s" };
    let mut text = format!(
        "{workload}, {threads} thread{plural}, ns per {}, checksum {checksum:016x}\n",
        workload.operation()
    );
    for implementation in comparison.implementations() {
        let standing = match implementation {
            Maniple => None,
            Floor => comparison
                .ratio(Maniple, Floor)
                .map(|ratio| format!("maniple takes {ratio:.2}x as long")),
            peer => comparison
                .ratio(peer, Maniple)
                .map(|ratio| format!("maniple is {ratio:.2}x as fast")),
        };
        let ns_per_op = comparison.ns_per_op(implementation).unwrap_or(f64::NAN);
        let row =
            format!("  {implementation:<10} {ns_per_op:>11.1}  {}", standing.unwrap_or_default());
        text += row.trim_end();
        text.push('\n');
    }
    text
}

/// Ends a program, with the message of its error if it has one.
pub fn exit_code(result: Result<(), impl Display>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
