use lambda_http::tower::ServiceExt;
use lambda_http::{Error, Request, service_fn};
use moratus_worker::lambda::Handler;

fn main() -> Result<(), Error> {
    moratus_schema::serve_if_asked();
    moratus_extract::list::serve_if_asked();
    serve()
}

#[tokio::main]
async fn serve() -> Result<(), Error> {
    let routes = &Handler::start(moratus_api::router).await?;
    let answer = |request: Request| async move { routes.current().await.oneshot(request).await };
    lambda_http::run(service_fn(answer)).await
}
