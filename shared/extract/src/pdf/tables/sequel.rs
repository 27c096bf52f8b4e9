//! Whether a page's first table is more of the last page's, so that SQL can have them as one.

use std::collections::HashSet;

use crate::pdf::page::Block;

/// Notes and a running foot are no longer.
const FOOT_CHARS: usize = 600;

#[derive(Default)]
pub struct Sequel {
    /// The last page ended in a table.
    is_open: bool,
    /// What stood above or below that page's tables, as a running head does.
    margins: HashSet<String>,
}

impl Sequel {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn goes_on(&mut self, page: &[Block]) -> bool {
        let (head, foot) = (
            page.iter().map_while(text),
            page.iter().rev().map_while(text),
        );
        let is_old = |line: &String| {
            self.margins.contains(line)
                || line.is_empty()
                || line.contains("continued")
                || line.contains("devam")
        };
        let goes_on = self.is_open && head.clone().map(wording).all(|it| is_old(&it));
        self.is_open = foot.clone().count() < page.len()
            && foot.clone().map(str::len).sum::<usize>() <= FOOT_CHARS;
        self.margins = head.chain(foot).map(wording).collect();
        goes_on
    }
}

fn text(block: &Block) -> Option<&str> {
    match block {
        Block::Text(text) => Some(text),
        Block::Table(_) => None,
    }
}

/// Without the page's number. A year stays, since it may be all that tells two tables apart.
fn wording(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_lowercase);
    let is_paging = |word: &String| {
        word.len() < 4 && word.bytes().all(|it| it.is_ascii_digit())
            || ["page", "of", "sayfa"].contains(&&**word)
    };
    Vec::from_iter(words.filter(|it| !is_paging(it))).join(" ")
}
