//! Files through the command line: overrides, filters, formulas, and re-encodings of a bundled example.

use std::io::Read;
use std::process::Command;

use serde_json::{Value, json};

/// Runs the command in a new directory that contains `files`, and returns its JSON output or its error message.
fn run_holdout(directory_name: &str, files: &[(&str, &[u8])], arguments: &str) -> Result<Value, String> {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(directory_name);
    std::fs::create_dir_all(&directory).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(directory.join(name), bytes).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
    let output = command.current_dir(directory).args(arguments.split(' ')).arg("--json").output().unwrap();
    match output.status.code() {
        Some(0) => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        other => panic!("it ended with {other:?}"),
    }
}

fn run_experiment(directory_name: &str, file: &[u8], experiment: &Value) -> Result<Value, String> {
    let experiment = experiment.to_string();
    run_holdout(
        directory_name,
        &[("data.csv", file), ("study.json", experiment.as_bytes())],
        "run study.json",
    )
}

#[test]
fn an_ambiguity_names_the_option_that_resolves_it() {
    let file =
        b"day,zip,n\n03/04/2024,10115,1\n01/09/2024,80331,-99\n07/02/2024,20095,3\n11/05/2024,50667,4\n";
    let inspect = |flags: &str| run_holdout("doubt", &[("a.csv", file)], &format!("inspect a.csv{flags}"));
    let message = inspect("").unwrap_err();
    assert!(
        message.contains("\"day_first\" and \"month_first\"")
            && message.contains("--set data.read.date_order=")
    );
    let report =
        inspect(" --set data.read.date_order=day_first --set types.zip=text --set missing=-99").unwrap();
    assert_eq!(report["time"]["first"], "2024-02-07");
    assert_eq!(
        (&report["columns"]["zip"]["type"], &report["columns"]["n"]["missing"]),
        (&json!("text"), &json!(1))
    );
    assert!(inspect(" --set date_ordr=day_first").unwrap_err().contains("Did you mean \"date_order\"?"));
}

#[test]
fn a_filter_and_a_formula_shape_what_is_forecast() {
    let day = |index: usize| {
        format!("2024-01-{index:02},north,{},{index}\n2024-01-{index:02},south,7,0\n", 3 * index * index)
    };
    let file = "day,store,takings,visits\n".to_owned() + &(1..=20).map(day).collect::<String>();
    let study = |filter: &str, from: &str| {
        let experiment = json!({
            "data": {"source": "data.csv", "time": "day", "filter": filter, "from": from, "read": {"shape": "plain"}},
            "derive": [{"transform": "diff", "from": "takings"},
                {"transform": "formula", "name": "extra", "formula": "takings / (visits - 2) + day(day)"}],
            "target": {"column": "extra"}, "split": {"test": 1}, "models": [{"model": "naive"}]});
        run_experiment("formula", file.as_bytes(), &experiment)
    };
    // The random walk repeats the 19th, when takings rose by 3 × (19² − 18²).
    let results = study("store = 'north'", "2024-01-10").unwrap();
    assert_eq!(results["models"]["naive"]["predictions"], json!([111.0 / 17.0 + 19.0]));
    let message = study("store = 'north'", "2024-01-01").unwrap_err();
    assert!(message.starts_with("derive[1].formula: In 2 Jan 2024"), "{message}");
    // Both stores are summed. The south's takings are constant, so the change is the north's.
    let summed = study("visits >= 0", "2024-01-10").unwrap();
    assert_eq!(summed["models"]["naive"]["predictions"], results["models"]["naive"]["predictions"]);
    assert_eq!(study("visits < 0", "2024-01-01").unwrap_err(), "data.filter: No row meets this condition.\n");
}

#[test]
fn reencodings_of_the_examples_give_the_same_results() {
    for example in holdout_examples::EXAMPLES
        .iter()
        .filter(|example| example.build_quick_study().get_text("data.time").is_some())
    {
        let mut clean = String::new();
        flate2::read::GzDecoder::new(example.data).read_to_string(&mut clean).unwrap();
        let mut experiment = example.build_quick_study().0;
        experiment["data"]["source"] = "data.csv".into();
        experiment["models"] = json!([{"model": "naive"}, {"model": "linear", "penalty": 0.05}]);
        experiment["split"] = json!({"test": 24});
        ["resampling", "compare"]
            .iter()
            .for_each(|key| drop(experiment.as_object_mut().unwrap().remove(*key)));
        let models = |file: &[u8]| run_experiment("resavings", file, &experiment).unwrap()["models"].clone();

        let german = clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
        let tabbed = format!("\u{feff}{}", clean.replace(',', "\t"));
        let (top, rows) = clean.split_at(clean.find("\n19").unwrap() + 1);
        let newest_first = top.to_owned() + &rows.lines().rev().collect::<Vec<_>>().join("\n");
        let encodings = [
            ("semicolons and decimal commas", german.clone().into_bytes()),
            ("tabs in UTF-16", tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            (
                "a title in Windows-1252",
                [b"\xdcbersicht f\xfcr den Kurs\r\n\r\n", german.as_bytes()].concat(),
            ),
            (
                "titles and a footnote",
                format!("Course data\nSaved by a student\n\n{clean}\nSource: see above\n").into(),
            ),
            ("the newest row first", newest_first.into()),
        ];
        let expected = models(clean.as_bytes());
        assert_eq!(expected["linear"]["predictions"].as_array().map(Vec::len), Some(24));
        for (change, file) in encodings {
            assert!(models(&file) == expected, "{} with {change}", example.name);
        }
    }
}
