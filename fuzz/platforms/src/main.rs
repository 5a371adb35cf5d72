//! Prints the digest of each file that is named.

use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    for path in env::args().skip(1) {
        let digest = maniple_platforms::digest(&fs::read_to_string(&path)?);
        println!("{} {path}", digest.map_err(|error| format!("{path}: {error}"))?);
    }
    Ok(())
}
