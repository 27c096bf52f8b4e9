//! The built-in tools: a module for each, with its arguments, rules and labels. Their executors are
//! in `functions/tools`.

mod apps;
mod calculations;
mod catalogue;
mod document_source;
mod documents;
mod functions;
mod labels;
mod media;
mod names;
mod read_file;
mod read_webpage;
mod research;
mod rules;
mod schema;
mod spec;
mod web_search;

pub use apps::{
    APP_QUEUE, APP_TIMEOUT, AppTool, MAX_SHOWN_BYTES, app_of, is_app_name, too_large_to_approve,
};
pub use calculations::{Calculate, Formula, QueryTable};
pub use catalogue::{TOOLS, find};
pub use document_source::DocumentSource;
pub use documents::{Cover, CreateDocument, Edit, EditDocument, Format};
pub use functions::{Function, MAX_RESULT_BYTES};
pub use labels::label_row;
pub use media::{
    ENGINES, Engine, GenerateImage, GenerateMusic, GenerateVideo, IMAGE, MUSIC, VIDEO,
};
pub use names::legal_name;
pub use read_file::ReadFile;
pub use read_webpage::ReadWebpage;
pub use research::Research;
pub use rules::with_scheme;
pub use spec::{Arguments, ToolSpec};
pub use web_search::{Freshness, WebSearch};
