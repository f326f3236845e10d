//! The scores of every run of a study.

use holdout_spec::{Metric, ModelResults, Results};
use itertools::Itertools;

use crate::numbers::build_metric_formatter;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

type ScoreGetter<'a> = &'a dyn Fn(&ModelResults) -> Option<f64>;

/// Builds a card of test scores and one of validation scores, each for the named `runs` that have any. The first of
/// `runs` is the latest, and decides the metric.
pub fn build_run_history_cards(runs: &[(String, &Results)]) -> Vec<Card> {
    let Some(&(_, latest)) = runs.first() else { return vec![Card::empty("No run has finished yet.")] };
    let metric = latest.metrics[0];
    let build_card = |set_name: &str, caption: &str, get_score: ScoreGetter| {
        let has_score = |(_, results): &&(String, &Results)| {
            results.models.values().any(|model| get_score(model).is_some())
        };
        let scored_runs = runs.iter().filter(has_score).collect_vec();
        let title = format!("{set_name} {} of every run", crate::numbers::format_metric_name(metric));
        (!scored_runs.is_empty()).then(|| {
            Card::new(
                CardId::RunHistory,
                title,
                caption,
                Content::Table(build_score_table(&scored_runs, metric, get_score)),
            )
            .with_full_width()
        })
    };
    let test_card = build_card(
        "Test",
        "Choosing between runs by their test scores makes the chosen score optimistic.",
        &|model| model.test.get(&metric).copied(),
    );
    let validation_card = build_card(
        "Validation",
        "Choose between runs by these scores, as long as the runs have the same resamples.",
        &|model| Some(model.resampled.get(&metric)?.mean),
    );
    let mut cards = test_card.into_iter().chain(validation_card).collect_vec();
    if latest.evaluation.hides_test {
        cards.reverse();
    }
    cards
}

/// Builds a table with one row for each of `runs`, which is not empty, and one column for each model.
fn build_score_table(runs: &[&(String, &Results)], metric: Metric, get_score: ScoreGetter) -> DataTable {
    let models = runs.iter().flat_map(|(_, results)| results.models.keys()).unique().collect_vec();
    let build_row = |(name, results): &&(String, &Results)| {
        let scores = models.iter().map(|model| get_score(results.models.get(*model)?)).collect_vec();
        let format_score = build_metric_formatter(metric, scores.iter().flatten().copied());
        let best =
            scores.iter().flatten().copied().min_by(|&a, &b| metric.as_loss(a).total_cmp(&metric.as_loss(b)));
        let cells = scores
            .iter()
            .map(|&score| Cell::number(score, &format_score).with_emphasis(score.is_some() && score == best));
        let annotation = describe_incomparability(results, runs[0].1).into();
        [Cell { annotation, ..Cell::text(name) }].into_iter().chain(cells).collect()
    };
    let headings =
        [Heading::text("Run")].into_iter().chain(models.iter().map(|model| Heading::number(*model)));
    DataTable { headings: headings.collect(), rows: runs.iter().map(build_row).collect() }
}

/// Returns why the scores of `results` cannot be compared with those of `latest`, or an empty string.
fn describe_incomparability(results: &Results, latest: &Results) -> &'static str {
    let is_hidden = results.evaluation.hides_test || latest.evaluation.hides_test;
    if results.target != latest.target {
        "different target"
    } else if results.rows.test != latest.rows.test
        || (!is_hidden && results.test.actual != latest.test.actual)
    {
        "different test set"
    } else {
        ""
    }
}
