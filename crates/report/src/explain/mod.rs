//! Views that are computed on demand: model explanations and predictions for new rows.

mod breakdown;
mod dependence;
mod importance;
mod predicted;
mod selection;
mod shapley;

use holdout_protocol::explain::{Explanation, FeatureGroup, FeatureValue, SampleInfo};
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_spec::{ModelInputs, ModelResults, Results, Status};

use crate::numbers::{Format, MISSING_TEXT, format_trimmed};
use crate::view_id::ViewId;
use crate::{Card, Cell, Theme, ViewContext, get_model_colour};

pub use self::predicted::{build_prediction_cards, build_spreadsheet, describe_first_prediction};

/// The colours of positive and negative contributions to a prediction.
const POSITIVE_COLOUR: &str = "#d55e00";
const NEGATIVE_COLOUR: &str = "#0072b2";

/// The kind of explanation that an on-demand view shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExplanationKind {
    Importance,
    Dependence,
    Shapley,
    Selection,
    Predict,
}

impl ExplanationKind {
    pub fn from_view(view: ViewId) -> Option<Self> {
        Some(match view {
            ViewId::Importance => Self::Importance,
            ViewId::Dependence => Self::Dependence,
            ViewId::Shapley => Self::Shapley,
            ViewId::Selection => Self::Selection,
            ViewId::Predict => Self::Predict,
            _ => return None,
        })
    }
}

pub fn supports_model(model: &ModelResults) -> bool {
    model.status == Status::Done
        && matches!(model.model.capabilities().inputs, ModelInputs::Features(_) | ModelInputs::Members)
}

pub fn is_lasso(model: &ModelResults) -> bool {
    let is_positive =
        |key: &str| model.params.get(key).and_then(|value| value.as_f64()).is_some_and(|value| value > 0.0);
    supports_model(model) && is_positive("penalty") && is_positive("mixture")
}

pub(crate) fn has_refits(results: &Results) -> bool {
    !results.evaluation.is_table && results.models.values().any(is_lasso)
}

/// Returns the placeholder card of a view that cannot be built from the results alone.
pub(crate) fn build_placeholder_cards(_: &ViewContext) -> Vec<Card> {
    vec![Card::empty("This view is computed when it is opened.")]
}

/// Returns a sentence that lists the finished models that cannot be explained, with the reason.
pub fn describe_unsupported_models(results: &Results) -> Option<String> {
    let others =
        results.models.iter().filter(|(_, model)| model.status == Status::Done && !supports_model(model));
    let names = others.map(|(name, _)| name).collect::<Vec<_>>();
    let (verb, pronoun) = if names.len() == 1 { ("does", "its") } else { ("do", "their") };
    (!names.is_empty()).then(|| {
        format!(
            "{} {verb} not use features, so {pronoun} predictions cannot be explained here.",
            format_list(&names)
        )
    })
}

pub fn build_cards(results: &Results, model: &str, explanation: &Explanation, theme: Theme) -> Vec<Card> {
    let colour = get_model_colour(model, results.models.keys(), &results.compare.baselines);
    let context = ExplanationContext { results, model, colour, theme };
    match explanation {
        Explanation::Importance(result) => importance::build_cards(&context, result),
        Explanation::Dependence(result) => dependence::build_cards(&context, result),
        Explanation::Shapley(result) => shapley::build_cards(&context, result),
        Explanation::Breakdown(result) => breakdown::build_cards(&context, result),
        Explanation::Selection(result) => selection::build_cards(&context, result),
        Explanation::Predicted(result) => build_prediction_cards(model, result),
        Explanation::Inputs(_) => Vec::new(),
    }
}

/// The explained model, with the results and styling that its cards need.
struct ExplanationContext<'a> {
    results: &'a Results,
    model: &'a str,
    colour: &'static str,
    theme: Theme,
}

impl ExplanationContext<'_> {
    /// Describes the sampled rows, such as `200 of the 1,114 test rows`.
    fn describe_sample(&self, sample: &SampleInfo) -> String {
        let all =
            pluralize(sample.total_rows, if sample.is_test { "test row" } else { "validation prediction" });
        let prefix = if sample.rows < sample.total_rows {
            format!("{} of ", format_thousands(sample.rows))
        } else {
            String::new()
        };
        format!("{prefix}the {all}{}", self.describe_horizon())
    }

    fn describe_horizon(&self) -> String {
        match self.results.horizons.is_empty() && self.results.target.horizon == 1 {
            true => String::new(),
            false => format!(", {} ahead", pluralize(self.results.target.horizon, "period")),
        }
    }

    /// Names the predicted quantity, such as `price` or `the probability of bad`.
    fn describe_quantity(&self, class: &Option<String>, is_log_odds: bool) -> String {
        match class {
            Some(class) if is_log_odds => format!("the log odds of {class}"),
            Some(class) => format!("the probability of {class}"),
            None => self.results.target.label.clone(),
        }
    }
}

/// Returns a note if only some of the run's fits were repeated, otherwise an empty string.
fn describe_skipped_fits(sample: &SampleInfo) -> String {
    match sample.fits < sample.total_fits {
        true => format!(
            " To save time, only {} of the run's {} were repeated.",
            sample.fits,
            pluralize(sample.total_fits, "fit")
        ),
        false => String::new(),
    }
}

fn build_group_cell(group: &FeatureGroup) -> Cell {
    let annotation =
        if group.features.len() > 1 { pluralize(group.features.len(), "feature") } else { String::new() };
    Cell { annotation, ..Cell::text(&group.name) }
}

/// Formats a data value without trailing zeros.
fn format_datum(datum: Option<&FeatureValue>) -> String {
    match datum {
        Some(&FeatureValue::Number(year)) if year.fract() == 0.0 && (0.0..1e4).contains(&year) => {
            year.to_string()
        }
        Some(&FeatureValue::Number(number)) => format_trimmed(number, 4),
        Some(FeatureValue::Text(text)) => text.clone(),
        None => MISSING_TEXT.into(),
    }
}

/// Returns a format with `digits` significant digits for the largest of `values`, since most may be near zero.
fn choose_format(values: impl IntoIterator<Item = f64>, digits: i32) -> Format {
    Format::from_values([values.into_iter().fold(0.0, |largest, value| value.abs().max(largest))], digits)
}

fn format_signed(format: Format, value: f64) -> String {
    let text = format.format_value(value);
    if value > 0.0 && text != format.format_value(0.0) { format!("+{text}") } else { text }
}
