//! Serves the scripted model and sites until standard input closes, and prints the
//! settings that point a deployment at them. The checks with outside tools use it.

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
    tokio::task::block_in_place(|| std::io::stdin().lines().count());
}
