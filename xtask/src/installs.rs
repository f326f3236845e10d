//! Installs Holdout from each distribution format, outside the checkout, and runs the bundled examples there.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::trunk::SITE_ARCHIVE;
use crate::{files, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Requires [`SITE_ARCHIVE`] to exist.
pub fn check_installs(checkout: &Shell) -> Result<()> {
    let temporary_directory = checkout.create_temp_dir()?;
    let sandbox = Shell::new()?;
    sandbox.change_dir(temporary_directory.path());
    // Reuses the checkout's builds of third-party crates.
    let target = files::get_target_directory(checkout);
    sandbox.set_var("CARGO_TARGET_DIR", &target);

    let cli_directory = unpack_packages(checkout, &sandbox, &target)?;
    let url = format!("file://{}", checkout.current_dir().canonicalize()?.display());
    for (root, source) in
        [("from-git", vec!["--git", &url, "holdout-cli"]), ("from-packages", vec!["--path", &cli_directory])]
    {
        cmd!(sandbox, "cargo install --locked --root {root} {source...}").run()?;
        run_examples(checkout, &sandbox, root)?;
    }
    check_site_archive(checkout, temporary_directory.path())?;
    eprintln!("The zip, the repository and the packages each run the examples.");
    Ok(())
}

fn check_site_archive(checkout: &Shell, output_directory: &Path) -> Result<()> {
    let archive = std::fs::File::open(checkout.current_dir().join(SITE_ARCHIVE))?;
    let site = output_directory.join("site");
    zip::ZipArchive::new(archive)?.extract(&site)?;
    let chromium = tools::install_chromium(checkout)?.map(|path| ("CHROMIUM", path));
    let npm = tools::find_npm()?;
    Ok(cmd!(checkout, "{npm} run cross-browser -- examples.check")
        .env("HOLDOUT_SITE", site)
        .envs(chromium)
        .run()?)
}

/// Returns the directory of the unpacked `holdout-cli` package.
fn unpack_packages(checkout: &Shell, sandbox: &Shell, target: &Path) -> Result<String> {
    let packages = target.join("package");
    checkout.remove_path(&packages)?;
    cmd!(checkout, "cargo package --workspace --locked --no-verify --allow-dirty").run()?;
    let mut patches = String::from("\n[patch.crates-io]\n");
    for archive in checkout.read_dir(&packages)? {
        let file = archive.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = file.strip_suffix(&format!("-{VERSION}.crate")) else { continue };
        // With -m the files are newer than any earlier build of them.
        cmd!(sandbox, "tar -xzmf {archive}").quiet().run()?;
        patches += &format!("{name}.path = \"../{name}-{VERSION}\"\n");
    }
    let cli_directory = format!("holdout-cli-{VERSION}");
    let manifest = format!("{cli_directory}/Cargo.toml");
    sandbox.write_file(&manifest, sandbox.read_file(&manifest)? + &patches)?;
    // This points the lock file at the patches, and keeps its other versions.
    cmd!(sandbox, "cargo update --quiet --workspace --manifest-path {manifest}").run()?;
    Ok(cli_directory)
}

fn run_examples(checkout: &Shell, sandbox: &Shell, root: &str) -> Result<()> {
    let holdout = sandbox.current_dir().join(root).join("bin/holdout");
    for study in checkout.read_dir("crates/examples/studies")? {
        let example = format!("example:{}", study.file_stem().unwrap_or_default().display());
        let results: Value = serde_json::from_str(&cmd!(sandbox, "{holdout} run {example} --json").read()?)?;
        let models =
            results["models"].as_object().filter(|models| !models.is_empty()).context("No model was run.")?;
        for (name, model) in models {
            ensure!(model["status"] == "done", "{root}: {name} of {example} failed.");
        }
        eprintln!("{root}: {example} ran {} models.", models.len());
    }
    Ok(())
}
