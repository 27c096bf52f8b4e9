#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_connected_app::consumer).await
}
