use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools;

/// Runs the main user flows on the site in `dist/`, in Firefox and in WebKitGTK.
pub fn check_browsers(shell: &Shell) -> Result<()> {
    tools::install_from_apt(shell, &["firefox"], "firefox-esr")?.context("Firefox is not on the PATH.")?;
    let geckodriver = which::which("geckodriver")
        .or_else(|_| tools::install_from_conda(shell, "geckodriver", "geckodriver"))
        .context("geckodriver is not on the PATH, and micromamba could not install it.")?;
    tools::install_from_apt(shell, &["WebKitWebDriver"], "webkit2gtk-driver")?
        .context("WebKit is tested on Linux, with WebKitGTK's WebKitWebDriver on the PATH.")?;
    // WebKitGTK has no headless mode, so it runs on a virtual display.
    let xvfb_run = tools::install_from_apt(shell, &["xvfb-run"], "xvfb xauth")?
        .context("xvfb-run is not on the PATH.")?;
    let npm = tools::find_npm()?;
    Ok(cmd!(shell, "{xvfb_run} -a -s '-screen 0 1600x1000x24' {npm} run cross-browser -- browsers.check")
        .env("GECKODRIVER", geckodriver)
        .run()?)
}
