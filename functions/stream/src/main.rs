#[tokio::main]
async fn main() -> Result<(), lambda_http::Error> {
    let (services, settings) = moratus_worker::lambda::start().await?;
    lambda_http::run_with_streaming_response(moratus_stream::router(services, &settings)?).await
}
