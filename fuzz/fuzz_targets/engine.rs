//! The engine against the model and the invariants, in several modes and across restores.

#![no_main]

use arbitrary::Unstructured;
use maniple_fuzz::{differential, generate};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let scenario = generate::scenario(&mut Unstructured::new(input));
    let seed = xxhash_rust::xxh3::xxh3_64(input);
    let verdict = differential::check(&scenario, seed).and_then(|()| match seed >> 62 {
        // Restores cost as much as all the rest.
        0 => differential::check_restores(&scenario, seed, 2),
        _ => Ok(()),
    });
    if let Err(failure) = verdict {
        let path = std::env::temp_dir().join("maniple-failure.toml");
        std::fs::write(&path, scenario.to_toml().unwrap()).unwrap();
        panic!("{failure}\nthe scenario is {}", path.display());
    }
});
