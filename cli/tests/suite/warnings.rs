use crate::support::Folder;

const GAME: &str = r#"tags = ["Dead"]
attributes.health = { min = 0 }
templates.orc.attributes = { health = 10 }
damage.axe = { health = "health", death_tag = "Dead" }
"#;

/// The first line of each warning about `GAME` with `more` after it, from line 5.
fn warnings(test: &str, more: &str) -> Vec<String> {
    let ended = Folder::new(test).with("game.toml", GAME.to_owned() + more).run("check game.toml");
    assert_eq!(ended.status, 0, "{ended:?}");
    let lines = ended.stderr.lines().filter_map(|line| line.strip_prefix("warning: game.toml:"));
    lines.map(|line| line.split(": ").take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn what_only_unused_definitions_name_is_unused_too() {
    let file = r#"attributes.rage = {}
        abilities.roar.self_effects = ["roar"]
        effects.roar.changes = [{ attribute = "rage", magnitude = 1 }]
        tables.bonus.values = [1]
        effects.chop.damage = { definition = "AXE", amount = "2 + bonus(0)" }
        steps = [
            { do = "spawn", name = "roar", template = "orc" },
            { do = "apply", effect = "chop", target = "roar" },
        ]"#;
    assert_eq!(
        warnings("unused", file),
        ["5 attributes.rage", "6 abilities.roar", "7 effects.roar"]
    );
}

#[test]
fn a_template_that_spawns_with_no_health_is_warned_of() {
    let file = r#"templates.ghost.attributes = { health = -5 }
        templates.capped.attributes = { hull = 10, max_hull = 0 }
        templates.base.attributes = { health = 0 }
        templates.heir = { extends = "base" }
        templates.hale = { extends = "BASE", attributes = { health = 1 } }
        templates.floored.attributes = { spirit = 0 }
        templates.rock = {}
        attributes.max_hull = {}
        attributes.hull = { max = "max_hull" }
        attributes.spirit = { min = 1 }
        damage.ram.health = "hull"
        damage.dread.health = "spirit""#;
    assert_eq!(
        warnings("starts", file),
        [
            "5 templates.ghost.attributes.health",
            "6 templates.capped.attributes.hull",
            "8 templates.heir.attributes.health",
        ]
    );
}

#[test]
fn a_row_with_no_health_is_warned_of_at_its_line_and_its_blank_template_is_not() {
    let battle = r#"templates.blank.attributes = { health = 0 }
        [battle.rosters.all]
        file = "units.csv"
        template = "blank"
        attributes = { health = "HP" }
        [[battle.armies]]
        name = "Red"
        attack = { definition = "axe", amount = 1 }
        units = [{ roster = "all", count = 1 }]
        [[battle.armies]]
        name = "Blue"
        attributes = { health = 3 }
        units = [{ template = "orc", count = 1 }, { template = "blank", count = 1 }]"#;
    let folder = Folder::new("rows").with("game.toml", GAME.to_owned() + battle);
    let ended = folder.with("units.csv", "Name,HP\nOgre,9\nHusk,0\n").run("check game.toml");
    let warnings: Vec<_> =
        ended.stderr.lines().filter(|line| line.starts_with("warning")).collect();
    assert_eq!(
        warnings,
        ["warning: units.csv:3: row 3: `Husk` starts with `health` at 0, so it counts as dead"],
        "{ended:?}"
    );
}

#[test]
fn a_warning_gives_advice_and_fails_only_a_strict_check() {
    let husk = "templates.husk.attributes.health = 0";
    let folder = Folder::new("strict").with("game.toml", GAME.to_owned() + husk);
    let ended = folder.run("check game.toml --strict");
    assert!(ended.stderr.contains("advice: start `health`"), "{ended:?}");
    assert_eq!((ended.status, folder.run("check game.toml").status), (2, 0));
}

#[test]
fn the_bare_command_points_to_the_first_steps_and_shells_complete_the_rest() {
    let folder = Folder::new("bare");
    let bare = folder.run("");
    assert!(bare.stderr.contains("maniple demo") && bare.stderr.contains("maniple init"));
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        assert!(folder.run(&format!("completions {shell}")).stdout.contains("strict"), "{shell}");
    }
}

#[test]
fn every_recipe_passes_a_strict_check() {
    let recipes = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/abilities"));
    let mut count = 0;
    for path in recipes.unwrap().map(|entry| entry.unwrap().path()) {
        let folder = Folder::new("recipes").with("recipe.toml", std::fs::read(&path).unwrap());
        let ended = folder.run("check recipe.toml --strict");
        assert_eq!(ended.status, 0, "{}: {ended:?}", path.display());
        count += 1;
    }
    assert_eq!(count, 29);
}

#[test]
fn what_only_a_later_step_of_an_effect_names_is_used() {
    let file = r#"abilities = { howl = {}, lent = {}, hurried = {}, idle = {} }
        templates.wolf = {}
        templates.ghost = {}
        steps = [{ do = "spawn", name = "orc", template = "orc" }, { do = "apply", effect = "all", target = "orc" }]
        [effects]
        spare = {}
        first = {}
        last = {}
        mine = {}
        yours = {}
        young = {}
        warded = {}
        all.duration = 9
        all.period = 1
        all.damage = { definition = "axe", amount = 1 }
        all.activates = "howl"
        all.abilities = ["lent"]
        all.ability_changes = [{ ability = "hurried", cooldown = 1 }]
        all.on_start = ["first"]
        all.on_end = ["last"]
        all.source_effects = ["mine"]
        all.target_effects = ["yours"]
        all.spawn = { template = "wolf", effects = ["young"] }
        all.stages = [{ op = "scale", effects = ["warded"] }]"#;
    assert_eq!(
        warnings("later-steps", file),
        ["5 abilities.idle", "7 templates.ghost", "10 effects.spare"]
    );
}
