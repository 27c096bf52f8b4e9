use moratus_core::time::Time;
use moratus_tests::aws::Fault;
use moratus_tests::client::send;
use reqwest::Method;

use super::*;

/// One child has ended, two are in the middle of a reply, and each has searched.
async fn under_way(world: &World) -> (Value, Vec<Value>) {
    let run = world.start(request("hang hang 20")).await;
    let run = world
        .until(&run, |run| {
            outcomes(run).get(2) == Some(&"done") && outcomes(run)[..2] == ["running"; 2]
        })
        .await;
    let children = children(world, &run).await;
    for child in &children[..2] {
        world.until(child, |it| !texts(it).is_empty()).await;
    }
    (run, children)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancel_stops_the_children_and_keeps_what_they_used_and_found() {
    let world = setup().start(script).await;
    let (run, _) = under_way(&world).await;
    let run = world
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200);
    assert_eq!(outcomes(&run), ["cancelled", "cancelled", "done"]);
    assert_eq!(
        each(&children(&world, &run).await.into(), "status"),
        json!(["cancelled", "cancelled", "completed"])
    );
    eventually("their requests end", async || {
        world.model.open_streams() == 0
    })
    .await;
    assert_eq!(
        tokens(&run["usage"]),
        tokens(&world.get("/v1/me").await.json["usage"])
    );

    let later = world.go_on(&run, request("40")).await;
    assert_eq!(
        each(&children(&world, &later).await[0]["sources"], "source"),
        json!([7, 8, 9])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn deletion_and_erasure_reach_the_children() {
    for is_erasure in [false, true] {
        let world = setup().start(script).await;
        let (run, children) = under_way(&world).await;
        let chat = text(&run["conversation_id"]);
        let route = if is_erasure {
            "/v1/me".to_owned()
        } else {
            format!("/v1/conversations/{chat}")
        };
        assert_eq!(
            send(world.request(Method::DELETE, &route)).await.status,
            204
        );
        for child in &children {
            for route in ["", "/events", "/events?after=999", "/stream", "/figures"] {
                assert_eq!(world.get(&path(child, route)).await.status, 404, "{route}");
            }
        }
        eventually("their requests end", async || {
            world.model.open_streams() == 0
        })
        .await;
        eventually("the purge leaves nothing", async || {
            world.sweep().purge(Time(u64::MAX)).await.unwrap();
            world
                .table()
                .await
                .iter()
                .all(|row| !row.contains(chat) && !row.contains("Topic"))
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn sweep_makes_up_for_each_lost_message_of_a_family() {
    // The call's own, the child's first step, and the news of the child's end.
    for (function, mark, nth) in [
        ("validate", "call_1_1", 0),
        ("turn", r#"\"child\""#, 0),
        ("turn", "call_1_1", 0),
    ] {
        let world = setup().short_lease().start(script).await;
        let mut seen = 0..;
        world.aws.plan(move |it| {
            let is_alike =
                it.function == function && it.operation == "SendMessage" && it.mentions(mark);
            (is_alike && seen.next() == Some(nth)).then_some(Fault::Dropped)
        });
        let run = world.run(request("1")).await;
        assert_eq!(outcomes(&run), ["done"]);
        assert!(
            world.sends().iter().any(|it| it.0 == "sweep"),
            "{function} {mark}"
        );
    }
}
