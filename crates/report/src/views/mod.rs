//! The named views of the results. Each is a list of cards.

pub(crate) mod backtest;
mod coefficients;
mod confusion;
pub(crate) mod decomposition;
pub(crate) mod drivers;
mod fit;
mod folds;
pub(crate) mod forecast;
mod forecasts;
pub(crate) mod future_forecast;
pub(crate) mod headline;
mod history;
mod learning;
pub(crate) mod overview;
pub(crate) mod period;
pub(crate) mod prediction_table;
pub(crate) mod predictions;
mod probabilities;
pub(crate) mod significance;
pub(crate) mod tabs;
mod training;
mod trees;
pub(crate) mod tuning;
pub(crate) mod volatility;

use holdout_spec::text::pluralize;
use holdout_spec::{ModelResults, Partition, Results, Status, Transform};
use holdout_table::{Table, Timestamp};

use crate::explain::{self, build_placeholder_cards};
use crate::figure::FigureBuilder;
use crate::traces::Stroke;
use crate::view_id::ViewId;
use crate::{Card, CardId, Cell, Content, Theme, get_model_colour};

/// The maximum number of non-baseline models in one line chart.
const MAX_LINES: usize = 8;

pub struct View {
    pub id: ViewId,
    pub label: &'static str,
    /// Whether the view applies to the given results.
    pub applies: fn(&Results) -> bool,
    /// For a single-model view, the predicate for the models that it can show.
    pub supports_model: Option<fn(&ModelResults) -> bool>,
    pub build_cards: fn(&ViewContext) -> Vec<Card>,
}

impl View {
    pub fn from_id(id: ViewId) -> &'static Self {
        &VIEWS[id as usize]
    }

    /// Returns the view whose [`ViewId::name`] is `name`.
    pub fn from_name(name: &str) -> Option<&'static Self> {
        VIEWS.iter().find(|view| view.id.name() == name)
    }

    /// Whether the view has content for `results`, and so is listed in the navigation.
    pub fn is_offered(&self, results: &Results) -> bool {
        let mut models = results.models.values();
        let has_content = match self.id {
            ViewId::Horizons => {
                !results.horizons.is_empty() || backtest::describe_backtest(results).is_some()
            }
            ViewId::Tests => results.evaluation.is_table || results.models.len() > 1,
            ViewId::Tuning => models.any(|model| !model.tuned.is_empty()),
            ViewId::Training => {
                models.any(|model| learning::supports_model(model) || !model.train.is_empty())
            }
            ViewId::Notes => !results.notes.is_empty() || !results.assumptions.is_empty(),
            _ => self.supports_model.is_none_or(|supports_model| models.any(supports_model)),
        };
        (self.applies)(results) && has_content
    }

    const fn new(
        id: ViewId,
        label: &'static str,
        applies: fn(&Results) -> bool,
        build_cards: fn(&ViewContext) -> Vec<Card>,
    ) -> Self {
        Self { id, label, applies, supports_model: None, build_cards }
    }

    const fn with_model_filter(self, supports_model: fn(&ModelResults) -> bool) -> Self {
        Self { supports_model: Some(supports_model), ..self }
    }
}

