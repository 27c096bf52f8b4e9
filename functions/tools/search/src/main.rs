// One message at a time needs one thread, and its requests then wait for no other.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_web_search::consumer).await
}
