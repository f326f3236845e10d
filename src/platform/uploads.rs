//! Reads the files that the user chooses, drops or pastes.

use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use holdout_protocol::check_source_size;
use holdout_spec::Diagnostic;
use holdout_workspace::Notifications;

/// Copying more bytes into wasm memory at once would block the page noticeably.
const CHUNK_SIZE: u64 = 16_000_000;

pub async fn read_file_bytes(file: &File) -> Result<Vec<u8>, Diagnostic> {
    check_source_size(file.size())?;
    let mut bytes = Vec::with_capacity(file.size() as usize);
    for start in (0..file.size()).step_by(CHUNK_SIZE as usize) {
        let chunk = read_as_bytes(&file.slice(start, start + CHUNK_SIZE)).await;
        bytes.extend(
            chunk.map_err(|error| Diagnostic::from_message(format!("It could not be read: {error}.")))?,
        );
    }
    Ok(bytes)
}

/// Reads `file` in the background, and passes its name and bytes to `import`. An error becomes the alert.
pub fn spawn_file_import(
    notifications: Notifications,
    file: web_sys::File,
    import: impl AsyncFnOnce(&str, Vec<u8>) -> Result<(), Diagnostic> + 'static,
) {
    let file = File::from(file);
    notifications
        .spawn_import(file.name(), async move { import(&file.name(), read_file_bytes(&file).await?).await });
}
