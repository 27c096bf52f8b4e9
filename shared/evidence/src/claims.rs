//! The sentences and table rows of a document, and which sources answer for each.

use std::collections::BTreeSet;
use std::ops::Range;

use moratus_markdown::model::{Block, Document, Row, Table, plain_text};

use super::sentences::{self, Sentence};
use super::words;

/// A sentence, or a row with its cells joined.
#[derive(Default)]
pub struct Claim {
    pub text: String,
    pub parts: Vec<Part>,
}

/// A whole sentence, or one cell.
pub struct Part {
    pub span: Range<usize>,
    pub sources: BTreeSet<u32>,
    /// What a header such as "Sales (million)" multiplies the cell by.
    pub scale: Option<u128>,
}

pub fn each(document: &Document, visit: &mut dyn FnMut(&Claim)) {
    let mut walk = Walk { document, visit };
    walk.sentences(sentences::split(&document.headline, document));
    walk.blocks(&document.blocks);
    for note in &document.notes {
        walk.blocks(&note.blocks);
    }
}

struct Walk<'a> {
    document: &'a Document,
    visit: &'a mut dyn FnMut(&Claim),
}

impl Walk<'_> {
    fn blocks(&mut self, blocks: &[Block]) {
        for (index, block) in blocks.iter().enumerate() {
            match block {
                Block::Heading { .. } | Block::Paragraph(_) => {
                    self.sentences(self.split(Some(block)))
                }
                Block::List(list) => list.items.iter().for_each(|item| self.blocks(&item.blocks)),
                Block::Quote(blocks) => self.blocks(blocks),
                Block::Table(table) => {
                    let caption = self.caption(blocks[..index].last(), &blocks[index + 1..]);
                    self.table(table, caption);
                }
                Block::Chart(_) | Block::Code(_) | Block::Image(_) | Block::Rule => {}
            }
        }
    }

    fn split(&self, block: Option<&Block>) -> Vec<Sentence> {
        match block {
            Some(Block::Heading { content, .. } | Block::Paragraph(content)) => {
                sentences::split(content, self.document)
            }
            _ => Vec::new(),
        }
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) {
        for Sentence { text, sources } in sentences {
            let parts = vec![Part {
                span: 0..text.len(),
                sources,
                scale: None,
            }];
            (self.visit)(&Claim { text, parts });
        }
    }

    fn caption(&self, before: Option<&Block>, after: &[Block]) -> Sentence {
        let opens = |line: &[Sentence], list: &str| {
            let first = line
                .first()
                .and_then(|first| words::split(&first.text).next());
            first.is_some_and(|word| words::among(&words::folded(word), list))
        };
        let mut lines = self.split(before);
        if !opens(&lines, "table tablo") {
            lines = Vec::from_iter(lines.pop().filter(|last| !sentences::has_stop(&last.text)));
        }
        let below = self.split(
            after
                .first()
                .filter(|block| matches!(block, Block::Paragraph(_))),
        );
        let names_next = matches!(after.get(1), Some(Block::Table(_)));
        if opens(&below, "source sources kaynak kaynaklar")
            || (opens(&below, "table tablo") && !names_next)
        {
            lines.extend(below);
        }
        let mut caption = Sentence::default();
        for line in lines {
            caption.text.extend([&line.text, " "]);
            caption.sources.extend(line.sources);
        }
        caption
    }

    fn table(&mut self, table: &Table, mut caption: Sentence) {
        let header = table
            .header
            .as_ref()
            .map(|row| self.cells(row))
            .unwrap_or_default();
        caption
            .sources
            .extend(header.iter().take(1).flat_map(|corner| &corner.sources));
        let overall = words::stated_scale(&caption.text);
        let scales: Vec<_> = header
            .iter()
            .map(|cell| words::stated_scale(&cell.text))
            .collect();
        let numbered = is_numbered(table);

        let body = table.rows.iter().map(|row| (row, true));
        for (row, in_body) in table.header.iter().map(|row| (row, false)).chain(body) {
            let cells = self.cells(row);
            let mut shared = caption.sources.clone();
            if in_body {
                shared.extend(cells.iter().flat_map(|cell| &cell.sources));
            }
            let label = cells
                .first()
                .and_then(|cell| words::stated_scale(&cell.text));
            let mut claim = Claim::default();
            for (column, cell) in cells.iter().enumerate().skip(usize::from(numbered)) {
                if !claim.text.is_empty() {
                    claim.text.push_str(" | ");
                }
                let start = claim.text.len();
                claim.text.push_str(&cell.text);
                let above = header
                    .get(column)
                    .into_iter()
                    .flat_map(|cell| &cell.sources);
                claim.parts.push(Part {
                    span: start..claim.text.len(),
                    sources: shared.iter().chain(above).copied().collect(),
                    scale: scales.get(column).copied().flatten().or(label).or(overall),
                });
            }
            (self.visit)(&claim);
        }
    }

    fn cells(&self, row: &Row) -> Vec<Sentence> {
        row.iter()
            .map(|cell| sentences::whole(cell, self.document))
            .collect()
    }
}

/// A first column that counts 1, 2, 3 is the author's own numbering.
fn is_numbered(table: &Table) -> bool {
    let counts = |(row, count): (&Row, usize)| {
        row.first()
            .is_some_and(|cell| plain_text(cell).trim_end_matches('.').parse() == Ok(count))
    };
    table.rows.len() > 1 && table.rows.iter().zip(1..).all(counts)
}
