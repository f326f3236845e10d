//! Estimators from scikit-learn, LightGBM, PyTorch and arch.

use itertools::Itertools;
use serde_json::json;

use crate::language::Language::Python;
use crate::model_context::ModelContext;

const RNG_LIMITATION: &str =
    "it uses different random numbers from Holdout, so its results will be similar but not identical";

/// The suffix of scikit-learn's class names.
fn get_role(context: &ModelContext) -> &'static str {
    if context.has_classes() { "Classifier" } else { "Regressor" }
}

fn format_estimator(class: &str, arguments: Vec<String>, extra_arguments: &[&str]) -> String {
    Python.format_call(class, arguments.into_iter().chain(extra_arguments.iter().map(ToString::to_string)))
}

fn apply_standardize(is_standardized: bool, estimator: String) -> String {
    if is_standardized { Python.format_call("standardize", [estimator]) } else { estimator }
}

fn format_mtry(context: &mut ModelContext) -> Option<String> {
    context.format_parameter("mtry").map(|mtry| format!("min({mtry}, params[\"feature_count\"])"))
}

pub fn format_linear(context: &mut ModelContext) -> Option<String> {
    if context.is_always("penalty", 0.0) {
        return Some("standardize(LinearRegression())".into());
    }
    if context.is_always("mixture", 0.0) {
        return Some(apply_standardize(
            context.is_standardized(),
            format!("Ridge(alpha=params[\"row_count\"] * {})", context.format_parameter("penalty")?),
        ));
    }
    let arguments = context.format_arguments(&[("alpha", "penalty"), ("l1_ratio", "mixture")]);
    Some(apply_standardize(
        context.is_standardized(),
        format_estimator("ElasticNet", arguments, &["tol=1e-9", "max_iter=100_000"]),
    ))
}

pub fn format_logistic(context: &mut ModelContext) -> Option<String> {
    if context.is_always("penalty", 0.0) {
        return Some("standardize(create_logistic_regression(alpha=0, l1_ratio=0))".into());
    }
    if !context.is_standardized() {
        let arguments = context.format_arguments(&[("penalty", "penalty"), ("mixture", "mixture")]);
        return Some(Python.format_call("UnscaledLogisticRegression", arguments));
    }
    let strength = format!("alpha=params[\"row_count\"] * {}", context.format_parameter("penalty")?);
    let arguments = [strength].into_iter().chain(context.format_arguments(&[("l1_ratio", "mixture")]));
    Some(Python.format_call("standardize", [Python.format_call("create_logistic_regression", arguments)]))
}

pub fn format_knn(context: &mut ModelContext) -> String {
    let role = get_role(context);
    context.limitations.push("ties in distance may be broken differently".into());
    let weights = if context.get_value("weight_func") == "inv" { &["weights=\"distance\""][..] } else { &[] };
    apply_standardize(
        context.is_standardized(),
        format_estimator(
            &format!("KNeighbors{role}"),
            context.format_arguments(&[("n_neighbors", "neighbors")]),
            weights,
        ),
    )
}

pub fn format_tree(context: &mut ModelContext) -> Option<String> {
    let role = get_role(context);
    context.limitations.push(
        "scikit-learn needs dummy variables for categorical features, and prunes by impurity, so its tree may differ".into(),
    );
    let impurity = if context.has_classes() {
        "(1 - (rows[\"target\"].value_counts(normalize=True) ** 2).sum())"
    } else {
        "rows[\"target\"].var()"
    };
    let pruning = format!("ccp_alpha={} * {impurity}", context.format_parameter("cost_complexity")?);
    let arguments = context.format_arguments(&[("max_depth", "tree_depth"), ("min_samples_split", "min_n")]);
    let third = format!("({} + 1) // 3 or 1", context.format_parameter("min_n")?);
    let leaf = format!("min_samples_leaf={}", context.format_parameter("min_leaf").unwrap_or(third));
    Some(format_estimator(&format!("DecisionTree{role}"), arguments, &[&pruning, &leaf, "random_state=seed"]))
}

pub fn format_forest(context: &mut ModelContext) -> String {
    let role = get_role(context);
    context.limitations.push(RNG_LIMITATION.into());
    let default_mtry = if context.has_classes() { "\"sqrt\"" } else { "1 / 3" };
    let mtry = if context.get_value("bagged") == true {
        "None".into()
    } else {
        format_mtry(context).unwrap_or(default_mtry.into())
    };
    let features = format!("max_features={mtry}");
    let node =
        format!("min_samples_split=max({}, 2)", context.format_parameter("min_n").unwrap_or("2".into()));
    let extra_arguments = [&features, &node, "random_state=seed", "n_jobs=-1"];
    format_estimator(
        &format!("RandomForest{role}"),
        context.format_arguments(&[("n_estimators", "trees")]),
        &extra_arguments,
    )
}

