//! Reads JSON within limits that hold while it is being read.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::numbers::quoted;

/// Leaves room to store the value inside a log entry, which `serde_json` reads to 128 levels.
const MAX_DEPTH: usize = 64;
/// A value takes dozens of bytes in memory, however few it was written in.
const MAX_VALUES: usize = 50_000;
/// `serde_json` parses the string under such a key as JSON again, with no bound on the depth.
const RESERVED_KEYS: &str = "$serde_json::private::";

/// A number that would be rounded becomes a string of its digits.
pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    let value = read(json)?;
    match has_float(&value).then(|| quoted(json)).flatten() {
        Some(json) => read(&json),
        None => Ok(value),
    }
}

fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(fields) => fields.values().any(has_float),
        other => other.is_f64(),
    }
}

fn read(json: &[u8]) -> serde_json::Result<Value> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    let bounded = Bounded {
        depth: 0,
        values: &mut 0,
    };
    let value = bounded.deserialize(&mut reader)?;
    reader.end().map(|()| value)
}

struct Bounded<'a> {
    depth: usize,
    values: &'a mut usize,
}

impl Bounded<'_> {
    fn inside<E: Error>(&mut self) -> Result<Bounded<'_>, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format!(
                "it nests more than {MAX_DEPTH} levels deep"
            )));
        }
        Ok(Bounded {
            depth: self.depth + 1,
            values: self.values,
        })
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        *self.values += 1;
        if *self.values > MAX_VALUES {
            return Err(Error::custom(format!(
                "it holds more than {MAX_VALUES} values"
            )));
        }
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(self.inside()?)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut source: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = source.next_key::<String>()? {
            if name.starts_with(RESERVED_KEYS) {
                return Err(Error::custom(format!(
                    "a key may not start with {RESERVED_KEYS}"
                )));
            }
            fields.insert(name, source.next_value_seed(self.inside()?)?);
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_json_reads_as_serde_json_reads_it() {
        let json = r#" {"a": [null, true, -1, 18446744073709551615, 0.1, "ğ\n"], "b": {}} "#;
        assert_eq!(
            parse(json.as_bytes()).unwrap(),
            json.parse::<Value>().unwrap()
        );
        assert!(parse(("[".repeat(64) + &"]".repeat(64)).as_bytes()).is_ok());
    }

    #[test]
    fn no_number_is_rounded() {
        for long in [
            "12345678901234567890123",
            "-9223372036854775809",
            "9007199254740993.0",
            "0.12345678901234567891",
            "1e-400",
        ] {
            let json = format!(r#"{{"a\"{long}": [{long}, 1.5]}}"#);
            let expected = serde_json::json!({format!("a\"{long}"): [long, 1.5]});
            assert_eq!(parse(json.as_bytes()).unwrap(), expected);
        }
        for exact in [
            "1.50",
            "-0.0",
            "1E+22",
            "100000000000000000000",
            "0.10000000000000001",
        ] {
            assert!(parse(exact.as_bytes()).unwrap().is_f64(), "{exact}");
        }
    }

    #[test]
    fn what_would_cost_too_much_is_refused_with_the_reason() {
        for (json, reason) in [
            ("[".repeat(65) + &"]".repeat(65), "64 levels"),
            (format!("[{}0]", "0,".repeat(50_000)), "50000 values"),
            (
                r#"[{"\u0024serde_json::private::RawValue": "[]"}]"#.into(),
                "may not start",
            ),
            ("{} {}".into(), "trailing"),
        ] {
            assert!(
                parse(json.as_bytes())
                    .unwrap_err()
                    .to_string()
                    .contains(reason),
                "{reason}"
            );
        }
    }
}
