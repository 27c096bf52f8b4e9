//! The list of built-in tools, in the order that the model sees them.

use crate::calculations::{Calculate, QueryTable};
use crate::documents::{CreateDocument, EditDocument};
use crate::media::{GenerateImage, GenerateMusic, GenerateVideo};
use crate::read_file::ReadFile;
use crate::read_webpage::ReadWebpage;
use crate::research::Research;
use crate::spec::{Arguments, ToolSpec};
use crate::web_search::WebSearch;

pub const TOOLS: &[&ToolSpec] = &[
    WebSearch::SPEC,
    ReadWebpage::SPEC,
    ReadFile::SPEC,
    Calculate::SPEC,
    QueryTable::SPEC,
    Research::SPEC,
    CreateDocument::SPEC,
    EditDocument::SPEC,
    GenerateImage::SPEC,
    GenerateVideo::SPEC,
    GenerateMusic::SPEC,
];

pub fn find(name: &str) -> Option<&'static ToolSpec> {
    TOOLS.iter().copied().find(|tool| tool.name == name)
}
