//! Relative changes, headers, solving and the gate, as the command gives them.

use serde_json::json;

use crate::battles::json;
use crate::studies::{BATTLE, UNITS, farm};
use crate::support::Folder;

#[test]
fn a_relative_change_gives_what_the_absolute_one_does() {
    let folder = Folder::new("relative");
    folder.run("init .");
    let results =
        |set: &str| json(&folder, &format!("battle . --scale 0.2 --set {set}"))["results"].take();
    for (relative, absolute) in [
        ("Brute.Health+=10", "Brute.Health=160"),
        ("Brute.Health-=10% --set Brute.Health-=5", "Brute.Health=130"),
        ("Brute.Count+=50%", "Brute.Count=17"),
        ("Brute.Damage+=2", "Brute.Damage=2d10+8"),
        // The cell is empty, and stands for the template's 2.
        ("Archer.Speed+=1", "Archer.Speed=3"),
        ("templates.Brute.attributes.armor+=1", "Brute.Armor=3"),
        ("damage.weapon.minimum+=200%", "damage.weapon.minimum=3"),
        ("abilities.sunder.cooldown-=2500ms", "abilities.sunder.cooldown=3.5"),
        ("abilities.sunder.cooldown-=50%", "abilities.sunder.cooldown=3s"),
    ] {
        assert_eq!(results(relative), results(absolute), "{relative}");
    }
    for (set, problem) in [
        ("Brute.Health=+10", "write Brute.Health+=10, and to take it off, Brute.Health-=10"),
        ("Brute.Health+=lots", "expected a number"),
        ("Brute.Health+=5s", "it is not a time"),
        ("Brute.Damage+=10%", "dice have no share"),
        ("Brute.Count-=99", "-88 is not a count"),
        ("effects.blow.when+=1", "it has no number to start from"),
    ] {
        let ended = folder.run(&format!("battle . --set {set}"));
        assert!(ended.status == 2 && ended.stderr.contains(problem), "{set}: {ended:?}");
    }
}

#[test]
fn an_option_that_cancels_the_change_is_an_error() {
    let folder = farm("cancels")
        .with("more.csv", UNITS.replace("Red,1,40", "Red,2,45"))
        .with("next.toml", BATTLE.replace("units.csv", "more.csv"));
    let cancels = |options: &str| {
        let ended = folder.run(&format!("battle . --runs 1 {options}"));
        assert_eq!(ended.status == 2, ended.stderr.contains("cancels --after"), "{ended:?}");
        ended.status == 2
    };
    assert!(cancels("--set Ox.Count=3 --after more.csv"));
    assert!(cancels("--set Ox.Count=3 --after next.toml --matrix"));
    assert!(cancels("--set Ox.Count=3 --after ox.count=3"));
    assert!(cancels("--set templates.Ox.attributes.weapon=3 --after Ox.Damage=9"));
    assert!(cancels("--roster units.csv --after next.toml"));
    assert!(!cancels("--set Ox.Damage=3 --after more.csv"));
    assert!(!cancels("--set Ox.Count+=3 --after more.csv"));
    assert!(!cancels("--set Ox.Count=3 --after Ox.Count=4"));
}

#[test]
fn the_header_names_the_roster_and_each_option_in_the_terminal_and_the_page() {
    let folder = farm("header");
    let header = ["battle.toml", "roster units.csv", "--set Ox.Damage+=10%", "--scale 2"];
    for runs in ["", "--runs 2"] {
        let command =
            format!("battle battle.toml --scale 2 --set Ox.Damage+=10% --report page {runs}");
        assert!(folder.run(&command).stdout.contains(&header.join(", ")));
        assert!(folder.read("page").contains(&json!(header).to_string()));
    }
}

