use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use crate::{tools, trunk};

/// Times the page and the command line with the harness in `bench/`.
pub fn run_benchmarks(shell: &Shell, arguments: &[String]) -> Result<()> {
    let (mut arguments, mut filters, mut should_build) =
        (arguments.iter().map(String::as_str), Vec::new(), true);
    while let Some(argument) = arguments.next() {
        match argument {
            "--no-build" => should_build = false,
            "--seed" => {
                let seed = arguments.next().and_then(|seed| seed.parse::<u32>().ok());
                shell.set_var("HOLDOUT_SEED", seed.context("--seed takes a whole number.")?.to_string());
            }
            option if option.starts_with('-') => bail!("bench takes --no-build and --seed N, not {option}."),
            filter => filters.push(filter),
        }
    }
    if should_build {
        cmd!(shell, "cargo build --release --locked").run()?;
        trunk::build_site(shell)?;
    }
    let chromium = tools::install_chromium(shell)?.map(|path| ("CHROMIUM", path));
    let npm = tools::find_npm()?;
    Ok(cmd!(shell, "{npm} run bench").env("HOLDOUT_BENCH", filters.join(" ")).envs(chromium).run()?)
}
