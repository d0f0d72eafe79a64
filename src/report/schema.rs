//! The JSON Schema of `specrun.yaml`, made from the tables of keys.

use crate::model::Builtin;
use crate::model::keys::{self, Choices, Key, Shape};
use serde_json::{Map, Value, json};

pub fn render() -> String {
    let mut schema = object(keys::SETTINGS, &[]);
    // An empty file is valid.
    schema["type"] = json!(["object", "null"]);
    schema["title"] = "specrun.yaml".into();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["definitions"] = json!({
        // specrun takes a scalar as it was typed, so `1.10` and `true` are text too.
        "text": {"type": ["string", "number", "boolean"]},
        "texts": one_or_more(text()),
        "flag": {"enum": [true, false, "true", "false", "yes", "no"]},
    });
    format!("{schema:#}\n")
}

fn object(table: &[Key], left_out: &[&str]) -> Value {
    let property = |key: &Key| {
        // Draft 7 ignores what stands beside a `$ref`.
        let mut schema = Some(value_of(key)).filter(|schema| schema.get("$ref").is_none());
        let schema = schema.get_or_insert_with(|| json!({"allOf": [value_of(key)]}));
        schema["description"] = key.doc.into();
        (key.name.to_owned(), schema.take())
    };
    let properties: Map<_, _> = table.iter().filter(|key| !left_out.contains(&key.name)).map(property).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn defined(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn text() -> Value {
    defined("text")
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [item, {"type": "array", "items": item}]})
}

fn mapping(values: Value) -> Value {
    json!({"type": "object", "additionalProperties": values})
}

fn one_of(choices: Choices) -> Value {
    json!({"enum": choices.concat()})
}

fn named(names: Value, values: Value) -> Value {
    json!({"type": "object", "propertyNames": names, "additionalProperties": values})
}

fn value_of(key: &Key) -> Value {
    // A check's number may come from a case's column.
    let or_variable = |number: Value| match key.checks {
        [] => number,
        _ => json!({"anyOf": [number, {"type": "string", "pattern": r"^\$\{\w+\}"}]}),
    };
    match key.shape {
        Shape::Text | Shape::Verbatim | Shape::Output | Shape::Regex | Shape::Reason => text(),
        Shape::Texts | Shape::Regexes | Shape::Lines | Shape::Words => defined("texts"),
        Shape::Json => json!({}),
        Shape::Commands => mapping(text()),
        Shape::Number if key.name == "min-score" => json!({"type": "number", "minimum": 0, "maximum": 1}),
        Shape::Number => or_variable(json!({"type": "number"})),
        Shape::Flag => defined("flag"),
        Shape::Count(u64::MAX) => or_variable(json!({"type": "integer", "minimum": 0})),
        Shape::Count(most) => or_variable(json!({"type": "integer", "minimum": 0, "maximum": most})),
        Shape::Duration => json!({"type": "string", "pattern": r"^[0-9]*\.?[0-9]+ *(ms|s|m|h)$"}),
        Shape::Terminal => json!({"anyOf": [defined("flag"), {"type": "string", "pattern": "^[0-9]+x[0-9]+$"}]}),
        Shape::Choice(choices) => one_of(choices),
        Shape::Choices(choices) => {
            let word = format!("({})", choices.concat().join("|"));
            let with_commas = json!({"type": "string", "pattern": format!("^{word}( *, *{word})+$")});
            one_or_more(json!({"anyOf": [one_of(choices), with_commas]}))
        }
        Shape::Counts(choices) => named(one_of(choices), json!({"type": "integer", "minimum": 0})),
        Shape::Variables => json!({"anyOf": [mapping(json!({"anyOf": [text(), {"type": "null"}]})), defined("texts")]}),
        Shape::Special => special(key.name),
    }
}

fn special(name: &str) -> Value {
    match name {
        "cases" => json!({"type": "array", "items": mapping(text())}),
        "cargo" => json!({"anyOf": [defined("flag"), {"type": "array", "items": text()}]}),
        "defaults" => object(
            keys::CRITERION,
            &[&crate::model::CheckKey::ALL.map(|key| key.name())[..], &["id", "text", "cases"]].concat(),
        ),
        "checks" => mapping(object(keys::CRITERION, &["id", "level", "pending", "covers", "use"])),
        "ids" => named(json!({"pattern": "^[A-Za-z]+$"}), one_of(keys::KINDS)),
        "suites" => mapping(object(keys::SUITE, &[])),
        "policy" => object(keys::POLICY, &[]),
        "waivers" => {
            let mut waiver = object(keys::WAIVER, &[]);
            waiver["required"] = json!(["of", "reason", "by"]);
            one_or_more(waiver)
        }
        "types" => json!({"anyOf": [{"const": "standard"}, mapping(defined("texts"))]}),
        "check-inputs" => named(json!({"enum": Builtin::ALL.map(Builtin::name)}), defined("texts")),
        _ => json!({}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_special_key_has_a_schema() {
        let all = [keys::CRITERION, keys::SETTINGS, keys::POLICY, keys::WAIVER].into_iter().flatten();
        for key in all.filter(|key| key.shape == Shape::Special) {
            assert_ne!(special(key.name), json!({}), "`{}` needs an arm in `special`", key.name);
        }
    }
}