/// In the order of [`ViewId`].
pub static VIEWS: &[View] = &[
    View::new(ViewId::Overview, "Overview", |_| true, overview::build_cards),
    View::new(ViewId::Forecasts, "Test-set forecasts", is_forecast, forecasts::build_cards),
    View::new(ViewId::Outlook, "Future forecast", is_forecast, future_forecast::build_cards)
        .with_model_filter(future_forecast::supports_model),
    View::new(
        ViewId::Horizons,
        "By horizon",
        |results| is_forecast(results) || !results.horizons.is_empty(),
        build_horizon_cards,
    ),
    View::new(
        ViewId::Volatility,
        "Volatility",
        |results| results.models.values().any(volatility::supports_model),
        volatility::build_cards,
    )
    .with_model_filter(volatility::supports_model),
    View::new(ViewId::Confusion, "Confusion matrix", has_classes, confusion::build_cards)
        .with_model_filter(is_done),
    View::new(ViewId::Probabilities, "Probabilities", has_classes, probabilities::build_cards)
        .with_model_filter(is_done),
    View::new(
        ViewId::Predictions,
        "Predictions and residuals",
        |results| results.evaluation.is_table && !has_classes(results),
        predictions::build_cards,
    )
    .with_model_filter(is_done),
    View::new(ViewId::Fit, "Fitted values", |results| results.evaluation.is_table, fit::build_cards)
        .with_model_filter(|model| !model.grid_predictions.is_empty()),
    View::new(
        ViewId::Folds,
        "Scores by fold",
        |results| results.models.values().any(folds::supports_model),
        folds::build_cards,
    )
    .with_model_filter(folds::supports_model),
    View::new(
        ViewId::Tests,
        "Significance tests",
        |results| !results.evaluation.hides_test,
        significance::build_cards,
    ),
    View::new(ViewId::Tuning, "Tuning results", |_| true, tuning::build_cards)
        .with_model_filter(tuning::supports_model),
    View::new(
        ViewId::Search,
        "Search history",
        |results| results.models.values().any(tuning::has_search_history),
        tuning::build_search_history_cards,
    )
    .with_model_filter(tuning::has_search_history),
    View::new(ViewId::Training, "Training", |_| true, training::build_cards)
        .with_model_filter(learning::supports_model),
    View::new(
        ViewId::Trees,
        "Trees",
        |results| results.models.values().any(trees::supports_model),
        trees::build_cards,
    )
    .with_model_filter(trees::supports_model),
    View::new(ViewId::Coefficients, "Coefficients", |_| true, coefficients::build_cards)
        .with_model_filter(coefficients::supports_model),
    View::new(ViewId::Importance, "Importance", |_| true, build_placeholder_cards)
        .with_model_filter(explain::supports_model),
    View::new(ViewId::Dependence, "Partial dependence", |_| true, build_placeholder_cards)
        .with_model_filter(explain::supports_model),
    View::new(ViewId::Shapley, "Shapley values", |_| true, build_placeholder_cards)
        .with_model_filter(explain::supports_model),
    View::new(ViewId::Selection, "Lasso selection", explain::has_refits, build_placeholder_cards)
        .with_model_filter(explain::is_lasso),
    View::new(ViewId::Predict, "New rows", |results| results.evaluation.is_table, build_placeholder_cards)
        .with_model_filter(is_done),
    View::new(ViewId::Notes, "Notes", |_| true, build_note_cards),
];

fn build_horizon_cards(context: &ViewContext) -> Vec<Card> {
    let model = context.results.future_forecast.as_ref().map(|future| future.model.as_str());
    let theme = context.create_model_theme(model);
    move_first_chart_to_front(backtest::build_cards(&ViewContext { theme, ..*context }))
}

fn move_first_chart_to_front(mut cards: Vec<Card>) -> Vec<Card> {
    let is_chart = |card: &Card| matches!(card.content, Content::Figure(_) | Content::Tree(_));
    if let Some(index) = cards.iter().position(is_chart) {
        cards[..=index].rotate_right(1);
    }
    cards
}

fn has_classes(results: &Results) -> bool {
    results.target.classes.is_some()
}

/// Whether the results are of a numeric time series.
fn is_forecast(results: &Results) -> bool {
    !results.evaluation.is_table && !has_classes(results)
}

fn is_done(model: &ModelResults) -> bool {
    model.status == Status::Done
}

/// The user's display options for single-model views. None of them requires a refit.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ViewOptions {
    pub partition: Option<Partition>,
    #[serde(skip)]
    pub threshold: Option<f64>,
    /// A second threshold, shown for comparison with `threshold`.
    pub pinned_threshold: Option<f64>,
    pub tuning: tuning::TuningViewOptions,
    pub shows_percentages: bool,
    /// An index into a boosted model's steps.
    pub round: Option<usize>,
    /// The selected matrix cell: (actual, predicted) class indices, or two model indices.
    pub cell: Option<(usize, usize)>,
    pub is_standardized: bool,
}

