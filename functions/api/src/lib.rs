//! Every route but the event stream and the OpenAI API.

mod apps;
mod assistants;
mod batches;

mod chats;
mod erasure;
mod figures;
mod files;

mod function_results;
mod health;
mod me;
mod models;
mod openapi;
mod page;
mod paging;
mod poll;
mod run_view;
mod runs;
mod schedules;
mod search;
mod start;
mod tokens;
mod tools;
mod uploads;
mod usage;

use axum::Router;
use axum::extract::FromRef;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{get, post, put};
use moratus_admission::Admission;
use moratus_batches::Batches;
use moratus_http::{Credentials, Origins, with_json_errors};
use moratus_store::links::Links;
use moratus_store::webhook_key::WebhookKeys;
use moratus_store::{Services, Settings};

pub use erasure::Erased;

#[derive(Clone)]
struct Api {
    services: Services,
    credentials: Credentials,
    admission: Admission,
    batches: Batches,
    links: Links,
    search: search::Search,
    webhook_keys: WebhookKeys,
}

impl FromRef<Api> for Credentials {
    fn from_ref(api: &Api) -> Credentials {
        api.credentials.clone()
    }
}

impl FromRef<Api> for Services {
    fn from_ref(api: &Api) -> Services {
        api.services.clone()
    }
}

pub fn router(services: Services, settings: &Settings) -> anyhow::Result<Router> {
    let chat = get(chats::read).patch(chats::rename).delete(chats::delete);
    let routes = Router::new()
        .route("/", get(page::index))
        .route("/page/{version}/{*path}", get(page::asset))
        .route("/health", get(health::read))
        .route("/openapi.json", get(openapi::read))
        .route("/v1/runs", post(start::start))
        .route("/v1/runs/{id}", get(poll::run))
        .route("/v1/runs/{id}/events", get(poll::events))
        .route("/v1/runs/{id}/calls/{call_id}", get(runs::call))
        .route(
            "/v1/runs/{id}/calls/{call_id}/approval",
            post(runs::approval),
        )
        .route(
            "/v1/runs/{id}/calls/{call_id}/result",
            post(function_results::post),
        )
        .route("/v1/runs/{id}/figures", get(figures::of_run))
        .route("/v1/runs/{id}/cancel", post(runs::cancel))
        .route("/v1/conversations", get(chats::list))
        .route("/v1/conversations/{id}", chat)
        .route("/v1/conversations/{id}/runs", get(chats::runs))
        .route("/v1/files", get(files::list).post(uploads::create))
        .route("/v1/files/{id}", get(files::read).delete(uploads::delete))
        .route("/v1/files/{id}/figures", get(figures::of_file))
        .route("/v1/me", get(me::read).delete(erasure::erase))
        .route("/v1/tokens", post(tokens::create))
        .route("/v1/usage", get(usage::list))
        .route("/v1/models", get(models::list))
        .route("/v1/assistants", get(assistants::list))
        .route(
            "/v1/assistants/{name}",
            get(assistants::read)
                .put(assistants::put)
                .delete(assistants::delete),
        )
        .route("/v1/tools", get(tools::list))
        .route("/v1/batches", get(batches::list).post(batches::start))
        .route(
            "/v1/batches/{id}",
            get(batches::read).delete(batches::delete),
        )
        .route("/v1/batches/{id}/items", get(batches::items))
        .route("/v1/batches/{id}/cancel", post(batches::cancel))
        .route("/v1/batches/{id}/retry", post(batches::retry))
        .route("/v1/batches/{id}/rerun", post(batches::rerun))
        .route("/v1/schedules", get(schedules::list))
        .route(
            "/v1/schedules/{name}",
            get(schedules::read)
                .put(schedules::put)
                .delete(schedules::delete),
        )
        .route("/v1/apps", get(apps::list))
        .route("/v1/apps/{name}", put(apps::put).delete(apps::remove))
        .route(
            "/v1/apps/{name}/authorization",
            post(apps::begin_sign_in).put(apps::finish_sign_in),
        )
        .with_state(Api {
            admission: Admission::new(&services, settings)?,
            batches: Batches::new(&services),
            search: search::Search::new(&services.store),
            links: Links::new(&services.bucket, settings),
            webhook_keys: WebhookKeys::new(settings.required("MORATUS_VAULT_KEY")?),
            credentials: Credentials::new(&services, settings)?,
            services,
        });
    let routes = with_json_errors(routes).layer(map_response(mark_private));
    Ok(Origins::from_settings(settings)?.applied_to(routes))
}

async fn mark_private(mut response: Response) -> Response {
    let headers = response.headers_mut();
    let private = HeaderValue::from_static("private, no-cache");
    headers.entry(CACHE_CONTROL).or_insert(private);
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
