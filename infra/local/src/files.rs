//! Serves signed links on the API's own port.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::Response;
use axum::routing::get;
use moratus_store::links::SIGNED_NAME;
use tower_http::cors::{Any, CorsLayer};

use crate::embedded::{BUCKET, S3};

pub const PATH: &str = "/files";
const PASSED_ON: [HeaderName; 4] = [
    header::CONTENT_LENGTH,
    header::RANGE,
    header::IF_NONE_MATCH,
    header::IF_MODIFIED_SINCE,
];
/// A file has the chat page's origin here, so it must never run a script.
const ADDED: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "sandbox allow-popups allow-popups-to-escape-sandbox",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "private"),
];

pub fn routes(s3: S3) -> Router {
    let routes = Router::new().route(
        &format!("{PATH}/{{*key}}"),
        get(pass_on).put(pass_on).options(async || ()),
    );
    // A link is its own credential, so as on AWS any page may fetch it.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::PUT])
        .allow_headers([header::RANGE, header::CONTENT_TYPE])
        .expose_headers([header::CONTENT_DISPOSITION, header::CONTENT_RANGE]);
    routes.route_layer(cors).with_state(s3)
}

async fn pass_on(State(s3): State<S3>, request: Request) -> Result<Response, StatusCode> {
    let asked = request.uri().path_and_query().map_or("", |it| it.as_str());
    let uri = asked.replacen(PATH, &format!("/{BUCKET}"), 1);
    let is_put = request.method() == Method::PUT;
    let signed = if is_put {
        Request::put(uri)
    } else {
        Request::get(uri)
    };
    let mut signed = signed.header(header::HOST, SIGNED_NAME);
    for name in PASSED_ON {
        if let Some(value) = request.headers().get(&name) {
            signed = signed.header(name, value);
        }
    }
    let signed = signed.body(s3s::Body::http_body_unsync(request.into_body()));
    let mut response = s3.answer(signed.or(Err(StatusCode::BAD_REQUEST))?).await;
    let added = ADDED.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(added);
    Ok(response)
}
