//! Years, quarters and months one after another in the same column.

use itertools::Itertools;

use crate::{
    Frequency, ReadError,
    read::{ReadContext, cell::vocabulary::is_time_name, typing::TypedColumn},
    text::pluralize,
};

/// Returns the rows of the requested frequency, or else of the finest. `None` if frequencies are not stacked.
pub(super) fn select_frequency_rows(
    time: &TypedColumn,
    position: usize,
    context: &mut ReadContext,
) -> Result<Option<Vec<usize>>, ReadError> {
    // In any other column, mixed granularity only reflects the precision of each date, and every row is a record.
    let is_time_column = position == 0 || is_time_name(&time.column.name);
    let counts = time
        .granularities
        .iter()
        .copied()
        .filter(|&granularity| granularity != Frequency::Irregular)
        .sorted_unstable();
    let counts = counts.dedup_with_count().collect_vec();
    if counts.len() < 2 || !is_time_column {
        return Ok(None);
    }
    let granularities = counts.iter().map(|&(_, granularity)| granularity).collect_vec();
    let max_count = counts.iter().map(|&(count, _)| count).max().unwrap_or(0);
    let selected = match context.options.stacked {
        Some(requested) if granularities.contains(&requested) => requested,
        Some(requested) => {
            return Err(ReadError::with_choices(
                format!("The file has no {requested} rows."),
                "stacked",
                &granularities,
            ));
        }
        None => counts
            .iter()
            .find(|&&(count, _)| count * 8 >= max_count)
            .map_or(granularities[0], |&(_, granularity)| granularity),
    };
    // A few dates of finer granularity than `selected` are kept with it.
    let is_rare_finer = |granularity| {
        granularity < selected
            && counts.iter().any(|&(count, other)| other == granularity && count * 8 < max_count)
    };
    let is_selected = |&granularity: &Frequency| {
        granularity == selected || granularity == Frequency::Irregular || is_rare_finer(granularity)
    };
    let rows = time.granularities.iter().positions(is_selected).collect_vec();
    if rows.len() < time.granularities.len() {
        let others = counts.iter().filter(|(_, granularity)| !is_selected(granularity));
        let others =
            others.map(|(rows, granularity)| pluralize(*rows, &format!("{granularity} row"))).join(" and ");
        context.add_note(format!("The file contains several frequencies. Left out {others}."));
        context.add_summary_part(format!("the {selected} rows"));
    }
    context.parsed.inferred_options.stacked = Some(selected);
    context.parsed.stacked = granularities;
    Ok(Some(rows))
}
