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

pub const HEADER: &str = "Name,Army,Count,Hit Points,Damage\n";
pub const ROWS: &str = "Ox,Red,2,1250,7.5\n\"Hen, Wild\",Blue,9,30,\nOx,Blue,1,1250,7.5\n";

/// Each test has a `folder` of its own, since they run at once.
pub fn load(folder: &str, keys: &str, roster: impl AsRef<[u8]>) -> Result<Battle, FileError> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rosters").join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("battle.toml"), [BATTLE, keys].concat()).unwrap();
    fs::write(folder.join("levy.csv"), roster).unwrap();
    Battle::load(folder.join("battle.toml"))
}

pub fn values(battle: &Battle, name: &str) -> [f32; 2] {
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
        format!("{HEADER}# Beasts\n{ROWS}# Birds, if any,,,\n{HEADER}"),
        format!("{HEADER}Beasts,,,,\n{ROWS}{ROWS}Total,,12,2530,15\nChecked in spring"),
        format!("{HEADER},,,(points),per blow\n{}", ROWS.replace("Red", "Ｒｅｄ")),
        format!("{clean}Elk,Green,some,?,\nOx,Green,1,9,9\n"),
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
        ("OX,Red,1,1250,7.5", "row 6, column `Name`: `OX` is also in row 2, with another count"),
        ("\"Hen, Wild\",Red,1,31,", "`Hen, Wild` has other values in row 3"),
        ("Recruit,Red,1,9,1", "row 6, column `Name`: template `recruit` is already defined"),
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
        ([HEADER, &ROWS.replace("Red", "Crimson")].concat(), "does not name: `Crimson`"),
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

#[test]
fn text_in_utf16_or_in_a_named_encoding_is_read() {
    let text = format!("\u{feff}{HEADER}Bär,Red,1,9,1\nHen,Blue,1,3,1").replace(',', "\t");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(values(&load("utf16", "", bytes).unwrap(), "Bär"), [9.0, 1.0]);
    }
    let bytes = [HEADER.as_bytes(), b"B\xe4r,Red,1,9,1\nHen,Blue,1,3,1"].concat();
    let battle = load("utf16", "encoding = 'windows-1252'", bytes).unwrap();
    assert_eq!(values(&battle, "Bär"), [9.0, 1.0]);
}

#[test]
fn the_error_is_of_the_first_bad_row_whatever_is_wrong_with_the_later_ones() {
    let rows = [
        "Yak,Red,1,,1",
        "Recruit,Red,1,9,1",
        "Ox,Red,7,1250,7.5",
        "Elk,Rde,1,9,1",
        "Ant,Red,1,lots,1",
        "Bee,Red,1,9,1,5",
        "Asp,Red,1,,0",
    ];
    for first in 0..rows.len() {
        let mut rows = rows;
        rows.rotate_left(first);
        let error = load("first", "", [HEADER, ROWS, &rows.join("\n")].concat()).unwrap_err();
        assert_eq!(error.line(), Some(5), "{error}");
    }
}

fn with_options(keys: &str, roster: &str, options: BattleOptions) -> Result<Battle, FileError> {
    let document = Document::parse("battle.toml", &[BATTLE, keys].concat(), Format::Toml)?;
    Battle::from_document(&document, &options.with_roster_contents("levy", "levy.csv", roster))
}

#[test]
fn rows_that_are_left_out_get_one_note_of_each_kind() {
    let notes = |keys: &str| {
        let extra =
            "# Others\nElk,Green,1,9,1\nYak,Grey,1,9,1\nBirds\nOx,Red,2,1250,7.5\nSum,,9,9,9";
        let battle = with_options(keys, &[HEADER, ROWS, extra].concat(), BattleOptions::new());
        let document = Document::parse("battle.toml", BATTLE, Format::Toml).unwrap();
        let notes = battle.unwrap().ruleset().warnings(&document);
        assert!(notes.iter().all(|note| note.is_note()));
        Vec::from_iter(notes.iter().map(|note| note.message()))
    };
    let expected = [
        "row 6: left out 2 rows of armies that the battle does not name: `Green`, `Grey`",
        "row 8: left out 1 row with no values: `Birds`",
        "row 9: left out 1 row that an earlier row already has, count and all: `Ox`",
        "row 10: left out 1 row of sums: `Sum`",
    ];
    assert_eq!(notes(""), expected);
    assert_eq!(notes("other_armies = ['green', 'Grey']"), expected[1..]);
}

#[test]
fn an_army_that_is_one_letter_off_can_be_listed_as_another() {
    let roster = [HEADER, ROWS, "Elk,Reed,1,9,1"].concat();
    assert!(load("near", "", &roster).unwrap_err().to_string().contains("`other_armies`"));
    assert_eq!(load("near", "other_armies = ['Reed']", &roster).unwrap().units(), 12);
}

