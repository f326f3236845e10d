//! The geometry of the fold diagram. X coordinates run from 0 at the first origin to 100 after the last.

use std::ops::Range;

use holdout_dataset::Fold;
use holdout_protocol::explore::downsample_indices;
use holdout_spec::text::pluralize;
use holdout_study::ExperimentPlan;
use itertools::Itertools;

use crate::numbers::Format;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_RESAMPLES: usize = 12;
const MAX_TEST_FITS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct SplitDiagram {
    /// The target, as the points of an SVG polyline in a box of 100 by 100.
    pub line: String,
    pub test: Range<f64>,
    pub strips: Vec<FoldBar>,
    pub ticks: Vec<(f64, String)>,
    pub caption: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoldBar {
    /// An index into the resamples followed by the test fits.
    pub fold_index: usize,
    pub name: String,
    pub is_test: bool,
    pub train: Range<f64>,
    pub assess: Range<f64>,
}

fn get_fold(study: &ExperimentPlan, fold_index: usize) -> Option<(String, bool, &Fold)> {
    let (resamples, test) = (&study.folds.resamples, &study.folds.test);
    match fold_index.checked_sub(resamples.len()) {
        None => Some((
            format!("Validation window {} of {}", fold_index + 1, resamples.len()),
            false,
            &resamples[fold_index],
        )),
        Some(fit) => Some((format!("Test fit {} of {}", fit + 1, test.len()), true, test.get(fit)?)),
    }
}

impl SplitDiagram {
    /// Returns `None` if the folds are not contiguous time ranges.
    pub fn new(study: &ExperimentPlan) -> Option<Self> {
        if crate::fold_plot::has_row_set_folds(study) {
            return None;
        }
        let (metadata, folds) = (&study.metadata, &study.folds);
        let row_count = metadata.target.len();
        let x_at = |row: usize| 100.0 * row as f64 / row_count as f64;
        let span = |rows: &Range<usize>| x_at(rows.start)..x_at(rows.end);
        let (low, high) = metadata.target.iter().copied().minmax().into_option().unwrap_or_default();
        let height = |value: f64| if high > low { 97.0 - 94.0 * (value - low) / (high - low) } else { 50.0 };
        let sample_indices = |total: usize, max_count: usize| {
            (0..total.min(max_count))
                .map(move |index| index * (total - 1) / (total.min(max_count) - 1).max(1))
        };

        let resamples = folds.resamples.len();
        let fold_indices = sample_indices(resamples, MAX_RESAMPLES)
            .chain(sample_indices(folds.test.len(), MAX_TEST_FITS).map(|fit| resamples + fit));
        let strip = |index| {
            let (name, is_test, Fold { train, assess, .. }) = get_fold(study, index)?;
            Some(FoldBar {
                fold_index: index,
                name,
                is_test,
                train: span(&train.span()),
                assess: span(&assess.span()),
            })
        };
        let strips = fold_indices.filter_map(strip).collect_vec();
        let fit_count = resamples + folds.test.len();
        let sampling_note = if strips.len() < fit_count {
            format!("{} of the {fit_count} fits are shown. ", strips.len())
        } else {
            String::new()
        };
        Some(Self {
            line: downsample_indices(&metadata.target)
                .iter()
                .map(|&row| format!("{:.2},{:.1}", x_at(row), height(metadata.target[row])))
                .join(" "),
            test: span(&folds.test_rows.span()),
            ticks: sample_indices(row_count, 5)
                .map(|row| (x_at(row), metadata.frequency.format_label(metadata.times()[row])))
                .collect(),
            strips,
            caption: format!("{sampling_note}Each bar is one fit. Click a bar to list its rows."),
        })
    }
}

/// Lists the rows of the fold at `index`, latest first.
pub fn build_fold_rows_card(study: &ExperimentPlan, index: usize) -> Option<Card> {
    const MAX_ROWS: usize = 2000;
    if crate::fold_plot::has_row_set_folds(study) {
        return None;
    }
    let (name, is_test, Fold { train, assess, .. }) = get_fold(study, index)?;
    let (metadata, train, assess) = (&study.metadata, &train.span(), &assess.span());
    let assessment_role = if is_test { "Test" } else { "Validation" };
    let parts =
        [(assessment_role, assess.clone()), ("Purged", train.end..assess.start), ("Training", train.clone())];
    let format = Format::from_values(metadata.target[train.clone()].iter().copied(), 4);
    let row = |role: &str, row: usize| {
        let dates =
            [metadata.origins()[row], metadata.times()[row]].map(|date| Cell::date(date, metadata.frequency));
        let values = [metadata.latest()[row], metadata.target[row]]
            .map(|value| Cell::number(Some(value), |number| format.format_value(number)));
        [Cell::text(role)]
            .into_iter()
            .chain(dates)
            .chain(values)
            .map(|cell| cell.with_emphasis(role == assessment_role))
            .collect()
    };
    let rows = parts
        .into_iter()
        .flat_map(|(role, rows)| rows.rev().take(MAX_ROWS).map(move |row_index| row(role, row_index)))
        .collect();
    let headings = ["Role", "Forecast origin", "Forecast for"]
        .map(Heading::text)
        .into_iter()
        .chain(["Value at the origin", "Target"].map(Heading::number));
    let dates = |rows: &Range<usize>| {
        [rows.start, rows.end - 1]
            .iter()
            .dedup()
            .map(|&row| metadata.frequency.format_label(metadata.times()[row]))
            .join(" to ")
    };
    let training_text = match train.len() {
        0 => "no rows".into(),
        rows => format!("{}, {}", pluralize(rows, "row"), dates(train)),
    };
    let caption = format!("Training set: {training_text}. Held out: {}.", dates(assess));
    Some(
        Card::new(
            CardId::FoldRows,
            name,
            caption,
            Content::Table(DataTable { headings: headings.collect(), rows }),
        )
        .with_full_width(),
    )
}
