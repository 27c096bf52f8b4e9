//! The figures of a document, and of a run's answer and output.

use axum::Json;
use axum::extract::State;
use moratus_core::output::Body;
use moratus_evidence::Figure;
use moratus_http::{ApiError, Caller, Path, Query, run_id, visible_run};
use moratus_store::bucket::Bucket;
use serde::Deserialize;

use crate::Api;
use crate::paging::{List, Paging, page};

pub async fn of_run(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Figure>>, ApiError> {
    let run = visible_run(&api.services.store, &run_id(&owner, &id)?).await?;
    listed(
        &api.services.bucket,
        run.checks().map(|it| it.figures.clone()).collect(),
        &paging,
    )
    .await
}

pub async fn of_file(
    State(api): State<Api>,
    Caller(owner): Caller,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Figure>>, ApiError> {
    let key = match api.batches.file(&owner, &id).await? {
        Some(_) => None,
        None => api.services.store.file(&owner, &id).await??.1.figures,
    };
    listed(
        &api.services.bucket,
        Vec::from_iter(key.map(Body::Stored)),
        &paging,
    )
    .await
}

async fn listed(
    bucket: &Bucket,
    lists: Vec<Body>,
    paging: &Paging,
) -> Result<Json<List<Figure>>, ApiError> {
    let start: usize = paging.after(|cursor| cursor.parse().ok())?.unwrap_or(0);
    let mut all = Vec::new();
    for list in &lists {
        let figures = match list {
            Body::Inline(value) => Vec::<Figure>::deserialize(value),
            Body::Stored(key) => serde_json::from_slice(&bucket.get(key).await?),
        };
        all.extend(figures.map_err(anyhow::Error::from)?);
    }
    let end = start.saturating_add(paging.limit());
    let next = (end < all.len()).then(|| end.to_string());
    Ok(page(all.into_iter().take(end).skip(start).collect(), next))
}
