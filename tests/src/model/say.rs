//! What a script makes the model do.

use std::time::Duration;

use serde_json::{Value, json};

pub(super) enum Piece {
    Delta(Value),
    /// Text that is made at the moment it is sent.
    Live(fn() -> String),
    Pause(Duration),
}

/// What the model answers with.
#[derive(Default)]
pub struct Say {
    pub(super) pieces: Vec<Piece>,
    pub(super) calls: usize,
    /// In the words of Chat Completions.
    pub(super) finish_reason: Option<&'static str>,
    pub(super) breaks_off: bool,
    pub(super) error: Option<(u16, Value)>,
    pub(super) trouble: Option<Trouble>,
    pub(super) is_cached: bool,
    pub(super) names_no_wait: bool,
}

pub fn say(text: &str) -> Say {
    Say::default().text(text)
}

pub fn call(name: &str, arguments: Value) -> Say {
    Say::default().call(name, arguments)
}

pub fn refuse(status: u16, error: Value) -> Say {
    Say {
        error: Some((status, error)),
        ..Say::default()
    }
}

/// Failures that each provider reports in its own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Key,
    Billing,
    /// Asks for a wait of three seconds.
    RateLimit,
    Overflow,
    /// Comes in the stream, after what was said so far.
    Overloaded,
}

pub fn fail(trouble: Trouble) -> Say {
    Say::default().fail(trouble)
}

impl Say {
    pub fn fail(mut self, trouble: Trouble) -> Say {
        self.trouble = Some(trouble);
        self
    }

    /// Leaves `Retry-After` out of a refusal.
    pub fn with_no_wait(mut self) -> Say {
        self.names_no_wait = true;
        self
    }

    /// A thought that is just "secret" is sent as a redacted block where there are such.
    pub fn think(self, thought: &str) -> Say {
        self.delta(json!({"reasoning_content": thought}))
    }

    /// Reports a cache hit, if the request asked for caching as its provider requires.
    pub fn cached(mut self) -> Say {
        self.is_cached = true;
        self
    }

    pub fn text(self, text: &str) -> Say {
        text.split_inclusive(' ')
            .fold(self, |say, word| say.delta(json!({"content": word})))
    }

    pub fn live_text(mut self, make: fn() -> String) -> Say {
        self.pieces.push(Piece::Live(make));
        self
    }

    pub fn call(self, name: &str, arguments: Value) -> Say {
        self.raw_call(name, &arguments.to_string())
    }

    /// Streams the arguments in two fragments. As on many servers, ids repeat from step to step.
    pub fn raw_call(mut self, name: &str, arguments: &str) -> Say {
        let (index, (start, end)) = (
            self.calls,
            arguments.split_at(arguments.floor_char_boundary(7)),
        );
        self.calls += 1;
        let function = json!({"name": name, "arguments": start});
        self.delta(json!({"tool_calls": [{"index": index, "id": format!("model/{index}"), "function": function}]}))
            .delta(json!({"tool_calls": [{"index": index, "function": {"arguments": end}}]}))
    }

    pub fn delta(mut self, delta: Value) -> Say {
        self.pieces.push(Piece::Delta(delta));
        self
    }

    pub fn pause(mut self, millis: u64) -> Say {
        self.pieces
            .push(Piece::Pause(Duration::from_millis(millis)));
        self
    }

    pub fn hang(self) -> Say {
        self.pause(3_600_000)
    }

    pub fn finish(mut self, reason: &'static str) -> Say {
        self.finish_reason = Some(reason);
        self
    }

    /// Ends the stream with no finish reason.
    pub fn break_off(mut self) -> Say {
        self.breaks_off = true;
        self
    }
}
