//! A tool's arguments: the schema that a model is shown, and the check of what it sends.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::text::one_line;

const FORMATS: [&str; 2] = ["text", "json"];
const NAME_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub struct Argument {
    name: &'static str,
    description: &'static str,
    is_required: bool,
    shape: ArgumentType,
    /// A valid value, for the message about a wrong one.
    example: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum ArgumentType {
    Text,
    Flag,
    Limit,
    Line,
    Format,
    Object,
}

pub const LIMIT: Argument = Argument::new("limit", ArgumentType::Limit, "", "50");
pub const LINE: Argument = Argument::new("line", ArgumentType::Line, "From 1", "40");
pub const FORMAT: Argument = Argument::new("format", ArgumentType::Format, "", r#""json""#);
pub const METADATA: Argument =
    Argument::new("metadata", ArgumentType::Object, "", r#"{"ticket": "ABC-123"}"#);

pub const fn text(name: &'static str, description: &'static str, example: &'static str) -> Argument {
    Argument::new(name, ArgumentType::Text, description, example)
}

pub const fn flag(name: &'static str, description: &'static str) -> Argument {
    Argument::new(name, ArgumentType::Flag, description, "true")
}

impl Argument {
    const fn new(
        name: &'static str,
        shape: ArgumentType,
        description: &'static str,
        example: &'static str,
    ) -> Self {
        Self { name, description, is_required: false, shape, example }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            ArgumentType::Text => json!({"type": "string"}),
            ArgumentType::Flag => json!({"type": "boolean"}),
            ArgumentType::Limit | ArgumentType::Line => json!({"type": "integer"}),
            ArgumentType::Format => json!({"type": "string", "enum": FORMATS}),
            ArgumentType::Object => json!({"type": "object", "properties": {}, "additionalProperties": true}),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }

    /// The value in its proper type. Models send numbers and flags as text, and a year as a number.
    fn proper(&self, value: Value) -> Option<Value> {
        match (self.shape, value) {
            (ArgumentType::Text | ArgumentType::Line, value @ Value::String(_))
            | (ArgumentType::Flag, value @ Value::Bool(_))
            | (ArgumentType::Object, value @ Value::Object(_)) => Some(value),
            (ArgumentType::Text, Value::Number(year)) if self.name == "period" => {
                Some(year.to_string().into())
            }
            (ArgumentType::Line, Value::Number(line)) => Some(line.as_f64()?.to_string().into()),
            (ArgumentType::Flag, Value::String(flag)) => {
                flag.trim().to_lowercase().parse::<bool>().ok().map(Value::from)
            }
            (ArgumentType::Limit, value) => {
                let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
                (number.fract() == 0.0).then(|| Value::from(number as i64))
            }
            (ArgumentType::Format, Value::String(format)) => {
                FORMATS.into_iter().find(|known| format.eq_ignore_ascii_case(known)).map(Value::from)
            }
            _ => None,
        }
    }

    fn advice(&self) -> String {
        let quote = if self.shape == ArgumentType::Text { "\"" } else { "" };
        format!("for example \"{}\": {quote}{}{quote}", self.name, self.example)
    }
}

/// The schema is flat, with one type for each property, since some clients refuse anything else.
pub fn schema(arguments: &[Argument]) -> Value {
    let properties: JsonObject =
        arguments.iter().map(|argument| (argument.name.to_owned(), argument.schema())).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    let required: Vec<_> =
        arguments.iter().filter(|argument| argument.is_required).map(|argument| argument.name).collect();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// The arguments that were really given to `tool`, each of its proper type.
pub fn check(tool: &str, arguments: &[Argument], given: JsonObject) -> Result<Value> {
    let mut checked = JsonObject::new();
    for (name, value) in given {
        // Models send null or "" for the arguments that they skip.
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            continue;
        }
        let argument = arguments.iter().find(|argument| argument.name == name).with_context(|| {
            let names = arguments.iter().map(|argument| argument.name).join(", ");
            format!("{tool} has no argument \"{}\"; it takes {names}", one_line(&name, NAME_BYTES))
        })?;
        let value =
            argument.proper(value).with_context(|| format!("{name} is not valid; {}", argument.advice()))?;
        checked.insert(name, value);
    }
    for argument in arguments.iter().filter(|argument| argument.is_required) {
        ensure!(checked.contains_key(argument.name), "{} is required; {}", argument.name, argument.advice());
    }
    Ok(checked.into())
}
