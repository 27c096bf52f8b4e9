use moratus_tools::GenerateVideo;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_media::consumer::<GenerateVideo>).await
}
