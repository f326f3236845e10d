//! The views, the run history and the report of a classification.

use holdout_evaluation::rescore_test_set;
use holdout_report::export::{Report, ReportExplanation, export_predictions, format_delimited};
use holdout_report::{Card, Theme, View, ViewContext, ViewId, ViewOptions, build_run_history_cards};
use holdout_spec::{ExperimentJson, Metric, Partition, Results};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{create_experiment, format_csv, generate_rows};
use crate::common::FinishedRun;

fn run_classification(mut sections: Value) -> (ExperimentJson, FinishedRun) {
    sections["models"] = json!([{"name": "Majority", "model": "mean"}, {"name": "it", "model": "logistic"}]);
    sections["metrics"] = json!(["accuracy"]);
    sections["resampling"] = json!({"kind": "vfold", "v": 5, "repeats": 3});
    let document = create_experiment("two", &["a", "b"], sections);
    let finished_run = FinishedRun::new(&format_csv(&generate_rows(90)), &document);
    (document, finished_run)
}

fn create_context<'a>(results: &'a Results, model: &'a str, options: ViewOptions) -> ViewContext<'a> {
    ViewContext { focus: Some(model), options, ..ViewContext::new(results, Theme::LIGHT) }
}

fn build_confusion_cards(context: &ViewContext) -> Vec<Card> {
    (View::from_id(ViewId::Confusion).build_cards)(context)
}

#[test]
fn a_new_threshold_gives_the_accuracy_of_a_rerun_in_the_matrix_the_download_and_the_scores() {
    let results = run_classification(json!({})).1.results;
    for threshold in [0.1, 0.9] {
        let (rerun, mut rescored) =
            (run_classification(json!({"threshold": threshold})).1.results, results.clone());
        rescore_test_set(&mut rescored, threshold);
        for model in ["Majority", "it"] {
            let expected = rerun.models[model].test[&Metric::Accuracy];
            let options = ViewOptions {
                partition: Some(Partition::Test),
                threshold: Some(threshold),
                ..Default::default()
            };
            let context = create_context(&results, model, options);
            assert_eq!(
                build_confusion_cards(&context)[2].to_table().rows[0][1].value,
                Some(expected),
                "{model}"
            );
            let csv = format_delimited(&export_predictions(&context, &[]).unwrap(), b',');
            let correct_count =
                csv.lines().filter(|line| line.split(',').skip(1).take(2).all_equal()).count();
            assert_eq!(correct_count as f64 / 40.0, expected, "{model}");
            assert_eq!(rescored.models[model].test, rerun.models[model].test);
        }
    }
}

#[test]
fn repeated_resamples_say_that_they_count_a_row_several_times() {
    let results = run_classification(json!({})).1.results;
    let cards = build_confusion_cards(&create_context(&results, "it", ViewOptions::default()));
    assert!(
        cards[0]
            .caption
            .starts_with("it on 150 predictions of 50 validation rows (a row counts once for each resample")
    );
}

#[test]
fn the_run_history_has_validation_scores_while_the_test_set_is_hidden() {
    let [hidden, visible] =
        [true, false].map(|is_hidden| run_classification(json!({"hide_test": is_hidden})).1.results);
    let cards = build_run_history_cards(&[("Run 1".into(), &hidden)]);
    assert_eq!(cards.iter().map(|card| &card.title).collect_vec(), ["Validation accuracy of every run"]);
    assert_eq!(
        cards[0].to_table().rows[0][2].value,
        Some(hidden.models["it"].resampled[&Metric::Accuracy].mean)
    );
    let cards = build_run_history_cards(&[("Run 2".into(), &visible), ("Run 1".into(), &hidden)]);
    assert_eq!(cards.iter().map(|card| card.to_table().rows.len()).collect_vec(), [1, 2]);
}

#[test]
fn the_report_has_the_explanations_and_the_confusion_matrix_of_the_test_set_unless_that_is_hidden() {
    for is_hidden in [false, true] {
        let (document, run) = run_classification(json!({"hide_test": is_hidden}));
        let explanations = Report::list_explanation_queries(&run.results)
            .into_iter()
            .map(|(view, model, query)| ReportExplanation {
                view,
                model,
                response: Ok(run.explain(query).unwrap().into()),
            })
            .collect_vec();
        let html = Report::new(&document, &run.study, &run.results, &explanations).render_html(&[]);
        for title in [
            "Importance: it",
            "Partial dependence: it",
            "Shapley values: it",
            "Confusion matrix: it, on the validation sets",
        ] {
            assert!(html.contains(&format!("<h2>{title}</h2>")), "{title}");
        }
        assert_eq!(html.contains("it on 40 test rows."), !is_hidden);
    }
}

#[test]
fn only_views_with_content_are_offered() {
    let results = run_classification(json!({})).1.results;
    let is_offered = |id| View::from_id(id).is_offered(&results);
    assert!(
        [ViewId::Overview, ViewId::Confusion, ViewId::Tests, ViewId::Training].into_iter().all(is_offered)
    );
    assert!(![ViewId::Forecasts, ViewId::Tuning, ViewId::Trees, ViewId::Search].into_iter().any(is_offered));
}
