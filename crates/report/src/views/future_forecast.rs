//! Each model's forecast beyond the last row.

use holdout_spec::{ModelResults, Results};
use itertools::Itertools;

use super::ViewContext;
use super::forecast;
use super::prediction_table::PredictionColumns;
use crate::numbers::{Format, attach_unit};
use crate::time_labels::format_time_phrase;
use crate::{Card, CardId, Content, DataTable, Heading};

pub fn supports_model(model: &ModelResults) -> bool {
    !model.forecast.is_empty()
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let model_results = context.focus.and_then(|name| context.results.select_forecast_model(name));
    let mut cards = forecast::build_cards(&ViewContext::new(
        model_results.as_ref().unwrap_or(context.results),
        context.create_model_theme(context.focus),
    ));
    let table = build_table(context);
    if let (Some(point), 2..) = (find_last_common_date(context.results), table.rows.len()) {
        let title =
            format!("Each model's forecast {}", format_time_phrase(context.results.target.frequency, point));
        let caption =
            "Each model was refitted on the latest data. The models are ordered by their test score.";
        cards.insert(
            cards.len().min(2),
            Card::new(CardId::ModelForecasts, title, caption, Content::Table(table)),
        );
    }
    cards
}

/// Returns the latest date that every model's forecast covers.
fn find_last_common_date(results: &Results) -> Option<holdout_table::Timestamp> {
    results.models.values().filter_map(|model| Some(model.forecast.last()?.time.0)).min()
}

pub fn build_table(context: &ViewContext) -> DataTable {
    let time = find_last_common_date(context.results);
    let at_time =
        |model: &ModelResults| model.forecast.iter().find(|point| Some(point.time.0) == time).cloned();
    let ranked = context.results.rank_models();
    let points =
        ranked.iter().filter_map(|(name, model)| Some((*name, at_time(model)?.prediction))).collect_vec();
    let format = Format::from_values(
        points.iter().flat_map(|(_, prediction)| [prediction.value, prediction.upper80]),
        4,
    );
    let unit = context.results.future_forecast.as_ref().and_then(|future| future.unit.as_deref());
    let format_value = |value| attach_unit(format.format_value(value), unit);
    let columns = PredictionColumns::new(
        &context.results.target.levels,
        points.iter().map(|(_, prediction)| prediction),
    );
    DataTable {
        headings: columns.build_headings(Heading::text("Model")),
        rows: points
            .iter()
            .map(|(name, prediction)| {
                columns.build_row(context.build_name_cell(name), prediction, &format_value)
            })
            .collect(),
    }
}
