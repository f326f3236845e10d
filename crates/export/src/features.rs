//! Writes the features. For a series, the script builds lags and windows and reads the others from data.csv.

use std::collections::HashSet;

use holdout_protocol::BundleRequest;
use holdout_spec::{Feature, Selection};
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::Export;
use crate::rows::get_output_column;
use crate::script_builder::ScriptBuilder;

/// A call of a library function that builds features of a series.
struct FeatureCall {
    function: &'static str,
    arguments: Vec<(&'static str, Value)>,
    feature_names: Vec<String>,
}

/// The features with missing values that the model at `model_index` receives forward-filled.
pub fn list_forward_filled(study: &ExperimentPlan, model_index: usize) -> Vec<&String> {
    let recipe = &study.candidates[model_index][0].workflow.recipe;
    let uses_features = study.experiment.models[model_index].uses_features();
    let is_filled = |name: &&String| uses_features && !recipe.iter().any(|step| step.imputes(name));
    study.metadata.carried_features.iter().filter(is_filled).collect()
}

pub fn uses_forward_fill(study: &ExperimentPlan) -> bool {
    (0..study.experiment.models.len()).any(|index| !list_forward_filled(study, index).is_empty())
}

fn list_window_calls(export: Export) -> Vec<FeatureCall> {
    let dataset = &export.study.experiment.dataset;
    let given =
        export.table.columns.iter().filter(|column| column.as_numbers().is_some()).map(|column| &column.name);
    let numeric = given
        .filter(|name| !dataset.data.drop.contains(name))
        .chain(dataset.derive.iter().filter_map(get_output_column))
        .unique()
        .collect_vec();
    let used_names: HashSet<_> = export.study.metadata.features.iter().collect();
    // Returns the columns that give the study at least one feature, and the names of all their features.
    let select_columns = |selection: &Selection, infix: &str, sizes: &[usize]| {
        let list_names =
            |column: &str| sizes.iter().map(|size| format!("{column}_{infix}{size}")).collect_vec();
        let columns = numeric
            .iter()
            .filter(|column| selection.contains(column))
            .filter(|column| list_names(column).iter().any(|name| used_names.contains(name)))
            .collect_vec();
        (json!(columns), columns.iter().flat_map(|column| list_names(column)).collect_vec())
    };
    let create_call = |feature: &Feature| match feature {
        Feature::Lag { columns, lags } => {
            let (columns, feature_names) = select_columns(columns, "lag", lags);
            let arguments = vec![("columns", columns), ("lags", json!(lags))];
            Some(FeatureCall { function: "build_lags", arguments, feature_names })
        }
        Feature::Rolling { columns, stat, windows, lag, multiply } => {
            let (columns, feature_names) = select_columns(columns, json!(stat).as_str()?, windows);
            let values = [columns, json!(stat), json!(windows), json!(lag), json!(multiply)];
            let arguments =
                ["columns", "stat", "windows", "lag", "multiply"].into_iter().zip(values).collect();
            Some(FeatureCall { function: "build_windows", arguments, feature_names })
        }
        _ => None,
    };
    let default_features =
        [Feature::Lag { columns: Selection::Named(vec![dataset.target.column.clone()]), lags: vec![1] }];
    let features = dataset.features.as_deref().unwrap_or(&default_features).iter().enumerate();
    features
        .filter(|&(index, _)| !dataset.is_repeated_window(index))
        .filter_map(|(_, feature)| create_call(feature))
        .filter(|call| !call.feature_names.is_empty())
        .collect()
}

/// The features of a series that are precomputed in data.csv, such as indicators and holidays.
pub fn list_precomputed_features(export: Export) -> Vec<String> {
    let metadata = &export.study.metadata;
    if metadata.is_tabular() {
        return Vec::new();
    }
    let computed: HashSet<_> =
        list_window_calls(export).into_iter().flat_map(|call| call.feature_names).collect();
    metadata.features.iter().filter(|name| !computed.contains(*name)).cloned().collect()
}

pub fn write_features(export: Export, script: &mut ScriptBuilder) {
    let (metadata, language) = (&export.study.metadata, script.language);
    let selection = format!("[{}]", language.format_literal(&json!(metadata.features)));
    if metadata.is_tabular() {
        return script.write_assignment("features", format!("data{selection}"));
    }
    let (window_calls, precomputed) = (list_window_calls(export), list_precomputed_features(export));
    let format_features = |table: &str, suffix: &str| {
        let format_call = |function, arguments| {
            let arguments = [table.into()].into_iter().chain(language.format_named_arguments(arguments));
            language.format_call(function, arguments)
        };
        let calls = window_calls.iter().map(|call| format_call(call.function, call.arguments.clone()));
        let arguments = vec![("columns", json!(precomputed)), ("suffix", json!(suffix))];
        let precomputed_call =
            (!precomputed.is_empty()).then(|| format_call("select_precomputed", arguments));
        language.format_call("concat_columns", calls.chain(precomputed_call))
    };
    script.write_assignment("features", format_features("data", BundleRequest::PRECOMPUTED_SUFFIX));
    let built_names = window_calls.iter().flat_map(|call| &call.feature_names).chain(&precomputed);
    if !built_names.unique().eq(&metadata.features) {
        script.write_assignment("features", format!("features{selection}"));
    }
    if uses_forward_fill(export.study) {
        script.write_assignment("filled", language.select("tidyr::fill(data, everything())", "data.ffill()"));
        script.write_assignment("filled_features", format_features("filled", BundleRequest::FILLED_SUFFIX));
    }
}
