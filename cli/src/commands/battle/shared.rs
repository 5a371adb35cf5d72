//! The options that one fight and a study share.

use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct SharedOptions {
    /// The seed of every roll [default: the battle's own]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Also write one HTML page of charts, with a map of the battlefield
    #[arg(long, value_name = "PATH")]
    pub report: Option<PathBuf>,
}

impl SharedOptions {
    pub(super) fn point_to_report(&self, output: &mut impl Write) -> io::Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        writeln!(output, "Wrote {}. Open it in a browser.", path.display())
    }
}
