fn main() -> anyhow::Result<()> {
    moratus_extract::parser::serve_if_asked();
    moratus_images::serve_if_asked();
    let function = moratus_worker::lambda::run_consumer(moratus_read_webpage::consumer);
    tokio::runtime::Runtime::new()?.block_on(function)
}
