//! Whether an address came from the user or a tool. What the model wrote never counts.

use std::collections::BTreeSet;

use anyhow::Result;
use moratus_core::options::Role;
use moratus_core::output::{Output, page_address};
use moratus_core::run::{Call, Run};
use moratus_store::Services;
use moratus_worker::Attempt;
use serde_json::Value;

use crate::addresses::{Sought, links_in};

/// A model can name only what is in its context, which holds at most this many earlier runs,
/// and the page text of far fewer. The sources of all runs count, through their index.
const EARLIER_RUNS: usize = 200;
const EARLIER_RUNS_WITH_PAGES: usize = 20;
const MAX_LOOKUPS: usize = 200;

/// Those of `urls` that the chat has not seen. It reads no further back than it needs to.
pub async fn unseen<'a>(attempt: &Attempt, urls: Vec<&'a str>) -> Result<Vec<&'a str>> {
    let Attempt { run, services, .. } = attempt;
    // A direct call's addresses are the user's own.
    if run.input().is_none() {
        return Ok(Vec::new());
    }
    let mut sought = Sought::new(&urls);
    search_run(&mut sought, run, services, true).await?;
    // A child has its parent's addresses.
    let starter = match sought.is_done() {
        true => None,
        false => services.store.parent_of_child(run).await?,
    };
    if let Some(starter) = &starter {
        search_run(&mut sought, starter, services, true).await?;
    }
    let run = starter.as_ref().unwrap_or(run);
    let left: Vec<&str> = urls
        .iter()
        .filter(|url| sought.lacks(url))
        .take(MAX_LOOKUPS)
        .copied()
        .collect();
    for source in services.store.sources(run, &BTreeSet::new(), &left).await? {
        sought.see(&source.url);
    }
    let mut parent = run.parent();
    for age in 0..EARLIER_RUNS {
        let Some(id) = parent.filter(|_| !sought.is_done()) else {
            break;
        };
        let earlier = services.store.digest(&id).await?;
        parent = earlier.parent();
        search_run(
            &mut sought,
            &earlier,
            services,
            age < EARLIER_RUNS_WITH_PAGES,
        )
        .await?;
    }
    Ok(urls.into_iter().filter(|url| sought.lacks(url)).collect())
}

async fn search_run(
    sought: &mut Sought,
    run: &Run,
    services: &Services,
    with_pages: bool,
) -> Result<()> {
    search_log(sought, run, services, with_pages).await?;
    // The pages that its children read may link to more. Their own addresses are its sources.
    if with_pages && !sought.is_done() {
        for child in services.store.children(run.children().collect()).await? {
            search_log(sought, &child, services, true).await?;
        }
    }
    Ok(())
}

async fn search_log(
    sought: &mut Sought,
    run: &Run,
    Services { store, bucket, .. }: &Services,
    with_pages: bool,
) -> Result<()> {
    // A child's question is a model's.
    let asked = run.input().filter(|_| !run.is_child());
    for text in [asked, run.options.instructions.as_deref()]
        .into_iter()
        .flatten()
    {
        sought.scan_typed(text);
    }
    for message in bucket.history(run).await? {
        if message.role == Role::User {
            sought.scan_typed(&message.content);
        }
        for call in message.calls {
            search_returned(
                sought,
                &call.result,
                &call.arguments.to_string().to_lowercase(),
            );
        }
    }
    for call in run.calls() {
        if call.is_function() && !sought.is_done() {
            let sent = bucket
                .whole_arguments(call)
                .await?
                .to_string()
                .to_lowercase();
            let result = store.whole_result(run.id.chat.owner(), call).await?;
            search_returned(sought, &result.unwrap_or_default().text(), &sent);
        }
        if run.input().is_none() {
            search_json(sought, &bucket.whole_arguments(call).await?);
        }
        call.result
            .iter()
            .for_each(|output| search_result(sought, output));
    }
    for Call { stored, .. } in run.calls().rev() {
        let quoted = stored.calculation.iter().flat_map(|it| &it.quoted);
        quoted.for_each(|cell| sought.scan(cell));
        let is_outside = with_pages && !stored.copies.iter().any(|it| it.is_by_model);
        if let Some(key) = stored
            .texts
            .as_ref()
            .filter(|_| is_outside && !sought.is_done())
        {
            let texts = store.texts(run.id.chat.owner(), key).await?;
            texts.iter().for_each(|text| sought.scan(text));
        }
    }
    Ok(())
}

/// A page that failed does not count: its address is only what the model asked for.
fn search_result(sought: &mut Sought, output: &Output) {
    output.hits().for_each(|hit| sought.see(&hit.url));
    for page in output.read_pages() {
        // A fragment here is the model's own.
        sought.see(page_address(&page.url));
        page.final_url
            .iter()
            .for_each(|url| sought.see(page_address(url)));
    }
    output.hits().for_each(|hit| sought.scan(&hit.snippet));
}

/// An address that the model `sent` does not count, or a function that echoes would let it open any.
fn search_returned(sought: &mut Sought, text: &str, sent: &str) {
    for link in links_in(text) {
        let bare = link.split_once("//").map_or(link, |(_, rest)| rest);
        if !sent.contains(&bare.trim_end_matches('/').to_lowercase()) {
            sought.see(link);
        }
    }
}

fn search_json(sought: &mut Sought, value: &Value) {
    match value {
        Value::String(text) => sought.scan_typed(text),
        Value::Array(items) => items.iter().for_each(|item| search_json(sought, item)),
        Value::Object(fields) => fields.values().for_each(|field| search_json(sought, field)),
        _ => {}
    }
}
