//! The words that say what a number counts, cut to stems so that their forms compare equal.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use super::tokens::Token;
use crate::words;

pub type Term = u64;

const STEM_LETTERS: usize = 5;
/// The first that leaves three letters is taken off.
const ENDINGS: &str = "lari leri lar ler ies ing ed es le la si s a e i u y";
const EMPTY: &str = "a an the of in on at to for from by with as and or but is are was were be been being has have had do \
does did it its this that these those their there they we our he she his her which who than then also about over under into during \
while amount value figure year years fiscal ended ending end fy percent cent respectively approximately around compared said \
according however meanwhile overall ve veya ile bir bu şu o da de ise ki için gibi kadar göre olarak olan oldu olmuştur idi \
daha en ancak ama fakat yıl yılı yılında yılda yılının ayında yüzde yaklaşık sırasıyla ayrıca böylece buna bunun";
/// They open a sentence in place of a name.
const STAND_INS: &str =
    "marka şirket firma üretici kurum ülke model company brand firm maker group total toplam";

static EMPTY_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| EMPTY.split(' ').collect());

/// Sorted.
#[derive(Clone, Default, PartialEq)]
pub struct Terms(Vec<Term>);

#[derive(Clone, Default)]
pub struct Subject {
    pub terms: Terms,
    /// Short numbers, as in "Level 3" or "30 days", which tell a table's rows apart.
    pub codes: Terms,
    /// The terms that may be names of who or what.
    pub names: Terms,
    /// Those that may be names of where.
    pub places: Terms,
    /// Its names are only carried over from an earlier clause or sentence.
    pub has_borrowed_names: bool,
}

pub fn hashed(word: &str) -> Term {
    let mut hasher = DefaultHasher::new();
    word.hash(&mut hasher);
    hasher.finish()
}

pub fn stem(word: &str) -> Term {
    let plain = |c| {
        "ıçğöşüâ"
            .chars()
            .position(|it| it == c)
            .map_or(c, |at| char::from(b"icgosua"[at]))
    };
    let word: String = word.chars().take(20).map(plain).collect();
    let mut stems = ENDINGS
        .split(' ')
        .filter_map(|ending| word.strip_suffix(ending));
    let stem = stems
        .find(|it| it.len() >= 3 && !(it.ends_with('s') && word.ends_with("ss")))
        .unwrap_or(&word);
    hashed(&stem[..stem.floor_char_boundary(STEM_LETTERS)])
}

/// `None` for a word that says nothing of a subject.
pub fn term(token: &Token) -> Option<Term> {
    let word = token.word.as_str();
    let is_empty = word.starts_with(char::is_numeric)
        || (word.chars().nth(1).is_none() && !token.is_capitalised())
        || EMPTY_WORDS.contains(word)
        || words::scale(word).is_some()
        || words::month(word).is_some();
    (!is_empty).then(|| stem(word))
}

impl FromIterator<Term> for Terms {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Terms {
        let mut terms = Vec::from_iter(terms);
        terms.sort_unstable();
        terms.dedup();
        Terms(terms)
    }
}

impl Terms {
    pub fn iter(&self) -> impl Iterator<Item = Term> {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, term: Term) -> bool {
        self.0.binary_search(&term).is_ok()
    }

    pub fn shared(&self, other: &Terms) -> usize {
        self.iter().filter(|it| other.has(*it)).count()
    }

    pub fn with(&self, other: &Terms) -> Terms {
        self.iter().chain(other.iter()).collect()
    }
}

impl Subject {
    pub fn of(tokens: &[Token]) -> Subject {
        let (mut names, mut places) = (Vec::new(), Vec::new());
        for (at, token) in tokens.iter().enumerate().filter(|it| it.1.is_capitalised()) {
            let (earlier, later) = (
                &tokens[at.saturating_sub(4)..at],
                &tokens[at..tokens.len().min(at + 5)],
            );
            let is_informant = earlier.iter().any(|it| it.word == "according")
                || later
                    .windows(2)
                    .any(|it| it[1].word == "göre" && !it[0].word.starts_with(['1', '2', 'y']));
            let is_place = words::among(token.suffix, "de da te ta nde nda deki daki teki taki")
                || earlier.last().is_some_and(|it| it.word == "in");
            if !is_informant && !token.is(STAND_INS) && super::unit::named(token.written).is_none()
            {
                if is_place { &mut places } else { &mut names }.extend(term(token));
            }
        }
        let is_code = |it: &&Token| it.word.len() <= 3 && it.word.starts_with(char::is_numeric);
        Subject {
            terms: tokens.iter().filter_map(term).collect(),
            codes: tokens
                .iter()
                .filter(is_code)
                .map(|it| hashed(&it.word))
                .collect(),
            names: names.into_iter().collect(),
            places: places.into_iter().collect(),
            has_borrowed_names: false,
        }
    }

    pub fn with(&self, other: &Subject) -> Subject {
        Subject {
            terms: self.terms.with(&other.terms),
            codes: self.codes.with(&other.codes),
            names: self.names.with(&other.names),
            places: self.places.with(&other.places),
            has_borrowed_names: false,
        }
    }

    /// What a clause leaves unsaid is as in the one before.
    pub fn follow(&mut self, earlier: &Subject) {
        if self.terms.is_empty() {
            self.terms = earlier.terms.clone();
        }
        if self.names.is_empty() {
            (self.names, self.has_borrowed_names) = (earlier.names.clone(), true);
        }
    }
}
