//! Serves the scripted model, sites, media providers and apps until standard input closes. It
//! prints a line of settings for the first two, one for the providers, and the apps' addresses.
//! The checks with outside tools use it.

use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::engines::MockEngines;
use moratus_tests::model::MockModel;
use moratus_tests::scenes;
use moratus_tests::web::MockWeb;
use moratus_tests::world::mock_settings;
use serde_json::{Value, json};

#[tokio::main]
pub async fn serve() {
    let model = MockModel::start(scenes::script).await;
    let web = MockWeb::start(scenes::site()).await;
    println!("{}", Value::from_iter(mock_settings(&model, &web)));
    let engines = MockEngines::start().await;
    let providers = ["fal", "replicate", "fal"];
    println!("{}", Value::from_iter(engines.settings(providers)));
    let with_token = MockApp::start(Revision::Handshake, Access::Token).await;
    let with_oauth = MockApp::start(Revision::Stateless, Access::OAuth).await;
    println!(
        "{}",
        json!({"token": with_token.url(), "oauth": with_oauth.url()})
    );
    tokio::task::block_in_place(|| std::io::stdin().lines().count());
}
