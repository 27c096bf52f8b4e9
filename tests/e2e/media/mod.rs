//! Images, video and music, against mocks of their providers.

mod crashes;
mod errors;
mod making;
mod stopping;

use moratus_tests::client::tool_items;
use moratus_tests::engines::MockEngines;
use moratus_tests::world::{Setup, World, setup};
use serde_json::{Value, json};

const FAL: [&str; 3] = ["fal"; 3];
const REPLICATE: [&str; 3] = ["replicate"; 3];
const OPENAI: [&str; 3] = ["openai", "fal", "fal"];

async fn with(providers: [&str; 3]) -> (Setup, MockEngines) {
    let engines = MockEngines::start().await;
    (setup().engines(&engines, providers), engines)
}

async fn make(world: &World, medium: &str, prompt: &str) -> Value {
    world.finished(&begin(world, medium, prompt).await).await
}

async fn begin(world: &World, medium: &str, prompt: &str) -> Value {
    let call = json!({"name": format!("generate_{medium}"), "arguments": {"prompt": prompt}});
    world.start(json!({"tool_call": call})).await
}

fn row(run: &Value) -> &Value {
    tool_items(run)[0]
}

/// Once the row shows anything of the provider's, the ticket is in the log.
async fn taken(world: &World, run: &Value) -> Value {
    let is_taken = |run: &Value| row(run)["detail"] != "" || row(run)["progress"].is_number();
    world.until(run, is_taken).await
}
