//! The `future` features, which override known columns and events beyond the target's last value.

use std::ops::Range;

use holdout_spec::text::format_unknown_name;
use holdout_spec::{DatasetSpec, Diagnostic, Feature, JsonPath};
use itertools::Itertools;

use super::events::PeriodSpans;
use super::time_series_table::TimeSeriesTable;

impl TimeSeriesTable {
    /// Applies the overrides to the periods `future`, in their order. `known_names` are the known columns.
    pub(super) fn apply_future_values(
        &mut self,
        framing: &DatasetSpec,
        known_names: &[&String],
        future: Range<usize>,
    ) -> Result<(), Diagnostic> {
        let mut spans = None;
        for (index, feature) in framing.features.iter().flatten().enumerate() {
            let Feature::Future(entry) = feature else { continue };
            let path = JsonPath::from_dotted("features").index(index);
            self.check_ranges(&entry.dates, &path)?;
            let overlaps = spans.get_or_insert_with(|| PeriodSpans::new(self)).count_overlaps(&entry.dates);
            let periods = future.clone().filter(|&period| entry.dates.is_empty() || overlaps[period] > 0.0);
            let periods = periods.collect_vec();
            if periods.is_empty() {
                self.notes.push(format!(
                    "The value {} of {} is not used, because its dates are outside the forecast period, {} to {}.",
                    entry.value,
                    entry.column,
                    self.format_row_label(future.start),
                    self.format_row_label(future.end - 1)
                ));
            }
            let known = self.columns.iter_mut().filter(|column| known_names.contains(&&column.name));
            let mut columns = known.chain(self.events.iter_mut().map(|event| &mut event.column));
            let Some(column) = columns.find(|column| column.name == entry.column) else {
                return Err(path.key("column").to_diagnostic(self.describe_unknown_column(&entry.column)));
            };
            let values = &mut column.values;
            values.resize(values.len().max(future.end), f64::NAN);
            periods.into_iter().for_each(|period| values[period] = entry.value);
        }
        Ok(())
    }

    /// Says why `name`, which is neither a known column nor an event, cannot have future values.
    fn describe_unknown_column(&self, name: &str) -> String {
        let columns = self.columns.iter().chain(self.events.iter().map(|event| &event.column));
        let names = columns.map(|column| column.name.as_str()).collect_vec();
        match names.contains(&name) {
            true => format!("\"{name}\" is not known in advance. Add it to a \"known\" feature first."),
            false => format_unknown_name("column or event", name, names),
        }
    }
}
