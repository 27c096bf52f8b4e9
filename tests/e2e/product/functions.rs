//! The caller's functions.

use moratus_store::{DAY, clock};
use moratus_tests::aws::AwsCall;

use super::*;
use crate::providers::on_every_provider;

on_every_provider!(a_function_waits_beside_a_server_tool_and_takes_one_result);

fn asking(input: &str) -> Value {
    json!({"input": input, "functions": [find_order()]})
}

async fn a_function_waits_beside_a_server_tool_and_takes_one_result(provider: &'static str) {
    let world = setup()
        .provider(provider)
        .start(|asked| match asked.step() {
            0 => call("find_order", json!({"number": "A-17", "items": "2"}))
                .call("web_search", json!({"query": "1", "max_results": 1}))
                .call("find_order", json!({"items": 1}))
                .call("find_order", json!({"number": "B-2"})),
            _ => say("Done."),
        })
        .await;
    let run = world.start(asking("Hi")).await;
    let run = world
        .until(&run, |run| {
            outcomes(run) == ["waiting", "done", "invalid_arguments", "waiting"]
        })
        .await;
    let row = tool_items(&run)[0];
    assert_eq!([&run["status"], &row["waits_for"]], ["waiting", "result"]);
    assert_eq!(row["arguments"], json!({"number": "A-17", "items": 2}));

    let long = json!({"content": format!("{}Shipped.", "Line. ".repeat(2000))});
    give(&world, &run, 0, "approval", json!({"approve": true}))
        .await
        .expect(409);
    give(&world, &run, 0, "result", json!({})).await.expect(400);
    give(
        &world,
        &run,
        0,
        "result",
        json!({"content": "a".repeat(1 << 21)}),
    )
    .await
    .expect(413);
    for row in [1, 2] {
        give(&world, &run, row, "result", long.clone())
            .await
            .expect(409);
    }
    assert_eq!(
        give(&world, &run, 0, "result", long.clone())
            .await
            .expect(200)["status"],
        "waiting"
    );
    give(
        &world,
        &run,
        3,
        "result",
        json!({"error": "No such order."}),
    )
    .await
    .expect(200);
    let run = world.finished(&run).await;
    assert_eq!(
        outcomes(&run),
        ["done", "done", "invalid_arguments", "tool_error"]
    );
    for (row, body, status) in [
        (0, long, 200),
        (
            0,
            json!({"content": format!("{}Lost.", "Line. ".repeat(2000))}),
            409,
        ),
        (3, json!({"error": "No such order."}), 200),
        (3, json!({"content": "No such order."}), 409),
    ] {
        give(&world, &run, row, "result", body).await.expect(status);
    }
    let asked = world.model.requests();
    assert_eq!(asked.len(), 2);
    assert!(asked[1].mentions("Shipped.") && asked[1].mentions("No such order."));
}

#[tokio::test]
async fn a_wait_costs_nothing_outlasts_a_restart_and_can_expire() {
    let world = setup().start(scenes::script).await;
    let mut body = asking("Where");
    body["limits"] = json!({"max_seconds": 60});
    let run = waiting(&world, &world.start(body).await).await;
    world.aws.take();
    world.sweep().sweep(clock::now() + DAY * 6).await.unwrap();
    let is_about_it = |it: &AwsCall| it.function == "sweep" && it.mentions("log#");
    assert!(!world.aws.take().iter().any(is_about_it));

    let mut again = setup().set("MORATUS_APPROVAL_SECONDS", "1").short_lease();
    again.data = Some(world.stop());
    let world = again.start(scenes::script).await;
    give(&world, &run, 0, "result", json!({"content": "Shipped."}))
        .await
        .expect(200);
    assert_eq!(texts(&world.finished(&run).await)[1], "Shipped.");

    let expired = world.run(asking("Where")).await;
    assert_eq!(
        (outcomes(&expired), &expired["status"]),
        (vec!["timeout"], &json!("completed"))
    );
    give(&world, &expired, 0, "result", json!({"content": "Late."}))
        .await
        .expect(409);
}

#[tokio::test]
async fn an_address_that_a_function_returns_can_be_opened_unless_it_is_an_echo() {
    let world = setup().start(|asked| match asked.step() {
        0 => call("find_order", json!({"number": format!("{}/2", text(&asked.messages()[0]["content"]).rsplit(' ').next().unwrap().replace('|', "/"))})),
        1 => {
            let urls: Value = text(&asked.results()[0]["content"][0]["text"]).parse().unwrap();
            call("read_webpage", json!({"urls": [urls[0]]})).call("read_webpage", json!({"urls": [urls[1]]}))
        }
        _ => say("Done."),
    }).await;
    let mut body = asking("Hi");
    body["instructions"] = format!("At {}", world.web.url("/haber").replace('/', "|")).into();
    let run = waiting(&world, &world.start(body).await).await;
    let urls = json!([
        world.web.url("/haber/1"),
        tool_items(&run)[0]["arguments"]["number"]
    ]);
    give(
        &world,
        &run,
        0,
        "result",
        json!({"content": urls.to_string()}),
    )
    .await
    .expect(200);
    assert_eq!(
        outcomes(&world.finished(&run).await),
        ["done", "done", "url_not_in_conversation"]
    );
}

#[tokio::test]
async fn faulty_functions_are_refused_and_so_are_any_in_a_batch() {
    let world = setup().start(|_| say("Hi")).await;
    for (function, field) in [
        (json!({"name": "find order"}), "name"),
        (json!({"name": "submit_result"}), "name"),
        (find_order(), "name"),
        (
            json!({"name": "a", "input_schema": {"type": "array"}}),
            "input_schema",
        ),
        (
            json!({"name": "a", "input_schema": {"required": 7}}),
            "input_schema",
        ),
    ] {
        let reply = world
            .post(
                "/v1/runs",
                json!({"input": "Hi", "functions": [find_order(), function]}),
            )
            .await;
        assert_eq!(first_detail(reply, 400), format!("/functions/1/{field}"));
    }
    world
        .put_json(
            "/v1/assistants/default",
            json!({"functions": [find_order()], "instructions": "Sell bikes."}),
        )
        .await
        .expect(200);
    let items = json!([{"input": "Hi"}]);
    for body in [
        json!({"items": items, "functions": [find_order()]}),
        json!({"items": items, "assistant": "default"}),
    ] {
        assert_eq!(
            first_detail(world.post("/v1/batches", body).await, 400),
            "/functions"
        );
    }
    world.batch(json!({"items": items})).await;
    let asked = &world.model.requests()[0];
    assert!(asked.mentions("Sell bikes.") && !tool_names(asked).contains(&"find_order"));
}

#[tokio::test]
async fn a_function_s_numbers_can_be_calculated_with_unless_the_model_sent_them() {
    let sum = |formula| json!({"formulas": [{"label": "Total", "formula": formula}]});
    let world = setup()
        .start(move |asked| match asked.step() {
            0 => call("find_order", json!({"number": "A", "items": 93020})),
            1 => call("calculate", sum("249.9+37.5")).call("calculate", sum("93020+37.5")),
            _ => say("Done."),
        })
        .await;
    let run = waiting(&world, &world.start(asking("Hi")).await).await;
    let order = json!({"content": "93,020 items. Helmet 249.90 dollars, lock 37.50 dollars"});
    give(&world, &run, 0, "result", order).await.expect(200);
    let run = world.finished(&run).await;
    let warning = |row: usize| tool_items(&run)[row]["warnings"][0]["code"].as_str();
    assert_eq!(outcomes(&run), ["done"; 3]);
    assert_eq!([1, 2].map(warning), [None, Some("unsupported_input")]);
}
