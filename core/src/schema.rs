//! The JSON Schemas of the types that read themselves from more than one kind of value.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Magnitude, Span};

impl JsonSchema for Magnitude {
    fn schema_name() -> Cow<'static, str> {
        "Magnitude".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number, a formula such as \"2d6 + source.power\", or `base + scale * of`.",
            "type": ["number", "string", "object"],
            "required": ["of"],
            "properties": {
                "of": { "type": ["string", "null"], "pattern": "^(source|target|param)\\." },
                "base": { "type": "number", "default": 0 },
                "scale": { "type": "number", "default": 1 },
            },
            "additionalProperties": false,
        })
    }
}

impl JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Seconds, text such as \"250ms\" or \"infinite\", or a magnitude.",
            "allOf": [generator.subschema_for::<Magnitude>()],
            "minimum": 0,
        })
    }
}
