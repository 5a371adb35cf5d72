use std::fs;
use std::path::Path;

use maniple_core::TemplateDefinition;
use maniple_scenario::{Battle, BattleOptions, Document, FileError, Format, Study};

const BATTLE: &str = r#"
rate = 1
attributes = { health = {}, weapon = {} }
damage.blow = { health = "health" }
templates.recruit = { attributes = { Weapon = 2 } }

[[battle.armies]]
name = "Red"
attack = { definition = "blow", amount = "weapon" }
units = [{ roster = "levy" }]

[[battle.armies]]
name = "Blue"
attack = { definition = "blow", amount = "weapon" }
units = [{ roster = "levy" }]

[battle.rosters.levy]
file = "levy.csv"
template = "recruit"
army_column = "Army"
count_column = "Count"
attributes = { health = "Hit Points", weapon = "Damage" }
"#;

const HEADER: &str = "Name,Army,Count,Hit Points,Damage\n";
const ROWS: &str = "Ox,Red,2,1250,7.5\n\"Hen, Wild\",Blue,9,30,\nOx,Blue,1,1250,7.5\n";

/// Each test has a `folder` of its own, since they run at once.
fn load(folder: &str, keys: &str, roster: impl AsRef<[u8]>) -> Result<Battle, FileError> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rosters").join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("battle.toml"), [BATTLE, keys].concat()).unwrap();
    fs::write(folder.join("levy.csv"), roster).unwrap();
    Battle::load(folder.join("battle.toml"))
}

fn values(battle: &Battle, name: &str) -> [f32; 2] {
    let definitions = battle.ruleset().definitions();
    let template = definitions.get::<TemplateDefinition>(definitions.id(name).unwrap());
    // The base template's spelling of a name is kept.
    ["health", "Weapon"].map(|attribute| template.unwrap().attributes[attribute])
}

#[test]
fn rows_become_templates_and_an_empty_cell_takes_the_base_value() {
    let battle = load("clean", "", [HEADER, ROWS].concat()).unwrap();
    assert_eq!(values(&battle, "Ox"), [1250.0, 7.5]);
    assert_eq!(values(&battle, "Hen, Wild"), [30.0, 2.0]);
    let armies = battle.start(1).unwrap().result().armies;
    assert_eq!([armies[0].units, armies[1].units], [2, 10]);
}

#[test]
fn a_roster_as_spreadsheets_save_it_gives_the_same_fight() {
    let clean = [HEADER, ROWS].concat();
    let fight = |text: &str| {
        let battle = load("saved", "", text).unwrap_or_else(|error| panic!("{text}: {error}"));
        battle.start(1).unwrap().finish().unwrap()
    };
    let semicolons = "Name;Army;Count;Hit Points;Damage\nOx;Red;2;1.250;7,5\n\
        Hen, Wild;Blue;9;30;\nOx;Blue;1;1.250;7,5\n";
    let variants = [
        semicolons.to_owned(),
        format!("sep=;\n{semicolons}"),
        semicolons.replace(';', "\t"),
        semicolons.replace(';', " ; "),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\u{feff}\"Name\"{}", &clean[4..]),
        clean.replace('\n', "\r"),
        format!("The levy; spring,,,,\n\n{}", clean.replace('\n', "\n,,,,\n\n")),
        clean.replace("Hit Points", "HIT_POINTS").replace("Name", "name").replace("Red", "RED"),
        clean.replace("1250", "\"1,250.00\"").replace(",2,", ",2.0,"),
        "Note,Damage,Hit Points,Count,Army,Name\n\"a\nb\",,30,9,Blue,\"Hen, Wild\"\n\
         ,7.5,1250,1,Blue,Ox\n,7.5,1250,2,Red,Ox"
            .to_owned(),
    ];
    let expected = fight(&clean);
    for text in variants {
        assert_eq!(fight(&text), expected, "{text}");
    }
}

#[test]
fn a_number_with_two_meanings_needs_the_decimal_key() {
    let text = "Name;Army;Count;Hit Points;Damage\nOx;Red;1;1.250;7\nHen;Blue;1;30;1\n";
    let error = load("decimal", "", text).unwrap_err().to_string();
    assert!(error.contains("row 2, column `Hit Points`: `1.250` could be 1.25 or 1250"), "{error}");
    assert_eq!(values(&load("decimal", "decimal = \",\"", text).unwrap(), "Ox")[0], 1250.0);
    assert_eq!(values(&load("decimal", "decimal = \".\"", text).unwrap(), "Ox")[0], 1.25);
}

