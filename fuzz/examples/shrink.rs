//! Checks a range of seeds, and prints a small scenario for each of the first that fail.
//!
//! `cargo run --profile fuzz -p maniple-fuzz --example shrink -- FIRST COUNT [FAILURES]`

use std::{env, error::Error, panic};

use maniple_fuzz::differential::{self, Failure};
use maniple_fuzz::{generate, model, scenario::Scenario};
use toml::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<u64> = env::args().skip(1).map(|it| it.parse()).collect::<Result<_, _>>()?;
    let [first, count, ref most @ ..] = numbers[..] else {
        return Err("give the first seed and a count".into());
    };
    panic::set_hook(Box::new(|_| {}));
    let failing = (first..first + count)
        .filter_map(|seed| Some((seed, failure(&generate::from_seed(seed), seed)?)));
    let mut failures = 0;
    for (seed, (kind, message)) in failing.take(most.first().map_or(1, |&most| most as usize)) {
        eprintln!("shrinking seed {seed}: {message}");
        let check = |document: &Value| failure(&document.clone().try_into().ok()?, seed);
        let mut document: Value = toml::from_str(&generate::from_seed(seed).to_toml()?)?;
        while shrink(&mut document, &|smaller| check(smaller).is_some_and(|it| it.0 == kind)) {}
        println!("# seed {seed}: {}", check(&document).unwrap_or_default().1);
        document
            .as_table()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| println!("{key} = {value}"));
        failures += 1;
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} seeds fail").into()) }
}

/// What kind of failure it is, which shrinking must keep, and its message.
fn failure(scenario: &Scenario, seed: u64) -> Option<(String, String)> {
    let verdict = panic::catch_unwind(|| {
        // Without some key, follow-ups may multiply.
        if differential::read(scenario).is_ok()
            && model::run_within(scenario, generate::MOST_FOLLOW_UPS).is_none()
        {
            return Ok(());
        }
        differential::check_all(scenario, seed)
    });
    match verdict {
        Ok(verdict) => verdict.err().map(|failure| match &failure {
            Failure::Refused(error) => (error.problem().to_string(), failure.to_string()),
            _ => (format!("{:?}", std::mem::discriminant(&failure)), failure.to_string()),
        }),
        Err(panic) => {
            let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
            let text = text.or(panic.downcast_ref().cloned()).unwrap_or_default();
            Some((text.clone(), format!("panic: {text}")))
        }
    }
}

/// Tries once to do without each key and item, the last first. Returns whether any could go.
fn shrink(document: &mut Value, still_fails: &dyn Fn(&Value) -> bool) -> bool {
    let (mut shrunk, mut paths) = (false, vec![Vec::new()]);
    while let Some(path) = paths.pop() {
        let mut smaller = document.clone();
        if remove(&mut smaller, &path) && still_fails(&smaller) {
            (*document, shrunk) = (smaller, true);
            continue;
        }
        let parts = match find(document, &path) {
            Value::Array(items) => items.len(),
            Value::Table(table) => table.len(),
            _ => 0,
        };
        paths.extend((0..parts).map(|place| [&path[..], &[place]].concat()));
    }
    shrunk
}

fn find<'a>(document: &'a mut Value, path: &[usize]) -> &'a mut Value {
    path.iter().fold(document, |value, &place| match value {
        Value::Table(table) => table.iter_mut().nth(place).expect("a place in the table").1,
        list => &mut list[place],
    })
}

fn remove(document: &mut Value, path: &[usize]) -> bool {
    let Some((&place, parent)) = path.split_last() else { return false };
    match find(document, parent) {
        Value::Array(items) => drop(items.remove(place)),
        Value::Table(table) => {
            drop(table.remove(&table.keys().nth(place).cloned().unwrap_or_default()))
        }
        _ => {}
    }
    true
}
