//! Past each limit of `docs/limits.md`, the error message names the limit.

use holdout_spec::{Diagnostic, ExperimentJson};
use holdout_storage::Link;
use holdout_table::{Column, MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Table, Values};
use itertools::Itertools;
use serde_json::{Value, json};

use super::fuzz::{create_gzip, create_xlsx, create_zip, encode_link};
use super::harness::TestHarness;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, expected: &str) {
    let message = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

fn read_file(file: impl Into<Vec<u8>>) -> Result<TestHarness, Diagnostic> {
    TestHarness::new(file, &Default::default())
}

/// Sets the declared uncompressed size of every member of `archive` to `size`.
fn set_declared_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    for (signature, offset) in [(b"PK\x03\x04", 22), (b"PK\x01\x02", 24)] {
        for start in archive.windows(4).positions(|window| window == signature).collect_vec() {
            archive[start + offset..][..4].copy_from_slice(&size.to_le_bytes());
        }
    }
    archive
}

#[test]
fn files_that_unpack_to_too_much() {
    assert_refused(
        read_file(create_gzip(&[b'1'; 1_000_000]).repeat(MAX_BYTES / 1_000_000 + 1)),
        "larger than 250 MB",
    );
    let archive = create_zip([("a.csv", &b"a,b\n1,2\n"[..])]);
    assert_refused(read_file(set_declared_size(archive.clone(), MAX_BYTES as u32 + 1)), "larger than 250 MB");
    assert_refused(read_file(set_declared_size(archive, 4)), "damaged");
    assert_refused(
        read_file(set_declared_size(create_xlsx(|_, bytes| bytes), 200_000_000)),
        "larger than 1 GB",
    );
}

#[test]
fn tables_that_are_too_long_or_too_full() {
    assert_refused(read_file("1\n".repeat(MAX_ROWS + 1)), "10,000,000 rows");
    let row = format!("1{}\n", ",".repeat(MAX_COLUMNS - 1));
    assert_refused(read_file(row.repeat(MAX_CELLS / MAX_COLUMNS + 1)), "100,000,000 cells");
}

#[test]
fn links_that_are_too_long_too_full_or_too_deep() {
    assert_refused(Link::from_text(&format!("1.{}", "A".repeat(1_000_000))), "1,000,000 characters");
    assert_refused(Link::from_text(&encode_link(&vec![0; 8_000_001])), "limit of 8 MB");
    let nested = [&b"\x81\xa4work\x81\xaaexperiment\x81\xa1a"[..], &[0x91; 100_000], &[0]].concat();
    assert_refused(Link::from_text(&encode_link(&nested)), "damaged");
    assert_refused(ExperimentJson::parse(&"[".repeat(100_000)), "not valid JSON");
}

/// A table of `y` and `columns - 1` more numeric columns.
fn create_numeric_table(rows: u32, columns: usize) -> TestHarness {
    let column = |index| {
        let name = if index == 0 { "y".into() } else { format!("x{index}") };
        Column::new(name, Values::Number((0..rows).map(|row| f64::from(row % (97 + index as u32))).collect()))
    };
    let mut harness = read_file("y\n1\n").unwrap();
    harness.executor.load_table(0, Table { columns: (0..columns).map(column).collect() }.into());
    harness
}

fn create_table_experiment(sections: Value) -> ExperimentJson {
    let mut root = json!({"data": {"source": "a.csv"}, "target": {"column": "y"}});
    root.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    ExperimentJson(root)
}

fn create_series_experiment(mut sections: Value) -> ExperimentJson {
    sections["data"] = json!({"source": "a.csv", "time": "(row number)"});
    create_table_experiment(sections)
}

fn create_lasso(candidates: usize) -> Value {
    json!({"model": "linear", "penalty": {"range": [0, 1]}, "search": {"kind": "random", "size": candidates}})
}

