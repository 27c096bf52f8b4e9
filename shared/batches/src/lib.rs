//! A batch: its state, its items and their results, and how they are stored. `moratus_sheet` reads
//! the items from a file, and `functions/batch` runs them.

mod handle;
mod item;
mod pace;
mod pages;
mod plan;
mod results;
mod rows;
mod state;
mod view;

pub use handle::Batches;
pub use item::{ItemResult, ItemState};
pub use moratus_sheet::{Item, MAX_ITEMS};
pub use plan::{ITEMS_PER_PAGE, Plan};
pub use rows::{BatchStarted, HeldBatch};
pub use state::{Batch, BatchSettings, ResultFile, Results};
pub use view::{BatchView, ItemView};
