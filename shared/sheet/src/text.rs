//! A text file's bytes as lines.

use moratus_charset::Encoding;
use moratus_core::locale::Locale;

use crate::remark::{Remark, Warnings, remark};

/// `çğıöşüâîû`, `ÇĞİÖŞÜÂÎÛ` and `‘’“”–—…é®°€` and a no-break space, as Excel saves them in Turkish.
const TURKISH_BYTES: &[u8] =
    b"\xe7\xf0\xfd\xf6\xfe\xfc\xe2\xee\xfb\xc7\xd0\xdd\xd6\xde\xdc\xc2\xce\xdb\x91\x92\x93\x94\x96\x97\x85\xe9\xae\xb0\x80\xa0";

pub fn decode(
    bytes: &[u8],
    label: Option<&str>,
    locale: Locale,
    warnings: &mut Warnings,
) -> Result<String, Remark> {
    let known = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            remark!(
                "`encoding` must be a label such as utf-8, windows-1254 or utf-16.",
                "Kodlama utf-8, windows-1254 ya da utf-16 gibi bir ad olmalı."
            )
        })
    };
    let declared = label.map(known).transpose()?;
    // A few Turkish names also fit the Romanian and Icelandic encodings.
    let is_turkish = |byte: &u8| byte.is_ascii() || TURKISH_BYTES.contains(byte);
    let hint = (locale == Locale::Tr || bytes.iter().all(is_turkish)).then_some("tr");
    let decoded = moratus_charset::decode_from(bytes, declared, hint);
    let (text, name) = (&decoded.text, decoded.encoding.name());
    if text.contains('\0') {
        return Err(remark!(
            "The file is not the text that its name says. Save it as CSV UTF-8, or as .xlsx.",
            "Dosya, adının söylediği türde bir metin değil. CSV UTF-8 ya da .xlsx olarak kaydedin."
        ));
    }
    if let Some((before, _)) = text.split_once('\u{fffd}').filter(|_| decoded.damaged) {
        return Err(broken(before.matches('\n').count() + 1, name));
    }
    if declared.is_none() && Encoding::for_bom(bytes).is_none() && name != "UTF-8" {
        if let Some(line) = break_in_utf8(bytes) {
            return Err(broken(line, "UTF-8"));
        }
        warnings.push(("encoding_guessed", remark!(
            "The file does not say its encoding, and was read as {name}. If its letters look wrong, give `encoding`.",
            "Dosya kodlamasını belirtmiyor, {name} olarak okundu. Harfler yanlış görünüyorsa kodlamayı seçin."
        )));
    }
    Ok(plain_lines(text))
}

/// The line at which a file that is mostly UTF-8 is not. Any other reading would garble the rest.
fn break_in_utf8(bytes: &[u8]) -> Option<usize> {
    let (mut letters, mut breaks) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        letters += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        breaks += usize::from(!chunk.invalid().is_empty());
    }
    let first = bytes
        .utf8_chunks()
        .next()
        .filter(|_| letters * 2 > breaks)?;
    Some(first.valid().matches('\n').count() + 1)
}

fn broken(line: usize, encoding: &str) -> Remark {
    remark!(
        "The file's encoding is {encoding}, but line {line} is in another or is cut off. Mend that line, or give `encoding`.",
        "Dosyanın kodlaması {encoding}, ancak {line}. satır başka bir kodlamada ya da yarım. O satırı düzeltin ya da kodlamayı seçin."
    )
}

/// With `\n` alone as the end of a line, and out of any code fence.
pub fn plain_lines(text: &str) -> String {
    unfenced(&text.replace("\r\n", "\n").replace('\r', "\n")).to_owned()
}

/// A list that was copied from a chat comes in a code fence. Its first line stays, as an empty one.
fn unfenced(text: &str) -> &str {
    let inside = text
        .strip_prefix("```")
        .and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside
        .and_then(|inside| Some(&inside[inside.find('\n')?..]))
        .unwrap_or(text)
}
