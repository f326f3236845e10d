//! Runs Trunk, which reads `Trunk.toml` and `index.html` and calls back into [`crate::hooks`].

use std::io::Write;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{files, tools};

pub const SITE_ARCHIVE: &str = "target/holdout-site.zip";
/// Selects the page's Cargo profile in `index.html`.
pub const PROFILE_ATTRIBUTE: &str = r#"data-cargo-profile-release="page""#;

pub fn serve_site(shell: &Shell, port: Option<&String>) -> Result<()> {
    Ok(create_command(shell)?.arg("serve").args(port.map(|port| format!("--port={port}"))).run()?)
}

pub fn build_site(shell: &Shell) -> Result<()> {
    Ok(create_command(shell)?.args(["build", "--release"]).run()?)
}

/// Builds the page with the `release` profile, which is incremental and skips LTO. The page is a fifth larger.
pub fn build_draft(shell: &Shell) -> Result<()> {
    // The attribute overrides Trunk's `--cargo-profile`, so the draft needs a copy of the HTML without it.
    const DRAFT_HTML: &str = ".draft.html";
    let html = shell.read_file("index.html")?;
    ensure!(html.contains(PROFILE_ATTRIBUTE), "index.html does not contain {PROFILE_ATTRIBUTE}.");
    let command = create_command(shell)?.args(["build", "--release", "--html-output=index.html", DRAFT_HTML]);
    shell.write_file(DRAFT_HTML, html.replace(PROFILE_ATTRIBUTE, ""))?;
    let result = command.run();
    shell.remove_path(DRAFT_HTML)?;
    Ok(result?)
}

pub fn zip_site(shell: &Shell) -> Result<()> {
    let site_directory = shell.current_dir().join("dist");
    let mut archive = ZipWriter::new(std::fs::File::create(shell.current_dir().join(SITE_ARCHIVE))?);
    for path in files::list_files(&site_directory)? {
        if path != *".trunk-lock" {
            archive.start_file_from_path(&path, SimpleFileOptions::default())?;
            archive.write_all(&shell.read_binary_file(site_directory.join(path))?)?;
        }
    }
    archive.finish()?;
    eprintln!("The site is in {SITE_ARCHIVE}.");
    Ok(())
}

/// Installs the missing tools, and returns a `trunk` command that has the matching wasm-bindgen on its PATH.
fn create_command(shell: &Shell) -> Result<Cmd<'_>> {
    tools::install_wasm_target(shell)?;
    let trunk = tools::install_trunk(shell)?;
    let mut wasm_bindgen_directory = tools::install_wasm_bindgen(shell)?;
    wasm_bindgen_directory.pop();
    let inherited_path = shell.var_os("PATH").unwrap_or_default();
    let directories = [wasm_bindgen_directory].into_iter().chain(std::env::split_paths(&inherited_path));
    Ok(cmd!(shell, "{trunk} --skip-version-check").env("PATH", std::env::join_paths(directories)?))
}
