//! The Holdout page. `holdout-workspace` holds its state, `holdout-report` decides what it shows, and Web Workers
//! compute.

mod app;
mod components;
mod context;
mod forms;
mod lazy_pages;
mod pages;
mod platform;

/// Mounts the page. The binary in `crates/page` calls it.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| platform::browser::show_crash(&panic.to_string())));
    leptos::mount::mount_to_body(app::App);
}
