use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use holdout_models::logistic::Term;

/// A feature's values in some rows.
#[derive(Clone)]
pub enum FeatureValues<'a> {
    Numbers(Cow<'a, [f64]>),
    /// 1 in the rows that have `code`, else 0. `numbers` is materialised on first dereference.
    Dummy {
        codes: Arc<[u16]>,
        code: u16,
        numbers: OnceLock<Vec<f64>>,
    },
}

impl FeatureValues<'_> {
    pub fn to_mut(&mut self) -> &mut Vec<f64> {
        match self {
            Self::Numbers(numbers) => numbers.to_mut(),
            Self::Dummy { .. } => {
                *self = Self::from(self.to_vec());
                self.to_mut()
            }
        }
    }

    pub fn as_term(&self) -> Term<'_> {
        match self {
            Self::Numbers(numbers) => Term::Numbers(numbers),
            Self::Dummy { codes, code, .. } => Term::Dummy { codes, code: *code },
        }
    }
}

impl Deref for FeatureValues<'_> {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Dummy { codes, code, numbers } => {
                numbers.get_or_init(|| codes.iter().map(|row_code| f64::from(row_code == code)).collect())
            }
        }
    }
}

impl From<Vec<f64>> for FeatureValues<'_> {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl FromIterator<f64> for FeatureValues<'_> {
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        Vec::from_iter(numbers).into()
    }
}
