//! Mock services and a harness around a real local deployment, for tests and benchmarks.

pub mod apps;
pub mod aws;
pub mod batches;
pub mod charges;
pub mod client;
pub mod companies;
pub mod demo;
pub mod engines;
pub mod files;
pub mod fixture;
pub mod functions;
pub mod hostile;
pub mod issuer;
pub mod listener;
pub mod matrix;
pub mod measure;
pub mod model;
pub mod pdf;
pub mod research;
mod rights;
pub mod scenes;
pub mod server;
pub mod template;
pub mod web;
pub mod world;
