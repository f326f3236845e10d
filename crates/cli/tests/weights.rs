//! Where the command line finds Chronos-2's weights, and what it does without them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use holdout_weights::{CHRONOS_2, HUB_FILE_NAME, PATH_VARIABLE, find_test_weights};

/// A home directory with an empty cache, and a local hub that answers every request with status 503.
struct Device {
    home_directory: PathBuf,
    hub_endpoint: String,
}

impl Device {
    fn new(name: &str) -> Self {
        let home_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = std::fs::remove_dir_all(&home_directory);
        std::fs::create_dir_all(&home_directory).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub_endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let _ = stream.write_all(b"HTTP/1.1 503 Unavailable\r\nContent-Length: 0\r\n\r\n");
            }
        });
        Self { home_directory, hub_endpoint }
    }

    /// Returns the exit code, the standard output and the standard error.
    fn run_command(&self, arguments: &[&str]) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
        for name in [PATH_VARIABLE, "HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_HOME"] {
            command.env_remove(name);
        }
        command.envs(["XDG_CACHE_HOME", "LOCALAPPDATA"].map(|name| (name, &self.home_directory)));
        command.env("HF_ENDPOINT", &self.hub_endpoint).env("NO_PROXY", "127.0.0.1");
        let output = command.current_dir(&self.home_directory).args(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), stdout, stderr)
    }
}

#[test]
fn a_failed_download_leaves_the_ordinary_forecast() {
    let device = Device::new("weights-failed-download");
    let (code, stdout, stderr) =
        device.run_command(&["forecast", "example:air-passengers", "--csv", "--pretrained"]);
    for expected in ["Downloading 478 MB", "Apache-2.0", "without Chronos-2", "status 503"] {
        assert!(stderr.contains(expected), "{stderr}");
    }
    assert_eq!((code, stdout), (0, device.run_command(&["forecast", "example:air-passengers", "--csv"]).1));
}

#[test]
fn a_study_without_valid_weights_fails_before_it_runs_and_downloads_nothing() {
    let device = Device::new("weights-missing");
    let experiment = r#"{"data": {"source": "example:air-passengers", "time": "Month"},
        "target": {"column": "Passengers (thousands)"}, "models": [{"model": "chronos"}]}"#;
    std::fs::write(device.home_directory.join("study.json"), experiment).unwrap();
    for (options, expected) in [
        (&[][..], "`holdout weights download` downloads them (478 MB)"),
        (&["--weights", "."], "has neither model.safetensors nor int8-01-of-25.safetensors"),
        (&["--weights", "study.json"], "study.json is damaged"),
        (&["--weights", "absent"], "Cannot read absent"),
    ] {
        let (code, _, stderr) = device.run_command(&[&["run", "study.json"], options].concat());
        assert!(code == 2 && stderr.contains(expected) && !stderr.contains("Downloading"), "{stderr}");
    }
}

#[cfg(unix)]
#[test]
fn weights_are_installed_from_the_hub_cache_then_checked_and_deleted() {
    let Some(directory) = find_test_weights() else { return };
    let device = Device::new("weights-installed");
    let blob_directory = device.home_directory.join("huggingface/hub/models--amazon--chronos-2/blobs");
    std::fs::create_dir_all(&blob_directory).unwrap();
    std::os::unix::fs::symlink(directory.join(HUB_FILE_NAME), blob_directory.join(CHRONOS_2.hub_sha256))
        .unwrap();

    for subcommand in ["download", "check"] {
        let (code, stdout, stderr) = device.run_command(&["weights", subcommand]);
        assert!(
            code == 0 && stdout.ends_with("weights-installed/holdout/models/chronos-2\n"),
            "{stdout}{stderr}"
        );
    }
    assert!(device.run_command(&["weights", "delete"]).1.starts_with("Deleted 120 MB"));
    assert_eq!(device.run_command(&["weights", "check"]).0, 2);
}