#[test]
fn a_bad_row_is_refused_with_its_row_and_column() {
    let table = [
        ("Elk,Red,1,lots,1", "row 6, column `Hit Points`: `lots` is not a number"),
        ("Elk,Red,1,1e39,1", "row 6, column `Hit Points`: `1e39` is too large"),
        ("Elk,Red,1,,1", "row 6, column `Hit Points`: the cell is empty"),
        ("Elk,Red,1.5,9,1", "row 6, column `Count`: `1.5` is not a count of units"),
        ("Elk,Rde,1,9,1", "row 6, column `Army`: unknown army `Rde`; did you mean `Red`?"),
        (",Red,1,9,1", "row 6, column `Name`: the cell is empty"),
        ("OX,Red,1,1250,7.5", "row 6, column `Name`: `OX` is also in row 2"),
        ("\"Hen, Wild\",Red,1,31,", "`Hen, Wild` has other values in row 3"),
        ("Recruit,Red,1,9,1", "row 6, column `Name`: template `recruit` is already defined"),
        ("Total,Red,12,2530,15", "`Total` looks like a row of sums"),
        ("Elk,Red,1,9,1,5", "row 6: it has 6 cells, but the header has 5"),
        ("Elk,Red,1,9", "row 6: it ends before column `Damage`"),
        ("Elk,Red,1,9,\"1\nYak,Red,1,9,1", "row 6: a quote is opened and never closed"),
    ];
    for (row, expected) in table {
        let error = load("rows", "", format!("{HEADER}{ROWS}\n{row}\n")).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(error.file().ends_with("levy.csv") && error.line() == Some(6), "{error}");
    }
}

#[test]
fn a_bad_roster_file_is_refused_with_its_cause() {
    let table = [
        (HEADER.replace("Hit Points", "Hit Pionts") + ROWS, "did you mean `Hit Pionts`?"),
        (HEADER.replace('\n', ",DAMAGE\n") + ROWS, "columns 5 and 6 are both called `Damage`"),
        (HEADER.to_owned(), "there are no rows under this header"),
        (String::new(), "the file is empty"),
        (format!("{HEADER}Ox,Red,1e15,9,1"), "too many units in a battle"),
        (HEADER.to_owned() + &"a,b,c,d,e\n".repeat(32_768), "too many rows: the limit is 32767"),
    ];
    for (text, expected) in table {
        let error = load("files", "", text).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let error = load("files", "", [HEADER.as_bytes(), b"B\xe4r,Red,1,9,1"].concat()).unwrap_err();
    assert!(error.to_string().contains("levy.csv:2: the file is not UTF-8"), "{error}");
}

/// The rows stand in one file of ranks, and the raiders strike the nearest.
fn in_ranks(rows: &[&str]) -> Battle {
    let text = r#"
        rate = 1
        attributes = { health = {}, weapon = {} }
        damage.blow = { health = "health", crit_chance = 0.3 }
        templates.recruit = { position = true }
        templates.raider = { position = true, attributes = { health = 70, weapon = 9 } }
        [battle.rosters.levy]
        file = "levy.csv"
        template = "recruit"
        count_column = "Count"
        attributes = { health = "Health", weapon = "Damage" }
        [[battle.armies]]
        name = "Levy"
        attack = { definition = "blow", amount = "weapon" }
        formation = { centre = [10, 0, 0], size = [8, 0, 0], shape = "ranks" }
        units = [{ roster = "levy" }]
        [[battle.armies]]
        name = "Raiders"
        attack = { definition = "blow", amount = "weapon" }
        target = "nearest_enemy"
        units = [{ template = "raider", count = 4 }]
    "#;
    let roster = format!("Name,Count,Health,Damage\n{}", rows.join("\n"));
    let options = BattleOptions::new().with_roster_text("levy", roster);
    Battle::from_document(&Document::parse("test", text, Format::Toml).unwrap(), &options).unwrap()
}

#[test]
fn renaming_or_reordering_a_rosters_units_changes_no_result() {
    let results = |rows: &[&str]| {
        let (battle, study) = (in_ranks(rows), Study::new(12, 1));
        let runs = study.run(&battle).unwrap();
        let kinds = runs.armies[0].templates.iter().map(|kind| kind.survivors.clone());
        let matchups = study.matrix(&battle, 1).unwrap().matchups;
        (Vec::from_iter(kinds), runs.armies[0].wins.clone(), runs.duration, runs.damage, matchups)
    };
    let expected = results(&["Archer,2,20,16", "Guard,1,90,4", "Scout,1,20,16"]);
    assert_eq!(results(&["Scout,1,20,16", "Guard,1,90,4", "Archer,2,20,16"]), expected);
    assert_eq!(results(&["Yeoman,2,20,16", "Guard,1,90,4", "Scout,1,20,16"]), expected);
}

#[test]
fn no_row_of_a_roster_always_stands_in_front() {
    let battle = in_ranks(&["Archer,1,20,16", "Guard,3,90,4"]);
    let is_in_front = |&seed: &u64| {
        let fight = battle.start(seed).unwrap();
        let archer = fight.units().find(|unit| unit.name == "Archer").unwrap().entity;
        fight.view().entity(archer).unwrap().position().unwrap()[0] == 7.0
    };
    // One place in four, within three standard deviations.
    let count = (0..400).filter(is_in_front).count();
    assert!(count.abs_diff(100) <= 26, "{count}");
}
