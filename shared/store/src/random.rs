//! Unguessable ids and secrets.

use moratus_core::ids::{ChatId, Owner};

fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides randomness");
    bytes
}

pub fn token() -> String {
    hex::encode(bytes::<12>())
}

pub fn secret() -> String {
    hex::encode(bytes::<24>())
}

pub fn chat_id(owner: &Owner) -> ChatId {
    ChatId::new(owner.clone(), bytes())
}
