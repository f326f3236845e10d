//! The CPU worker that the page always loads. It is built without the feature `extended`.

fn main() {
    holdout_worker::start_cpu_worker();
}
