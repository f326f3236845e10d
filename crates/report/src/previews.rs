//! The live preview of each workbench step.

use holdout_dataset::RecipeStepPreview;
use holdout_spec::ModelSpec;
use holdout_spec::schema::STEPS;
use holdout_spec::text::{format_thousands, pluralize};
use holdout_study::ExperimentPlan;
use holdout_table::SpreadsheetCell;
use itertools::Itertools;
use serde_json::Value;

use crate::figure::FigureBuilder;
use crate::numbers::{Format, format_approximate_duration, format_percent};
use crate::traces::Stroke;
use crate::views::predictions::add_histogram;
use crate::{Card, CardId, Cell, Content, DataTable, Heading, Theme, get_model_colour};

pub fn build_target_card(study: &ExperimentPlan, theme: Theme) -> Card {
    let (metadata, label) = (&study.metadata, study.experiment.dataset.target.label());
    if let Some(classes) = &metadata.classes {
        let counts = metadata.target.iter().map(|&class| class as usize).counts();
        let bar = |(class, name): (usize, &'_ String)| {
            let (rows, colour) = (
                counts.get(&class).copied().unwrap_or(0),
                if class == classes.event { theme.accent } else { "#a3aab6" },
            );
            (
                name.clone(),
                rows as f64,
                colour,
                format!(
                    "{} ({})",
                    format_thousands(rows),
                    format_percent(rows as f64 / metadata.target.len() as f64)
                ),
            )
        };
        let bars = classes.names.iter().enumerate().map(bar).collect_vec();
        let mut builder = FigureBuilder::new(theme, "Rows", "");
        builder.add_bars(&bars.iter().map(|bar| (bar.0.as_str(), bar.1, bar.2, bar.3.clone())).collect_vec());
        return builder
            .into_card(
                CardId::Target,
                format!("Classes of {label}"),
                format!("Positive class: \"{}\".", classes.event_name()),
            )
            .with_full_width();
    }
    if metadata.is_tabular() {
        let mut builder = FigureBuilder::new(theme, label, "Rows");
        let (low, high) = metadata.target.iter().copied().minmax().into_option().unwrap_or_default();
        add_histogram(&mut builder, label, metadata.target.iter().copied(), (low, high), theme.accent);
        return builder
            .into_card(
                CardId::Target,
                "Distribution of the target",
                format!("The target is known in {}.", pluralize(metadata.target.len(), "row")),
            )
            .with_full_width();
    }
    let mut builder = FigureBuilder::new_time_series(theme, metadata.frequency, label);
    builder.add_series(label, metadata.times(), &metadata.target, Stroke::solid(theme.accent, 1.4));
    let date = |row: usize| metadata.frequency.format_label(metadata.times()[row]);
    let caption = format!(
        "The target is known for {}, from {} to {}.",
        pluralize(metadata.times().len(), metadata.frequency.unit()),
        date(0),
        date(metadata.times().len() - 1)
    );
    Card::new(CardId::Target, "Target over time", caption, Content::Figure(builder.build())).with_full_width()
}

/// Summarises the effect of each of `steps`, and shows the table after step `open`, or after the last step if
/// `None`.
pub fn build_recipe_cards(
    study: &ExperimentPlan,
    stages: &[RecipeStepPreview],
    steps: &[Value],
    open: Option<usize>,
) -> Vec<Card> {
    let labels = steps.iter().map(|step| STEPS.resolve_variant(step).map_or("", |variant| variant.label));
    let labels = ["Original data"].into_iter().chain(labels).collect_vec();
    let stage_index = open.map_or(stages.len() - 1, |step| (step + 1).min(stages.len() - 1));
    let row = |(position, (label, stage)): (usize, (&&str, &RecipeStepPreview))| {
        let counts = [stage.names.len(), stage.missing].map(Cell::count);
        let cells = [Cell::text(*label)].into_iter().chain(counts).chain([Cell::text(&stage.summary)]);
        cells.map(|cell| cell.with_emphasis(position == stage_index)).collect()
    };
    let headings = vec![
        Heading::text("Step"),
        Heading::number("Features"),
        Heading::number("Missing values"),
        Heading::text("Effect"),
    ];
    let effects = DataTable { headings, rows: labels.iter().zip(stages).enumerate().map(row).collect() };
    let caption = format!(
        "The recipe is applied to the {} of the first test fit.",
        pluralize(study.folds.test[0].train.len(), "training row")
    );
    let (title, before) = match open.and(labels.get(stage_index)).filter(|_| stage_index > 0) {
        Some(label) => {
            (format!("Data after step {stage_index}, {}", label.to_lowercase()), &stages[stage_index - 1])
        }
        None => ("Preprocessed data".to_owned(), &stages[0]),
    };
    let learned_rows = stages[stage_index]
        .learned
        .iter()
        .map(|(name, learned_value)| vec![Cell::text(name), Cell::text(learned_value)])
        .collect_vec();
    let learned_card = (open.is_some() && !learned_rows.is_empty()).then(|| {
        let data_table =
            DataTable { headings: ["Feature", "Estimate"].map(Heading::text).to_vec(), rows: learned_rows };
        Card::new(
            CardId::RecipeEstimates,
            "Estimates of this step",
            "They are computed from the training set only.",
            Content::Table(data_table),
        )
    });
    let table = Content::Table(build_stage_table(&stages[stage_index], before));
    let table = Card::new(
        CardId::RecipeOutput,
        title,
        "Each column is one of the last training rows. Features that changed are listed first, in bold.",
        table,
    );
    let effects = Card::new(CardId::RecipeSteps, "Effect of each step", caption, Content::Table(effects));
    [effects].into_iter().chain(learned_card).chain([table]).map(Card::with_full_width).collect()
}

