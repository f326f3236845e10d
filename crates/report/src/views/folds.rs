//! Each resample's score, and the models' paired differences.

use holdout_spec::ModelResults;
use holdout_stats::{Moments, compute_student_cdf, compute_student_quantile};
use itertools::Itertools;
use plotly::common::{Line, Mode};

use super::ViewContext;
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::{Format, MISSING_TEXT, build_metric_formatter, format_probability};
use crate::result_summary::SIGNIFICANCE_LEVEL;
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub fn supports_model(model: &ModelResults) -> bool {
    model.folds.values().any(|scores| scores.len() > 1)
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let (results, metric) = (context.results, context.results.metrics[0]);
    let models = results
        .models
        .iter()
        .filter_map(|(name, model)| Some((name.as_str(), model.folds.get(&metric)?)))
        .collect_vec();
    let Some(&(focus, focus_scores)) = models.iter().find(|(name, _)| Some(*name) == context.focus) else {
        return vec![Card::empty("No model has been scored on several folds.")];
    };
    let mut builder = FigureBuilder::new(context.theme, "Resample", &metric.label());
    let (drawn, note) = context.select_top_models(super::MAX_LINES);
    for &(name, scores) in
        models.iter().filter(|entry| entry.0 == focus || drawn.iter().any(|drawn| drawn.0 == entry.0))
    {
        let line = build_scatter_trace((1..=scores.len()).collect(), scores.clone()).mode(Mode::LinesMarkers);
        builder.add_trace(
            line.line(Line::new().color(context.get_colour(name)).width(1.2)).name(escape_label(name)),
        );
    }
    builder.x = builder.x.dtick(focus_scores.len().div_ceil(12) as f64);

    let paired = |&(name, scores): &(&str, &Vec<Option<f64>>)| {
        let differences = Moments::from_values(
            &focus_scores.iter().zip(scores).filter_map(|(a, b)| Some((*a)? - (*b)?)).collect_vec(),
        );
        // Resamples share training rows. The second term is the Nadeau and Bengio (2003) correction for that.
        let error = differences.compute_std_dev()
            * (1.0 / differences.count as f64 + results.evaluation.assessment_ratio).sqrt();
        let (mean, degrees_of_freedom) = (differences.mean, differences.count.saturating_sub(1));
        let p_value = compute_student_cdf(-(mean / error).abs(), degrees_of_freedom).map(|tail| 2.0 * tail);
        let format = Format::from_values([mean.abs().max(error)], 3);
        let half_width = compute_student_quantile(0.975, degrees_of_freedom).map(|quantile| quantile * error);
        let interpretation = match p_value {
            None => "No test: the difference is constant".into(),
            Some(p) if p >= SIGNIFICANCE_LEVEL => "Not significant".into(),
            Some(_) => {
                format!("{} is significantly better", if metric.as_loss(mean) < 0.0 { focus } else { name })
            }
        };
        vec![
            context.build_name_cell(name),
            Cell::number(Some(mean), |value| format.format_value(value)),
            half_width.map_or(Cell::text(MISSING_TEXT), |half_width| {
                Cell::range(mean - half_width, mean + half_width, |value| format.format_value(value))
            }),
            Cell::number(p_value, format_probability),
            Cell::text(interpretation),
        ]
    };
    let headings = [Heading::text("Compared with")]
        .into_iter()
        .chain(["Mean difference", "95% confidence interval", "p (two-sided)"].map(Heading::number));
    let rows = models.iter().filter(|(name, _)| *name != focus).map(paired).collect_vec();
    let differences = DataTable { headings: headings.chain([Heading::text("Conclusion")]).collect(), rows };
    let caption = "The p-values are from Nadeau and Bengio's corrected paired t-test on the same folds, and are not adjusted. To compare two recipes, add a model twice and give one copy its own recipe.";

    let format_score = build_metric_formatter(
        metric,
        models.iter().flat_map(|(_, scores)| scores.iter().flatten().copied()),
    );
    let columns = models.iter().map(|(name, scores)| {
        (Heading::number(*name), scores.iter().map(|&score| Cell::number(score, &format_score)).collect())
    });
    let data_table = DataTable::from_columns(
        [(Heading::text("Resample"), (1..=focus_scores.len()).map(Cell::count).collect())]
            .into_iter()
            .chain(columns)
            .collect(),
    );
    vec![
        builder.into_card(
            CardId::FoldScores,
            "Validation score by fold",
            format!("Lines that rise and fall together indicate folds that are easy or hard for every model.{note}"),
        ).with_full_width(),
        Card::new(
            CardId::FoldDifferences,
            format!("{} of {focus} minus that of each other model", metric.label()),
            caption,
            Content::Table(differences),
        )
        .with_full_width(),
        Card::new(CardId::FoldTable, "Scores of each fold", "", Content::Table(data_table)),
    ]
}
