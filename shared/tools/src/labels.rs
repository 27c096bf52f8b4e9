//! The words on a row.

use moratus_core::event::{Row, RowState, WaitsFor};
use moratus_core::locale::Locale;
use moratus_core::options::RESULT_TOOL;
use moratus_core::output::Output;
use moratus_core::problem::Code;

use crate::apps::{self, app_detail, app_of};
use crate::catalogue::find;
use crate::spec::Labels;

/// For a name that the catalogue does not have.
const ANY_TOOL: Labels = Labels {
    running: ("Using a tool", "Araç çalışıyor"),
    done: ("The tool has finished", "Araç tamamlandı"),
    failed: ("The tool could not be used", "Araç çalıştırılamadı"),
};

const RESULT: Labels = Labels {
    running: ("Checking the result", "Sonuç denetleniyor"),
    done: ("Result recorded", "Sonuç kaydedildi"),
    failed: ("The result was not accepted", "Sonuç kabul edilmedi"),
};

/// Gives a row its label, and a detail if its executor gave none.
pub fn label_row(row: &mut Row, output: Option<&Output>, locale: Locale) {
    let code = row.error.as_ref().map(|error| error.code);
    let of_error = code.and_then(|code| label_of_error(code, locale));
    let of_wait = (row.waits_for == Some(WaitsFor::Result))
        .then(|| locale.pick("Waiting for the app", "Uygulama bekleniyor"));
    let label = of_error
        .or(of_wait)
        .unwrap_or_else(|| label(&row.name, row.state, locale));
    row.label = label.to_owned();
    if row.detail.is_empty() {
        row.detail = match (find(&row.name), output, row.state) {
            (Some(tool), Some(output), RowState::Done) => (tool.detail)(output, locale),
            _ => app_detail(&row.name),
        };
    }
}

fn label(tool_name: &str, state: RowState, locale: Locale) -> &'static str {
    let other = match app_of(tool_name) {
        Some(_) => &apps::LABELS,
        None if tool_name == RESULT_TOOL => &RESULT,
        None => &ANY_TOOL,
    };
    let labels = find(tool_name).map_or(other, |tool| &tool.labels);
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
fn label_of_error(code: Code, locale: Locale) -> Option<&'static str> {
    match code {
        Code::OutcomeUnknown => Some(locale.pick("Outcome unknown", "Sonuç bilinmiyor")),
        Code::ImageNotSeen => Some(locale.pick("The image was not seen", "Görsel görülemedi")),
        Code::Denied => Some(locale.pick("Not approved", "Onaylanmadı")),
        _ => None,
    }
}
