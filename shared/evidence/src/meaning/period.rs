//! When a number holds.

use super::tokens::Token;
use crate::words;

const ORDINALS: [&str; 4] = [
    "first 1st 1 ilk birinci",
    "second 2nd 2 ikinci",
    "third 3rd 3 üçüncü",
    "fourth 4th 4 dördüncü",
];
const RELATIVE: &str =
    "last previous prior earlier ago now today currently geçen önceki evvelki bugün şimdi artık";
/// Around a year that a change is measured from, or that dates something else.
const BEFORE_BASE: &str =
    "since than compared versus vs against founded established launched born opened";
const AFTER_BASE: &str =
    "göre kıyasla oranla nazaran beri itibaren kurulan kurulmuş açılan doğan başlayan";

#[derive(Clone, Default, PartialEq)]
pub struct Period {
    pub years: Vec<u16>,
    /// A bit for each.
    pub months: u16,
    pub quarters: u8,
    /// It says "last year" or the like, which names no year.
    pub is_relative: bool,
    /// The years come from further off, so they may date something else.
    pub is_guess: bool,
    /// They are those of an earlier clause, or of a caption.
    pub is_inherited: bool,
}

/// `2019`, and the `FY19` or `F2019` of accounts.
pub fn year(token: &Token) -> Option<u16> {
    let digits = token.word.trim_start_matches(['f', 'y']);
    let year = digits.parse().ok()?;
    match digits.len() {
        2 if token.word.len() > 2 => Some(2000 + year),
        4 if (1800..=2100).contains(&year) => Some(year),
        _ => None,
    }
}

/// Where the words say "last year" or the like.
pub fn relative_times(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let is_year = |it: &Token| it.word.starts_with("yıl") || it.is("year sene");
    (0..tokens.len()).filter(move |at| {
        tokens[*at].is(RELATIVE)
            || (tokens[*at].is("this bu next gelecek") && tokens.get(at + 1).is_some_and(is_year))
    })
}

/// "Up 5% from last year" is not about last year, and "up from 5 last year" is.
fn is_relative(tokens: &[Token]) -> bool {
    let is_word = |it: &&Token| !it.word.starts_with(char::is_numeric);
    relative_times(tokens).any(|at| {
        let mut earlier = tokens[..at].iter().rev().take(4).take_while(is_word);
        let mut later = tokens[at..].iter().take(6).take_while(is_word);
        !earlier.any(|it| it.is(BEFORE_BASE) || it.word == "from")
            && !later.any(|it| it.is(AFTER_BASE))
    })
}

/// The words before and after a token are `earlier` and `later`.
fn is_base(earlier: &[Token], later: &[Token]) -> bool {
    let is_range = earlier.last().is_some_and(|it| it.word == "from");
    let is_index = later.first().is_some_and(|it| it.word == "100");
    is_range
        || is_index
        || earlier.iter().rev().take(2).any(|it| it.is(BEFORE_BASE))
        || later
            .iter()
            .take(3)
            .take_while(|it| year(it).is_none())
            .any(|it| it.is(AFTER_BASE))
}

impl Period {
    /// `is_amount` tells the tokens that only look like years.
    pub fn of(tokens: &[Token], is_amount: impl Fn(&Token) -> bool) -> Period {
        let mut period = Period::default();
        for (at, token) in tokens.iter().enumerate() {
            let (earlier, later) = (&tokens[..at], &tokens[at + 1..]);
            let next = later.first().map_or("", |it| it.word.as_str());
            if let Some(year) =
                year(token).filter(|_| !is_amount(token) && !is_base(earlier, later))
            {
                // `2023-24`.
                let is_span = later
                    .first()
                    .is_some_and(|it| it.span.start == token.span.end + 1)
                    && next.parse() == Ok((year + 1) % 100);
                for year in [year].into_iter().chain(is_span.then_some(year + 1)) {
                    period
                        .years
                        .extend((!period.years.contains(&year)).then_some(year));
                }
            }
            if let Some(month) = words::month(&token.word).filter(|_| {
                (token.is_capitalised() || next.starts_with("ay")) && !is_base(earlier, later)
            }) {
                period.months |= 1 << month;
            }
            let is_counted = next.starts_with("quarter")
                || next.starts_with("çeyre")
                || (next == "fiscal" && later.get(1).is_some_and(|it| it.word == "quarter"));
            let named = ORDINALS.iter().position(|it| is_counted && token.is(it));
            let short = || {
                ["q1 1q 1ç", "q2 2q 2ç", "q3 3q 3ç", "q4 4q 4ç"]
                    .iter()
                    .position(|it| token.word.len() <= 3 && token.is(it))
            };
            period.quarters |= named.or_else(short).map_or(0, |it| 1 << it);
        }
        period.is_relative = period.years.is_empty() && is_relative(tokens);
        period
    }

    pub fn with(&self, other: &Period) -> Period {
        let more = other.years.iter().filter(|it| !self.years.contains(it));
        Period {
            years: self.years.iter().chain(more).copied().collect(),
            months: self.months | other.months,
            quarters: self.quarters | other.quarters,
            is_relative: self.is_relative || other.is_relative,
            is_guess: self.is_guess || other.is_guess,
            is_inherited: self.is_inherited || other.is_inherited,
        }
    }

    /// Takes the years of what stands around it, if it has no time of its own.
    pub fn follow(&mut self, earlier: &Period, is_guess: bool) {
        if self.years.is_empty() && !self.is_relative {
            (self.years, self.is_guess) = (earlier.years.clone(), is_guess || earlier.is_guess);
            self.is_inherited = !self.years.is_empty();
        }
    }

    /// Whether a source's period rules out this one of a claim, with no better place to show for it.
    pub fn is_ruled_out_by(&self, source: &Period) -> bool {
        self.is_other_year(source) && !self.is_guess && !self.is_inherited && !source.is_guess
    }

    pub fn shares_year(&self, other: &Period) -> bool {
        self.years.iter().any(|it| other.years.contains(it))
    }

    pub fn is_other_year(&self, other: &Period) -> bool {
        !self.years.is_empty() && !other.years.is_empty() && !self.shares_year(other)
    }

    /// Another month or quarter.
    pub fn is_other_part(&self, other: &Period) -> bool {
        let differ = |a: u16, b: u16| a != 0 && b != 0 && a & b == 0;
        differ(self.months, other.months) || differ(self.quarters.into(), other.quarters.into())
    }

    pub fn shares_part(&self, other: &Period) -> bool {
        self.months & other.months != 0 || self.quarters & other.quarters != 0
    }

    pub fn differs(&self, other: &Period) -> bool {
        self.is_other_year(other) || self.is_other_part(other)
    }
}
