//! Writes each model as R code for tidymodels.

mod models;
mod recipe;

use holdout_spec::ModelKind;

use self::recipe::write_recipe;
use crate::language::Language::R;
use crate::model_context::ModelContext;
use crate::script_builder::ScriptBuilder;

/// Returns the code that runs the model, after writing its recipe. None if the script has no counterpart of it.
pub fn write_model(context: &mut ModelContext, script: &mut ScriptBuilder) -> Option<String> {
    use ModelKind::*;
    let model = match context.kind() {
        Naive | Mean | Drift | Supplied => return context.format_featureless_model(),
        Combination => return context.format_combination(&script.models),
        Ar => return Some(models::format_autoregression(context)),
        Linear => models::format_linear(context),
        Logistic => models::format_logistic(context),
        Lda => "discrim_linear(engine = \"MASS\")".into(),
        Qda => "discrim_quad(engine = \"MASS\")".into(),
        NaiveBayes => R.format_call("naive_Bayes", context.format_arguments(&[("Laplace", "laplace")])),
        Knn => models::format_knn(context),
        Tree => models::format_tree(context),
        Forest => models::format_forest(context),
        Boost => models::format_boost(context),
        Mlp | Lstm | Saint | Autoint | Auto | SeasonalNaive | Theta | Ets | Arima | Stl | Intermittent
        | Chronos | Garch => {
            return None;
        }
    };
    let arguments = [context.format_name(), write_recipe(context, script), model];
    Some(R.format_call("evaluate_model", arguments.into_iter().chain(context.format_evaluation_options())))
}
