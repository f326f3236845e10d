//! The lints and the tests.

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use crate::{BROWSER_PACKAGES, WASM_TARGET, tools, trunk, weights};

pub fn run_tests(shell: &Shell, playwright_arguments: &[String]) -> Result<()> {
    // The tests train real models, so they need optimised numerical code.
    const TEST_ARGUMENTS: [&str; 4] = ["test", "--profile", "quick", "--locked"];
    let test_shell = shell.clone();
    // Each build has phases that use one core, which the other fills. No test runs until both end: some have timeouts.
    let test_build = std::thread::spawn(move || {
        cmd!(test_shell, "cargo {TEST_ARGUMENTS...} --no-run").run()?;
        // The tests of the f32 model need the hub's own file.
        weights::create_download_command(&test_shell).arg("--keep-original").run()
    });
    let site_result = trunk::build_site(shell);
    if !matches!(test_build.join(), Ok(Ok(()))) {
        eprintln!("\nWARNING: Chronos-2's weights are missing, so the tests that need them are SKIPPED.\n");
    }
    shell.set_var(weights::PATH_VARIABLE, weights::get_directory(shell));
    cmd!(shell, "cargo {TEST_ARGUMENTS...}").run()?;
    site_result?;
    let chromium = tools::install_chromium(shell)?.map(|path| ("CHROMIUM", path));
    let npm = tools::find_npm()?;
    Ok(cmd!(shell, "{npm} test -- {playwright_arguments...}").envs(chromium).run()?)
}

pub fn run_lints(shell: &Shell) -> Result<()> {
    tools::install_wasm_target(shell)?;
    tools::install_npm_packages(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    check_page_dependencies(shell)?;
    check_scheduler_dependents(shell)?;
    let ruff = tools::install_ruff(shell)?;
    cmd!(shell, "{ruff} check --no-cache").run()?;
    let npm = tools::find_npm()?;
    cmd!(shell, "{npm} run lint").run()?;

    let native_packages =
        ["--workspace", "--exclude=holdout-app", "--exclude=holdout-worker", "--features=holdout-cli/gpu"];
    for packages in [&native_packages[..], BROWSER_PACKAGES] {
        cmd!(shell, "cargo clippy --locked --all-targets {packages...} -- -D warnings").run()?;
    }
    Ok(())
}

/// Checks that the page links no model code, which belongs in its workers.
fn check_page_dependencies(shell: &Shell) -> Result<()> {
    const MODEL_PACKAGES: [&str; 6] = [
        "burn",
        "holdout-estimators",
        "holdout-features",
        "holdout-models",
        "holdout-neural",
        "holdout-series",
    ];
    let dependencies = list_tree_packages(shell, &["--package=holdout-page", "--target", WASM_TARGET])?;
    if let Some(package) =
        dependencies.iter().find(|package| MODEL_PACKAGES.iter().any(|prefix| package.starts_with(prefix)))
    {
        bail!("The page must leave computing to its workers, but it depends on {package}.");
    }
    Ok(())
}

/// Checks that only the page, the command line and the tests depend on the scheduler.
fn check_scheduler_dependents(shell: &Shell) -> Result<()> {
    const ALLOWED_PACKAGES: [&str; 5] =
        ["holdout-app", "holdout-cli", "holdout-integration-tests", "holdout-scheduler", "holdout-workspace"];
    let dependents = list_tree_packages(
        shell,
        &["--workspace", "--all-features", "--invert=holdout-scheduler", "--depth=1"],
    )?;
    if let Some(package) = dependents.iter().find(|package| !ALLOWED_PACKAGES.contains(&package.as_str())) {
        bail!("{package} must not depend on holdout-scheduler.");
    }
    Ok(())
}

/// Lists the package names that `cargo tree` prints with `options`, without dev- and build-dependencies.
fn list_tree_packages(shell: &Shell, options: &[&str]) -> Result<Vec<String>> {
    let tree = cmd!(shell, "cargo tree --locked --edges=normal --prefix=none {options...}").read()?;
    Ok(tree.lines().filter_map(|line| line.split_whitespace().next()).map(String::from).collect())
}
