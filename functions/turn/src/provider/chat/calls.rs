//! Assembles tool calls from their fragments.
//!
//! Servers differ: some give every call index 0, some no index or no id, and some repeat the id
//! and name in every fragment. So no single field says where a new call starts.

use moratus_core::decide::Failure;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::provider::{MAX_STREAMED_CALLS, RawCall, errors};

#[derive(Default)]
pub struct Calls(Vec<Partial>);

struct Partial {
    index: Option<u64>,
    call: RawCall,
    /// The call before it, if only a repeated name started this one.
    may_echo: Option<usize>,
}

impl Calls {
    pub fn add(&mut self, fragment: &Value) -> Result<(), Failure> {
        let id = fragment["id"].as_str().unwrap_or_default();
        let name = fragment["function"]["name"].as_str().unwrap_or_default();
        let position = self.position_for(fragment["index"].as_u64(), id, name);
        if position >= MAX_STREAMED_CALLS {
            return Err(errors::too_many_calls());
        }
        let call = &mut self.0[position].call;
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        match &fragment["function"]["arguments"] {
            Value::Null => {}
            Value::String(piece) => call.arguments.push_str(piece),
            whole => call.arguments.push_str(&whole.to_string()),
        }
        if !fragment["extra_content"].is_null() {
            call.opaque = Some(fragment["extra_content"].clone());
        }
        Ok(())
    }

    fn position_for(&mut self, index: Option<u64>, id: &str, name: &str) -> usize {
        let at_index = |partial: &Partial| index.is_none() || partial.index == index;
        let with_id =
            |partial: &Partial| at_index(partial) && !id.is_empty() && partial.call.id == id;
        let latest = self
            .0
            .iter()
            .rposition(with_id)
            .or_else(|| self.0.iter().rposition(at_index));
        let mut may_echo = None;
        if let Some(position) = latest {
            let open = &self.0[position].call;
            let differs = |new: &str, old: &str| !new.is_empty() && !old.is_empty() && new != old;
            let is_whole = || is_whole_object(&open.arguments);
            let is_other = differs(name, &open.name)
                || (differs(id, &open.id) && (!name.is_empty() || is_whole()));
            if !is_other {
                if name.is_empty() || !is_whole() {
                    return position;
                }
                may_echo = Some(position);
            }
        }
        self.0.push(Partial {
            index,
            call: RawCall::default(),
            may_echo,
        });
        self.0.len() - 1
    }

    pub fn finish(mut self) -> Vec<RawCall> {
        for position in (0..self.0.len()).rev() {
            let Partial { call, may_echo, .. } = &self.0[position];
            let Some(first) = *may_echo else { continue };
            let is_resent = !call.id.is_empty() && call.arguments == self.0[first].call.arguments;
            if call.arguments.is_empty() || is_resent {
                let echo = self.0.remove(position).call;
                let first = &mut self.0[first].call;
                first.opaque = first.opaque.take().or(echo.opaque);
            }
        }
        self.0.into_iter().map(|partial| partial.call).collect()
    }
}

/// `{}` does not count, since it may be a placeholder for the object that follows.
fn is_whole_object(arguments: &str) -> bool {
    let text = arguments.trim().trim_start_matches("{}");
    text.ends_with('}') && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each fragment is an index (-1 for none), an id, a name and a piece of the arguments.
    fn assemble(fragments: &[(i64, &str, &str, &str)]) -> Vec<String> {
        let mut calls = Calls::default();
        for (index, id, name, arguments) in fragments {
            let function = json!({"name": name, "arguments": arguments});
            calls
                .add(&json!({"index": index, "id": id, "function": function}))
                .unwrap();
        }
        let calls = calls.finish().into_iter();
        calls
            .map(|call| format!("{} {}", call.name, call.arguments))
            .collect()
    }

    const A: &str = r#"{"a":1}"#;
    const B: &str = r#"{"b":2}"#;

    #[test]
    fn two_calls_stay_two_however_they_are_marked() {
        let (b_start, b_end) = B.split_at(3);
        for fragments in [
            &[
                (0, "x", "f", ""),
                (1, "y", "f", b_start),
                (0, "", "", A),
                (1, "", "", b_end),
            ][..],
            &[(0, "x", "f", A), (0, "y", "f", b_start), (0, "", "", b_end)],
            &[
                (-1, "x", "f", A),
                (-1, "y", "f", b_start),
                (-1, "", "", b_end),
            ],
            &[(-1, "x", "f", ""), (-1, "y", "f", B), (-1, "x", "", A)],
            &[(0, "", "f", A), (0, "", "f", ""), (0, "", "", B)],
            &[(0, "x", "f", A), (0, "x", "f", B)],
            &[(0, "x", "f", A), (1, "x", "f", B)],
        ] {
            assert_eq!(
                assemble(fragments),
                [format!("f {A}"), format!("f {B}")],
                "{fragments:?}"
            );
        }
    }

    #[test]
    fn one_call_stays_one_however_it_is_repeated() {
        let (start, end) = A.split_at(3);
        for fragments in [
            &[(0, "x", "f", start), (0, "x", "f", end)][..],
            &[(0, "x", "f", start), (0, "y", "", end)],
            &[(0, "x", "f", A), (0, "x", "f", "")],
            &[(0, "x", "f", A), (0, "x", "f", A)],
        ] {
            assert_eq!(assemble(fragments), [format!("f {A}")], "{fragments:?}");
        }
        assert_eq!(
            assemble(&[(0, "x", "f", "{}"), (0, "x", "f", A)]),
            [format!("f {{}}{A}")]
        );
    }
}
