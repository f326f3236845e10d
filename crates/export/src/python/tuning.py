def get_test_rows():
    return rows.loc[np.concatenate([assess for _, assess in test_folds])]


def predict_constant(train, row_count):
    """Repeats the mean target of the rows `train`, or their class proportions."""
    y = rows["target"].to_numpy()[train]
    if classes:
        return np.tile(np.bincount(y, minlength=len(classes)) / len(y), (row_count, 1))
    return np.full(row_count, y.mean())


def downsample_rows(train, under_ratio):
    """Limits each class to `under_ratio` times the row count of the rarest one."""
    y = rows["target"].loc[train]
    shuffled = y.sample(frac=1, random_state=seed)
    return np.sort(shuffled.groupby(shuffled.to_numpy()).head(int(under_ratio * y.value_counts().min())).index)


def predict_fold(fold, X, preprocess, create_model, candidates, transform, tunes_recipe, under_ratio):
    """Returns each candidate's predictions of the assessment rows of `fold`."""
    train, assess = fold
    train = downsample_rows(train, under_ratio) if under_ratio else train
    y, latest = rows["target"].to_numpy()[train], rows.get("latest", rows["target"]).to_numpy()
    apply_transform, invert_transform = {
        "none": (lambda y: y, lambda y: y),
        "diff": (lambda y: y - latest[train], lambda y: y + latest[assess]),
        "log": (np.log, np.exp),
        "log_diff": (lambda y: np.log(y / latest[train]), lambda y: np.exp(y) * latest[assess]),
        "sqrt": (np.sqrt, lambda y: np.square(y.clip(0))),
    }[transform]
    y, results = apply_transform(y), []
    for params in candidates:
        if tunes_recipe or not results:
            inputs = preprocess(X, train, params)
        if inputs.shape[-1] == 0 or np.ptp(y) == 0:
            predicted = predict_constant(train, len(assess)) if classes else np.full(len(assess), y.mean())
        else:
            model = create_model({**params, "row_count": len(train), "feature_count": inputs.shape[-1]})
            model, new_inputs = model.fit(inputs.take(train, axis=0), y), inputs.take(assess, axis=0)
            if classes:
                # A class without training rows has probability 0.
                predicted = np.zeros((len(assess), len(classes)))
                predicted[:, np.unique(y)] = model.predict_proba(new_inputs)
            else:
                predicted = model.predict(new_inputs)
        results.append(invert_transform(predicted))
    return results


def evaluate_model(name, preprocess, create_model, grid=None, transform="none", tunes_recipe=False, under_ratio=None,
                   forward_filled=()):
    """Selects a candidate of `grid` on the resamples, and predicts the test set with it."""
    X = replace_columns(features, filled_features[forward_filled]) if forward_filled else features
    X = X.iloc[rows["data_row"]].reset_index(drop=True)
    candidates = [dict(zip(grid, values)) for values in zip(*grid.values())] if grid else [{}]

    def predict_folds(folds):
        return [
            predict_fold(fold, X, preprocess, create_model, candidates, transform, tunes_recipe, under_ratio)
            for fold in folds
        ]

    if grid:
        by_fold, indices = predict_folds(resamples), [assess for _, assess in resamples]
        if is_pooled:
            by_fold, indices = [list(map(np.concatenate, zip(*by_fold)))], [np.concatenate(indices)]
        compute_score = next(iter(scorers.values()))
        losses = np.nanmean([
            [compute_score(build_outcome(rows.loc[assess], predicted)) for predicted in by_candidate]
            for assess, by_candidate in zip(indices, by_fold)
        ], axis=0) * (1 if smaller_is_better else -1)
        # Of candidates that tie up to rounding error, the first is selected.
        candidates = [candidates[np.argmax(losses <= np.nanmin(losses) + 1e-12 * abs(np.nanmin(losses)))]]
        print("Selected for", json.dumps(name), candidates[0])
    predictions[name] = np.concatenate([by_candidate[0] for by_candidate in predict_folds(test_folds)])
