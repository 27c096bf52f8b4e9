use futures::future::join_all;
use moratus_tests::aws::Fault;
use moratus_tests::client::{outcomes, text};
use moratus_tests::model::{call, say};
use serde_json::json;

use super::{FAL, OPENAI, REPLICATE, make, row, with};

#[tokio::test]
async fn each_failure_has_its_code_and_no_job_is_submitted_twice() {
    let everywhere = [
        ("Refused", "prompt_refused", "content rules", 1),
        ("Lost", "outcome_unknown", "charged for", 1),
        (
            "Broke",
            "provider_error",
            "no credit in the account of MORATUS_IMAGE_KEY",
            0,
        ),
        ("Swamped", "provider_error", "too busy", 0),
        ("Busy", "done", "", 1),
    ];
    let queued = [
        ("Fails", "provider_error", "ran out of memory", 1),
        ("Endless", "timeout", "within 10 seconds", 1),
        ("Script", "unsupported_content", "image format", 1),
        ("Music", "unsupported_content", "image format", 1),
        ("Inward", "blocked_address", "could not be fetched", 1),
        ("Expired", "fetch_failed", "404", 1),
        ("Large 51", "too_large", "50000000 bytes", 1),
        ("Short", "fetch_failed", "cut short", 1),
        ("Foreign", "done", "", 1),
    ];
    let filtered = [("Filtered", "prompt_refused", "content rules", 1)];
    let suites = [
        (FAL, [&everywhere[..], &queued, &filtered].concat()),
        (REPLICATE, [&everywhere[..], &queued[..3]].concat()),
        (OPENAI, everywhere.to_vec()),
    ];
    join_all(suites.map(async |(providers, cases)| {
        let (setup, engines) = with(providers).await;
        let world = setup
            .set("MORATUS_MEDIA_SECONDS", "10")
            .start_without_script()
            .await;
        join_all(
            cases
                .into_iter()
                .map(async |(prompt, code, words, submits)| {
                    let run = make(&world, "image", prompt).await;
                    assert_eq!(outcomes(&run), [code], "{providers:?} {prompt}");
                    assert!(text(&run["error"]["message"]).contains(words), "{run}");
                    assert_eq!(
                        row(&run)["label"] == "Outcome unknown",
                        code == "outcome_unknown"
                    );
                    let mut jobs = engines.jobs();
                    jobs.retain(|job| job.input["prompt"] == prompt);
                    assert_eq!(jobs.len(), submits, "{providers:?} {prompt}");
                    assert_eq!(jobs.iter().any(|job| job.cancels > 0), code == "timeout");
                }),
        )
        .await;
        assert_eq!(engines.leaks(), 0);
    }))
    .await;
}

#[tokio::test]
async fn a_paid_job_rides_out_outages_of_its_status_and_of_its_file() {
    let (setup, engines) = with(REPLICATE).await;
    let world = setup.start_without_script().await;
    assert_eq!(outcomes(&make(&world, "music", "Flaky").await), ["done"]);
    assert_eq!(
        Vec::from_iter(engines.jobs().iter().map(|job| job.downloads)),
        [4]
    );
}

#[tokio::test]
async fn the_model_reads_which_input_was_refused_and_a_bad_key_is_named_but_not_shown() {
    join_all([FAL, REPLICATE].map(async |providers| {
        let (setup, _engines) = with(providers).await;
        let world = setup
            .set("MORATUS_MUSIC_KEY", "a-wrong-key")
            .start(|asked| match asked.step() {
                0 => call(
                    "generate_video",
                    json!({"prompt": "NSFW, it is not", "seconds": 40}),
                )
                .call("generate_music", json!({"prompt": "A"})),
                _ => say(&json!(asked.results()).to_string()),
            })
            .await;
        let run = world.run(json!({"input": "Go."})).await;
        assert_eq!(outcomes(&run), ["provider_error"; 2]);
        let read = text(&run["items"][2]["text"]);
        assert!(
            read.contains("duration") && read.contains("MORATUS_MUSIC_KEY"),
            "{read}"
        );
        assert!(!run.to_string().contains("a-wrong-key"));
    }))
    .await;
}

#[tokio::test]
async fn the_daily_cap_holds_in_a_race_for_each_owner_and_engine_and_counts_a_call_once() {
    let (setup, engines) = with(FAL).await;
    let world = setup
        .set("MORATUS_MAX_VIDEOS_PER_DAY", "3")
        .start_without_script()
        .await;
    let mut first = Some(Fault::ReplyLost);
    world
        .aws
        .plan(move |call| first.take_if(|_| call.body.to_string().contains("counted#")));
    assert_eq!(outcomes(&make(&world, "video", "Busy").await), ["done"]);

    let runs = join_all((0..6).map(|_| make(&world, "video", "A"))).await;
    let mut codes = Vec::from_iter(runs.iter().flat_map(outcomes));
    codes.sort();
    assert_eq!(codes, [&["done"; 2][..], &["quota_exceeded"; 4]].concat());
    assert_eq!(engines.jobs().len(), 3);
    let me = world.get("/v1/me").await.json;
    assert_eq!(me["limits"]["max_jobs_per_day"]["generate_video"], 3);
    let jobs = json!({"generate_image": 0, "generate_video": 3, "generate_music": 0});
    assert_eq!(me["usage"]["jobs"], jobs);

    let other = world.other_owner();
    let others = other.call("generate_video", json!({"prompt": "A"}));
    let (others, music) = tokio::join!(others, make(&world, "music", "A"));
    assert_eq!([outcomes(&others), outcomes(&music)], [["done"]; 2]);
}
