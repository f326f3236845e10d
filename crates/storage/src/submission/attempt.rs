use holdout_spec::text::pluralize;
use holdout_spec::{ExperimentJson, Metric, Results};
use serde::{Deserialize, Serialize};

use super::Submission;

/// A complete run of a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// A hash of the experiment that the step started from.
    pub start: u64,
    pub experiment: ExperimentJson,
    /// The hash of the data file, unless it is an example.
    pub file: Option<u64>,
    /// Says that the file that was read as the lesson's data is not, or may not be, its author's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_note: Option<String>,
    /// How the experiment differs from the lesson's, in words.
    pub settings: Vec<String>,
    pub scores: Vec<Score>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub model: String,
    pub metric: Metric,
    pub value: f64,
}

impl Score {
    /// Ordered by metric, then by model.
    pub fn list_from_results(results: &Results) -> Vec<Self> {
        let score_models = |&metric: &Metric| {
            results.models.iter().filter_map(move |(name, model)| {
                Some(Self { model: name.clone(), metric, value: results.get_score(model, metric)? })
            })
        };
        results.metrics.iter().flat_map(score_models).collect()
    }
}

impl Attempt {
    pub fn source(&self) -> &str {
        self.experiment.get_text("data.source").unwrap_or_default()
    }

    /// Describes how the data and the settings differ from the lesson's.
    pub fn describe_settings(&self) -> String {
        let differences: Vec<&str> =
            self.data_note.iter().chain(&self.settings).map(String::as_str).collect();
        if differences.is_empty() { "As given".into() } else { differences.join("; ") }
    }

    /// Whether a rerun gave these scores, within a relative tolerance of 1e-4 for differences between devices.
    pub fn is_confirmed_by(&self, results: &Results) -> bool {
        let fresh = Score::list_from_results(results);
        let agree = |(a, b): (&Score, &Score)| {
            (&a.model, a.metric) == (&b.model, b.metric) && (a.value - b.value).abs() <= 1e-4 * b.value.abs()
        };
        fresh.len() == self.scores.len() && self.scores.iter().zip(&fresh).all(agree)
    }
}

impl Submission {
    /// Reruns the attempt of every step with `run_attempt`, and describes whether that reproduces its scores.
    ///
    /// `run_attempt` also receives the attempt's data, if the submission holds it.
    pub async fn verify_scores(
        &self,
        run_attempt: impl AsyncFn(&Attempt, Option<&[u8]>) -> Result<Results, String>,
    ) -> String {
        let (mut confirmed_count, mut sentences) = (0, Vec::new());
        for (index, step) in self.list_steps().enumerate() {
            let Some(attempt) = &step.attempt else { continue };
            let label = match index < self.steps.len() {
                true => format!("Step {}", index + 1),
                false => format!("\"{}\"", step.heading),
            };
            match run_attempt(attempt, self.find_file(attempt.file)).await {
                Ok(results) if attempt.is_confirmed_by(&results) => confirmed_count += 1,
                Ok(_) => sentences.push(format!("{label} gives other scores.")),
                Err(message) => sentences.push(format!("{label}: {message}")),
            }
        }
        if confirmed_count > 0 {
            sentences.push(format!("Same scores in {}.", pluralize(confirmed_count, "step")));
        }
        if sentences.is_empty() { "No step was run.".into() } else { sentences.join(" ") }
    }
}
