//! The passages of a long text that match a focus.

use bm25::{SearchEngine, SearchEngineBuilder};
use moratus_core::text::{is_row, whole_lines, whole_words};
use moratus_tools::ReadWebpage;

use super::STRETCH_CHARS;
use super::context::{Context, Scanner};
use super::words::Words;

/// What the passages of one call take together. A text that is no longer is returned whole.
pub const ROOM_BYTES: usize = 10_000;
const MIN_PASSAGES: usize = 3;
const PASSAGE_BYTES: usize = 1000;
/// A table up to this size is one passage, since its rows answer a question together.
const TABLE_BYTES: usize = 4000;
/// A smaller one joins the text after it, so that no text falls into countless passages.
const MIN_TABLE_BYTES: usize = 250;
/// Of a long table's header, which is indexed with each of its passages.
const INDEXED_HEADER_BYTES: usize = 500;
/// A title and a line on the units stay with the table below them.
const CAPTION_BYTES: usize = 300;
/// What a table is about is often said only beside it, and a paragraph's subject only before it.
const NEIGHBOUR_WEIGHT: f32 = 0.3;
/// A table names each thing once, where prose repeats it.
const TABLE_WEIGHT: f32 = 1.4;

struct Passage<'a> {
    text: &'a str,
    offset: usize,
    context: Context<'a>,
}

pub struct Index<'a> {
    passages: Vec<Passage<'a>>,
    engine: SearchEngine<u32, u32, Words>,
}

impl<'a> Index<'a> {
    pub fn of(whole: &'a str) -> Index<'a> {
        let passages = split(whole);
        let corpus = passages.iter().map(|Passage { text, context, .. }| {
            let Context {
                page,
                heading,
                table_header,
                ..
            } = context;
            [
                page,
                heading,
                whole_words(table_header, INDEXED_HEADER_BYTES),
                text,
            ]
            .join("\n")
        });
        let engine =
            SearchEngineBuilder::<u32, u32, Words>::with_tokenizer_and_corpus(Words, corpus)
                .build();
        Index { passages, engine }
    }

    /// Best first, so that a cut to fit the model's window drops the weakest. `None` if none matches.
    pub fn best(&self, focus: &str) -> Option<String> {
        let (mut shown, mut bytes) = (Vec::new(), 0);
        for at in self.ranked(focus) {
            let passage = self.passages[at].show(shown.is_empty());
            bytes += passage.len() + 2;
            // Wide rows and their headers may take more.
            if bytes > ROOM_BYTES
                && (shown.len() >= MIN_PASSAGES || bytes > STRETCH_CHARS && !shown.is_empty())
            {
                break;
            }
            shown.push(passage);
        }
        (!shown.is_empty()).then(|| shown.join("\n\n"))
    }

    fn ranked(&self, focus: &str) -> Vec<usize> {
        let mut own = vec![0.0; self.passages.len()];
        for found in self.engine.search(focus, None) {
            own[found.document.id as usize] = found.score;
        }
        let score = |(at, passage): (usize, &Passage)| {
            let beside = [at.wrapping_sub(1), at + 1].map(|it| own.get(it).copied().unwrap_or(0.0));
            let score = own[at] + NEIGHBOUR_WEIGHT * beside[0].max(beside[1]);
            match passage.has_table_top() {
                true => score * TABLE_WEIGHT,
                false if own[at] > 0.0 => score,
                false => 0.0,
            }
        };
        let scores = Vec::from_iter(self.passages.iter().enumerate().map(score));
        let mut ranked = Vec::from_iter((0..scores.len()).filter(|at| scores[*at] > 0.0));
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        ranked
    }
}

impl Passage<'_> {
    fn has_table_top(&self) -> bool {
        self.context.table_header.is_empty() && self.text.lines().any(is_row)
    }

