//! The commands of `cargo xtask`. Each installs the tools that it needs.

mod bench;
mod browsers;
mod bundles;
mod checks;
mod files;
mod hooks;
mod installs;
mod manual;
mod scripts;
mod split;
mod tools;
mod trunk;
mod weights;

use std::path::Path;

use anyhow::{Result, bail};
use xshell::Shell;

use crate::hooks::TrunkBuild;

const USAGE: &str = "usage: cargo xtask COMMAND
  serve [PORT]   run `trunk serve`: a development build that reloads after each edit
  test [ARGS]    run every test; ARGS go to Playwright
  lint           check formatting and lints, in Rust, TypeScript and Python
  dist           run `trunk build --release`, which writes dist/
                 --draft is larger, and quicker to rebuild; --with-models adds Chronos-2's weights (120 MB)
  zip            the same, with the same options, and pack it as target/holdout-site.zip
  bench [WORDS]  time features, scaling, load, response and gpu, or full; other words pick cases
                 --seed N makes other inputs, and --no-build times what is built already
  browsers       run the main user flows in Firefox and WebKit
  installs       install from git, from packages and from the zip, and run the examples in each
  scripts        run exported R and Python scripts; --small runs a few, and --oldest uses old packages

HOLDOUT_GPU_WORKER=0 leaves the GPU workers out of a build, and HOLDOUT_GPU_WORKER=1 adds them to `serve`.";

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Cargo arguments that select everything that is built for the browser.
const BROWSER_PACKAGES: &[&str] = &[
    "--target",
    WASM_TARGET,
    "--package=holdout-app",
    "--package=holdout-page",
    "--package=holdout-worker",
    "--features=holdout-worker/extended,holdout-worker/gpu",
];

fn main() -> Result<()> {
    let shell = &Shell::new()?;
    // Read at run time, not with `env!`: several checkouts may share one target directory.
    shell.change_dir(Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join(".."));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first().map(|(command, options)| (command.as_str(), options)) {
        Some(("serve", port @ ([] | [_]))) => trunk::serve_site(shell, port.first()),
        Some(("dist", options)) => build_distribution(shell, options),
        Some(("zip", options)) => build_distribution(shell, options).and_then(|()| trunk::zip_site(shell)),
        Some(("test", playwright_arguments)) => checks::run_tests(shell, playwright_arguments),
        Some(("lint", [])) => checks::run_lints(shell),
        Some(("bench", arguments)) => bench::run_benchmarks(shell, arguments),
        Some(("scripts", option @ ([] | [_]))) => {
            scripts::run_exported_scripts(shell, option.first().map(String::as_str))
        }
        Some(("browsers", [])) => trunk::build_site(shell).and_then(|()| browsers::check_browsers(shell)),
        Some(("installs", [])) => {
            trunk::build_site(shell)?;
            trunk::zip_site(shell)?;
            installs::check_installs(shell)
        }
        Some(("hook", [name])) if name == "build-gpu-worker" => {
            TrunkBuild::from_environment(shell)?.build_gpu_worker()
        }
        Some(("hook", [name])) if name == "finish-site" => TrunkBuild::from_environment(shell)?.finish_site(),
        _ => bail!(USAGE),
    }
}

fn build_distribution(shell: &Shell, options: &[String]) -> Result<()> {
    let (mut is_draft, mut weights_directory) = (false, None);
    for option in options {
        match option.as_str() {
            "--draft" => is_draft = true,
            // Before the site, so that a failed download is reported early.
            "--with-models" => weights_directory = Some(weights::download_for_site(shell)?),
            _ => bail!(USAGE),
        }
    }
    if is_draft { trunk::build_draft(shell) } else { trunk::build_site(shell) }?;
    weights_directory.map_or(Ok(()), |directory| weights::add_to_site(shell, &directory))
}
