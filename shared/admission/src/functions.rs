//! Checks the functions that a run or an assistant declares.

use std::collections::HashSet;

use anyhow::Result;
use moratus_core::options::RESULT_TOOL;
use moratus_core::problem::Detail;
use moratus_tools::{Arguments, Function, Research, find, legal_name};
use serde_json::json;

/// With the built-in tools, that is what a run can offer.
const MAX_FUNCTIONS: usize = 110;
const MAX_BYTES: usize = 200_000;

/// With `may_shadow`, one may have the name of a built-in tool. Most runs have no `research`, so that
/// name is always free.
pub async fn problems(functions: &[Function], may_shadow: bool) -> Result<Vec<Detail>> {
    if functions.is_empty() {
        return Ok(Vec::new());
    }
    if functions.len() > MAX_FUNCTIONS || json!(functions).to_string().len() > MAX_BYTES {
        let rule = format!("may have at most {MAX_FUNCTIONS} functions, in {MAX_BYTES} bytes");
        return Ok(vec![Detail::new("/functions", rule)]);
    }
    let schemas = Vec::from_iter(functions.iter().map(Function::schema));
    let flaws = moratus_schema::vet(&Vec::from_iter(&schemas)).await?;
    let (mut problems, mut names) = (Vec::new(), HashSet::new());
    for (index, (Function { name, .. }, flaw)) in functions.iter().zip(flaws).enumerate() {
        let mut refuse = |field: &str, rule: &str| {
            problems.push(Detail::new(format!("/functions/{index}/{field}"), rule))
        };
        if legal_name(name) != *name {
            refuse("name", "must have 1 to 64 letters, digits, `_` or `-`");
        } else if (find(name).is_some() && !may_shadow && name != Research::SPEC.name)
            || name == RESULT_TOOL
            || !names.insert(name)
        {
            refuse(
                "name",
                "is that of a built-in tool, or of an earlier function",
            );
        }
        if schemas[index]["type"] != "object" {
            refuse("input_schema", "must describe an object");
        } else if let Some(flaw) = flaw {
            refuse(
                "input_schema",
                &format!("is not a usable JSON Schema: {flaw}"),
            );
        }
    }
    Ok(problems)
}
