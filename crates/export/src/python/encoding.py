def convert_dates(X):
    return replace_columns(X, {name: (X[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in select_dates(X)})


def encode_native(X, train):
    """Keeps categories and missing values. Columns are renamed, because LightGBM rejects some characters."""
    recoded = {name: recode_unseen_levels(X[name], train) for name in select_nominal(X)}
    return replace_columns(convert_dates(X), recoded).set_axis(range(X.shape[1]), axis=1)


def encode_numeric(X, train):
    """Returns an array without categories, missing values or columns that are constant in the rows `train`."""
    nominal = select_nominal(X)
    X = step_dummy(step_impute_mode(convert_dates(X), train, nominal), train, nominal)
    X = step_impute_mean(X, train, list(X)).to_numpy(dtype=float)
    return X[:, np.ptp(X[train], axis=0) > 0]


def drop_collinear(X, train):
    """Drops each column that is a linear combination of earlier ones."""
    if X.shape[1] >= len(train):
        # With too few rows, least squares on the principal components gives the smallest standardized coefficients.
        X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        _, singular_values, directions = np.linalg.svd(X[train], full_matrices=False)
        return X @ directions[singular_values > 1e-7 * singular_values[0]].T
    basis, kept = np.empty((0, len(train))), []
    for index, column in enumerate((X[train] - X[train].mean(axis=0)).T):
        residual = column - (basis @ column) @ basis
        residual -= (basis @ residual) @ basis
        if np.linalg.norm(residual) > 1e-7 * np.linalg.norm(column):
            basis, kept = np.vstack([basis, residual / np.linalg.norm(residual)]), [*kept, index]
    return X[:, kept]


def encode_sequences(X, train, steps):
    """Returns an array of rows, steps and features: each row with its predecessors, oldest first."""
    indices = np.arange(len(X))[:, None] + np.arange(1 - steps, 1)
    return encode_numeric(X, train)[indices.clip(0)]


def build_target_lags(order):
    return np.column_stack([series.shift(lag).iloc[rows["data_row"]] for lag in range(order)])
