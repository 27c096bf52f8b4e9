use moratus_tests::charges::{Charges, Till};
use moratus_tests::client::outcomes;
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use serde_json::json;

async fn charges_of_searches(steps: usize) -> Charges {
    let (till, mut setup) = (Till::default(), setup());
    setup.meter = Some(till.meter());
    let script = setup.start(move |asked| match asked.step() {
        step if step < steps => call(
            "web_search",
            json!({"query": (100 + step * 10).to_string()}),
        ),
        _ => say("Done."),
    });
    let world = script.await;
    till.take();
    let run = world.run(json!({"input": "Search"})).await;
    assert_eq!(outcomes(&run), vec!["done"; steps]);
    till.take()
}

#[tokio::test]
async fn a_late_step_writes_no_more_than_an_early_one() {
    let (short, long) = tokio::join!(charges_of_searches(4), charges_of_searches(24));
    // Three claims and three results. The search's takes one unit only since it is compressed.
    let each_later = (long.write_units - short.write_units) / 20.0;
    assert!((5.9..=6.1).contains(&each_later), "{short:?} {long:?}");
    assert_eq!((long.bucket_writes, long.bucket_reads), (0.0, 0.0));
}
