//! Finds the external tools, and installs the missing ones, where possible under `target/tools`.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::WASM_TARGET;

const TRUNK_VERSION: &str = "0.22.1";
/// Pinned, so that a new release of the linter does not fail unchanged code.
const RUFF_VERSION: &str = "0.17.9";

pub fn find_npm() -> Result<PathBuf> {
    which::which("npm").context("npm is not on the PATH. Install Node.js 26 or later.")
}

pub fn install_wasm_target(shell: &Shell) -> Result<()> {
    if !shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read()?) {
        cmd!(shell, "rustup target add {WASM_TARGET}").run()?;
    }
    Ok(())
}

pub fn install_npm_packages(shell: &Shell) -> Result<()> {
    const INSTALLED_LOCKFILE: &str = "node_modules/.installed-lock.json";
    let lockfile = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED_LOCKFILE).ok().as_ref() != Some(&lockfile) {
        let npm = find_npm()?;
        cmd!(shell, "{npm} ci --no-audit --no-fund").run()?;
        shell.write_file(INSTALLED_LOCKFILE, lockfile)?;
    }
    Ok(())
}

/// Returns the Trunk on the PATH, which checks its own version against `Trunk.toml`, or else installs one.
pub fn install_trunk(shell: &Shell) -> Result<PathBuf> {
    which::which("trunk").or_else(|_| {
        install_from_crates_io(shell, "trunk", "trunk", TRUNK_VERSION, &["--features=rustls".into()])
    })
}

/// Returns a `wasm-bindgen` of exactly the version in `Cargo.lock`, installing it if the PATH has none.
pub fn install_wasm_bindgen(shell: &Shell) -> Result<PathBuf> {
    let package_id = cmd!(shell, "cargo pkgid --locked wasm-bindgen").read()?;
    let (_, version) =
        package_id.rsplit_once('@').with_context(|| format!("{package_id} has no version."))?;
    if let Ok(program) = which::which("wasm-bindgen")
        && cmd!(shell, "{program} --version").read()?.split(' ').nth(1) == Some(version)
    {
        return Ok(program);
    }
    // These packages process every instruction of a module, on every rebuild.
    let options = ["walrus", "wasm-bindgen-cli-support", "wasm-encoder", "wasmparser"]
        .map(|package| format!("--config=profile.dev.package.{package}.opt-level=2"));
    install_from_crates_io(shell, "wasm-bindgen-cli", "wasm-bindgen", version, &options)
}

/// Builds `program` unoptimised and without default features, to save build time. `options` go to `cargo install`.
fn install_from_crates_io(
    shell: &Shell,
    package: &str,
    program: &str,
    version: &str,
    options: &[String],
) -> Result<PathBuf> {
    let root = get_tool_directory(shell, &format!("{package}-{version}"));
    let path = root.join(format!("bin/{program}{EXE_SUFFIX}"));
    if !path.exists() {
        cmd!(shell, "cargo install {package}@{version} --bin {program} --root {root} {options...}")
            .args(["--locked", "--no-default-features", "--debug", "--config=profile.dev.debug=false"])
            .run()?;
    }
    Ok(path)
}

/// Returns the browser for the tests. `None` means the one that Playwright has installed.
pub fn install_chromium(shell: &Shell) -> Result<Option<PathBuf>> {
    if let Some(path) = shell.var_os("CHROMIUM") {
        return Ok(Some(path.into()));
    }
    let path = install_from_apt(shell, &["chromium", "chromium-browser", "google-chrome"], "chromium")?;
    if path.is_none() {
        let npm = find_npm()?;
        cmd!(shell, "{npm} exec playwright install chromium").run()?;
    }
    Ok(path)
}

/// Returns the first of `programs` on the PATH. If there is none and apt can run as root, installs `packages` first.
pub fn install_from_apt(shell: &Shell, programs: &[&str], packages: &str) -> Result<Option<PathBuf>> {
    let find_program = || programs.iter().find_map(|program| which::which(program).ok());
    if find_program().is_none() && which::which("apt-get").is_ok() && cmd!(shell, "id -u").read()? == "0" {
        let packages = packages.split(' ');
        cmd!(shell, "apt-get update -qq").run()?;
        cmd!(shell, "apt-get install -y -qq {packages...}").env("DEBIAN_FRONTEND", "noninteractive").run()?;
    }
    Ok(find_program())
}

/// Returns `program` from an environment with conda-forge's `packages`.
pub fn install_from_conda(shell: &Shell, program: &str, packages: &str) -> Result<PathBuf> {
    // Each list of packages has its own environment.
    let hash = xxhash_rust::xxh3::xxh3_64(packages.as_bytes());
    let prefix = get_tool_directory(shell, &format!("{program}-{hash:016x}"));
    if !prefix.join("bin").join(program).exists() {
        let packages = packages.split(' ');
        cmd!(shell, "micromamba create -qy -p {prefix} -c conda-forge {packages...}").run()?;
    }
    Ok(prefix.join("bin").join(program))
}

pub fn install_ruff(shell: &Shell) -> Result<PathBuf> {
    let directory = get_tool_directory(shell, &format!("ruff-{RUFF_VERSION}"));
    if !directory.exists() {
        let python = which::which("python3").or_else(|_| which::which("python"));
        let python = python
            .context("Python is not on the PATH. Its pip installs Ruff, the linter of the Python files.")?;
        cmd!(shell, "{python} -m pip install --quiet --target {directory} ruff=={RUFF_VERSION}").run()?;
    }
    Ok(directory.join("bin/ruff"))
}

fn get_tool_directory(shell: &Shell, name: &str) -> PathBuf {
    shell.current_dir().join("target/tools").join(name)
}
