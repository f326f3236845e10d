//! Recipes from tidymodels.

use holdout_spec::JsonPath;
use holdout_spec::schema::TYPES;
use itertools::Itertools;
use serde_json::Value;

use crate::language::Language::R;
use crate::model_context::ModelContext;
use crate::script_builder::ScriptBuilder;

pub fn format_pipeline(calls: impl IntoIterator<Item = String>) -> String {
    let mut calls = calls.into_iter();
    calls.next().into_iter().chain(calls.map(|call| R.indent(&call))).join(" |>\n")
}

/// Writes the recipe, and returns its name.
pub fn write_recipe(context: &mut ModelContext, script: &mut ScriptBuilder) -> String {
    let steps = context
        .list_steps()
        .into_iter()
        .filter_map(|(path, step_json)| format_step(context, &path, &step_json))
        .collect_vec();
    if steps.is_empty() {
        return "create_recipe()".into();
    }
    script
        .define_recipe(format_pipeline(["create_recipe()".into()].into_iter().chain(steps)), |name, code| {
            format!("{name} <- {code}\n")
        })
}

fn format_step(context: &mut ModelContext, path: &JsonPath, step: &Value) -> Option<String> {
    let name = step["step"].as_str()?;
    let type_selector = match name {
        "zv" | "nzv" | "rm" | "select" => "all_predictors()",
        "impute_mode" | "unknown" | "other" | "dummy" => "all_nominal_predictors()",
        "date" | "holiday" => "all_datetime_predictors()",
        _ => "all_numeric_predictors()",
    };
    let columns = format_selector(&step["columns"], type_selector);
    let fixed =
        |keys: &[&'static str]| R.format_named_arguments(keys.iter().map(|&key| (key, step[key].clone())));
    let mut tuned =
        |keys: &[&str]| context.format_arguments_at(path, &keys.iter().map(|&key| (key, key)).collect_vec());
    let (function, arguments) = match name {
        "impute_mean" | "impute_median" | "impute_mode" | "unknown" | "zv" | "normalize" | "sqrt" | "rm" => {
            (name, Vec::new())
        }
        "other" | "corr" => (name, tuned(&["threshold"])),
        "nzv" => (name, tuned(&["freq_cut", "unique_cut"])),
        "poly" => (name, tuned(&["degree"])),
        "spline" => ("ns", tuned(&["deg_free"])),
        "clip" => (name, tuned(&["share"])),
        "cut" => {
            let has_breaks = step["breaks"].as_array().is_some_and(|breaks| !breaks.is_empty());
            ("bin", [tuned(&["bins"]), if has_breaks { fixed(&["breaks"]) } else { Vec::new() }].concat())
        }
        "dummy" => (name, fixed(&["one_hot"])),
        "range" => (name, fixed(&["min", "max", "clipping"])),
        "log" => (name, fixed(&["offset", "base"])),
        "yeo_johnson" => ("YeoJohnson", Vec::new()),
        "box_cox" => ("BoxCox", Vec::new()),
        "pca" => {
            let keep = R.format_named_arguments([("keep_original_cols", step["keep"].clone())]);
            (name, [tuned(&["num_comp"]), fixed(&["prefix"]), keep].concat())
        }
        "interact" => {
            let others = if step["with"].is_null() { &step["columns"] } else { &step["with"] };
            ("multiply", vec![R.format_named_argument("with", format_selector(others, type_selector))])
        }
        "ratio" => {
            ("divide", vec![R.format_named_argument("denom", format_selector(&step["denom"], type_selector))])
        }
        "date" => (name, fixed(&["features"])),
        "holiday" => (name, fixed(&["holidays"])),
        "select" => return Some(format!("step_rm(all_predictors() & !({columns}))")),
        _ => {
            context.limitations.push(format!("its recipe omits the step {name}"));
            return None;
        }
    };
    Some(R.format_call(&format!("step_{function}"), [columns].into_iter().chain(arguments)))
}

fn format_selector(selection: &Value, type_selector: &str) -> String {
    let Some(patterns) = selection.as_array() else { return type_selector.into() };
    let format_pattern = |pattern: &str| match TYPES.iter().position(|selector| *selector == pattern) {
        Some(index) => ["all_numeric()", "all_nominal()", "all_datetime()"][index].into(),
        None if pattern.contains('*') => {
            let literal = |part: &str| format!("\\Q{}\\E", part.replace("\\E", "\\E\\\\E\\Q"));
            let regex = pattern.split('*').map(|part| {
                if part.chars().all(|character| character.is_alphanumeric() || character == '_') {
                    part.into()
                } else {
                    literal(part)
                }
            });
            format!(
                "matches({}, ignore.case = FALSE, perl = TRUE)",
                R.quote_string(&format!("^{}$", regex.format(".*")))
            )
        }
        None => format!("any_of({})", R.quote_string(pattern)),
    };
    let chosen = patterns.iter().filter_map(Value::as_str).map(format_pattern).collect_vec();
    format!(
        "{type_selector} & {}",
        if let [only] = &chosen[..] { only.clone() } else { R.format_call("c", chosen) }
    )
}
