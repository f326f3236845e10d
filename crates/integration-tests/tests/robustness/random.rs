//! Seeded random test cases.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Thousands of times the duration of a case. It only turns a hang into a failure that names its seed.
const CASE_TIMEOUT: Duration = Duration::from_secs(120);

pub struct TestRng(Pcg64Mcg);

impl TestRng {
    pub fn random_index(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    pub fn random_fraction(&mut self) -> f64 {
        self.0.random()
    }

    pub fn random_bool(&mut self, probability: f64) -> bool {
        self.random_fraction() < probability
    }

    pub fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random_index(items.len())].clone()
    }
}

/// Runs `case` with each of the first `count` seeds, and reports all seeds that fail. Returns the outcomes.
pub fn run_seeded_cases<T: Send + 'static>(count: u64, case: fn(&mut TestRng) -> T) -> Vec<T> {
    let (mut outcomes, mut failed) = (Vec::new(), Vec::new());
    for seed in read_seed_range().unwrap_or(0..count) {
        let (sender, outcome) = mpsc::channel();
        let work = move || drop(sender.send(case(&mut TestRng(Pcg64Mcg::seed_from_u64(seed)))));
        std::thread::Builder::new().name(format!("seed {seed}")).spawn(work).unwrap();
        match outcome.recv_timeout(CASE_TIMEOUT) {
            Ok(outcome) => outcomes.push(outcome),
            Err(RecvTimeoutError::Disconnected) => failed.push(seed),
            Err(RecvTimeoutError::Timeout) => panic!("seed {seed} hangs, and {failed:?} failed"),
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    outcomes
}

fn read_seed_range() -> Option<Range<u64>> {
    let text = std::env::var("HOLDOUT_SEEDS").ok()?;
    let seeds = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    Some(seeds.expect("HOLDOUT_SEEDS is a range such as 0..1000"))
}

/// Asserts that at least `min_fraction` of the cases passed validation: a run that rejects them all tests nothing.
#[track_caller]
pub fn assert_some_pass(passed: &[bool], min_fraction: f64) {
    let count = passed.iter().filter(|&&has_passed| has_passed).count();
    println!("{count} of {} were not refused", passed.len());
    assert!(passed.len() < 100 || count as f64 >= min_fraction * passed.len() as f64);
}

/// An input, which is printed if its case panics.
pub struct PrintOnPanic(pub String);

impl Drop for PrintOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("on {}", self.0);
        }
    }
}
