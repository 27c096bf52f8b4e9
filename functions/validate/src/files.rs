//! Which files a call may read.

use std::collections::BTreeSet;

use anyhow::Result;
use moratus_core::ids::RunId;
use moratus_core::output::file_url;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::run::Run;
use moratus_worker::Attempt;

/// A model may name only this chat's files, so that no page can send it to read the user's others.
pub async fn objection(
    Attempt { run, services, .. }: &Attempt,
    path: &str,
    id: &str,
) -> Result<Option<Problem>> {
    let is_made_here =
        RunId::of_file(run.id.chat.owner(), id).is_some_and(|it| it.chat == run.id.chat);
    let is_attached_to = |run: &Run| run.options.attachments.iter().any(|file| file.id == id);
    let is_allowed = run.input().is_none()
        || is_made_here
        || is_attached_to(run)
        || !services
            .store
            .sources(run, &BTreeSet::new(), &[&file_url(id)])
            .await?
            .is_empty()
        // An earlier attachment is no source if its first read was stopped.
        || services.store.line_of(run).await?.iter().any(|it| is_attached_to(it));
    let problem = Problem::new(
        Code::NotFound,
        "This chat has no such file. Ask the user to attach it.",
    );
    let details = vec![Detail::new(path, "is not a file of this chat")];
    Ok((!is_allowed).then(|| problem.with_details(details)))
}
