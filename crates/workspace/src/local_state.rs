use holdout_storage::StoredLocalState;
use reactive_graph::effect::Effect;
use reactive_graph::graph::untrack;
use reactive_graph::prelude::*;
use reactive_graph::signal::RwSignal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::DataFile;

/// The part of a workspace that is saved on this device, and left out of its links and project files: the settings of
/// its views, its new rows, and which link it came from.
#[derive(Clone, Copy, Default)]
pub struct LocalState {
    stored: RwSignal<StoredLocalState>,
    new_rows: RwSignal<Option<DataFile>>,
    /// Incremented when the state of another workspace replaces this one.
    generation: RwSignal<usize>,
}

impl LocalState {
    /// Returns a signal that starts at the setting `key`, and writes its changes there. It is reset when another
    /// workspace opens. A stored value that is not a valid `T` is read as the default.
    pub fn create_signal<T>(self, key: impl Into<String>) -> RwSignal<T>
    where
        T: Default + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let signal = RwSignal::new(T::default());
        self.bind_setting(
            key.into(),
            Box::new(move || serde_json::to_value(&*signal.read()).unwrap_or_default()),
            Box::new(move |value| signal.set(T::deserialize(value).unwrap_or_default())),
        );
        signal
    }

    /// Not generic, so that it is compiled once. `read_signal` has to return the default at first.
    fn bind_setting(
        self,
        key: String,
        read_signal: Box<dyn Fn() -> Value>,
        write_signal: Box<dyn Fn(&Value)>,
    ) {
        let default_value = untrack(&read_signal);
        let load_setting = move |key: &str, default_value: &Value| {
            write_signal(self.get_setting(key).as_ref().unwrap_or(default_value));
        };
        load_setting(&key, &default_value);
        let initial_generation = self.generation.get_untracked();
        Effect::new(move |previous_generation: Option<usize>| {
            let generation = self.generation.get();
            if generation != previous_generation.unwrap_or(initial_generation) {
                load_setting(&key, &default_value);
            }
            self.set_setting(&key, Some(read_signal()).filter(|value| *value != default_value));
            generation
        });
    }

    pub(crate) fn get_setting(self, key: &str) -> Option<Value> {
        self.stored.read_untracked().settings.get(key).cloned()
    }

    /// Removes the setting if `value` is `None`. Notifies only if that is a change.
    pub(crate) fn set_setting(self, key: &str, value: Option<Value>) {
        self.stored.maybe_update(|stored| match value {
            Some(value) => stored.settings.insert(key.to_owned(), value.clone()) != Some(value),
            None => stored.settings.shift_remove(key).is_some(),
        });
    }

    /// Returns the file whose rows are predicted.
    pub fn get_new_rows(self) -> Option<DataFile> {
        self.new_rows.get()
    }

    pub fn set_new_rows(self, file: Option<DataFile>) {
        self.stored.write().new_rows = file.as_ref().map(|file| (file.source.clone(), file.hash()));
        self.new_rows.set(file);
    }

    /// Whether the user has changed a view's setting or supplied new rows.
    pub fn has_user_input(self) -> bool {
        let stored = self.stored.read();
        stored.new_rows.is_some() || !stored.settings.is_empty()
    }

    pub(crate) fn to_stored(self) -> StoredLocalState {
        self.stored.get()
    }

    pub(crate) fn set_origin(self, origin: u64) {
        self.stored.write().origin = Some(origin);
    }

    pub(crate) fn get_fingerprint(self) -> Option<u64> {
        self.stored.read().fingerprint
    }

    pub(crate) fn set_fingerprint(self, fingerprint: Option<u64>) {
        self.stored.write().fingerprint = fingerprint;
    }

    /// Replaces the state with `stored`, which refers to its new rows among `files` by hash.
    pub(crate) fn load_stored(self, stored: StoredLocalState, files: &[DataFile]) {
        self.new_rows.set(stored.new_rows.as_ref().and_then(|(name, hash)| {
            Some(files.iter().find(|file| file.hash() == *hash)?.with_source(name))
        }));
        self.stored.set(stored);
        *self.generation.write() += 1;
    }

    pub(crate) fn clear(self) {
        self.load_stored(StoredLocalState::default(), &[]);
    }
}
