use moratus_core::catalogue::GenerateMusic;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_runtime::lambda::run_consumer(moratus_media::consumer::<GenerateMusic>).await
}
