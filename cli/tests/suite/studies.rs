//! The options that fight more than once, and the files that they write.

use serde_json::{Value, json};

use crate::battles::json;
use crate::support::Folder;

pub const BATTLE: &str = r#"
    rate = 1
    attributes = { health = {}, weapon = {} }
    damage.blow.health = "health"
    [battle]
    armies = [
        { name = "Red", attack = { definition = "blow", amount = "weapon" }, units = [{ roster = "all" }] },
        { name = "Blue", attack = { definition = "blow", amount = "weapon" }, units = [{ roster = "all" }] },
    ]
    [battle.rosters.all]
    file = "units.csv"
    army_column = "Army"
    count_column = "Count"
    attributes = { health = "Hit Points", weapon = "Damage" }
"#;

/// The ox needs 5 turns, and the hen 4.
pub const UNITS: &str = "Name,Army,Count,Hit Points,Damage\nOx,Red,1,40,10\nHen,Blue,1,50,10\n";

pub fn farm(test: &str) -> Folder {
    Folder::new(test).with("battle.toml", BATTLE).with("units.csv", UNITS)
}

fn wins(study: &Value) -> Value {
    json!([0, 1].map(|army| &study["armies"][army]["wins"]["count"]))
}

#[test]
fn a_sweep_of_a_cell_finds_where_the_winner_changes() {
    let found = json(&farm("sweep"), "battle . --runs 3 --sweep ox.hit_points=40..60:10");
    let points = found["results"]["points"].as_array().unwrap().iter();
    let points = points.map(|point| json!([point["value"], wins(&point["study"])]));
    assert_eq!(Value::from_iter(points), json!([[40.0, [0, 3]], [50.0, [0, 0]], [60.0, [3, 0]]]));
}

