//! `POST /chat/completions`.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::HeaderMap;
use axum::response::Response;
use lambda_http::Context;
use moratus_http::{ApiError, Identity, body};

use crate::begin::{Beginning, tries};
use crate::delivery::Delivery;
use crate::view::ChatView;
use crate::{Openai, request};

pub async fn create(
    State(api): State<Openai>,
    caller: Identity,
    context: Option<Extension<Context>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let json = body::read_object(body).await?;
    let tries = tries(&headers, &json)?;
    let (request, includes_usage) = request::chat::read(json)?;
    let is_streamed = request.is_streamed;
    let beginning = Beginning {
        api: &api,
        caller: &caller,
        headers: &headers,
        request,
        tries,
    };
    let (segment, follower) = beginning.followed(context.as_deref()).await?;
    let view = ChatView::new(&segment, is_streamed, includes_usage);
    Delivery::new(&api, follower, segment, view, Some(api.links.clone()))
        .reply(is_streamed)
        .await
}
