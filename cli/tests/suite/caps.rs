//! What `battle` and `run` say of caps and of likely mistakes.

use crate::studies::{BATTLE, farm};
use crate::support::Folder;

#[test]
fn battles_studies_and_runs_print_the_warnings_of_check_once() {
    let folder = farm("warned")
        .with("battle.toml", format!("tags = ['idle']\n{BATTLE}"))
        .with("script.toml", "tags = ['idle']\nsteps = [{ do = 'tick' }]");
    let commands = [
        "battle battle.toml --json",
        "battle battle.toml --duel Ox Hen",
        "battle battle.toml --matrix --runs 1",
        "battle battle.toml --sweep Ox.Count=1..3 --runs 1",
        "battle battle.toml --after Ox.Count=2 --runs 1",
        "explain battle.toml",
        "run script.toml",
    ];
    for command in commands {
        let checked = folder.run(&format!("check {}", command.split(' ').nth(1).unwrap()));
        assert!(checked.stderr.contains("`idle` is never used"), "{checked:?}");
        let ended = folder.run(command);
        assert_eq!((ended.status, ended.stderr), (0, checked.stderr), "{command}");
    }
}

#[test]
fn a_cap_stops_every_kind_of_battle_with_status_2() {
    let rules = "limits.effects_per_entity = 0\neffects.mark.duration = 1
        templates.beast.triggers = [{ on = 'damage_applied', effect = 'mark' }]";
    let folder = farm("capped").with("battle.toml", format!("{rules}{BATTLE}template = 'beast'"));
    for options in ["", "--duel Ox Hen", "--matrix", "--sweep Ox.Count=1..3", "--after Ox.Count=2"]
    {
        let ended = folder.run(&format!("battle . {options}"));
        assert_eq!((ended.status, &*ended.stdout), (2, ""), "{options}");
        assert!(ended.stderr.contains("raise `limits.effects_per_entity`"), "{ended:?}");
    }
}

#[test]
fn a_run_names_each_cap_that_it_met() {
    let script = r#"
        limits = { effects_per_entity = 0, entities = 1, persistent_effect.pending = 1 }
        templates.orc = {}
        effects.mark.duration = 1
        steps = [
            { do = "spawn", name = "orc", template = "orc" },
            { do = "spawn", name = "twin", template = "orc" },
            { do = "apply", effect = "mark", target = "orc", queued = true },
            { do = "apply", effect = "mark", target = "orc", queued = true },
            { do = "tick" },
        ]"#;
    let folder = Folder::new("run-caps").with("script.toml", script);
    let (summed, traced) = (folder.run("run script.toml"), folder.run("run script.toml --trace -"));
    assert_eq!((summed.status, traced.status), (0, 0), "{summed:?}");
    for key in ["effects_per_entity", "entities", "persistent_effect.pending"] {
        let advice = format!("raise `limits.{key}`");
        assert!(summed.stdout.contains(&advice) && traced.stderr.contains(&advice), "{summed:?}");
    }
}
