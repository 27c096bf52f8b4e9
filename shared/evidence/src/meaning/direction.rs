//! Whether a change is a rise or a fall.

use super::tokens::Token;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
}

const UP: &str = "up rose rise rises risen rising grew grow grows grown growth gained climbed jumped surged soared higher expanded";
const DOWN: &str = "down fell fall falls fallen falling drop drops dropped shrank shrunk lower plunged slumped contracted contraction";
const UP_STEMS: &str =
    "increas artış arttı artar artmış artır artıyor artma artan büyüd büyüm büyüy yüksel";
const DOWN_STEMS: &str =
    "decreas declin reduc azal düşüş düştü düşer düşmüş düşen geriled gerilem geriley daral küçül";

fn of_word(token: &Token) -> Option<Direction> {
    let opens = |stems: &str| stems.split(' ').any(|it| token.word.starts_with(it));
    let up = (token.is(UP) || opens(UP_STEMS)).then_some(Direction::Up);
    up.or((token.is(DOWN) || opens(DOWN_STEMS)).then_some(Direction::Down))
}

/// `None` if the words name both, or neither.
pub fn of<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> Option<Direction> {
    let mut named = tokens.into_iter().filter_map(of_word);
    let first = named.next()?;
    named.all(|it| it == first).then_some(first)
}

/// "10% more", which unlike "more than 10%" is a change.
pub fn compared(later: &[Token]) -> Option<Direction> {
    let next = later.iter().find(|it| !it.is("percent daha"))?;
    next.is("more fazla")
        .then_some(Direction::Up)
        .or(next.is("less fewer az").then_some(Direction::Down))
}

/// Whether a table's label is that of a change.
pub fn names_change(tokens: &[Token]) -> bool {
    tokens.iter().any(|it| {
        of_word(it).is_some() || it.is("change yoy variance fark") || it.word.starts_with("değişim")
    })
}
