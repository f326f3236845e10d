suppressPackageStartupMessages(library(tidymodels))

# Column names and levels are UTF-8, whatever the locale.
if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
