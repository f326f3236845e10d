def standardize(model):
    return make_pipeline(StandardScaler(), model)


class SparseLogisticRegression(LogisticRegression):
    """The SAGA solver stops before the intercept converges if all coefficients are 0."""

    def fit(self, X, y):
        super().fit(X, y)
        if not self.coef_.any():
            log_counts = np.log(np.unique(y, return_counts=True)[1])
            self.intercept_ = np.diff(log_counts) if len(log_counts) == 2 else log_counts
        return self


def create_logistic_regression(alpha, l1_ratio):
    """`alpha` is the penalty times the row count."""
    defaults = LogisticRegression().get_params()
    # scikit-learn 1.10 replaces `C` with its inverse, `alpha`.
    options = {"alpha": alpha} if "alpha" in defaults else {"C": 1 / alpha if alpha else np.inf}
    if alpha == 0 or l1_ratio == 0:
        return LogisticRegression(solver="newton-cg", tol=1e-10, max_iter=1000, **options)
    # Before 1.8, it ignores `l1_ratio` and fits ridge unless `penalty` is set. Later versions deprecate `penalty`.
    if defaults.get("penalty") == "l2":
        options["penalty"] = "elasticnet"
    return SparseLogisticRegression(
        l1_ratio=l1_ratio, solver="saga", tol=1e-8, max_iter=20_000, random_state=seed, **options
    )


class UnscaledLogisticRegression:
    """Penalizes the coefficients of unstandardized features, on which scikit-learn's SAGA solver does not converge."""

    def __init__(self, penalty, mixture):
        self.l1, self.l2 = penalty * mixture, penalty * (1 - mixture)

    def build_design(self, X):
        return np.column_stack([np.ones(len(X)), self.scaler.transform(X)])

    def compute_log_probabilities(self, scores):
        """Of two classes, only the second has a score."""
        return special.log_softmax(np.hstack([0 * scores, scores]) if scores.shape[1] == 1 else scores, axis=1)

    def fit(self, X, y):
        self.scaler = StandardScaler().fit(X)
        design, indicators = self.build_design(X), y[:, None] == np.unique(y)
        shape = (2, design.shape[1], indicators.shape[1] if indicators.shape[1] > 2 else 1)
        # The solver works on standardized features, so each penalty is rescaled. The intercept has none.
        weights = np.append(0, 1 / self.scaler.scale_)[:, None]

        def compute_loss_and_gradient(parts):
            # Each coefficient is the difference of two non-negative parts, which makes the L1 penalty smooth.
            positive, negative = parts.reshape(shape)
            log_probabilities = self.compute_log_probabilities(design @ (positive - negative))
            residuals = (np.exp(log_probabilities) - indicators)[:, -shape[2]:]
            unscaled = weights * (positive - negative)
            penalty = np.sum(self.l1 * weights * (positive + negative) + self.l2 / 2 * unscaled**2)
            gradient = design.T @ residuals / len(y) + self.l2 * weights * unscaled
            return penalty - log_probabilities[indicators].mean(), np.ravel([gradient, -gradient] + self.l1 * weights)

        solution = optimize.minimize(compute_loss_and_gradient, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B",
                                     bounds=optimize.Bounds(0, np.inf), options={"ftol": 1e-16, "gtol": 1e-10})
        self.coefficients = np.subtract(*solution.x.reshape(shape))
        return self

    def predict_proba(self, X):
        return np.exp(self.compute_log_probabilities(self.build_design(X) @ self.coefficients))


class DiscriminantAnalysis:
    """Normal classes with unbiased covariance matrices, as in R's MASS. `is_pooled` selects LDA rather than QDA."""

    def __init__(self, is_pooled):
        self.is_pooled = is_pooled

    def fit(self, X, y):
        self.scaler = StandardScaler().fit(X)
        groups = [self.scaler.transform(X[y == label]) for label in np.unique(y)]
        deviations = [group - group.mean(axis=0) for group in groups]
        scatters = [deviation.T @ deviation for deviation in deviations]
        self.log_priors = np.log([len(group) / len(y) for group in groups])
        self.densities = [
            stats.multivariate_normal(
                group.mean(axis=0),
                sum(scatters) / (len(y) - len(groups)) if self.is_pooled else scatter / (len(group) - 1),
            )
            for group, scatter in zip(groups, scatters)
        ]
        return self

    def predict_proba(self, X):
        log_densities = np.column_stack([density.logpdf(self.scaler.transform(X)) for density in self.densities])
        return special.softmax(self.log_priors + log_densities, axis=1)


