//! JSON Schema for the gate and for models. Our own schemas are plain. An app's may be anything.

mod check;
mod checker;
mod declared;
mod foreign;
mod inline;
mod mend;
mod nullable;
mod weight;

pub use check::Schema;
pub use checker::{admit, serve_if_asked, vet};
pub use declared::{
    declared, declared_with_aliases, properties_of, with_plain_strings, without_aliases,
};
pub use foreign::{Unfit, flaw_of, judge};
pub use nullable::{sole_type, with_nulls};
