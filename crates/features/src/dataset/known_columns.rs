//! Columns that are known in advance, such as a planned promotion or price.

use holdout_spec::{DatasetSpec, Diagnostic, Feature, JsonPath};
use holdout_table::{Assumption, Column, Gaps, Table, Values};
use itertools::Itertools;

use super::carried::carry_forward;
use super::time_series_table::{NumericColumn, TimeSeriesTable};

impl TimeSeriesTable {
    /// Prepares the columns of the `known` features for a forecast `step_count` periods beyond the target.
    pub(super) fn prepare_known_columns(
        &mut self,
        table: &Table,
        framing: &DatasetSpec,
        step_count: usize,
    ) -> Result<(), Diagnostic> {
        let known = framing.features.iter().flatten().flat_map(|feature| match feature {
            Feature::Known { columns } => &columns[..],
            _ => &[],
        });
        if known.clone().count() > 0 && matches!(framing.data.periods.gaps, Some(Gaps::Zero | Gaps::Previous))
        {
            self.clear_future_target(table, framing);
        }
        let target = self.find_column(&framing.target.column, &JsonPath::default()).ok();
        let history_length = target.map_or(0, |target| count_until_last_value(&target.values));
        let names = known.filter(|&name| *name != framing.target.column).collect_vec();
        for name in &names {
            let is_flag = self.convert_flag(name);
            self.extend_known_column(name, is_flag, history_length, step_count, framing);
        }
        self.apply_future_values(framing, &names, history_length..history_length + step_count)
    }

    /// Converts the column `name` to 1 and 0 if it is a flag, and returns whether it is.
    fn convert_flag(&mut self, name: &str) -> bool {
        if let Some(column) = self.columns.iter_mut().find(|column| column.name == name) {
            let flag = Column::new(name, Values::Number(column.values.clone())).to_flag();
            return flag.map(|values| column.values = values).is_some();
        }
        let flag =
            self.non_numeric_columns.iter().find(|column| column.name == name).and_then(Column::to_flag);
        let Some(values) = flag else { return false };
        self.non_numeric_columns.retain(|column| column.name != name);
        self.flags.push(name.to_owned());
        self.columns.push(NumericColumn {
            name: name.to_owned(),
            values,
            start: 0,
            fred_code: None,
            quantity: Default::default(),
        });
        true
    }

    /// Extends a known column that covers only part of the forecast period: a flag with 0, any other column with
    /// its last value. A column without any future value is extended only if a scenario sets some.
    fn extend_known_column(
        &mut self,
        name: &str,
        is_flag: bool,
        history_length: usize,
        step_count: usize,
        framing: &DatasetSpec,
    ) {
        let Some(index) = self.columns.iter().position(|column| column.name == name) else { return };
        let values = &mut self.columns[index].values;
        let (plan_end, end) = (count_until_last_value(values), history_length + step_count);
        let overrides = framing.features.iter().flatten().filter_map(|feature| match feature {
            Feature::Future(entry) if entry.column == name => Some(entry),
            _ => None,
        });
        let overrides = overrides.collect_vec();
        if plan_end == 0 || (plan_end <= history_length && overrides.is_empty()) {
            return;
        }
        values.resize(values.len().max(end), f64::NAN);
        let carried = carry_forward(values);
        for row in history_length..end {
            values[row] = if is_flag && values[row].is_nan() { 0.0 } else { carried[row] };
        }
        if plan_end < end && overrides.iter().all(|entry| !entry.dates.is_empty()) {
            let continuation =
                if is_flag { "is off".to_owned() } else { format!("stays at {}", carried[plan_end - 1]) };
            self.assumptions.push(Assumption::new(format!(
                "{name} {continuation} after {}{}",
                self.format_row_label(plan_end - 1),
                if overrides.is_empty() { "" } else { ", except where the scenario sets it" }
            )));
        }
    }

    /// Resets the target after its last value to NaN: those rows carry future covariates and must not be
    /// gap-filled.
    fn clear_future_target(&mut self, table: &Table, framing: &DatasetSpec) -> Option<()> {
        let mut data = framing.data.clone();
        data.periods.gaps = None;
        let (unfilled, name) =
            (Self::from_table(table, &data, &framing.derive, None).ok()?, &framing.target.column);
        let length = count_until_last_value(&unfilled.find_column(name, &JsonPath::default()).ok()?.values);
        let target = self.columns.iter_mut().find(|column| column.name == *name).filter(|_| length > 0)?;
        target.values.get_mut(length..).map(|future| future.fill(f64::NAN))
    }
}

fn count_until_last_value(values: &[f64]) -> usize {
    values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1)
}
