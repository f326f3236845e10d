use holdout_storage::{Attempt, Submission};
use holdout_table::Timestamp;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::numbers::build_metric_formatter;
use crate::{Cell, DataTable, Heading};

pub struct SubmissionRow<'a> {
    pub file_name: &'a str,
    pub submission: &'a Submission,
    /// The outcome of its rerun, if it has had one.
    pub rerun_outcome: Option<&'a str>,
}

/// What a column holds, in the order of a step's columns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ColumnKind {
    Answer,
    Settings,
    Score,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ColumnKey {
    lesson_index: usize,
    step_heading: String,
    kind: ColumnKind,
    label: String,
    /// Distinguishes the columns of one submission whose other fields are equal.
    occurrence: usize,
}

/// The cells of one submission, each with the index of its step.
type Cells = IndexMap<ColumnKey, (usize, Cell)>;

/// Builds a table with one row for each of `rows`. Answers to the same question share a column, so submissions for
/// several lessons can be mixed. It has the column "Rerun" if any row has a `rerun_outcome`.
pub fn build_submission_table(rows: &[SubmissionRow]) -> DataTable {
    let find_lesson_index = |submission: &Submission| {
        rows.iter().position(|other| other.submission.lesson == submission.lesson).unwrap_or(0)
    };
    let row_cells =
        rows.iter().map(|row| build_cells(find_lesson_index(row.submission), row.submission)).collect_vec();
    let columns = row_cells
        .iter()
        .flatten()
        .unique_by(|(key, _)| *key)
        .sorted_by_key(|(key, (step_index, _))| (key.lesson_index, *step_index, &key.step_heading, key.kind))
        .map(|(key, _)| key)
        .collect_vec();
    let has_reruns = rows.iter().any(|row| row.rerun_outcome.is_some());
    let build_row = |(row, cells): (&SubmissionRow, &Cells)| {
        let submission = row.submission;
        let saved = Timestamp((submission.saved / 1000.0).clamp(0.0, 1e11) as i64)
            .to_civil()
            .strftime("%Y-%m-%d %H:%M");
        let (answered, asked) = submission.count_answers();
        let metadata = [submission.name.clone(), submission.lesson.clone(), format!("{answered} of {asked}")];
        let step_cells = columns.iter().map(|key| cells.get(*key).map(|(_, cell)| cell.clone()));
        metadata
            .map(Cell::text)
            .into_iter()
            .chain(step_cells.map(Option::unwrap_or_default))
            .chain([saved.to_string(), row.file_name.to_owned()].map(Cell::text))
            .chain(has_reruns.then(|| Cell::text(row.rerun_outcome.unwrap_or("Not rerun"))))
            .collect()
    };
    let step_headings = columns.iter().map(|key| Heading {
        label: format!("{}: {}", key.step_heading, key.label),
        is_numeric: key.kind == ColumnKind::Score,
    });
    let headings = ["Name", "Lesson", "Answered"]
        .map(Heading::text)
        .into_iter()
        .chain(step_headings)
        .chain(["Saved (UTC)", "File"].map(Heading::text))
        .chain(has_reruns.then(|| Heading::text("Rerun")));
    DataTable { headings: headings.collect(), rows: rows.iter().zip(&row_cells).map(build_row).collect() }
}

fn build_cells(lesson_index: usize, submission: &Submission) -> Cells {
    let mut cells = Cells::new();
    for (step_index, step) in submission.list_steps().enumerate() {
        let mut add_cell = |kind, label: &str, cell| {
            let (step_heading, label) = (step.heading.clone(), label.to_owned());
            let mut key = ColumnKey { lesson_index, step_heading, kind, label, occurrence: 0 };
            while cells.contains_key(&key) {
                key.occurrence += 1;
            }
            cells.insert(key, (step_index, cell));
        };
        for answer in step.list_answers() {
            add_cell(ColumnKind::Answer, answer.get_answered_wording(), Cell::text(answer.format_response()));
        }
        let settings = step.attempt.as_ref().map_or_else(|| "Not run".into(), Attempt::describe_settings);
        add_cell(ColumnKind::Settings, "settings", Cell::text(settings));
        let scores = step.attempt.as_ref().map_or(&[][..], |attempt| &attempt.scores);
        for score in scores.iter().filter(|score| score.metric == scores[0].metric) {
            let cell = Cell::number(Some(score.value), build_metric_formatter(score.metric, [score.value]));
            add_cell(ColumnKind::Score, &format!("{}, {}", score.model, score.metric.label()), cell);
        }
    }
    cells
}

/// Every model's score by every metric.
pub fn build_score_table(Attempt { scores, .. }: &Attempt) -> DataTable {
    let models = scores.iter().map(|score| &score.model).unique().collect_vec();
    let columns = scores.iter().map(|score| score.metric).unique().map(|metric| {
        let metric_scores = || scores.iter().filter(|score| score.metric == metric);
        let format_score = build_metric_formatter(metric, metric_scores().map(|score| score.value));
        let cell = |model: &&String| {
            Cell::number(
                metric_scores().find(|score| score.model == **model).map(|score| score.value),
                &format_score,
            )
        };
        (Heading::number(metric.label()), models.iter().map(cell).collect())
    });
    let names = (Heading::text("Model"), models.iter().map(|model| Cell::text(*model)).collect());
    DataTable::from_columns([names].into_iter().chain(columns).collect())
}
