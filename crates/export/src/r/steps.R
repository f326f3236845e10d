create_recipe <- function() recipe(features, vars = names(features), roles = rep("predictor", ncol(features)))

# Adds a step that calls `transform(data, training, ...)`, where `training` has the training rows of the columns
# that `terms` select. The steps below use it. Some replace a step of the same name in recipes, which stops at missing
# values, constant columns or unseen levels, or treats them differently from Holdout.
add_custom_step <- function(recipe, terms, transform, ..., other_terms = quos()) {
  add_step(recipe, step("custom", terms = terms, other_terms = other_terms, transform = transform,
                        parameters = list(...), role = "predictor", trained = FALSE, skip = FALSE, id = "custom"))
}
.S3method("prep", "step_custom", function(x, training, info = NULL, ...) {
  x$training <- training[recipes_eval_select(x$terms, training, info)]
  if (length(x$other_terms)) x$parameters$others <- unname(recipes_eval_select(x$other_terms, training, info))
  x$trained <- TRUE
  x
})
.S3method("bake", "step_custom", function(object, new_data, ...) {
  exec(object$transform, new_data, object$training, !!!object$parameters)
})

# Appends the named list `columns`. A duplicate name gets a numeric suffix.
append_columns <- function(data, columns) {
  for (index in seq_along(columns)) {
    name <- names(columns)[index]
    if (name %in% names(data)) name <- setdiff(paste0(name, "_", 1 + seq_along(data)), names(data))[1]
    data[[name]] <- columns[[index]]
  }
  data
}

# Replaces each column of `training` with `transform_column(x, training_x, ...)`.
replace_columns <- function(data, training, transform_column, ...) {
  for (name in names(training)) data[[name]] <- transform_column(data[[name]], training[[name]], ...)
  data
}

# Appends the lists that `derive_columns(x, training_x, ...)` returns, whose names are suffixes.
expand_columns <- function(data, training, derive_columns, ..., keep = FALSE) {
  derived <- map(names(training), function(name) {
    columns <- derive_columns(data[[name]], training[[name]], ...)
    set_names(columns, sprintf("%s_%s", name, names(columns)))
  })
  append_columns(data[keep | !names(data) %in% names(training)], unlist(derived, recursive = FALSE))
}

# Replaces each level that is not in `kept` with `fallback`.
recode_levels <- function(x, kept, fallback) {
  factor(replace(as.character(x), !is.na(x) & !x %in% kept, fallback), union(kept, fallback))
}

# A level that `training_x` lacks becomes the level named other, or else the first level.
recode_unseen_levels <- function(x, training_x) {
  seen <- levels(droplevels(training_x))
  recode_levels(x, seen, c(intersect("other", seen), seen, "other")[1])
}

# Of levels that tie, the first is the mode.
impute_mode <- function(x, training_x) replace(x, is.na(x), levels(x)[which.max(table(training_x))][1])

step_impute_mode <- function(recipe, ...) add_custom_step(recipe, enquos(...), replace_columns, impute_mode)

step_unknown <- function(recipe, ...) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x) {
    replace(recode_levels(x, levels(x), "unknown"), is.na(x), "unknown")
  })
}

# Pools the levels below `threshold`, a proportion or a count. The most frequent level is always kept.
step_other <- function(recipe, ..., threshold) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x, threshold) {
    counts <- c(table(droplevels(training_x)))
    is_kept <- counts / (if (threshold < 1) sum(counts) else 1) >= threshold | seq_along(counts) == which.max(counts)
    recode_levels(x, names(counts)[is_kept], "other")
  }, threshold = threshold)
}

# The first level of the training rows is the reference.
derive_dummies <- function(x, training_x, one_hot = FALSE) {
  x <- recode_unseen_levels(x, training_x)
  map(set_names(if (one_hot) levels(x) else levels(x)[-1]), function(level) as.double(x == level))
}

step_dummy <- function(recipe, ..., one_hot) {
  add_custom_step(recipe, enquos(...), expand_columns, derive_dummies, one_hot = one_hot)
}

is_varying <- function(x) n_distinct(x, na.rm = TRUE) > 1

normalize_column <- function(x, training_x) {
  (x - mean(training_x, na.rm = TRUE)) / if (is_varying(training_x)) sd(training_x, na.rm = TRUE) else 1
}

step_normalize <- function(recipe, ...) add_custom_step(recipe, enquos(...), replace_columns, normalize_column)

step_range <- function(recipe, ..., min, max, clipping) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x) {
    ends <- quantile(training_x, 0:1, na.rm = TRUE, names = FALSE)
    x <- min + (max - min) * (x - ends[1]) / if (is_varying(training_x)) diff(ends) else 1
    if (clipping) pmin(pmax(x, min), max) else x
  })
}

# The power maximizes the normal likelihood. A column is unchanged if it has no such power between -5 and 5.
step_BoxCox <- function(recipe, ...) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x) {
    observed <- training_x[!is.na(training_x)]
    if (n_distinct(observed) < 5 || min(observed) <= 0) return(x)
    apply_power <- function(logs, power) if (power == 0) logs else expm1(power * logs) / power
    compute_variance <- function(power) var(apply_power(log(observed) - mean(log(observed)), power))
    power <- optimize(compute_variance, c(-5, 5), tol = 1e-7)$minimum
    if (abs(power) < 4.999) apply_power(log(x), power) else x
  })
}

