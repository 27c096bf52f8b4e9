//! Writes one turn, token by token, and keeps what it has read for the next.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use llguidance::toktrie::SimpleVob;
use serde_json::Value;

use crate::library::Files;
use crate::network::{Network, Shape};
use crate::vocabulary::Vocabulary;

/// A long prompt is read in pieces, so that a cancel is noticed within seconds.
const TOKENS_PER_PASS: usize = 64;
/// A small model can fall into a loop, so it may not write this many tokens a second time.
const LONGEST_REPEAT: usize = 40;

pub struct Engine {
    pub vocabulary: Vocabulary,
    pub context: usize,
    network: Network,
    /// The tokens that the network's cache holds.
    held: Vec<u32>,
}

#[derive(Default)]
pub struct Turn {
    pub bytes: Vec<u8>,
    pub tokens: usize,
    /// How many tokens of the prompt were already held.
    pub reused: usize,
    pub is_complete: bool,
}

impl Engine {
    pub fn load(files: &Files, context: usize) -> Result<Engine> {
        let shape = Shape::read(&files.descriptions)?;
        let context = context.min(shape.max_position_embeddings);
        Ok(Engine {
            vocabulary: Vocabulary::load(&files.descriptions, shape.vocab_size)?,
            network: Network::load(shape, &files.weights, context)?,
            held: Vec::new(),
            context,
        })
    }

    /// `is_wanted` is shown the turn so far after every pass, and can stop it.
    pub fn write(
        &mut self,
        prompt: &[u32],
        schema: Option<Value>,
        max_tokens: usize,
        mut is_wanted: impl FnMut(&[u8]) -> bool,
    ) -> Result<Turn> {
        let (mut matcher, started) = (self.vocabulary.matcher(schema)?, Instant::now());
        let spell = |token| self.vocabulary.bytes(token);
        let (kept, reused) = shared_start(&self.held, &prompt[..prompt.len() - 1], spell);
        self.held.truncate(kept);
        let (mut turn, mut written) = (
            Turn {
                reused,
                ..Turn::default()
            },
            Vec::new(),
        );
        let (mut unread, mut reading) = (prompt[reused..].to_vec(), None);
        while !turn.is_complete
            && written.len() < max_tokens
            && self.held.len() + unread.len() <= self.context
        {
            let mut scores = Vec::new();
            for pass in unread.chunks(TOKENS_PER_PASS) {
                ensure!(is_wanted(&turn.bytes), "the request was withdrawn");
                scores = self.network.read(pass, self.held.len())?;
                self.held.extend(pass);
            }
            reading.get_or_insert_with(|| started.elapsed());
            let token = best(&scores, &matcher.compute_mask()?, &written)?;
            if token == self.vocabulary.turn_end {
                turn.is_complete = true;
                break;
            }
            matcher.consume_token(token)?;
            // What the schema leaves no choice about is read in one pass.
            unread = [vec![token], matcher.consume_ff_tokens()].concat();
            turn.bytes.extend(
                unread
                    .iter()
                    .flat_map(|token| self.vocabulary.bytes(*token)),
            );
            written.extend(&unread);
            turn.is_complete = matcher.is_stopped() && !matcher.is_error();
        }
        turn.tokens = written.len();
        let (read, whole) = (prompt.len() - reused, started.elapsed());
        tracing::info!(
            reused,
            read,
            ?reading,
            written = turn.tokens,
            ?whole,
            "a local model step"
        );
        Ok(turn)
    }
}

fn best(scores: &[f32], allowed: &SimpleVob, written: &[u32]) -> Result<u32> {
    let latest = written.last_chunk::<LONGEST_REPEAT>();
    let repeats = written.windows(LONGEST_REPEAT + 1);
    let repeats =
        repeats.filter(|earlier| latest.is_some_and(|latest| earlier.starts_with(latest)));
    let looping: Vec<u32> = repeats.map(|earlier| earlier[LONGEST_REPEAT]).collect();
    let score = |token: &u32| match looping.contains(token) {
        true => f32::MIN,
        false => scores[*token as usize],
    };
    let candidates = (0..scores.len() as u32).filter(|token| allowed.is_allowed(*token));
    candidates
        .max_by(|a, b| score(a).total_cmp(&score(b)))
        .context("the schema allows no token")
}

/// How many tokens of each list spell the same start. The model may have split its own words
/// differently from the tokenizer, which must not cost the cache.
fn shared_start<'a>(
    held: &[u32],
    prompt: &[u32],
    spell: impl Fn(u32) -> &'a [u8],
) -> (usize, usize) {
    let bytes = |tokens: &[u32]| {
        let mut bytes = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let spelling = spell(*token);
            let ends = (1..=spelling.len()).map(|at| (at == spelling.len()).then_some(index + 1));
            bytes.extend(spelling.iter().copied().zip(ends));
        }
        bytes
    };
    let pairs = bytes(held).into_iter().zip(bytes(prompt));
    let shared = pairs.take_while(|(held, wanted)| held.0 == wanted.0);
    shared
        .filter_map(|(held, wanted)| held.1.zip(wanted.1))
        .last()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_kept_as_far_as_both_spell_the_same() {
        let spell = |token: u32| ["a", "b", "ab", "c", "bc"][token as usize].as_bytes();
        assert_eq!(shared_start(&[0, 1, 3, 0], &[2, 3, 1], spell), (3, 2));
        assert_eq!(shared_start(&[3, 0, 4], &[3, 2, 0], spell), (1, 1));
        assert_eq!(shared_start(&[], &[0], spell), (0, 0));
    }

    #[test]
    fn the_best_allowed_token_wins_unless_it_loops() {
        let (scores, allowed) = ([9.0, 5.0, 1.0], SimpleVob::from_slice(&[false, true, true]));
        assert_eq!(best(&scores, &allowed, &[1; LONGEST_REPEAT]).unwrap(), 1);
        assert_eq!(
            best(&scores, &allowed, &[1; LONGEST_REPEAT + 1]).unwrap(),
            2
        );
    }
}
