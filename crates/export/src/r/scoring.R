# Collects what the metrics read. For classes, `predicted` has a column of probabilities for each.
build_outcome <- function(assessed_rows, predicted, is_majority_baseline = FALSE) {
  outcome <- c(assessed_rows, list(predicted = predicted))
  if (length(classes) > 2) {
    outcome$predicted_class <- max.col(predicted, "first")
  } else if (length(classes)) {
    positive <- match(event, classes)
    is_positive <- predicted[, positive] >= if (is_majority_baseline) 0.5 else threshold
    outcome$predicted_class <- ifelse(is_positive, positive, 3 - positive)
  }
  outcome
}

# Scores the class `event` against the rest, or macro-averages more than two classes.
average_by_class <- function(outcome, compute_score) {
  labels <- if (length(classes) > 2) seq_along(classes) else match(event, classes)
  mean(map_dbl(labels, function(label) compute_score(outcome$target == label, label)), na.rm = TRUE)
}

# Calls yardstick's `compute_area`, which takes the first level as the event.
compute_curve_area <- function(compute_area, actual, predicted) {
  if (is_varying(actual)) compute_area(factor(actual, c(TRUE, FALSE)), predicted) else NA
}

compute_rmse <- function(outcome) rmse_vec(outcome$target, outcome$predicted, na_rm = FALSE)

compute_mae <- function(outcome) mae_vec(outcome$target, outcome$predicted, na_rm = FALSE)

# Computes the denominator of MASE, from the series up to the first test origin.
compute_naive_error <- function(season) mean(abs(diff(head(series, get_test_rows()$data_row[1]), season)), na.rm = TRUE)

compute_mase <- function(outcome) compute_mae(outcome) / na_if(naive_error, 0)

compute_mape <- function(outcome) mape_vec(na_if(outcome$target, 0), outcome$predicted, na_rm = FALSE)

compute_smape <- function(outcome) smape_vec(na_if(outcome$target, 0), outcome$predicted, na_rm = FALSE)

compute_qlike_losses <- function(actual, predicted) {
  ratios <- ifelse(actual > 0 & predicted > 0, actual / predicted, NA)^2
  ratios - log(ratios) - 1
}

compute_qlike <- function(outcome) mean(compute_qlike_losses(outcome$target, outcome$predicted))

compute_r2 <- function(outcome) {
  if (is_varying(outcome$target)) rsq_trad_vec(outcome$target, outcome$predicted, na_rm = FALSE) else NA
}

compute_directional_accuracy <- function(outcome) {
  predicted <- sign(outcome$predicted - outcome$latest)
  hits <- predicted == sign(outcome$target - outcome$latest)
  if (any(predicted != 0, na.rm = TRUE)) mean(hits, na.rm = TRUE) else NA
}

compute_accuracy <- function(outcome) mean(outcome$predicted_class == outcome$target)

compute_kappa <- function(outcome) {
  kap_vec(factor(outcome$target, seq_along(classes)), factor(outcome$predicted_class, seq_along(classes)))
}

compute_sensitivity <- function(outcome) {
  average_by_class(outcome, function(actual, label) mean(outcome$predicted_class[actual] == label))
}

compute_specificity <- function(outcome) {
  average_by_class(outcome, function(actual, label) mean(outcome$predicted_class[!actual] != label))
}

compute_precision <- function(outcome) {
  average_by_class(outcome, function(actual, label) mean(actual[outcome$predicted_class == label]))
}

compute_f1 <- function(outcome) {
  average_by_class(outcome, function(actual, label) {
    predicted <- outcome$predicted_class == label
    2 * sum(actual & predicted) / (sum(actual) + sum(predicted))
  })
}

# With more than two classes it is the mean over pairs of Hand and Till (2001).
compute_roc_auc <- function(outcome) {
  average_by_class(outcome, function(actual, label) {
    mean(map_dbl(setdiff(outcome$target, label), function(negative) {
      is_in_pair <- actual | outcome$target == negative
      compute_curve_area(roc_auc_vec, actual[is_in_pair], outcome$predicted[is_in_pair, label])
    }))
  })
}

compute_pr_auc <- function(outcome) {
  average_by_class(outcome, function(actual, label) compute_curve_area(pr_auc_vec, actual, outcome$predicted[, label]))
}

compute_brier <- function(outcome) {
  mean(rowSums((outcome$predicted - outer(outcome$target, seq_along(classes), "=="))^2)) / 2
}

compute_log_loss <- function(outcome) {
  -mean(log(pmax(outcome$predicted[cbind(seq_along(outcome$target), outcome$target)], .Machine$double.eps)))
}

# Prints each model's test scores, and the largest absolute difference between its predictions and Holdout's.
print_scores <- function() {
  expected <- read.csv("holdout.csv", colClasses = "character", check.names = FALSE, blank.lines.skip = FALSE)
  table <- sapply(intersect(model_names, names(predictions)), function(name) {
    outcome <- build_outcome(get_test_rows(), predictions[[name]], name %in% majority_baselines)
    predicted <- if (length(classes)) outcome$predicted[, match(event, classes)] else outcome$predicted
    differences <- if (nrow(expected)) abs(predicted - as.double(expected[[match(name, model_names)]])) else NA
    c(map_dbl(scorers, function(compute_score) compute_score(outcome)), from_holdout = max(differences))
  })
  print(t(table), digits = 6, width = 10000)
}

# Uses the correction of Harvey, Leybourne and Newbold (1997), as forecast::dm.test does.
print_diebold_mariano <- function(baseline, horizon, loss, alternative) {
  actual <- get_test_rows()$target
  losses <- map(predictions, function(predicted) switch(loss,
    squared = (actual - predicted)^2, absolute = abs(actual - predicted),
    qlike = compute_qlike_losses(actual, predicted)
  ))
  cat("Diebold-Mariano tests against", encodeString(baseline, quote = '"'), "\n")
  for (name in names(losses)) {
    differences <- losses[[name]] - losses[[baseline]]
    n <- length(differences)
    if (n <= horizon || anyNA(differences) || !is_varying(differences)) next
    covariances <- c(acf(differences, horizon - 1, "covariance", plot = FALSE)$acf) * c(1, rep(2, horizon - 1))
    variance <- if (sum(covariances) > 0) sum(covariances) else sum(covariances * (horizon:1) / horizon)
    statistic <- mean(differences) * sqrt((n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / variance)
    cdf <- pt(statistic, n - 1)
    p_value <- switch(alternative, less = cdf, greater = 1 - cdf, two_sided = 2 * min(cdf, 1 - cdf))
    cat(sprintf("  %s: statistic %.3f, p-value %.4f\n", encodeString(name, quote = '"'), statistic, p_value))
  }
}
