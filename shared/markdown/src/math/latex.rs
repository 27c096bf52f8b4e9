//! LaTeX to the tree.

use std::iter::Peekable;
use std::vec::IntoIter;

use pulldown_latex::event::{
    Content, EnvironmentFlow, Event, Font, Grouping, ScriptPosition, ScriptType, StateChange,
    Visual,
};
use pulldown_latex::{Parser, Storage};

use super::{Atom, Equation, Math};
use crate::text::one_line;

pub const MAX_BYTES: usize = 2000;
const MAX_DEPTH: usize = 24;
/// The parser recurses for each command that is the bare argument of the one before.
const MAX_CHAINED_COMMANDS: usize = 12;
const DEFINITIONS: [&str; 7] = [
    "def",
    "gdef",
    "let",
    "futurelet",
    "newcommand",
    "renewcommand",
    "providecommand",
];
/// Each as the parser gives it, and as a combining character.
const ACCENTS: [(&str, char); 6] = [
    ("‾¯ˉ_", '\u{305}'),
    ("^ˆ", '\u{302}'),
    ("~˜", '\u{303}'),
    ("˙", '\u{307}'),
    ("¨", '\u{308}'),
    ("→", '\u{20D7}'),
];

/// The error says what could not be read.
pub fn read(latex: &str) -> Result<Equation, String> {
    check(latex)?;
    // A decimal comma belongs to its number.
    let latex = latex.replace("{,}", ",");
    // To LaTeX, the `%` of `5%` would hide the rest of the line.
    let escaped = ['%', '$', '#'].iter().fold(latex, |text, sign| {
        text.replace(&format!("\\{sign}"), &sign.to_string())
            .replace(*sign, &format!("\\{sign}"))
    });
    let storage = Storage::new();
    let events: Result<Vec<Event>, _> = Parser::new(&escaped, &storage).collect();
    let events = events.map_err(|error| {
        let error = error.to_string();
        error
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("parsing error: ")
            .to_owned()
    })?;
    let mut reader = Reader {
        events: events.into_iter().peekable(),
        depth: 0,
        is_upright: false,
    };
    let math = reader.group(&Grouping::Normal)?;
    Ok(Equation {
        text: one_line(&math.on_one_line()),
        math,
    })
}

fn check(latex: &str) -> Result<(), String> {
    let mut chained = 0;
    for command in latex.split('\\').skip(1) {
        let rest = command.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        chained = if rest.trim_matches([' ', '^', '_']).is_empty() {
            chained + 1
        } else {
            0
        };
        if DEFINITIONS.contains(&&command[..command.len() - rest.len()]) {
            return Err("it defines a command".to_owned());
        }
        if chained > MAX_CHAINED_COMMANDS {
            return Err(too_deep());
        }
    }
    match latex.len() > MAX_BYTES {
        true => Err(format!("it is longer than {MAX_BYTES} bytes")),
        false => Ok(()),
    }
}

fn too_deep() -> String {
    "it is nested too deeply".to_owned()
}

struct Reader<'a> {
    events: Peekable<IntoIter<Event<'a>>>,
    depth: usize,
    is_upright: bool,
}

