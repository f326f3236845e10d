//! The plot of folds that are sets of rows rather than contiguous time ranges.

use holdout_dataset::{Fold, Rows};
use holdout_spec::Resampling;
use holdout_spec::text::{format_thousands, pluralize};
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use plotly::common::{HoverInfo, Marker, MarkerSymbol, Mode};

use crate::figure::FigureBuilder;
use crate::numbers::Format;
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading, Theme};

const MAX_PLOTTED_ROWS: usize = 40;
const MAX_PLOTTED_FOLDS: usize = 15;
const MAX_LISTED_FOLDS: usize = 50;

pub(crate) fn has_row_set_folds(study: &ExperimentPlan) -> bool {
    study.metadata.is_tabular() || matches!(study.experiment.resampling, Some(Resampling::Vfold { .. }))
}

/// Builds the fold plot and the fold size table. Returns no cards if the folds are contiguous time ranges.
pub fn build_fold_cards(study: &ExperimentPlan, theme: Theme) -> Vec<Card> {
    if !has_row_set_folds(study) {
        return Vec::new();
    }
    let folds = &study.folds;
    let inner_fold_count = folds.inner.len() / folds.resamples.len().max(1);
    let mut named_folds = vec![("Final fit".to_owned(), &folds.test[0])];
    for (index, fold) in folds.resamples.iter().enumerate().take(MAX_LISTED_FOLDS) {
        named_folds.push((format!("Resample {}", index + 1), fold));
        let nested = folds.inner.iter().take(if index == 0 { inner_fold_count } else { 0 }).enumerate();
        named_folds.extend(nested.map(|(index, fold)| (format!("Inner fold {}", index + 1), fold)));
    }
    vec![
        build_fold_plot(study, &named_folds[..named_folds.len().min(MAX_PLOTTED_FOLDS + 1)], theme),
        build_size_table(study, &named_folds),
    ]
}

fn build_fold_plot(study: &ExperimentPlan, folds: &[(String, &Fold)], theme: Theme) -> Card {
    let (usable, resampling) = (study.metadata.target.len(), study.experiment.resampling.as_ref());
    // Leave-one-out holds out the first rows first, which an evenly spaced sample would miss.
    let all = Rows::from(
        0..if resampling == Some(&Resampling::Loo) { usable.min(MAX_PLOTTED_ROWS) } else { usable },
    );
    let mut plotted_rows = all.sample_evenly(MAX_PLOTTED_ROWS).iter().collect_vec();
    let key = ["split.group", "resampling.group", "split.strata", "resampling.strata"]
        .into_iter()
        .find_map(|field| study.metadata.labels.get(field));
    let order = match key.filter(|_| study.metadata.is_tabular()) {
        Some(labels) => {
            // Consecutive rows in group order show that no group is split.
            let is_group = study.metadata.labels.keys().any(|field| field.ends_with("group"));
            let rows = if is_group { all.iter().collect() } else { plotted_rows };
            plotted_rows = rows
                .into_iter()
                .k_smallest_by_key(MAX_PLOTTED_ROWS, |&row| (labels.codes[row], row))
                .collect();
            if is_group { ", by group" } else { ", by stratum" }
        }
        None => "",
    };
    let count_occurrences = |rows: &Rows| {
        let rows = rows.iter().collect_vec();
        plotted_rows
            .iter()
            .map(|row| {
                rows.partition_point(|other_row| other_row <= row)
                    - rows.partition_point(|other_row| other_row < row)
            })
            .collect_vec()
    };
    let mut coordinates = [(); 4].map(|()| (Vec::new(), Vec::new()));
    for (line, (_, fold)) in folds.iter().enumerate() {
        for (column, roles) in
            count_occurrences(&fold.train).into_iter().zip(count_occurrences(&fold.assess)).enumerate()
        {
            let role = match roles {
                (0, 0) => continue,
                (0, _) => 2 + usize::from(line == 0),
                (draws, _) => usize::from(draws > 1),
            };
            coordinates[role].0.push(column);
            coordinates[role].1.push(-(line as f64));
        }
    }
    let mut builder = FigureBuilder::new(
        theme,
        &format!("{} of the {}{order}", format_thousands(plotted_rows.len()), pluralize(usable, "row")),
        "",
    );
    let roles = [
        ("Training", "#9dbbea"),
        ("Training (repeated)", "#8c6bb1"),
        ("Validation", "#1f6fdf"),
        ("Test", "#d9690c"),
    ];
    for ((name, colour), (x, y)) in
        roles.into_iter().zip(coordinates).filter(|(_, points)| !points.0.is_empty())
    {
        let marker = Marker::new().symbol(MarkerSymbol::Square).size(10).color(colour);
        builder.add_trace(
            build_scatter_trace(x, y)
                .mode(Mode::Markers)
                .marker(marker)
                .name(name)
                .hover_info(HoverInfo::Skip),
        );
    }
    builder.set_row_labels(folds.iter().map(|(name, _)| name.as_str()));
    (builder.x, builder.y) =
        (builder.x.show_tick_labels(false).fixed_range(true), builder.y.show_grid(false));
    builder.height = 100 + 22 * folds.len();
    builder
        .into_card(
            CardId::FoldPlot,
            "Training, validation and test sets",
            "Each column is one row of the data. No resample includes a row of the test set.",
        )
        .with_full_width()
}

fn build_size_table(study: &ExperimentPlan, folds: &[(String, &Fold)]) -> Card {
    let (metadata, classes) = (&study.metadata, study.metadata.classes.as_ref());
    let value = |row: usize| {
        classes
            .map_or(metadata.target[row], |classes| f64::from(metadata.target[row] as usize == classes.event))
    };
    let mean = |rows: &Rows| rows.iter().map(value).sum::<f64>() / rows.len() as f64;
    let format = Format::from_values([mean(&folds[0].1.train)], 4);
    let format_mean = |mean: f64| {
        if classes.is_some() { format!("{:.1}%", 100.0 * mean) } else { format.format_value(mean) }
    };
    let row = |(name, fold): &(String, &Fold)| {
        let parts = [&fold.train, &fold.assess]
            .map(|rows| [Cell::count(rows.len()), Cell::number(Some(mean(rows)), format_mean)]);
        [Cell::text(name)].into_iter().chain(parts.into_iter().flatten()).collect()
    };
    let mean_heading =
        classes.map_or("Mean target".into(), |classes| format!("Proportion {}", classes.event_name()));
    let headings = [Heading::text("Fit")]
        .into_iter()
        .chain(["Training rows", &mean_heading, "Held-out rows", &mean_heading].map(Heading::number));
    let data_table = DataTable { headings: headings.collect(), rows: folds.iter().map(row).collect() };
    Card::new(
        CardId::FoldSizes,
        "Size of each split",
        format!("The table covers {} and the final fit.", pluralize(study.folds.resamples.len(), "resample")),
        Content::Table(data_table),
    )
    .with_full_width()
}
