//! Logs a model's text as it arrives, gathered into few writes.

use std::mem::take;
use std::time::Duration;

use moratus_core::decide::Report;
use moratus_worker::{Attempt, WorkError};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use crate::markup::Piece;

/// Keeps a step to ten writes a second, including its last.
const WRITE_EVERY: Duration = Duration::from_millis(120);

/// Returns the text that is left when the model stops, which goes out with the step's end.
pub async fn relay(
    attempt: &Attempt,
    mut deltas: UnboundedReceiver<Piece>,
) -> Result<String, WorkError> {
    let (mut unsaid, mut next_write) = (String::new(), Instant::now());
    // Blank lines before a tool call are not a message.
    let mut has_words = false;
    // The provider's token count is logged with the next text, so a cancelled step is charged without an extra write.
    let mut counted = None;
    loop {
        tokio::select! {
            biased;
            delta = deltas.recv() => {
                match delta {
                    None => return Ok(if has_words { unsaid } else { String::new() }),
                    Some(Piece::Text(text)) => {
                        has_words |= !text.trim().is_empty();
                        unsaid.push_str(&text);
                    }
                    Some(Piece::Counted(usage)) => counted = Some(usage),
                    Some(Piece::Unsay) => {
                        (unsaid, has_words) = (String::new(), false);
                        attempt.report(Report::Unsay).await?;
                    }
                }
            }
            () = sleep_until(next_write), if has_words && !unsaid.is_empty() => {
                next_write = Instant::now() + WRITE_EVERY;
                let report = match counted.take() {
                    Some(usage) => Report::CountedText(take(&mut unsaid), usage),
                    None => Report::Text(take(&mut unsaid)),
                };
                attempt.report(report).await?;
            }
        }
    }
}
