//! Resolves the source in a model route to a model file.

use std::sync::Arc;

use holdout_codec::hash_bytes;
use holdout_spec::Diagnostic;
use holdout_storage::{ModelFile, VersionedFormat};
use holdout_workspace::{KeyValueStore, LOCAL_MODEL_PREFIX, Router, Session, format_model_source};

use crate::context::{use_key_values, use_router, use_session};
use crate::platform::browser::fetch_bytes;

/// The prefix of a source that holds the encoded model.
pub const INLINE_PREFIX: &str = "inline:";
/// Earlier releases stored the last opened file under this key. Opening it again saves it as a workspace.
const LEGACY_STORAGE_KEY: &str = "model-file";

/// Whether `source` is an absolute or a relative URL.
pub fn is_hosted(source: &str) -> bool {
    !source.is_empty() && !source.starts_with(INLINE_PREFIX) && !source.starts_with(LOCAL_MODEL_PREFIX)
}

pub(super) fn format_model_title(file: &ModelFile) -> String {
    format!("{} predicts {}", file.name, file.target.label)
}

#[derive(Clone, Copy)]
pub struct ModelFileStore {
    router: Router,
    session: Session,
    storage: KeyValueStore,
}

impl ModelFileStore {
    pub fn new() -> Self {
        Self { router: use_router(), session: use_session(), storage: use_key_values() }
    }

    /// Saves the file `bytes` on the device, and navigates to it.
    pub fn open_file(self, bytes: Vec<u8>) -> Result<(), Diagnostic> {
        if self.router.is_embedded() {
            return Err(Diagnostic::from_message("An embed cannot open a model file. Open it in Holdout."));
        }
        let title = format_model_title(&ModelFile::from_bytes(&bytes).map_err(Diagnostic::from_message)?);
        leptos::task::spawn_local(async move {
            self.router.navigate(&self.session.open_model(&title, bytes).await)
        });
        Ok(())
    }

    /// Opens the model that `source` names. For a cross-origin `source`, call this only on the user's click.
    pub async fn load_file(self, source: &str) -> Result<Arc<ModelFile>, String> {
        let bytes = match source.strip_prefix(INLINE_PREFIX) {
            Some(text) => ModelFile::from_link_text(text)?.to_bytes(),
            None if is_hosted(source) => {
                fetch_bytes(source).await.map_err(|diagnostic| diagnostic.message)?
            }
            None => self
                .find_saved_bytes(source)
                .await
                .ok_or("This model file is not stored on this device. Open the file again.")?,
        };
        let file = ModelFile::from_bytes(&bytes)?;
        self.session.open_model(&format_model_title(&file), bytes).await;
        self.session.load_model_handoff().await;
        Ok(Arc::new(file))
    }

    async fn find_saved_bytes(self, source: &str) -> Option<Vec<u8>> {
        if let Some(bytes) = self.session.find_model_bytes(source).await {
            return Some(bytes);
        }
        self.storage
            .get(LEGACY_STORAGE_KEY)
            .await
            .filter(|bytes| format_model_source(hash_bytes(bytes)) == source)
    }
}
