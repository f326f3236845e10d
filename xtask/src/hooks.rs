//! The hooks that `Trunk.toml` names. They complete the site in Trunk's staging directory.
//!
//! Everything but `index.html`, the manual and the top-level files of `public` ends up in a directory named by the
//! build's hash, so that a browser never mixes the files of two builds.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use serde_json::json;
use xshell::{Shell, cmd};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{WASM_TARGET, bundles, files, manual, split, tools, trunk};

pub const FONT_PATH: &str = "node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";

/// The build that Trunk is running, as it describes it in environment variables.
pub struct TrunkBuild<'a> {
    shell: &'a Shell,
    site_directory: PathBuf,
    /// The `data-target-path` of the links in `index.html`, until [`Self::finish_site`] renames it.
    assets_directory: PathBuf,
    is_release: bool,
}

impl<'a> TrunkBuild<'a> {
    pub fn from_environment(shell: &'a Shell) -> Result<Self> {
        let site_directory: PathBuf = shell
            .var_os("TRUNK_STAGING_DIR")
            .context("TRUNK_STAGING_DIR is not set: only Trunk runs hooks.")?
            .into();
        let assets_directory = shell.create_dir(site_directory.join("assets"))?;
        Ok(Self {
            shell,
            site_directory,
            assets_directory,
            is_release: shell.var("TRUNK_PROFILE")? == "release",
        })
    }

    /// The GPU workers are not links in `index.html` because Trunk cannot make a link conditional.
    pub fn build_gpu_worker(&self) -> Result<()> {
        let Self { shell, assets_directory, .. } = self;
        let is_enabled = match shell.var("HOLDOUT_GPU_WORKER").ok().as_deref() {
            None => self.is_release,
            Some("0") => false,
            Some("1") => true,
            Some(value) => bail!("HOLDOUT_GPU_WORKER must be 0 or 1, not {value:?}."),
        };
        if !is_enabled {
            eprintln!(
                "Skipping the GPU workers: models will run on the CPU. HOLDOUT_GPU_WORKER=1 builds them."
            );
            return Ok(());
        }
        let wasm_bindgen = tools::install_wasm_bindgen(shell)?;
        cmd!(
            shell,
            "cargo build --locked --profile gpu --target {WASM_TARGET} -p holdout-worker --features gpu"
        )
        .run()?;
        for name in ["gpu-worker", "extended-gpu-worker"] {
            let module =
                files::get_target_directory(shell).join(WASM_TARGET).join(format!("gpu/{name}.wasm"));
            cmd!(shell, "{wasm_bindgen} --target web --no-typescript --out-dir {assets_directory} {module}")
                .run()?;
        }
        Ok(())
    }

    pub fn finish_site(&self) -> Result<()> {
        let Self { shell, site_directory, assets_directory, .. } = self;
        tools::install_npm_packages(shell)?;
        self.split_page()?;
        self.add_assets()?;
        let html_path = site_directory.join("index.html");
        let html = shell.read_file(&html_path)?.replace("{intro}", &shell.read_file("src/intro.html")?);
        let html = self.extract_reload_script(html)?;
        if self.is_release {
            split::check_home_size(shell, &html, assets_directory)?;
        }
        let hashed_name = format!("assets-{:016x}", self.hash_build(&html)?);
        shell.write_file(html_path, html.replace("{assets}", &hashed_name))?;
        let manual_files = manual::build_manual(shell, &site_directory.join("manual"))?;
        self.write_service_worker(&hashed_name, &manual_files)?;
        Ok(std::fs::rename(assets_directory, site_directory.join(hashed_name))?)
    }

    fn split_page(&self) -> Result<()> {
        let Self { shell, assets_directory, .. } = self;
        if !self.is_release {
            return split::write_empty_lazy_module(shell, assets_directory);
        }
        let source_html = shell.read_file(shell.var("TRUNK_HTML_FILE")?)?;
        let profile = if source_html.contains(trunk::PROFILE_ATTRIBUTE) { "page" } else { "release" };
        let profile_directory = files::get_target_directory(shell).join(WASM_TARGET).join(profile);
        split::split_page(shell, &profile_directory.join("holdout-app.wasm"), assets_directory)
    }

