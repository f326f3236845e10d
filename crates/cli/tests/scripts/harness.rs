//! Exports a study, runs its scripts, and compares what they print with Holdout's results.

use std::path::{Path, PathBuf};
use std::process::Command;

use holdout_export::Language;
use holdout_spec::{ExperimentJson, JsonPath, ModelKind, ModelResults, Results, Status};
use itertools::Itertools;

/// The largest difference from Holdout's predictions, as a fraction of the largest of them.
const PREDICTION_TOLERANCE: f64 = 1e-5;
/// The largest relative difference from Holdout's scores. The scripts print six digits.
const SCORE_TOLERANCE: f64 = 1e-4;

/// Models of the test studies that cannot equal Holdout's: one samples rows at random, and the likelihood of the other
/// has no maximum.
const APPROXIMATE_MODELS: [&str; 2] = ["Downsampled", "Separated classes"];

/// The variable that names each language's interpreter.
const INTERPRETER_VARIABLES: [(Language, &str); 2] =
    [(Language::R, "HOLDOUT_RSCRIPT"), (Language::Python, "HOLDOUT_PYTHON")];

enum Expectation {
    /// The script does not run the model.
    Absent,
    /// The script predicts every test row, but random numbers or ties make the predictions differ.
    Complete,
    /// The script gives Holdout's predictions and scores.
    Equal,
}

fn get_expectation(name: &str, model: &ModelResults, language: Language) -> Expectation {
    use ModelKind::*;
    match model.model {
        _ if model.status == Status::Failed => Expectation::Absent,
        Auto | SeasonalNaive | Theta | Ets | Arima | Stl | Intermittent => Expectation::Absent,
        Mlp | Lstm | Saint | Autoint | Garch | Chronos if language == Language::R => Expectation::Absent,
        Knn | Tree | Forest | Boost | Mlp | Lstm | Saint | Autoint | Garch | Chronos => Expectation::Complete,
        _ if APPROXIMATE_MODELS.contains(&name) => Expectation::Complete,
        Naive | Mean | Drift | Ar | Linear | Logistic | Lda | Qda | NaiveBayes | Supplied | Combination => {
            Expectation::Equal
        }
    }
}

/// A directory with the unpacked zip of a study.
pub struct ExportedStudy {
    directory: PathBuf,
}

impl ExportedStudy {
    pub fn new(name: &str, mut document: ExperimentJson) -> Self {
        document.set(&JsonPath::from_dotted("hide_test"), None);
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scripts").join(name);
        _ = std::fs::remove_dir_all(&directory);
        std::fs::create_dir_all(&directory).unwrap();
        std::fs::write(directory.join("study.json"), document.to_json()).unwrap();
        let study = Self { directory };
        study.run_program(env!("CARGO_BIN_EXE_holdout"), &["export", "study.json", "study.zip"]).unwrap();
        let zip = std::fs::File::open(study.directory.join("study.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(&study.directory).unwrap();
        study
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.directory.join(name)).unwrap()
    }

    /// Returns the standard output, or the standard error if the exit status is not 0.
    fn run_program(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new(program).args(arguments).current_dir(&self.directory).output().unwrap();
        let decode = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(decode(&output.stdout)) } else { Err(decode(&output.stderr)) }
    }

    fn compute_results(&self) -> Results {
        let json = self.run_program(env!("CARGO_BIN_EXE_holdout"), &["run", "study.json", "--json"]);
        serde_json::from_str(&json.unwrap()).unwrap()
    }
}

/// Lists the differences between `results` and the table of scores in a script's `output`.
fn list_mismatches(results: &Results, language: Language, output: &str) -> Vec<String> {
    let mut lines = output.lines().skip_while(|line| !line.trim_end().ends_with("from_holdout")).skip(1);
    let mut mismatches = Vec::new();
    for (name, model) in &results.models {
        let expectation = get_expectation(name, model, language);
        if matches!(expectation, Expectation::Absent) {
            continue;
        }
        // A line has the model's name, a score for each metric, and the difference of the predictions.
        let line = lines.next().unwrap_or_default();
        let mut values = line.split_whitespace().rev().map(|word| word.parse().unwrap_or(f64::NAN));
        let difference: f64 = values.next().unwrap_or(f64::NAN);
        if !difference.is_finite() {
            mismatches.push(format!("{name} does not predict every test row"));
        }
        if !matches!(expectation, Expectation::Equal) {
            continue;
        }
        // The predictions of a supplied forecast are exact, so its test statistics round as Holdout's do.
        let comparisons = results.comparisons.get(name).filter(|_| model.model == ModelKind::Supplied);
        for test in comparisons.into_iter().flatten().filter_map(|(_, comparison)| comparison.dm) {
            let expected = format!("{name:?}: statistic {:.3}, p-value {:.4}", test.statistic, test.p_value);
            if !output.contains(&expected) {
                mismatches.push(format!("the output lacks the Diebold-Mariano test {expected}"));
            }
        }
        let largest = model.predictions.iter().map(|value| value.abs()).fold(0.0, f64::max);
        if difference > PREDICTION_TOLERANCE * largest {
            mismatches.push(format!("{name}: the predictions differ by {difference}"));
        }
        for (metric, actual) in results.metrics.iter().rev().zip(values) {
            let is_equal = match model.test.get(metric) {
                Some(expected) => (actual - expected).abs() <= SCORE_TOLERANCE * expected.abs().max(1e-2),
                None => actual.is_nan(),
            };
            if !is_equal {
                let (metric, expected) = (metric.name(), model.test.get(metric));
                mismatches.push(format!("{name}: {metric} is {actual}, expected {expected:?}"));
            }
        }
    }
    mismatches
}

/// Runs the scripts of each named study, in each language whose interpreter variable is set.
pub fn assert_scripts_reproduce(studies: Vec<(String, ExperimentJson)>) {
    let interpreters = INTERPRETER_VARIABLES
        .into_iter()
        .filter_map(|(language, variable)| Some((language, std::env::var(variable).ok()?)))
        .collect_vec();
    assert!(!interpreters.is_empty(), "Neither HOLDOUT_RSCRIPT nor HOLDOUT_PYTHON is set.");
    let mut failures = Vec::new();
    for (name, document) in studies {
        let study = ExportedStudy::new(&name, document);
        let results = study.compute_results();
        for (language, interpreter) in &interpreters {
            let script = language.file_name();
            let mismatches = match study.run_program(interpreter, &[script]) {
                Ok(output) => {
                    println!("{name}, {script}\n{output}");
                    list_mismatches(&results, *language, &output)
                }
                Err(stderr) => vec![stderr],
            };
            failures.extend(mismatches.iter().map(|mismatch| format!("{name}, {script}: {mismatch}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
