//! From a call's arguments to a model's inputs, by a JSON template with `{placeholders}`.

use anyhow::{Result, bail};
use moratus_core::output::Warning;
use moratus_store::Settings;
use serde_json::{Map, Value, json};

use crate::kinds::Kind;

/// The code and its cause, for `docs/errors.md`.
pub const OPTION_IGNORED: (&str, &str) = (
    "option_ignored",
    "Media: the operator's model has no input for an argument",
);

type Conversion = fn(&Value) -> Option<Value>;

/// Each name, the argument that it comes from, and how.
const PLACEHOLDERS: [(&str, &str, Conversion); 8] = [
    ("prompt", "prompt", as_it_is),
    ("aspect_ratio", "aspect_ratio", as_it_is),
    ("width", "aspect_ratio", |ratio| {
        Some(pixels(ratio)?.0.into())
    }),
    ("height", "aspect_ratio", |ratio| {
        Some(pixels(ratio)?.1.into())
    }),
    ("seconds", "seconds", as_it_is),
    ("seconds_as_text", "seconds", |count| {
        Some(count.to_string().into())
    }),
    ("milliseconds", "seconds", |count| {
        Some((count.as_u64()? * 1000).into())
    }),
    ("instrumental", "instrumental", as_it_is),
];

fn as_it_is(value: &Value) -> Option<Value> {
    Some(value.clone())
}

/// About a megapixel, in the multiples of 16 that models ask for.
fn pixels(ratio: &Value) -> Option<(u32, u32)> {
    Some(match ratio.as_str()? {
        "1:1" => (1024, 1024),
        "16:9" => (1536, 864),
        "9:16" => (864, 1536),
        "4:3" => (1280, 960),
        "3:4" => (960, 1280),
        "3:2" => (1536, 1024),
        "2:3" => (1024, 1536),
        _ => return None,
    })
}

pub struct Inputs {
    template: Map<String, Value>,
    /// The arguments that it has a place for.
    used: Vec<&'static str>,
}

impl Inputs {
    /// The operator's fields replace the usual ones, and a `null` removes one.
    pub fn new(usual: Value, settings: &Settings, kind: &Kind) -> Result<Inputs> {
        let setting = kind.setting("_OPTIONS");
        let mut template: Map<String, Value> = serde_json::from_value(usual)?;
        template.extend(settings.parsed::<Map<_, _>>(&setting)?.unwrap_or_default());
        template.retain(|_, value| !value.is_null());
        let mut used = Vec::new();
        for (_, name) in json!(template)
            .to_string()
            .split('{')
            .filter_map(placeholder)
        {
            match PLACEHOLDERS.iter().find(|(known, ..)| *known == name) {
                Some((_, argument, _)) => used.push(*argument),
                None => bail!("{setting} holds {{{name}}}, which is not a placeholder"),
            }
        }
        if !used.contains(&"prompt") {
            bail!("{setting} leaves no input with {{prompt}}");
        }
        Ok(Inputs { template, used })
    }

    /// An input is left out if an argument that it needs was not given.
    pub fn fill(&self, arguments: &Value) -> Map<String, Value> {
        let fields = self.template.iter();
        fields
            .filter_map(|(name, part)| Some((name.clone(), filled(part, arguments)?)))
            .collect()
    }

    pub fn warnings(&self, arguments: &Value) -> Option<Vec<Warning>> {
        let is_lost = |name: &&str| !arguments[name].is_null() && !self.used.contains(name);
        let lost = ["aspect_ratio", "seconds", "instrumental"]
            .into_iter()
            .filter(is_lost);
        let warnings = Vec::from_iter(lost.map(|name| {
            let message = format!("This model has no setting for {name}, so it was not applied.");
            Warning::new(OPTION_IGNORED.0, message)
        }));
        (!warnings.is_empty()).then_some(warnings)
    }
}

/// Reads what follows a `{` as the text after the placeholder, and its name.
fn placeholder(after_brace: &str) -> Option<(&str, &str)> {
    let (name, rest) = after_brace.split_once('}')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    is_name.then_some((rest, name))
}

fn value_of(name: &str, arguments: &Value) -> Option<Value> {
    let (_, argument, convert) = PLACEHOLDERS.iter().find(|(known, ..)| *known == name)?;
    convert(arguments.get(argument).filter(|value| !value.is_null())?)
}

fn filled(part: &Value, arguments: &Value) -> Option<Value> {
    match part {
        Value::String(text) => filled_text(text, arguments),
        Value::Array(items) => items.iter().map(|item| filled(item, arguments)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| Some((name.clone(), filled(field, arguments)?)))
            .collect(),
        other => Some(other.clone()),
    }
}

/// A placeholder that stands alone keeps its type. What is put in is never read again.
fn filled_text(text: &str, arguments: &Value) -> Option<Value> {
    if let Some(("", name)) = text.strip_prefix('{').and_then(placeholder) {
        return value_of(name, arguments);
    }
    let mut pieces = text.split('{');
    let mut whole = pieces.next()?.to_owned();
    for piece in pieces {
        whole += &match placeholder(piece) {
            None => format!("{{{piece}"),
            Some((rest, name)) => match value_of(name, arguments)? {
                Value::String(value) => value + rest,
                value => format!("{value}{rest}"),
            },
        };
    }
    Some(whole.into())
}

#[cfg(test)]
mod tests {
    use moratus_tools::GenerateVideo;

    use super::*;
    use crate::Medium;

    fn with(options: Value) -> Result<Inputs> {
        let mut settings = Settings::default();
        settings.set("MORATUS_VIDEO_OPTIONS", options.to_string());
        let usual = json!({"prompt": "{prompt}", "aspect_ratio": "{aspect_ratio}"});
        Inputs::new(usual, &settings, GenerateVideo::KIND)
    }

    #[test]
    fn placeholders_are_filled_once_and_a_prompt_stays_text() {
        let options = json!({
            "prompt": "{ {prompt}, {seconds}s",
            "size": {"w": "{width}", "both": ["{width}x{height}"]},
            "length": "{milliseconds}",
            "seed": 7,
        });
        let arguments = json!({"prompt": "\"{seconds}\"", "seconds": 8, "aspect_ratio": "9:16"});
        assert_eq!(
            json!(with(options).unwrap().fill(&arguments)),
            json!({
                "prompt": "{ \"{seconds}\", 8s",
                "aspect_ratio": "9:16",
                "size": {"w": 864, "both": ["864x1536"]},
                "length": 8000,
                "seed": 7,
            })
        );
    }

    #[test]
    fn what_was_not_given_is_left_out_and_what_has_no_place_is_warned_of() {
        let inputs = with(json!({"aspect_ratio": null, "length": ["{seconds}"]})).unwrap();
        let arguments = json!({"prompt": "p", "seconds": null, "aspect_ratio": "1:1"});
        assert_eq!(json!(inputs.fill(&arguments)), json!({"prompt": "p"}));
        let warnings = inputs.warnings(&arguments).unwrap();
        assert!(warnings.len() == 1 && warnings[0].message.contains("aspect_ratio"));
    }

    #[test]
    fn bad_options_name_their_setting() {
        for options in [
            json!([]),
            json!({"a": "{Seconds}"}),
            json!({"prompt": null}),
        ] {
            let error = with(options).err().unwrap().to_string();
            assert!(error.starts_with("MORATUS_VIDEO_OPTIONS "), "{error}");
        }
    }
}
