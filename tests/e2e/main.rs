//! The product over HTTP, on the embedded services, with a scripted model and mock sites.

mod access;
mod api;
mod calls;
mod cancel;
mod chats;
mod context;
mod demo;
mod documents;
mod faults;
mod idempotency;
mod limits;
mod media;
mod model_errors;
mod oidc;
mod page;
mod polling;
mod providers;
mod reading;
mod recovery;
mod reference;
mod rights;
mod search;
mod sources;
mod stored;
mod stream;
mod template;
