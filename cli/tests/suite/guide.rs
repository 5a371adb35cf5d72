//! Runs the commands of the designers' pages, and holds them to what they show and claim.

use serde_json::Value;

use crate::battles::json;
use crate::support::{Ended, Folder};

const GUIDE: &str = include_str!("../../../docs/balancing/balance.md");
const QUESTIONS: &str = include_str!("../../../docs/balancing/questions.md");
const ROSTERS: &str = include_str!("../../../docs/balancing/rosters.md");
const SCENARIOS: &str = include_str!("../../../docs/balancing/scenarios.md");
const STUDIES: &str = include_str!("../../../docs/balancing/studies.md");
const BATTLE: &str = include_str!("../../../examples/balance/battle.toml");

fn example(test: &str) -> Folder {
    let workbook = include_bytes!("../../../examples/balance/units.xlsx");
    Folder::new(test).with("battle.toml", BATTLE).with("units.xlsx", workbook)
}

fn blocks(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs `command`, which must print these lines among others.
fn run_as_shown(folder: &Folder, command: &str, shown: &str) -> Ended {
    let ended = folder.run(command.trim_start_matches("$ ").strip_prefix("maniple ").unwrap());
    let mut printed = ended.stdout.lines();
    for line in shown.lines().filter(|line| !line.is_empty()) {
        assert!(
            printed.any(|own| own == line),
            "{line}\n\n{command}\n{}{}",
            ended.stdout,
            ended.stderr
        );
    }
    ended
}

#[test]
fn the_examples_of_the_other_pages_run_as_shown() {
    let first = |page, language| blocks(page, language).next().unwrap();
    let folder = example("guide-pages").with("thorns.toml", first(SCENARIOS, "toml"));
    let (sweep, shown) = first(QUESTIONS, "console").split_once('\n').unwrap();
    run_as_shown(&folder, sweep, shown);
    run_as_shown(&folder, "maniple battle . --runs 20", first(STUDIES, "text"));
    run_as_shown(&folder, first(SCENARIOS, "sh"), first(SCENARIOS, "json"));

    let folder =
        folder.with("units.csv", first(ROSTERS, "csv")).with("battle.toml", first(ROSTERS, "toml"));
    assert_eq!(folder.run("check . --strict").status, 0);
    let armies = &json(&folder, "battle . --runs 2")["results"]["armies"];
    assert_eq!([&armies[0]["units"], &armies[1]["units"]], [12 + 10, 40]);
}

#[test]
fn each_command_of_the_guide_prints_the_lines_that_it_shows() {
    let (folder, mut statuses) = (example("guide"), Vec::new());
    for block in blocks(GUIDE, "console") {
        let (command, shown) = block.split_once('\n').unwrap();
        let ended = run_as_shown(&folder, command, shown);
        assert!(!ended.stderr.contains("warning"), "{}", ended.stderr);
        statuses.push((ended.status, command.contains("--gate"), command.contains("--set")));
    }
    // Only the gate after the bad edit fails.
    statuses.retain(|&(status, is_gate, _)| status != 0 || is_gate);
    assert_eq!(statuses, [(0, true, false), (1, true, true)]);
    assert!(blocks(GUIDE, "text").all(|block| BATTLE.contains(block)));
}

#[test]
fn on_other_seeds_the_units_still_counter_each_other_and_the_fair_cost_is_fair() {
    let folder = example("guide-claims");
    let matrix =
        json(&folder, "battle . --matrix --budget 1400 --runs 12 --seed 5")["results"].take();
    let name =
        |kind: &Value| matrix["ranking"][kind.as_u64().unwrap() as usize]["name"].as_str().unwrap();
    let beats = |winner: &str, loser: &str| {
        matrix["matchups"].as_array().unwrap().iter().any(|pair| {
            let names = [name(&pair["first"]), name(&pair["second"])];
            names.contains(&loser) && !pair["winner"].is_null() && name(&pair["winner"]) == winner
        })
    };
    assert!(beats("Pikeman", "Knight") && beats("Knight", "Archer") && beats("Archer", "Pikeman"));
    assert!(beats("Skirmisher", "Archer") && beats("Pikeman", "Skirmisher"));

    let interval = GUIDE.split_once("(95% interval ").unwrap().1.split_once(')').unwrap().0;
    let (low, high) = interval.split_once(" to ").unwrap();
    let knights_win = |cost: &str| {
        let duel = format!("--duel Knight Pikeman --budget 1400 --set Knight.Cost={cost}");
        let found = json(&folder, &format!("battle . {duel} --runs 40 --seed 5"));
        found["results"]["armies"][0]["wins"]["rate"].as_f64().unwrap() > 0.5
    };
    assert!(knights_win(low) && !knights_win(high));
}
