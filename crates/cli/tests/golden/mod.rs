//! Snapshots of the JSON that the command line prints for the bundled studies.
//!
//! After an intended change of results, `INSTA_UPDATE=always cargo test --release --test cli golden::` rewrites them.

mod summary;

use std::path::Path;
use std::process::Command;

use holdout_examples::{EXAMPLES, Example};
use serde_json::Value;

use self::summary::{NETWORK_MARKER, ToleranceComparator, summarize_value};

/// Edits that cut a slow study down to seconds, as `(study, JSON pointer, value)`. They keep every model and candidate.
const REDUCTIONS: [(&str, &str, u32); 4] = [
    ("us-inflation", "/split/test", 4),
    ("us-inflation", "/resampling/last", 3),
    ("consumer-spending", "/split/test", 6),
    ("hotel-rates", "/resampling/v", 2),
];

/// The keys of the results whose values depend on every model.
const CROSS_MODEL_KEYS: [&str; 4] = ["comparisons", "evidence", "forecast", "outlook"];

fn run_holdout(arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
    let output = command.args(arguments).args(["--json", "--device", "cpu"]).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn run_study(example: &Example) -> Value {
    let mut experiment = example.build_quick_study().0;
    for &(_, pointer, value) in REDUCTIONS.iter().filter(|(name, ..)| *name == example.name) {
        *experiment.pointer_mut(pointer).unwrap() = value.into();
    }
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("golden-{}.json", example.name));
    std::fs::write(&file, experiment.to_string()).unwrap();
    run_holdout(&["run", file.to_str().unwrap()])
}

/// One line for each key of `results` and of each of its models.
fn summarize_results(results: &Value) -> String {
    let is_network = |model: &Value| model.get("learning").is_some();
    let format_line = |label: &str, value: &Value, depends_on_network: bool| {
        format!(
            "{} {label}: {}\n",
            if depends_on_network { NETWORK_MARKER } else { "-" },
            summarize_value(value)
        )
    };
    let models = results["models"].as_object().unwrap();
    let has_network = models.values().any(is_network);
    let mut text = String::new();
    for (key, value) in results.as_object().unwrap() {
        match key.as_str() {
            "models" => {}
            "notes" => text.extend(value.as_array().unwrap().iter().map(|note| format!("- note: {note}\n"))),
            _ => text += &format_line(key, value, has_network && CROSS_MODEL_KEYS.contains(&key.as_str())),
        }
    }
    for (name, model) in models {
        text += &format!("\n{name}\n");
        text.extend(
            model.as_object().unwrap().iter().map(|(key, value)| format_line(key, value, is_network(model))),
        );
    }
    text
}

/// One line for each key of each explanation in `output`.
fn summarize_explanations(output: &Value) -> String {
    let sections =
        output.as_object().unwrap().iter().filter_map(|(name, value)| Some((name, value.as_object()?)));
    let lines = sections.flat_map(|(name, section)| {
        section.iter().map(move |(key, value)| format!("- {name}.{key}: {}\n", summarize_value(value)))
    });
    lines.collect()
}

fn assert_snapshot(name: &str, summary: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_comparator(Box::new(ToleranceComparator));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, summary));
}

#[test]
fn the_results_of_every_bundled_study_are_unchanged() {
    for example in EXAMPLES {
        assert_snapshot(example.name, &summarize_results(&run_study(example)));
    }
}

#[test]
fn the_automatic_forecast_is_unchanged() {
    assert_snapshot("forecast", &summarize_results(&run_holdout(&["forecast", "example:air-passengers"])));
}

#[test]
fn explanations_and_predictions_are_unchanged() {
    let mut summary = String::new();
    for model in ["Multinomial regression", "Nearest neighbours"] {
        let explain = ["explain", "example:penguins", "--model", model];
        let predict = ["predict", "example:penguins", "example:penguins", "--model", model];
        for arguments in [&explain[..], &predict] {
            summary +=
                &format!("{}\n{}\n", arguments.join(" "), summarize_explanations(&run_holdout(arguments)));
        }
    }
    assert_snapshot("explain-and-predict", &summary);
}
