//! Values that are worked out once for each key, by whichever request needs them first.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use tokio::sync::OnceCell;

/// Requests for a key that is being worked out wait for it; other keys do not.
pub(super) struct OnceMap<K, V>(Mutex<HashMap<K, Arc<OnceCell<Arc<V>>>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> OnceMap<K, V> {
    pub(super) async fn get<F: Future<Output = V>>(
        &self,
        key: K,
        make: impl FnOnce() -> F,
    ) -> Arc<V> {
        let cell =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(|| async { Arc::new(make().await) }).await.clone()
    }
}
