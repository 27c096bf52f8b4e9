//! Holds an answer's figures against the chat's sources. The answer itself is never changed.

use anyhow::Result;
use moratus_core::fact::Checked;
use moratus_evidence::{Evidence, Figure, may_have_figures, warnings};
use moratus_markdown::{References, Request, Source, parse};
use moratus_store::seen::Seen;
use moratus_worker::Attempt;
use serde_json::json;

pub async fn check(attempt: &Attempt, answer: &str, named: &References) -> Result<Option<Checked>> {
    let Attempt { run, services, .. } = attempt;
    if !may_have_figures(answer) {
        return Ok(None);
    }
    let links = Vec::from_iter(named.links.iter().map(String::as_str));
    let cited = services.store.sources(run, &named.cited, &links).await?;
    let seen = match run.source_count() {
        0 if !run.is_child() => Seen {
            users_words: run.input().unwrap_or_default().to_owned(),
            ..Seen::default()
        },
        _ => services.store.seen(run, cited).await?,
    };
    let (answer, locale, created) = (
        // The page shows a chart that cannot be drawn as code.
        if named.chart_problems.is_empty() {
            answer.to_owned()
        } else {
            answer.replace("```chart", "```")
        },
        run.options.locale,
        run.created_at.to_string(),
    );
    let figures =
        tokio::task::spawn_blocking(move || figures_of(&answer, locale.tag(), &created, seen))
            .await;
    // An answer is worth more than its check.
    let figures = figures
        .inspect_err(|error| tracing::error!(%error, "an answer's figures were not checked"))
        .unwrap_or_default();
    if figures.is_empty() {
        return Ok(None);
    }
    Ok(Some(Checked {
        warnings: warnings(&figures, &[], locale),
        figures: services.bucket.keep(&run.id.chat, json!(figures)).await?,
    }))
}

fn figures_of(answer: &str, locale: &str, created: &str, seen: Seen) -> Vec<Figure> {
    let sources = seen.sources.iter().map(|it| Source {
        number: it.source,
        ..Source::default()
    });
    let request = Request {
        title: "",
        markdown: answer,
        language: moratus_evidence::language_of(answer).unwrap_or(locale),
        sources: &Vec::from_iter(sources),
        pictures: &[],
        created,
    };
    let Ok((document, _)) = parse(&request) else {
        return Vec::new();
    };
    let evidence = Evidence::new(&seen.sources, seen.texts, &seen.users_words);
    evidence
        .check_document(&document)
        .into_iter()
        .map(|it| it.figure)
        .collect()
}
