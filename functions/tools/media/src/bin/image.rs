use moratus_tools::GenerateImage;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_media::consumer::<GenerateImage>).await
}
