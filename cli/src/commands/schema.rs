use std::io::{self, Write};

use crate::failure::Failure;

pub fn run() -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{}", maniple::scenario::json_schema())?)
}
