#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_runtime::lambda::run_consumer(moratus_intake::consumer).await
}
