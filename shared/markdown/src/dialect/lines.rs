//! Goes through the text line by line, and leaves code as it is.

use super::citations::Citations;
use super::lists::{Item, Kind, Lists};
use super::signs::{self, is_signed};
use super::{Meant, emphasis, equations, leading_digits, masks, tables};
use crate::model::Numerals;

pub fn rewrite(lines: &[&str], citations: &mut Citations) -> Meant {
    let mut pass = Pass::default();
    for (index, line) in lines.iter().enumerate() {
        match pass.joined.checked_sub(1) {
            Some(left) => pass.joined = left,
            None => pass.line(line, &lines[index + 1..], citations),
        }
    }
    pass.meant.text.pop();
    pass.meant
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    /// Also the start of the text, and indented code.
    #[default]
    Blank,
    Row,
    /// `[^1]: …`
    Definition,
    /// `+ 5` or `- 5`, in a sum.
    Term,
    Other,
}

struct Fence {
    mark: String,
    /// How far its opening line was moved to the right.
    shift: isize,
}

#[derive(Default)]
struct Pass {
    meant: Meant,
    written: usize,
    last: Last,
    quotes: usize,
    fence: Option<Fence>,
    lists: Lists,
    /// The lines left of the table under way, and the columns that its next line lacks.
    table: (usize, usize),
    /// A line has begun with `<` and a number, so `> 10` is its counterpart.
    compares: bool,
    /// How many of the following lines are part of an equation that has been written.
    joined: usize,
}

impl Pass {
    fn line(&mut self, line: &str, following: &[&str], citations: &mut Citations) {
        let (quote, rest) = self.unquoted(line);
        let text = rest.trim_start_matches([' ', '\t']);
        let margin = &rest[..rest.len() - text.len()];
        let indent = margin.chars().fold(0, |width, c| match c {
            '\t' => width + 4 - width % 4,
            _ => width + 1,
        });
        let moved = |meant: usize| match meant == indent {
            true => format!("{quote}{margin}"),
            false => format!("{quote}{}", " ".repeat(meant)),
        };
        if let Some(fence) = &self.fence {
            let start = moved(indent.saturating_add_signed(fence.shift));
            let mark = fence_mark(text).filter(|mark| *mark == text.trim_end());
            self.fence
                .take_if(|fence| mark.is_some_and(|mark| mark.starts_with(&fence.mark)));
            return self.push(&start, text, Last::Other);
        }
        if text.trim().is_empty() {
            return self.push(quote, rest, Last::Blank);
        }
        if self.last == Last::Blank && self.lists.is_code(indent) {
            let start = moved(self.lists.place(indent));
            return self.push(&start, text, Last::Blank);
        }
        // The definition of a source is left out, and would take this line with it.
        let ends_definition = self.last == Last::Definition && indent == 0;
        if ends_definition || (self.last == Last::Row && tables::names_source(text)) {
            self.push(quote, "", Last::Blank);
        }

        let next = following.first().map_or("", |next| next.trim());
        let is_term = self.is_term(text, next);
        let item = self.lists.item(text).filter(|item| {
            let is_lone_number = item.text.is_empty() && self.lists.is_empty() && next.is_empty();
            !is_term && !is_lone_number
        });
        let (meant, marker, text) = match &item {
            // A definition set out as an item would leave its marker behind.
            Some(item) if is_definition(item.text) => (self.lists.place(0), "", item.text),
            Some(item) => (self.open(item, indent), item.marker.as_str(), item.text),
            None => (self.lists.place(indent), "", text),
        };
        let start = moved(meant) + marker;
        if let Some(mark) = fence_mark(text) {
            let (mark, shift) = (mark.to_owned(), meant as isize - indent as isize);
            self.fence = Some(Fence { mark, shift });
            return self.push(&start, text, Last::Other);
        }
        let joined = equations::joined(text, following);
        self.joined = joined.as_ref().map_or(0, |it| it.1);
        let line = equations::set_aside(joined.as_ref().map_or(text, |it| &it.0));
        if item.is_none() && (equations::stands_alone(&line) || is_page_break(text)) {
            self.push(quote, "", Last::Blank);
            self.push(&start, &masks::with_code_masked(&line), Last::Other);
            return self.push(quote, "", Last::Blank);
        }
        let text = line.as_str();
        self.compares |= is_signed(text, '<') || is_signed(text, '≤');
        let guarded = signs::guard_start(text, self.compares || item.is_some(), citations);
        let row = masks::with_code_masked(&self.widened(&guarded, following));
        let prose = emphasis::rewrite(&citations.rewrite(&signs::guard_asides(&row)));
        let last = match () {
            () if is_term => Last::Term,
            () if text.starts_with('|') => Last::Row,
            () if is_definition(&prose) => Last::Definition,
            () => Last::Other,
        };
        self.push(&start, &prose, last);
    }