#[test]
fn a_sweep_with_no_step_keeps_counts_whole_and_says_if_no_value_is_even() {
    let folder = farm("sweep-steps");
    let values = |range: &str| {
        let found = json(&folder, &format!("battle . --runs 1 --sweep {range}"));
        let points = found["results"]["points"].as_array().unwrap().iter();
        Vec::from_iter(points.map(|point| point["value"].as_f64().unwrap()))
    };
    assert_eq!(values("Ox.Count=1..4"), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(values("Ox.Damage=0..1")[..3], [0.0, 0.1, 0.2]);
    // Two oxen or more always win.
    let table = folder.run("battle . --runs 20 --sweep Ox.Count=2..4").stdout;
    assert!(table.contains("makes the wins even: Red leads at each; try lower values"), "{table}");
    assert_eq!(values("Ox.Count=1..12"), [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 12.0]);
}

#[test]
fn dice_and_formulas_are_set_as_if_the_files_had_them() {
    let folder = Folder::new("set-text");
    folder.run("init .");
    let (battle, roster) = (folder.read("battle.toml"), folder.read("roster.csv"));
    let edited =
        battle.replace("1d20 + source.attack >= 11", "d20>=5").replace("roster.csv", "b.csv");
    let folder = folder.with("b.toml", edited).with("b.csv", roster.replace("2d10+6", "3d4-1"));
    let results = |words| json(&folder, &format!("battle --scale 0.1 {words}"))["results"].take();
    let set = results(". --set Brute.Damage=3d4-1 --set effects.blow.when=d20>=5");
    assert_eq!(set, results("b.toml"));
    assert_ne!(set, results(". --set effects.blow.when=d20>=5"));
    assert!(folder.run("battle . --set Brute.Damage=2d").stderr.contains("`2d` is not dice"));
}

#[test]
fn a_roster_in_place_of_a_battle_gets_the_command_that_fights_it() {
    let folder = farm("roster-alone");
    for command in ["battle", "check", "explain"] {
        let ended = folder.run(&format!("{command} units.csv"));
        assert!(ended.status == 2 && ended.stderr.contains("--roster units.csv"), "{ended:?}");
    }
}

#[test]
fn a_mean_in_csv_shows_no_rounding_error() {
    // Each takes its turn in every tick, so the hen wins in 0.4 s.
    let turns =
        "--set rate=10 --set battle.armies.Red.turn=0.1 --set battle.armies.Blue.turn=100ms";
    let folder =
        farm("csv-mean").with("battle.toml", BATTLE.replace(" attack =", " turn = 1, attack ="));
    let sheet = folder.run(&format!("battle . --runs 1 --csv - {turns}")).stdout;
    assert!(sheet.contains("\"seconds\",0.4,0.4,0.4\n"), "{sheet}");
}

#[test]
fn a_change_is_a_value_a_roster_or_a_battle() {
    let folder = farm("after")
        .with("more.csv", UNITS.replace("Red,1", "Red,2"))
        .with("next.toml", BATTLE.replace("units.csv", "more.csv"));
    let results = ["Ox.Count=2", "more.csv", "next.toml"].map(|change| {
        json(&folder, &format!("battle . --runs 4 --after {change}"))["results"].take()
    });
    assert_eq!(
        [wins(&results[0]["before"]), wins(&results[0]["after"])],
        [json!([0, 4]), json!([4, 0])]
    );
    assert!(results.iter().all(|own| *own == results[0]));
}

#[test]
fn a_sweep_of_five_runs_calls_no_value_uneven() {
    // Two oxen or more always win, but five tosses of a coin agree one time in sixteen.
    let folder = farm("sweep-few");
    let is_uneven = |runs| {
        let table = folder.run(&format!("battle . --runs {runs} --sweep Ox.Count=2..4")).stdout;
        table.contains("No value of Ox.Count from 2 to 4 makes the wins even")
    };
    assert_eq!([4, 5, 6].map(is_uneven), [false, false, true]);
}

#[test]
fn a_bad_study_is_refused_before_it_fights_or_writes() {
    let folder = farm("bad-studies").with("more.csv", UNITS);
    for (options, expected) in [
        ("--csv units.csv", "--csv: cannot write units.csv: this command reads it"),
        ("--after more.csv --report ./more.csv", "this command reads it"),
        ("--csv out --report out", "--csv writes it too"),
        ("--report absent/page.html", "there is no such folder"),
        ("--report .", "it is a folder"),
        ("--set Ox.Helth=1", "`Hit Points`, `Damage`, `Count`"),
        ("--set armies.Red.name=Pink", "did you mean `battle.armies`?"),
        ("--set Henn.Count=1", "did you mean `Hen`?"),
        ("--sweep Ox.Count=1..2:0.5", "1.5 is not a count of units"),
        ("--side 3", "--side needs --duel or --matrix"),
        ("--after notes.txt", "a roster, or KEY=VALUE"),
        ("--set Ox.Count=2d6", "`2d6` is not a number"),
        ("--set Ox.Damage=1,5", "`1,5` is not a number"),
        ("--set templates.Ox.attributes.health=lots", "`lots` is not a number"),
        ("--set rate=fast", "rate"),
        ("--set rate=", "expected a key, `=` and a value"),
    ] {
        let ended = folder.run(&format!("battle . --runs 4000000000 {options}"));
        assert!(ended.status == 2 && ended.stderr.contains(expected), "{options}: {ended:?}");
    }
    assert_eq!([folder.read("units.csv"), folder.read("more.csv")], [UNITS; 2]);
}

#[test]
fn an_interrupted_run_leaves_the_old_files_and_no_others() {
    let script = "steps = [{ do = 'tick', count = 100000000 }]";
    let folder = farm("interrupted").with("long.toml", script);
    let (sheet, trace) = (r#""rank","name","score""#, r#"{"tick":0}"#);
    let folder = folder.with("sheet", sheet).with("trace", trace);
    for arguments in
        ["battle . --runs 4000000000 --csv sheet --report new", "run long.toml --trace trace"]
    {
        let mut child = folder.command(arguments).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
        assert!(child.try_wait().unwrap().is_none(), "{arguments}");
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(folder.names(), ["battle.toml", "long.toml", "sheet", "trace", "units.csv"]);
        assert_eq!([folder.read("sheet"), folder.read("trace")], [sheet, trace]);
    }
}
