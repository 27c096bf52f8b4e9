//! Serves the scripted model, sites and media providers until standard input closes. It prints a
//! line of settings for the first two, and one for the last. The checks with outside tools use it.

use moratus_tests::engines::MockEngines;
use moratus_tests::model::MockModel;
use moratus_tests::scenes;
use moratus_tests::web::MockWeb;
use moratus_tests::world::mock_settings;
use serde_json::Value;

#[tokio::main]
async fn main() {
    let model = MockModel::start(scenes::script).await;
    let web = MockWeb::start(scenes::site()).await;
    println!("{}", Value::from_iter(mock_settings(&model, &web)));
    let engines = MockEngines::start().await;
    let providers = ["fal", "replicate", "fal"];
    println!("{}", Value::from_iter(engines.settings(providers)));
    tokio::task::block_in_place(|| std::io::stdin().lines().count());
}
