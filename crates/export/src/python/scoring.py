def build_outcome(assessed_rows, predicted, is_majority_baseline=False):
    """Collects what the metrics read. For classes, `predicted` has a column of probabilities for each."""
    outcome = {name: values.to_numpy() for name, values in assessed_rows.items()} | {"predicted": predicted}
    if len(classes) > 2:
        outcome["predicted_class"] = predicted.argmax(axis=1)
    elif classes:
        positive = classes.index(event)
        is_positive = predicted[:, positive] >= (0.5 if is_majority_baseline else threshold)
        outcome["predicted_class"] = np.where(is_positive, positive, 1 - positive)
    return outcome


def average_defined(values):
    defined = [value for value in values if np.isfinite(value)]
    return np.mean(defined) if defined else np.nan


def average_by_class(outcome, compute_score):
    """Scores the class `event` against the rest, or macro-averages more than two classes."""
    labels = range(len(classes)) if len(classes) > 2 else [classes.index(event)]
    with np.errstate(invalid="ignore"):
        return average_defined(compute_score(outcome["target"] == label, label) for label in labels)


def compute_rmse(outcome):
    return metrics.root_mean_squared_error(outcome["target"], outcome["predicted"])


def compute_mae(outcome):
    return metrics.mean_absolute_error(outcome["target"], outcome["predicted"])


def compute_naive_error(season):
    """Computes the denominator of MASE, from the series up to the first test origin."""
    return series.iloc[:get_test_rows()["data_row"].iloc[0] + 1].diff(season).abs().mean()


def compute_mase(outcome):
    return compute_mae(outcome) / naive_error if naive_error else np.nan


def compute_percentage_error(outcome, denominators):
    errors = np.abs(outcome["target"] - outcome["predicted"])
    return 100 * np.mean(errors / denominators) if outcome["target"].all() else np.nan


def compute_mape(outcome):
    return compute_percentage_error(outcome, np.abs(outcome["target"]))


def compute_smape(outcome):
    return compute_percentage_error(outcome, (np.abs(outcome["target"]) + np.abs(outcome["predicted"])) / 2)


def compute_qlike_losses(actual, predicted):
    ratios = (actual / np.where((actual > 0) & (predicted > 0), predicted, np.nan)) ** 2
    return ratios - np.log(ratios) - 1


def compute_qlike(outcome):
    return np.mean(compute_qlike_losses(outcome["target"], outcome["predicted"]))


def compute_r2(outcome):
    return metrics.r2_score(outcome["target"], outcome["predicted"]) if np.ptp(outcome["target"]) else np.nan


def compute_directional_accuracy(outcome):
    is_known = ~np.isnan(outcome["latest"])
    actual, predicted = (np.sign(outcome[key] - outcome["latest"])[is_known] for key in ["target", "predicted"])
    return np.mean(actual == predicted) if predicted.any() else np.nan


def compute_accuracy(outcome):
    return metrics.accuracy_score(outcome["target"], outcome["predicted_class"])


def compute_kappa(outcome):
    return metrics.cohen_kappa_score(outcome["target"], outcome["predicted_class"])


def compute_sensitivity(outcome):
    predicted = outcome["predicted_class"]
    return average_by_class(outcome, lambda actual, label: np.sum(actual & (predicted == label)) / np.sum(actual))


def compute_specificity(outcome):
    predicted = outcome["predicted_class"]
    return average_by_class(outcome, lambda actual, label: np.sum(~actual & (predicted != label)) / np.sum(~actual))


def compute_precision(outcome):
    def compute_score(actual, label):
        predicted = outcome["predicted_class"] == label
        return np.sum(actual & predicted) / np.sum(predicted)

    return average_by_class(outcome, compute_score)


def compute_f1(outcome):
    def compute_score(actual, label):
        predicted = outcome["predicted_class"] == label
        return 2 * np.sum(actual & predicted) / (np.sum(actual) + np.sum(predicted))

    return average_by_class(outcome, compute_score)


def compute_roc_auc(outcome):
    """With more than two classes it is the mean over pairs of Hand and Till (2001)."""
    def compute_area(positive, negative):
        is_in_pair = np.isin(outcome["target"], [positive, negative])
        actual, predicted = outcome["target"][is_in_pair], outcome["predicted"][is_in_pair, positive]
        return metrics.roc_auc_score(actual == positive, predicted)

    pairs = permutations(np.unique(outcome["target"]), 2)
    return average_defined(compute_area(a, b) for a, b in pairs if len(classes) > 2 or classes[a] == event)


def compute_pr_auc(outcome):
    def compute_area(actual, label):
        if actual.all() or not actual.any():
            return np.nan
        precision, recall, _ = metrics.precision_recall_curve(actual, outcome["predicted"][:, label])
        return metrics.auc(recall, precision)

    return average_by_class(outcome, compute_area)


def compute_brier(outcome):
    return np.mean(np.sum((outcome["predicted"] - np.eye(len(classes))[outcome["target"]]) ** 2, axis=1)) / 2


def compute_log_loss(outcome):
    probabilities = outcome["predicted"][np.arange(len(outcome["target"])), outcome["target"]]
    return -np.mean(np.log(probabilities.clip(np.finfo(float).eps)))


def print_scores():
    """Prints each model's test scores, and the largest absolute difference between its predictions and Holdout's."""
    expected = pd.read_csv("holdout.csv", header=0, names=list(range(len(model_names))), skip_blank_lines=False)
    table = {}
    for index, name in enumerate(model_names):
        if name in predictions:
            outcome = build_outcome(get_test_rows(), predictions[name], name in majority_baselines)
            predicted = predictions[name][:, classes.index(event)] if classes else predictions[name]
            table[name] = {metric: compute_score(outcome) for metric, compute_score in scorers.items()}
            differences = np.abs(predicted - expected[index].to_numpy()) if len(expected) else np.nan
            table[name]["from_holdout"] = np.max(differences)
    print(pd.DataFrame(table).T.to_string(float_format="{:.6g}".format))


def print_diebold_mariano(baseline, horizon, loss, alternative):
    """Uses the correction of Harvey, Leybourne and Newbold (1997), as R's forecast::dm.test does."""
    actual = get_test_rows()["target"].to_numpy()
    losses = {
        name: compute_qlike_losses(actual, predicted) if loss == "qlike"
        else np.abs(actual - predicted) ** (2 if loss == "squared" else 1)
        for name, predicted in predictions.items()
    }
    print("Diebold-Mariano tests against", json.dumps(baseline))
    for name in losses:
        differences = losses[name] - losses[baseline]
        n, centered = len(differences), differences - differences.mean()
        if n <= horizon or not np.ptp(differences) > 0:
            continue
        covariances = np.array([centered[lag:] @ centered[:n - lag] / n * (2 if lag else 1) for lag in range(horizon)])
        variance = covariances.sum() if covariances.sum() > 0 else covariances @ (1 - np.arange(horizon) / horizon)
        statistic = differences.mean() * np.sqrt((n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / variance)
        cdf = stats.t.cdf(statistic, n - 1)
        p_value = {"less": cdf, "greater": 1 - cdf, "two_sided": 2 * min(cdf, 1 - cdf)}[alternative]
        print(f"  {json.dumps(name)}: statistic {statistic:.3f}, p-value {p_value:.4f}")
