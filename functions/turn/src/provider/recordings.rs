//! Streams recorded from a real server, in MORATUS_TEST_DATA, cut at every byte.

use bytes::Bytes;
use futures::stream;
use serde_json::Value;

use super::{Completion, Sink, anthropic, chat, openai, sse};

async fn read(provider: &str, pieces: &[&[u8]]) -> Option<Completion> {
    let pieces = pieces.iter().map(|piece| Ok(Bytes::copy_from_slice(piece)));
    let bytes = stream::iter(pieces);
    let sink = &mut Sink {
        max_bytes: usize::MAX,
        ..Sink::default()
    };
    match provider {
        "anthropic" => sse::read::<anthropic::Reply>(bytes, sink).await.ok(),
        "openai" => sse::read::<openai::Reply>(bytes, sink).await.ok(),
        _ => sse::read::<chat::Reply>(bytes, sink).await.ok(),
    }
}

#[tokio::test]
#[ignore = "needs the public data, so tests/checks/run runs it"]
async fn a_recording_reads_the_same_however_it_is_split_and_never_half() {
    let data = std::env::var("MORATUS_TEST_DATA").expect("run this through tests/checks/run");
    for (provider, name, is_truncated) in [
        ("chat", "chat", false),
        ("chat", "chat-truncated-second-call", true),
        ("anthropic", "messages", false),
        ("anthropic", "messages-truncated-second-call", true),
        ("openai", "responses", false),
    ] {
        let bytes = std::fs::read(format!("{data}/streams/llama-server-{name}.sse")).unwrap();
        let whole = read(provider, &[&bytes]).await.unwrap();
        let arguments: Value = whole.calls[0].arguments.parse().unwrap();
        assert_eq!(whole.calls[0].name, "web_search");
        assert_eq!(arguments["query"], "electric cars in Turkey", "{name}");
        assert_eq!(whole.usage.unwrap().input_tokens, 234, "{name}");
        assert_eq!(whole.cut_off, is_truncated);
        let others = Vec::from_iter(whole.calls[1..].iter().map(|call| call.arguments.as_str()));
        assert_eq!(others, ["{"].repeat(is_truncated.into()));

        let one_by_one = Vec::from_iter(bytes.chunks(1));
        assert_eq!(read(provider, &one_by_one).await.as_ref(), Some(&whole));
        for cut in 0..bytes.len() {
            let (start, end) = bytes.split_at(cut);
            assert_eq!(
                read(provider, &[start, end]).await.as_ref(),
                Some(&whole),
                "{name} at {cut}"
            );
            // A stream that ends here either fails or has lost nothing but its usage.
            if let Some(ended) = read(provider, &[start]).await {
                assert_eq!(
                    (&ended.calls, ended.cut_off),
                    (&whole.calls, whole.cut_off),
                    "{name} at {cut}"
                );
            }
        }
    }
}