/// Lists each model's candidate count, fit count and estimated duration.
pub fn build_workload_card(study: &ExperimentPlan) -> Card {
    let models = &study.experiment.models;
    let row = |(index, entry): (usize, &ModelSpec)| {
        let colour = get_model_colour(
            &entry.name,
            models.iter().map(|entry| &entry.name),
            &study.experiment.compare.baselines,
        );
        let counts = [study.count_max_candidates(index), study.count_model_fits(index)];
        let counts = counts.map(Cell::count);
        let seconds =
            Cell::number(Some(study.estimate_model_cost(index).iter().sum()), format_approximate_duration);
        [Cell { colour: Some(colour), ..Cell::text(&entry.name) }]
            .into_iter()
            .chain(counts)
            .chain([seconds])
            .collect()
    };
    let headings = [Heading::text("Model")]
        .into_iter()
        .chain(["Candidates", "Fits", "Time on one worker"].map(Heading::number));
    let data_table =
        DataTable { headings: headings.collect(), rows: models.iter().enumerate().map(row).collect() };
    let caption = if models.iter().all(|entry| entry.search.is_grid()) {
        "Every candidate is fitted on every resample. The best candidate is then refitted and evaluated on the test set."
    } else {
        "These are upper limits, because a race eliminates candidates and an iterative search may stop early. The best candidate is then refitted and evaluated on the test set."
    };
    Card::new(CardId::Workload, "Estimated computation", caption, Content::Table(data_table))
        .with_full_width()
}

/// Builds a transposed table of the last training rows of `stage`. Features that are new or differ from `before`
/// come first, emphasised and annotated with the previous value.
fn build_stage_table(stage: &RecipeStepPreview, before: &RecipeStepPreview) -> DataTable {
    let format_cells = |values: &[SpreadsheetCell]| {
        let number = |cell: &SpreadsheetCell| {
            if let SpreadsheetCell::Number(number) = cell { Some(*number) } else { None }
        };
        let is_integer = values.iter().filter_map(number).all(|value| value.is_nan() || value.fract() == 0.0);
        let format = if is_integer {
            Format::from_values([1.0], 1)
        } else {
            Format::from_values(values.iter().filter_map(number), 3)
        };
        let cell = |cell: &SpreadsheetCell| match cell {
            SpreadsheetCell::Number(number) => {
                Cell::number(Some(*number), |value| format.format_value(value))
            }
            SpreadsheetCell::Text(text) | SpreadsheetCell::Verbatim { text, .. } => Cell::text(text),
            SpreadsheetCell::Date(date) => Cell::text(date.to_string()),
        };
        values.iter().map(cell).collect_vec()
    };
    let earlier: std::collections::HashMap<_, _> = before.names.iter().zip(&before.latest).collect();
    let row = |(name, values): (&String, &Vec<SpreadsheetCell>)| {
        let old = earlier.get(name).map(|old| format_cells(old));
        let mark_change = |(index, cell): (usize, Cell)| match old
            .as_ref()
            .map(|old| old.get(index).filter(|_| stage.labels == before.labels))
        {
            Some(Some(old))
                if old.value.map_or(old.text != cell.text, |old_value| Some(old_value) != cell.value) =>
            {
                Cell { annotation: format!("was {}", old.text), ..cell.with_emphasis(true) }
            }
            old => cell.with_emphasis(old.is_none()),
        };
        let annotation = if old.is_none() { "new" } else { "" };
        [Cell { annotation: annotation.into(), ..Cell::text(name) }]
            .into_iter()
            .chain(format_cells(values).into_iter().enumerate().map(mark_change))
            .collect_vec()
    };
    let rows = stage
        .names
        .iter()
        .zip(&stage.latest)
        .map(row)
        .sorted_by_key(|row| !row.iter().any(|cell| cell.is_strong));
    let labels = stage.labels.iter().map(Heading::number);
    DataTable {
        headings: [Heading::text("Feature")].into_iter().chain(labels).collect(),
        rows: rows.collect(),
    }
}
