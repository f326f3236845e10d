# Converts dates to days and recodes the levels that the rows `train` lack. Keeps missing values.
encode_native <- function(x, train) {
  x <- modify_if(x, function(column) inherits(column, "POSIXct"), function(dates) as.double(dates) / 86400)
  replace_columns(x, keep(x[train, ], is.factor), recode_unseen_levels)
}

# Also replaces categories with dummies, and imputes missing values.
encode_numeric <- function(x, train) {
  x <- encode_native(x, train)
  x <- replace_columns(x, keep(x[train, ], is.factor), impute_mode)
  x <- expand_columns(x, keep(x[train, ], is.factor), derive_dummies)
  modify_if(x, anyNA, function(column) replace(column, is.na(column), mean(column[train], na.rm = TRUE)))
}

# Drops each column that is a linear combination of earlier ones.
drop_collinear <- function(x, train) {
  if (ncol(x) < 2) return(x)
  # With too few rows, least squares on the principal components gives the smallest standardized coefficients.
  if (ncol(x) >= length(train)) return(as.data.frame(predict(prcomp(x[train, ], scale. = TRUE, tol = 1e-7), x)))
  decomposition <- qr(scale(x[train, ]))
  x[sort(decomposition$pivot[seq_len(decomposition$rank)])]
}

# Returns the columns of `x` that vary in the rows `train`, in the form that the engine of `model` needs.
encode_inputs <- function(x, train, model) {
  # With three or more classes, rpart tries every subset of a category's levels.
  is_native <- inherits(model, "naive_Bayes") ||
    model$engine == "rpart" && (length(classes) < 3 || all(map_int(x, nlevels) <= 15))
  x <- if (is_native) encode_native(x, train) else encode_numeric(x, train)
  x <- x[map_lgl(x[train, ], is_varying)]
  # Some engines build a formula from the names.
  x <- as.data.frame(set_names(x, sprintf("x%d", seq_along(x))))
  if (model$engine %in% c("lm", "glm", "nnet", "MASS")) drop_collinear(x, train) else x
}

# Converts each row of log odds to probabilities. Subtracting its maximum prevents overflow.
apply_softmax <- function(scores) proportions(exp(scores - apply(scores, 1, max)), 1)

# Scales the columns of `x` by the means and standard deviations of `training`.
standardize_like <- function(x, training) scale(x, colMeans(training), map_dbl(training, sd))

# Returns the probabilities of LDA or QDA.
predict_discriminant <- function(model, x, y, new_x) {
  fitted <- if (inherits(model, "discrim_quad")) MASS::qda(scale(x), y) else MASS::lda(scale(x), y)
  predict(fitted, standardize_like(new_x, x))$posterior
}

# Returns the probabilities of an unpenalized multinomial regression.
predict_multinomial <- function(x, y, new_x) {
  fitted <- nnet::multinom(y ~ scale(x), maxit = 10000, reltol = 1e-15, MaxNWts = 1e6, trace = FALSE)
  apply_softmax(cbind(0, cbind(1, standardize_like(new_x, x)) %*% t(rbind(coef(fitted)))))
}

# Normal densities for numbers and level frequencies for categories, as in e1071. Skips missing values.
predict_naive_bayes <- function(laplace, x, y, new_x) {
  compute_log_densities <- function(values, training, in_class) {
    if (is.factor(values)) {
      counts <- c(table(in_class)) + laplace
      frequencies <- if (sum(counts) > 0) counts / sum(counts) else counts + 1 / length(counts)
      return(log(replace(frequencies, frequencies == 0, 1e-3))[as.integer(values)])
    }
    in_class <- in_class[!is.na(in_class)]
    fallback <- sd(training, na.rm = TRUE) * if (length(in_class) > 1) 1e-3 else 1
    center <- mean(if (length(in_class)) in_class else training, na.rm = TRUE)
    dnorm(values, center, if (is_varying(in_class)) sd(in_class) else fallback, log = TRUE)
  }
  log_posteriors <- do.call(cbind, map(levels(y), function(label) {
    terms <- map2(new_x, x, function(values, training) compute_log_densities(values, training, training[y == label]))
    log(mean(y == label)) + rowSums(do.call(cbind, terms), na.rm = TRUE)
  }))
  apply_softmax(log_posteriors)
}

