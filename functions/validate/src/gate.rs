//! Judges one call, with no I/O: its name, then its schema, then its tool's own rules.

use moratus_core::problem::{Code, Detail, Problem};
use moratus_schema::Schema;
use moratus_tools::{TOOLS, ToolSpec};
use serde_json::Value;

pub struct Gate {
    tools: Vec<(&'static ToolSpec, Schema)>,
}

pub struct Passed {
    pub tool: &'static ToolSpec,
    pub arguments: Value,
}

impl Gate {
    pub fn new() -> anyhow::Result<Gate> {
        let tools = TOOLS
            .iter()
            .map(|tool| Ok((*tool, Schema::new((tool.schema)())?)));
        Ok(Gate {
            tools: tools.collect::<anyhow::Result<_>>()?,
        })
    }

    pub fn check(
        &self,
        name: &str,
        mut arguments: Value,
        offered: &[String],
    ) -> Result<Passed, Problem> {
        let known = self.tools.iter().find(|(tool, _)| tool.name == name);
        let Some((tool, schema)) = known.filter(|_| offered.iter().any(|offer| offer == name))
        else {
            return Err(unknown_tool(offered));
        };
        schema.mend(&mut arguments);
        let mut problems = schema.problems(&arguments);
        problems.extend((tool.rules)(&mut arguments));
        if !problems.is_empty() {
            return Err(invalid_arguments(problems));
        }
        Ok(Passed { tool, arguments })
    }
}

pub fn invalid_arguments(problems: Vec<Detail>) -> Problem {
    let message = "The call was not run. Correct every problem in the details and call again.";
    Problem::new(Code::InvalidArguments, message).with_details(problems)
}

fn unknown_tool(offered: &[String]) -> Problem {
    let message = match offered {
        [] => "There is no such tool, and none is on offer.".to_owned(),
        _ => format!(
            "There is no such tool. These are on offer: {}.",
            offered.join(", ")
        ),
    };
    Problem::new(Code::UnknownTool, message)
}

#[cfg(test)]
mod tests;
