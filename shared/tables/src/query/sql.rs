//! Reads a query's words: to make it divide and compare as a spreadsheet does, and to find what the
//! model wrote into its result.

/// Their results are compared whatever their letter case, as their arguments are.
const CASE_FUNCTIONS: [&str; 3] = ["upper", "lower", "trim"];
/// What follows these only chooses or orders rows.
const CHOOSING: [&str; 8] = [
    "where",
    "on",
    "having",
    "group",
    "order",
    "limit",
    "when",
    "partition",
];
const GIVING: [&str; 5] = ["select", "values", "then", "else", "end"];
/// Their later arguments count digits or characters.
const COUNTING: [&str; 6] = ["round", "substr", "substring", "lag", "lead", "nullif"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Text,
    /// Also a comment.
    Space,
    Other,
}

#[derive(Default)]
pub struct Sql {
    pub rewritten: String,
    pub has_strings: bool,
    /// The numbers that can reach the result, as opposed to those that choose rows.
    pub constants: Vec<f64>,
    pub has_join: bool,
}

#[derive(Clone, Default)]
struct Brackets {
    function: String,
    is_choosing: bool,
}

pub fn read(sql: &str) -> Sql {
    let (mut found, mut open, mut inner) = (Sql::default(), Vec::new(), Brackets::default());
    let mut previous = String::new();
    for (kind, token) in tokens(sql) {
        let word = if kind == Kind::Word {
            token.to_ascii_lowercase()
        } else {
            String::new()
        };
        // `7/2` is 3 in SQLite.
        found
            .rewritten
            .push_str(if token == "/" { "* 1.0 /" } else { token });
        let is_giving = !inner.is_choosing && !open.iter().any(|it: &Brackets| it.is_choosing);
        match (kind, token) {
            (Kind::Space, _) => continue,
            (Kind::Word, _) if CHOOSING.contains(&&*word) => inner.is_choosing = true,
            (Kind::Word, _) if GIVING.contains(&&*word) || word == "join" => {
                found.has_join |= word == "join";
                inner.is_choosing = false;
            }
            (Kind::Number, _) if is_giving => found
                .constants
                .push(token.replace('_', "").parse().unwrap_or(f64::MAX)),
            (Kind::Text, _) => {
                let text = unquoted(token);
                let numbers = text
                    .split(|c: char| !c.is_ascii_digit() && c != '.')
                    .filter_map(|it| it.parse::<f64>().ok());
                found.constants.extend(
                    numbers.filter(|_| is_giving && previous != "as" && !text.starts_with('%')),
                );
                found.has_strings = true;
            }
            (_, ",") if COUNTING.contains(&&*inner.function) => inner.is_choosing = true,
            (_, "(") => {
                let function = std::mem::take(&mut previous);
                open.push(std::mem::replace(
                    &mut inner,
                    Brackets {
                        function,
                        is_choosing: false,
                    },
                ));
            }
            (_, ")") => {
                if CASE_FUNCTIONS.contains(&&*inner.function) {
                    found.rewritten.push_str(" COLLATE folded");
                }
                inner = open.pop().unwrap_or_default();
            }
            _ => {}
        }
        previous = word;
    }
    found
}

/// The text of a string's token.
pub fn unquoted(token: &str) -> String {
    token[1..]
        .strip_suffix('\'')
        .unwrap_or(&token[1..])
        .replace("''", "'")
}

pub fn tokens(mut rest: &str) -> impl Iterator<Item = (Kind, &str)> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let until = |from: usize, end: &str| {
            rest[from..]
                .find(end)
                .map_or(rest.len(), |at| from + at + end.len())
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || !c.is_ascii();
        let (kind, length) = match first {
            '-' if rest.starts_with("--") => (Kind::Space, until(2, "\n")),
            '/' if rest.starts_with("/*") => (Kind::Space, until(2, "*/")),
            '\'' => {
                let mut end = until(1, "'");
                while rest[end..].starts_with('\'') {
                    end = until(end + 1, "'");
                }
                (Kind::Text, end)
            }
            '"' | '`' => (Kind::Other, until(1, &rest[..1])),
            '[' => (Kind::Other, until(1, "]")),
            _ if rest
                .strip_prefix('.')
                .unwrap_or(rest)
                .starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (
                    Kind::Number,
                    rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()),
                )
            }
            _ if is_word(first) => (Kind::Word, rest.find(|c| !is_word(c)).unwrap_or(rest.len())),
            _ if first.is_whitespace() => (Kind::Space, 1),
            _ => (Kind::Other, 1),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some((kind, token))
    })
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn only_numbers_that_can_reach_the_result_are_its_constants() {
        for (sql, constants) in [
            (
                "SELECT round(sum(a) / 7, 2) FROM t1 WHERE b = 2024 AND c IN (SELECT 5) LIMIT 3",
                &[7.0][..],
            ),
            (
                "SELECT CASE WHEN a > 5 THEN 93020 ELSE '12.5' END AS \"9\" FROM t1 ORDER BY 1",
                &[93020.0, 12.5],
            ),
            ("SELECT a FROM t1 WHERE a > 1 UNION SELECT 8 -- 4", &[8.0]),
            (
                "SELECT x FROM t1 JOIN t2 ON a = 3 JOIN (SELECT 6 AS x)",
                &[6.0],
            ),
        ] {
            assert_eq!(read(sql).constants, constants, "{sql}");
        }
    }
}
