//! The dataset of a table without a time column: its rows that have a target, then the points of the prediction
//! grid.

use std::borrow::Cow;
use std::sync::Arc;

use holdout_codec::hash_value;
use holdout_dataset::{DatasetMetadata, DatasetRequest, RowIndex, Subjects};
use holdout_spec::text::{format_unknown_name, pluralize};
use holdout_spec::{
    Aggregate, Data, DatasetSpec, Derivation, Diagnostic, Feature, JsonPath, PredictionGrid,
    PredictionGridAxis,
};
use holdout_stats::{compute_median, find_mode};
use holdout_table::{Column, ColumnKind, Frequency, Table, Values};
use itertools::Itertools;

use super::categorical::{encode_categories, encode_strata, encode_target};
use super::external_forecasts::ForecastColumns;
use super::leakage::{describe_exclusion, find_leak, is_kept_by_name};
use super::row_filter::{DerivedTable, filter_rows};
use super::storage::FeatureStorage;
use super::{Dataset, FeatureType};

pub fn build_tabular_dataset(
    source_table: &Arc<Table>,
    spec: &DatasetRequest,
) -> Result<Dataset, Diagnostic> {
    let DatasetSpec { data, target, features, .. } = &spec.framing;
    let DerivedTable { table, kept_rows: kept, mut notes } =
        derive_table(source_table, data, &spec.framing.derive)?;
    let targets = find_column(&table, &target.column, "target.column")?;
    let mut periods = (0..table.row_count()).collect_vec();
    if targets.count_missing() > 0 {
        periods.retain(|&row| !targets.is_missing(row));
    }
    let supplied = ForecastColumns::new(spec, |name, path| {
        let column =
            find_column(&table, name, "").map_err(|diagnostic| path.to_diagnostic(diagnostic.message))?;
        column
            .as_numbers()
            .map(<[f64]>::to_vec)
            .ok_or_else(|| path.to_diagnostic(format!("\"{name}\" is not numeric.")))
    })?;
    match table.row_count() - periods.len() {
        _ if periods.is_empty() => {
            return Err(JsonPath::from_dotted("target.column")
                .to_diagnostic(format!("\"{}\" is empty.", target.column)));
        }
        0 => {}
        dropped => notes.push(format!(
            "Rows in which {} is missing are left out ({}).",
            target.column,
            pluralize(dropped, "row")
        )),
    }
    let mut assumptions =
        Vec::from_iter(supplied.retain_complete_rows(spec, &mut periods, &[0], &mut notes)?);
    let table = match table {
        _ if periods.len() < table.row_count() => Arc::new(table.take_rows(&periods)),
        Cow::Owned(table) => Arc::new(table),
        Cow::Borrowed(_) => source_table.clone(),
    };
    let (mut values, classes) = encode_target(find_column(&table, &target.column, "target.column")?, target)?;
    if classes.is_none() {
        values.iter_mut().for_each(|value| *value *= target.multiply);
    }

    let supplied = supplied.select_rows(&periods, 0, if classes.is_none() { target.multiply } else { 1.0 });

    let mut reserved_columns = data.drop.iter().chain(&data.ids).chain([&target.column]).collect_vec();
    reserved_columns.extend(spec.supplied.columns.iter().map(|entry| &entry.0));
    data.drop.iter().try_for_each(|name| find_column(source_table, name, "data.drop").map(drop))?;
    data.ids.iter().try_for_each(|name| find_column(&table, name, "data.ids").map(drop))?;
    let mut labels = indexmap::IndexMap::new();
    for key in &spec.keys {
        let column = find_column(&table, &key.column, &key.field)?;
        labels.insert(
            key.field.clone(),
            if key.is_stratum { encode_strata(column) } else { encode_categories(column) },
        );
        reserved_columns.extend((!key.is_stratum).then_some(&key.column));
    }
    let mut selections = Vec::new();
    for (index, feature) in features.iter().flatten().enumerate() {
        let Feature::Columns { columns } = feature else { continue };
        let names = || table.columns.iter().map(|column| column.name.as_str());
        if let Some(name) = columns.find_unmatched(names()) {
            return Err(JsonPath::from_dotted("features")
                .index(index)
                .key("columns")
                .to_diagnostic(format_unknown_name("column", name, names())));
        }
        selections.push(columns);
    }
    let is_selected =
        |name: &String| features.is_none() || selections.iter().any(|selection| selection.contains(name));
    let (mut usable, mut left_out) = (Vec::new(), Vec::<Arc<str>>::new());
    let candidates = table
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| !reserved_columns.contains(&&column.name) && is_selected(&column.name))
        .collect_vec();
    for &(index, column) in &candidates {
        match find_leak(column, &values, classes.is_some()) {
            // A sole feature is always kept: it is the subject of the study.
            Some(reason) if candidates.len() > 1 && !is_kept_by_name(spec, &column.name) => {
                assumptions.push(describe_exclusion(spec, &column.name, reason));
                left_out.push(column.name.as_str().into());
            }
            leak => {
                notes.extend(leak.map(|reason| {
                    format!("{} is used as a feature, although it looks like {reason}.", column.name)
                }));
                usable.push((index, column));
            }
        }
    }
    left_out.extend(spec.keys.iter().filter(|key| !key.is_stratum).map(|key| key.column.as_str().into()));
    let (column_indices, columns): (Vec<usize>, Vec<&Column>) = usable.into_iter().unzip();
    let get_feature_type = |column: &&Column| match &column.values {
        Values::Text { levels, .. } => FeatureType::Category(levels.as_slice().into()),
        Values::Date(_) => FeatureType::Date,
        _ => FeatureType::Number,
    };
    let forms = columns.iter().map(get_feature_type).collect_vec();
    let mut features = column_indices
        .into_iter()
        .map(|column_index| FeatureStorage::from_column(&table, column_index))
        .collect_vec();
    let canvas = append_prediction_grid(&columns, &mut features, &target.over)?;

    if let Some(kept) = kept {
        periods.iter_mut().for_each(|row| *row = kept[*row]);
    }
    let metadata = DatasetMetadata {
        // A recipe's column names enter the key only through the features, so editing one recipe keeps the other
        // models' cached fits.
        key: hash_value(&(DatasetRequest { recipe_columns: Vec::new(), ..spec.clone() }, &left_out)),
        subjects: Subjects::find(table.columns.iter().filter(|column| column.name != target.column)),
        carried_features: Vec::new(),
        assumptions,
        frequency: Frequency::Numbered,
        horizon: 1,
        features: columns.iter().map(|column| column.name.clone()).collect(),
        target: values,
        row_index: RowIndex::Tabular { prediction_grid: canvas },
        periods,
        classes,
        labels,
        notes,
    };
    Ok(Dataset {
        names: columns.iter().map(|column| Arc::from(column.name.as_str())).collect(),
        source_columns: metadata.features.clone(),
        has_missing: features.iter().map(|values| holdout_stats::has_missing(values)).collect(),
        origins: Vec::new(),
        values: Vec::new(),
        skipped: Default::default(),
        carried: Default::default(),
        season_slots: Default::default(),
        excluded: left_out,
        aggregate: Aggregate::Last,
        multiplier: target.multiply,
        regressors: Vec::new(),
        covariates: Vec::new(),
        has_given_seasons: false,
        levels: Default::default(),
        external_forecasts: supplied,
        metadata,
        features,
        feature_types: forms,
    })
}

