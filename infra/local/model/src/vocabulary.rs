//! A model's tokens, and which of them a schema allows next.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{TokEnv, TokRxInfo, TokTrie, TokenizerEnv};
use llguidance::{Matcher, ParserFactory, token_bytes_from_tokenizer_json};
use serde_json::Value;
use tokenizers::Tokenizer;

pub struct Vocabulary {
    tokens: TokEnv,
    grammars: ParserFactory,
    pub turn_start: u32,
    pub turn_end: u32,
    /// The model thinks at length unless its turn begins with an empty thought.
    pub thinks: bool,
}

struct Tokens {
    tokenizer: Tokenizer,
    trie: TokTrie,
}

impl TokenizerEnv for Tokens {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| {
            match self.tokenizer.encode_fast(text, false) {
                Ok(encoding) => encoding.get_ids().to_vec(),
                Err(_) => self.trie.greedy_tokenize(text.as_bytes()),
            }
        })
    }
}

impl Vocabulary {
    pub fn load(folder: &Path, size: usize) -> Result<Vocabulary> {
        let json = fs::read(folder.join("tokenizer.json")).context("it has no tokenizer.json")?;
        let mut tokenizer = Tokenizer::from_bytes(&json).map_err(|error| anyhow!(error))?;
        // A page that spells out a turn marker must stay text.
        tokenizer.set_encode_special_tokens(true);
        let marker = |name| {
            tokenizer
                .token_to_id(name)
                .context("it is not a ChatML chat model")
        };
        let (turn_start, turn_end) = (marker("<|im_start|>")?, marker("<|im_end|>")?);
        let mut spellings = token_bytes_from_tokenizer_json(&serde_json::from_slice(&json)?)?;
        spellings.resize(size, Vec::new());
        let trie = TokTrie::from(&TokRxInfo::new(size as u32, turn_end), &spellings);
        let tokens: TokEnv = Arc::new(Tokens { tokenizer, trie });
        let mut grammars = ParserFactory::new_simple(&tokens)?;
        grammars.quiet();
        let mentions_thinking = |name| {
            fs::read_to_string(folder.join(name)).is_ok_and(|text| text.contains("enable_thinking"))
        };
        Ok(Vocabulary {
            thinks: ["chat_template.jinja", "tokenizer_config.json"]
                .into_iter()
                .any(mentions_thinking),
            tokens,
            grammars,
            turn_start,
            turn_end,
        })
    }

    pub fn encode(&self, text: &str) -> Vec<u32> {
        self.tokens.tokenize(text)
    }

    /// A marker's bytes are not UTF-8, so they equal no text's.
    pub fn bytes(&self, token: u32) -> &[u8] {
        self.tokens.tok_trie().token(token)
    }

    /// With no schema, any text.
    pub fn matcher(&self, schema: Option<Value>) -> Result<Matcher> {
        self.exact_matcher(schema.clone()).or_else(|_| {
            let can_hold = |part| self.exact_matcher(Some(part)).is_ok();
            self.exact_matcher(schema.map(|schema| crate::action::loosened(schema, can_hold)))
        })
    }

    fn exact_matcher(&self, schema: Option<Value>) -> Result<Matcher> {
        let grammar = match schema {
            Some(schema) => TopLevelGrammar::from_json_schema(schema),
            None => TopLevelGrammar::from_regex("(?s:.+)"),
        };
        Ok(Matcher::new(Ok(self.grammars.create_parser(grammar)?)))
    }
}
