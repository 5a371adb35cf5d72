use maniple_scenario::{Document, FileError, FileProblem, Format, Scenario, parse_definitions};

/// Four lines, so that what follows begins on line 5.
const DEFINITIONS: &str = r#"tags = ["Dead"]
attributes = { health = {}, mana = {} }
templates.orc.attributes.health = 10
damage.sword.health = "health"
"#;

fn refusal(text: &str, format: Format) -> FileError {
    Document::parse("f", text, format)
        .and_then(|document| Scenario::from_document(&document))
        .expect_err(text)
}

#[test]
fn a_bad_definition_names_its_line_key_and_cause() {
    #[rustfmt::skip]
    let table = [
        ("\n[atributes.a]", "f:2: atributes: unknown key `atributes`; did you mean `attributes`?"),
        ("[[step]]", "f:1: step: unknown key `step`; did you mean `steps`?"),
        ("[attributes.a]\nmin = 0\nmx = 1", "f:3: attributes.a.mx: unknown key `mx`; did you mean `max`?"),
        ("[attributes.a]\nceiling = 1", "f:2: attributes.a.ceiling: unknown key `ceiling`; expected one of min, max, modifiable, keeps_percentage"),
        ("[attributes.a]\nmin = \"0\"", "f:2: attributes.a.min: expected a number, found the text \"0\""),
        ("[attributes.a]\nmax = 2020-01-01", "f:2: attributes.a.max: expected a number or the name of an attribute, found a date or time"),
        ("[attributes.a]\nmodifiable = 1", "f:2: attributes.a.modifiable: expected true or false, found 1"),
        ("[attributes.a]\nmin = 1e39", "f:2: attributes.a.min: must be a finite number, within about 3.4e38 of 0"),
        ("[attributes.a]\n[attributes.A]", "f:2: `A` is given twice; keys match whatever their case"),
        ("tags = \"Dead\"", "f:1: tags: expected a list, found the text \"Dead\""),
        ("tags = [\n\"a\",\n\"b..c\"]", "f:3: tags.1: no part of a tag's name can be blank"),
        ("[damage.d]\nmitigation = \"flta\"", "f:2: damage.d.mitigation: unknown word `flta`; did you mean `flat`?"),
        ("[attributes.health]\n[damage.d]\nHealth = \"helth\"", "f:3: damage.d.health: unknown attribute `helth`; did you mean `health`?"),
        ("\n[projectiles.p]\nspeed = 1", "f:2: projectiles.p: missing key `lifetime`"),
        ("limits.catch_up = 1.5", "f:1: limits.catch_up: expected a whole number from 0 to 4294967295, found 1.5"),
        ("limits.damage.per_tick = 0", "f:1: limits.damage.per_tick: must be above 0"),
        ("rate = 0", "f:1: rate: must be above 0"),
        ("version = 2", "f:1: version: this release reads only version 1"),
    ];
    for (text, message) in table {
        assert_eq!(refusal(text, Format::Toml).to_string(), message);
    }
}

#[test]
fn a_bad_script_names_its_line_key_and_cause() {
    #[rustfmt::skip]
    let table = [
        ("[steps]", "f:5: steps: expected a list of tables, which TOML writes as [[steps]], found a table"),
        ("[[steps]]\ndo = 'tick'\n[[steps]]", "f:7: steps.1: missing key `do`"),
        ("[[steps]]\ndo = 'spwan'", "f:6: steps.0.do: unknown step `spwan`; did you mean `spawn`?"),
        ("[[steps]]\ndo = 'inspect'\ntraget = 'a'", "f:7: steps.0.traget: unknown key `traget`; did you mean `target`?"),
        ("[[steps]]\ndo = 'tick'\ncuont = 2", "f:7: steps.0.cuont: unknown key `cuont`; did you mean `count`?"),
        ("[[steps]]\ndo = 'tick'\nqueued = true", "f:7: steps.0.queued: `tick` has no queue"),
        ("steps = [{ do = 'tick', delta = 'infinite' }]", "f:5: steps.0.delta: a tick cannot be infinite"),
        ("steps = [{ do = 'tick', count = 1e15 }]", "f:5: steps.0.count: too many ticks in one step: the limit is 100000000"),
        ("steps = [{ do = 'tick', count = -1 }]", "f:5: steps.0.count: expected a whole number from 0 to 4294967295, found -1"),
        ("steps = [{ do = 'spawn', name = 'a', template = 'orc', count = 99999999999 }]",
            "f:5: steps.0.count: too many entities (`limits.entities`): the limit is 16777216"),
        ("steps = [{ do = 'spawn', name = 'a', template = 'ork' }]", "f:5: steps.0.template: unknown template `ork`; did you mean `orc`?"),
        ("steps = [{ do = 'spawn', name = 'a', template = 'orc', attributes.mana = 1 }]",
            "f:5: steps.0.attributes.mana: the template `orc` lacks this attribute"),
        ("steps = [{ do = 'move', target = 'a', position = [1, 2, 3, 4] }]", "f:5: steps.0.position: expected a list of 3 values, found 4"),
        ("[[reactions]]\non = 'entity_kiled'", "f:6: reactions.0.on: unknown word `entity_kiled`; did you mean `entity_killed`?"),
        ("[[reactions]]\non = 'tag_changed'\nwhere.entty = 'a'", "f:7: reactions.0.where.entty: unknown field `entty`; did you mean `entity`?"),
        ("[[reactions]]\non = 'tag_changed'\nwhere.tag = 'Ded'", "f:7: reactions.0.where.tag: unknown tag `Ded`; did you mean `Dead`?"),
        ("[[reactions]]\non = 'tag_changed'\nwhere.phase = 'damag'", "f:7: reactions.0.where.phase: unknown phase `damag`; did you mean `damage`?"),
        ("[[reactions]]\non = 'tag_changed'\n[[reactions.steps]]\ndo = 'destroy'", "f:7: reactions.0.steps.0: missing key `target`"),
        ("[[policies]]\nid = 'p'\nreason = 'r'\ndeny_if_same = 'team'", "f:8: policies.0.deny_if_same: unknown attribute `team`"),
    ];
    for (script, message) in table {
        assert_eq!(refusal(&format!("{DEFINITIONS}{script}"), Format::Toml).to_string(), message);
    }
}

