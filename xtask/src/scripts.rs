//! Runs the exported scripts with real R and Python interpreters.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::install_from_conda;

/// The packages of one pair of interpreters. Their versions are those in crates/export/src/*/packages.txt.
struct Environment {
    r_conda_packages: &'static str,
    /// PyTorch comes from conda-forge, because its Linux wheels on PyPI need gigabytes of CUDA libraries.
    python_conda_packages: &'static str,
    pip_packages: &'static str,
}

const NEWEST: Environment = Environment {
    r_conda_packages: "r-tidymodels r-glmnet r-ranger r-rpart r-kknn r-xgboost r-mass",
    python_conda_packages: "python=3.14 pip pytorch-cpu",
    pip_packages: "numpy pandas scipy scikit-learn lightgbm arch chronos-forecasting",
};

const OLDEST: Environment = Environment {
    r_conda_packages: "r-base=4.3 r-tidymodels=1.2 r-recipes=1.2 r-parsnip=1.3 r-glmnet=4.1_8 r-xgboost=1.7 \
                       r-ranger r-rpart r-kknn r-mass",
    python_conda_packages: "python=3.10 pip pytorch-cpu=2.5",
    pip_packages: "numpy==1.26.* pandas==2.2.* scipy==1.13.* scikit-learn==1.5.* lightgbm==4.5.* arch==7.0.* \
                   chronos-forecasting",
};

/// The small studies have no network.
const SMALL: Environment = Environment {
    python_conda_packages: "python=3.14 pip",
    pip_packages: "numpy pandas scipy scikit-learn lightgbm arch",
    ..NEWEST
};

/// Runs the scripts of the lessons and the test studies. `--small` runs only the small studies, and `--oldest` uses
/// the oldest supported packages.
pub fn run_exported_scripts(shell: &Shell, option: Option<&str>) -> Result<()> {
    let (environment, filter) = match option {
        None => (NEWEST, "scripts::"),
        Some("--oldest") => (OLDEST, "scripts::"),
        Some("--small") => (SMALL, "scripts::small_studies"),
        Some(option) => anyhow::bail!("{option} is no option of `scripts`. Use --small or --oldest."),
    };
    if shell.var_os("HOLDOUT_RSCRIPT").is_none() {
        shell.set_var("HOLDOUT_RSCRIPT", install_from_conda(shell, "Rscript", environment.r_conda_packages)?);
    }
    if shell.var_os("HOLDOUT_PYTHON").is_none() {
        shell.set_var("HOLDOUT_PYTHON", install_python(shell, &environment)?);
    }
    // The packages and the profile are those of `cargo xtask test`, so that its build is reused.
    Ok(cmd!(shell, "cargo test --profile quick --locked --test cli {filter} -- --ignored --nocapture")
        .run()?)
}

fn install_python(shell: &Shell, environment: &Environment) -> Result<PathBuf> {
    let python = install_from_conda(shell, "python", environment.python_conda_packages)?;
    let packages = environment.pip_packages.split(' ');
    cmd!(shell, "{python} -m pip install --quiet --upgrade {packages...}").run()?;
    Ok(python)
}
