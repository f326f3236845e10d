use holdout_protocol::explore::{Overview, Profile};
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_table::ParsedTable;
use itertools::Itertools;

use crate::labels::truncate_label;
use crate::numbers::{build_range_formatter, format_percent};
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub fn build_columns_card(overview: &Overview) -> Card {
    let row = |profile: &Profile| {
        let summary = &profile.summary;
        let counts = match &profile.histogram {
            Some(histogram) => histogram.counts.clone(),
            None => summary.commonest.iter().map(|level| level.1).collect(),
        };
        let max_count = counts.iter().copied().max().unwrap_or(1) as f64;
        vec![
            Cell::text(&profile.name),
            Cell::text(summary.kind.to_string()),
            Cell::number(Some(summary.missing as f64 / summary.rows as f64), format_fraction),
            Cell {
                sparkline: counts.iter().map(|&bin_count| bin_count as f64 / max_count).collect(),
                ..Cell::default()
            },
            Cell::text(summarise_column(profile)),
        ]
    };
    let headings = vec![
        Heading::text("Column"),
        Heading::text("Type"),
        Heading::number("Missing"),
        Heading::text("Histogram"),
        Heading::text("Summary"),
    ];
    let title =
        format!("{}, {}", pluralize(overview.rows, "row"), pluralize(overview.columns.len(), "column"));
    let data_table = DataTable { headings, rows: overview.columns.iter().map(row).collect() };
    Card::new(CardId::Columns, title, "", Content::Table(data_table)).with_full_width()
}

/// Formats `fraction` as a percentage. Only exactly 0 and 1 give 0% and 100%.
pub(super) fn format_fraction(fraction: f64) -> String {
    match fraction {
        _ if fraction > 0.0 && fraction < 0.01 => "< 1%".into(),
        _ if fraction > 0.99 && fraction < 1.0 => "> 99%".into(),
        _ => format_percent(fraction),
    }
}

pub(super) fn summarise_column(Profile { summary, .. }: &Profile) -> String {
    match (&summary.numbers, summary.span) {
        (Some(statistics), _) => {
            let [low, high, mean] = [statistics.min, statistics.max, statistics.mean]
                .map(build_range_formatter(statistics.min, statistics.max));
            format!("{low} to {high}, mean {mean}")
        }
        (_, Some((first, last))) => format!("{first} to {last}"),
        _ if summary.distinct == 0 => "no values".into(),
        _ if summary.distinct <= 3 => {
            format_list(summary.commonest.iter().map(|level| truncate_label(&level.0)))
        }
        _ => {
            format!(
                "{}, most often {}",
                pluralize(summary.distinct, "value"),
                truncate_label(&summary.commonest[0].0)
            )
        }
    }
}

/// Lists the cells that failed to parse as their column's type, with line numbers. Returns `None` if there are
/// none.
pub fn build_parse_failure_card(parsed: &ParsedTable) -> Option<Card> {
    let total: usize = parsed.parse_failures.iter().map(|failures| failures.count).sum();
    let rows = parsed.parse_failures.iter().flat_map(|failures| {
        failures.cells.iter().map(|cell| {
            let line = Cell::number(Some(cell.line as f64), |line| line.to_string());
            vec![Cell::text(&failures.column), line, Cell::text(&cell.text)]
        })
    });
    let headings = vec![Heading::text("Column"), Heading::number("Line"), Heading::text("Content")];
    let data_table = DataTable { headings, rows: rows.collect_vec() };
    let truncation_note = if data_table.rows.len() < total {
        format!(" {} are listed.", format_thousands(data_table.rows.len()))
    } else {
        String::new()
    };
    let caption = format!(
        "These cells are treated as missing. Correct the file, or set the column's type.{truncation_note}"
    );
    let title = format!("{} could not be read", pluralize(total, "cell"));
    (total > 0)
        .then(|| Card::new(CardId::UnreadCells, title, caption, Content::Table(data_table)).with_full_width())
}
