//! Chronos-2's weights, for the tests and for `dist --with-models`. The `holdout` command downloads them.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::files;

pub const PATH_VARIABLE: &str = "HOLDOUT_WEIGHTS";
const SITE_DIRECTORY: &str = "dist/models/chronos-2";
/// Tells the page that the site has the weights, so that it can state the size of the download without a request.
const META_ELEMENT: &str = r#"<meta name="holdout-models" content="chronos-2" />"#;

pub fn get_directory(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os(PATH_VARIABLE).unwrap_or("target/models/chronos-2".into()))
}

/// Returns the command that completes [`get_directory`]. It needs the command line in the `quick` profile.
pub fn create_download_command(shell: &Shell) -> Cmd<'_> {
    let program = files::get_target_directory(shell).join(format!("quick/holdout{EXE_SUFFIX}"));
    let directory = get_directory(shell);
    cmd!(shell, "{program} weights download --weights {directory}")
}

/// Returns a directory that has the verified shards.
pub fn download_for_site(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --locked --profile quick --bin holdout").run()?;
    create_download_command(shell).run()?;
    Ok(get_directory(shell))
}

/// Copies the shards in `directory` to the built site, with their licence.
pub fn add_to_site(shell: &Shell, directory: &Path) -> Result<()> {
    let output_directory = shell.create_dir(SITE_DIRECTORY)?;
    for path in shell.read_dir(directory)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("int8-") && name.ends_with(".safetensors") {
            shell.copy_file(&path, &output_directory)?;
        }
    }
    shell.copy_file("crates/weights/LICENSE-chronos-2", output_directory.join("LICENSE.txt"))?;
    let html = shell.read_file("dist/index.html")?;
    Ok(shell.write_file(
        "dist/index.html",
        html.replacen("<title>", &format!("{META_ELEMENT}\n    <title>"), 1),
    )?)
}
