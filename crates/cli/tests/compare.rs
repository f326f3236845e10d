//! `holdout compare`

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Compares a file in which `staff` misses by 1, and `survey` has only the last 6 of 36 months.
fn run_compare(options: &str) -> (Option<i32>, String, String) {
    let lines = (0..36).map(|month| {
        let (date, actual) = (format!("{}-{:02}-01", 2020 + month / 12, month % 12 + 1), month * month % 7);
        format!("{date},{},{},{},{actual}\n", actual + 1, month % 4, if month < 30 { "" } else { "2.5" })
    });
    let csv = format!("month,staff,market,survey,inflation\n{}", lines.collect::<String>());
    compare_file("compare.csv", &csv, options)
}

/// Returns the exit code, stdout and stderr.
fn compare_file(file_name: &str, csv: &str, options: &str) -> (Option<i32>, String, String) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file_name);
    std::fs::write(&path, csv).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
    let output = command.arg("compare").arg(&path).args(options.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), stdout, stderr)
}

#[test]
fn unclear_columns_and_a_late_forecast_name_their_options() {
    for (options, expected) in [
        ("", "Choose one with --actual."),
        (
            "--actual inflaton",
            "--actual: There is no column of values \"inflaton\". Did you mean \"inflation\"?",
        ),
        ("--actual inflation --baseline walk", "--baseline: There is no model \"walk\"."),
    ] {
        let (code, _, stderr) = run_compare(options);
        assert!(code == Some(2) && stderr.contains(expected), "{stderr}");
    }
    for (options, row_count, advice) in
        [("", 36, "6 common rows: --common-rows"), ("--common-rows", 6, "omit --common-rows")]
    {
        let (_, stdout, stderr) = run_compare(&format!("--actual inflation --json {options}"));
        let results: Value = serde_json::from_str(&stdout).expect(&stderr);
        assert_eq!(results["rows"]["test"], row_count);
        assert_eq!(results["models"]["staff"]["test"]["mae"], 1.0);
        assert!(stderr.contains(advice), "{stderr}");
    }
}

#[test]
fn a_file_with_several_horizons_is_compared_at_the_chosen_one() {
    let lines = (0..48).map(|index| {
        let (month, horizon) = (index / 2, 1 + 3 * (index % 2));
        let (date, actual) = (format!("{}-{:02}-01", 2020 + month / 12, month % 12 + 1), month * month % 7);
        format!("{date},{horizon},{actual},{},{}\n", actual + horizon, month % 5)
    });
    let csv = format!("month,horizon,actual,staff,survey\n{}", lines.collect::<String>());
    let (code, _, stderr) = compare_file("compare-horizons.csv", &csv, "");
    assert!(code == Some(2) && stderr.contains("Choose one with --horizon."), "{stderr}");
    let (_, stdout, stderr) = compare_file("compare-horizons.csv", &csv, "--horizon 4 --json");
    let results: Value = serde_json::from_str(&stdout).expect(&stderr);
    assert_eq!(results["rows"]["test"], 24);
    assert_eq!(results["models"]["staff"]["test"]["mae"], 4.0);
}
