use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Split {
    Time {
        test: f64,
        refit: Refit,
        window: Option<usize>,
        every: Option<usize>,
        purge: bool,
        /// The number of periods from one test origin to the next.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        step: Option<usize>,
    },
    Random {
        test: f64,
        strata: Option<String>,
    },
    Group {
        test: f64,
        group: String,
    },
    Column {
        column: String,
    },
    /// Every row is a test row.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refit {
    Never,
    Rolling,
    Expanding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Resampling {
    Rolling { window: Option<usize>, initial: Option<usize>, assess: usize, step: usize, last: Option<usize> },
    TimeFolds { v: usize },
    Vfold { v: usize, repeats: usize, strata: Option<String>, leak: bool },
    Validation { size: f64, strata: Option<String> },
    GroupVfold { v: usize, group: String },
    Loo,
    Bootstrap { times: usize, strata: Option<String> },
    Nested { v: usize, inner: usize, strata: Option<String> },
    Column { column: String },
}

/// A column that determines how rows are assigned to folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitColumn {
    pub column: String,
    /// The field that names it.
    pub field: String,
    /// A stratum stays a feature, and a numeric one is binned at its quartiles. Any other split column is not a
    /// feature.
    pub is_stratum: bool,
}

impl SplitColumn {
    fn new(section: &str, field: &str, column: &str) -> Self {
        Self { column: column.into(), field: format!("{section}.{field}"), is_stratum: field == "strata" }
    }
}

impl Split {
    pub fn get_split_column(&self) -> Option<SplitColumn> {
        match self {
            Self::Time { .. } | Self::All => None,
            Self::Random { strata, .. } => Some(SplitColumn::new("split", "strata", strata.as_ref()?)),
            Self::Group { group, .. } => Some(SplitColumn::new("split", "group", group)),
            Self::Column { column } => Some(SplitColumn::new("split", "column", column)),
        }
    }

    pub fn is_purged(&self) -> bool {
        !matches!(self, Self::Time { purge: false, .. })
    }
}

impl Resampling {
    pub fn get_split_column(&self) -> Option<SplitColumn> {
        match self {
            Self::Rolling { .. } | Self::TimeFolds { .. } | Self::Loo => None,
            Self::Vfold { strata, .. }
            | Self::Validation { strata, .. }
            | Self::Bootstrap { strata, .. }
            | Self::Nested { strata, .. } => Some(SplitColumn::new("resampling", "strata", strata.as_ref()?)),
            Self::GroupVfold { group, .. } => Some(SplitColumn::new("resampling", "group", group)),
            Self::Column { column } => Some(SplitColumn::new("resampling", "column", column)),
        }
    }

    /// Whether all the folds' rows are scored together, since a fold may hold a single one.
    pub fn is_pooled(&self) -> bool {
        matches!(self, Self::Rolling { .. } | Self::Loo)
    }

    /// For a study that has tuned parameters and sets no resampling. Like the split, it keeps groups together.
    pub(crate) fn default_for(split: &Split) -> Self {
        let folds = |strata| Self::Vfold { v: 5, repeats: 1, strata, leak: false };
        match split {
            Split::Time { .. } => Self::TimeFolds { v: 5 },
            Split::Group { group, .. } => Self::GroupVfold { v: 5, group: group.clone() },
            Split::Random { strata, .. } => folds(strata.clone()),
            Split::Column { .. } | Split::All => folds(None),
        }
    }
}
