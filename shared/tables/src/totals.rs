//! Finds the rows that total others, which a sum would count twice.
//!
//! A label only raises the question, since Total is also a company. The numbers answer it.

use std::collections::HashMap;

use crate::letters::folded;

const TOTAL_WORDS: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "sum",
    "toplam",
    "toplami",
    "toplamlar",
    "yekün",
    "gesamt",
    "summe",
    "totale",
];
const MEAN_WORDS: [&str; 4] = ["average", "mean", "ortalama", "ortalamasi"];
const QUALIFIERS: [&str; 7] = ["grand", "sub", "overall", "all", "genel", "ara", "general"];
/// How many earlier totals a total may reach back over.
const REACH: usize = 64;
/// For figures that were rounded one by one.
const TOLERANCE: f64 = 0.002;
/// Up to this, a sum that few rows share may be there by chance.
const SMALL: f64 = 1000.0;
/// And up to this, any sum may be.
const TINY: f64 = 10.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Label {
    /// Such as `Total Fitness`, in a row that has its date and its other names as ordinary rows do.
    Unlikely,
    /// Such as `Marmara toplamı`, or none where other rows have one.
    Possible,
    /// Such as `Grand total`.
    Plain,
}

pub fn label(text: &str) -> Option<Label> {
    // Most cells are ruled out here, with nothing allocated.
    let has = |start: &[u8]| {
        text.as_bytes()
            .windows(3)
            .any(|it| it.eq_ignore_ascii_case(start))
    };
    if text.len() > 80
        || ![
            b"tot", b"top", b"sum", b"yek", b"ges", b"ave", b"mea", b"ort",
        ]
        .iter()
        .any(|it| has(*it))
    {
        return None;
    }
    let text = folded(text);
    let words = Vec::from_iter(
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty()),
    );
    let is_total = |word: &&str| TOTAL_WORDS.contains(word) || MEAN_WORDS.contains(word);
    let is_plain = words
        .iter()
        .all(|word| is_total(word) || QUALIFIERS.contains(word));
    words.iter().any(is_total).then_some(if is_plain {
        Label::Plain
    } else {
        Label::Possible
    })
}

/// The sum of each column of numbers over some rows.
#[derive(Clone, Default)]
struct Sums {
    rows: usize,
    of: Vec<f64>,
}

impl Sums {
    fn add(&mut self, rows: usize, values: &[f64]) {
        self.rows += rows;
        self.of.resize(self.of.len().max(values.len()), 0.0);
        self.of
            .iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum += value);
    }

    fn pairs<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + Clone + 'a {
        let pairs = values.iter().copied().zip(self.of.iter().copied());
        pairs.filter(|(value, _)| *value != 0.0)
    }
}

pub struct Candidate {
    /// From 1.
    pub row: usize,
    pub text: String,
    label: Label,
    values: Vec<f64>,
    /// The ordinary rows since the candidate before it.
    above: Sums,
    found: Option<Found>,
    pub is_total: bool,
    /// It counts as an ordinary row, though something speaks for a total.
    pub is_doubtful: bool,
}

/// How a candidate's numbers match the other rows.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Above,
    /// It has no label, and is small enough to be their sum by chance.
    SmallAbove,
    Elsewhere,
}

impl Candidate {
    /// If `is_strict`, it takes more than a tiny count beside a column that does not fit.
    fn follows_from(&self, sums: &Sums, is_strict: bool) -> bool {
        let is_mean = MEAN_WORDS
            .iter()
            .any(|word| folded(&self.text).contains(word));
        let share = if is_mean { sums.rows as f64 } else { 1.0 };
        let tolerance = if self.text.is_empty() {
            1e-9
        } else {
            TOLERANCE
        };
        let fits =
            |(value, sum): (f64, f64)| (value - sum / share).abs() <= value.abs() * tolerance;
        let pairs = sums.pairs(&self.values);
        let fitting = pairs.clone().filter(|it| fits(*it));
        let is_telling = fitting
            .clone()
            .any(|(value, _)| value.abs() > TINY || value.fract() != 0.0);
        let (fitting, all) = (fitting.count(), pairs.count());
        match (sums.rows, self.label) {
            (1, _) => !self.text.is_empty() && fitting == all && all > 0,
            (_, Label::Plain) => fitting > 0,
            // A price or a rate has no total, but one column in many may fit by chance.
            _ => fitting > 0 && fitting * 3 >= all && (fitting == all || is_telling || !is_strict),
        }
    }

    fn exceeds(&self, bound: f64) -> bool {
        self.values.iter().any(|it| it.abs() > bound)
    }

