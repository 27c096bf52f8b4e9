//! A small open model on this machine, served on loopback as Chat Completions.
//!
//! Small models write their calls as prose when left alone, so every step is decoded under a JSON
//! schema: one of the calls on offer, or the reply.

mod action;
mod conversation;
mod engine;
mod hub;
mod library;
mod network;
mod quantize;
mod research;
mod server;
mod vocabulary;

pub use hub::Hub;
pub use library::Library;
pub use server::LocalModel;

/// Best first. The second is for a mirror of the hub that refuses the first.
pub const DEFAULT_MODELS: [&str; 2] = ["Qwen/Qwen3-4B-Instruct-2507", "HuggingFaceTB/SmolLM3-3B"];
