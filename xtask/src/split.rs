//! Splits the page's WebAssembly module in two, so that Home works before the other pages have been downloaded.
//!
//! `src/lazy_pages.rs` has the split point, and `public/assets/lazy-module.js` links the two modules in the browser.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_split_cli_support::{Options, transform};
use xshell::{Shell, cmd};

use crate::{files, tools};

const LAZY_MODULE: &str = "holdout-pages_bg.wasm";
const MAX_HOME_BYTES: usize = 2_000_000;
/// The prefixes of the assets that Home works without.
const DEFERRED_ASSETS: [&str; 6] =
    [LAZY_MODULE, "cpu-worker", "extended-", "gpu-worker", "plotly.js", "inter.woff2"];

/// Splits `linked_module`, which is Cargo's output, and overwrites Trunk's unsplit page in `assets_directory`.
///
/// Trunk has no hook between Cargo and wasm-bindgen, which discards the relocations, so wasm-bindgen runs again here.
pub fn split_page(shell: &Shell, linked_module: &Path, assets_directory: &Path) -> Result<()> {
    let output_directory = shell.create_dir(files::get_target_directory(shell).join("wasm-split"))?;
    let main_module = output_directory.join("holdout-app.wasm");
    let input = shell.read_binary_file(linked_module)?;
    let mut options = Options::new(&input);
    options.output_dir = &output_directory;
    options.main_out_path = &main_module;
    options.link_name = "./lazy-module.js";
    let output =
        transform(options).map_err(|error| anyhow!("Cannot split {}: {error:#}", linked_module.display()))?;
    let [lazy_module] = &output.split_modules[..] else {
        bail!("lazy-module.js loads exactly one module, but the page has {:?}.", output.split_modules);
    };
    shell.copy_file(lazy_module, assets_directory.join(LAZY_MODULE))?;
    let wasm_bindgen = tools::install_wasm_bindgen(shell)?;
    // The lazy module imports the function table, which is one of the linker's exports.
    let flags = ["--target=web", "--no-typescript", "--keep-lld-exports"];
    Ok(cmd!(shell, "{wasm_bindgen} {flags...} --out-dir {assets_directory} {main_module}").run()?)
}

/// Writes a lazy module without code, which `start.js` can prefetch in a build that is not split.
pub fn write_empty_lazy_module(shell: &Shell, assets_directory: &Path) -> Result<()> {
    Ok(shell.write_file(assets_directory.join(LAZY_MODULE), b"\0asm\x01\0\0\0")?)
}

/// Fails if `html` and the files that Home needs from `assets_directory` reach [`MAX_HOME_BYTES`] when gzipped.
pub fn check_home_size(shell: &Shell, html: &str, assets_directory: &Path) -> Result<()> {
    let mut byte_count = measure_gzipped_size(html.as_bytes())?;
    for path in shell.read_dir(assets_directory)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() && !DEFERRED_ASSETS.iter().any(|prefix| name.starts_with(prefix)) {
            byte_count += measure_gzipped_size(&shell.read_binary_file(&path)?)?;
        }
    }
    ensure!(
        byte_count < MAX_HOME_BYTES,
        "Home needs {byte_count} gzipped bytes, and must need fewer than {MAX_HOME_BYTES}. \
         Move code behind the split point in src/lazy_pages.rs, or to a worker."
    );
    eprintln!("Home needs {:.2} MB, gzipped.", byte_count as f64 / 1e6);
    Ok(())
}

fn measure_gzipped_size(bytes: &[u8]) -> Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len())
}