#[test]
fn a_name_can_come_from_two_columns() {
    let roster = [HEADER, "Ox,Red,1,9,1\nOx,Blue,1,8,2"].concat();
    let battle = load("names", "name_column = ['Army', 'Name']", roster).unwrap();
    assert_eq!([values(&battle, "Red Ox"), values(&battle, "Blue Ox")], [[9.0, 1.0], [8.0, 2.0]]);
}

#[test]
fn true_and_false_are_numbers_and_give_a_columns_tag() {
    let text = BATTLE.replace("rate = 1", "rate = 1\ntags = ['flying', 'tier.1']")
        + "tags = { flying = 'Flies', tier = 'Tier' }";
    let roster = "Name,Army,Count,Hit Points,Damage,Flies,Tier\n\
        Hen,Red,1,9,True,TRUE,1\nOx,Blue,1,9,FALSCH,no,-\nBat,Blue,1,9,yes,x,False";
    let options = BattleOptions::new().with_roster_contents("levy", "levy.csv", roster);
    let document = Document::parse("battle.toml", &text, Format::Toml).unwrap();
    let battle = Battle::from_document(&document, &options).unwrap();
    let definitions = battle.ruleset().definitions();
    for (name, weapon, tags) in
        [("Hen", 1.0, &["flying", "tier.1"][..]), ("Ox", 0.0, &[]), ("Bat", 1.0, &["flying"])]
    {
        let template = definitions.get::<TemplateDefinition>(definitions.id(name).unwrap());
        assert_eq!(template.unwrap().tags, tags);
        assert_eq!(values(&battle, name)[1], weapon);
    }
}

#[test]
fn the_case_and_order_of_a_cells_tags_change_no_result() {
    let text = BATTLE.replace("rate = 1", "rate = 1\ntags = ['calm', 'mild', 'wild']")
        + "tags_column = 'Tags'";
    let fight = |tags: &str| {
        let roster = format!(
            "Name,Army,Count,Hit Points,Damage,Tags\n\
             Hen,Red,3,9,1,{tags}\nOx,Red,2,19,2,mild\nBat,Blue,4,9,3,"
        );
        let document = Document::parse("battle.toml", &text, Format::Toml).unwrap();
        let options = BattleOptions::new().with_roster_contents("levy", "levy.csv", roster);
        Battle::from_document(&document, &options).unwrap().start(1).unwrap().finish().unwrap()
    };
    assert_eq!(fight("wild|calm"), fight("calm|wild"));
    assert_eq!(fight("WILD"), fight("wild"));
}

#[test]
fn a_battle_file_in_utf16_is_read_and_a_pasted_sign_is_named() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("utf16.toml");
    let units = ["\u{feff}", BATTLE].concat();
    fs::write(&path, Vec::from_iter(units.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert_eq!(Document::load(path).unwrap().text(), BATTLE);
    for (line, cause) in [("rate\u{a0}=\u{a0}1", "a special space"), ("a = “b”", "a curly quote")]
    {
        let error = Document::parse("battle.toml", line, Format::Toml).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

const COMPUTED: &str = r#"
computed.Damage = "max(Blow, 'Shot (m)') * Rate of Fire"
computed."Hit Points" = "10 * Damage - Blow"
"#;
const OPERANDS: &str =
    "Name,Army,Count,Blow,Shot (m),Rate of Fire\nOx,Red,1,-4,6,0.5\nHen,Blue,1,,2,2\n";

#[test]
fn a_computed_column_follows_the_cells_that_are_set() {
    let ox = |options| values(&with_options(COMPUTED, OPERANDS, options).unwrap(), "Ox");
    assert_eq!(ox(BattleOptions::new()), [34.0, 3.0]);
    assert_eq!(ox(BattleOptions::new().with_value("Ox.Blow", 8.0)), [32.0, 4.0]);
    assert_eq!(ox(BattleOptions::new().with_value("Ox.Damage", 5.0)), [54.0, 5.0]);
    assert_eq!(values(&load("computed", COMPUTED, OPERANDS).unwrap(), "Hen"), [40.0, 4.0]);
}

#[test]
fn a_bad_formula_of_a_column_is_refused_with_its_cause() {
    let table = [
        ("Blow +", "computed.Damage: the formula needs"),
        ("Blow + 2d6", "can neither roll"),
        ("Damage * 2", "depends on itself"),
        ("mux(Blow, 1)", "did you mean `max`?"),
        ("Blwo", "there is no column `Blwo`; did you mean `Blow`?"),
        ("1 / (Blow + 4)", "row 2, column `Damage`: its formula divides by 0"),
    ];
    for (formula, expected) in table {
        let keys = format!("computed = {{ Damage = '{formula}', 'Hit Points' = '9' }}");
        let error = load("formulas", &keys, OPERANDS).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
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
    let options = BattleOptions::new().with_roster_contents("levy", "levy.csv", roster);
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
