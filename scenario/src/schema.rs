//! A JSON Schema of the files, for editors.

use maniple_core::{DefinitionSet, EventKind};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// A JSON Schema (draft 7) of definition files, battles and scenarios, in TOML or JSON.
///
/// It has keys and words in lower case only. It knows no names and no rules between keys, and of a
/// step only its `do`, so a file that passes it can still be refused.
pub fn json_schema() -> String {
    let mut generator = SchemaSettings::draft07().into_generator();
    let battle = crate::battle::schema(&mut generator);
    let event = generator.subschema_for::<EventKind>();
    let mut schema = generator.into_root_schema_for::<DefinitionSet>().to_value();
    let table = |required: &[&str], properties: Value| json!({ "type": "object", "required": required, "properties": properties, "additionalProperties": false });
    let list = |description: &str, items: Value| json!({ "description": description, "type": "array", "items": items });
    let (text, steps) = (json!({ "type": "string" }), json!({ "$ref": "#/properties/steps" }));
    let verb = json!({ "enum": crate::script::verb_names() });
    let step = json!({ "type": "object", "required": ["do"], "properties": { "do": verb } });
    let reaction = json!({
        "on": event, "where": { "type": "object" }, "times": { "type": "integer", "minimum": 0 }, "steps": steps,
    });
    let policy = json!({ "id": text, "reason": text, "deny_if_same": text });

    schema["title"] = json!("Maniple");
    schema["description"] = json!("A definition file, a battle or a scenario.");
    let keys = &mut schema["properties"];
    keys["version"] = json!({ "description": "The version of this format.", "const": 1 });
    keys["rate"] =
        json!({ "description": "Ticks a second.", "type": "integer", "minimum": 1, "default": 60 });
    keys["policies"] =
        list("Rules that deny damage.", table(&["id", "reason", "deny_if_same"], policy));
    keys["battle"] = battle.to_value();
    keys["steps"] = list("The script of a scenario.", step);
    keys["reactions"] = list("Steps that follow events.", table(&["on"], reaction));
    format!("{schema:#}")
}
