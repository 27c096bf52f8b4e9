//! The numbers that a model has sent to functions and apps. One that comes back proves nothing.

use std::collections::HashSet;

#[derive(Default)]
pub struct Sent(HashSet<String>);

/// The same however a function spells the number.
fn digits(number: &str) -> String {
    number.replace(['.', ','], "").trim_matches('0').to_owned()
}

fn is_apart(c: char) -> bool {
    !c.is_ascii_digit() && c != '.' && c != ','
}

impl Sent {
    pub fn add(&mut self, arguments: &str) {
        // In JSON a comma parts numbers, but in a string it may group digits.
        let numbers = arguments
            .split(is_apart)
            .flat_map(|it| it.split(',').chain([it]));
        self.0.extend(numbers.map(digits));
    }

    pub fn left_out_of(&self, returned: &str) -> String {
        let pieces = returned.split_inclusive(is_apart).map(|piece| {
            let number = piece.trim_end_matches(is_apart);
            match number.contains(|c: char| c.is_ascii_digit()) && self.0.contains(&digits(number))
            {
                true => &piece[number.len()..],
                false => piece,
            }
        });
        pieces.collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_that_any_call_sent_is_left_out_in_any_spelling() {
        let mut sent = super::Sent::default();
        sent.add(r#"{"paid":[1850,37]}"#);
        sent.add(r#"{"note":"93,020"}"#);
        assert_eq!(
            sent.left_out_of("Paid 1,850.00 of 249.90, and 37 or 93.020 left"),
            "Paid  of 249.90, and  or  left"
        );
    }
}
