//! Model specifications from parsnip.

use holdout_spec::ModelKind;
use itertools::Itertools;
use serde_json::Value;

use super::recipe::format_pipeline;
use crate::language::Language::R;
use crate::model_context::ModelContext;

/// A call of `function` with the parameters `keys`, piped into `set_engine` with `options`.
fn format_model(
    context: &mut ModelContext,
    function: &str,
    keys: &[&str],
    engine: &str,
    options: Vec<String>,
) -> String {
    let arguments = context.format_arguments(&keys.iter().map(|&key| (key, key)).collect_vec());
    // requirements.rs searches for the start of this call, so it must stay on one line.
    let engine_arguments = [R.quote_string(engine)].into_iter().chain(options).join(", ");
    format_pipeline([R.format_call(function, arguments), format!("set_engine({engine_arguments})")])
}

pub fn format_autoregression(context: &mut ModelContext) -> String {
    let orders = R.format_literal(&context.list_values("order").into());
    R.format_call(
        "evaluate_autoregression",
        [context.format_name(), R.format_named_argument("orders", orders)],
    )
}

pub fn format_linear(context: &mut ModelContext) -> String {
    if context.is_always("penalty", 0.0) {
        "linear_reg()".into()
    } else {
        format_glmnet(context, "linear_reg")
    }
}

pub fn format_logistic(context: &mut ModelContext) -> String {
    let is_multinomial = context.export.study.metadata.outputs_per_row() > 1;
    match (is_multinomial, context.is_always("penalty", 0.0)) {
        (true, true) => "multinom_reg(engine = \"nnet\")".into(),
        (true, false) => format_glmnet(context, "multinom_reg"),
        (false, true) => "logistic_reg()".into(),
        (false, false) => format_glmnet(context, "logistic_reg"),
    }
}

fn format_glmnet(context: &mut ModelContext, function: &str) -> String {
    let mut options = R.format_named_arguments([("standardize", context.get_value("standardize").clone())]);
    // Only with a family object does glmnet leave the target unscaled, as the ridge part needs.
    if context.kind() == ModelKind::Linear && !context.is_always("mixture", 1.0) {
        options.push("family = stats::gaussian()".into());
    }
    format_model(context, function, &["penalty", "mixture"], "glmnet", options)
}

pub fn format_knn(context: &mut ModelContext) -> String {
    context.limitations.push("ties in distance may be broken differently".into());
    let options = R.format_named_arguments([("scale", context.get_value("standardize").clone())]);
    format_model(context, "nearest_neighbor", &["neighbors", "weight_func"], "kknn", options)
}

pub fn format_tree(context: &mut ModelContext) -> String {
    context
        .limitations
        .push("rpart treats ties and missing values differently, so its tree may differ".into());
    let options = context.format_arguments(&[("minbucket", "min_leaf")]);
    format_model(context, "decision_tree", &["cost_complexity", "tree_depth", "min_n"], "rpart", options)
}

pub fn format_forest(context: &mut ModelContext) -> String {
    context.limitations.push(
        "it uses different random numbers from Holdout, so its results will be similar but not identical"
            .into(),
    );
    let default_mtry = if context.has_classes() { "floor(sqrt(.cols()))" } else { "max(1, .cols() %/% 3)" };
    let mtry = if context.get_value("bagged") == true {
        ".cols()".into()
    } else {
        context.format_parameter("mtry").unwrap_or(default_mtry.into())
    };
    let arguments = context
        .format_arguments(&[("trees", "trees"), ("min_n", "min_n")])
        .into_iter()
        .chain([R.format_named_argument("mtry", mtry)]);
    format_pipeline([R.format_call("rand_forest", arguments), "set_engine(\"ranger\")".into()])
}

pub fn format_boost(context: &mut ModelContext) -> String {
    context.limitations.push(
        "XGBoost needs dummy variables for categorical features and bins the data differently, so its \
         results will be similar but not identical"
            .into(),
    );
    let mut options = context.format_arguments(&[("max_leaves", "leaves")]);
    options.push("tree_method = \"hist\", grow_policy = \"lossguide\", lambda = 0".into());
    options.extend((!context.get_value("stop_iter").is_null()).then(|| "validation = 0.1".into()));
    let keys =
        ["trees", "learn_rate", "tree_depth", "min_n", "loss_reduction", "mtry", "sample_size", "stop_iter"];
    let model = format_model(context, "boost_tree", &keys, "xgboost", options);
    if context.list_values("tree_depth") == [Value::Null] {
        format_pipeline([model, "set_args(tree_depth = 30)".into()])
    } else {
        model
    }
}
