# Reads data.csv with the names and types in columns.csv.
read_data <- function() {
  read_cells <- function(file) {
    read.csv(file, header = FALSE, colClasses = "character", na.strings = "", encoding = "UTF-8",
             blank.lines.skip = FALSE)[-1, , drop = FALSE]
  }
  # A leading apostrophe keeps spreadsheets from evaluating the text as a formula.
  unescape <- function(text) sub("^'(?='*\\s*[-=+@])", "", text, perl = TRUE)
  columns <- read_cells("columns.csv")
  values <- map2(read_cells("data.csv"), columns[[2]], function(cells, type) switch(type,
    # The radix sort ignores the locale, as Holdout does.
    text = factor(unescape(cells), sort(unique(unescape(cells)), method = "radix")),
    date = as.POSIXct(cells, tz = "UTC", format = "%Y-%m-%d %H:%M:%S"),
    number = as.double(cells)
  ))
  tibble::new_tibble(set_names(values, unescape(columns[[1]])))
}

compute_pct_change <- function(x) x / na_if(lag(x), 0) - 1

compute_diff <- function(x) x - lag(x)

compute_log <- function(x) log(ifelse(x > 0, x, NA))

compute_log_diff <- function(x) compute_diff(compute_log(x))

# Applies transformation `code` of McCracken and Ng (2016) to `columns`.
apply_fred_code <- function(data, code, columns) {
  data[columns] <- map(data[columns], function(x) switch(code,
    x, compute_diff(x), compute_diff(compute_diff(x)),
    compute_log(x), compute_log_diff(x), compute_diff(compute_log_diff(x)), compute_diff(compute_pct_change(x))
  ))
  data
}

drop_rows_before <- function(data, column, date) data[data[[column]] >= as.POSIXct(date, tz = "UTC"), ]

drop_incomplete_rows <- function(data, columns) data[complete.cases(data[columns]), ]

# Adds `count` periods, so that the first rows of `data` have a forecast origin.
prepend_empty_rows <- function(data, count) data[c(rep(NA, count), seq_len(nrow(data))), ]

# Computes `stat` over the last `window` periods, including the current one.
compute_rolling <- function(x, stat, window) c(rep(NA, window - 1), apply(embed(x, window), 1, stat))

# Lag 1 is the latest value that is known at the forecast origin.
build_lags <- function(data, columns, lags) {
  grid <- expand_grid(name = as.character(columns), lag = lags)
  values <- pmap(grid, function(name, lag) dplyr::lag(data[[name]], lag - 1))
  set_names(values, sprintf("%s_lag%d", grid$name, grid$lag))
}

build_windows <- function(data, columns, stat, windows, lag, multiply) {
  grid <- expand_grid(name = as.character(columns), window = windows)
  values <- pmap(grid, function(name, window) dplyr::lag(compute_rolling(data[[name]], stat, window), lag - 1))
  set_names(map(values, `*`, multiply), sprintf("%s_%s%d", grid$name, stat, grid$window))
}

# Selects features that Holdout computed, such as holidays. data.csv has each in the row of its forecast origin.
select_precomputed <- function(data, columns, suffix) set_names(as.list(data[paste0(columns, suffix)]), columns)

concat_columns <- function(...) {
  columns <- c(as.list(data[0]), ...)
  tibble::new_tibble(columns[!duplicated(names(columns))], nrow = nrow(data))
}

# Lists the rows that have a target.
build_rows <- function(target) drop_incomplete_rows(tibble(data_row = seq_along(target), target), "target")

# Lists the forecast origins from `first` to `last` that have a target and `lag_count` lags.
build_origins <- function(series, horizon, lag_count, first, last, excluded = c()) {
  rows <- tibble(data_row = seq_along(series), target = lead(series, horizon), latest = series)
  is_usable <- rows$data_row %in% setdiff(first:last, excluded)
  for (offset in seq_len(lag_count)) is_usable <- is_usable & !is.na(lag(series, offset - 1))
  drop_incomplete_rows(rows[is_usable, ], "target")
}

# Returns the index in `classes` of each value. Numeric classes are in ascending order.
encode_classes <- function(target) match(target, if (is.factor(target)) classes else sort(unique(target)))

encode_sign <- function(target) 1 + (target > 0)

# Each fold trains only on rows whose target is known at its first origin, which is `gap` periods later.
build_time_folds <- function(first, last, size, step, gap, window = Inf) {
  map(seq(first, last, by = step), function(start) list(
    train = tail(which(rows$data_row <= rows$data_row[start] - gap), window),
    assess = start:min(start + size - 1, nrow(rows))
  ))
}

# Reads the folds that Holdout drew, because no other random number generator reproduces them.
read_folds <- function(stage) {
  table <- read.csv("folds.csv")
  table <- table[table$stage == stage, ]
  unname(map(split(table, table$fold), function(fold) {
    list(train = fold$row[fold$role == "train"], assess = fold$row[fold$role == "assess"])
  }))
}

build_leave_one_out_folds <- function(train) map(train, function(row) list(train = setdiff(train, row), assess = row))
