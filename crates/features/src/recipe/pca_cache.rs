use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use holdout_models::{Columns, Components, FitError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Principal components, keyed by the hash of the values that they were fitted on. Models often share a recipe, and
/// a window's second lags are the previous window's first, so the same values recur.
#[derive(Default)]
pub struct PcaCache(Mutex<(HashMap<u64, Arc<Components>>, usize)>);

impl PcaCache {
    /// In stored numbers.
    const CAPACITY: usize = 4_000_000;

    pub fn get_or_fit(
        &self,
        columns: &Columns,
        row_count: usize,
        count: usize,
    ) -> Result<Arc<Components>, FitError> {
        let key = columns
            .iter()
            .fold(count as u64, |key, column| xxh3_64_with_seed(bytemuck::cast_slice(column), key));
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = lock().0.get(&key) {
            return Ok(cached.clone());
        }
        let fitted = Arc::new(Components::fit(columns, row_count, count)?);
        let (entries, size) = &mut *lock();
        *size += columns.len() * (count + 2);
        if *size > Self::CAPACITY {
            (*entries, *size) = Default::default();
        }
        entries.insert(key, fitted.clone());
        Ok(fitted)
    }
}