step_clip <- function(recipe, ..., share) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x, share) {
    ends <- quantile(training_x, c(share, 1 - share), na.rm = TRUE, names = FALSE)
    pmin(pmax(x, ends[1]), ends[2])
  }, share = share)
}

step_bin <- function(recipe, ..., bins, breaks = c()) {
  add_custom_step(recipe, enquos(...), replace_columns, function(x, training_x, bins) {
    ends <- sort(unique(breaks %||% quantile(training_x, seq_len(bins - 1) / bins, na.rm = TRUE)))
    rounded <- trimws(formatC(signif(ends, 5), format = "fg", digits = 5))
    labels <- make.unique(c(sprintf("up to %s", rounded), paste("over", tail(rounded, 1))))
    factor(labels[1 + findInterval(x, ends, left.open = TRUE)], labels)
  }, bins = bins)
}

# Builds polynomials that are orthonormal on the training rows, by the three-term recurrence.
step_poly <- function(recipe, ..., degree) {
  add_custom_step(recipe, enquos(...), expand_columns, function(x, training_x, degree) {
    observed <- training_x[!is.na(training_x)]
    values <- c(observed, x)
    train <- seq_along(observed)
    basis <- list(values * 0 + 1 / sqrt(length(observed)))
    for (power in seq_len(min(degree, max(n_distinct(observed) - 1, 0)))) {
      term <- values * basis[[power]]
      for (previous in tail(basis, 2)) term <- term - sum(term[train] * previous[train]) * previous
      basis[[power + 1]] <- term / sqrt(sum(term[train]^2))
    }
    set_names(map(basis[-1], tail, length(x)), sprintf("poly_%d", seq_along(basis[-1])))
  }, degree = degree)
}

# Builds the natural cubic spline basis of Hastie, Tibshirani and Friedman (2009), with knots at quantiles.
step_ns <- function(recipe, ..., deg_free) {
  add_custom_step(recipe, enquos(...), expand_columns, function(x, training_x, deg_free) {
    if (!is_varying(training_x)) return(list())
    knots <- unique(quantile(training_x, 0:deg_free / deg_free, na.rm = TRUE))
    x <- (x - knots[1]) / diff(range(knots))
    knots <- (knots - knots[1]) / diff(range(knots))
    cubes <- map(head(knots, -1), function(knot) (pmax(x - knot, 0)^3 - pmax(x - 1, 0)^3) / (1 - knot))
    basis <- c(list(x), map(head(cubes, -1), `-`, cubes[[length(cubes)]]))
    set_names(basis, paste0("ns_", seq_along(basis)))
  }, deg_free = deg_free)
}

# Appends the product of each pair of a selected column and a column of `with`.
step_multiply <- function(recipe, ..., with) {
  add_custom_step(recipe, enquos(...), function(data, training, others) {
    pairs <- filter(expand_grid(a = names(training), b = others), a != b)
    pairs <- pairs[!duplicated(map2(pairs$a, pairs$b, function(a, b) sort(c(a, b), method = "radix"))), ]
    append_columns(data, set_names(map2(data[pairs$a], data[pairs$b], `*`), sprintf("%s_x_%s", pairs$a, pairs$b)))
  }, other_terms = enquos(with))
}

# Appends the ratio of each selected column to each column of `denom`.
step_divide <- function(recipe, ..., denom) {
  add_custom_step(recipe, enquos(...), function(data, training, others) {
    pairs <- filter(expand_grid(a = names(training), b = others), a != b)
    append_columns(data, set_names(map2(data[pairs$a], data[pairs$b], `/`), sprintf("%s_o_%s", pairs$a, pairs$b)))
  }, other_terms = enquos(denom))
}

step_date <- function(recipe, ..., features) {
  add_custom_step(recipe, enquos(...), expand_columns, function(x, training_x) {
    parts <- as.POSIXlt(x)
    list(
      dow = factor(parts$wday, 0:6, c("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")),
      month = factor(parts$mon, 0:11, month.abb),
      year = parts$year + 1900,
      weekend = as.double(parts$wday == 0 | parts$wday == 6)
    )[features]
  }, keep = TRUE)
}

step_holiday <- function(recipe, ..., holidays) {
  dates <- read.csv("holidays.csv", colClasses = c("character", "Date"))
  add_custom_step(recipe, enquos(...), expand_columns, function(x, training_x) {
    map(set_names(holidays), function(name) ifelse(is.na(x), NA, 1 * as.Date(x) %in% dates$date[dates$holiday == name]))
  }, keep = TRUE)
}

# Standardizes the columns and imputes their means before the projection.
step_pca <- function(recipe, ..., num_comp, prefix, keep_original_cols) {
  add_custom_step(recipe, enquos(...), function(data, training, num_comp) {
    varying <- keep(training, is_varying)
    standardize <- function(table) {
      values <- as.matrix(replace_columns(table[names(varying)], varying, normalize_column))
      replace(values, is.na(values), 0)
    }
    remaining <- data[keep_original_cols | !names(data) %in% names(training)]
    if (!ncol(varying)) return(remaining)
    scores <- standardize(data) %*% prcomp(standardize(varying), center = FALSE, rank. = num_comp, tol = 1e-6)$rotation
    append_columns(remaining, set_names(as.list(as.data.frame(scores)), names0(ncol(scores), prefix)))
  }, num_comp = num_comp)
}
