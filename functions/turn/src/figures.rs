//! Holds an answer's figures against the chat's sources. The answer itself is never changed.

use anyhow::Result;
use moratus_core::fact::Checked;
use moratus_core::output::Warning;
use moratus_evidence::{Evidence, Figure, may_have_figures, warnings};
use moratus_markdown::{References, Request, Source, parse};
use moratus_store::seen::Seen;
use moratus_worker::Attempt;
use serde_json::json;

pub const UNCHECKED: (&str, &str) = (
    "figures_unchecked",
    "The answer could not be parsed, so its figures were not checked",
);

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
    let (figures, warnings) = match figures.ok().flatten() {
        Some(figures) if figures.is_empty() => return Ok(None),
        Some(figures) => (json!(figures), warnings(&figures, &[], locale)),
        // An answer is worth more than its check, but must not look as if it had passed.
        None => {
            tracing::error!("an answer's figures were not checked");
            let warning = Warning::new(UNCHECKED.0, UNCHECKED.1).for_user(locale);
            (json!([]), vec![warning])
        }
    };
    Ok(Some(Checked {
        warnings,
        figures: services.bucket.keep(&run.id.chat, figures).await?,
    }))
}

fn figures_of(answer: &str, locale: &str, created: &str, seen: Seen) -> Option<Vec<Figure>> {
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
    let as_lines = |_| {
        parse(&Request {
            markdown: &flattened(answer),
            ..request
        })
    };
    let (document, _) = parse(&request).or_else(as_lines).ok()?;
    let evidence = Evidence::new(&seen.sources, seen.texts, &seen.users_words);
    let checked = evidence.check_document(&document, false).into_iter();
    Some(checked.map(|it| it.figure).collect())
}

/// Each line as a paragraph, for an answer that is nested too deep or has too wide a table to parse.
fn flattened(answer: &str) -> String {
    let lines = answer
        .lines()
        .map(|line| line.trim_start_matches([' ', '\t', '>', '|']));
    Vec::from_iter(lines).join("\n\n")
}
