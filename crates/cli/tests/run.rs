use std::process::{Command, Output};

use holdout_storage::{Project, VersionedFormat};
use serde_json::{Value, json};

/// Runs `holdout run` on `experiment`, in a directory that also contains 60 synthetic months as `shop.csv`.
fn run_experiment(name: &str, experiment: &str, flags: &[&str]) -> Output {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let month = |index: i32| {
        format!(
            "{}-{:02}-01,{},{}\n",
            2010 + index / 12,
            index % 12 + 1,
            f64::from(index * index).sin(),
            f64::from(index).cos()
        )
    };
    std::fs::create_dir_all(&directory).unwrap();
    std::fs::write(
        directory.join("shop.csv"),
        "month,sales,visits\n".to_owned() + &(0..60).map(month).collect::<String>(),
    )
    .unwrap();
    std::fs::write(directory.join("study.json"), experiment).unwrap();
    Command::new(env!("CARGO_BIN_EXE_holdout"))
        .arg("run")
        .arg(directory.join("study.json"))
        .args(flags)
        .output()
        .unwrap()
}

fn create_experiment(source: &str, column: &str) -> String {
    json!({"data": {"source": source, "time": "month"}, "target": {"column": column},
        "features": [{"kind": "lag", "lags": [1, 2]}],
        "split": {"test": 20, "refit": "expanding"}, "resampling": {"kind": "rolling", "window": 12},
        "models": [{"model": "naive"}, {"model": "linear", "penalty": {"range": [0.001, 1], "scale": "log"}},
            {"model": "mlp", "epochs": 10, "dropout": 0.2, "hidden_units": {"values": [[3], [3, 2]]}}]})
    .to_string()
}

#[test]
fn one_thread_and_four_give_the_same_results() {
    let [one, four] = ["1", "4"].map(|threads| {
        run_experiment("threads", &create_experiment("shop.csv", "sales"), &["--json", "--threads", threads])
    });
    let results: Value = serde_json::from_slice(&one.stdout).unwrap();
    assert_eq!(results["models"]["mlp"]["predictions"].as_array().map(Vec::len), Some(20));
    assert!(one.stdout == four.stdout);
}

#[test]
fn without_json_it_prints_the_verdict_and_tables() {
    let text = String::from_utf8(run_experiment("text", &create_experiment("shop.csv", "sales"), &[]).stdout)
        .unwrap();
    assert!(
        text.contains("has the lowest RMSE on the last 20 months") && text.contains("Validation RMSE"),
        "{text}"
    );
}

#[test]
fn bad_input_exits_with_2_and_one_message() {
    let cases = [
        (
            create_experiment("shop.csv", "sale"),
            "target.column: There is no numeric column \"sale\". Did you mean \"sales\"?",
        ),
        (create_experiment("absent.csv", "sales"), "Cannot read the data file"),
        ("{\n  \"data\": }".into(), "line 2"),
    ];
    for (experiment, expected) in cases {
        let output = run_experiment("mistakes", &experiment, &["--json"]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(expected) && message.lines().count() == 1, "{message}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
}

#[cfg(not(feature = "gpu"))]
#[test]
fn without_a_gpu_the_networks_train_on_the_cpu_and_the_results_say_so() {
    let output =
        run_experiment("no-gpu", &create_experiment("shop.csv", "sales"), &["--json", "--device", "gpu"]);
    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(results["run"]["device"], "cpu");
    assert!(results["notes"].to_string().contains("No GPU could be used"));
}

#[test]
fn a_saved_project_holds_the_data_and_the_printed_results() {
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/saved.holdout");
    let output = run_experiment("save", &create_experiment("shop.csv", "sales"), &["--json", "--save", file]);
    let project = Project::from_bytes(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(json!(project.runs[0].results), serde_json::from_slice::<Value>(&output.stdout).unwrap());
    assert!(project.files[0].starts_with(b"month,sales,visits\n"));
}

/// Runs `holdout` in a directory with a table in which `y` is twice `x`, an experiment on it, and two new rows.
fn run_in_table_directory(name: &str, arguments: &[&str]) -> (String, String) {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let rows: String =
        (0..40).map(|index| format!("{},{index},{}\n", 2 * index, index * index % 7)).collect();
    let study = json!({"data": {"source": "table.csv", "keep": ["x"]}, "target": {"column": "y"},
        "models": [{"model": "mean"}, {"name": "line", "model": "linear"}]});
    let new = "note,noise,x\n=1+1,3,100\nplain,4,-2\n".into();
    std::fs::create_dir_all(&directory).unwrap();
    for (file, text) in
        [("table.csv", format!("y,x,noise\n{rows}")), ("study.json", study.to_string()), ("new.csv", new)]
    {
        std::fs::write(directory.join(file), text).unwrap();
    }
    let output =
        Command::new(env!("CARGO_BIN_EXE_holdout")).current_dir(directory).args(arguments).output().unwrap();
    [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap()).into()
}

#[test]
fn predict_prints_each_new_row_with_its_prediction_and_overwrites_nothing() {
    let predict = |arguments: &[&str]| {
        run_in_table_directory("predict", &[&["predict", "study.json"], arguments].concat())
    };
    assert_eq!(predict(&["new.csv"]).0, "predicted_y,note,noise,x\n200,'=1+1,3,100\n-4,plain,4,-2\n");
    assert_eq!(predict(&["--value", "x=7", "--value", "noise=1"]).0, "predicted_y,x,noise\n14,7,1\n");
    assert!(predict(&["--value", "x=7"]).1.starts_with("The row is missing the column \"noise\""));
    assert!(predict(&["new.csv", "--output", "table.csv"]).1.starts_with("table.csv already exists"));
}

#[test]
fn explain_names_the_feature_that_matters() {
    let (text, _) = run_in_table_directory("explain", &["explain", "study.json"]);
    assert!(text.starts_with("line relies most on x") && text.contains("Y rises with x"), "{text}");
    let (text, _) =
        run_in_table_directory("explain", &["explain", "study.json", "--only", "shapley", "--json"]);
    let row = &serde_json::from_str::<Value>(&text).unwrap()["shapley"]["rows"][0];
    let total = row["base"].as_f64().unwrap() + row["values"][0].as_f64().unwrap();
    assert!((total - 2.0 * row["data"][0].as_f64().unwrap()).abs() < 1e-9, "{row}");
}