pub fn find_column<'a>(table: &'a Table, name: &str, field: &str) -> Result<&'a Column, Diagnostic> {
    let names = table.columns.iter().map(|column| column.name.as_str());
    table
        .get_column(name)
        .ok_or_else(|| JsonPath::from_dotted(field).to_diagnostic(format_unknown_name("column", name, names)))
}

/// The rows that pass the filter, with the derived columns.
pub fn derive_table<'a>(
    source_table: &'a Table,
    data: &Data,
    derivations: &[Derivation],
) -> Result<DerivedTable<'a>, Diagnostic> {
    let DerivedTable { mut table, kept_rows: kept, notes } = filter_rows(source_table, data)?;
    for (index, derivation) in derivations.iter().enumerate() {
        let path = JsonPath::from_dotted("derive").index(index);
        let column = match derivation {
            Derivation::Log(log) => {
                let from = find_column(&table, &log.from, "from")
                    .map_err(|diagnostic| diagnostic.with_parent(&path))?;
                let values = from
                    .as_numbers()
                    .ok_or_else(|| path.to_diagnostic(format!("\"{}\" is not numeric.", log.from)))?;
                if let Some((row, value)) = values.iter().find_position(|&&value| value <= 0.0) {
                    return Err(path.to_diagnostic(format!(
                        "\"{}\" has no logarithm: it is {value} in row {}.",
                        log.from,
                        row + 1
                    )));
                }
                Column::new(
                    log.name.as_ref().unwrap_or(&log.from),
                    Values::Number(values.iter().map(|value| value.ln()).collect()),
                )
            }
            Derivation::Formula { name, formula } => table
                .compute_column(name, formula)
                .map_err(|error| path.key("formula").to_diagnostic(error.message))?,
            _ => return Err(path.to_diagnostic("This requires a date column.")),
        };
        let columns = &mut table.to_mut().columns;
        match columns.iter_mut().find(|old| old.name == column.name) {
            Some(old) => *old = column,
            None => columns.push(column),
        }
    }
    Ok(DerivedTable { table, kept_rows: kept, notes })
}

