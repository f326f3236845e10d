use std::ops::Deref;
use std::sync::Arc;

use holdout_table::Table;

use super::categorical::convert_to_numbers;

/// A feature's values. A numeric column is borrowed from the table, so that a large table is not stored twice.
#[derive(Clone)]
pub enum FeatureStorage {
    Owned(Vec<f64>),
    InTable(Arc<Table>, usize),
}

impl FeatureStorage {
    pub fn from_column(table: &Arc<Table>, column_index: usize) -> Self {
        match table.columns[column_index].as_numbers() {
            Some(_) => Self::InTable(table.clone(), column_index),
            None => Self::Owned(convert_to_numbers(&table.columns[column_index])),
        }
    }

    pub fn to_mut(&mut self) -> &mut Vec<f64> {
        match self {
            Self::Owned(values) => values,
            Self::InTable(..) => {
                *self = Self::Owned(self.to_vec());
                self.to_mut()
            }
        }
    }
}

impl Deref for FeatureStorage {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(values) => values,
            Self::InTable(table, column_index) => {
                table.columns[*column_index].as_numbers().unwrap_or_default()
            }
        }
    }
}
