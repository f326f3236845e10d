//! Keeps the relocations in the linked module, from which `xtask/src/split.rs` derives the call graph.
//!
//! A flag in `.cargo/config.toml` would apply to the workers too.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_wasm = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32");
    let is_development_build = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    if is_wasm && !is_development_build {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