#[test]
fn solving_a_count_tries_only_whole_values() {
    let found = json(&farm("solve"), "battle . --runs 6 --solve Ox.Count=1..40")["results"].take();
    assert_eq!(found["even"], json!({ "kind": "between", "low": 1.0, "high": 2.0 }));
    assert!(found["headline"].as_str().unwrap().contains("between 1 and 2"));
}

#[test]
fn a_gate_has_a_status_for_each_verdict() {
    let folder = farm("gate");
    assert_eq!(folder.run("battle . --gate").status, 2);
    let folder =
        folder.with("battle.toml", format!("{BATTLE}\n[[battle.expect]]\nwinner = 'Blue'"));
    let status = |options| folder.run(&format!("battle . --gate {options}")).status;
    assert_eq!(
        ["", "--set Ox.Count=2", "--runs 5", "--json --set Ox.Count=2"].map(status),
        [0, 1, 3, 1]
    );
}

#[test]
fn one_fight_and_a_sheet_have_the_margin_and_each_kinds_deeds() {
    let folder = farm("deeds");
    // The hen wins with 10 of its 50 health.
    let blue = json(&folder, "battle .")["results"]["armies"][1].take();
    let hen = &blue["templates"][0];
    assert_eq!(
        json!([blue["margin"], hen["dealt"], hen["taken"], hen["kills"]]),
        json!([0.2, 40.0, 40.0, 1])
    );
    let sheet = folder.run("battle . --runs 2 --csv -").stdout;
    for row in [
        "\"Blue\",\"\",\"margin\",0.2,",
        "\"Hen\",\"unit_dealt\",80,",
        "\"Ox\",\"time_of_death\",4,",
    ] {
        assert!(sheet.contains(row), "{row}\n{sheet}");
    }
    let grid = folder.run("battle . --runs 2 --matrix --csv - --cells margin").stdout;
    assert!(grid.contains("2,\"Ox\",0,-0.2,"), "{grid}");
}

#[test]
fn an_explanation_shows_drains_among_the_hits() {
    let battle = "rate = 1
        attributes.health.min = 0
        damage.blow.health = 'health'
        effects.leech.changes = [{ attribute = 'health', magnitude = -30 }]
        abilities.bite.target_effects = ['leech']
        templates.bat = { attributes.health = 1, abilities = ['bite'] }
        templates.ox.attributes.health = 70
        battle.armies = [
            { name = 'Bats', units = [{ template = 'bat', count = 1 }] },
            { name = 'Herd', units = [{ template = 'ox', count = 1 }] },
            { name = 'Men', team = 'Bats', attack = { definition = 'blow', amount = 1 }, units = [{ template = 'ox', count = 1 }] },
        ]";
    let story = Folder::new("drains")
        .with("battle.toml", battle)
        .run("explain . --unit Herd --hits 3")
        .stdout;
    let mut lines = story.lines();
    for words in [
        "Hits taken: 3. Drains: 3. The last 3:",
        "tick 2: drained by bat",
        "38 - 30",
        "tick 3: hit by ox",
        "tick 3: killed by bat",
    ] {
        assert!(lines.any(|line| line.contains(words)), "{words}\n{story}");
    }
}

/// Oxen and hens with costs. A hen beats one ox, and loses to two.
fn market(test: &str) -> Folder {
    let battle = BATTLE
        .replace("weapon = {}", "weapon = {}, cost = {}")
        .replace("[battle]", "[battle]\ncost = 'cost'")
        .replace("weapon = \"Damage\"", "weapon = 'Damage', cost = 'Cost'");
    let units = "Name,Army,Count,Hit Points,Damage,Cost\nOx,Red,1,40,10,50\nHen,Blue,1,50,10,100\n";
    Folder::new(test).with("battle.toml", battle).with("units.csv", units)
}

