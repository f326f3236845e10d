def read_data():
    """Reads data.csv with the names and types in columns.csv."""
    def unescape(text):
        # A leading apostrophe keeps spreadsheets from evaluating the text as a formula.
        return re.sub(r"^'(?='*\s*[-=+@])", "", text)

    parsers = {
        "text": lambda cells: cells.map(unescape, na_action="ignore").astype("category"),
        "date": lambda cells: pd.to_datetime(cells, format="ISO8601"),
        "number": lambda cells: cells.astype(float),
    }
    options = dict(dtype=str, keep_default_na=False, na_values=[""], skip_blank_lines=False)
    columns = pd.read_csv("columns.csv", **options)
    cells = pd.read_csv("data.csv", header=0, names=list(columns.index), **options)
    return pd.DataFrame({unescape(name): parsers[kind](cells[index]) for index, name, kind in columns.itertuples()})


def compute_pct_change(x):
    return (x / x.shift() - 1).replace([np.inf, -np.inf], np.nan)


def compute_diff(x):
    return x.diff()


def compute_log(x):
    return np.log(x.where(x > 0))


def compute_log_diff(x):
    return compute_log(x).diff()


def apply_fred_code(data, code, columns):
    """Applies transformation `code` of McCracken and Ng (2016) to `columns`."""
    x = data[columns]
    x = compute_pct_change(x) if code == 7 else compute_log(x) if code >= 4 else x
    for _ in range({2: 1, 3: 2, 5: 1, 6: 2, 7: 1}.get(code, 0)):
        x = x.diff()
    return pd.concat([data.drop(columns=columns), x], axis=1)[data.columns]


def drop_rows_before(data, column, date):
    return data[data[column] >= date].reset_index(drop=True)


def drop_incomplete_rows(data, columns):
    return data.dropna(subset=columns).reset_index(drop=True)


def prepend_empty_rows(data, count):
    """Adds `count` periods, so that the first rows of `data` have a forecast origin."""
    return data.reindex(range(-count, len(data))).reset_index(drop=True)


def compute_rolling(x, stat, window):
    """Computes `stat` over the last `window` periods, including the current one."""
    return x.rolling(window).agg("std" if stat == "sd" else stat)


def build_lags(data, columns, lags):
    """Lag 1 is the latest value that is known at the forecast origin."""
    return pd.DataFrame({f"{name}_lag{lag}": data[name].shift(lag - 1) for name in columns for lag in lags})


def build_windows(data, columns, stat, windows, lag, multiply):
    return pd.DataFrame({
        f"{name}_{stat}{window}": multiply * compute_rolling(data[name], stat, window).shift(lag - 1)
        for name in columns for window in windows
    })


def select_precomputed(data, columns, suffix):
    """Selects features that Holdout computed, such as holidays. data.csv has each in the row of its forecast origin."""
    return pd.DataFrame({name: data[name + suffix] for name in columns})


def concat_columns(*tables):
    table = pd.concat([data[[]], *tables], axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def build_rows(target):
    """Lists the rows that have a target."""
    return drop_incomplete_rows(pd.DataFrame({"data_row": target.index, "target": target}), ["target"])


def build_origins(series, horizon, lag_count, first, last, excluded=()):
    """Lists the forecast origins from `first` to `last` (counting from 1) that have a target and `lag_count` lags."""
    rows = pd.DataFrame({"data_row": series.index, "target": series.shift(-horizon), "latest": series})
    is_usable = (rows["data_row"] + 1).between(first, last) & ~(rows["data_row"] + 1).isin(excluded)
    for lag in range(lag_count):
        is_usable &= series.shift(lag).notna()
    return drop_incomplete_rows(rows[is_usable], ["target"])


def encode_classes(target):
    """Returns the index in `classes` of each value. Numeric classes are in ascending order."""
    if target.dtype == "category":
        return pd.Index(classes).get_indexer(target.astype(object))
    return pd.factorize(target, sort=True)[0]


def encode_sign(target):
    return (target > 0).astype(int)


def build_time_folds(first, last, size, step, gap, window=None):
    """Each fold trains only on rows whose target is known at its first origin, which is `gap` periods later."""
    periods = rows["data_row"].to_numpy()
    folds = []
    for start in range(first - 1, last, step):
        end = np.searchsorted(periods, periods[start] - gap, side="right")
        train = np.arange(max(0, end - window) if window else 0, end)
        folds.append((train, np.arange(start, min(start + size, len(rows)))))
    return folds


def read_folds(stage):
    """Reads the folds that Holdout drew, because no other random number generator reproduces them."""
    table = pd.read_csv("folds.csv")
    return [
        tuple(fold.loc[fold["role"] == role, "row"].to_numpy() - 1 for role in ["train", "assess"])
        for _, fold in table[table["stage"] == stage].groupby("fold")
    ]


def build_leave_one_out_folds(train):
    return [(np.delete(train, index), train[index:index + 1]) for index in range(len(train))]
