//! Tells "nothing was found" from "it could not be looked for".

use std::sync::Arc;

use moratus_batches::{ItemResult, found_values};
use moratus_core::event::Status;
use moratus_core::options::RESULT_TOOL;
use moratus_core::output::{Page, Warning};
use moratus_core::problem::{Code, Problem, Reason};
use moratus_core::run::{Call, Run};
use serde_json::Value;

/// An item that has nothing to show fails, so that a retry takes it up. Any other gets a warning.
pub fn report(run: &Run, children: &[Arc<Run>], result: &mut ItemResult) {
    let family = || [run].into_iter().chain(children.iter().map(AsRef::as_ref));
    let output = result.output.as_ref();
    let has_read = run.sources.values().any(|it| it.text.is_some());
    let has_gaps = output.is_some_and(has_gap);
    let of_page = || {
        family()
            .find_map(|it| failed_page(it, run))
            .filter(|_| has_gaps || !has_read)
    };
    let of_call = family().find_map(|it| failed_call(it, has_gaps));
    let Some((tool, cause)) = of_call.or_else(of_page) else {
        return;
    };
    let has_worked = family()
        .flat_map(Run::calls)
        .any(|call| call.name != RESULT_TOOL && !call.is_delegated() && has_succeeded(call));
    let is_empty = output.is_some_and(|it| found_values(it, true).is_empty());
    let (locale, message) = (
        run.options.locale,
        format!("`{tool}` was down. {}", cause.message),
    );
    if is_empty || (!has_worked && (has_gaps || output.is_none())) {
        result.status = Status::Failed;
        result.stop_reason = None;
        result.error = Some(Problem {
            user_message: locale
                .pick(
                    "A service was down, so this could not be looked up. Please try again.",
                    "Bir hizmet çalışmadığı için bu satır araştırılamadı. Lütfen yeniden deneyin.",
                )
                .to_owned(),
            ..Problem::new(Code::ProviderError, message)
        });
    } else {
        result.warnings.push(Warning {
            user_message: locale
                .pick(
                    "A service or a site was down, so something may be missing.",
                    "Bir hizmet ya da site çalışmadığı için sonuç eksik olabilir.",
                )
                .to_owned(),
            ..Warning::new(ItemResult::OUTAGE, message)
        });
    }
}

fn is_outage(problem: &Problem) -> bool {
    problem.reason == Some(Reason::SiteDown)
        || matches!(
            problem.code,
            Code::ProviderError
                | Code::Timeout
                | Code::Internal
                | Code::AppUnauthorized
                | Code::ResearchFailed
        )
}

fn has_succeeded(call: &Call) -> bool {
    call.result.as_ref().is_some_and(|it| it.error.is_none())
}

/// One that no later step made up for. Where a value is missing, only the same call does that.
fn failed_call(run: &Run, has_gaps: bool) -> Option<(&str, &Problem)> {
    let mut later: Vec<&Call> = Vec::new();
    run.steps.iter().rev().find_map(|step| {
        let failed = step.calls.iter().find_map(|call| {
            let error = call
                .result
                .as_ref()?
                .error
                .as_ref()
                .filter(|it| is_outage(it))?;
            let makes_up = |it: &&Call| {
                it.name == call.name && (!has_gaps || it.details.digest == call.details.digest)
            };
            (!later.iter().any(makes_up)).then_some((call.name.as_str(), error))
        });
        later.extend(
            step.calls
                .iter()
                .map(AsRef::as_ref)
                .filter(|it| has_succeeded(it)),
        );
        failed
    })
}

/// One that was never read, by the item or any of its children.
fn failed_page<'a>(run: &'a Run, item: &Run) -> Option<(&'a str, &'a Problem)> {
    let is_read = |url: &str| {
        item.sources
            .values()
            .any(|it| it.url == url && it.text.is_some())
    };
    run.calls().find_map(|call| {
        call.result
            .as_ref()?
            .pages
            .iter()
            .flatten()
            .find_map(|page| match page {
                Page::Failed { url, error } if is_outage(error) && !is_read(url) => {
                    Some((call.name.as_str(), error))
                }
                _ => None,
            })
    })
}

fn has_gap(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(has_gap),
        other => found_values(other, true).is_empty(),
    }
}
