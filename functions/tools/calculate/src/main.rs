fn main() -> anyhow::Result<()> {
    moratus_calculate::serve_if_asked();
    let function = moratus_worker::lambda::run_consumer(moratus_calculate::consumer);
    tokio::runtime::Runtime::new()?.block_on(function)
}
