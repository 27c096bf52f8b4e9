//! A batch: its state, its items and their results, and how they are stored. `moratus_sheet` reads
//! the items from a file, and `functions/batch` runs them.

mod changes;
mod cron;
mod export;
mod handle;
mod inherited;
mod item;
mod pace;
mod pages;
mod plan;
mod results;
mod rows;
mod schedules;
mod state;
mod view;

pub use changes::{Change, Values, found_values};
pub use cron::Timetable;
pub use export::{Missed, ResultFile, Results};
pub use handle::Batches;
pub use item::{Basis, ItemResult, ItemState};
pub use moratus_sheet::{Item, MAX_ITEMS};
pub use plan::{ITEMS_PER_PAGE, Plan};
pub use rows::{BatchStarted, HeldBatch};
pub use schedules::{Schedule, ScheduleView};
pub use state::{Batch, BatchSettings, Lineage};
pub use view::{BatchView, ItemView};
