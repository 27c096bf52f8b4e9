//! `robots.txt`, by RFC 9309.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use moratus_core::problem::{Code, Problem, Reason};
use moratus_egress::{Client, FetchError, Limits};
use texting_robots::Robot;
use tokio::sync::{Mutex, OnceCell};
use url::{Origin, Url};

use super::problem;

const AGENT: &str = "Moratus";
const LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    bytes: 1 << 20,
    redirects: 5,
};

/// Each rule with a `$` is compiled to a regular expression, which is costly in memory.
const MAX_ANCHORS: usize = 200;

/// `None` for a site with no rules.
type Rules = Result<Option<Robot>, Problem>;

#[derive(Default)]
pub struct Robots(Mutex<HashMap<Origin, Arc<OnceCell<Rules>>>>);

impl Robots {
    pub async fn permit(&self, client: &Client, url: &Url) -> Result<(), Problem> {
        let site = self.0.lock().await.entry(url.origin()).or_default().clone();
        match site.get_or_init(|| rules_of(client, url)).await {
            Ok(Some(robot)) if !robot.allowed(url.as_str()) => Err(Problem::new(
                Code::RobotsDisallowed,
                "The site's robots.txt asks that this page not be read.",
            )),
            Ok(_) => Ok(()),
            Err(problem) => Err(problem.clone()),
        }
    }
}

async fn rules_of(client: &Client, page: &Url) -> Rules {
    let address = format!("{}/robots.txt", page.origin().ascii_serialization());
    match client.get(&address, LIMITS).await {
        Ok(file) => {
            let parsing = tokio::task::spawn_blocking(move || {
                Robot::new(AGENT, &with_few_anchors(&file.body)).ok()
            });
            Ok(parsing.await.unwrap_or(None))
        }
        Err(FetchError::Status(status @ 500..)) => {
            let message = format!(
                "The site's robots.txt answered with HTTP status {status}, so its pages may not be read just now."
            );
            Err(Problem::new(Code::FetchFailed, message).because(Reason::SiteDown))
        }
        // The site has no usable file. If it is the site itself that is blocked, the page's own
        // request finds that.
        Err(
            FetchError::Status(_)
            | FetchError::TooManyRedirects
            | FetchError::TooLarge { .. }
            | FetchError::Blocked(_),
        ) => Ok(None),
        Err(unreachable) => Err(problem(unreachable)),
    }
}

/// Later rules lose their anchor, and so match whatever starts as they do.
fn with_few_anchors(file: &[u8]) -> Vec<u8> {
    let mut anchors = 0;
    let kept = file.iter().filter(|byte| {
        anchors += usize::from(**byte == b'$');
        **byte != b'$' || anchors <= MAX_ANCHORS
    });
    kept.copied().collect()
}
