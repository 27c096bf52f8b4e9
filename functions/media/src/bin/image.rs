use moratus_core::catalogue::GenerateImage;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_runtime::lambda::run_consumer(moratus_media::consumer::<GenerateImage>).await
}
