//! What several tools' rules share.

use serde_json::Value;
use url::Host;

/// The strings of a list, each with its index.
pub(crate) fn strings<'a>(
    arguments: &'a mut Value,
    field: &str,
) -> impl Iterator<Item = (usize, &'a mut String)> + use<'a> {
    let items = arguments.get_mut(field).and_then(Value::as_array_mut);
    // The schema refuses longer lists, and this bounds the report of them.
    let items = items.into_iter().flatten().enumerate().take(50);
    items.filter_map(|(index, item)| match item {
        Value::String(text) => Some((index, text)),
        _ => None,
    })
}

/// `togg.com.tr/a` means `https://togg.com.tr/a`. Anything else is left for the guard.
pub fn with_scheme(url: &str) -> String {
    let host = url.split(['/', '?', '#', ':']).next().unwrap_or_default();
    if host.contains('.') && Host::parse(host).is_ok() && !url[host.len()..].starts_with("://") {
        format!("https://{url}")
    } else {
        url.to_owned()
    }
}
