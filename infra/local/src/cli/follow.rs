//! Follows a run in the terminal, and passes on the answers to its approvals.

use anyhow::Result;
use moratus_core::event::Event;
use moratus_core::locale::Locale;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::approval::Asker;
use crate::client::{Client, Refused};
use crate::terminal::Terminal;

/// Shows the run's events to their end, and returns the finished run.
pub async fn follow(client: &Client, path: &str, locale: Locale) -> Result<Value> {
    let (mut terminal, mut asker) = (Terminal::new(locale), Asker::new(locale));
    let mut feed = Feed {
        client,
        path,
        cursor: json!(0),
        unshown: Vec::new(),
        is_done: false,
    };
    loop {
        feed.unshown
            .drain(..)
            .try_for_each(|event| terminal.show(event))?;
        if feed.is_done {
            return client.get(path).await;
        }
        let Some((call_id, row)) = terminal.take_waiting() else {
            feed.read_on().await?;
            continue;
        };
        asker.ask(&row)?;
        tokio::select! {
            answer = asker.answer() => {
                let sent = client.post(&format!("{path}/calls/{call_id}/approval"), &answer).await;
                match sent {
                    Err(error) if error.downcast_ref().is_some_and(Refused::is_conflict) => {
                        eprintln!("{error}");
                    }
                    sent => drop(sent?),
                }
            }
            closed = feed.until_news_of(&call_id) => {
                closed?;
                println!();
            }
        }
    }
}

struct Feed<'a> {
    client: &'a Client,
    path: &'a str,
    cursor: Value,
    unshown: Vec<Event>,
    is_done: bool,
}

impl Feed<'_> {
    async fn read_on(&mut self) -> Result<()> {
        let url = format!("{}/events?after={}&wait=25", self.path, self.cursor);
        let page = self.client.get(&url).await?;
        let events = page["events"].as_array().into_iter().flatten();
        // A newer server may send events that this client does not know.
        self.unshown
            .extend(events.filter_map(|event| Event::deserialize(event).ok()));
        (self.cursor, self.is_done) = (page["cursor"].clone(), page["done"] == true);
        Ok(())
    }

    /// A question ends early if it expires, or is answered elsewhere.
    async fn until_news_of(&mut self, asked: &str) -> Result<()> {
        let is_news = |event: &Event| match event {
            Event::ToolProgress { call_id, .. } | Event::ToolResult { call_id, .. } => {
                call_id == asked
            }
            _ => false,
        };
        while !self.is_done && !self.unshown.iter().any(is_news) {
            self.read_on().await?;
        }
        Ok(())
    }
}
