//! The numbers of lists' items.

use std::collections::HashMap;
use std::rc::Rc;

pub const LEVELS: usize = 10;
const MAX_PATTERN_BYTES: usize = 200;

/// How Word numbers one level of a list.
pub struct Level {
    pub start: u32,
    /// As for `numeral`, or `-` for a bullet, or empty for no number.
    pub first: &'static str,
    /// `%1` stands for the first level's number.
    pub pattern: String,
    /// Outer levels are shown in digits, whatever their own style.
    pub is_all_digits: bool,
}

#[derive(Clone, Default)]
pub struct List {
    /// Lists of one definition count on from each other.
    pub definition: u32,
    pub levels: [Option<Rc<Level>>; LEVELS],
    /// The number of the list's first item at each level, where it does not count on.
    pub restarts: [Option<u32>; LEVELS],
}

/// Counts numbered paragraphs as Word does.
#[derive(Default)]
pub struct Lists {
    lists: HashMap<u32, List>,
    counters: HashMap<u32, Counters>,
}

impl Lists {
    pub fn insert(&mut self, id: u32, list: List) {
        self.lists.insert(id, list);
    }

    /// The marker of a list's next item at this level.
    pub fn next(&mut self, id: u32, level: usize) -> Option<String> {
        let list = self.lists.get_mut(&id)?;
        let counters = self.counters.entry(list.definition).or_default();
        let restart = list.restarts[level].take();
        counters.count_within(level, restart, |at| {
            list.levels[at].as_ref().map_or(1, |it| it.start)
        });
        let own = list.levels[level].as_ref()?;
        if own.first == "-" || own.pattern.len() > MAX_PATTERN_BYTES {
            return Some("-".to_owned());
        }
        let mut marker = own.pattern.clone();
        for (at, shown) in list.levels.iter().enumerate().take(level + 1) {
            let number = match shown.as_ref().map_or("", |it| it.first) {
                "" | "-" => String::new(),
                first => numeral(
                    counters.get(at)?,
                    if own.is_all_digits { "1" } else { first },
                ),
            };
            marker = marker.replace(&format!("%{}", at + 1), &number);
        }
        Some(marker.trim().to_owned()).filter(|marker| !marker.is_empty())
    }
}

/// The number that each level of a list has reached.
#[derive(Clone, Default)]
pub struct Counters([Option<u32>; LEVELS]);

impl Counters {
    /// Counts an item, which starts the deeper levels anew.
    pub fn count(&mut self, level: usize, start: u32) -> u32 {
        let number = self.0[level].map_or(start, |number| number.saturating_add(1));
        self.0[level] = Some(number);
        self.0[level + 1..].fill(None);
        number
    }

    /// The same, where a level above that has had no item uses up its first number.
    pub fn count_within(
        &mut self,
        level: usize,
        restart: Option<u32>,
        start: impl Fn(usize) -> u32,
    ) {
        for above in 0..level {
            self.0[above].get_or_insert_with(|| start(above));
        }
        if restart.is_some() {
            self.restart(level);
        }
        self.count(level, restart.unwrap_or_else(|| start(level)));
    }

    pub fn restart(&mut self, level: usize) {
        self.0[level..].fill(None);
    }

    pub fn get(&self, level: usize) -> Option<u32> {
        self.0[level]
    }
}

/// In the style whose first number is `first`: `a`, `A`, `i`, `I`, `01`, or else digits.
pub fn numeral(number: u32, first: &str) -> String {
    match (first, number) {
        ("A" | "I", _) => numeral(number, &first.to_lowercase()).to_uppercase(),
        ("a", 1..=260) => {
            let letter = char::from(b'a' + ((number - 1) % 26) as u8);
            letter.to_string().repeat(number.div_ceil(26) as usize)
        }
        ("i", 1..=3999) => roman(number),
        ("01", _) => format!("{number:02}"),
        _ => number.to_string(),
    }
}

fn roman(mut number: u32) -> String {
    let signs = "m cm d cd c xc l xl x ix v iv i".split(' ');
    let mut out = String::new();
    for (sign, worth) in signs.zip([1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]) {
        out.push_str(&sign.repeat((number / worth) as usize));
        number %= worth;
    }
    out
}
