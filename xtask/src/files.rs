use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;
use xshell::Shell;

/// Cargo's target directory, as an absolute path.
pub fn get_target_directory(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Lists the files under `directory` recursively, sorted, as paths relative to it.
pub fn list_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(directory).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            paths.push(path.strip_prefix(directory)?.to_owned());
        }
    }
    Ok(paths)
}
