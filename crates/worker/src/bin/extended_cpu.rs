//! The CPU worker with every model, which the page loads on demand.

fn main() {
    holdout_worker::start_cpu_worker();
}
