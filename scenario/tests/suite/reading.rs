use maniple_core::{AttributeDefinition, DamageDefinition, Mitigation};
use maniple_scenario::{Format, RunOptions, Scenario, parse_definitions};

const CLEAN: &str = r#"
attributes.health = { min = 0 }
templates.orc.attributes = { health = 50 }
damage.sword = { health = "health", on_death = "destroy" }
effects.smite.damage = { definition = "sword", amount = { of = "param.might", scale = 2 } }
reactions = [{ on = "entity_killed", where = { entity = "a[1]" }, steps = [{ do = "inspect", target = "$entity" }] }]
steps = [
  { do = "spawn", name = "a", template = "orc", count = 2 },
  { do = "apply", effect = "smite", target = "a[1]", params = { might = 30 }, queued = true },
  { do = "tick", delta = "250ms" },
]
"#;

const AS_JSON: &str = r#"{
"steps": [
  { "do": "spawn", "name": "a", "template": "orc", "count": 2.0, "position": null },
  { "do": "apply", "effect": "smite", "target": "a[1]", "params": { "might": 3e1 }, "queued": true },
  { "do": "tick", "delta": 0.25, "queued": false }
],
"reactions": [{ "on": "entity_killed", "where": { "source": null }, "steps": [{ "do": "inspect", "target": "$entity" }] }],
"effects": { "smite": { "damage": { "definition": "sword", "amount": { "of": "param.might", "scale": 2 } } } },
"damage": { "sword": { "health": "health", "on_death": "destroy", "shield": null, "minimum": null } },
"templates": { "orc": { "attributes": { "health": 50 } } },
"attributes": { "health": { "min": 0 } }
}"#;

fn trace(text: &str, format: Format) -> String {
    Scenario::parse(text, format).unwrap().trace(RunOptions::new())
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let expected = trace(CLEAN, Format::Toml);
    assert!(expected.contains(r#""event":"inspected","entity":"1:1","attributes":{"health":0.0}"#));
    for (text, format) in [(CLEAN, Format::Toml), (AS_JSON, Format::Json)] {
        assert_eq!(trace(text, format), expected);
        assert_eq!(trace(&format!("\u{feff}{text}"), format), expected);
        assert_eq!(trace(&text.replace('\n', "\r\n"), format), expected);
    }
}

#[test]
fn keys_words_and_names_match_in_any_case() {
    let shouted = CLEAN.to_ascii_uppercase().replace("TRUE", "true");
    assert_eq!(trace(&shouted, Format::Toml).to_ascii_lowercase(), trace(CLEAN, Format::Toml));
}

#[test]
fn names_keep_their_declared_spelling() {
    let text = "Attributes.HP = {}\nDAMAGE.Axe = { Health = 'hp', MITIGATION = 'Flat', mitigation_attribute = 'Hp' }";
    let definitions = parse_definitions(text, Format::Toml).unwrap();
    let axe = definitions.id("AXE").unwrap();
    assert_eq!(definitions.get::<DamageDefinition>(axe).unwrap().mitigation, Mitigation::Flat);
    assert_eq!(definitions.name(axe), "Axe");
}

#[test]
fn whole_numbers_round_through_f64() {
    // 2^60 + 2^36 + 1 is just past the middle of two `f32`s. As an `f64` it is the middle, which rounds down to even.
    let number = (1u64 << 60) + (1 << 36) + 1;
    let definitions =
        parse_definitions(&format!("attributes.a.min = {number}"), Format::Toml).unwrap();
    let attribute = definitions.get::<AttributeDefinition>(definitions.id("a").unwrap()).unwrap();
    assert_eq!(attribute.min, Some((1u64 << 60) as f32));
}

#[test]
fn the_extension_chooses_the_format_in_any_case() {
    let table = [
        ("a.toml", Some(Format::Toml)),
        ("a.b.JSON", Some(Format::Json)),
        ("a.txt", None),
        ("toml", None),
    ];
    for (path, format) in table {
        assert_eq!(Format::of(path), format);
    }
}