/// Appends the points of the prediction grid to `features`.
fn append_prediction_grid(
    columns: &[&Column],
    features: &mut [FeatureStorage],
    over: &[String],
) -> Result<Option<PredictionGrid>, Diagnostic> {
    let path = JsonPath::from_dotted("target.over");
    let numeric = || columns.iter().positions(|column| column.kind() == ColumnKind::Number);
    let find = |name: &String| {
        let unknown = || {
            path.to_diagnostic(format_unknown_name(
                "numeric feature",
                name,
                numeric().map(|index| columns[index].name.as_str()),
            ))
        };
        numeric().find(|&index| columns[index].name == *name).ok_or_else(unknown)
    };
    let axis_features: Vec<usize> = match over.len() {
        0 => numeric().filter(|_| columns.len() <= 2).collect(),
        1 | 2 => over.iter().unique().map(find).try_collect()?,
        _ => return Err(path.to_diagnostic("Fitted values can be plotted against only one or two features.")),
    };
    let point_count = if axis_features.len() == 1 { 200 } else { 60 };
    let axis = |&feature: &usize| {
        let values = features[feature].iter().map(|&value| (!value.is_nan()).then_some(value)).collect_vec();
        let (low, high) = values.iter().flatten().minmax().into_option().filter(|(low, high)| low < high)?;
        let grid = (0..point_count)
            .map(|point| low + (high - low) * (point as f64 + 0.5) / point_count as f64)
            .collect();
        Some(PredictionGridAxis { name: columns[feature].name.clone(), grid, values })
    };
    let Some(axes) =
        axis_features.iter().map(axis).collect::<Option<Vec<_>>>().filter(|axes| !axes.is_empty())
    else {
        return Ok(None);
    };
    let canvas = PredictionGrid { has_fixed_features: columns.len() > axes.len(), axes };
    for (feature, values) in features.iter_mut().enumerate() {
        let typical =
            if columns[feature].as_text().is_some() { find_mode(values) } else { compute_median(values) };
        let value =
            |point: usize| match axis_features.iter().position(|&axis_feature| axis_feature == feature) {
                Some(axis) => {
                    canvas.axes[axis].grid[if axis == 0 { point % point_count } else { point / point_count }]
                }
                None => typical.unwrap_or(f64::NAN),
            };
        values.to_mut().extend((0..canvas.point_count()).map(value));
    }
    Ok(Some(canvas))
}