# Returns a list with the predictions at each of `penalties`, from one fit.
predict_glmnet <- function(model, x, y, new_x, penalties) {
  # glmnet needs two columns, and two rows of each class. Neither a zero column nor repeating all rows changes the fit.
  x$zero <- new_x$zero <- 0
  train <- rep(seq_along(y), if (is.factor(y) && min(table(y)) < 2) 2 else 1)
  options <- list(thresh = 1e-13, maxit = 1e7)
  if (packageVersion("glmnet") >= "5.0") options <- list(control = options)
  # A logistic fit at a small penalty converges only if it starts from those at larger ones.
  path <- c(penalties, if (is.factor(y)) keep(10^(0:-5), function(penalty) penalty > min(penalties)))
  model <- set_args(model, !!!options, path_values = !!sort(unique(path), decreasing = TRUE))
  fitted <- extract_fit_engine(fit_xy(model, x[train, ], y[train]))
  map(penalties, function(penalty) {
    scores <- matrix(predict(fitted, as.matrix(new_x), s = penalty, type = "link"), nrow(new_x))
    if (!is.factor(y)) c(scores) else apply_softmax(if (ncol(scores) == 1) cbind(0, scores) else scores)
  })
}

# Fits `model` to `x` and `y`, and returns a list with its predictions of `new_x`. `penalties` is for glmnet.
fit_and_predict <- function(model, x, y, new_x, penalties) {
  get_argument <- function(name) rlang::eval_tidy(model$args[[name]])
  if (!ncol(x) || !is_varying(y)) return(list(predict_constant(y, nrow(new_x))))
  if (model$engine == "glmnet") return(predict_glmnet(model, x, y, new_x, penalties %||% get_argument("penalty")))
  if (model$engine == "nnet") return(list(predict_multinomial(x, y, new_x)))
  if (model$engine == "MASS") return(list(predict_discriminant(model, x, y, new_x)))
  if (inherits(model, "naive_Bayes")) return(list(predict_naive_bayes(get_argument("Laplace"), x, y, new_x)))
  if (model$engine == "rpart") model <- set_args(model, tree_depth = !!min(get_argument("tree_depth"), 30), xval = 0)
  if (model$engine == "xgboost" && is.factor(y)) {
    # XGBoost limits a leaf's sum of second derivatives, which is p (1 - p) for each row.
    row_weight <- mean(proportions(table(y)) * (1 - proportions(table(y))))
    model <- set_args(model, min_n = !!round(row_weight * get_argument("min_n")))
  }
  fitted <- fit_xy(model, x, y)
  list(if (is.factor(y)) as.matrix(predict(fitted, new_x, type = "prob")) else predict(fitted, new_x)$.pred)
}

predict_latest <- function(name) predictions[[name]] <<- get_test_rows()$latest

# For classes it predicts the majority class, whatever `threshold` is.
predict_training_mean <- function(name) {
  predictions[[name]] <<- concat_predictions(map(test_folds, function(fold) {
    y <- rows$target[fold$train]
    predict_constant(if (length(classes)) factor(y, seq_along(classes)) else y, length(fold$assess))
  }))
  majority_baselines <<- c(majority_baselines, name)
}

# Adds `horizon` times the mean change in the training window to the latest value.
predict_drift <- function(name, horizon) {
  predictions[[name]] <<- unlist(map(test_folds, function(fold) {
    start <- if (fold$train[1] > 1) rows$data_row[fold$train[1]] else 1
    start <- which(!is.na(series) & seq_along(series) >= start)[1]
    origins <- rows$data_row[fold$assess]
    series[origins] + horizon * (series[origins[1]] - series[start]) / (origins[1] - start)
  }))
}

# `column` has each forecast in the row of its actual value. For classes it is the probability of `event`.
predict_from_column <- function(name, column, horizon = 0) {
  values <- column[get_test_rows()$data_row + horizon]
  if (length(classes)) values <- cbind(1 - values, values)[, 1 + (classes == event), drop = FALSE]
  predictions[[name]] <<- values
}

combine_predictions <- function(name, members, average) {
  combined <- predictions[[members[1]]]
  combined[] <- apply(do.call(cbind, map(predictions[members], c)), 1, average)
  if (length(classes) > 2) {
    # The medians of the probabilities need not sum to 1.
    combined[rowSums(combined) == 0, ] <- 1
    combined <- proportions(combined, 1)
  }
  predictions[[name]] <<- combined
}