    fn add_assets(&self) -> Result<()> {
        let Self { shell, assets_directory, .. } = self;
        bundles::bundle_charts(shell, assets_directory)?;
        bundles::bundle_stylesheets(shell, assets_directory)?;
        shell.copy_file(FONT_PATH, assets_directory.join("inter.woff2"))?;
        let examples_directory = shell.create_dir(assets_directory.join("examples"))?;
        for path in shell.read_dir("crates/examples/data")? {
            if path.extension().is_some_and(|extension| extension == "gz") {
                shell.copy_file(path, &examples_directory)?;
            }
        }
        let mut modules = shell.read_dir(assets_directory)?;
        modules
            .retain(|path| self.is_release && path.extension().is_some_and(|extension| extension == "wasm"));
        // wasm-opt for Node.js uses one core.
        let spawn_thread = |module: PathBuf| {
            let shell = Shell::clone(shell);
            std::thread::spawn(move || shrink_module(&shell, &module))
        };
        let threads = Vec::from_iter(modules.into_iter().map(spawn_thread));
        threads.into_iter().try_for_each(|thread| thread.join().expect("shrink_module does not panic"))
    }

    /// Moves the inline live-reload script of `trunk serve`, which the Content-Security-Policy blocks, to a file.
    fn extract_reload_script(&self, html: String) -> Result<String> {
        let Some((before, remainder)) = html.split_once("<script>") else { return Ok(html) };
        let (script, after) =
            remainder.split_once("</script>").context("index.html has an unclosed <script>.")?;
        // Trunk's server fills in these placeholders in HTML responses only.
        let script =
            script.replace("'{{__TRUNK_ADDRESS__}}'", "location.host").replace("{{__TRUNK_WS_BASE__}}", "/");
        self.shell.write_file(self.assets_directory.join("reload.js"), script)?;
        Ok(format!(r#"{before}<script src="{{assets}}/reload.js"></script>{after}"#))
    }

    fn hash_build(&self, html: &str) -> Result<u64> {
        if !self.is_release {
            // Hashing the unoptimised page would add seconds to every reload.
            return Ok(SystemTime::UNIX_EPOCH.elapsed()?.as_millis().try_into()?);
        }
        files::list_files(&self.assets_directory)?.iter().try_fold(xxh3_64(html.as_bytes()), |hash, path| {
            Ok(xxh3_64_with_seed(&self.shell.read_binary_file(self.assets_directory.join(path))?, hash))
        })
    }

    fn write_service_worker(&self, hashed_name: &str, manual_files: &[String]) -> Result<()> {
        let output_path = self.site_directory.join("sw.js");
        if !self.is_release {
            return Ok(self
                .shell
                .write_file(output_path, "// Development builds are not cached for offline use.\n")?);
        }
        let (on_demand_urls, asset_urls): (Vec<String>, Vec<String>) =
            files::list_files(&self.assets_directory)?
                .iter()
                .map(|path| format!("{hashed_name}/{}", path.to_string_lossy().replace('\\', "/")))
                // These workers are large and few users need them, so they are cached on first use.
                .partition(|url| url.contains("/gpu-worker") || url.contains("/extended-"));
        let precache = json!({
            "assetsDirectory": hashed_name,
            "assetUrls": asset_urls,
            "onDemandUrls": on_demand_urls,
            "manualFiles": manual_files,
        });
        let script = self.shell.read_file("public/sw.js")?;
        let script = script.replace(r#""{precache}""#, &serde_json::to_string(&precache.to_string())?);
        Ok(self.shell.write_file(output_path, script)?)
    }
}

/// Runs wasm-opt on `module` in place, or reuses the last output if the input and the passes are unchanged.
fn shrink_module(shell: &Shell, module: &Path) -> Result<()> {
    // Function names make a CPU profile readable, and the download a third larger.
    let names_option =
        if shell.var_os("HOLDOUT_PROFILE").is_some() { "--debuginfo" } else { "--strip-debug" };
    // Functions with similar names have similar code, so sorting them improves compression. Trunk's own wasm-opt
    // step always adds an `-O` level, which gains nothing here.
    let passes = [
        "--duplicate-function-elimination",
        "--reorder-functions-by-name",
        "--strip-producers",
        names_option,
    ];
    let hash = xxh3_64_with_seed(&shell.read_binary_file(module)?, xxh3_64(passes.concat().as_bytes()));
    let cache_directory =
        files::get_target_directory(shell).join("wasm-opt").join(module.file_stem().unwrap_or_default());
    let cached_module = cache_directory.join(format!("{hash:016x}.wasm"));
    if cached_module.exists() {
        return Ok(shell.copy_file(cached_module, module)?);
    }
    cmd!(shell, "node node_modules/binaryen/bin/wasm-opt {passes...} {module} -o {module}").run()?;
    shell.remove_path(&cache_directory)?;
    let partial_copy = shell.create_dir(&cache_directory)?.join("partial");
    shell.copy_file(module, &partial_copy)?;
    Ok(std::fs::rename(partial_copy, cached_module)?)
}
