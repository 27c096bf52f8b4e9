fn main() -> anyhow::Result<()> {
    moratus_schema::serve_if_asked();
    moratus_extract::list::serve_if_asked();
    let function = moratus_worker::lambda::run_consumer(moratus_intake::consumer);
    tokio::runtime::Runtime::new()?.block_on(function)
}
