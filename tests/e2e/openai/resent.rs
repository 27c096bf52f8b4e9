//! What a client sends again, changed or not, and replies that cannot be what it asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use moratus_tests::model::refuse;

use super::*;

fn user(content: &str) -> Value {
    json!({"role": "user", "content": content})
}

fn assistant(content: &str) -> Value {
    json!({"role": "assistant", "content": content})
}

fn asking(input: Value) -> Value {
    json!({"input": input, "tools": [find_order()]})
}

async fn looking_up() -> World {
    let script = |asked: &moratus_tests::model::Asked| match asked.mentions("Shipped") {
        true => say("Done."),
        false => say("Let me look.").call("find_order", json!({"number": "A"})),
    };
    setup().start(script).await
}

#[tokio::test]
async fn any_edit_to_a_whole_chat_reaches_the_model() {
    let world = looking_up().await;
    for edited in [None, Some(1), Some(3), Some(4)] {
        let mut chat = vec![user("Hi"), assistant("Hello"), user("Where?")];
        let first = respond(&world, asking(json!(chat))).await;
        let made = &first["output"][1];
        chat.extend([
            assistant("Let me look."),
            made.clone(),
            output_for(made, "Shipped"),
        ]);
        match edited {
            Some(4) => chat[4]["arguments"] = r#"{"number": "EDITED"}"#.into(),
            Some(at) => chat[at] = assistant("EDITED"),
            None => {}
        }
        let second = respond(&world, asking(json!(chat))).await;
        let asked = world.model.requests().pop().unwrap();
        assert_eq!(asked.body.to_string().contains("EDITED"), edited.is_some());
        assert_eq!(
            second["moratus"]["run_id"] == first["moratus"]["run_id"],
            edited.is_none()
        );
    }
    let first = respond(&world, asking(json!("Where?"))).await;
    let changed = with(first["output"][1].clone(), json!({"arguments": "{}"}));
    let input = json!([changed, output_for(&changed, "Shipped")]);
    assert_eq!(
        refusal(&world.post(RESPONSES, after(&first, input)).await),
        (400, "input")
    );
}

#[tokio::test]
async fn other_outputs_beside_a_new_message_are_refused() {
    let world = looking_up().await;
    for padding in [String::new(), " and".repeat(5000)] {
        let first = respond(&world, asking(json!("Where?"))).await;
        for (output, status) in [("Shipped", 200), ("Lost", 409), ("Shipped", 200)] {
            let output = output_for(&first["output"][1], &format!("{output}{padding}"));
            world
                .post(RESPONSES, after(&first, json!([output, user("And?")])))
                .await
                .expect(status);
        }
    }
}

#[tokio::test]
async fn answers_can_be_sent_again_after_the_model_failed() {
    let is_down = Arc::new(AtomicBool::new(true));
    let seen = is_down.clone();
    let world = setup().start(move |asked| match asked.mentions("Shipped") {
        true if seen.load(Ordering::SeqCst) => refuse(400, json!({"message": "No."})),
        true => say("Done."),
        false => call("find_order", json!({"number": "A"})),
    });
    let world = world.await;
    let first = respond(&world, asking(json!("Where?"))).await;
    let body = after(&first, json!([output_for(&first["output"][0], "Shipped")]));
    assert!(world.post(RESPONSES, body.clone()).await.status >= 400);
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(said(&respond(&world, body).await), "Done.");
}