    /// The notes on the whole text are given once.
    fn show(&self, is_first: bool) -> String {
        let Context {
            notes,
            page,
            page_notes,
            heading,
            table_header,
        } = self.context;
        let place = format!("{} {}]", ReadWebpage::PASSAGE_MARK, self.offset);
        let notes = if is_first { notes } else { "" };
        let parts = [
            &place,
            notes,
            page,
            page_notes,
            heading,
            table_header,
            self.text.trim(),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
    }
}

fn split(whole: &str) -> Vec<Passage<'_>> {
    let (mut passages, mut scanner) = (Vec::new(), Scanner::new(whole));
    let (mut start, mut offset) = (0, 0);
    while start < whole.len() {
        let context = scanner.context_at(start);
        let rest = &whole[start..];
        let table = context.table_header.is_empty().then(|| short_table(rest));
        let table = table.flatten().filter(|it| it.len() >= MIN_TABLE_BYTES);
        let text = table.unwrap_or_else(|| before_table(first_passage(rest), rest));
        passages.push(Passage {
            text,
            offset,
            context,
        });
        (start, offset) = (start + text.len(), offset + text.chars().count());
    }
    passages
}

/// Where the first row of a table begins, if one does in `text`.
fn first_row(text: &str) -> Option<usize> {
    let prose = text.split_inclusive('\n').take_while(|line| !is_row(line));
    Some(prose.map(str::len).sum()).filter(|at| *at < text.len())
}

/// The table that `rest` begins with, and its caption, if it is short enough to be kept whole.
fn short_table(rest: &str) -> Option<&str> {
    let room = &rest[..rest.floor_char_boundary(CAPTION_BYTES + TABLE_BYTES)];
    let top = first_row(room).filter(|at| *at <= CAPTION_BYTES)?;
    let rows = room[top..]
        .split_inclusive('\n')
        .take_while(|line| is_row(line));
    let end = top + rows.map(str::len).sum::<usize>();
    (end < room.len() || end == rest.len()).then(|| &rest[..end])
}

/// Leaves a table that begins in `passage`, with its caption, to the next one.
fn before_table<'a>(passage: &'a str, rest: &'a str) -> &'a str {
    let reach = &rest[..rest.floor_char_boundary(passage.len() + CAPTION_BYTES)];
    let Some(top) = first_row(reach).filter(|at| *at > CAPTION_BYTES) else {
        return passage;
    };
    let lines = rest[..top].rmatch_indices('\n').map(|(at, _)| at + 1);
    let caption = lines.take_while(|at| top - at <= CAPTION_BYTES).last();
    &rest[..caption.unwrap_or(top)]
}

/// Ends at the strongest break in the second half of the room: paragraph, line, sentence, word.
fn first_passage(rest: &str) -> &str {
    let room = whole_lines(rest, PASSAGE_BYTES);
    if room.len() == rest.len() {
        return room;
    }
    if room.is_empty() {
        // A wide row is a passage by itself.
        let most = &rest[..rest.floor_char_boundary(STRETCH_CHARS)];
        return most
            .find('\n')
            .map_or_else(|| whole_words(rest, STRETCH_CHARS), |end| &rest[..=end]);
    }
    // A dot after a digit may be an ordinal's, as in `19. yüzyıl`.
    let ends = ["\n\n", "\n", ". "].into_iter().filter_map(|mark| {
        let at = room.rfind(mark).filter(|at| {
            mark != ". " || !room.ends_with('\n') && !room[..*at].ends_with(char::is_numeric)
        })?;
        Some(at + mark.len())
    });
    let mut ends = ends.filter(|end| *end > PASSAGE_BYTES / 2);
    &room[..ends.next().unwrap_or(room.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_falls_into_tiny_passages() {
        let caption = format!("a\n{}\n|\n", "b".repeat(CAPTION_BYTES - 1));
        for piece in ["|\nx\n", "|\n", "\n", "| a |\n|---|\n\n", &caption] {
            let whole = piece.repeat(50_000 / piece.len());
            let passages = split(&whole);
            assert!(passages.len() <= whole.len() / 100, "{piece}");
            assert!(String::from_iter(passages.iter().map(|it| it.text)) == whole);
        }
    }
}
