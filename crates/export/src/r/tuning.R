get_test_rows <- function() rows[unlist(map(test_folds, "assess")), ]

concat_predictions <- function(by_fold) do.call(if (length(classes)) rbind else c, by_fold)

# Repeats the mean of `y`, or its class proportions.
predict_constant <- function(y, row_count) {
  if (is.factor(y)) matrix(proportions(table(y)), row_count, nlevels(y), byrow = TRUE) else rep(mean(y), row_count)
}

# Limits each class to `under_ratio` times the row count of the rarest one.
downsample_rows <- function(train, under_ratio) {
  shuffled <- train[sample.int(length(train))]
  by_class <- split(shuffled, rows$target[shuffled])
  sort(unlist(map(by_class, head, floor(under_ratio * min(lengths(by_class)))), use.names = FALSE))
}

# Replaces each `tune("name")` in the list `arguments` with the value of that name in `candidate`.
resolve_arguments <- function(arguments, candidate) {
  for (index in seq_along(arguments)) {
    value <- arguments[[index]]
    if (rlang::is_quosure(value)) value <- rlang::quo_get_expr(value)
    if (rlang::is_call(value, "tune")) arguments[[index]] <- candidate[[value[[2]]]]
  }
  arguments
}

resolve_recipe <- function(recipe, candidate) {
  for (index in seq_along(recipe$steps)) {
    step <- resolve_arguments(recipe$steps[[index]], candidate)
    if (length(step$parameters)) step$parameters <- resolve_arguments(step$parameters, candidate)
    recipe$steps[[index]] <- step
  }
  recipe
}

resolve_model <- function(model, candidate) {
  arguments <- c(model$args, model$eng_args)
  tuned <- discard(resolve_arguments(arguments, candidate), rlang::is_quosure)
  if (length(tuned)) set_args(model, !!!tuned) else model
}

# Returns each candidate's predictions of the assessment rows of `fold`.
predict_fold <- function(fold, x, recipe, model, grid, transform, under_ratio) {
  train <- if (is.null(under_ratio)) fold$train else downsample_rows(fold$train, under_ratio)
  y <- rows$target[train]
  latest <- rows[["latest"]]
  y <- if (length(classes)) factor(y) else switch(transform,
    none = y, diff = y - latest[train], log = log(y), log_diff = log(y / latest[train]), sqrt = sqrt(y)
  )
  restore_scale <- function(predicted) {
    if (!length(classes)) return(switch(transform,
      none = predicted, diff = predicted + latest[fold$assess], log = exp(predicted),
      log_diff = exp(predicted) * latest[fold$assess], sqrt = pmax(predicted, 0)^2
    ))
    # A class without training rows has probability 0.
    probabilities <- matrix(0, length(fold$assess), length(classes))
    probabilities[, as.integer(levels(y))] <- predicted
    probabilities
  }
  x <- x[c(train, fold$assess), ]
  train <- seq_along(train)
  # glmnet fits the candidates that differ only in their penalty as one path.
  keys <- grid[names(grid) != "penalty" | model$engine != "glmnet"]
  results <- inputs <- previous_steps <- NULL
  for (group in vctrs::vec_group_loc(keys)$loc) {
    resolved <- resolve_recipe(recipe, grid[group[1], ])
    if (is.null(inputs) || !identical(resolved$steps, previous_steps)) {
      baked <- if (length(resolved$steps) && ncol(x)) bake(prep(resolved, x[train, ], retain = FALSE), x) else x
      inputs <- encode_inputs(baked, train, model)
      previous_steps <- resolved$steps
    }
    predicted <- fit_and_predict(
      resolve_model(model, grid[group[1], ]), inputs[train, , drop = FALSE], y, inputs[-train, , drop = FALSE],
      penalties = grid[["penalty"]][group]
    )
    results[group] <- map(predicted, restore_scale)
  }
  results
}

# Selects a candidate of `grid` on the resamples, and predicts the test set with it.
evaluate_model <- function(name, recipe, model, grid = tibble(.rows = 1), transform = "none", under_ratio = NULL,
                           forward_filled = c(), x = features) {
  if (length(forward_filled)) x[forward_filled] <- filled_features[forward_filled]
  x <- x[rows$data_row, ]
  model <- set_mode(model, if (length(classes)) "classification" else "regression")
  predict_folds <- function(folds) lapply(folds, predict_fold, x, recipe, model, grid, transform, under_ratio)
  if (ncol(grid)) {
    by_fold <- predict_folds(resamples)
    indices <- map(resamples, "assess")
    losses <- map_dbl(seq_len(nrow(grid)), function(candidate) {
      compute_score <- function(assess, predicted) scorers[[1]](build_outcome(rows[assess, ], predicted))
      predicted <- map(by_fold, candidate)
      if (is_pooled) compute_score(unlist(indices), concat_predictions(predicted))
      else mean(map2_dbl(indices, predicted, compute_score), na.rm = TRUE)
    }) * if (smaller_is_better) 1 else -1
    # Of candidates that tie up to rounding error, the first is selected.
    best <- min(losses, na.rm = TRUE)
    grid <- grid[which(losses <= best + 1e-12 * abs(best))[1], ]
    cat("Selected for", encodeString(name, quote = '"'), paste(names(grid), grid), "\n")
  }
  predictions[[name]] <<- concat_predictions(map(predict_folds(test_folds), 1))
}

# Regresses the target on its latest values, and selects their number among `orders`.
evaluate_autoregression <- function(name, orders) {
  lags <- concat_columns(build_lags(tibble(series), "series", seq_len(max(orders))))
  recipe <- recipe(lags, vars = names(lags), roles = rep("predictor", ncol(lags))) |>
    add_custom_step(quos(), function(data, training, order) data[seq_len(order)], order = tune("order"))
  if (length(orders) == 1) evaluate_model(name, NULL, linear_reg(), x = lags)
  else evaluate_model(name, recipe, linear_reg(), grid = tibble(order = orders), x = lags)
}
