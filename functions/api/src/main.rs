#[tokio::main]
async fn main() -> Result<(), lambda_http::Error> {
    let (services, settings) = moratus_worker::lambda::start().await?;
    lambda_http::run(moratus_api::router(services, &settings)?).await
}
