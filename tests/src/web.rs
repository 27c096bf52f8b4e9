//! A mock SearXNG and the site that its results point to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, Query, Request};
use axum::http::HeaderMap;
use axum::middleware::map_request;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::server::Server;

pub struct MockWeb {
    pub server: Server,
    requests: Arc<Mutex<Vec<String>>>,
}

impl MockWeb {
    /// `own` routes are tried before the usual ones.
    pub async fn start(own: Router) -> MockWeb {
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = requests.clone();
        let usual = Router::new()
            .route("/search", get(search))
            .route("/haber/{number}", get(article))
            .route("/hang", get(std::future::pending::<()>));
        let routes = own
            .fallback_service(usual)
            .layer(map_request(move |request: Request| {
                log.lock().unwrap().push(request.uri().to_string());
                std::future::ready(request)
            }));
        let server = Server::start(routes).await;
        MockWeb { server, requests }
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url(path)
    }

    /// The path and query of each request that starts with `prefix`.
    pub fn requests(&self, prefix: &str) -> Vec<String> {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .filter(|path| path.starts_with(prefix))
            .cloned()
            .collect()
    }
}

/// A query that is a number starts the results at that article.
pub(crate) async fn search(
    headers: HeaderMap,
    Query(query): Query<HashMap<String, String>>,
) -> Json<Value> {
    let (host, first) = (
        headers["host"].to_str().unwrap(),
        query["q"].parse().unwrap_or(1),
    );
    let results = (first..first + 15).map(|number: u32| {
        json!({
            "url": format!("http://{host}/haber/{number}"),
            "title": format!("Elektrikli araç haberi {number}"),
            "content": "Türkiye'de elektrikli araç satışları arttı.",
        })
    });
    Json(json!({"results": Value::from_iter(results), "unresponsive_engines": []}))
}

async fn article(Path(number): Path<u32>) -> Html<String> {
    Html(format!(
        "<!doctype html><html lang=tr><title>Elektrikli araç haberi {number}</title>
        <nav><a href=/>Ana sayfa</a> <a href=/giris>Üye girişi</a></nav>
        <article><h1>Elektrikli araç haberi {number}</h1>
        <p>Türkiye'de 2024 yılında 105.315 elektrikli otomobil satıldı ve pazar payı yüzde 10,7 oldu.
        Satışların yıl boyunca düzenli biçimde arttığı, en güçlü ayın aralık olduğu bildirildi.</p>
        <p>Togg 30.093 adetle ilk sırada yer aldı; Tesla 11.534 adetle onu izledi. Şarj ağı İstanbul,
        İzmir ve Iğdır dahil bütün illere yayıldı ve soket sayısı 26.000 düzeyini geçti.</p>
        <p>Sektör temsilcileri, vergi düzenlemeleri ile şarj altyapısının önümüzdeki dönemde de talebi
        belirleyen başlıca etkenler olacağını söylüyor.</p></article>
        <footer>Çerez politikası</footer></html>"
    ))
}
