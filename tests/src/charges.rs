//! Adds up what the embedded services would have charged for.

use std::sync::{Arc, Mutex};

use moratus::{Charge, Meter};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Charges {
    pub read_units: f64,
    pub write_units: f64,
    /// Each message counts as received once. Empty receives are an idle cost, and are left out.
    pub queue_requests: f64,
    pub bucket_reads: f64,
    pub bucket_writes: f64,
}

#[derive(Clone, Default)]
pub struct Till(Arc<Mutex<Charges>>);

impl Till {
    pub fn meter(&self) -> Meter {
        let sums = self.0.clone();
        Arc::new(move |charge| {
            let mut sums = sums.lock().unwrap();
            match charge {
                Charge::ReadUnits(units) => sums.read_units += units,
                Charge::WriteUnits(units) => sums.write_units += units,
                Charge::BucketRead => sums.bucket_reads += 1.0,
                Charge::BucketWrite => sums.bucket_writes += 1.0,
                Charge::QueueRequest(operation) => {
                    sums.queue_requests += match operation.as_str() {
                        "ReceiveMessage" => 0.0,
                        "SendMessage" => 2.0,
                        _ => 1.0,
                    }
                }
            }
        })
    }

    /// The charges since this was last asked.
    pub fn take(&self) -> Charges {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}
