use serde_json::Value;

use crate::support::Folder;

const DUEL: &str = r#"
rate = 1
attributes.health = {}
damage.blow.health = "health"
templates.man.attributes.health = 100

[[battle.armies]]
name = "Red\u001b[2J"
attack = { definition = "blow", amount = 25 }
units = [{ template = "man", count = 1 }]

[[battle.armies]]
name = "Blue"
units = [{ template = "man", count = 1 }]
"#;

pub fn examples(test: &str) -> Folder {
    Folder::new(test)
        .with("ambush.toml", include_str!("../../../examples/battles/ambush.toml"))
        .with("border.toml", include_str!("../../../examples/battles/border.toml"))
        .with("border.csv", include_str!("../../../examples/battles/border.csv"))
        .with("beasts.csv", include_str!("../../../examples/battles/beasts.csv"))
        .with("srd.toml", include_str!("../../../examples/battles/srd.toml"))
}

pub fn json(folder: &Folder, arguments: &str) -> Value {
    let ended = folder.run(&format!("{arguments} --json"));
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""), "{arguments}");
    serde_json::from_str(&ended.stdout).unwrap()
}

#[test]
fn the_report_names_the_winner_the_phases_and_the_hash() {
    let folder = Folder::new("battle-report").with("duel.toml", DUEL);
    let report = json(&folder, "battle duel.toml");
    assert_eq!([&report["entities"], &report["ticks"], &report["results"]["hits"]], [2, 4, 4]);
    assert_eq!(report["results"]["ending"], "victory");
    assert_eq!(report["results"]["armies"][1]["survivors"], 0);
    assert_eq!(report["results"]["operations"]["damage"], 4);

    let ended = folder.run("battle duel.toml");
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""), "no progress in a pipe");
    let hash = report["state_hash"].as_str().unwrap();
    for part in ["Winner: Red\u{fffd}[2J after 4 ticks", "ability_requests", "hits a second", hash]
    {
        assert!(ended.stdout.contains(part), "{part} in {}", ended.stdout);
    }
    assert!(!ended.stdout.contains('\u{1b}'));
}

#[test]
fn results_follow_the_seed_and_not_the_threads() {
    let folder = examples("battle-threads");
    for command in ["demo --scale 0.001", "battle ambush.toml", "battle border.toml --scale 0.2"] {
        let results = |options| json(&folder, &format!("{command} {options}"))["results"].take();
        let one = results("--threads 1");
        assert_eq!(one["ending"], "victory");
        assert_eq!(results("--threads 2"), one);
        assert_ne!(results("--seed 2")["state_hash"], one["state_hash"]);
    }
}

#[test]
fn the_roster_option_replaces_the_files_roster() {
    let folder = examples("battle-roster");
    let report = json(&folder, "battle srd.toml --roster beasts.csv --scale 0.1");
    assert_eq!(report["entities"], 2 * 4 * 30);
}

#[test]
fn check_counts_the_armies_and_reads_the_roster() {
    let ended = examples("battle-check").run("check border.toml");
    assert_eq!(ended.status, 0);
    assert!(ended.stdout.contains("2 armies, 1512 units"), "{ended:?}");
}

#[test]
fn a_bad_file_or_call_exits_2_with_its_cause() {
    let folder =
        examples("battle-errors").with("typo.toml", DUEL.replace("= \"blow\"", "= \"blwo\""));
    let table = [
        ("battle typo.toml", "typo.toml:9: battle.armies.0.attack.definition"),
        ("check typo.toml", "did you mean `blow`?"),
        ("battle absent.toml", "absent.toml: cannot read the file"),
        ("battle srd.toml", "srd-monsters.csv: cannot read the file"),
        ("battle srd.toml --roster border.csv", "border.csv:1: row 1: there is no column"),
        ("battle ambush.toml --roster border.csv", "needs a battle with one roster"),
        ("demo --scale 1e12", "too many units in a battle"),
        ("demo --scale nan", "expected a number above 0"),
    ];
    for (arguments, expected) in table {
        let ended = folder.run(arguments);
        assert_eq!((ended.status, ended.stdout.as_str()), (2, ""), "{arguments}");
        assert!(ended.stderr.contains(expected), "{ended:?}");
    }
}
