//! Checked figures against the articles in `$MORATUS_TEST_DATA/aeb`.
//!
//! Each number that stands as a word is put back in its own sentence: restyled, rounded, and
//! altered in four ways. Numbers are read and written here with none of the checker's code.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use moratus_evidence::Evidence;
use serde_json::Value;

#[path = "figures/checking.rs"]
mod checking;
use checking::{escaped, evidence, figures};

/// By the power of a thousand.
const ENGLISH: [&str; 5] = ["", "thousand", "million", "billion", "trillion"];
const TURKISH: [&str; 5] = ["", "bin", "milyon", "milyar", "trilyon"];

/// `digits`, with the point `decimals` from the right, times a thousand to the `power`.
#[derive(Clone, Copy)]
struct Number {
    digits: u64,
    decimals: u32,
    power: usize,
    percent: bool,
    grouped: bool,
}

impl Number {
    /// Takes `1,234.5` and `12,5`. What `1.234` means depends on the page, so it is passed over.
    fn read(word: &str, next: &str) -> Option<Self> {
        let bare = word.trim_matches('%');
        let (whole, fraction) = match bare.rsplit_once(['.', ',']) {
            Some((whole, fraction)) if fraction.len() != 3 => (whole, fraction),
            _ => (bare, ""),
        };
        let mut groups = whole.split(',');
        let first = groups.next()?;
        let joined = whole.replace(',', "") + fraction;
        let plain = !first.is_empty()
            && (first == "0" || !first.starts_with('0'))
            && groups.all(|group| group.len() == 3)
            && joined.len() <= 12
            && joined.bytes().all(|b| b.is_ascii_digit());
        plain.then_some(Self {
            digits: joined.parse().ok()?,
            decimals: fraction.len() as u32,
            power: ENGLISH.iter().position(|&name| name == next).unwrap_or(0),
            percent: bare != word || next == "percent",
            grouped: whole.contains(',') || whole.len() > 4,
        })
    }

    /// Its digits as printed, without separators or closing zeros after the point.
    fn literal(self) -> String {
        (self.digits as f64 / 10_f64.powi(self.decimals as i32)).to_string()
    }

    fn write(self, turkish: bool, random: &mut Rng) -> String {
        let (group, point, scales) = if turkish {
            ('.', ',', TURKISH)
        } else {
            (',', '.', ENGLISH)
        };
        let group = [group, group, group, ' ', '\u{A0}', '\u{202F}'][random.usize(..6)];
        let unit = 10_u64.pow(self.decimals);
        let mut text = (self.digits / unit).to_string();
        if self.grouped {
            for at in (1..text.len()).rev().skip(2).step_by(3) {
                text.insert(at, group);
            }
        }
        if self.decimals > 0 {
            text += &format!("{point}{:01$}", self.digits % unit, self.decimals as usize);
        }
        match (self.percent, turkish, random.bool()) {
            (true, true, true) => format!("%{text}"),
            (true, true, false) => format!("yüzde {text}"),
            (true, false, true) => format!("{text}%"),
            (true, false, false) => format!("{text} percent"),
            _ => format!("{text} {}", scales[self.power])
                .trim_end()
                .to_owned(),
        }
    }

    /// Half of the time, `1.2 million` in full, or `105,000` as `105 thousand`.
    fn restyled(mut self, random: &mut Rng) -> Self {
        if random.bool() {
            if self.power > 0 && self.decimals <= 3 {
                self.digits *= 10_u64.pow(3 * self.power as u32 - self.decimals);
                (self.power, self.decimals, self.grouped) = (0, 0, true);
            } else if self.grouped && self.decimals == 0 && self.digits.is_multiple_of(1000) {
                (self.digits, self.power) = (self.digits / 1000, self.power + 1);
            }
        }
        self
    }

    /// To one decimal fewer, or to two or three leading digits. A year is never rounded.
    fn rounded(mut self, random: &mut Rng) -> Option<Self> {
        let original = self.digits;
        if self.decimals > 0 {
            (self.digits, self.decimals) = ((original + 5) / 10, self.decimals - 1);
            return (original >= 10 && !original.is_multiple_of(10)).then_some(self);
        }
        let dropped = (original.checked_ilog10()? + 1).checked_sub(random.u32(2..=3))?;
        let unit = 10_u64.pow(dropped);
        self.digits = (original + unit / 2) / unit * unit;
        let is_year = !self.grouped && (1000..=2100).contains(&original);
        (self.digits != original && !is_year).then(|| self.restyled(random))
    }

    fn altered(self, change: &str, random: &mut Rng) -> Option<Self> {
        let mut text = self.digits.to_string().into_bytes();
        let at = random.usize(..text.len());
        let digits = match change {
            "ten times" => self.digits * 10,
            "5 to 50%" => {
                let share = (0.05 + 0.45 * random.f64()) * if random.bool() { 1.0 } else { -1.0 };
                (self.digits as f64 * (1.0 + share)).round() as u64
            }
            _ => {
                match change {
                    "one digit" => text[at] = b'0' + (text[at] - b'0' + random.u8(1..10)) % 10,
                    _ => text.swap(at.saturating_sub(1), at),
                }
                String::from_utf8(text).unwrap().parse().unwrap()
            }
        };
        (digits != self.digits).then_some(Self { digits, ..self })
    }
}