    /// As a `SUM` that passed over the numbers that were typed as text.
    fn dwarfs(&self, sums: &Sums) -> bool {
        let mut pairs = sums.pairs(&self.values);
        sums.rows >= 10 && pairs.any(|(value, sum)| sum > 0.0 && value >= sum * 0.5)
    }

    /// As the total of a list that shows only its largest items, or that has changed since.
    fn outweighs(&self, sums: &Sums) -> bool {
        let mut pairs = sums.pairs(&self.values);
        self.label == Label::Plain
            && sums.rows > 1
            && pairs.any(|(value, sum)| sum > 0.0 && value >= sum * 0.9)
    }
}

#[derive(Default)]
pub struct Totals {
    candidates: Vec<Candidate>,
    since: Sums,
    rows: usize,
}

impl Totals {
    /// `values` has zero for an empty cell.
    pub fn add(&mut self, label: Option<(Label, &str)>, values: &[f64]) {
        self.rows += 1;
        match label.filter(|_| values.iter().any(|it| *it != 0.0)) {
            None => self.since.add(1, values),
            Some((label, text)) => self.candidates.push(Candidate {
                row: self.rows,
                text: text.to_owned(),
                label,
                values: values.to_vec(),
                above: std::mem::take(&mut self.since),
                found: None,
                is_total: false,
                is_doubtful: false,
            }),
        }
    }

    /// Rows of one label are of one kind, so a first round shows how most of them match.
    pub fn judge(mut self) -> Vec<Candidate> {
        self.round(false, |it| it.found.is_some());
        let (mut of_label, mut alike) = (HashMap::new(), HashMap::new());
        let kind = |it: &Candidate| (it.text.clone(), it.found.map(|it| it == Found::Elsewhere));
        for candidate in &self.candidates {
            *of_label.entry(candidate.text.clone()).or_insert(0) += 1;
            *alike.entry(kind(candidate)).or_insert(0) += 1;
        }
        let is_usual = |it: &Candidate| {
            alike
                .get(&kind(it))
                .is_some_and(|count| count * 2 > of_label[&it.text])
        };
        for it in &mut self.candidates {
            it.is_doubtful =
                it.label == Label::Plain || (it.is_total && (!it.text.is_empty() || is_usual(it)));
        }
        // Subtotals come several to a table, or at its end. A lone match elsewhere needs more proof.
        let matched = Vec::from_iter(
            self.candidates
                .iter()
                .filter(|it| it.is_total && it.label != Label::Plain),
        );
        let is_lone = matches!(matched[..], [only] if only.row < self.rows);
        self.round(is_lone, |it| match (it.found, it.label) {
            (None, _) => false,
            (Some(Found::SmallAbove), _) => is_usual(it) && it.exceeds(TINY),
            (_, Label::Unlikely) => is_usual(it),
            _ => true,
        });
        self.candidates
    }

    fn round(&mut self, is_strict: bool, is_total: impl Fn(&Candidate) -> bool) {
        let (mut all, mut all_above) = (self.since.clone(), Sums::default());
        self.candidates
            .iter()
            .for_each(|it| all.add(it.above.rows, &it.above.of));
        for at in 0..self.candidates.len() {
            let (earlier, [own, later @ ..]) = self.candidates.split_at_mut(at) else {
                break;
            };
            all_above.add(own.above.rows, &own.above.of);
            let below = later.first().map_or(&self.since, |next| &next.above);
            let follows_from = |sums: &Sums| own.follows_from(sums, is_strict);
            let mut up = own.above.clone();
            let mut reach = earlier.iter().rev().take(REACH);
            let from_above = follows_from(&up)
                || reach.any(|it| {
                    if !it.is_total {
                        up.add(1, &it.values);
                    }
                    up.add(it.above.rows, &it.above.of);
                    follows_from(&up)
                })
                || follows_from(&all_above);
            let is_last = later.is_empty() && self.since.rows == 0;
            own.found = match (from_above, own.text.is_empty()) {
                (true, true) if !is_last && !own.exceeds(SMALL) => Some(Found::SmallAbove),
                (true, _) => Some(Found::Above),
                (false, true) => (is_last && own.dwarfs(&all_above)).then_some(Found::Elsewhere),
                (false, false) => ([below, &all].into_iter().any(follows_from)
                    || [&own.above, below].iter().any(|it| own.outweighs(it)))
                .then_some(Found::Elsewhere),
            };
            own.is_total = is_total(own);
            if !own.is_total {
                all_above.add(1, &own.values);
            }
        }
    }
}
