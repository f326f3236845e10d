//! The page's binary is a package of its own because Trunk selects a package by its manifest path, and the root
//! manifest selects the workspace's `default-members`.

fn main() {
    #[cfg(target_arch = "wasm32")]
    holdout_app::start();
}