#[test]
fn experiments_that_list_too_much() {
    let harness = create_numeric_table(2000, 30);
    let grids = (0..11).map(|index| {
        let mut model = create_lasso(5000);
        model["name"] = index.to_string().into();
        model
    });
    let cases = [
        (json!({"models": vec![json!({"model": "mean"}); 201]}), "Use at most 200 models"),
        (json!({"models": [create_lasso(5001)]}), "at most 5000"),
        (json!({"models": grids.collect_vec()}), "limit of 50,000 candidates"),
        (json!({"models": [{"model": "mlp", "hidden_units": vec![2; 33]}]}), "Use at most 32 layers"),
        (json!({"models": [{"model": "lstm", "units": 4097}]}), "at most 4096"),
        (json!({"target": {"column": "y", "horizon": (1..=61).collect_vec()}}), "Choose at most 60 horizons"),
        (
            json!({"features": [{"kind": "lag", "lags": (1..=900).collect_vec()}]}),
            "The limit is 25,000 features",
        ),
        (json!({"features": [{"kind": "rolling", "windows": [100_001]}]}), "at most 100000"),
    ];
    for (parts, expected) in cases {
        assert_refused(harness.plan_experiment(&create_series_experiment(parts)), expected);
    }
}

#[test]
fn too_many_classes_or_levels() {
    let file = format!("y,name\n{}", (0..1500).map(|row| format!("{},n{row}\n", row % 51)).join(""));
    let harness = read_file(file).unwrap();
    let classes = create_table_experiment(json!({"target": {"column": "y", "as": "classes"}}));
    assert_refused(harness.plan_experiment(&classes), "the limit is 50 classes");
    assert_refused(
        harness.run_experiment(&harness.plan_experiment(&create_table_experiment(json!({}))).unwrap()),
        "the limit for dummy variables is 1,000",
    );
}

#[test]
fn too_many_windows_or_values() {
    let harness = create_numeric_table(600_000, 1);
    let study = |parts| harness.plan_experiment(&create_series_experiment(parts));
    assert_refused(
        study(json!({"split": {"test": 0.5, "refit": "expanding"}})),
        "split.every: This makes 300,000 windows",
    );
    assert_refused(study(json!({"resampling": {"kind": "rolling"}})), "the limit is 200,000");
    let few = study(json!({"resampling": {"kind": "rolling", "last": 5}})).unwrap();
    assert_eq!((few.folds.resamples.len(), few.folds.possible_resamples), (5, 240_000));
    assert_refused(
        study(json!({"features": [{"kind": "fourier", "period": 500, "order": 100}]})),
        "60,000,000 values",
    );
}

#[test]
fn a_run_that_would_not_fit_in_memory_is_refused_before_it_starts() {
    const BROWSER_MEMORY_BYTES: f64 = 3.5e9;
    let harness = create_numeric_table(300_000, 61);
    let tuned = |candidates| {
        create_table_experiment(
            json!({"models": [create_lasso(candidates)], "resampling": {"kind": "vfold"}}),
        )
    };
    assert_eq!(harness.plan_experiment(&tuned(200)).unwrap().check_memory(BROWSER_MEMORY_BYTES), Ok(()));
    assert_refused(
        harness.plan_experiment(&tuned(2000)).unwrap().check_memory(BROWSER_MEMORY_BYTES),
        "Use fewer candidates",
    );
    assert_refused(harness.plan_experiment(&tuned(5000)), "The predictions would not fit in memory");
    let long_order = create_series_experiment(json!({"models": [{"model": "ar", "order": 400}]}));
    assert_refused(
        create_numeric_table(300_000, 1)
            .plan_experiment(&long_order)
            .unwrap()
            .check_memory(BROWSER_MEMORY_BYTES),
        "Fitting 400 lags",
    );
    let overlapping = create_series_experiment(json!({"resampling": {"kind": "rolling", "assess": 50_000}}));
    assert_refused(
        create_numeric_table(300_000, 1).plan_experiment(&overlapping),
        "The predictions would not fit in memory",
    );
}
