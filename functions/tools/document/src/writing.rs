//! From a document's source to its file, preview and warnings. This is the long, CPU-bound part.

use moratus_core::file_name::file_name;
use moratus_core::locale::Locale;
use moratus_core::output::{self, Output, SourceKind, Warning};
use moratus_core::problem::{Code, Problem};
use moratus_evidence::Figure;
use moratus_markdown::model::Cover;
use moratus_markdown::text::one_line;
use moratus_markdown::{DocumentError, Picture, Request, Source, parse};
use moratus_store::clock;
use moratus_store::seen::Seen;
use moratus_tools::{DocumentSource, Format};
use moratus_worker::{NewFile, ToolOutput};
use moratus_writer_common::{Options, WriteError};
use moratus_writer_template::Template;
use url::Url;

use crate::formats::{extension_and_media_type, write};
use crate::{figures, formulas, templates};

/// The shares of the work that are done when writing starts and ends.
const PARSED: f64 = 0.1;
const WRITTEN: f64 = 0.9;
/// Cutting exactly the excess seldom works, since a page break wastes some room.
const EXTRA_CUT: f64 = 0.05;

/// The document that a new one is made from.
pub struct Edited {
    pub id: String,
    pub markdown: String,
    /// The model has then been warned of its figures, and need not be again.
    pub is_from_this_chat: bool,
}

pub struct Materials {
    pub source: DocumentSource,
    pub template: Option<Template>,
    pub seen: Seen,
    pub edited: Option<Edited>,
    /// The figures of the document that is edited.
    pub earlier: Vec<Figure>,
    pub locale: Locale,
    pub pictures: Vec<Picture>,
}

impl Materials {
    pub fn write(self, progress: &dyn Fn(f64)) -> Result<ToolOutput, Problem> {
        let source = &self.source;
        let sources = source
            .sources
            .iter()
            .map(|cited| printed(cited, &source.sources));
        let request = Request {
            title: &source.title,
            markdown: &source.markdown,
            language: &source.language,
            sources: &sources.collect::<Vec<Source>>(),
            pictures: &self.pictures,
            created: &clock::now().to_string(),
        };
        let (mut document, mut warnings) = parse(&request).map_err(unparsed)?;
        let line =
            |text: &Option<String>| text.as_deref().map(one_line).filter(|it| !it.is_empty());
        (document.header, document.footer) = (line(&source.header), line(&source.footer));
        document.cover = source.cover.as_ref().map(|it| {
            let [subtitle, author, date] =
                [&it.subtitle, &it.author, &it.date].map(|it| line(it).unwrap_or_default());
            Cover {
                subtitle,
                author,
                date,
            }
        });
        let edited = self
            .edited
            .as_ref()
            .map(|it| it.markdown.as_str())
            .filter(|it| it.contains("{="));
        let edited = edited.and_then(|markdown| {
            parse(&Request {
                markdown,
                ..request
            })
            .ok()
        });
        formulas::work_out(&mut document, edited.map(|it| it.0), &mut warnings)?;
        let is_deck = source.format == Format::Pptx;
        let figures = figures::check(&document, is_deck, self.seen, &self.earlier);
        figures.cite_pages(&mut document, &source.sources);
        progress(PARSED);
        let options = Options {
            max_pages: source.max_pages,
            evidence: &figures.shown,
            template: self.template.as_ref(),
            progress: &|share| progress(PARSED + share * (WRITTEN - PARSED)),
        };
        let written =
            write(&document, source.format, options).map_err(|error| unwritten(error, source))?;
        warnings.extend(written.warnings);
        let told = if self.edited.as_ref().is_some_and(|it| it.is_from_this_chat) {
            &self.earlier[..]
        } else {
            &[]
        };
        let warnings = warnings
            .into_iter()
            .map(|it| Warning::new(it.code, it.message))
            .chain(moratus_evidence::warnings(&figures.all, told, self.locale));
        let (extension, media_type) = extension_and_media_type(source.format);
        Ok(ToolOutput {
            output: Output {
                warnings: Some(warnings.collect()),
                ..Output::default()
            },
            files: vec![NewFile {
                name: file_name(&source.title, extension),
                media_type: media_type.to_owned(),
                bytes: written.bytes.into(),
                preview: Some(moratus_writer_html::page(
                    &document,
                    &figures.shown,
                    options.template,
                )),
                pages: written.pages,
                figure_counts: Some(figures.counts()),
                figures: serde_json::to_string(&figures.all)
                    .ok()
                    .filter(|_| !figures.all.is_empty()),
                source: Some(self.source),
            }],
            ..ToolOutput::default()
        })
    }
}

/// A file has no address that a reader could open.
fn printed(source: &output::Source, all: &[output::Source]) -> Source {
    let inputs = all.iter().filter(|it| source.inputs.contains(&it.source));
    let has_address = matches!(source.kind, SourceKind::Web | SourceKind::App);
    Source {
        number: source.source,
        title: source.title.clone(),
        url: if has_address {
            source.url.clone()
        } else {
            String::new()
        },
        publisher: source.publisher.clone().or_else(|| site(source)),
        published: source.published.clone(),
        inputs: (source.kind == SourceKind::Calculation)
            .then(|| inputs.map(|it| printed(it, &[])).collect()),
    }
}

/// For a page that does not name its publisher.
fn site(source: &output::Source) -> Option<String> {
    let url = Url::parse(&source.url)
        .ok()
        .filter(|_| source.kind == SourceKind::Web)?;
    Some(url.domain()?.trim_start_matches("www.").to_owned())
}

fn unparsed(error: DocumentError) -> Problem {
    let code = match error {
        DocumentError::InvalidTime => Code::Internal,
        DocumentError::InvalidChart(_) => Code::InvalidArguments,
        _ => Code::TooLarge,
    };
    Problem::new(code, error.to_string())
}

fn unwritten(error: WriteError, source: &DocumentSource) -> Problem {
    match error {
        WriteError::TooManyPages { pages, limit } => {
            let share = (1.0 - f64::from(limit) / pages + EXTRA_CUT).clamp(EXTRA_CUT, 0.99);
            let words = source
                .markdown
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphanumeric))
                .count();
            let (unit, advice) = match source.format {
                Format::Pptx => ("slides", "merge sections"),
                _ => ("pages", "drop a table or a chart"),
            };
            let message = format!(
                "Even when tightened, the document needs {pages:.1} {unit} and max_pages is {limit}. Cut about {:.0}% of it: some {:.0} of its {words} words, or {advice}.",
                (share * 100.0).ceil(),
                (share * words as f64).ceil(),
                pages = (pages * 10.0).ceil() / 10.0,
            );
            Problem::new(Code::TooManyPages, message)
        }
        WriteError::Template(cause) => templates::unusable(cause),
        WriteError::TooLarge(message) => Problem::new(Code::TooLarge, message),
        WriteError::Failed(_) => Problem::new(Code::Internal, error.to_string()),
    }
}
