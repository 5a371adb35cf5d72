//! Runs a property on many seeds.

use std::fmt::Display;
use std::ops::Range;
use std::panic::{self, RefUnwindSafe};
use std::time::Instant;
use std::{env, fs};

use maniple_fuzz::generate;

/// `FUZZ_CASES` seeds from `FUZZ_SEED` on, or else `usual` seeds from 0.
pub fn range(usual: u64) -> Range<u64> {
    let first = setting("FUZZ_SEED").unwrap_or(0);
    first..first + setting("FUZZ_CASES").unwrap_or(usual)
}

/// Checks a [`range`] of seeds, or as many from its start as `FUZZ_FOR` seconds allow. It leaves the scenario
/// of the first that fails in a file.
pub fn for_each<E: Display>(usual: u64, check: impl Fn(u64) -> Result<(), E> + RefUnwindSafe) {
    let (seeds, seconds, start) = (range(usual), setting("FUZZ_FOR"), Instant::now());
    for seed in seeds.start..seconds.map_or(seeds.end, |_| u64::MAX) {
        if seconds.is_some_and(|most| start.elapsed().as_secs() >= most) {
            return println!("{} seeds have passed", seed - seeds.start);
        }
        let problem = match panic::catch_unwind(|| check(seed)) {
            Ok(Ok(())) => continue,
            Ok(Err(problem)) => problem.to_string(),
            Err(_) => "the panic above".to_owned(),
        };
        let path = format!("{}/seed-{seed}.toml", env!("CARGO_TARGET_TMPDIR"));
        fs::write(&path, generate::from_seed(seed).to_toml().unwrap()).unwrap();
        panic!("FUZZ_SEED={seed} fails: {problem}\nits scenario is {path}");
    }
}

pub fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is `{text}`, not a whole number")))
}
