//! JSON Schema for the gate and for models. Our own schemas are plain. An app's may be anything.

mod check;
mod declared;
mod foreign;
mod inline;
mod mend;
mod nullable;
mod weight;

pub use check::Schema;
pub use declared::declared;
pub use foreign::{Unfit, admit, vet};
pub use nullable::{sole_type, with_nulls};
