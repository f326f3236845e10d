//! The prompt that downloads, imports and deletes Chronos-2's weights.

mod installer;
mod prompt;
mod source;

pub use installer::WeightsInstaller;
pub use prompt::WeightsPrompt;
