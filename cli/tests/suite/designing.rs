//! `init`, `explain` and `--report`. The page itself is tested in a browser, from `tests/web`.

use crate::support::Folder;

/// The ogre acts once a second. A curse takes 4 of the knight's 24 armor, and the club then hits.
const DUEL: &str = r#"
    rate = 1
    tags = ["Blunt", "Weak.Blunt"]
    attributes = { health = { min = 0 }, armor = { modifiable = true }, ward = {}, might = {} }
    effects.curse = { duration = 9, modifiers = [{ attribute = "armor", magnitude = -4 }], stacking = {} }
    effects.club.damage = { definition = "club", amount = "2d1 + 8", type = "Blunt", crit_roll = 0.25, penetration = 10 }
    abilities.smash.target_effects = ["curse", "club"]
    templates.ogre = { attributes = { health = 1, might = 5 }, abilities = ["smash"] }
    templates.knight = { attributes = { health = 20, armor = 24, ward = 6 }, tags = ["Weak.Blunt"] }
    battle.armies = [
        { name = "Ogres", units = [{ template = "ogre", count = 1 }] },
        { name = "Knights", units = [{ template = "knight", count = 1 }] },
    ]
    [damage.club]
    health = "health"
    power = "might"
    crit_chance = 0.5
"#;

fn assert_explains(test: &str, formula: &str, expected: &[&str]) {
    let folder = Folder::new(test).with("duel.toml", DUEL.to_owned() + formula);
    let ended = folder.run("explain duel.toml --unit KNIGHT");
    let mut lines =
        ended.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for start in expected {
        assert!(
            lines.any(|line| line.starts_with(start)),
            "{start}\n{}{}",
            ended.stdout,
            ended.stderr
        );
    }
}

#[test]
fn an_explanation_has_each_step_of_the_default_formula() {
    let formula = "shield = 'ward'\nmitigation = 'armor_ratio'\nmitigation_attribute = 'armor'\narmor_constant = 10\nminimum = 16";
    let expected = [
        "With seed 1, this unit of Knights fell in tick 2",
        "tick 0 20",
        "tick 1 10",
        "tick 2 0",
        "tick 1: hit by ogre #",
        "amount 10 2d1 + 8",
        "power 15 10 + 5 from might",
        "critical 30 roll 0.25 is below 0.5: 15 * 2",
        "mitigation 15 30 * 10 / (10 + 10), from armor 20 less 10 penetration",
        "minimum 16",
        "shield 10 16 - 6, of 6 ward",
        "health 10 20 - 10",
        "own armor is 20: base 24, curse -4",
        "tick 2: killed by ogre #",
        "health 0 10 - 16, with 6 overkill",
    ];
    assert_explains("explain_default", formula, &expected);
}

#[test]
fn an_explanation_has_each_stage_that_applied() {
    let formula = r#"stages = [
        { op = "scale", by = 1.5, against = "Weak" },
        { op = "scale", by = 0, when = 0 },
        { op = "subtract", by = "target.armor" },
        { op = "absorb", pool = "ward" },
    ]"#;
    let expected = [
        "scale 45 30 * 1.5, against Weak",
        "subtract 25 45 - 20, from target.armor",
        "absorb 19 25 - 6, of ward",
        "health 1 20 - 19",
    ];
    assert_explains("explain_stages", formula, &expected);
}

#[test]
fn an_explanation_shows_the_dice_that_the_engine_rolled() {
    let rolled =
        DUEL.replace("2d1 + 8", "3d6 + source.might").replace("health = 20", "health = 900");
    let folder = Folder::new("explain_dice")
        .with("duel.toml", format!("effects.club.when = 'd20 > 15'\n{rolled}"));
    let story = folder.run("explain duel.toml --unit knight --hits 99").stdout;
    let lines: Vec<_> = story.lines().map(str::trim).collect();
    let hits: Vec<_> = lines.windows(4).filter(|hit| hit[0].starts_with("when")).collect();
    assert!(hits.len() > 10, "{story}");
    let number = |text: &str| text.parse::<u32>().unwrap();
    for hit in hits {
        assert!(number(hit[1].strip_prefix("1d20 rolled ").unwrap()) > 15);
        let faces = hit[3].strip_prefix("3d6 rolled ").unwrap();
        let faces = faces.strip_suffix(", source.might is 5").unwrap().split(" + ");
        let amount = number(hit[2].split_whitespace().nth(1).unwrap());
        assert_eq!(faces.map(number).sum::<u32>() + 5, amount);
    }
}

#[test]
fn a_unit_is_found_by_number_or_army_or_else_refused() {
    let folder = Folder::new("explain_units").with("duel.toml", DUEL);
    let [first, second, ogres] = ["0", "#1", "ogres"]
        .map(|unit| folder.run(&format!("explain duel.toml --unit {unit}")).stdout);
    assert!(ogres.contains("still stood after tick 1") && (first == ogres) != (second == ogres));
    let refused = folder.run("explain duel.toml --unit 2");
    assert!(refused.status == 2 && refused.stderr.contains("a number below 2"), "{refused:?}");
}

#[test]
fn the_first_files_pass_a_strict_check_and_fight_to_a_win() {
    let folder = Folder::new("init");
    assert_eq!(folder.run("init new/game").status, 0);
    assert_eq!(folder.run("check new/game/battle.toml --strict").status, 0);
    assert!(folder.run("battle new/game/battle.toml --json").stdout.contains("victory"));
}

#[test]
fn init_writes_nothing_if_either_file_exists() {
    let folder = Folder::new("init_twice").with("roster.csv", "mine");
    let ended = folder.run("init .");
    assert!(ended.status == 2 && ended.stderr.contains("roster.csv exists already"), "{ended:?}");
    assert_eq!(folder.read("roster.csv"), "mine");
    assert!(folder.run("check battle.toml").stderr.contains("cannot read the file"));
}

#[test]
fn a_report_keeps_names_out_of_its_markup_and_never_replaces_its_battle() {
    let file = DUEL.replace("Ogres", "</script><script>");
    let folder = Folder::new("report").with("duel.toml", &file);
    assert_eq!(folder.run("battle duel.toml --report page.html").status, 0);
    assert_eq!(folder.read("page.html").matches("<script").count(), 2);
    assert_eq!(folder.run("battle duel.toml --report duel.toml").status, 2);
    assert_eq!(folder.read("duel.toml"), file);
}