#[test]
fn a_fair_cost_says_how_many_units_it_is_for() {
    let folder = market("fair-cost");
    let solve = "battle . --duel Ox Hen --budget 100 --runs 6 --solve Ox.Cost=20..100";
    let leap = folder.run(solve).stdout;
    for words in ["leaps between 50 and 50.1: ", "Ox goes from 2 units to 1 there", "  2 : 1  "] {
        assert!(leap.contains(words), "{words}\n{leap}");
    }
    // With the hen's health, one ox draws with it.
    let even = folder.run(&format!("{solve} --set Hen.Hit_Points=40")).stdout;
    assert!(
        even.contains("that is with 1 unit for Ox and 1 unit for Hen, so try another"),
        "{even}"
    );
}

#[test]
fn a_key_that_changes_no_fight_is_never_called_the_most_even() {
    let folder = market("idle-key");
    for question in ["--solve", "--sweep", "--set Hen.Hit_Points=40 --solve"] {
        let found = json(&folder, &format!("battle . --runs 6 {question} Ox.Cost=20..200"));
        let headline = found["results"]["headline"].as_str().unwrap();
        assert!(headline.starts_with("Ox.Cost changes nothing from 20 to 200"), "{headline}");
        assert!(
            headline.contains("give a budget") && found["results"]["even"]["kind"] == "unknown"
        );
    }
    let refused = folder.run("battle . --matrix --solve Ox.Cost=20..200");
    assert!(refused.status == 2 && refused.stderr.contains("--matrix --after"), "{refused:?}");
}

#[test]
fn a_win_between_kinds_of_one_rank_is_no_upset() {
    // Each kind deals 50 to the next, and 10 to the other.
    let battle = BATTLE
        .replace("amount = \"weapon\"", "amount = 'if(target.weapon - source.weapon == 1, 50, if(target.weapon - source.weapon == -2, 50, 10))'");
    let units = "Name,Army,Count,Hit Points,Damage\nRock,Red,1,99,1\nScissors,Red,1,99,2\nPaper,Blue,1,99,3\n";
    let folder = Folder::new("upsets").with("battle.toml", battle).with("units.csv", units);
    let table = folder.run("battle . --matrix --runs 6 --report page").stdout;
    assert!(
        table.contains("All 3 kinds have the same score") && table.contains("Rock beats Scissors"),
        "{table}"
    );
    assert!(folder.read("page").contains("\"upsets\":[]"));
}

#[test]
fn a_fault_in_a_roster_says_where_to_mend_it() {
    let check = |edits: &[(&str, &str)], units: &str| {
        let edit = |file: String, &(old, new): &(&str, &str)| file.replace(old, new);
        let battle = edits.iter().fold(BATTLE.to_owned(), edit);
        Folder::new("mend")
            .with("battle.toml", battle)
            .with("units.csv", units)
            .run("check . --strict")
    };
    let (blank, still) = (UNITS.replace("40,10", "40,"), UNITS.replace("40,10", "40,0"));
    let template =
        [("[battle]", "templates.beast = {}\n[battle]"), ("file =", "template = 'beast'\nfile =")];
    let turn = [("attack =", "turn = 'weapon', attack =")];
    for (edits, units, words) in [
        (&[][..], &*blank, "give the roster a `template` with `weapon = 0` in its `attributes`"),
        (&template, &blank, "add `weapon = 0` to the `attributes` of the template `beast`"),
        (&[(", weapon = \"Damage\"", "")], UNITS, "name its column in the roster's `attributes`"),
        (&[("count_column = \"Count\"", "")], UNITS, "or give the roster a `count_column`"),
        (&turn, &still, "units.csv:2: row 2: the `turn` of `Ox` is its `weapon` of 0 s"),
    ] {
        let ended = check(edits, units);
        assert!(ended.status == 2 && ended.stderr.contains(words), "{words}\n{ended:?}");
    }
    let unread = check(&[("amount = \"weapon\"", "amount = 1")], UNITS);
    assert!(unread.status == 0 && unread.stderr.contains("formula reads `weapon`"), "{unread:?}");
    assert_eq!(check(&[], UNITS).stderr, "");
}
