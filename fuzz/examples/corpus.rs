//! Writes valid inputs for a fuzz target, or whole scenarios for `.ci/platforms`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use maniple_fuzz::{generate, readers};

const USAGE: &str = "usage: corpus engine|files|saves|scenes COUNT FOLDER";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [kind, count, folder] = &arguments[..] else { return Err(USAGE.into()) };
    fs::create_dir_all(folder)?;
    for seed in 0..count.parse()? {
        let bytes = match kind.as_str() {
            // Few scenarios read more, and a mutation of an unread byte is wasted.
            "engine" => generate::noise(seed)[..4096].to_vec(),
            "files" => readers::files::sample(seed),
            "saves" => readers::saves::sample(seed),
            "scenes" => generate::from_seed(seed).to_toml()?.into_bytes(),
            _ => return Err(USAGE.into()),
        };
        fs::write(Path::new(folder).join(format!("seed-{seed}")), bytes)?;
    }
    Ok(())
}
