//! The manual lists every key of the JSON Schema and every flag of `--help`, and no others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use maniple::scenario::{FileProblem, Format, Scenario, json_schema};
use serde_json::Value;

use crate::support::Folder;

/// Each table of the schema, and where its keys are listed. The keys of any other table are listed
/// with dots, under the key that holds it.
const TABLES: &str = "
    /definitions/Magnitude            reference/definitions.md A magnitude as a table
    /                                 reference/definitions.md Top level
    /definitions/AttributeDefinition  reference/definitions.md [attributes.NAME]
    /definitions/TableDefinition      reference/definitions.md [tables.NAME]
    /definitions/TemplateDefinition   reference/definitions.md [templates.NAME]
    /definitions/DamageDefinition     reference/definitions.md [damage.NAME]
    /definitions/DamageStage          reference/definitions.md Stages
    /definitions/EffectDefinition     reference/definitions.md [effects.NAME]
    /definitions/Change               reference/definitions.md Changes
    /definitions/Modifier             reference/definitions.md Modifiers
    /definitions/Stacking             reference/definitions.md Stacking
    /definitions/Hit                  reference/definitions.md Hits
    /definitions/Area                 reference/definitions.md Areas
    /definitions/Movement             reference/definitions.md Moves
    /definitions/Summon               reference/definitions.md Summons
    /definitions/Dispel               reference/definitions.md Dispels
    /definitions/AbilityChange        reference/definitions.md Ability changes
    /definitions/Trigger              reference/definitions.md Triggers
    /definitions/ProjectileDefinition reference/definitions.md [projectiles.NAME]
    /definitions/AbilityDefinition    reference/definitions.md [abilities.NAME]
    /definitions/SharedCooldown       reference/definitions.md Shared cooldowns
    /properties/policies/items        reference/definitions.md [[policies]]
    /definitions/Limits               reference/limits.md      Limits that you can change
    /properties/reactions/items       balancing/scenarios.md   Reactions
    /definitions/BattleTable          balancing/battles.md     The file
    /definitions/ArmyTable            balancing/battles.md     Armies
    /definitions/ArmyTable            balancing/orders.md      The keys
    /definitions/GroupTable           balancing/battles.md     Groups
    /definitions/GroupTable           balancing/orders.md      The keys
    /definitions/AttackTable          balancing/orders.md      The attack
    /definitions/AbilityEntry         balancing/orders.md      Abilities
    /definitions/RosterTable          balancing/rosters.md     The keys
    /definitions/ExpectTable          balancing/questions.md   The gate";

