//! Judges the result that a model gives for a run's `output_schema`: its shape, then its figures and addresses.

use anyhow::Result;
use moratus_core::decide::Verdict;
use moratus_core::fact::Checked;
use moratus_core::json::pointer_to;
use moratus_core::options::{Origin, QUOTES};
use moratus_core::output::{Output, Warning};
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::shorten;
use moratus_evidence::{Evidence, Figure, may_have_figures, warnings};
use moratus_schema::without_aliases;
use moratus_store::seen::Seen;
use moratus_tools::MAX_SHOWN_BYTES;
use moratus_worker::Attempt;
use serde_json::{Value, json};

use crate::addresses::links_in;
use crate::foreign::admitted;
use crate::provenance::unseen;

const MAX_ADDRESSES_NAMED: usize = 10;
const MAX_URL_CHARS: usize = 300;
const SENT_BACK: &str = "The result fits, but see the details. Correct what is wrong, or use null, and submit it again. The next result is kept as it is.";

pub async fn judge(attempt: &Attempt, schema: &Value, mut sent: Value) -> Result<Verdict> {
    if let Value::Object(fields) = &mut sent {
        if matches!(attempt.run.options.origin, Origin::Batch { .. }) {
            fields.shift_remove(QUOTES);
        }
        *fields = without_aliases(schema, std::mem::take(fields));
    }
    let output = match admitted(schema, sent).await? {
        Ok(output) if output.to_string().len() <= MAX_SHOWN_BYTES => output,
        Ok(_) => {
            let message = format!("A result may be at most {MAX_SHOWN_BYTES} bytes.");
            return Ok(Verdict::Refuse(
                Problem::new(Code::TooLarge, message).into(),
            ));
        }
        Err(problem) => return Ok(Verdict::Refuse(problem.into())),
    };
    let Attempt { run, services, .. } = attempt;
    let (figures, addresses) = tokio::try_join!(
        figures_of(attempt, &output),
        unknown_addresses(attempt, &output)
    )?;
    if figures.is_empty() && addresses.is_empty() {
        return Ok(Verdict::Accept(output, None));
    }
    let mut warnings = warnings(&figures, &[], run.options.locale);
    let paths = figures
        .iter()
        .filter(|it| it.status.is_doubtful())
        .map(|it| it.path.clone().unwrap_or_default());
    let mut details = Vec::from_iter(
        paths
            .zip(&warnings)
            .map(|(path, it)| Detail::new(path, &it.message)),
    );
    for address in addresses {
        warnings
            .push(Warning::new("unknown_source", &address.message).for_user(run.options.locale));
        details.push(address);
    }
    let checked = Checked {
        figures: services.bucket.keep(&run.id.chat, json!(figures)).await?,
        warnings,
    };
    if details.is_empty() {
        return Ok(Verdict::Accept(output, Some(checked)));
    }
    let refusal =
        Output::from(Problem::new(Code::InvalidArguments, SENT_BACK).with_details(details));
    Ok(Verdict::Doubt {
        output,
        checked,
        refusal: refusal.into(),
    })
}

async fn figures_of(
    Attempt { run, services, .. }: &Attempt,
    output: &Value,
) -> Result<Vec<Figure>> {
    if !may_have_figures(&output.to_string().replace('[', " ")) {
        return Ok(Vec::new());
    }
    let seen = match run.source_count() {
        0 => Seen::default(),
        _ => {
            services
                .store
                .seen(
                    run,
                    Vec::from_iter(run.sources.values().map(|it| (**it).clone())),
                )
                .await?
        }
    };
    let output = output.clone();
    // A chat's question may name anyone, but an item's names what its row is about.
    let is_item = matches!(run.options.origin, Origin::Batch { .. });
    let request = run
        .input()
        .filter(|_| is_item)
        .unwrap_or_default()
        .to_owned();
    let checking = move || {
        Evidence::new(&seen.sources, seen.texts, &seen.users_words).check_output(&output, &request)
    };
    // A result is worth more than its check.
    let figures = tokio::task::spawn_blocking(checking).await;
    Ok(figures
        .inspect_err(|error| tracing::error!(%error, "a result's figures were not checked"))
        .unwrap_or_default())
}

/// A run that read nothing has only the model's memory to go by, and its caller knows that.
async fn unknown_addresses(attempt: &Attempt, output: &Value) -> Result<Vec<Detail>> {
    let mut found = Vec::new();
    if attempt.run.source_count() > 0 {
        collect_addresses(output, "", &mut found);
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let unknown = unseen(attempt, found.iter().map(|it| it.1).collect()).await?;
    let named = found
        .iter()
        .filter(|it| unknown.contains(&it.1))
        .take(MAX_ADDRESSES_NAMED);
    let detail = |(path, url): &(String, &str)| {
        Detail::new(
            path,
            format!(
                "No tool returned the address {} at {path}, and the user did not give it.",
                shorten(url, MAX_URL_CHARS)
            ),
        )
    };
    Ok(named.map(detail).collect())
}

fn collect_addresses<'a>(value: &'a Value, path: &str, found: &mut Vec<(String, &'a str)>) {
    match value {
        Value::String(text) => found.extend(links_in(text).map(|url| (path.to_owned(), url))),
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(at, it)| collect_addresses(it, &format!("{path}/{at}"), found)),
        Value::Object(fields) => {
            for (name, value) in fields {
                collect_addresses(value, &pointer_to(path, name), found);
            }
        }
        _ => {}
    }
}