/// A number, and the rest of its sentence.
struct Found {
    before: String,
    number: Number,
    after: String,
}

fn numbers_in(page: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for line in page.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        for sentence in words.split_inclusive(|word| {
            word.trim_end_matches(['"', '”', ')'])
                .ends_with(['.', '!', '?'])
        }) {
            for (at, word) in sentence.iter().enumerate() {
                let opened = word.trim_start_matches(['(', '$', '€', '£', '“', '"']);
                let bare = opened.trim_end_matches(['.', ',', ';', ':', ')', '”', '"']);
                let next = sentence
                    .get(at + 1)
                    .filter(|_| bare == opened)
                    .unwrap_or(&"");
                let unit = next.trim_end_matches(|c: char| !c.is_alphanumeric());
                let Some(number) = Number::read(bare, unit) else {
                    continue;
                };
                let takes_next = number.power > 0 || unit == "percent";
                let closing = if takes_next {
                    &next[unit.len()..]
                } else {
                    &opened[bare.len()..]
                };
                let rest = &sentence[at + 1 + usize::from(takes_next)..];
                found.push(Found {
                    before: format!(
                        "{} {}",
                        sentence[..at].join(" "),
                        &word[..word.len() - opened.len()]
                    ),
                    number,
                    after: format!("{closing} {}", rest.join(" ")),
                });
            }
        }
    }
    found
}

/// Every run of digits in the page, with its separators taken each way that they can be.
fn literals(page: &str) -> HashSet<String> {
    let runs = page.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let runs = runs.map(|run| run.trim_matches(['.', ',']));
    let readings =
        runs.flat_map(|run| [run.replace(',', ""), run.replace('.', "").replace(',', ".")]);
    readings
        .filter_map(|text| Some(text.parse::<f64>().ok()?.to_string()))
        .collect()
}

fn is_flagged(sentence: &str, turkish: bool, page: &Evidence) -> bool {
    let markdown = format!("{}[^1]", escaped(sentence.trim()));
    let all = figures(&markdown, if turkish { "tr" } else { "en" }, page);
    all.iter().any(|it| it.status.is_doubtful())
}

#[test]
fn altered_figures_are_flagged_and_true_ones_are_not() {
    let data = env::var_os("MORATUS_TEST_DATA")
        .expect("set MORATUS_TEST_DATA to the folder that holds aeb/ground-truth.json");
    let path = Path::new(&data).join("aeb/ground-truth.json");
    let json = fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let pages: BTreeMap<String, Value> = serde_json::from_str(&json).unwrap();
    assert_eq!(pages.len(), 181);

    let mut random = Rng::with_seed(1);
    let mut tallies: BTreeMap<String, (u32, u32)> = BTreeMap::new();
    for page in pages.values() {
        let page = page["articleBody"].as_str().unwrap();
        let (texts, literals) = (evidence(&[&page.replace(" = ", " ")], ""), literals(page));
        for Found {
            before,
            number,
            after,
        } in numbers_in(page)
        {
            let mut cases = vec![
                ("true", "restyled", Some(number.restyled(&mut random))),
                ("true", "rounded", number.rounded(&mut random)),
            ];
            for change in ["one digit", "transposed", "5 to 50%", "ten times"] {
                cases.push(("altered", change, number.altered(change, &mut random)));
            }
            for (truth, change, number) in cases {
                let Some(number) = number else { continue };
                let turkish = random.bool();
                let sentence = format!("{before}{}{after}", number.write(turkish, &mut random));
                let flagged = is_flagged(&sentence, turkish, &texts);
                let mut rows = Vec::from_iter(
                    (truth == "altered").then(|| "altered, none excluded".to_owned()),
                );
                if truth == "true" || !literals.contains(&number.literal()) {
                    let style = if turkish { "Turkish" } else { "English" };
                    rows.extend([
                        truth.to_owned(),
                        format!("{truth}: {change}"),
                        format!("{truth} in {style} style"),
                    ]);
                }
                for row in rows {
                    let (hits, all) = tallies.entry(row).or_default();
                    (*hits, *all) = (*hits + u32::from(flagged), *all + 1);
                }
            }
        }
    }

    let rate = |row: &str| 100.0 * f64::from(tallies[row].0) / f64::from(tallies[row].1);
    for (row, (hits, all)) in &tallies {
        println!("{row:<26}{hits:>6} of {all:>5} flagged {:>6.2}%", rate(row));
    }
    assert!(rate("altered, none excluded") >= 90.0);
    for style in ["Turkish", "English"] {
        assert!(rate(&format!("altered in {style} style")) >= 95.0);
        assert!(rate(&format!("true in {style} style")) <= 1.0);
    }
}
