//! JSON that a row holds: as it is, compressed, or in the bucket, by its size.

use std::io::Read;

use anyhow::Result;
use bytes::Bytes;
use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use moratus_core::ids::ChatId;
use serde::{Deserialize, Serialize};

use crate::bucket::Bucket;

/// With the rest of its row, this much fits one write unit.
const MAX_PLAIN_BYTES: usize = 800;

/// The aliases are format 2's names for a batch item's result.
#[derive(Serialize, Deserialize)]
pub enum Payload {
    #[serde(rename = "entry", alias = "result")]
    Plain(String),
    #[serde(rename = "entry_zlib")]
    Zlib(Bytes),
    #[serde(rename = "entry_key", alias = "result_key")]
    Key(String),
}

impl Bucket {
    pub async fn pack(&self, chat: &ChatId, json: String, max_inline: usize) -> Result<Payload> {
        Ok(if json.len() <= MAX_PLAIN_BYTES {
            Payload::Plain(json)
        } else if json.len() <= max_inline {
            let encoder = ZlibEncoder::new(json.as_bytes(), Compression::default());
            Payload::Zlib(drain(encoder)?)
        } else {
            Payload::Key(self.put(chat, json.into()).await?)
        })
    }

    pub async fn unpack(&self, payload: Payload) -> Result<Bytes> {
        match payload {
            Payload::Plain(json) => Ok(json.into()),
            Payload::Zlib(packed) => drain(ZlibDecoder::new(&*packed)),
            Payload::Key(key) => self.get(&key).await,
        }
    }
}

fn drain(mut reader: impl Read) -> Result<Bytes> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn format_2_s_results_are_read() {
        #[derive(Deserialize)]
        struct Row {
            #[serde(flatten)]
            payload: Payload,
        }
        let read = |name: &str| from_value::<Row>(json!({"slot": 1, name: "a"})).unwrap();
        assert!(matches!(read("result").payload, Payload::Plain(_)));
        assert!(matches!(read("result_key").payload, Payload::Key(_)));
    }
}