impl Reader<'_> {
    /// Up to its end, or that of the text.
    fn group(&mut self, kind: &Grouping) -> Result<Math, String> {
        let (mut rows, mut cells, mut items) = (Vec::new(), Vec::new(), Vec::new());
        let was_upright = self.is_upright;
        while let Some(event) = self.events.next() {
            match event {
                Event::End => break,
                Event::StateChange(StateChange::Font(font)) => {
                    self.is_upright = !matches!(font, None | Some(Font::Italic | Font::BoldItalic))
                }
                Event::StateChange(_)
                | Event::EnvironmentFlow(EnvironmentFlow::StartLines { .. }) => {}
                Event::EnvironmentFlow(flow) => {
                    cells.push(row(std::mem::take(&mut items)));
                    if flow != EnvironmentFlow::Alignment {
                        rows.push(std::mem::take(&mut cells));
                    }
                }
                event => {
                    let item = self.element(event)?;
                    push(&mut items, item);
                }
            }
        }
        self.is_upright = was_upright;
        let body = if rows.is_empty() && cells.is_empty() {
            row(items)
        } else {
            cells.extend((!items.is_empty()).then(|| row(items)));
            rows.extend((!cells.is_empty()).then_some(cells));
            grid(rows, kind)
        };
        Ok(match *kind {
            Grouping::LeftRight(open, close) => Math::Fenced {
                open,
                body: body.into(),
                close,
            },
            Grouping::Cases { .. } => Math::Fenced {
                open: Some('{'),
                body: body.into(),
                close: None,
            },
            _ => body,
        })
    }

    fn argument(&mut self) -> Result<Box<Math>, String> {
        while self
            .events
            .next_if(|it| matches!(it, Event::StateChange(_)))
            .is_some()
        {}
        let event = self.events.next().ok_or("an argument is missing")?;
        self.element(event).map(Box::new)
    }

    fn element(&mut self, event: Event) -> Result<Math, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let math = match event {
            Event::Content(content) => self.atom(content),
            Event::Begin(kind) => self.group(&kind)?,
            Event::Visual(Visual::Fraction(bar)) => match (self.argument()?, self.argument()?) {
                (above, below) if bar.is_some_and(|it| it.value == 0.0) => Math::Grid {
                    rows: vec![vec![*above], vec![*below]],
                    is_aligned: false,
                },
                (above, below) => Math::Fraction(above, below),
            },
            Event::Visual(Visual::SquareRoot) => Math::Root {
                radicand: self.argument()?,
                index: None,
            },
            Event::Visual(Visual::Root) => Math::Root {
                radicand: self.argument()?,
                index: Some(self.argument()?),
            },
            Event::Visual(Visual::Negation) => match *self.argument()? {
                Math::Atom(atom, text) => Math::Atom(atom, text + "\u{338}"),
                _ => return Err("only a sign can be negated".to_owned()),
            },
            Event::Script { ty, position } => self.scripts(ty, position)?,
            Event::Space {
                width: Some(width), ..
            } if width.value > 0.0 => Math::Atom(Atom::Word, "\u{A0}".to_owned()),
            _ => Math::Row(Vec::new()),
        };
        self.depth -= 1;
        Ok(math)
    }

    fn scripts(&mut self, kind: ScriptType, position: ScriptPosition) -> Result<Math, String> {
        let base = self.argument()?;
        let below = (kind != ScriptType::Superscript)
            .then(|| self.argument())
            .transpose()?;
        let above = (kind != ScriptType::Subscript)
            .then(|| self.argument())
            .transpose()?;
        if let (ScriptPosition::AboveBelow, None, Some(Math::Atom(_, sign))) =
            (position, &below, above.as_deref())
            && let Some((_, accent)) = ACCENTS.iter().find(|it| it.0.contains(sign.as_str()))
        {
            return Ok(Math::Accent(base, *accent));
        }
        Ok(Math::Scripts { base, below, above })
    }

    fn atom(&self, content: Content) -> Math {
        let (atom, text) = match content {
            Content::Text(text) => (Atom::Word, unescaped(text)),
            Content::Function(name) => (Atom::Word, name.to_owned()),
            Content::Number(digits) => (Atom::Number, digits.to_owned()),
            Content::Ordinary { content, .. } if !content.is_alphabetic() => {
                (Atom::Mark, content.into())
            }
            Content::Ordinary { content, .. } if self.is_upright => (Atom::Word, content.into()),
            Content::Ordinary { content, .. } => (Atom::Variable, content.into()),
            Content::LargeOp { content, .. } => (Atom::Large, content.into()),
            Content::BinaryOp { content, .. } => (Atom::Operator, content.into()),
            Content::Relation { content, .. } => (
                Atom::Operator,
                String::from_utf8_lossy(content.encode_utf8_to_buf(&mut [0; 8])).into(),
            ),
            Content::Delimiter { content, .. } | Content::Punctuation(content) => {
                (Atom::Mark, content.into())
            }
        };
        Math::Atom(atom, text)
    }
}

/// The parser leaves text as it was typed.
fn unescaped(text: &str) -> String {
    "%$#&_{} ".chars().fold(text.to_owned(), |text, c| {
        text.replace(&format!("\\{c}"), &c.to_string())
    })
}

/// A closing bracket takes in all since its opening one, so that a power is of the whole.
fn push(items: &mut Vec<Math>, mut item: Math) {
    let last = match &mut item {
        Math::Scripts { base, .. } => &mut **base,
        other => other,
    };
    let pair = [('(', ')'), ('[', ']')]
        .into_iter()
        .find(|it| is_mark(last, it.1));
    if let Some((open, close)) = pair
        && let Some(start) = items.iter().rposition(|it| is_mark(it, open))
        && items[start..].iter().map(depth).all(|it| it < MAX_DEPTH)
    {
        let body = row(items.drain(start..).skip(1).collect()).into();
        *last = Math::Fenced {
            open: Some(open),
            body,
            close: Some(close),
        };
    }
    items.push(item);
}

/// Of its brackets.
fn depth(math: &Math) -> usize {
    match math {
        Math::Row(all) => all.iter().map(depth).max().unwrap_or(0),
        Math::Fenced { body: inner, .. } | Math::Scripts { base: inner, .. } => 2 + depth(inner),
        _ => 0,
    }
}

fn is_mark(math: &Math, mark: char) -> bool {
    matches!(math, Math::Atom(Atom::Mark, text) if text.starts_with(mark))
}

fn row(mut items: Vec<Math>) -> Math {
    match items.len() {
        1 => items.remove(0),
        _ => Math::Row(items),
    }
}

fn grid(mut rows: Vec<Vec<Math>>, kind: &Grouping) -> Math {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    for cells in &mut rows {
        cells.resize_with(width, || Math::Row(Vec::new()));
    }
    let is_aligned = matches!(
        kind,
        Grouping::Align { .. }
            | Grouping::Aligned
            | Grouping::Alignat { .. }
            | Grouping::Alignedat { .. }
            | Grouping::Split
    );
    Math::Grid { rows, is_aligned }
}
