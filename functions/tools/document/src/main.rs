fn main() -> anyhow::Result<()> {
    moratus_images::serve_if_asked();
    moratus_document::serve_if_asked();
    let function = moratus_worker::lambda::run_consumer(moratus_document::consumer);
    tokio::runtime::Runtime::new()?.block_on(function)
}