impl ViewOptions {
    /// Uses `threshold`, unless these options have one.
    pub fn with_default_threshold(self, threshold: Option<f64>) -> Self {
        Self { threshold: self.threshold.or(threshold), ..self }
    }

    /// Returns the indices of the models that have pairwise tests, best first.
    pub fn list_paired_models(results: &Results) -> Vec<usize> {
        let names = results.significance.iter().flat_map(|significance| significance.pairs.keys());
        names.filter_map(|name| results.models.get_index_of(name)).collect()
    }

    /// Returns the indices of the two models to compare. Defaults to the best model and the best baseline, or the
    /// second-best model.
    pub fn resolve_model_pair(&self, results: &Results) -> Option<(usize, usize)> {
        let indices = Self::list_paired_models(results);
        let (&best, others) = indices.split_first()?;
        let is_baseline = |&&index: &&usize| {
            results.models.get_index(index).is_some_and(|(name, _)| results.is_baseline(name))
        };
        let &opponent = others.iter().find(is_baseline).or(others.first())?;
        let selected = self.cell.filter(|(a, b)| a != b && indices.contains(a) && indices.contains(b));
        selected.or(Some((best, opponent)))
    }

    /// Returns the index of the boosting step to show. Defaults to the first tree.
    pub fn resolve_round(&self, rounds: &holdout_spec::BoostingHistory) -> usize {
        self.round.unwrap_or(1).min(rounds.steps.len() - 1)
    }

    /// Returns the partitions that have predictions. Resampled rows come first, because choosing on them does not
    /// bias the test.
    pub fn list_partitions(results: &Results) -> Vec<Partition> {
        let has_predictions = |part: &Partition| {
            results.models.values().any(|model| results.get_partition(model, *part).is_some())
        };
        [Partition::Resampled, Partition::Test, Partition::Train]
            .into_iter()
            .filter(has_predictions)
            .collect()
    }

    pub fn resolve_partition(&self, results: &Results) -> Partition {
        let parts = Self::list_partitions(results);
        self.partition
            .filter(|part| parts.contains(part))
            .or(parts.first().copied())
            .unwrap_or(Partition::Test)
    }
}

/// One model's predictions for the selected partition.
pub(crate) struct PartitionPredictions<'a> {
    pub name: &'a str,
    pub model: &'a ModelResults,
    pub rows: &'a [usize],
    pub actual: &'a [f64],
    pub predicted: &'a [f64],
    /// Whether several resamples predict the same row.
    has_repeats: bool,
    /// Describes the rows, such as `3,340 validation rows`.
    rows_label: String,
}

fn count_distinct_rows(row_numbers: &[usize]) -> usize {
    let mut is_seen = vec![false; row_numbers.iter().max().map_or(0, |last| last + 1)];
    row_numbers.iter().filter(|&&row| !std::mem::replace(&mut is_seen[row], true)).count()
}

/// The results and display options from which a view is built.
pub struct ViewContext<'a> {
    pub results: &'a Results,
    pub theme: Theme,
    /// The model to show in single-model views.
    pub focus: Option<&'a str>,
    pub options: ViewOptions,
    /// The table that the results' row numbers refer to, if it is loaded.
    pub table: Option<&'a Table>,
}

impl<'a> ViewContext<'a> {
    pub fn new(results: &'a Results, theme: Theme) -> Self {
        Self { results, theme, focus: None, options: ViewOptions::default(), table: None }
    }

    fn get_focused_model(&self) -> Option<(&'a str, &'a ModelResults)> {
        self.focus.and_then(|name| Some((name, self.results.models.get(name)?)))
    }

    /// Returns the threshold at which the views classify the predictions of `model`.
    pub(crate) fn resolve_threshold(&self, model: &ModelResults) -> f64 {
        model.resolve_threshold(self.options.threshold.unwrap_or(self.results.evaluation.threshold))
    }

    /// Returns a notice if the focused model was fitted to a transformed target.
    fn build_transform_notice(&self) -> Option<Card> {
        let (name, model) = self.get_focused_model()?;
        let transform: Transform = serde_json::from_value(model.params.get("transform")?.clone()).ok()?;
        (transform != Transform::None).then(|| {
            let noun = transform.noun();
            Card::empty(&format!(
                "{name} was fitted to the {noun} of the target, so its coefficients, leaves and losses are on that scale."
            ))
        })
    }

