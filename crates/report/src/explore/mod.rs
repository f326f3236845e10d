//! The Data step's tables and charts.

mod one_column;
mod relations;
mod tables;

use holdout_protocol::explore::ExploreResult;

use crate::{Card, Theme};

pub use tables::{build_columns_card, build_parse_failure_card};

/// Builds the cards for an exploration result. `Cells` has none: the page renders that table itself as it scrolls.
pub fn build_cards(result: &ExploreResult, theme: Theme) -> Vec<Card> {
    match result {
        ExploreResult::Overview(overview) => vec![build_columns_card(overview)],
        ExploreResult::Cells { .. } => Vec::new(),
        ExploreResult::Distribution(profile) => one_column::build_distribution_cards(profile, theme),
        ExploreResult::OverTime(series) => one_column::build_time_series_cards(series, theme),
        ExploreResult::Scatter(plot) => vec![relations::build_scatter_card(plot, theme)],
        ExploreResult::Correlations { shown, column_count: of } => {
            vec![relations::build_correlation_card(shown, *of, theme)]
        }
        ExploreResult::ClassMeans { class, means } => {
            vec![relations::build_class_means_card(class, means, theme)]
        }
    }
}
