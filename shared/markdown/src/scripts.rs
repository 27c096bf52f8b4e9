//! Raised and lowered text in plain characters, which every format can show and none can misread.

const RAISED: (&str, &str) = (
    "0123456789+-−=()abcdefghijklmnoprstuvwxyz",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
);
const LOWERED: (&str, &str) = (
    "0123456789+-−=()aehijklmnoprstuvx",
    "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ",
);

/// `²`, or `^(2.5)` where Unicode lacks a character.
pub fn raised(text: &str) -> String {
    match text {
        "®" | "™" | "°" | "*" | "†" | "′" => text.to_owned(),
        _ => shifted(text, RAISED, '^'),
    }
}

pub fn lowered(text: &str) -> String {
    shifted(text, LOWERED, '_')
}

fn shifted(text: &str, (plain, shifted): (&str, &str), mark: char) -> String {
    let twin = |c: char| Some(plain.chars().zip(shifted.chars()).find(|it| it.0 == c)?.1);
    let all = text.chars().filter(|c| *c != ' ').map(twin);
    all.collect::<Option<String>>()
        .unwrap_or_else(|| match text.chars().count() {
            1 => format!("{mark}{text}"),
            _ => format!("{mark}({text})"),
        })
}
