//! Cuts that fall between characters, and cuts that keep numbers and table rows whole.

/// How far back a cut looks for a place between words.
const LOOK_BACK_BYTES: usize = 200;

/// The first `count` characters.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices()
        .nth(count)
        .map_or(text, |(end, _)| &text[..end])
}

/// At most `count` characters, the last of them an ellipsis if any were left out.
pub fn shorten(text: &str, count: usize) -> String {
    if first_chars(text, count).len() == text.len() {
        return text.to_owned();
    }
    format!("{}…", first_chars(text, count.saturating_sub(1)))
}

/// One line of at most `count` characters, for titles and snippets. No number is cut.
pub fn one_line(text: &str, count: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(count).collect();
    let line = words.join(" ");
    let short = shorten(&line, count);
    let kept = short.trim_end_matches('…');
    if short == line || !kept.chars().rev().take(2).any(char::is_numeric) {
        return short;
    }
    format!("{}…", whole_words(&line, kept.len()))
}

/// At most `bytes` bytes, ending between words and not in or right after a number, since both
/// `2,236` of `2,236,457` and `1.2` of `1.2 million` would be wrong.
pub fn whole_words(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let no_digit_before = |before: &str| !before.chars().rev().take(3).any(char::is_numeric);
    let after_space = |before: &str| before.ends_with([' ', '\t', '\n']) && !before.ends_with("× ");
    type IsPlace<'a> = &'a dyn Fn(&str, &str) -> bool;
    // Best first. Chinese has no spaces, and a list of figures has no words.
    let places: [IsPlace; 5] = [
        &|before, _| {
            before.is_empty()
                || before.ends_with('\n')
                || after_space(before) && no_digit_before(before)
        },
        &|before, after| {
            no_digit_before(before)
                && !before.ends_with(|c: char| c.is_ascii_alphabetic())
                && !after.chars().take(3).any(char::is_numeric)
        },
        &|before, _| after_space(before),
        &|before, _| before.ends_with([';', '|', '[', ']', '"']),
        &|before, _| before.ends_with(','),
    ];
    let ends = (bytes.saturating_sub(LOOK_BACK_BYTES)..=bytes).rev();
    let halves = ends.filter_map(|end| text.split_at_checked(end));
    let found = places
        .iter()
        .find_map(|fits| halves.clone().find(|(before, after)| fits(before, after)));
    found.map_or(&text[..text.floor_char_boundary(bytes)], |(before, _)| {
        before
    })
}

/// At most `bytes` bytes, ending at a line's end unless that wastes half of them. A table's row is
/// kept whole or not at all, so the result may be empty.
pub fn whole_lines(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let room = &text[..text.floor_char_boundary(bytes)];
    let last_line = room.rfind('\n').map_or(0, |end| end + 1);
    if last_line > bytes / 2 || is_row(&text[last_line..]) {
        return &text[..last_line];
    }
    whole_words(text, bytes)
}

/// Whether the line is a row of a Markdown table, which may be in a list or a quotation.
pub fn is_row(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '>']);
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with('|') || line.starts_with("- |") || unnumbered.starts_with(". |")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_characters_not_bytes() {
        assert_eq!(first_chars("ığ😀ş", 3), "ığ😀");
        assert_eq!(shorten("ığ😀ş", 4), "ığ😀ş");
        assert_eq!(shorten("ığ😀ş", 3), "ığ…");
        assert_eq!(one_line(" a\n\0 b\tc ", 10), "a b c");
        assert_eq!(one_line("It was 2,236,457 in all", 13), "It was …");
    }

    #[test]
    fn no_cut_leaves_a_part_of_a_number() {
        for number in [
            "2,236,457",
            "105 315",
            "1.2 million",
            "−4 × 10^−3",
            "12万3456",
        ] {
            for (before, after) in [
                ("The total was ", " in all."),
                (&*"合计".repeat(50), "合计合计"),
            ] {
                let text = format!("{before}{number}{after}");
                for bytes in 0..text.len() {
                    let kept = whole_words(&text, bytes);
                    let is_whole = kept.len() <= before.len() || kept.contains(number);
                    assert!(kept.len() <= bytes && is_whole, "{kept}");
                }
            }
        }
    }

    #[test]
    fn a_row_is_kept_whole_or_not_at_all() {
        let text = "Sales\n| North and East | 2,236,457 | 12 |\nEnd";
        assert_eq!(whole_lines(text, 38), "Sales\n");
        assert_eq!(whole_lines(text, text.len() - 1), &text[..text.len() - 3]);
        assert_eq!(whole_lines("One two three four", 15), "One two three ");
    }
}
