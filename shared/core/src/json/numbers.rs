//! Numbers with more digits than a 64-bit integer or a float holds.

use serde_json::Number;

/// Printing a float with this many digits is common, and loses nothing.
const FLOAT_DIGITS: usize = 17;

/// Whether this is a JSON number that would be written back with another value.
pub fn would_be_rounded(text: &str) -> bool {
    let number = text.parse::<Number>().ok().filter(Number::is_f64);
    let Some(float) = number.and_then(|number| number.as_f64()) else {
        return false;
    };
    let written = significant(text);
    let is_integer = !text.contains(['.', 'e', 'E']);
    let is_long_print = !is_integer
        && (1..=FLOAT_DIGITS).contains(&written.len())
        && significant(&format!("{float:.*e}", written.len() - 1)) == written;
    significant(&format!("{float:e}")) != written && !is_long_print
}

fn significant(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    let digits = mantissa.replace(['-', '.'], "");
    digits.trim_matches('0').to_owned()
}

/// Valid JSON with each such number in quotes; `None` if it has none.
pub fn quoted(json: &[u8]) -> Option<Vec<u8>> {
    let (mut result, mut done, mut at) = (Vec::new(), 0, 0);
    let mut in_string = false;
    while let Some(byte) = json.get(at) {
        let mut length = 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => length = 2,
            b'-' | b'0'..=b'9' if !in_string => {
                let is_part = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
                length = json[at..].iter().take_while(is_part).count();
                let number = &json[at..at + length];
                if str::from_utf8(number).is_ok_and(would_be_rounded) {
                    result.extend([&json[done..at], b"\"", number, b"\""].concat());
                    done = at + length;
                }
            }
            _ => {}
        }
        at += length;
    }
    (done > 0).then(|| [&result, &json[done..]].concat())
}
