use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Alternative, EvaluationInfo, Metric, ModelResults, Results, Status};
use itertools::Itertools;

use crate::numbers::{format_metric_name, format_p_value};
use crate::views::tuning::supports_model as supports_tuning;

pub(crate) const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// A one-sentence result, with details on its uncertainty.
#[derive(Clone, Debug, PartialEq)]
pub struct ResultSummary {
    pub headline: String,
    pub detail: String,
}

/// Returns the models that are tied for the best score.
pub fn find_best_models(results: &Results) -> Vec<&str> {
    // Scores are rounded because summation order can change the last digits of equal scores.
    let rounded = |model| results.get_score(model, results.metrics[0]).map(holdout_spec::round_float_noise);
    let ranked = results.rank_models();
    ranked.iter().take_while(|entry| rounded(entry.1) == rounded(ranked[0].1)).map(|entry| entry.0).collect()
}

/// Summarises a run that is no longer in progress, and may have been stopped before it was complete.
pub fn summarise_ended_run(results: &Results) -> ResultSummary {
    let summary = summarise_results(results);
    if results.is_complete() {
        return summary;
    }
    let is_unfinished = |model: &ModelResults| matches!(model.status, Status::Resampling | Status::Testing);
    let names = results.models.iter().filter(|(_, model)| is_unfinished(model)).map(|(name, _)| name);
    ResultSummary {
        headline: format!("The run was stopped before {} finished", format_list(names)),
        ..summary
    }
}

/// Names no leader, because the models that finish first are the simplest.
fn summarise_incomplete_run(results: &Results) -> ResultSummary {
    let headline = match results.rank_models().len() {
        0 => "No model has finished".into(),
        finished_count => {
            let verb = if finished_count == 1 { "has" } else { "have" };
            format!("{finished_count} of {} {verb} finished", pluralize(results.models.len(), "model"))
        }
    };
    let searching_models = results
        .models
        .iter()
        .filter(|(_, model)| model.status == Status::Resampling && supports_tuning(model));
    let detail = match format_list(searching_models.map(|(name, _)| name)) {
        names if names.is_empty() => names,
        names => format!("The Tuning tab shows the best candidates so far for {names}."),
    };
    ResultSummary { headline, detail }
}

pub fn summarise_results(results: &Results) -> ResultSummary {
    if !results.is_complete() {
        return summarise_incomplete_run(results);
    }
    let ranked = results.rank_models();
    let Some(&(best, scores)) = ranked.first() else {
        return ResultSummary {
            headline: "No model could be fitted".into(),
            detail: "The Notes tab gives the reasons.".into(),
        };
    };
    let unit = results.target.frequency.unit();
    let period = if results.rows.test == 1 { unit.into() } else { pluralize(results.rows.test, unit) };
    let metric = results.metrics[0];
    let period = match results.evaluation {
        EvaluationInfo { hides_test: true, .. } if results.rows.resamples == 1 => "validation set".into(),
        EvaluationInfo { hides_test: true, .. } => pluralize(results.rows.resamples, "resample"),
        EvaluationInfo { is_table: true, .. } => pluralize(results.rows.test, "test row"),
        EvaluationInfo { is_post_hoc: true, .. } => {
            format!("period {}", crate::views::period::format_date_range(results))
        }
        _ if results.rows.train == 0 => period,
        _ => format!("last {period}"),
    };
    let predicate = format!(
        "the {} {}",
        if metric.is_error() { "lowest" } else { "highest" },
        format_metric_name(metric)
    );
    let leaders = find_best_models(results);
    let mut headline = match ranked.len() {
        1 => format!("{best} was tested on the {period}"),
        _ if results.get_score(scores, metric).is_none() => {
            format!("{} is not defined on the {period}", metric.label())
        }
        _ if leaders.len() > 1 => {
            format!("{} are tied for {predicate} on the {period}", format_list(&leaders))
        }
        _ => format!("{best} has {predicate} on the {period}"),
    };

    let mut sentences = describe_baseline_tests(results, best);
    sentences.extend(describe_confidence_set(results, best));
    sentences.extend(results.evaluation.is_post_hoc.then(|| {
        "This period was chosen after seeing the results. Any model leads in some period, so these p-values overstate the evidence.".into()
    }));
    let ahead = pluralize(results.target.horizon, unit);
    if !results.horizons.is_empty() {
        headline += &format!(", {ahead} ahead");
    } else if find_best_over_all_steps(results).is_some() {
        headline += &format!(", exactly {ahead} ahead");
    }
    if leaders.len() == 1 && ranked.len() > 1 {
        headline += &format_significance_clause(results, best);
    }
    match results.chosen.as_deref().filter(|_| ranked.len() > 1 && !results.evaluation.hides_test) {
        Some(chosen) if leaders.contains(&chosen) => {
            sentences.push(format!("{chosen} also has the best validation score."))
        }
        Some(chosen) => {
            let rank = 1 + ranked.iter().position(|(name, _)| *name == chosen).unwrap_or(0);
            sentences.push(format!(
                "{chosen} has the best validation score, and ranks {} on the test set.",
                format_ordinal(rank)
            ));
        }
        None => {}
    }
    sentences.extend(
        results
            .target
            .classes
            .iter()
            .filter(|classes| classes.names.len() == 2)
            .map(|classes| format!("Positive class: \"{}\".", classes.event_name())),
    );
    sentences.extend(
        results.evaluation.hides_test.then(|| "The test set stays hidden until the final fit.".into()),
    );
    sentences.extend(list_caveats(results));
    ResultSummary { headline, detail: sentences.join(" ") }
}

