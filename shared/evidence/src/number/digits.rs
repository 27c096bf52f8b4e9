//! What a run of digits and separators is worth, in either language's style.

/// Values are whole multiples of a billionth, so that equal figures compare equal.
pub const ONE: u128 = 1_000_000_000;
/// Longer runs are identifiers.
pub const MAX_LENGTH: usize = 40;
pub const SPACES: [char; 4] = [' ', '\u{A0}', '\u{202F}', '\u{2009}'];

/// One way to read a figure.
#[derive(Clone, Copy)]
pub struct Reading {
    pub value: u128,
    /// The worth of the last digit written.
    pub place: u128,
    /// The less likely reading of `1.234`, as a little over one.
    pub doubtful: bool,
}

impl Reading {
    pub fn new(whole: &str, fraction: &str) -> Option<Self> {
        let mut digits = whole.bytes().filter(u8::is_ascii_digit);
        let mut value = digits.try_fold(0_u128, |sum, digit| {
            sum.checked_mul(10)?
                .checked_add(u128::from(digit - b'0') * ONE)
        })?;
        let mut place = ONE;
        for digit in fraction.bytes().filter(u8::is_ascii_digit).take(9) {
            place /= 10;
            value = value.checked_add(u128::from(digit - b'0') * place)?;
        }
        Some(Self {
            value,
            place,
            doubtful: false,
        })
    }

    pub fn times(self, scale: u128) -> Option<Self> {
        Some(Self {
            value: self.value.checked_mul(scale)?,
            place: self.place.checked_mul(scale)?,
            doubtful: false,
        })
    }
}

pub fn count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length of the number that the text opens with.
pub fn extent(text: &str) -> usize {
    let mut end = count(text);
    // A space only groups thousands, so `2024 105` and `1.5 100` are two numbers each.
    let mut groups = end <= 3 && !text.starts_with('0');
    while let Some(separator) = text[end..].chars().next() {
        let next = end + separator.len_utf8();
        let digits = count(&text[next..]);
        match separator {
            '.' | ',' if digits > 0 => groups = false,
            '\'' | '’' if groups && digits == 3 => {}
            _ if groups && digits == 3 && SPACES.contains(&separator) => {}
            _ => break,
        }
        end = next + digits;
    }
    end
}

pub fn groups(number: &str) -> impl Iterator<Item = &str> {
    number.split(|c: char| !c.is_ascii_digit())
}

/// The likeliest first. None, if it is no single number, as `12.03.2024` is not.
pub fn readings(number: &str) -> Vec<Reading> {
    let whole = is_grouped(number)
        .then(|| Reading::new(number, ""))
        .flatten();
    let decimal = number.rfind(['.', ',']).and_then(|at| {
        let (front, point, fraction) = (&number[..at], &number[at..=at], &number[at + 1..]);
        let reading = Reading::new(front, fraction)?;
        // Nobody writes five as `5,000`.
        let likely = whole.is_none() || !fraction.ends_with("00");
        (is_grouped(front) && !front.contains(point) && likely).then_some(Reading {
            doubtful: whole.is_some(),
            ..reading
        })
    });
    whole.into_iter().chain(decimal).collect()
}

/// Plain digits, or thousands under one separator. India groups by two before the last three.
fn is_grouped(number: &str) -> bool {
    let sizes: Vec<usize> = groups(number).map(str::len).collect();
    let [first, middle @ .., last] = sizes.as_slice() else {
        return true;
    };
    let has = |mark| number.contains(mark);
    let separators = [has('.'), has(','), number.contains(SPACES)];
    *first <= 3
        && *last == 3
        && !number.starts_with('0')
        && separators.iter().filter(|&&used| used).count() <= 1
        && middle
            .iter()
            .all(|&size| size == 3 || (size == 2 && has(',')))
}
