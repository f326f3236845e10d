//! The commands and the JSON in the code blocks of the README and the manual do run.

use std::fs::{create_dir_all, read_dir, read_to_string, remove_dir_all, write};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use holdout_examples::Example;
use serde_json::{Value, json};

/// The contents of the code blocks in `language`. Skips performance.md, whose commands take minutes.
fn list_code_blocks(language: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| {
        path.extension().is_some_and(|extension| extension == "md") && !path.ends_with("performance.md")
    });
    let text: String =
        pages.chain([root.join("README.md")]).map(|path| read_to_string(path).unwrap()).collect();
    let fenced = text.split("\n```").skip(1).step_by(2);
    let blocks: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)).map(str::to_owned).collect();
    assert!(!blocks.is_empty());
    blocks
}

/// Ten years of synthetic months. `row` receives noise in 0..=2 and the month's index.
fn create_monthly_csv(header: &str, row: impl Fn(f64, usize) -> String) -> String {
    let line = |index: usize| {
        format!(
            "{}-{:02}-01,{}\n",
            2016 + index / 12,
            index % 12 + 1,
            row(1.0 + ((index * index) as f64).sin(), index)
        )
    };
    format!("{header}\n{}", (0..120).map(line).collect::<String>())
}

/// Creates a directory with the files that the examples name.
fn create_example_directory(name: &str) -> PathBuf {
    let mut credit = String::new();
    let packed = Example::from_source("example:credit").unwrap().unwrap().data;
    flate2::read::GzDecoder::new(packed).read_to_string(&mut credit).unwrap();
    let study = json!({"data": {"source": "credit.csv"}, "target": {"column": "Status", "event": "bad"},
        "features": [{"kind": "columns", "columns": ["Age", "Home", "Income"]}]});
    let lesson = list_code_blocks("json").into_iter().find(|block| block.contains(r#""steps": ["#)).unwrap();
    let files = [
        (
            "sales.csv",
            create_monthly_csv("month,Revenue,zip", |noise, index| {
                format!("{:.1},{}", 90.0 + noise, 9000 + index % 3)
            }),
        ),
        (
            "homes.csv",
            create_monthly_csv("date,city,price,floor area", |noise, index| {
                format!("Leeds,{},{noise:.2}9", 200 + index)
            }),
        ),
        (
            "forecasts.csv",
            create_monthly_csv("month,actual,staff,survey", |noise, index| {
                format!("{noise:.2},1.1,{}", index % 3)
            }),
        ),
        (
            "applicants.csv",
            credit.lines().take(6).map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect(),
        ),
        ("credit.csv", credit),
        ("study.json", study.to_string()),
        ("loans.json", lesson),
    ];
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = remove_dir_all(&directory);
    create_dir_all(&directory).unwrap();
    files.iter().for_each(|(name, text)| write(directory.join(name), text).unwrap());
    directory
}

fn run_holdout(directory: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
    let output = command.current_dir(directory).args(arguments.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(stdout) } else { Err(format!("holdout {arguments}: {stderr}")) }
}

/// An example may be one model, or only the sections that its page is about.
fn complete_experiment(mut example: Value) -> Value {
    if example.get("model").is_some() {
        example = json!({"data": {"source": "example:air-passengers", "time": "Month"},
            "target": {"column": "Passengers (thousands)"}, "split": {"test": 12},
            "features": [{"kind": "lag", "lags": [1, 2, 3]}], "models": [example]});
    }
    example.as_object_mut().unwrap().entry("target").or_insert(json!({"column": "price"}));
    example
}

#[test]
fn every_command_succeeds() {
    let (directory, lines) = (create_example_directory("manual-commands"), list_code_blocks("sh").concat());
    let commands = lines.lines().filter_map(|line| line.split('#').next()?.strip_prefix("holdout "));
    let outcomes: Vec<_> = commands.map(|arguments| run_holdout(&directory, arguments)).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    assert!(outcomes.len() > 10 && failures.is_empty(), "{failures:#?}");
}

/// The lesson is run by its command.
#[test]
fn every_model_of_every_experiment_is_fitted() {
    let (directory, text) =
        (create_example_directory("manual-experiments"), list_code_blocks("json").concat());
    let examples = serde_json::Deserializer::from_str(&text).into_iter::<Value>().map(Result::unwrap);
    for example in examples.filter(|example| example.get("steps").is_none_or(Value::is_number)) {
        write(directory.join("example.json"), complete_experiment(example.clone()).to_string()).unwrap();
        let printed = run_holdout(&directory, "run example.json --json")
            .unwrap_or_else(|message| panic!("{example}\n{message}"));
        let results: Value = serde_json::from_str(&printed).unwrap();
        let models = results["models"].as_object().unwrap();
        assert!(models.values().all(|model| model["status"] == "done"), "{example}\n{}", results["notes"]);
    }
}
