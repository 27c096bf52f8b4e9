fn main() -> anyhow::Result<()> {
    moratus_schema::serve_if_asked();
    serve()
}

// One message at a time needs one thread, and its requests then wait for no other.
#[tokio::main(flavor = "current_thread")]
async fn serve() -> anyhow::Result<()> {
    moratus_worker::lambda::run_consumer(moratus_validate::consumer).await
}
