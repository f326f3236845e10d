//! Writes each model as Python code.

mod models;
mod recipe;

use holdout_spec::ModelKind;

use self::recipe::write_recipe;
use crate::language::Language::Python;
use crate::model_context::ModelContext;
use crate::script_builder::ScriptBuilder;

/// Returns the code that runs the model, after writing its recipe. None if the script has no counterpart of it.
pub fn write_model(context: &mut ModelContext, script: &mut ScriptBuilder) -> Option<String> {
    use ModelKind::*;
    let estimator = match context.kind() {
        Naive | Mean | Drift | Supplied => return context.format_featureless_model(),
        Garch => return models::format_garch(context),
        Chronos => return models::format_chronos(context),
        Combination => return context.format_combination(&script.models),
        Ar => "standardize(LinearRegression())".into(),
        Linear => models::format_linear(context)?,
        Logistic => models::format_logistic(context)?,
        Lda => "DiscriminantAnalysis(is_pooled=True)".into(),
        Qda => "DiscriminantAnalysis(is_pooled=False)".into(),
        NaiveBayes => Python.format_call("NaiveBayes", context.format_arguments(&[("laplace", "laplace")])),
        Knn => models::format_knn(context),
        Tree => models::format_tree(context)?,
        Forest => models::format_forest(context),
        Boost => models::format_boost(context),
        Mlp => {
            models::format_network(context, "build_dense_layers", &["hidden_units", "activation", "dropout"])
        }
        Lstm => models::format_network(context, "build_lstm_layers", &["units", "dropout"]),
        Saint => models::format_attention_network(context, "Saint"),
        Autoint => models::format_attention_network(context, "AutoInt"),
        Auto | SeasonalNaive | Theta | Ets | Arima | Stl | Intermittent => return None,
    };
    let inputs = format_inputs(context, script)?;
    let tunes_recipe =
        (context.tunes_recipe() || inputs.contains("params[")).then(|| "tunes_recipe=True".into());
    let arguments = [
        context.format_name(),
        format!("lambda X, train, params: {inputs}"),
        format!("lambda params: {estimator}"),
    ];
    let arguments = arguments.into_iter().chain(context.format_evaluation_options()).chain(tunes_recipe);
    Some(Python.format_call("evaluate_model", arguments))
}

/// Writes the recipe, and returns the code that applies it and encodes its output for the model.
fn format_inputs(context: &mut ModelContext, script: &mut ScriptBuilder) -> Option<String> {
    use ModelKind::*;
    let recipe = write_recipe(context, script);
    let needs_full_rank = match context.kind() {
        Linear | Logistic => context.is_always("penalty", 0.0),
        kind => matches!(kind, Lda | Qda),
    };
    Some(match context.kind() {
        Ar => format!("build_target_lags({})", context.format_parameter("order")?),
        Boost | NaiveBayes | Saint | Autoint => format!("encode_native({recipe}, train)"),
        Lstm => format!("encode_sequences({recipe}, train, steps={})", context.format_parameter("steps")?),
        _ if needs_full_rank => format!("drop_collinear(encode_numeric({recipe}, train), train)"),
        _ => format!("encode_numeric({recipe}, train)"),
    })
}
