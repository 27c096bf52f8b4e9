fn main() -> Result<(), lambda_http::Error> {
    moratus_schema::serve_if_asked();
    serve()
}

#[tokio::main]
async fn serve() -> Result<(), lambda_http::Error> {
    let (services, settings) = moratus_worker::lambda::start().await?;
    lambda_http::run(moratus_api::router(services, &settings)?).await
}
