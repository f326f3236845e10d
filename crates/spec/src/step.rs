use serde::{Deserialize, Serialize};

use crate::Selection;
use crate::one_or_many::deserialize_one_or_many;
use crate::schema::TYPES;

/// One step of a recipe, with no parameter left to tune.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(default)]
    pub columns: Selection,
    #[serde(flatten)]
    pub action: StepKind,
}

impl Step {
    /// Whether it fills the missing values of the numeric feature `name`.
    pub fn imputes(&self, name: &str) -> bool {
        matches!(self.action, StepKind::ImputeMean | StepKind::ImputeMedian)
            && (self.columns.contains(name)
                || self.columns.names().iter().any(|selector| selector == TYPES[0]))
    }

    /// The names and patterns of all the features that it reads.
    pub fn list_names(&self) -> impl Iterator<Item = &String> {
        let others = match &self.action {
            StepKind::Interact { with: Some(others) } | StepKind::Ratio { denom: others } => others.names(),
            _ => &[],
        };
        self.columns.names().iter().chain(others)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum StepKind {
    ImputeMean,
    ImputeMedian,
    ImputeMode,
    Unknown,
    Other {
        threshold: f64,
    },
    Dummy {
        one_hot: bool,
    },
    Nzv {
        freq_cut: f64,
        unique_cut: f64,
    },
    Corr {
        threshold: f64,
    },
    YeoJohnson,
    BoxCox,
    Clip {
        share: f64,
    },
    Cut {
        bins: usize,
        #[serde(default, deserialize_with = "deserialize_one_or_many")]
        breaks: Vec<f64>,
    },
    Poly {
        degree: usize,
    },
    Spline {
        deg_free: usize,
    },
    Interact {
        with: Option<Selection>,
    },
    Ratio {
        denom: Selection,
    },
    Date {
        features: Vec<DatePart>,
    },
    Holiday {
        holidays: Vec<String>,
    },
    Downsample {
        under_ratio: f64,
    },
    Zv,
    Normalize,
    Range {
        min: f64,
        max: f64,
        clipping: bool,
    },
    Log {
        offset: f64,
        base: Option<f64>,
    },
    Sqrt,
    Pca {
        num_comp: usize,
        prefix: String,
        keep: bool,
    },
    Rm,
    Select,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DatePart {
    Dow,
    Weekend,
    Month,
    Year,
}
