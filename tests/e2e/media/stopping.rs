use futures::future::join_all;
use moratus_tests::aws::Fault;
use moratus_tests::client::{eventually, outcomes, path, send, text};
use moratus_tests::engines::MockEngines;
use moratus_tests::world::{World, setup};
use reqwest::Method;
use serde_json::{Value, json};

use super::{FAL, OPENAI, REPLICATE, begin, taken, with};

async fn cancel(world: &World, run: &Value) -> Value {
    world
        .post(&path(run, "/cancel"), json!({}))
        .await
        .expect(200)
}

async fn told(engines: &MockEngines) {
    let are_told = async || engines.jobs().iter().all(|job| job.cancels > 0);
    eventually("the provider is told", are_told).await;
}

async fn restart(world: World, engines: &MockEngines, providers: [&str; 3]) -> World {
    let mut setup = setup().short_lease().engines(engines, providers);
    setup.data = Some(world.stop());
    setup.start_without_script().await
}

#[tokio::test]
async fn a_cancel_and_a_deleted_chat_reach_the_provider() {
    join_all([FAL, REPLICATE].map(async |providers| {
        let (setup, engines) = with(providers).await;
        let world = setup.start_without_script().await;
        let run = taken(&world, &begin(&world, "video", "Endless").await).await;
        assert_eq!(outcomes(&cancel(&world, &run).await), ["cancelled"]);
        let run = taken(&world, &begin(&world, "music", "Queued").await).await;
        let chat = format!("/v1/conversations/{}", text(&run["conversation_id"]));
        send(world.request(Method::DELETE, &chat)).await.expect(204);
        told(&engines).await;
        let sends = world.sends().into_iter();
        assert_eq!(
            sends
                .filter(|(from, to, _)| *from == "api" && to == "validate")
                .count(),
            4
        );
    }))
    .await;
}

#[tokio::test]
async fn a_cancel_during_the_submit_is_an_unknown_outcome_and_still_stops_the_job() {
    join_all([FAL, OPENAI].map(async |providers| {
        let (setup, engines) = with(providers).await;
        let world = setup.start_without_script().await;
        let run = begin(&world, "image", "Slow").await;
        eventually("it is submitted", async || !engines.jobs().is_empty()).await;
        assert_eq!(outcomes(&cancel(&world, &run).await), ["outcome_unknown"]);
        if providers == FAL {
            told(&engines).await;
        }
    }))
    .await;
}

#[tokio::test]
async fn a_cancel_outlives_lost_messages_a_restart_and_an_outage_of_the_provider() {
    let (setup, engines) = with(FAL).await;
    let world = setup.start_without_script().await;
    let run = taken(&world, &begin(&world, "video", "Deaf").await).await;
    world
        .aws
        .plan(|call| (call.function != "api").then_some(Fault::CrashBefore));
    cancel(&world, &run).await;
    let world = restart(world, &engines, FAL).await;
    told(&engines).await;
    let is_closed = async || !world.table().await.concat().contains("recall#");
    eventually("nothing is left to sweep", is_closed).await;
}

#[tokio::test]
async fn a_restart_follows_the_same_job_but_never_with_another_provider_s_key() {
    let (setup, engines) = with(FAL).await;
    let world = setup.start_without_script().await;
    let run = taken(&world, &begin(&world, "video", "Lasts 4").await).await;
    let world = restart(world, &engines, FAL).await;
    assert_eq!(outcomes(&world.finished(&run).await), ["done"]);

    let run = taken(&world, &begin(&world, "video", "Endless").await).await;
    let others = MockEngines::start().await;
    let world = restart(world, &others, REPLICATE).await;
    let run = world.finished(&run).await;
    assert!(
        text(&run["error"]["message"]).contains("was changed"),
        "{run}"
    );
    assert_eq!((engines.jobs().len(), others.jobs().len()), (2, 0));
}
