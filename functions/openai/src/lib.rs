//! OpenAI's API under `/openai/v1`. A request starts or continues an ordinary run, and a reply is
//! computed from that run's log.

mod begin;
mod completions;
mod delivery;
mod error;
mod files;
mod ids;
mod input_items;
mod models;
mod paging;
mod request;
mod responses;
mod segment;
mod view;

use axum::Router;
use axum::extract::FromRef;
use axum::middleware::map_response;
use axum::routing::{any, get, post};
use moratus_admission::Admission;
use moratus_core::problem::Code;
use moratus_follow::Followers;
use moratus_http::{ApiError, Credentials, Origins};
use moratus_store::links::Links;
use moratus_store::{Services, Settings};

#[derive(Clone)]
struct Openai {
    services: Services,
    credentials: Credentials,
    admission: Admission,
    followers: Followers,
    links: Links,
    /// For input that is given by its address.
    web: moratus_egress::Client,
}

impl FromRef<Openai> for Credentials {
    fn from_ref(api: &Openai) -> Credentials {
        api.credentials.clone()
    }
}

pub fn router(services: Services, settings: &Settings) -> anyhow::Result<Router> {
    let credentials = Credentials::new(&services, settings)?;
    let guard = settings.parsed("MORATUS_WEB_ALLOW")?.unwrap_or_default();
    let contact = settings.key("MORATUS_CONTACT")?;
    let wrong_method = || {
        ApiError::new(
            Code::MethodNotAllowed,
            "This route does not take that method.",
        )
    };
    let routes = Router::new()
        .route("/openai/v1/responses", post(responses::create))
        .route(
            "/openai/v1/responses/{id}",
            get(responses::retrieve).delete(responses::delete),
        )
        .route("/openai/v1/responses/{id}/cancel", post(responses::cancel))
        .route(
            "/openai/v1/responses/{id}/input_items",
            get(input_items::list),
        )
        .route("/openai/v1/chat/completions", post(completions::create))
        .route("/openai/v1/files", get(files::list).post(files::create))
        .route(
            "/openai/v1/files/{id}",
            get(files::retrieve).delete(files::delete),
        )
        .route("/openai/v1/files/{id}/content", get(files::content))
        .route("/openai/v1/models", get(models::list))
        .route("/openai/v1/models/{id}", get(models::retrieve))
        .route(
            "/openai/v1/{*other}",
            any(async || ApiError::not_found("route")),
        )
        .method_not_allowed_fallback(async move || wrong_method())
        .route_layer(map_response(error::in_their_shape))
        .with_state(Openai {
            admission: Admission::new(&services, settings)?,
            followers: Followers::new(&services, &credentials, settings)?,
            links: Links::new(&services.bucket, settings),
            web: moratus_egress::Client::new(guard)?.with_contact(contact.as_deref()),
            credentials,
            services,
        });
    Ok(Origins::from_settings(settings)?.applied_to(routes))
}
