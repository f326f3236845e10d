//! `holdout run --save-model`, and `holdout predict` with the file that it writes.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

/// A temporary directory with `study.json`, its `data.csv`, and `new.csv`.
struct Fixture(PathBuf);

impl Fixture {
    fn new(name: &str, study: &Value, data: &str, new_rows: &str) -> Self {
        let directory = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("model-file-{name}"));
        let _ = fs::remove_dir_all(&directory);
        fs::create_dir_all(&directory).unwrap();
        for (name, text) in [("study.json", &*study.to_string()), ("data.csv", data), ("new.csv", new_rows)] {
            fs::write(directory.join(name), text).unwrap();
        }
        Self(directory)
    }

    fn with_table(name: &str) -> Self {
        let rows = (0..80).map(|row| {
            format!("{},{},{}\n", 30 + row, ["north", "south"][row % 2], 100 + 3 * row + row * row % 7)
        });
        let study = json!({"data": {"source": "data.csv"}, "target": {"column": "price"},
            "features": [{"kind": "columns", "columns": ["area", "side"]}],
            "models": [{"name": "Line", "model": "linear"}, {"name": "Neighbours", "model": "knn"}]});
        let data = format!("area,side,price\n{}", rows.collect::<String>());
        Self::new(name, &study, &data, "side,area\nsouth,50.5\nnorth,100\n")
    }

    /// Returns stdout and stderr, or stderr alone if the exit code is 2.
    fn run_holdout(&self, arguments: &str) -> Result<(String, String), String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        match output.status.code() {
            Some(0) => Ok((stdout, stderr)),
            Some(2) => Err(stderr),
            code => panic!("holdout {arguments} exited with {code:?}: {stderr}"),
        }
    }

    #[track_caller]
    fn assert_error(&self, arguments: &str, expected: &str) {
        let message = self.run_holdout(arguments).unwrap_err();
        assert!(message.contains(expected), "holdout {arguments}: {message}");
    }
}

#[test]
fn model_file_predicts_the_same_as_its_study() {
    let fixture = Fixture::with_table("same");
    // The files have no extension, so they are recognised by their header.
    for (file, options) in
        [("default", ""), ("line", "--model Line --all-rows"), ("knn", "--model Neighbours")]
    {
        let (_, stderr) =
            fixture.run_holdout(&format!("run study.json --save-model {file} {options}")).unwrap();
        assert!(stderr.contains("Saved"), "{stderr}");
        assert_eq!(
            stderr.contains("contains training rows"),
            stderr.contains("Saved Neighbours"),
            "{stderr}"
        );
        for rows in ["new.csv", "new.csv --json", "--value area=61 --value side=north"] {
            let expected = fixture.run_holdout(&format!("predict study.json {rows} {options}")).unwrap();
            assert_eq!(fixture.run_holdout(&format!("predict {file} {rows}")).unwrap(), expected);
        }
    }
    fixture.run_holdout("predict line new.csv --output out.csv").unwrap();
    assert!(fs::read_to_string(fixture.0.join("out.csv")).unwrap().starts_with("predicted_price,"));
}

#[test]
fn new_rows_match_levels_flag_unknown_ones_and_keep_their_cells() {
    let fixture = Fixture::with_table("levels");
    let rows = [
        "0042,south,50.50,1234567890.55,-999,03/04/2021,12%",
        "0043,SOUTH,50.50,123456789.12,-7.0,13/04/2021,-3.5%",
        "0044,So uth,50.50,10.10,NA,14/04/2021,7%",
        "0045,west,50.50,12345678901234567890,4,15/04/2021,8%",
        "0046,north,n/k,1e-3,5,16/04/2021,9%",
    ];
    fs::write(
        fixture.0.join("new.csv"),
        format!("id,side,area,balance,change,signup,rate\n{}\n", rows.join("\n")),
    )
    .unwrap();
    fixture.run_holdout("run study.json --save-model a.holdout-model --model Line").unwrap();
    for model in ["a.holdout-model", "study.json --model Line"] {
        let (csv, _) = fixture.run_holdout(&format!("predict {model} new.csv")).unwrap();
        let lines: Vec<Vec<_>> = csv.lines().map(|line| line.splitn(3, ',').collect()).collect();
        let get_column = |index: usize| lines[1..].iter().map(|line| line[index]).collect::<Vec<_>>();
        assert_eq!(lines[0][..2], ["predicted_price", "prediction_warning"]);
        assert_eq!(get_column(0)[..3], [lines[1][0]; 3]);
        assert_ne!(lines[1][0], lines[4][0]);
        assert_eq!(get_column(1), ["", "", "", "unknown level of side: west", "missing value of area"]);
        assert_eq!(get_column(2), rows);
    }
}

#[test]
fn series_model_forecasts_from_a_longer_file() {
    let create_csv = |month_count: usize| {
        let rows = (0..month_count).map(|month| {
            format!("{}-{:02}-01,{}\n", 2015 + month / 12, month % 12 + 1, 100 + month * month % 11)
        });
        format!("month,sales\n{}", rows.collect::<String>())
    };
    let study = json!({"data": {"source": "data.csv", "time": "month"}, "target": {"column": "sales"},
        "features": [{"kind": "lag", "lags": [1, 2]}], "split": {"test": 12},
        "models": [{"name": "Line", "model": "linear"}]});
    let fixture = Fixture::new("series", &study, &create_csv(60), &create_csv(72));
    fixture.run_holdout("run study.json --save-model a.holdout-model --model Line").unwrap();
    let (csv, _) = fixture.run_holdout("predict a.holdout-model new.csv").unwrap();
    assert!(csv.starts_with("predicted_sales,origin,time\n"), "{csv}");
    assert!(csv.lines().last().unwrap().contains(",2021-01"), "{csv}");
    fixture.assert_error("predict a.holdout-model --value sales=3", "not from a single row");
}

#[test]
fn invalid_options_and_files_are_reported() {
    let fixture = Fixture::with_table("invalid");
    fixture
        .assert_error("run study.json --save-model a.holdout-model --model Lime", "Did you mean \"Line\"?");
    fixture.assert_error("run study.json --save-model data.csv", "already exists");
    fixture.assert_error("run study.json --save-model missing/a.holdout-model", "Cannot write");
    fixture.assert_error("run study.json --model Line", "--save-model");

    fixture.run_holdout("run study.json --save-model a.holdout-model").unwrap();
    fixture.assert_error("run a.holdout-model", "holdout predict a.holdout-model");
    fixture.assert_error("predict a.holdout-model new.csv --all-rows", "--all-rows does not apply");

    for model in ["a.holdout-model", "study.json", "example:credit"] {
        fixture
            .assert_error(&format!("predict new.csv {model}"), &format!("holdout predict {model} new.csv"));
    }

    let bytes = fs::read(fixture.0.join("a.holdout-model")).unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    let cases: [(&[u8], _); 4] = [
        (&flipped, "damaged"),
        (&bytes[..bytes.len() - 1], "damaged"),
        (b"", "not a Holdout model file"),
        (b"holdout model 2\n", "newer release"),
    ];
    for (content, expected) in cases {
        fs::write(fixture.0.join("b.holdout-model"), content).unwrap();
        fixture.assert_error("predict b.holdout-model new.csv", expected);
    }
}
