//! Time and memory as Linux reports them, for benchmarks.

use std::fs::{read_dir, read_to_string};
use std::path::PathBuf;
use std::time::Duration;

/// The CPU time of this thread so far.
pub fn cpu_time() -> Duration {
    // The kernel brings the figure up to date when the thread gives way.
    std::thread::sleep(Duration::from_micros(1));
    let statistics = read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(statistics.split(' ').next().unwrap().parse().unwrap())
}

/// The peak resident memory of a process, such as `self`.
pub fn peak_megabytes(process: &str) -> f64 {
    let status = read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.map_or(0.0, |peak| {
        peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    })
}

/// The peaks of the living child processes together, in megabytes.
pub fn children_peak() -> f64 {
    let threads = read_dir("/proc/self/task").unwrap();
    let lists =
        threads.filter_map(|thread| read_to_string(thread.ok()?.path().join("children")).ok());
    lists
        .collect::<String>()
        .split_whitespace()
        .fold(0.0, |sum, child| sum + peak_megabytes(child))
}

pub fn data_folder() -> PathBuf {
    std::env::var_os("MORATUS_TEST_DATA")
        .expect("run this through tests/checks/bench")
        .into()
}