#[test]
fn json_errors_have_lines_too() {
    #[rustfmt::skip]
    let table = [
        ("", "f:1: not valid JSON: EOF while parsing a value"),
        ("{\n\"tags\": [],\n}", "f:3: not valid JSON: trailing comma"),
        ("{}\n{}", "f:2: not valid JSON: trailing characters"),
        ("\n[]", "f:2: expected a table of keys, found a list"),
        ("{\"rate\": 1,\n\"rate\": 2}", "f:2: `rate` is given twice; keys match whatever their case"),
        ("{\"tags\": [\"a\",\n 7\n]}", "f:2: tags.1: expected text in quotes, found 7"),
        ("{\"steps\": [\n{\"do\": \"tick\"},\n{}]}", "f:3: steps.1: missing key `do`"),
        ("{\"templates\": {\"t\": {\"attributes\":\n{\"a\": null}}}}", "f:2: templates.t.attributes.a: expected a number, found null"),
    ];
    for (text, message) in table {
        assert_eq!(refusal(text, Format::Json).to_string(), message);
    }
}

#[test]
fn bad_toml_syntax_has_its_line() {
    let error = refusal("rate = 1\nname = unquoted\n", Format::Toml);
    assert!(matches!(error.problem(), FileProblem::Syntax { .. }));
    assert_eq!(error.line(), Some(2));
}

#[test]
fn a_policy_that_no_world_would_take_is_refused_in_the_file() {
    let policy = |id: usize| format!("[[policies]]\nid='p{id}'\nreason='r'\ndeny_if_same='mana'\n");
    for (ids, place) in [(vec![1, 1], "1"), ((0..17).collect(), "16")] {
        let policies: String = ids.into_iter().map(policy).collect();
        let error = refusal(&format!("{DEFINITIONS}{policies}"), Format::Toml);
        assert_eq!(error.path(), ["policies", place, "id"]);
    }
}

#[test]
fn definitions_never_drop_policies_silently() {
    let text = format!("{DEFINITIONS}policies = [{{ id='p', reason='r', deny_if_same='mana' }}]");
    assert_eq!(parse_definitions(&text, Format::Toml).unwrap_err().path(), ["policies"]);
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let dotted = ["a"; 79].join(".");
    let table = [
        (format!("{{\"a\":{}", "[".repeat(100_000)), Format::Json),
        (format!("a = {}", "[".repeat(100_000)), Format::Toml),
        (format!("{} = 1", ["a"; 100_000].join(".")), Format::Toml),
        (format!("a = {}1{}", format!("{{ {dotted} = ").repeat(79), "}".repeat(79)), Format::Toml),
    ];
    for (text, format) in table {
        assert_eq!(refusal(&text, format).line(), Some(1));
    }
}

#[test]
fn a_text_past_the_size_limit_is_refused_unread() {
    let error = refusal(&"?".repeat(Document::MOST_BYTES + 1), Format::Toml);
    assert_eq!(error.to_string(), "f: too many bytes in a file: the limit is 67108864");
}

#[test]
fn the_excerpt_points_at_the_key_and_stays_short_and_printable() {
    let error = refusal(
        "rate = 1\r\nlimits = { é = 1, x = 2 }\r\n".replace('é', "'é'").as_str(),
        Format::Toml,
    );
    let shown = format!("{error:#}");
    assert!(shown.ends_with("\n  2 | limits = { 'é' = 1, x = 2 }\n    |            ^"), "{shown}");

    let long = format!("{{{}\"\\u001b[2J{}\": 1}}", " ".repeat(9_000), "é".repeat(9_000));
    let shown = format!("{:#}", refusal(&long, Format::Json));
    assert!(shown.chars().count() < 2_000 && !shown.contains('\u{1b}'));
}
