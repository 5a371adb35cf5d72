//! Runs a property on many seeds.

use std::fmt::Display;
use std::ops::Range;
use std::panic::{self, RefUnwindSafe};
use std::time::Instant;
use std::{env, fs};

use maniple_fuzz::generate::{self, Family};

/// `FUZZ_CASES` seeds from `FUZZ_SEED` on, or else `usual` seeds from 0.
pub fn range(usual: u64) -> Range<u64> {
    let first = setting("FUZZ_SEED").unwrap_or(0);
    first..first + setting("FUZZ_CASES").unwrap_or(usual)
}

/// Checks a [`range`] of seeds, or as many from its start as `FUZZ_FOR` seconds allow. It leaves the scenario
/// of the first that fails in a file.
pub fn for_each<E: Display>(usual: u64, check: impl Fn(u64) -> Result<(), E> + RefUnwindSafe) {
    let (seeds, seconds, start) = (range(usual), setting("FUZZ_FOR"), Instant::now());
    let seeds = (seeds.start..seconds.map_or(seeds.end, |_| u64::MAX)).filter(chosen());
    for (passed, seed) in seeds.enumerate() {
        if seconds.is_some_and(|most| start.elapsed().as_secs() >= most) {
            return println!("{passed} seeds have passed");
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

/// `FUZZ_ONLY` keeps the seeds of one family, or those with `calls`.
fn chosen() -> impl Fn(&u64) -> bool {
    let only = env::var("FUZZ_ONLY").unwrap_or_default();
    let is_family = |name: &str, seed| format!("{:?}", Family::of(seed)).eq_ignore_ascii_case(name);
    let is_chosen = move |&seed: &u64| match only.as_str() {
        "" => true,
        "calls" => generate::has_calls(seed),
        name => is_family(name, seed),
    };
    assert!((0..256).any(|seed| is_chosen(&seed)), "FUZZ_ONLY is neither a family nor `calls`");
    is_chosen
}

pub fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is `{text}`, not a whole number")))
}
