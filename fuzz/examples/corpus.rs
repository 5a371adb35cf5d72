//! Writes valid inputs for a fuzz target, or whole scenarios for `.ci/platforms`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use arbitrary::Unstructured;
use maniple_fuzz::{generate, readers};

const USAGE: &str = "usage: corpus client|engine|files|saves|scenes|server COUNT FOLDER";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [kind, count, folder] = &arguments[..] else { return Err(USAGE.into()) };
    fs::create_dir_all(folder)?;
    for seed in 0..count.parse()? {
        let bytes = match kind.as_str() {
            "client" => readers::packets::sample_for_client(seed),
            "server" => readers::packets::sample_for_server(seed),
            "engine" => bytes_read(seed),
            "files" => readers::files::sample(seed),
            "saves" => readers::saves::sample(seed),
            "scenes" => generate::from_seed(seed).without_calls().to_toml()?.into_bytes(),
            _ => return Err(USAGE.into()),
        };
        fs::write(Path::new(folder).join(format!("seed-{seed}")), bytes)?;
    }
    Ok(())
}

/// A mutation of a byte that the generator does not read is wasted.
fn bytes_read(seed: u64) -> Vec<u8> {
    let noise = generate::noise(seed);
    let mut unread = Unstructured::new(&noise);
    generate::scenario(&mut unread);
    noise[..noise.len() - unread.len()].to_vec()
}
