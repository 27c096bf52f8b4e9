use moratus_tools::GenerateMusic;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_media::consumer::<GenerateMusic>).await
}
