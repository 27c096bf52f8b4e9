//! Tool names that every model provider accepts: `[a-zA-Z0-9_-]`, 1 to 64 of them.

use moratus_core::json::digest;

const MAX_CHARS: usize = 64;
const DIGEST_CHARS: usize = 12;

/// A legal name is kept. Any other is rewritten and ends in a digest of the original, so that
/// it is the same in every step and two names never merge: looking it up maps it back.
pub fn legal_name(name: &str) -> String {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if (1..=MAX_CHARS).contains(&name.len()) && name.chars().all(is_legal) {
        return name.to_owned();
    }
    let readable: String = name
        .chars()
        .map(|c| if is_legal(c) { c } else { '_' })
        .take(MAX_CHARS - DIGEST_CHARS - 1)
        .collect();
    format!("{readable}_{}", &digest(&name.into())[..DIGEST_CHARS])
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn odd_names_become_legal_stable_and_distinct() {
        let long = format!("crm__{}", "x".repeat(80));
        let names = [
            "crm__Get Contact (v2)".to_owned(),
            "crm__Get Contact [v2]".to_owned(),
            "crm__Get_Contact__v2_".to_owned(),
            "crm__müşteri".to_owned(),
            format!("{long}a"),
            format!("{long}b"),
            String::new(),
        ];
        let back: HashMap<_, _> = names.iter().map(|name| (legal_name(name), name)).collect();
        for name in &names {
            let legal = legal_name(name);
            assert_eq!(back[&legal], name);
            assert_eq!(legal_name(&legal), legal);
        }
        assert_eq!(legal_name("web_search"), "web_search");
    }
}
