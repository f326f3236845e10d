//! Describes a model file.

use holdout_spec::text::pluralize;
use holdout_storage::ModelFile;

use crate::numbers::{build_metric_formatter, format_setting};
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// Builds a card that describes the model, and one with its test scores.
pub fn build_model_file_cards(file: &ModelFile) -> Vec<Card> {
    let mut sentences = vec![format!("Model: {}", file.kind_label)];
    sentences.extend(file.params.iter().map(|(name, value)| format!("{name}: {}", format_setting(value))));
    if let (Some(threshold), Some(classes)) = (file.threshold, &file.target.classes) {
        sentences.push(format!("Positive class: \"{}\"", classes.event_name()));
        sentences.push(format!("Cut-off: {threshold}"));
    }
    let scores = if file.test_scores.is_empty() {
        let sentence = "There are no test scores, because the test set was hidden when the model was saved.";
        Card::new(CardId::Scores, "Test scores", "", Content::Sentences(vec![sentence.into()]))
    } else {
        let mut caption = format!("On a test set of {}.", pluralize(file.test_row_count, "row"));
        if file.from_all_rows {
            caption += " These are the scores of the fit on the training set. The saved model was then fitted on all rows.";
        }
        let columns = file.test_scores.iter().map(|&(metric, score)| {
            (
                Heading::number(metric.label()),
                vec![Cell::number(Some(score), build_metric_formatter(metric, [score]))],
            )
        });
        Card::new(
            CardId::Scores,
            "Test scores",
            caption,
            Content::Table(DataTable::from_columns(columns.collect())),
        )
    };
    vec![Card::new(CardId::Method, "The model", "", Content::Sentences(sentences)), scores]
}
