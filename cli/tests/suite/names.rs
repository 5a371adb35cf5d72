//! `maniple check` on the names of a scenario's entities.

use crate::support::{Ended, Folder};

fn check(test: &str, step: &str, reaction: &str) -> Ended {
    let scenario = format!(
        "templates.unit = {{}}
        steps = [
          {{ do = 'spawn', name = 'Knight', template = 'unit' }},
          {step},
          {{ do = 'spawn', name = 'pack', template = 'unit', count = 3 }},
          {{ do = 'spawn', name = 'pack', template = 'unit', count = 1 }},
          {{ do = 'spawn', name = 'none', template = 'unit', count = 0 }},
        ]
        [[reactions]]
        on = 'entity_destroyed'
        {reaction}"
    );
    Folder::new(test).with("a.toml", scenario).run("check a.toml")
}

#[test]
fn check_refuses_a_step_that_names_an_entity_which_nothing_spawns() {
    let members = "; there are `pack[0]` to `pack[2]`";
    for (name, hint) in [
        ("knigt", "; did you mean `knight`?"),
        ("knight[0]", "; did you mean `knight`?"),
        ("pack", members),
        ("pack[3]", members),
        ("pack[01]", members),
        ("none[0]", ""),
    ] {
        let ended = check("unspawned", &format!("{{ do = 'inspect', target = '{name}' }}"), "");
        let error = format!("error: a.toml:4: steps.1.target: nothing spawns `{name}`{hint}");
        assert_eq!((ended.status, ended.stderr.lines().next()), (2, Some(&*error)));
    }
}

#[test]
fn check_refuses_a_reaction_that_names_an_entity_which_nothing_spawns() {
    for (reaction, path) in [
        ("steps = [{ do = 'cancel', source = 'ogre' }]", "steps.0.source"),
        ("where = { entity = 'ogre' }", "where.entity"),
    ] {
        let ended = check("unspawned-reaction", "{ do = 'tick' }", reaction);
        let error = format!("error: a.toml:11: reactions.0.{path}: nothing spawns `ogre`");
        assert_eq!((ended.status, ended.stderr.lines().next()), (2, Some(&*error)));
    }
}

#[test]
fn check_takes_a_name_that_is_spawned_later_or_by_a_reaction() {
    let reaction = "steps = [
        { do = 'spawn', name = 'ghost', template = 'unit' },
        { do = 'inspect', target = '$entity' },
    ]";
    for name in ["KNIGHT", "Pack[2]", "ghost"] {
        let ended = check("spawned", &format!("{{ do = 'inspect', target = '{name}' }}"), reaction);
        assert_eq!(ended.stdout, "a.toml: ok: 1 template, 5 steps, 1 reaction\n", "{ended:?}");
    }
}
