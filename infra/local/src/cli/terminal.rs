//! Draws a run's events as lines of text.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write, stdout};

use moratus_core::event::{Event, Row, RowState, WaitsFor};
use moratus_core::locale::Locale;
use moratus_core::text::shorten;

const ERASE_LINE: &str = "\r\x1b[2K";
/// A status line that wrapped could not be erased.
const STATUS_CHARS: usize = 70;

/// Text from models and pages must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

pub struct Terminal {
    locale: Locale,
    running: BTreeMap<String, Row>,
    in_text: bool,
}

impl Terminal {
    pub fn new(locale: Locale) -> Terminal {
        Terminal {
            locale,
            running: BTreeMap::new(),
            in_text: false,
        }
    }

    /// Clears the way for a question, if a call waits for one.
    pub fn take_waiting(&mut self) -> Option<(String, Row)> {
        let mut waiting = self.running.extract_if(.., |_, row| {
            row.state == RowState::Waiting && row.waits_for != Some(WaitsFor::Result)
        });
        let first = waiting.next()?;
        if stdout().is_terminal() {
            print!("{ERASE_LINE}");
        }
        Some(first)
    }

    pub fn show(&mut self, event: Event) -> std::io::Result<()> {
        let mut out = stdout().lock();
        if out.is_terminal() && !self.running.is_empty() {
            write!(out, "{ERASE_LINE}")?;
        }
        let is_text = matches!(event, Event::Text { .. });
        if self.in_text && !is_text {
            writeln!(out)?;
        }
        self.in_text = is_text;
        match event {
            Event::Text { delta, .. } => write!(out, "{}", printable(&delta))?,
            Event::TextDiscarded { .. } => {
                let notice = self.locale.pick(
                    "(The reply broke off. Starting it again.)",
                    "(Yanıt kesildi. Yeniden yazılıyor.)",
                );
                writeln!(out, "{notice}")?;
            }
            Event::Waiting { .. } => {
                let notice = self.locale.pick(
                    "(The model is busy. Waiting.)",
                    "(Model meşgul. Bekleniyor.)",
                );
                writeln!(out, "{notice}")?;
            }
            Event::ToolProgress { call_id, row } => drop(self.running.insert(call_id, row)),
            Event::ToolResult { call_id, row, .. } => {
                self.running.remove(&call_id);
                writeln!(
                    out,
                    "{} {}",
                    if row.error.is_some() { '✗' } else { '✓' },
                    line(&row)
                )?;
                for note in notes(&row) {
                    writeln!(out, "  {}", printable(&note))?;
                }
            }
            _ => {}
        }
        if let Some(row) = self.running.values().next().filter(|_| out.is_terminal()) {
            let share = row
                .progress
                .map(|share| format!(" · {:.0}%", share * 100.0));
            let status = line(row) + &share.unwrap_or_default();
            write!(out, "… {}", shorten(&status, STATUS_CHARS))?;
        }
        out.flush()
    }
}

pub fn line(row: &Row) -> String {
    let parts = [&row.label, &row.name, &row.detail].map(String::as_str);
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    printable(&parts.join(" · "))
}

fn notes(row: &Row) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(error) = &row.error {
        notes.push(error.message.clone());
        let details = error
            .details
            .iter()
            .filter(|detail| detail.message != error.message);
        notes.extend(details.map(|detail| format!("{}: {}", detail.path, detail.message)));
    }
    notes.extend(row.warnings.iter().flatten().map(|it| {
        if it.code.ends_with("_figure") {
            &it.user_message
        } else {
            &it.message
        }
        .clone()
    }));
    notes
}
