//! Bundles the stylesheets, and the part of plotly.js that the page uses, with esbuild.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use xshell::{Cmd, Shell, cmd};

use crate::tools;

const CHARTS_METAFILE: &str = "target/charts/contents.json";

pub fn bundle_charts(shell: &Shell, output_directory: &Path) -> Result<()> {
    // The two defines are those of plotly's own build. maplibre-gl's stylesheet would be bundled though no map is drawn.
    let options = ["--define:global=window", "--define:define.amd=false", "--external:maplibre-gl"];
    let command = create_command(shell, "charts/plotly.js", &output_directory.join("plotly.js"))?;
    Ok(command.args(options).arg("--minify").arg(format!("--metafile={CHARTS_METAFILE}")).run()?)
}

pub fn bundle_stylesheets(shell: &Shell, output_directory: &Path) -> Result<()> {
    let imports = shell.read_file("style/main.css")?;
    for path in shell.read_dir("style")? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_used = name == "main.css" || imports.contains(&format!("@import \"{name}\";"));
        ensure!(is_used || !name.ends_with(".css"), "style/main.css does not import {name}.");
    }
    let command = create_command(shell, "style/main.css", &output_directory.join("style.css"))?;
    Ok(command.args(["--external:*.woff2", "--minify-whitespace"]).run()?)
}

fn create_command<'a>(shell: &'a Shell, entry_point: &str, output_path: &Path) -> Result<Cmd<'a>> {
    let npm = tools::find_npm()?;
    Ok(cmd!(
        shell,
        "{npm} exec --no -- esbuild {entry_point} --bundle --log-level=warning --outfile={output_path}"
    ))
}

/// Lists the directories of the npm packages in the last output of [`bundle_charts`].
pub fn list_chart_packages(shell: &Shell) -> Result<BTreeSet<PathBuf>> {
    #[derive(Deserialize)]
    struct Metafile {
        inputs: BTreeMap<String, IgnoredAny>,
    }
    let Metafile { inputs } = serde_json::from_str(&shell.read_file(CHARTS_METAFILE)?)?;
    let get_package_directory = |file: &String| {
        let (prefix, module_path) = file.rsplit_once("node_modules/")?;
        let name = module_path.split('/').take(if module_path.starts_with('@') { 2 } else { 1 });
        Some([prefix, "node_modules"].into_iter().chain(name).collect())
    };
    Ok(inputs.keys().filter_map(get_package_directory).collect())
}