pub fn format_boost(context: &mut ModelContext) -> String {
    let role = get_role(context);
    context.limitations.push(
        "LightGBM bins and samples the data differently, so its results will be similar but not identical"
            .into(),
    );
    let mut arguments = context.format_arguments(&[
        ("n_estimators", "trees"),
        ("learning_rate", "learn_rate"),
        ("max_depth", "tree_depth"),
        ("num_leaves", "leaves"),
        ("min_child_samples", "min_n"),
        ("min_split_gain", "loss_reduction"),
        ("subsample", "sample_size"),
    ]);
    arguments.extend(
        format_mtry(context)
            .map(|mtry| format!("feature_fraction_bynode={mtry} / params[\"feature_count\"]")),
    );
    let model = format_estimator(
        &format!("LGBM{role}"),
        arguments,
        &["subsample_freq=1", "random_state=seed", "verbose=-1"],
    );
    match context.format_parameter("stop_iter") {
        Some(rounds) => Python.format_call("EarlyStopping", [model, format!("rounds={rounds}")]),
        None => model,
    }
}

/// `layer_function` builds the hidden layers from the parameters `layer_keys`.
pub fn format_network(context: &mut ModelContext, layer_function: &str, layer_keys: &[&str]) -> String {
    format_network_class(context, "Network", "input_size", layer_function, layer_keys)
}

/// `module` is the class of the PyTorch module.
pub fn format_attention_network(context: &mut ModelContext, module: &str) -> String {
    let keys = ["embedding_size", "heads", "attention_layers", "context_rows", "hidden_units", "dropout"];
    format_network_class(context, "AttentionNetwork", "level_counts, train", module, &keys)
}

/// `class` calls `layer_function` with the arguments `inputs`.
fn format_network_class(
    context: &mut ModelContext,
    class: &str,
    inputs: &str,
    layer_function: &str,
    layer_keys: &[&str],
) -> String {
    context.limitations.push(RNG_LIMITATION.into());
    let mut format_same_named =
        |keys: &[&str]| context.format_arguments(&keys.iter().map(|&key| (key, key)).collect_vec());
    let layers =
        Python.format_call(layer_function, [inputs.into()].into_iter().chain(format_same_named(layer_keys)));
    let training = format_same_named(&[
        "epochs",
        "learn_rate",
        "penalty",
        "batch_size",
        "optimizer",
        "momentum",
        "loss",
        "bag",
        "validation",
        "stop_iter",
    ]);
    let scaling = format_same_named(&["standardize", "standardize_target"]);
    Python
        .format_call(class, [format!("lambda {inputs}: {layers}")].into_iter().chain(training).chain(scaling))
}

pub fn format_garch(context: &mut ModelContext) -> Option<String> {
    let (target, horizon) =
        (&context.export.study.experiment.dataset.target, context.export.study.metadata.horizon);
    (target.aggregate == holdout_spec::Aggregate::Sd).then_some(())?;
    context
        .limitations
        .push("arch initializes the variance differently, so its results differ slightly".into());
    let errors = if context.get_value("errors").as_str().is_some_and(|errors| errors != "normal") {
        "t"
    } else {
        "normal"
    };
    let named = [
        ("p", context.get_value("p").clone()),
        ("q", context.get_value("q").clone()),
        ("errors", json!(errors)),
        ("horizon", json!(horizon)),
        ("multiply", json!(target.multiply)),
        ("window", context.get_value("window").clone()),
    ];
    Some(
        Python.format_call(
            "predict_garch",
            [context.format_name(), Python.format_column("data", &target.column)]
                .into_iter()
                .chain(Python.format_named_arguments(named)),
        ),
    )
}

pub fn format_chronos(context: &mut ModelContext) -> Option<String> {
    use holdout_spec::{Aggregate, Feature, Split};
    let study = context.export.study;
    let dataset = &study.experiment.dataset;
    (dataset.target.aggregate == Aggregate::Last).then_some(())?;
    let mut known = context.get_value("known_covariates").as_array()?.clone();
    let mut limitation =
        "it uses the original weights, not rounded to 8 bits, so its results differ slightly".to_owned();
    for feature in dataset.features.iter().flatten() {
        match feature {
            Feature::Known { columns } => known.extend(columns.iter().map(|column| json!(column))),
            Feature::Lag { .. } | Feature::Rolling { .. } | Feature::Change { .. } => {}
            _ => limitation = "it uses the original weights, and no holidays, events or calendar features, so its results differ".into(),
        }
    }
    context.limitations.push(limitation);
    let window = if let Split::Time { window, .. } = study.experiment.split { window } else { None };
    let named = [
        ("horizon", json!(study.metadata.horizon)),
        ("context_length", context.get_value("context_length").clone()),
        ("past", context.get_value("past_covariates").clone()),
        ("known", json!(known)),
        ("is_rolling", json!(window.is_some())),
    ];
    let arguments = [context.format_name()].into_iter().chain(Python.format_named_arguments(named));
    Some(Python.format_call("predict_chronos", arguments))
}