class NaiveBayes:
    """Normal densities for numbers and level frequencies for categories, as in R's e1071. Skips missing values."""

    def __init__(self, laplace):
        self.laplace = laplace

    def fit(self, X, y):
        self.X, self.y = X, y
        return self

    def compute_log_densities(self, x, training, in_class):
        if x.dtype == "category":
            counts = in_class.value_counts(sort=False).to_numpy() + self.laplace
            frequencies = counts / counts.sum() if counts.sum() else np.full(len(counts), 1 / len(counts))
            return np.log(np.where(frequencies > 0, frequencies, 1e-3))[x.cat.codes]
        mean = in_class.mean() if in_class.count() else training.mean()
        std_dev = in_class.std() if in_class.nunique() > 1 else training.std() * (1e-3 if in_class.count() > 1 else 1)
        return stats.norm.logpdf(x, mean, std_dev)

    def predict_proba(self, X):
        labels, counts = np.unique(self.y, return_counts=True)
        log_posteriors = np.tile(np.log(counts), (len(X), 1))
        for name in X.columns[self.X.nunique() > 1]:
            for index, label in enumerate(labels):
                log_densities = self.compute_log_densities(X[name], self.X[name], self.X[name][self.y == label])
                log_posteriors[:, index] += np.where(X[name].isna(), 0, log_densities)
        return special.softmax(log_posteriors, axis=1)


def split_validation_rows(y, fraction):
    """Returns training and validation indices. The latter are the last rows of a series, or else random rows."""
    order = np.arange(len(y)) if "latest" in rows else np.random.default_rng(seed).permutation(len(y))
    train, validation = np.split(order, [len(y) - int(np.ceil(fraction * len(y)))])
    # A class needs training rows.
    is_unseen = ~np.isin(y[validation], y[train]) & bool(classes)
    return np.concatenate([train, validation[is_unseen]]), validation[~is_unseen]


class EarlyStopping:
    """Stops boosting once the loss on a tenth of the training rows has not improved for `rounds` trees."""

    def __init__(self, model, rounds):
        self.model, self.rounds = model, rounds

    def fit(self, X, y):
        train, validation = split_validation_rows(y, 0.1)
        # LightGBM 4.7 replaces `eval_set` with `eval_X` and `eval_y`.
        if "eval_X" in inspect.signature(self.model.fit).parameters:
            options = {"eval_X": X.iloc[validation], "eval_y": y[validation]}
        else:
            options = {"eval_set": [(X.iloc[validation], y[validation])]}
        callbacks = [early_stopping(self.rounds, verbose=False)]
        return self.model.fit(X.iloc[train], y[train], callbacks=callbacks, **options)


def predict_latest(name):
    predictions[name] = get_test_rows()["latest"].to_numpy()


def predict_training_mean(name):
    """For classes it predicts the majority class, whatever `threshold` is."""
    predictions[name] = np.concatenate([predict_constant(train, len(assess)) for train, assess in test_folds])
    majority_baselines.append(name)


def predict_drift(name, horizon):
    """Adds `horizon` times the mean change in the training window to the latest value."""
    forecasts = []
    for train, assess in test_folds:
        start, origins = rows["data_row"][train[0]] if train[0] else 0, rows["data_row"][assess]
        start = series[start:].first_valid_index()
        slope = (series[origins.iloc[0]] - series[start]) / (origins.iloc[0] - start)
        forecasts.append(series[origins] + horizon * slope)
    predictions[name] = np.concatenate(forecasts)


def predict_garch(name, returns, p, q, errors, horizon, multiply, window=None):
    """Fits the model up to each fold's first origin, and updates its variance with every later return."""
    scale = 1 / returns.std()
    model = arch_model(scale * returns.dropna(), p=p, q=q, dist=errors)
    forecasts = []
    for _, assess in test_folds:
        indices = returns.dropna().index.searchsorted(rows["data_row"][assess], side="right") - 1
        end = int(indices[0]) + 1
        fitted = model.fit(first_obs=max(0, end - window) if window else 0, last_obs=end, disp="off")
        variance = fitted.forecast(horizon=horizon, start=end - 1, reindex=True).variance.iloc[indices]
        forecasts.append(multiply * np.sqrt(variance.mean(axis=1)) / scale)
    predictions[name] = np.concatenate(forecasts)


def predict_chronos(name, horizon, context_length, past, known, is_rolling):
    """Predicts the median from each test origin. The first run downloads 478 MB of weights."""
    def select_columns(columns, start, end):
        return {column: np.asarray(data[column][start:end]) for column in columns}

    inputs = []
    for train, assess in test_folds:
        first = rows["data_row"][train].min() if is_rolling else 0
        for end in rows["data_row"][assess] + 1:
            start = max(first, end - context_length)
            inputs.append({
                "target": series.to_numpy()[start:end],
                "past_covariates": select_columns([*past, *known], start, end),
                "future_covariates": select_columns(known, end, end + horizon),
            })
    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2")
    forecasts = pipeline.predict(inputs, prediction_length=horizon)
    predictions[name] = np.array([float(quantiles[0, pipeline.quantiles.index(0.5), -1]) for quantiles in forecasts])


def predict_from_column(name, column, horizon=0):
    """`column` has each forecast in the row of its actual value. For classes it is the probability of `event`."""
    values = column.to_numpy()[get_test_rows()["data_row"] + horizon]
    if classes:
        values = np.column_stack([values if label == event else 1 - values for label in classes])
    predictions[name] = values


def combine_predictions(name, members, average):
    combined = getattr(np, average)([predictions[member] for member in members], axis=0)
    if len(classes) > 2:
        # The medians of the probabilities need not sum to 1.
        combined[combined.sum(axis=1) == 0] = 1
        combined /= combined.sum(axis=1, keepdims=True)
    predictions[name] = combined
