//! Recipes in pandas.

use holdout_spec::JsonPath;
use itertools::Itertools;
use serde_json::Value;

use crate::language::Language::Python;
use crate::library::has_definition;
use crate::model_context::ModelContext;
use crate::script_builder::ScriptBuilder;

/// Writes the recipe's function, and returns a call to it.
pub fn write_recipe(context: &mut ModelContext, script: &mut ScriptBuilder) -> String {
    let steps = context
        .list_steps()
        .into_iter()
        .filter_map(|(path, step_json)| format_step(context, &path, &step_json))
        .collect_vec();
    if steps.is_empty() {
        return "X".into();
    }
    let define = |name: &str, code: &str| {
        format!(
            "def {name}(X, train, params):\n    \"\"\"Each step is fitted on the rows `train` only.\"\"\"\n{code}\n    return X\n\n"
        )
    };
    script.define_recipe(Python.indent(&steps.join("\n")), define) + "(X, train, params)"
}

fn format_step(context: &mut ModelContext, path: &JsonPath, step: &Value) -> Option<String> {
    let name = step["step"].as_str()?;
    let function = format!("step_{name}");
    if !has_definition(Python, &function) {
        context.limitations.push(format!("its recipe omits the step {name}"));
        return None;
    }
    let selector = match name {
        "zv" | "nzv" | "rm" | "select" => "select_columns",
        "impute_mode" | "unknown" | "other" | "dummy" => "select_nominal",
        "date" | "holiday" => "select_dates",
        _ => "select_numeric",
    };
    let select = |selection: &Value| {
        let patterns =
            selection.as_array().into_iter().flatten().map(|pattern| Python.format_literal(pattern));
        Python.format_call(selector, ["X".into()].into_iter().chain(patterns))
    };
    let mut arguments = vec!["X".into(), "train".into(), select(&step["columns"])];
    for (key, value) in step.as_object()?.iter().filter(|(_, value)| !value.is_null()) {
        match key.as_str() {
            "step" | "columns" => {}
            "with" => arguments.push(format!("others={}", select(value))),
            "denom" => arguments.push(format!("denom={}", select(value))),
            _ => arguments.extend(context.format_arguments_at(path, &[(key, key)])),
        }
    }
    Some(format!("X = {}", Python.format_call(&function, arguments)))
}