#[tokio::test]
async fn structured_output_is_given_after_the_calls_and_may_be_written_out() {
    let world = setup().start(|asked| match asked.mentions("Shipped") {
        true => say("```json\n{\"state\": \"shipped\"}\n```"),
        false => call("submit_result", json!({"state": "guess"}))
            .call("find_order", json!({"number": "A"})),
    });
    let world = world.await;
    let asking = |input| {
        with(
            asking(input),
            json!({"text": {"format": {"type": "json_object"}}}),
        )
    };
    let first = respond(&world, asking(json!("Where?"))).await;
    let outputs = json!([output_for(&first["output"][0], "Shipped")]);
    let second = respond(
        &world,
        with(
            asking(outputs),
            json!({"previous_response_id": first["id"]}),
        ),
    )
    .await;
    assert_eq!(said(&second), r#"{"state":"shipped"}"#);
    assert_eq!(world.model.requests().len(), 2);
}

#[tokio::test]
async fn a_demanded_call_that_a_limit_prevents_is_no_success() {
    let world = setup()
        .start(|asked| {
            call(
                "find_order",
                json!({"number": asked.step().to_string().repeat(500)}),
            )
        })
        .await;
    let demand = |more| {
        with(
            with(asking(json!("Where?")), json!({"tool_choice": "required"})),
            more,
        )
    };
    let cut = respond(&world, demand(json!({"max_output_tokens": 16}))).await;
    assert_eq!(cut["incomplete_details"]["reason"], "max_output_tokens");
    assert_eq!(world.model.requests().len(), 1);

    let once = demand(json!({"max_tool_calls": 1}));
    let first = respond(&world, once.clone()).await;
    let outputs = json!([output_for(&first["output"][0], "Shipped")]);
    let second = world
        .post(RESPONSES, with(once, after(&first, outputs)))
        .await;
    assert!(
        text(&second.json["error"]["message"]).contains("max_tool_calls"),
        "{second:?}"
    );
}

#[tokio::test]
async fn a_deleted_response_is_served_in_no_way() {
    let world = looking_up().await;
    let keyed = || {
        send(
            world
                .request(Method::POST, RESPONSES)
                .header("idempotency-key", "k")
                .json(&json!({"input": "Shipped?"})),
        )
    };
    let first = keyed().await.expect(200);
    let later = respond(&world, after(&first, json!("And?"))).await;
    world.delete(&route(&first, "")).await.expect(200);
    keyed().await.expect(404);
    let given = world.get(&route(&later, "/input_items")).await.expect(200);
    for id in [&first["output"][0]["id"], &given["data"][0]["id"]] {
        let input = json!([{"type": "item_reference", "id": id}, user("And?")]);
        assert_eq!(
            refusal(&world.post(RESPONSES, json!({"input": input})).await),
            (404, "input")
        );
    }
}

#[tokio::test]
async fn a_history_keeps_its_names_and_its_code_and_may_end_with_the_assistant() {
    let world = setup().start(|_| say("Done.")).await;
    let named = with(user("Hi"), json!({"name": "Buyer"}));
    let messages = json!([user(""), named, assistant("Use `[^0]`.[^1]")]);
    world
        .post(CHAT, json!({"model": "default", "messages": messages}))
        .await
        .expect(200);
    let asked = world.model.requests().pop().unwrap();
    assert_eq!(
        [
            &asked.messages()[1]["content"],
            &asked.messages()[2]["content"]
        ],
        ["Buyer: Hi", "Use `[^0]`."]
    );
}

#[tokio::test]
async fn an_earlier_message_names_its_files() {
    let world = setup().start(|_| say("Done.")).await;
    let with_file = |words, name| {
        let file = json!({"type": "input_file", "filename": name, "file_data": "data:text/plain;base64,SGk="});
        json!({"role": "user", "content": [{"type": "input_text", "text": words}, file]})
    };
    let input = json!([
        with_file("One", "a.txt"),
        assistant("Red"),
        with_file("Two", "b.txt")
    ]);
    respond(&world, json!({"input": input})).await;
    let first = &world.model.requests()[0].body["messages"][1];
    assert_eq!(first["content"], "One\n\n(Sent with this message: a.txt)");
}

#[tokio::test]
async fn a_system_message_that_comes_with_every_turn_is_kept_once() {
    let world = setup().start(|_| say("Done.")).await;
    let input = json!([{"role": "developer", "content": "Be BRIEF."}, user("Hi")]);
    let first = respond(&world, json!({"input": input})).await;
    respond(&world, after(&first, input)).await;
    let sent = world.model.requests()[1].body.to_string();
    assert_eq!(sent.matches("Be BRIEF.").count(), 1);
}

#[tokio::test]
async fn deleting_a_response_spares_the_next_whose_call_was_answered_through_our_own_api() {
    let world = looking_up().await;
    let first = respond(&world, asking(json!("Where?"))).await;
    let run = world
        .until(&json!({"id": first["moratus"]["run_id"]}), |run| {
            run["status"] == "waiting"
        })
        .await;
    let result = format!(
        "/v1/runs/{}/calls/{}/result",
        text(&run["id"]),
        text(&run["items"][1]["call_id"])
    );
    world
        .post(&result, json!({"content": "Shipped"}))
        .await
        .expect(200);
    world.finished(&run).await;
    world.delete(&route(&first, "")).await.expect(200);
    let next = format!("{}1", route(&first, "").strip_suffix('0').unwrap());
    assert_eq!(said(&world.get(&next).await.expect(200)), "Done.");
}
