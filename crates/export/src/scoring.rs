//! Writes the metrics, and the calls that print the results.

use holdout_spec::Metric;
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde_json::json;

use crate::script_builder::ScriptBuilder;

pub fn format_metric_function(metric: Metric) -> String {
    format!("compute_{}", metric.name())
}

pub fn write_metrics(study: &ExperimentPlan, script: &mut ScriptBuilder) {
    let (experiment, language) = (&study.experiment, script.language);
    script.write_heading("Metrics");
    if experiment.metrics.contains(&Metric::Mase) {
        script.write_assignment("naive_error", format!("compute_naive_error({})", find_mase_season(study)));
    }
    script.write_line("# The first metric selects among a model's candidates.");
    let scorers =
        experiment.metrics.iter().map(|&metric| (metric.name().into(), format_metric_function(metric)));
    script.write_assignment("scorers", language.format_record(scorers));
    script.assign_literal("smaller_is_better", experiment.metrics[0].is_error().into());
    let is_pooled = experiment.resampling.as_ref().is_some_and(|resampling| resampling.is_pooled());
    script.assign_literal("is_pooled", is_pooled.into());
    script.assign_literal(
        "model_names",
        json!(experiment.models.iter().map(|model| &model.name).collect_vec()),
    );
    script.assign_literal("majority_baselines", json!([]));
    script.write_assignment("predictions", language.format_record([]));
}

/// The shortest seasonal period, if the series up to the first test origin is longer than it, or else 1.
fn find_mase_season(study: &ExperimentPlan) -> usize {
    let metadata = &study.metadata;
    let first_origin = study.folds.test.first().map_or(0, |fold| metadata.periods[fold.assess.get_row(0)]);
    let season = metadata.seasons().and_then(|seasons| seasons.first().copied());
    season.filter(|&season| season <= first_origin).unwrap_or(1)
}

pub fn write_results(study: &ExperimentPlan, script: &mut ScriptBuilder) {
    let (compare, metadata, language) = (&study.experiment.compare, &study.metadata, script.language);
    script.write_heading("Results");
    if script.models.is_empty() {
        let message = language.quote_string(
            "This script cannot run any of the study's models. See the comment at the top of the script.",
        );
        return script.write_line(format!("{}({message})", language.select("message", "print")));
    }
    script.write_line("print_scores()");
    if metadata.is_tabular() || metadata.classes.is_some() {
        return;
    }
    // Supplied forecasts without a baseline are tested in all pairs.
    let tests_all_pairs = compare.baselines.is_empty() && study.dataset.supplied.tests_all;
    let baselines = if tests_all_pairs { &script.models } else { &compare.baselines };
    for baseline in baselines.iter().filter(|name| script.models.contains(name)).cloned().collect_vec() {
        let named = [
            ("horizon", json!(metadata.horizon)),
            ("loss", json!(compare.loss)),
            ("alternative", json!(compare.alternative)),
        ];
        let arguments =
            [language.quote_string(&baseline)].into_iter().chain(language.format_named_arguments(named));
        script.write_line(language.format_call("print_diebold_mariano", arguments));
    }
}
