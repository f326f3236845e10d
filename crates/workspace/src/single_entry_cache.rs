use std::cell::RefCell;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};

type SharedResult<V, E> = Shared<LocalBoxFuture<'static, Result<V, E>>>;

/// Caches the future of the most recent key, which all callers with that key share.
///
/// A new key drops the previous future, which cancels it unless a caller still awaits it.
pub struct SingleEntryCache<K, V, E>(RefCell<Option<(K, SharedResult<V, E>)>>);

impl<K, V, E> Default for SingleEntryCache<K, V, E> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<K: PartialEq, V: Clone, E: Clone> SingleEntryCache<K, V, E> {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_none()
    }

    pub fn clear(&self) {
        self.0.take();
    }

    /// Returns the cached future for `key`, or else caches `compute`. An error is evicted, so a later call retries.
    pub fn get_or_insert(
        &self,
        key: K,
        compute: impl Future<Output = Result<V, E>> + 'static,
    ) -> SharedResult<V, E> {
        let mut entry = self.0.borrow_mut();
        entry.take_if(|(cached_key, result)| *cached_key != key || result.peek().is_some_and(Result::is_err));
        entry.get_or_insert_with(|| (key, compute.boxed_local().shared())).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use futures::future::ready;

    use super::*;

    #[test]
    fn keeps_only_the_latest_success() {
        let cache = SingleEntryCache::<u8, u8, ()>::default();
        let get = |key, result| block_on(cache.get_or_insert(key, ready(result)));
        assert_eq!(get(1, Err(())), Err(()));
        assert_eq!(get(1, Ok(10)), Ok(10));
        assert_eq!(get(1, Ok(11)), Ok(10));
        assert_eq!(get(2, Ok(20)), Ok(20));
        assert_eq!(get(1, Ok(12)), Ok(12));
    }
}
