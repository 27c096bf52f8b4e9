//! Which addresses a call may open.

use anyhow::Result;
use moratus_core::output::{Output, Page, page_address};
use moratus_core::problem::{Code, Detail, Problem};
use moratus_egress::Guard;
use moratus_worker::Attempt;

use crate::provenance::unseen;

const NOT_GIVEN: &str = "This address was not given by the user or returned by a tool. Use one exactly as it was given, or search for the page.";

pub struct UrlPolicy {
    pub guard: Guard,
    /// The operator lets the model make addresses up, and so put what it knows into one.
    pub opens_any: bool,
}

impl UrlPolicy {
    /// Judges each URL alone, and gives the index and error of those that must not be opened.
    pub async fn exclusions(
        &self,
        attempt: &Attempt,
        urls: &[String],
    ) -> Result<Vec<(usize, Problem)>> {
        let doubtful = urls
            .iter()
            .filter(|url| !self.opens_any && self.guard.check(url).is_ok());
        // A fragment is never sent, so any will do.
        let unseen = unseen(attempt, doubtful.map(|url| page_address(url)).collect()).await?;
        let excluded = urls.iter().enumerate().filter_map(|(index, url)| {
            let (code, message) = match self.guard.check(url) {
                Err(refusal) => (Code::BlockedAddress, refusal.to_string()),
                Ok(_) if unseen.contains(&page_address(url)) => {
                    (Code::UrlNotInConversation, NOT_GIVEN.to_owned())
                }
                Ok(_) => return None,
            };
            let detail = Detail::new(format!("/urls/{index}"), &message);
            Some((
                index,
                Problem::new(code, message).with_details(vec![detail]),
            ))
        });
        Ok(excluded.collect())
    }
}

pub fn nothing_to_read(urls: Vec<String>, excluded: Vec<(usize, Problem)>) -> Output {
    let pages = urls.into_iter().zip(excluded);
    Output::of_pages(
        pages
            .map(|(url, (_, error))| Page::Failed { url, error })
            .collect(),
    )
}
