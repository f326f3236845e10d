//! The credits of the bundled data, and the licences of all the code that the site holds.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use html_escape::encode_text;
use serde::Deserialize;
use xshell::{Shell, cmd};

use crate::{BROWSER_PACKAGES, WASM_TARGET};

/// The fields that `cargo metadata` and `package.json` share.
#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    #[serde(default)]
    authors: Vec<String>,
    #[serde(default)]
    manifest_path: PathBuf,
}

pub fn build_markdown(shell: &Shell) -> Result<String> {
    let mut page = String::from("# Licences and credits\n\n## Data\n\n");
    for path in shell.read_dir("crates/examples/credits")? {
        let name = path.file_stem().unwrap_or_default().display();
        writeln!(page, "- `example:{name}`. {}", shell.read_file(&path)?.trim())?;
    }

    write!(
        page,
        "\n## Public holidays\n\nThe dates and names come from the Python package `holidays`.\n\n{}",
        render_preformatted(&shell.read_file("crates/features/data/LICENSE-holidays")?)
    )?;
    write!(
        page,
        "\n## Chronos-2\n\n{}",
        render_preformatted(&shell.read_file("crates/weights/LICENSE-chronos-2")?)
    )?;
    write!(page, "\n## Holdout\n\n{}", render_preformatted(&shell.read_file("LICENSE")?))?;
    page += "\n## Code and type\n\nThe site holds these packages, and Rust's standard library (MIT OR Apache-2.0). \
             The source of each is on npm or crates.io. Where a package comes without a licence file, its authors \
             are named and the standard text of its licence applies.\n\n\
             | package | licence | texts |\n| --- | --- | --- |\n";
    let mut texts = LicenceTexts::default();
    for package in list_npm_packages(shell)?.into_iter().chain(list_crates(shell)?) {
        let mut links = Vec::new();
        for path in list_licence_files(shell, package.manifest_path.parent().unwrap_or(Path::new("")))? {
            let number = texts.intern(&String::from_utf8_lossy(&shell.read_binary_file(path)?));
            links.push(format!("[text {number}](#text-{number})"));
        }
        if links.is_empty() {
            let strip_email = |author: &String| author.split('<').next().map(|name| name.trim().to_owned());
            links.extend(package.authors.iter().filter_map(strip_email));
        }
        let Package { name, version, license, .. } = package;
        writeln!(page, "| `{name}` {version} | {} | {} |", license.unwrap_or_default(), links.join(", "))?;
    }
    page += "\n## Texts\n";
    for (text, number) in texts.in_order.iter().zip(1..) {
        write!(page, "\n### Text {number}\n\n{}", render_preformatted(text))?;
    }
    Ok(page)
}

fn render_preformatted(text: &str) -> String {
    format!("<pre class=\"licence\">{}</pre>\n", encode_text(text))
}

/// Licence texts, deduplicated regardless of whitespace.
#[derive(Default)]
struct LicenceTexts {
    numbers: BTreeMap<String, usize>,
    in_order: Vec<String>,
}

impl LicenceTexts {
    /// Returns the 1-based number of `text`, adding it if it is new.
    fn intern(&mut self, text: &str) -> usize {
        *self.numbers.entry(text.split_whitespace().collect()).or_insert_with(|| {
            self.in_order.push(text.trim().to_owned());
            self.in_order.len()
        })
    }
}

fn list_npm_packages(shell: &Shell) -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Manifest {
        dependencies: BTreeMap<String, String>,
    }
    let manifest: Manifest = serde_json::from_str(&shell.read_file("package.json")?)?;
    let mut directories = crate::bundles::list_chart_packages(shell)?;
    directories.extend(manifest.dependencies.keys().map(|name| Path::new("node_modules").join(name)));
    let read_package = |directory: PathBuf| {
        let manifest_path = directory.join("package.json");
        let package = serde_json::from_str(&shell.read_file(&manifest_path)?)?;
        Ok(Package { manifest_path, ..package })
    };
    directories.into_iter().map(read_package).collect()
}

/// `cargo metadata` has the crates' paths, but only `cargo tree` lists which of them a build links.
fn list_crates(shell: &Shell) -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let tree = cmd!(shell, "cargo tree --locked {BROWSER_PACKAGES...} -e normal,no-proc-macro --prefix none")
        .read()?;
    let metadata = cmd!(
        shell,
        "cargo metadata --locked --format-version 1 --all-features --filter-platform {WASM_TARGET}"
    )
    .read()?;
    let Metadata { mut packages } = serde_json::from_str(&metadata)?;
    // The project's own crates have their path on the line, and so do not match.
    packages.retain(|package| {
        tree.lines()
            .any(|line| line.trim_end_matches(" (*)") == format!("{} v{}", package.name, package.version))
    });
    Ok(packages)
}

fn list_licence_files(shell: &Shell, directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in shell.read_dir(directory)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|word| name.contains(word)) {
            files.extend(if path.is_dir() { shell.read_dir(path)? } else { vec![path] });
        }
    }
    Ok(files)
}
