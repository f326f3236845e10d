use holdout_spec::ExperimentJson;
use holdout_stats::Moments;
use holdout_table::{ColumnKind, ParsedTable};
use itertools::Itertools;
use serde_json::json;

/// Creates the default experiment for a file that has just been opened.
pub fn create_default_experiment(source: &str, reading: &ParsedTable) -> ExperimentJson {
    create_experiment_for_target(source, reading, None)
}

/// Creates the default experiment that predicts the column `target`. With `None`, infers the column.
pub fn create_experiment_for_target(
    source: &str,
    reading: &ParsedTable,
    target: Option<&str>,
) -> ExperimentJson {
    if crate::auto_forecast::is_series(reading) {
        create_series_experiment(source, reading, target)
    } else {
        crate::tabular_experiment::create_tabular_experiment(source, &reading.table, target)
    }
}

/// Lists the columns that [`create_experiment_for_target`] can predict, in the file's order.
pub fn list_default_targets(reading: &ParsedTable) -> Vec<String> {
    let list_candidates = |has_classes| {
        crate::list_target_candidates(&ExperimentJson::default(), has_classes, reading).unwrap_or_default()
    };
    let mut candidates = list_candidates(false);
    if !crate::auto_forecast::is_series(reading) {
        candidates.extend(list_candidates(true));
    }
    reading
        .table
        .columns
        .iter()
        .map(|column| column.name.clone())
        .filter(|name| candidates.contains(name))
        .collect()
}

/// Two baselines and a lasso on a few lags.
pub(crate) fn create_series_experiment(
    source: &str,
    reading: &ParsedTable,
    target: Option<&str>,
) -> ExperimentJson {
    let columns = reading.table.columns.iter();
    let series = columns
        .filter(|column| column.kind() == ColumnKind::Number && Some(&column.name) != reading.time.as_ref())
        .collect_vec();
    let std_dev = |column: &&holdout_table::Column| {
        Moments::from_values(column.as_numbers().unwrap_or_default()).compute_std_dev()
    };
    let target = target
        .or_else(|| crate::auto_forecast::infer_target_column(&reading.table))
        .and_then(|name| reading.table.get_column(name));
    // A lasso's penalty is in the target's unit. Only its order of magnitude is taken from the data.
    let scale = target
        .map(|column| std_dev(&column))
        .filter(|&sd| sd > 0.0)
        .map_or(0, |sd| sd.log10().ceil().clamp(-9.0, 11.0) as i32);
    let power = |exponent: i32| format!("1e{exponent}").parse::<f64>().unwrap_or(1.0);
    let rows = reading.table.row_count();
    let derive =
        series.iter().any(|column| column.fred_code.is_some()).then(|| json!([{"transform": "fred_codes"}]));
    let lowest = if derive.is_some() { power(-5) } else { power(scale - 5) };
    ExperimentJson(json!({
        "title": crate::auto_forecast::get_source_title(source),
        "data": {"source": source, "time": reading.time.as_deref().unwrap_or(holdout_spec::Data::ROW_NUMBERS)},
        "derive": derive.unwrap_or(json!([])),
        "target": {"column": target.map(|column| &column.name), "horizon": 1},
        "features": [{"kind": "lag", "columns": "all", "lags": (1..=(rows / 15).clamp(1, 3)).collect_vec()}],
        "split": {"kind": "time", "test": 0.2},
        "resampling": {"kind": "time_folds", "v": (rows / 8).clamp(2, 5)},
        "recipe": [{"step": "zv"}],
        "models": [
            {"name": "Random walk", "model": "naive"},
            {"name": "AR(1)", "model": "ar", "order": 1},
            {"name": "Lasso", "model": "linear", "mixture": 1,
             "penalty": {"range": [lowest, power(scale).max(lowest)], "scale": "log"}, "search": {"kind": "regular", "levels": 16}},
        ],
    }))
}
