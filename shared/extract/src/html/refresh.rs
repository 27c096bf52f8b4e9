//! A `meta` refresh or a `Refresh` header, and whether it is a redirect.

use url::Url;

use super::dom::{Dom, ROOT};

/// Nobody reads a page in this time.
const AT_ONCE_SECONDS: u32 = 3;
/// A notice such as "We have moved" is short, and is left on the screen for a while.
const NOTICE_SECONDS: u32 = 30;
const NOTICE_CHARS: usize = 400;

pub struct Refresh {
    seconds: u32,
    to: Url,
    is_to_itself: bool,
    in_noscript: bool,
}

impl Refresh {
    /// Reads a value such as `0; url='/next'`. With no address, a page reloads itself.
    pub fn parse(value: &str, page: &Url) -> Option<Refresh> {
        Refresh::with_base(value, page, page)
    }

    fn with_base(value: &str, page: &Url, base: &Url) -> Option<Refresh> {
        let value = value.trim();
        let (delay, rest) = value.split_once([';', ',', ' ']).unwrap_or((value, ""));
        let seconds = delay.parse::<f32>().ok().filter(|delay| *delay >= 0.0)? as u32;
        let rest = rest.trim_start_matches([';', ',', ' ', '\t', '\n']);
        let link = match rest.split_once('=') {
            Some((name, link)) if name.trim().eq_ignore_ascii_case("url") => link.trim(),
            _ => rest,
        };
        let unquoted = ['\'', '"']
            .into_iter()
            .find_map(|quote| link.strip_prefix(quote)?.split(quote).next());
        let to = match unquoted.unwrap_or(link) {
            "" => page.clone(),
            link => base.join(link).ok()?,
        };
        let address = ..url::Position::AfterQuery;
        matches!(to.scheme(), "http" | "https").then(|| Refresh {
            seconds,
            is_to_itself: to[address] == page[address],
            to,
            in_noscript: false,
        })
    }

    /// The first one, and one outside `noscript` before any inside.
    pub(super) fn in_page(dom: &Dom, page: &Url) -> Option<Refresh> {
        let tags = dom.subtree(ROOT).filter(|&id| {
            let name = dom.attr(id, "http-equiv").unwrap_or_default();
            dom.tag(id) == "meta" && name.trim().eq_ignore_ascii_case("refresh")
        });
        let mut base = None;
        let refreshes = tags.take(10).filter_map(|id| {
            let is_in = |tag| dom.lineage(id).any(|up| dom.tag(up) == tag);
            let value = dom.attr(id, "content").filter(|_| !is_in("template"))?;
            let base = base.get_or_insert_with(|| super::base(dom, page));
            Some(Refresh {
                in_noscript: is_in("noscript"),
                ..Refresh::with_base(value, page, base)?
            })
        });
        refreshes.min_by_key(|refresh| refresh.in_noscript)
    }

    /// Where it leads, if the page with this text is only there to send its reader on.
    pub fn redirect_from(self, text: &str) -> Option<Url> {
        let is_notice = text.chars().nth(NOTICE_CHARS).is_none();
        let is_redirect = match self.seconds {
            _ if text.is_empty() => true,
            _ if self.in_noscript => false,
            seconds if seconds <= AT_ONCE_SECONDS && !self.is_to_itself => true,
            seconds => is_notice && seconds <= NOTICE_SECONDS,
        };
        is_redirect.then_some(self.to)
    }
}
