//! Compares today's JSON with what the release gave. A later release may add fields.

use serde_json::{Value, json};

/// Whether `whole` has every field of `part`, with the same value. Lists must be equally long.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(all), Value::Object(some)) => {
            some.iter().all(|(name, wanted)| all.get(name).is_some_and(|found| holds(found, wanted)))
        }
        (Value::Array(all), Value::Array(some)) => {
            all.len() == some.len() && all.iter().zip(some).all(|(found, wanted)| holds(found, wanted))
        }
        // JSON does not tell 1 from 1.0.
        (Value::Number(found), Value::Number(wanted)) => found.as_f64() == wanted.as_f64(),
        _ => whole == part,
    }
}

/// Checks a value against a shape, as `fixtures/README.md` defines it. The error names the place, from `path`.
pub fn check_shape(value: &Value, shape: &Value, path: &str) -> Result<(), String> {
    match (shape, value) {
        (Value::String(types), _) if types.split('|').any(|name| name == "any" || name == type_of(value)) => Ok(()),
        (Value::Array(item_shape), Value::Array(items)) => {
            if let Some(item_shape) = item_shape.first() {
                for (index, item) in items.iter().enumerate() {
                    check_shape(item, item_shape, &format!("{path}[{index}]"))?;
                }
            }
            Ok(())
        }
        (Value::Object(field_shapes), Value::Object(fields)) => {
            for (name, field_shape) in field_shapes {
                if name == "*" {
                    for (key, field) in fields {
                        check_shape(field, field_shape, &format!("{path}.{key}"))?;
                    }
                    continue;
                }
                let is_optional = name.ends_with('?');
                let name = name.trim_end_matches('?');
                match fields.get(name) {
                    None | Some(Value::Null) if is_optional => {}
                    None => return Err(format!("{path}.{name} is missing")),
                    Some(field) => check_shape(field, field_shape, &format!("{path}.{name}"))?,
                }
            }
            Ok(())
        }
        _ => Err(format!("{path} is {value}, and was {shape}")),
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[test]
fn a_shape_admits_new_fields_and_no_lost_or_retyped_ones() {
    let shape = json!({ "next": "string|null", "note?": "string", "items": [{ "*": "number" }] });
    let conforms = |value: Value| check_shape(&value, &shape, "answer").is_ok();
    assert!(conforms(json!({ "next": null, "items": [{ "a": 1 }], "added": true })));
    assert!(conforms(json!({ "next": "a", "note": null, "items": [] })));
    assert!(!conforms(json!({ "items": [] })));
    assert!(!conforms(json!({ "next": null, "note": 1, "items": [] })));
    assert!(!conforms(json!({ "next": null, "items": [{ "a": "1" }] })));
}
