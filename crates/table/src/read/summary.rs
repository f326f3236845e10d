//! The one line that says how a file was read.

use itertools::Itertools;

use crate::{ParsedTable, Table, text::pluralize, time::timeline::Timeline};

/// The frequency of a longer table that is in time order is inferred from this many distinct dates.
const MAX_SAMPLED_DATES: usize = 100_000;

pub(super) fn format_summary(parsed: &ParsedTable, summary_parts: &[String]) -> String {
    let table = &parsed.table;
    let span = parsed.time.as_ref().and_then(|time| format_span(table, time));
    let (rows, columns) = (pluralize(table.row_count(), "row"), pluralize(table.columns.len(), "column"));
    format!(
        "{rows} and {columns}{} ({}).",
        span.unwrap_or_default(),
        summary_parts.iter().unique().join("; ")
    )
}

fn format_span(table: &Table, time: &str) -> Option<String> {
    let dates = table.get_column(time)?.as_dates().unwrap_or_default();
    let present = dates.iter().flatten();
    let (frequency, (first, last)) = if dates.len() > MAX_SAMPLED_DATES
        && (present.clone().is_sorted() || present.clone().rev().is_sorted())
    {
        let rows = (0..dates.len())
            .dedup_by(|&one, &other| dates[one] == dates[other])
            .take(MAX_SAMPLED_DATES)
            .collect_vec();
        let columns = table.columns.iter().filter(|column| column.as_text().is_none());
        let sample = Table { columns: columns.map(|column| column.take_rows(&rows)).collect() };
        let (top, bottom) = (*present.clone().next()?, *present.clone().next_back()?);
        (Timeline::new(&sample, time).ok()?.frequency, (top.min(bottom), top.max(bottom)))
    } else {
        let Timeline { times, frequency, .. } = Timeline::new(table, time).ok()?;
        (frequency, (*times.first()?, *times.last()?))
    };
    Some(format!(", {frequency} from {} to {}", frequency.format_label(first), frequency.format_label(last)))
}
