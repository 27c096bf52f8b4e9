//! Parses HTML into a tree of bounded depth and size.
//!
//! The standard's algorithm looks through all open elements for most tags, so its time is the
//! page's length times its depth. Past a depth that only unclosed tags reach, wrappers are left
//! out and their text is kept, much as browsers do.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, TokenizerResult, local_name};

use super::NoContent;
use super::dom::{Dom, is_block};
use super::hidden::{class_hides, style_hides};
use super::sink::{Handle, Sink};

const FLATTEN_DEPTH: usize = 200;
/// Later passes recurse, and rely on this.
const MAX_DEPTH: usize = 400;
const MAX_UNCLOSED: usize = 20_000;
/// Counts attributes too, since misnested formatting tags are copied with theirs.
const MAX_NODES: usize = 1_500_000;

pub fn parse(html: &str) -> Result<Dom, NoContent> {
    let sink = Sink {
        dom: RefCell::new(Dom::new()),
        depth: Cell::new(0),
        attributes: Cell::new(0),
    };
    // Some sites serve their whole text in `<noscript>`.
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..Default::default()
    };
    let limiter = Limiter {
        builder: TreeBuilder::new(sink, options),
        left_out: RefCell::default(),
        unclosed: Cell::new(0),
        refused: Cell::new(false),
    };
    let tokenizer = Tokenizer::new(limiter, Default::default());
    let input = BufferQueue::default();
    let mut rest = html;
    while !rest.is_empty() {
        let (chunk, later) = rest.split_at(rest.floor_char_boundary(64 * 1024));
        rest = later;
        input.push_back(chunk.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        if tokenizer.sink.refused.get() {
            return Err(NoContent::TooDeep);
        }
    }
    tokenizer.end();
    Ok(tokenizer.sink.builder.sink.dom.into_inner())
}

struct Limiter {
    builder: TreeBuilder<Handle, Sink>,
    /// How many start tags of each name were left out and still await their end tag.
    left_out: RefCell<HashMap<LocalName, usize>>,
    unclosed: Cell<usize>,
    refused: Cell<bool>,
}

impl Limiter {
    fn leaves_out(&self, tag: &Tag) -> bool {
        let depth = &self.builder.sink.depth;
        let mut left_out = self.left_out.borrow_mut();
        if tag.kind == TagKind::StartTag {
            let flatten = depth.get() > FLATTEN_DEPTH && is_wrapper(tag);
            if flatten {
                *left_out.entry(tag.name.clone()).or_default() += 1;
                self.unclosed.set(self.unclosed.get() + 1);
            }
            return flatten;
        }
        if let Some(count) = left_out.get_mut(&tag.name).filter(|count| **count > 0) {
            *count -= 1;
            self.unclosed.set(self.unclosed.get() - 1);
            return true;
        }
        depth.set(depth.get().saturating_sub(1));
        false
    }
}

impl TokenSink for Limiter {
    type Handle = Handle;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<Handle> {
        let sink = &self.builder.sink;
        if self.refused.get()
            || sink.depth.get() > MAX_DEPTH
            || self.unclosed.get() > MAX_UNCLOSED
            || sink.dom.borrow().size() + sink.attributes.get() > MAX_NODES
        {
            self.refused.set(true);
            return TokenSinkResult::Continue;
        }
        if let Token::TagToken(tag) = &mut token
            && self.leaves_out(tag)
        {
            if !is_block(&tag.name) {
                return TokenSinkResult::Continue;
            }
            tag.kind = TagKind::StartTag;
            tag.name = local_name!("br");
            tag.attrs.clear();
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder
            .adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Whether the text reads the same without this tag.
fn is_wrapper(tag: &Tag) -> bool {
    let hides = tag.attrs.iter().any(|attr| match &*attr.name.local {
        "style" => style_hides(&attr.value),
        "class" => class_hides(&attr.value),
        name => name == "hidden",
    });
    let formats = matches!(
        &*tag.name,
        "b" | "big"
            | "em"
            | "font"
            | "i"
            | "s"
            | "small"
            | "span"
            | "strike"
            | "strong"
            | "tt"
            | "u"
    );
    let groups = matches!(
        &*tag.name,
        "article" | "blockquote" | "center" | "div" | "dl" | "ol" | "section" | "ul"
    );
    !hides && (formats || groups)
}
