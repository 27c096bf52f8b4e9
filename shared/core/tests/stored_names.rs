//! What format 2 stored, and what its functions left on the queues, is still read.

use moratus_core::message::Message;
use moratus_core::options::{Options, Origin};
use serde_json::{from_value, json};

#[test]
fn an_item_s_batch_is_its_origin() {
    let mut stored = json!(Options::default());
    stored["batch"] = json!({"id": {"owner": "key:a", "token": "ab"}, "slot": 7});
    let origin = from_value::<Options>(stored).unwrap().origin;
    assert!(matches!(origin, Origin::Batch { slot: 7, .. }));
}

#[test]
fn messages_keep_their_shapes() {
    let chat = json!({"owner": "key:a", "token": "ab"});
    for body in [
        json!({"run": {"chat": chat, "number": 1}, "work": {"call": "call_1_1"}}),
        json!({"batch": {"id": chat, "slot": null}}),
        json!({"notice": {"home": chat, "name": "batch.finished"}}),
    ] {
        assert_eq!(json!(from_value::<Message>(body.clone()).unwrap()), body);
    }
}
