def select_columns(X, *patterns, column_type=None):
    """Lists the columns of `column_type` that match a pattern, in which * matches any text."""
    regex = re.compile("|".join(".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns or ["*"]), re.S)
    selectors = {"O": "all_nominal()", "M": "all_date()"}
    types = {name: selectors.get(dtype.kind, "all_numeric()") for name, dtype in X.dtypes.items()}
    return [
        name for name in X
        if column_type in (None, types[name]) and (regex.fullmatch(name) or types[name] in patterns)
    ]


def select_numeric(X, *patterns):
    return select_columns(X, *patterns, column_type="all_numeric()")


def select_nominal(X, *patterns):
    return select_columns(X, *patterns, column_type="all_nominal()")


def select_dates(X, *patterns):
    return select_columns(X, *patterns, column_type="all_date()")


def replace_columns(X, columns):
    columns = pd.DataFrame(columns, index=X.index)
    return pd.concat([X.drop(columns=columns.columns), columns], axis=1)[X.columns]


def append_columns(X, columns, drop=()):
    """Appends the (name, values) pairs in `columns`. A duplicate name gets a numeric suffix."""
    X, appended = X.drop(columns=list(drop)), {}
    for name, values in columns:
        unique_name, number = name, 2
        while unique_name in X or unique_name in appended:
            unique_name, number = f"{name}_{number}", number + 1
        appended[unique_name] = values
    return pd.concat([X, pd.DataFrame(appended, index=X.index)], axis=1)


def count_levels(x, train):
    """Counts the levels that occur in the rows `train`, in the order of the levels."""
    counts = x.loc[train].value_counts(sort=False)
    return {level: count for level, count in counts.items() if count}


def recode_levels(x, kept, fallback):
    """Replaces each level that is not in `kept` with `fallback`."""
    levels = kept if fallback in kept else [*kept, fallback]
    return x.astype(object).where(x.isin(kept) | x.isna(), fallback).astype(pd.CategoricalDtype(levels))


def recode_unseen_levels(x, train):
    """A level that the rows `train` lack becomes the level named other, or else the first level."""
    levels = list(count_levels(x, train))
    return recode_levels(x, levels, "other" if "other" in levels or not levels else levels[0])


def step_impute_mean(X, train, columns):
    columns = [name for name, has_missing in X[columns].isna().any().items() if has_missing]
    return replace_columns(X, {name: X[name].fillna(X[name].loc[train].mean()).fillna(0) for name in columns})


def step_impute_median(X, train, columns):
    return replace_columns(X, X[columns].fillna(X.loc[train, columns].median()).fillna(0))


def step_impute_mode(X, train, columns):
    counts = {name: count_levels(X[name], train) for name in columns}
    return X.fillna({name: max(counts[name], key=counts[name].get) for name in columns if counts[name]})


def step_unknown(X, train, columns):
    recoded = {name: recode_levels(X[name], list(X[name].cat.categories), "unknown") for name in columns}
    return replace_columns(X, {name: x.fillna("unknown") for name, x in recoded.items()})


def step_other(X, train, columns, threshold):
    """Pools the levels below `threshold`, a proportion or a count. The most frequent level is always kept."""
    for name in columns:
        counts = count_levels(X[name], train)
        total = sum(counts.values()) if threshold < 1 else 1
        kept = [level for level in counts if counts[level] / total >= threshold or level == max(counts, key=counts.get)]
        X = replace_columns(X, {name: recode_levels(X[name], kept, "other")})
    return X


def step_dummy(X, train, columns, one_hot=False):
    """The first level of the rows `train` is the reference."""
    dummies = []
    for name in columns:
        x = recode_unseen_levels(X[name], train)
        for level in x.cat.categories[0 if one_hot else 1:]:
            dummies.append((f"{name}_{level}", (x == level).astype(float).where(x.notna())))
    return append_columns(X, dummies, drop=columns)


def step_zv(X, train, columns):
    distinct_counts = X.loc[train, columns].nunique()
    return X.drop(columns=distinct_counts.index[distinct_counts < 2])


def step_nzv(X, train, columns, freq_cut, unique_cut):
    def is_nearly_constant(x):
        counts = x.astype(object).value_counts().to_numpy()
        return len(counts) < 2 or (counts[0] / counts[1] > freq_cut and 100 * len(counts) / len(x) <= unique_cut)

    return X.drop(columns=[name for name in columns if is_nearly_constant(X.loc[train, name])])


def step_corr(X, train, columns, threshold):
    """Of each pair with a correlation above `threshold`, drops the column with the larger mean correlation."""
    correlations = X.loc[train, columns].corr().abs().fillna(0).to_numpy()
    sums = correlations.sum(axis=0)
    pairs = np.argwhere(np.triu(correlations > threshold, 1))
    return X.drop(columns=[columns[b if sums[b] > sums[a] else a] for a, b in pairs])


def step_normalize(X, train, columns):
    training = X.loc[train, columns]
    return replace_columns(X, (X[columns] - training.mean()) / training.std().where(training.max() > training.min(), 1))


def step_range(X, train, columns, min, max, clipping):
    training = X.loc[train, columns]
    x = min + (max - min) * (X[columns] - training.min()) / (training.max() - training.min()).replace(0, 1)
    return replace_columns(X, x.clip(min, max) if clipping else x)


def step_log(X, train, columns, offset, base=np.e):
    return replace_columns(X, np.log(X[columns] + offset) / np.log(base))


def step_sqrt(X, train, columns):
    return replace_columns(X, np.sqrt(X[columns]))


def step_yeo_johnson(X, train, columns):
    columns = [name for name in columns if X.loc[train, name].nunique() > 4]
    powers = {name: stats.yeojohnson_normmax(X.loc[train, name].dropna()) for name in columns}
    powers = {name: power for name, power in powers.items() if abs(power) < 5}
    return replace_columns(X, {name: stats.yeojohnson(X[name].to_numpy(), power) for name, power in powers.items()})


def step_box_cox(X, train, columns):
    columns = [name for name in columns if X.loc[train, name].nunique() > 4 and X.loc[train, name].min() > 0]
    powers = {name: stats.boxcox(X.loc[train, name].dropna())[1] for name in columns}
    powers = {name: power for name, power in powers.items() if abs(power) < 5}
    return replace_columns(X, {name: special.boxcox(X[name], power) for name, power in powers.items()})


def step_clip(X, train, columns, share):
    training = X.loc[train, columns]
    return replace_columns(X, {name: X[name].clip(*training[name].quantile([share, 1 - share])) for name in columns})


def step_cut(X, train, columns, bins, breaks=()):
    for name in columns:
        ends = np.unique(breaks or X.loc[train, name].quantile(np.arange(1, bins) / bins))
        rounded = [np.format_float_positional(end, 5, fractional=False, trim="-") for end in ends]
        labels = [*(f"up to {end}" for end in rounded), f"over {rounded[-1]}"]
        labels = labels if len(set(labels)) == len(labels) else list(map(str, range(len(labels))))
        X = replace_columns(X, {name: pd.cut(X[name], [-np.inf, *ends, np.inf], labels=labels)})
    return X


def step_poly(X, train, columns, degree):
    """Builds polynomials that are orthonormal on the rows `train`, by the three-term recurrence."""
    terms = []
    for name in columns:
        observed = X.loc[train, name].dropna().index
        basis = [X[name] * 0 + 1 / np.sqrt(max(len(observed), 1))]
        for power in range(1, min(degree + 1, X.loc[train, name].nunique())):
            term = X[name] * basis[-1]
            for previous in basis[-2:]:
                term = term - np.dot(term.loc[observed], previous.loc[observed]) * previous
            basis.append(term / np.linalg.norm(term.loc[observed]))
            terms.append((f"{name}_poly_{power}", basis[-1]))
    return append_columns(X, terms, drop=columns)


def step_spline(X, train, columns, deg_free):
    """Builds the natural cubic spline basis of Hastie, Tibshirani and Friedman (2009), with knots at quantiles."""
    terms = []
    for name in columns:
        knots = np.unique(X.loc[train, name].quantile(np.linspace(0, 1, deg_free + 1)))
        if len(knots) > 1:
            x, knots = (X[name] - knots[0]) / np.ptp(knots), (knots - knots[0]) / np.ptp(knots)
            cubes = [((x - knot).clip(0) ** 3 - (x - 1).clip(0) ** 3) / (1 - knot) for knot in knots[:-1]]
            basis = [x, *(cube - cubes[-1] for cube in cubes[:-1])]
            terms += [(f"{name}_ns_{number}", term) for number, term in enumerate(basis, 1)]
    return append_columns(X, terms, drop=columns)


def step_interact(X, train, columns, others=None):
    pairs = {}
    for a in columns:
        for b in columns if others is None else others:
            pairs.setdefault(frozenset([a, b]), (a, b))
    return append_columns(X, [(f"{a}_x_{b}", X[a] * X[b]) for a, b in pairs.values() if a != b])


def step_ratio(X, train, columns, denom):
    return append_columns(X, [(f"{a}_o_{b}", X[a] / X[b]) for a in columns for b in denom if a != b])


def step_date(X, train, columns, features):
    days, months = "Sun Mon Tue Wed Thu Fri Sat".split(), "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
    extractors = {
        "dow": lambda x: pd.Categorical.from_codes(((x.dt.day_of_week + 1) % 7).fillna(-1).astype(int), days),
        "month": lambda x: pd.Categorical.from_codes((x.dt.month - 1).fillna(-1).astype(int), months),
        "year": lambda x: x.dt.year.astype(float),
        "weekend": lambda x: (x.dt.day_of_week > 4).astype(float).where(x.notna()),
    }
    return append_columns(X, [(f"{name}_{part}", extractors[part](X[name])) for name in columns for part in features])


def step_holiday(X, train, columns, holidays):
    dates = pd.read_csv("holidays.csv", parse_dates=["date"])
    return append_columns(X, [
        (f"{name}_{holiday}", X[name].dt.normalize().isin(dates["date"][dates["holiday"] == holiday])
         .astype(float).where(X[name].notna()))
        for name in columns for holiday in holidays
    ])


def step_pca(X, train, columns, num_comp, prefix, keep):
    """Standardizes `columns` and imputes their means before the projection."""
    varying = step_zv(X[columns], train, columns)
    x = step_normalize(varying, train, list(varying)).fillna(0).to_numpy()
    scores = x
    if x.shape[1]:
        pca = PCA(min(num_comp, len(train), x.shape[1]), svd_solver="full").fit(x[train])
        scores = pca.transform(x)[:, pca.singular_values_ > 1e-6 * pca.singular_values_[0]]
    width = len(str(scores.shape[1]))
    components = [(f"{prefix}{number:0{width}}", score) for number, score in enumerate(scores.T, 1)]
    return append_columns(X, components, drop=[] if keep else columns)


def step_rm(X, train, columns):
    return X.drop(columns=columns)


def step_select(X, train, columns):
    return X[columns]