fn read(page: &str) -> String {
    fs::read_to_string(format!("{}/../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The rows of the tables in `text` whose head begins with `head`.
fn rows<'a>(text: &'a str, head: &str) -> Vec<Vec<&'a str>> {
    let tables = text.split("\n\n").filter(|part| part.starts_with(&format!("| {head} ")));
    let rows = tables.flat_map(|table| table.lines().skip(2));
    rows.map(|row| row.split('|').skip(1).map(str::trim).collect()).collect()
}

fn quoted(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

/// What stands between `heading` and the next one of any level.
fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let is_it =
        |part: &&str| part.lines().next().unwrap().replace(['#', '`'], "").trim() == heading;
    page.split("\n##").find(is_it).expect(heading)
}

/// The default and the meaning that a section gives each key.
fn listed_keys(text: &str) -> Vec<(String, [String; 2])> {
    let queues = text.split_once("`QUEUE` is ").map(|(_, rest)| rest.split('.').next().unwrap());
    let mut keys = Vec::new();
    for row in rows(text, "Key") {
        let cells = [row[1], row[2]].map(String::from);
        for key in quoted(row[0]) {
            match key.strip_prefix("QUEUE") {
                None => keys.push((key.to_owned(), cells.clone())),
                Some(rest) => keys.extend(
                    quoted(queues.unwrap()).map(|name| (format!("{name}{rest}"), cells.clone())),
                ),
            }
        }
    }
    keys
}

/// The definition that a key refers to, be it optional, a list or a map.
fn reference(key: &Value) -> Option<&str> {
    let inner = [&key["allOf"][0], &key["anyOf"][0], &key["items"], &key["additionalProperties"]];
    let own = key["$ref"].as_str().and_then(|pointer| pointer.strip_prefix('#'));
    own.or_else(|| inner.into_iter().filter(|one| one.is_object()).find_map(reference))
}

/// What the schema knows of a key.
struct Key {
    is_required: bool,
    default: Value,
    words: Vec<String>,
}

fn keys(schema: &Value, pointer: &str, prefix: &str, found: &mut BTreeMap<String, Key>) {
    let table = schema.pointer(pointer.trim_end_matches('/')).unwrap();
    for (name, key) in table["properties"].as_object().unwrap() {
        let target = reference(key).map(|pointer| (pointer, schema.pointer(pointer).unwrap()));
        let mut words = Vec::new();
        match target {
            Some((pointer, table)) if table["properties"].is_object() => {
                if !TABLES.contains(&format!("{pointer} ")) {
                    keys(schema, pointer, &format!("{prefix}{name}."), found);
                }
                if pointer == "/definitions/QueueLimits" {
                    continue;
                }
            }
            // Events and a battle's aims have tables of their own.
            Some(("/definitions/EventKind" | "/definitions/Aim", _)) | None => {}
            Some((_, choice)) => {
                let each = |list: &Value| list.as_array().cloned().unwrap_or_default();
                let all = each(&choice["oneOf"]).into_iter().map(|one| one["const"].clone());
                words.extend(all.chain(each(&choice["enum"])).map(|word| format!("`{word}`")));
            }
        }
        let required = table["required"].as_array();
        // Where Rust has a blank to start from, the engine refuses the blank.
        let is_required =
            required.is_some_and(|all| all.contains(&name.as_str().into())) || key["default"] == "";
        found.insert(
            format!("{prefix}{name}"),
            Key { is_required, default: key["default"].clone(), words },
        );
    }
}

/// Where the pages differ from the schema.
fn differences(schema: &Value) -> Vec<String> {
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for line in TABLES.lines().skip(1) {
        let words = Vec::from_iter(line.split_whitespace());
        let listed = listed_keys(section(&read(words[1]), &words[2..].join(" ")));
        tables.entry(words[0]).or_default().extend(listed);
    }

    let mut wrong = Vec::new();
    for (pointer, listed) in tables {
        let mut real = BTreeMap::new();
        keys(schema, pointer, "", &mut real);
        for (name, [default, meaning]) in listed {
            let Some(key) = real.remove(&name) else {
                wrong.push(format!("{pointer} has no {name}"));
                continue;
            };
            let has_default = match &key.default {
                _ if key.is_required => default == "required",
                Value::Number(number) => default.replace(',', "").parse().ok() == number.as_f64(),
                Value::Bool(_) | Value::String(_) => default == format!("`{}`", key.default),
                _ => default != "required",
            };
            if !has_default {
                wrong.push(format!("{pointer} has another default for {name}"));
            }
            let missing = key
                .words
                .iter()
                .filter(|word| !default.contains(*word) && !meaning.contains(*word));
            wrong.extend(missing.map(|word| format!("{pointer} also takes {word} for {name}")));
        }
        wrong.extend(real.keys().map(|name| format!("{pointer} also has {name}")));
    }
    wrong
}

fn schema() -> Value {
    serde_json::from_str(&json_schema()).unwrap()
}

#[test]
fn every_key_is_listed_with_its_default_and_its_words() {
    assert_eq!(differences(&schema()), [""; 0]);
}

#[test]
fn a_guide_explains_only_keys_that_the_reference_lists() {
    let known = listed_keys(&read("reference/definitions.md"));
    let known = BTreeSet::from_iter(known.iter().flat_map(|(key, _)| key.split('.')));
    let mut explained = 0;
    for entry in fs::read_dir(format!("{}/../docs/guides", env!("CARGO_MANIFEST_DIR"))).unwrap() {
        let page = fs::read_to_string(entry.unwrap().path()).unwrap();
        for key in rows(&page, "Key").iter().flat_map(|row| quoted(row[0])) {
            assert!(known.contains(key.split(" = ").next().unwrap()), "{key}");
            explained += 1;
        }
    }
    assert!(explained >= 50, "{explained}");
}

#[test]
fn canary_a_changed_schema_differs_from_the_pages() {
    let mut schema = schema();
    let keys = schema["definitions"]["Stacking"]["properties"].as_object_mut().unwrap();
    let renamed = keys.remove("overflow").unwrap();
    keys.insert("spill".into(), renamed);
    keys["limit"]["default"] = 2.into();
    schema["definitions"]["StackBy"]["oneOf"][1]["const"] = "caster".into();
    assert_eq!(
        differences(&schema),
        [
            "also takes `\"caster\"` for by",
            "has another default for limit",
            "has no overflow",
            "also has spill"
        ]
        .map(|difference| format!("/definitions/Stacking {difference}"))
    );
}

#[test]
fn every_aim_of_a_battle_is_listed() {
    let (page, schema) = (read("balancing/orders.md"), schema());
    let listed = rows(section(&page, "Targets"), "`target`");
    let listed = listed.iter().flat_map(|row| quoted(row[0])).map(String::from);
    let real = schema["definitions"]["Aim"]["oneOf"].as_array().unwrap();
    assert_eq!(
        BTreeSet::from_iter(listed),
        real.iter().map(|one| one["const"].to_string()).collect()
    );
}

#[test]
fn every_step_is_listed_with_its_keys_and_its_queue() {
    const RULES: &str = "
        tags = ['x']
        attributes.x = {}
        templates.x = {}
        damage.x.health = 'x'
        effects.x = {}
        projectiles.x = { speed = 1, lifetime = 1 }
        abilities.x = {}";
    let parse = |verb: &str, keys: &[&str], more: &str| {
        let keys = keys.iter().map(|&key| match key {
            "position" => format!(", {key} = [0, 0, 0]"),
            "value" | "amount" | "handle" => format!(", {key} = 1"),
            _ => format!(", {key} = 'x'"),
        });
        let step = format!("{{ do = '{verb}'{}{more} }}", String::from_iter(keys));
        Scenario::parse(&format!("{RULES}\nsteps = [{step}]"), Format::Toml)
    };

    let (page, mut verbs) = (read("balancing/scenarios.md"), BTreeSet::new());
    for row in rows(&page, "`do`") {
        let required = Vec::from_iter(quoted(row[1].split('[').next().unwrap()));
        for verb in quoted(row[0]) {
            verbs.insert(verb);
            let refusal = parse(verb, &required, ", nonsense = 1").err().unwrap();
            let FileProblem::Unknown { known, .. } = refusal.problem() else { panic!("{refusal}") };
            assert_eq!(
                BTreeSet::from_iter(quoted(row[1]).chain(["do", "queued"])),
                known.iter().map(String::as_str).collect(),
                "{verb}"
            );
            assert_eq!(
                parse(verb, &required, ", queued = true").is_ok(),
                !row[2].is_empty(),
                "{verb}"
            );
            for left_out in &required {
                let rest = Vec::from_iter(required.iter().copied().filter(|key| key != left_out));
                assert!(parse(verb, &rest, "").is_err(), "{verb} needs no {left_out}");
            }
        }
    }
    let schema = schema();
    let real =
        schema["properties"]["steps"]["items"]["properties"]["do"]["enum"].as_array().unwrap();
    assert_eq!(verbs, real.iter().map(|verb| verb.as_str().unwrap()).collect());
}

#[test]
fn every_command_is_listed_with_its_flags() {
    let (page, folder) = (read("reference/cli.md"), Folder::new("reference-flags"));
    let first_word = |text: &str| text.split_whitespace().next().unwrap().to_owned();

    let mut listed = BTreeMap::new();
    for part in page.split("\n## ") {
        let flags = rows(part, "Option").into_iter().flat_map(|row| quoted(row[0]).map(first_word));
        let flags = BTreeSet::from_iter(flags);
        for usage in quoted(part.lines().next().unwrap()) {
            listed.insert(first_word(usage.strip_prefix("maniple ").unwrap()), flags.clone());
        }
    }

    let help = folder.run("--help").stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.take_while(|line| !line.is_empty()).map(first_word);
    let real = commands.filter(|command| command != "help").map(|command| {
        let help = folder.run(&format!("{command} --help")).stdout;
        let options = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let flags = options.filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
        let flags = flags.filter(|flag| *flag != "--help").map(String::from).collect();
        (command, flags)
    });
    assert_eq!(listed, real.collect());
}
