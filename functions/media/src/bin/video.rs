use moratus_core::catalogue::GenerateVideo;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_runtime::lambda::run_consumer(moratus_media::consumer::<GenerateVideo>).await
}
