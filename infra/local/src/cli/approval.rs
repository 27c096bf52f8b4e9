//! Asks in the terminal whether a call may run.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::thread;

use moratus_core::event::Row;
use moratus_core::locale::Locale;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::terminal::line;

pub struct Asker {
    locale: Locale,
    lines: Option<mpsc::Receiver<String>>,
}

impl Asker {
    pub fn new(locale: Locale) -> Asker {
        let lines = None;
        Asker { locale, lines }
    }

    pub fn ask(&self, row: &Row) -> std::io::Result<()> {
        let arguments = row.arguments.as_ref().unwrap_or(&Value::Null);
        let question = self.locale.pick(
            "Allow it? [y/N, or say why not]",
            "İzin veriliyor mu? [e/H ya da ret nedeni]",
        );
        print!("? {}\n{}\n{question} ", line(row), spelled_out(arguments));
        stdout().flush()
    }

    /// The body of the approval. With no one to answer, it is a denial.
    pub async fn answer(&mut self) -> Value {
        let typed = self.lines.get_or_insert_with(read_lines).recv().await;
        if typed.is_none() || !stdin().is_terminal() {
            println!();
        }
        let typed = typed.unwrap_or_default();
        match typed.trim().to_lowercase().as_str() {
            "y" | "yes" | "e" | "evet" => json!({"approve": true}),
            "" | "n" | "no" | "h" | "hayır" | "hayir" => json!({"approve": false}),
            _ => {
                json!({"approve": false, "reason": moratus_core::text::shorten(typed.trim(), 1000)})
            }
        }
    }
}

/// On a plain thread, since the runtime would wait at exit for a read of its own.
fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    thread::spawn(move || {
        let mut typed = stdin().lines().map_while(Result::ok);
        typed.try_for_each(|line| sender.blocking_send(line))
    });
    lines
}

/// Whole, with what would be invisible or would reorder the text written as an escape.
fn spelled_out(arguments: &Value) -> String {
    let spell = |c: char| match c {
        '\n' | ' '..='~' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    format!("{arguments:#}").chars().map(spell).collect()
}
