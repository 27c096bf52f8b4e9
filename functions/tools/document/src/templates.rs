//! Which template a document is written in.

use anyhow::Context;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_store::deleted;
use moratus_tools::Format;
use moratus_worker::{ToolContext, WorkError};
use moratus_writer_template::{Kind, Template};

/// The template and its id: the call's (`asked`, which is empty for none), else the edited
/// document's (`earlier`), else the first of the run's that fits the format.
pub async fn choose(
    asked: Option<&str>,
    earlier: Option<&str>,
    format: Format,
    context: &ToolContext<'_>,
) -> Result<Option<(String, Template)>, WorkError> {
    let wanted = match format {
        Format::Docx => Some(Kind::Word),
        Format::Pptx => Some(Kind::Slides),
        Format::Pdf | Format::Xlsx => None,
    };
    let fits = |template: &Template| wanted.is_none_or(|it| it == template.kind);
    match asked {
        Some("") => return Ok(None),
        Some(id) => {
            let template = load(id, context).await?;
            let cause = match template.kind {
                _ if fits(&template) => return Ok(Some((id.to_owned(), template))),
                Kind::Word => "it is a Word file, and a deck needs a .pptx or .potx",
                Kind::Slides => "it is a PowerPoint file, and a Word file needs a .docx or .dotx",
            };
            return Err(unusable(cause).into());
        }
        None => {}
    }
    // A PDF takes either kind, and looks more like a Word file.
    let mut defaults = Vec::from_iter(&context.run().options.templates);
    defaults.sort_by_key(|it| names_slides(&it.name) != (format == Format::Pptx));
    for id in earlier
        .into_iter()
        .chain(defaults.iter().map(|it| it.id.as_str()))
    {
        if id.is_empty() {
            break;
        }
        let template = load(id, context).await?;
        if fits(&template) {
            return Ok(Some((id.to_owned(), template)));
        }
    }
    Ok(None)
}

/// `.pptx` or `.potx`.
fn names_slides(name: &str) -> bool {
    name.rsplit('.')
        .next()
        .is_some_and(|it| it.starts_with(['p', 'P']))
}

async fn load(id: &str, context: &ToolContext<'_>) -> Result<Template, WorkError> {
    let missing = |problem: Problem| {
        let message = format!(
            "The template cannot be read. {} To go on without one, give \"\" as template.",
            problem.message
        );
        Problem::new(problem.code, message).with_details(vec![Detail::new(
            "/template",
            "is not a file that is there",
        )])
    };
    let (mut owner, options) = (context.owner(), &context.run().options);
    let mut found = context.file(id).await?;
    // An assistant's templates are its owner's files, and serve all who use it.
    if let (Err(_), Some(assistant)) = (&found, &options.assistant)
        && options.templates.iter().any(|it| it.id == id)
    {
        owner = &assistant.owner;
        found = context.store().file(owner, id).await?;
    }
    let (_, stored) = found.map_err(missing)?;
    let bytes = context.store().object(owner, &stored.key).await?;
    let bytes = bytes.ok_or_else(deleted).map_err(missing)?;
    let read = tokio::task::spawn_blocking(move || Template::read(&bytes));
    Ok(read
        .await
        .context("reading a template")?
        .map_err(unusable)?)
}

pub fn unusable(cause: impl ToString) -> Problem {
    let cause = cause.to_string();
    Problem::new(
        Code::UnsupportedContent,
        format!("The file cannot be a template: {cause}."),
    )
    .with_details(vec![Detail::new("/template", cause)])
}
