//! Writes the code from data.csv to the rows and their target. Both libraries have the same functions for this.

use holdout_spec::{Aggregate, Derivation, Derived, TargetKind};
use holdout_study::ExperimentPlan;
use holdout_table::Frequency;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::script_builder::ScriptBuilder;
use crate::{Export, Language};

/// Whether the script transforms the columns. Otherwise data.csv holds them as transformed.
pub fn can_derive_columns(study: &ExperimentPlan) -> bool {
    let is_written = |derivation: &Derivation| {
        as_call(derivation).is_some() || matches!(derivation, Derivation::FredCodes { .. })
    };
    study.metadata.frequency != Frequency::Numbered && study.experiment.dataset.derive.iter().all(is_written)
}

fn as_call(derivation: &Derivation) -> Option<(&'static str, &Derived)> {
    match derivation {
        Derivation::PctChange(derived) => Some(("compute_pct_change", derived)),
        Derivation::Diff(derived) => Some(("compute_diff", derived)),
        Derivation::Log(derived) => Some(("compute_log", derived)),
        Derivation::LogDiff(derived) => Some(("compute_log_diff", derived)),
        _ => None,
    }
}

pub fn get_output_column(derivation: &Derivation) -> Option<&String> {
    match derivation {
        Derivation::Formula { name, .. } => Some(name),
        _ => as_call(derivation).map(|(_, derived)| derived.name.as_ref().unwrap_or(&derived.from)),
    }
}

/// Writes a call that replaces `data` with `function(data, ...values)`.
fn write_data_update(script: &mut ScriptBuilder, function: &str, values: &[Value]) {
    let language = script.language;
    let arguments = values.iter().map(|value| language.format_literal(value));
    script.write_assignment(
        "data",
        language.format_call(function, ["data".into()].into_iter().chain(arguments)),
    );
}

pub fn write_data(export: Export, script: &mut ScriptBuilder) {
    let (study, language) = (export.study, script.language);
    script.write_heading("Data");
    script.assign_literal("seed", (study.experiment.seed % (1 << 31)).into());
    script.write_line(language.select("set.seed(seed)", "# data.csv is the file as Holdout read it."));
    script.write_assignment("data", "read_data()");
    if can_derive_columns(study) {
        write_derivations(export, script);
    } else if !study.experiment.dataset.derive.is_empty() {
        script
            .limitations
            .push("It does not compute the derived columns: data.csv already contains them.".into());
    }
    let supplied = &study.dataset.supplied;
    if supplied.tests_all && study.metadata.is_tabular() {
        let columns = supplied.columns.iter().map(|(name, _)| name).unique().collect_vec();
        write_data_update(script, "drop_incomplete_rows", &[json!(columns)]);
    } else if supplied.tests_all {
        let count = study.experiment.dataset.target.largest_horizon();
        write_data_update(script, "prepend_empty_rows", &[json!(count)]);
    }
}

fn write_derivations(export: Export, script: &mut ScriptBuilder) {
    let (dataset, language) = (&export.study.experiment.dataset, script.language);
    for derivation in &dataset.derive {
        if let Some(((function, derived), name)) = as_call(derivation).zip(get_output_column(derivation)) {
            let from = language.format_column("data", &derived.from);
            script.write_assignment(&language.format_column("data", name), format!("{function}({from})"));
        } else if let Derivation::FredCodes { r#override } = derivation {
            let kept =
                export.table.columns.iter().filter(|column| {
                    column.as_numbers().is_some() && !dataset.data.drop.contains(&column.name)
                });
            let coded = kept.filter_map(|column| {
                Some((r#override.get(&column.name).copied().or(column.fred_code)?, &column.name))
            });
            for (code, names) in coded.into_group_map().into_iter().filter(|group| group.0 > 1).sorted() {
                write_data_update(script, "apply_fred_code", &[json!(code), json!(names)]);
            }
        }
    }
    if let Some(from) = dataset.data.from {
        let date = String::from(from).replace('T', " ");
        write_data_update(script, "drop_rows_before", &[json!(dataset.data.time), json!(date)]);
    }
}

/// The column `name` of `data`, in the unit of the target.
pub fn format_scaled_column(study: &ExperimentPlan, language: Language, name: &str) -> String {
    let (column, factor) = (language.format_column("data", name), study.experiment.dataset.target.multiply);
    if factor == 1.0 || study.metadata.classes.is_some() { column } else { format!("{column} * {factor}") }
}

pub fn write_target(study: &ExperimentPlan, script: &mut ScriptBuilder) {
    let (target, metadata, language) = (&study.experiment.dataset.target, &study.metadata, script.language);
    if metadata.is_tabular() {
        let column = format_scaled_column(study, language, &target.column);
        script.write_assignment("rows", format!("build_rows({column})"));
    } else {
        write_origins(study, script);
    }
    let Some(classes) = &metadata.classes else { return script.assign_literal("classes", json!([])) };
    script.assign_literal("classes", json!(classes.names));
    script.assign_literal("event", json!(classes.names[classes.event]));
    script.assign_literal("threshold", study.experiment.threshold.into());
    let column = language.format_column("rows", "target");
    let function = if target.r#as == Some(TargetKind::Sign) { "encode_sign" } else { "encode_classes" };
    script.write_assignment(&column, format!("{function}({column})"));
}

fn write_origins(study: &ExperimentPlan, script: &mut ScriptBuilder) {
    let (target, metadata, language) = (&study.experiment.dataset.target, &study.metadata, script.language);
    let column = language.format_column("data", &target.column);
    let series = match target.aggregate {
        Aggregate::Last => column,
        stat => format!("compute_rolling({column}, {}, {})", json!(stat), metadata.horizon),
    };
    let factor = target.multiply;
    script.write_assignment("series", if factor == 1.0 { series } else { format!("{series} * {factor}") });
    let excluded = list_excluded_origins(study).into_iter().map(|period| period + 1).collect_vec();
    let named = [
        ("horizon", json!(metadata.horizon)),
        ("lag_count", json!(study.dataset.target_lag_count)),
        ("first", json!(metadata.periods.first().map(|period| period + 1))),
        ("last", json!(metadata.periods.last().map(|period| period + 1))),
        ("excluded", json!((!excluded.is_empty()).then_some(excluded))),
    ];
    let arguments = ["series".into()].into_iter().chain(language.format_named_arguments(named));
    script.write_assignment("rows", language.format_call("build_origins", arguments));
    if !study.other_horizons.is_empty() {
        script.limitations.push(format!("It forecasts only at horizon {}.", metadata.horizon));
    }
    script.limitations.push("It makes no forecast beyond the last row.".into());
}

/// The periods that have a target and its lags but are no origins, because another horizon's target or a supplied
/// forecast is missing.
fn list_excluded_origins(study: &ExperimentPlan) -> Vec<usize> {
    let (metadata, lag_count) = (&study.metadata, study.dataset.target_lag_count);
    let is_known = |period: usize| metadata.series().get(period).is_some_and(|value| !value.is_nan());
    let skipped = metadata.periods.iter().tuple_windows().flat_map(|(&previous, &next)| previous + 1..next);
    skipped
        .filter(|&period| is_known(period + metadata.horizon))
        .filter(|&period| (0..lag_count).all(|lag| is_known(period - lag)))
        .collect()
}
