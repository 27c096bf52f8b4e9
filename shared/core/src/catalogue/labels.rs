//! The words on a row.

use crate::event::RowState;
use crate::locale::Locale;
use crate::output::Output;
use crate::problem::Code;

/// Each pair is English, then Turkish.
pub struct Labels {
    pub running: (&'static str, &'static str),
    pub done: (&'static str, &'static str),
    pub failed: (&'static str, &'static str),
}

/// For a name that the catalogue does not have.
const ANY_TOOL: Labels = Labels {
    running: ("Using a tool", "Araç çalışıyor"),
    done: ("Tool finished", "Araç tamamlandı"),
    failed: ("The tool could not be used", "Araç çalıştırılamadı"),
};

const RESULT: Labels = Labels {
    running: ("Checking the result", "Sonuç denetleniyor"),
    done: ("Result recorded", "Sonuç kaydedildi"),
    failed: ("The result was not accepted", "Sonuç kabul edilmedi"),
};

pub fn label(tool_name: &str, state: RowState, locale: Locale) -> &'static str {
    let other = match super::app_of(tool_name) {
        Some(_) => &super::apps::LABELS,
        None if tool_name == super::RESULT_TOOL => &RESULT,
        None => &ANY_TOOL,
    };
    let labels = super::find(tool_name).map_or(other, |tool| &tool.labels);
    let (english, turkish) = match state {
        RowState::Queued | RowState::Running => labels.running,
        RowState::Waiting => ("Waiting for approval", "Onay bekleniyor"),
        RowState::Done => labels.done,
        RowState::Failed => labels.failed,
        RowState::Cancelled => ("Stopped", "Durduruldu"),
    };
    locale.pick(english, turkish)
}

/// For the endings that are no failure of the tool's.
pub fn label_of_error(code: Code, locale: Locale) -> Option<&'static str> {
    match code {
        Code::OutcomeUnknown => Some(locale.pick("Outcome unknown", "Sonuç bilinmiyor")),
        Code::Denied => Some(locale.pick("Not approved", "Onaylanmadı")),
        _ => None,
    }
}

pub(super) fn file_names(output: &Output, _: Locale) -> String {
    let names = output.files.iter().flatten().map(|file| file.name.as_str());
    Vec::from_iter(names).join(", ")
}

/// A Turkish noun stays singular after a number.
pub(super) fn counted(count: usize, english: &str, turkish: &str, locale: Locale) -> String {
    let plural = if count == 1 { "" } else { "s" };
    locale.pick(
        format!("{count} {english}{plural}"),
        format!("{count} {turkish}"),
    )
}