/// Lists the sentences without which the headline could mislead. They are also part of [`ResultSummary::detail`].
pub fn list_caveats(results: &Results) -> Vec<String> {
    let overall_leader = find_best_over_all_steps(results)
        .filter(|leader| results.horizons.is_empty() && !find_best_models(results).contains(leader));
    let horizon = pluralize(results.target.horizon, results.target.frequency.unit());
    let caveats = [
        overall_leader
            .map(|leader| format!("Over all horizons up to {horizon}, {leader} has the lowest MAE.")),
        results
            .evaluation
            .leaks
            .then(|| "The folds are random, so future data leaks into the validation scores.".into()),
        (!results.target.purged).then(|| "Purging is off, so future data leaks into these scores.".into()),
        crate::pretrained::describe_pretraining_overlap(results),
    ];
    caveats.into_iter().flatten().collect()
}

/// Returns the model with the lowest MAE over all steps. A single horizon can mislead: at exactly one seasonal
/// period, ignoring seasonality costs nothing.
fn find_best_over_all_steps(results: &Results) -> Option<&str> {
    let records = results
        .models
        .iter()
        .filter_map(|(name, model)| Some((name.as_str(), model.backtest.as_ref()?.overall)));
    let is_informative = results.target.horizon > 1 && results.is_complete() && records.clone().count() > 1;
    records.min_by(|a, b| a.1.mae.total_cmp(&b.1.mae)).filter(|_| is_informative).map(|(name, _)| name)
}

/// Whether the tests can support a claim that the leading model is better.
fn can_show_improvement(results: &Results) -> bool {
    // The tests compare errors, and a one-sided test for being worse gives no evidence of being better.
    results.compare.alternative != Alternative::Greater
        && (results.metrics[0].is_error() || results.metrics[0] == Metric::R2)
}

/// Returns the end of the headline: whether `best` beats the baselines by the Holm-adjusted p-values.
fn format_significance_clause(results: &Results, best: &str) -> String {
    if results.is_baseline(best) {
        let has_other_models = results.rank_models().iter().any(|(name, _)| !results.is_baseline(name));
        return if has_other_models { ", although it is a baseline" } else { "" }.into();
    }
    let comparisons = results.comparisons.get(best).filter(|_| can_show_improvement(results));
    let tests =
        comparisons.into_iter().flatten().filter_map(|(name, comparison)| Some((name, comparison.dm?)));
    let (beaten, unbeaten): (Vec<_>, Vec<_>) =
        tests.partition(|(_, test)| test.statistic < 0.0 && test.p_adjusted < results.compare.level);
    let baselines = match &[&beaten[..], &unbeaten[..]].concat()[..] {
        [] => return String::new(),
        [(name, _)] => name.to_string(),
        _ => "the baselines".into(),
    };
    match (beaten.is_empty(), unbeaten.is_empty()) {
        (true, _) => format!(", but does not significantly beat {baselines}"),
        (_, true) => format!(", and significantly beats {baselines}"),
        _ => format!(", but does not significantly beat {}", unbeaten.iter().map(|test| test.0).join(" or ")),
    }
}

fn describe_baseline_tests(results: &Results, best: &str) -> Vec<String> {
    let pairs = results
        .significance
        .as_ref()
        .map(|significance| &significance.pairs)
        .filter(|_| results.compare.baselines.is_empty());
    let against = pairs
        .unwrap_or(&results.comparisons)
        .get(best)
        .filter(|_| can_show_improvement(results))
        .into_iter()
        .flatten();
    let tests = against.filter_map(|(baseline, comparison)| {
        Some((baseline, comparison.dm.filter(|test| test.statistic < 0.0)?))
    });
    let (significant, insignificant): (Vec<_>, Vec<_>) =
        tests.partition(|(_, test)| test.p_adjusted < results.compare.level);
    let is_adjusted =
        significant.iter().chain(&insignificant).any(|(_, test)| test.p_adjusted > test.p_value);
    let format_tests = |tests: &[(&String, holdout_spec::TestResult)]| {
        let prefix = if is_adjusted { "Holm-adjusted " } else { "" };
        format_list(
            tests
                .iter()
                .map(|(baseline, test)| format!("{baseline} ({prefix}{})", format_p_value(test.p_adjusted))),
        )
    };
    let mut sentences = Vec::new();
    if !significant.is_empty() {
        sentences.push(format!("It beats {}.", format_tests(&significant)));
    }
    if !insignificant.is_empty() {
        sentences.push(format!("Its lead over {} is not significant.", format_tests(&insignificant)));
    }
    sentences
}

/// Describes the model confidence set. Returns `None` with two models or without baselines, where the pairwise
/// tests suffice.
fn describe_confidence_set(results: &Results, best: &str) -> Option<String> {
    let set = results.significance.as_ref()?.best_set.as_ref().filter(|set| set.p_values.len() > 2)?;
    let others = set.models.iter().filter(|name| *name != best).collect_vec();
    let is_informative = results.metrics[0].is_error() && !results.compare.baselines.is_empty();
    (is_informative && others.len() < set.models.len()).then(|| match &others[..] {
        [] => "It is the only model in the model confidence set.".into(),
        _ if set.models.len() == set.p_values.len() => {
            "The model confidence set contains every model.".into()
        }
        others => format!("The model confidence set also contains {}.", format_list(others)),
    })
}

fn format_ordinal(rank: usize) -> String {
    let suffix = match (rank % 10, rank % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{rank}{suffix}")
}