    pub(crate) fn get_predictions(&self) -> Option<PartitionPredictions<'a>> {
        let ((name, model), part) = (self.get_focused_model()?, self.options.resolve_partition(self.results));
        let (rows, actual, predicted) = self.results.get_partition(model, part)?;
        let distinct_count =
            if part == Partition::Resampled { count_distinct_rows(rows) } else { rows.len() };
        let noun = match part {
            Partition::Train => "training row",
            Partition::Resampled => "validation row",
            Partition::Test => "test row",
        };
        let (has_repeats, mut rows_label) = (distinct_count < rows.len(), pluralize(distinct_count, noun));
        if has_repeats {
            let predictions = pluralize(rows.len(), "prediction");
            rows_label = format!(
                "{predictions} of {rows_label} (a row counts once for each resample that holds it out)"
            );
        }
        Some(PartitionPredictions { name, model, rows, actual, predicted, has_repeats, rows_label })
    }

    /// Returns the partition that models are ranked on, with its label.
    fn get_ranking_partition(&self) -> (Partition, &'static str) {
        if self.results.evaluation.hides_test {
            (Partition::Resampled, "the validation sets")
        } else {
            (Partition::Test, "the test set")
        }
    }

    fn get_colour(&self, model: &str) -> &'static str {
        get_model_colour(model, self.results.models.keys(), &self.results.compare.baselines)
    }

    /// Returns the theme with the colour of `model` as its accent, for the charts shared with the quick forecast.
    fn create_model_theme(&self, model: Option<&str>) -> Theme {
        Theme { accent: model.map_or(self.theme.accent, |name| self.get_colour(name)), ..self.theme }
    }

    fn get_stroke(&self, model: &str) -> Stroke {
        Stroke { colour: self.get_colour(model), width: 1.8, is_dashed: self.results.is_baseline(model) }
    }

    /// Returns the best `max_count` models and the baselines, with a note if any model is omitted.
    fn select_top_models(&self, max_count: usize) -> (Vec<(&'a str, &'a ModelResults)>, String) {
        let (baselines, mut others): (Vec<_>, Vec<_>) =
            self.results.rank_models().into_iter().partition(|(name, _)| self.results.is_baseline(name));
        let note = match (others.len() > max_count, baselines.is_empty()) {
            (false, _) => String::new(),
            (true, true) if max_count == 1 => " The best model is shown.".into(),
            (true, false) if max_count == 1 => " The best model and the baselines are shown.".into(),
            (true, true) => format!(" The best {max_count} models are shown."),
            (true, false) => format!(" The best {max_count} models and the baselines are shown."),
        };
        others.truncate(max_count);
        ([others, baselines].concat(), note)
    }

    fn build_name_cell(&self, model: &str) -> Cell {
        Cell { colour: Some(self.get_colour(model)), ..Cell::text(model) }
    }

    fn collect_test_times(&self) -> Vec<Timestamp> {
        self.results.test.time.iter().map(|date| date.0).collect()
    }

    fn create_time_chart(&self, y_title: &str) -> FigureBuilder {
        FigureBuilder::new_time_series(self.theme, self.results.target.frequency, y_title)
    }
}

pub(crate) fn build_note_cards(context: &ViewContext) -> Vec<Card> {
    let assumptions =
        context.results.assumptions.iter().map(|assumption| format!("{}.", assumption.text)).collect();
    let lists: [(CardId, &str, Vec<String>); 2] = [
        (CardId::Assumptions, "Assumptions", assumptions),
        (CardId::Notes, "Notes on the data and the fits", context.results.notes.clone()),
    ];
    let cards = lists.into_iter().filter(|(.., sentences)| !sentences.is_empty());
    let cards: Vec<Card> = cards
        .map(|(id, title, sentences)| {
            Card::new(id, title, "", Content::Sentences(sentences)).with_full_width()
        })
        .collect();
    if cards.is_empty() { vec![Card::empty("There are no notes on this run.")] } else { cards }
}
