//! `calculate`.

use moratus_core::fact::Calculation;
use moratus_core::output::{Calculated, Output};
use moratus_core::text::one_line;
use moratus_tools::Calculate;
use moratus_worker::{ToolContext, ToolOutput, WholeText, WorkError};

use crate::child::{Task, ask};
use crate::formula::Evaluated;
use crate::inputs::Inputs;

const TITLE_CHARS: usize = 200;

pub async fn run(call: Calculate, context: &ToolContext<'_>) -> Result<ToolOutput, WorkError> {
    let task = Task::Formulas(call.formulas.iter().map(|it| it.formula.clone()).collect());
    let results: Vec<Result<Evaluated, String>> = ask(task, &[]).await?;
    let mut numbers = Vec::from_iter(results.iter().flatten().flat_map(|it| it.inputs.clone()));
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    let inputs = Inputs::find(numbers.clone(), context).await?;

    let (mut shown, mut sound, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (asked, result) in call.formulas.into_iter().zip(results) {
        if let Ok(Evaluated { value, inputs: own }) = &result {
            let line = format!(
                "{} = {value}",
                one_line(asked.formula.trim_start_matches('='), usize::MAX)
            );
            // `=39020` would let a source's figure stand for anything.
            let is_worked_out = value.as_f64().is_some_and(|it| !own.contains(&it.abs()));
            if is_worked_out && inputs.are_sound(own) && own.iter().any(|it| inputs.is_known(*it)) {
                sound.push(line.clone());
            }
            shown.push(line);
        }
        values.push(Calculated {
            label: asked.label,
            error: result.as_ref().err().cloned(),
            value: result.ok().map(|it| it.value),
        });
    }
    let output = Output {
        values: Some(values),
        warnings: inputs.warning(&numbers).map(|it| vec![it]),
        ..Output::default()
    };
    Ok(ToolOutput {
        calculation: Some(Calculation {
            title: one_line(&shown.join("; "), TITLE_CHARS),
            inputs: inputs.sources.into_iter().collect(),
            quoted: Vec::new(),
        }),
        whole_texts: vec![WholeText::New {
            text: Some(sound.join("\n")),
            tables: None,
            is_by_model: false,
        }],
        ..output.into()
    })
}