    fn push(&mut self, start: &str, text: &str, last: Last) {
        self.meant.text.extend([start, text, "\n"]);
        self.written += 1;
        self.last = last;
    }

    /// The marks of the quotes that the line is in, and the rest of it.
    fn unquoted<'a>(&mut self, line: &'a str) -> (&'a str, &'a str) {
        let (mut rest, mut depth) = (line, 0);
        while let Some(inside) = rest.strip_prefix('>') {
            let is_text = match self.fence {
                Some(_) => depth == self.quotes,
                None => signs::is_comparison(rest, self.compares),
            };
            if is_text {
                break;
            }
            (rest, depth) = (inside.strip_prefix(' ').unwrap_or(inside), depth + 1);
        }
        if depth != self.quotes {
            (self.quotes, self.fence, self.lists) = (depth, None, Lists::default());
        }
        line.split_at(line.len() - rest.len())
    }

    /// Whether a `+` or `-` before a number is its sign. A minus is far more often a bullet.
    fn is_term(&self, text: &str, next: &str) -> bool {
        if is_signed(text, '+') {
            return !self.lists.has_bullet('+');
        }
        let in_sum = self.last == Last::Term || is_signed(next, '+') || is_signed(next, '=');
        let stands_alone = self.lists.is_empty() && next.is_empty();
        let is_amount = text.strip_prefix("- ").is_some_and(signs::is_amount);
        is_signed(text, '-') && (in_sum || (is_amount && stands_alone))
    }

    fn open(&mut self, item: &Item, indent: usize) -> usize {
        if let Kind::Counted(numerals, _) = item.kind
            && numerals != Numerals::Digits
        {
            self.meant.lettered.insert(self.written + 1, numerals);
        }
        self.lists.open(item, indent, self.last == Last::Blank)
    }

    fn widened(&mut self, text: &str, following: &[&str]) -> String {
        if let (left @ 1.., missing) = self.table {
            self.table = (left - 1, 0);
            return tables::widened(text, missing, "-|");
        }
        let Some(table) = tables::below(text, following) else {
            return text.to_owned();
        };
        self.table = (table.length, table.missing);
        let rows = table.wide_rows.into_iter().map(str::to_owned);
        self.meant.wide_rows.extend(rows);
        tables::widened(text, table.missing, " |")
    }
}

/// The backticks or tildes of a line that opens or closes a block of code.
pub fn fence_mark(text: &str) -> Option<&str> {
    let first = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(first);
    let mark = &text[..text.len() - info.len()];
    (mark.len() >= 3 && !(first == '`' && info.contains('`'))).then_some(mark)
}

pub fn is_page_break(line: &str) -> bool {
    let command = line.trim().trim_end_matches("{}");
    ["\\newpage", "\\pagebreak", "\\clearpage"].contains(&command)
}

fn is_definition(text: &str) -> bool {
    text.strip_prefix("[^").is_some_and(|rest| {
        let label = leading_digits(rest);
        !label.is_empty() && rest[label.len()..].starts_with("]:")
    })
}
