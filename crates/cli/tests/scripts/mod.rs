//! The exported scripts, run by R and Python themselves. `cargo xtask scripts` provides both.
//!
//! customers.csv and sales.csv are synthetic. They have missing values, levels and classes that only test rows have,
//! constant and collinear columns, and names that are no identifiers.

mod harness;

use std::path::Path;

use holdout_examples::LESSONS;
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_storage::Lesson;
use itertools::Itertools;

use self::harness::{ExportedStudy, assert_scripts_reproduce};

/// Reads the studies in a subdirectory, or the one that `HOLDOUT_STUDY` names.
fn read_studies(subdirectory: &str) -> Vec<(String, ExperimentJson)> {
    // Cargo runs tests in the package's directory.
    let directory = Path::new("tests/scripts").join(subdirectory).canonicalize().unwrap();
    let selected = std::env::var("HOLDOUT_STUDY").ok();
    let read_study = |path: std::path::PathBuf| {
        let mut document = ExperimentJson(serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap());
        let source = &mut document.0["data"]["source"];
        if let Some(relative) = source.as_str().filter(|source| !source.starts_with("example:")) {
            *source = directory.join(relative).to_str().into();
        }
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), document)
    };
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted();
    paths
        .map(read_study)
        .filter(|(name, _)| selected.as_ref().is_none_or(|selected| selected == name))
        .collect()
}

fn list_model_kinds(document: &ExperimentJson) -> Vec<&str> {
    let models = document.get_items(&JsonPath::from_dotted("models"));
    models.iter().filter_map(|model| model["model"].as_str()).unique().collect()
}

/// Steps of a lesson that hold all its kinds of model between them, except those that need downloaded weights.
fn select_covering_steps(lesson: &Lesson) -> Vec<ExperimentJson> {
    let mut steps: Vec<_> = (0..lesson.steps.len()).map(|step| lesson.build_step_document(step)).collect();
    steps.retain(|document| !list_model_kinds(document).contains(&"chronos"));
    steps.sort_by_key(|document| std::cmp::Reverse(list_model_kinds(document).len()));
    let mut seen = std::collections::BTreeSet::new();
    steps.retain(|document| {
        list_model_kinds(document).into_iter().filter(|kind| seen.insert(kind.to_string())).count() > 0
    });
    steps
}

#[test]
fn the_zip_lists_package_versions_and_leaves_out_no_model_of_the_small_studies() {
    for (name, document) in read_studies("small") {
        let study = ExportedStudy::new(&format!("contents-{name}"), document);
        assert!(study.read_file("requirements.txt").contains("\nscikit-learn>="));
        assert!(study.read_file("install.R").contains("versions[\"parsnip\"] <- "));
        for script in ["study.R", "study.py"] {
            assert!(!study.read_file(script).contains("is left out"), "{name}: {script}");
        }
    }
}

#[test]
#[ignore = "needs R and Python"]
fn small_studies_match_holdout() {
    assert_scripts_reproduce(read_studies("small"));
}

#[test]
#[ignore = "needs R and Python"]
fn edge_cases_match_holdout() {
    assert_scripts_reproduce(read_studies("edge-cases"));
}

#[test]
#[ignore = "needs R and Python"]
fn lessons_match_holdout() {
    let selected = std::env::var("HOLDOUT_LESSON").ok();
    let lessons = LESSONS.iter().filter(|lesson| selected.as_ref().is_none_or(|name| name == lesson.name));
    let studies = lessons.flat_map(|bundled| {
        let steps = select_covering_steps(&Lesson::parse(bundled.json).unwrap());
        (1..).zip(steps).map(|(number, document)| (format!("{}-{number}", bundled.name), document))
    });
    assert_scripts_reproduce(studies.collect());
}
