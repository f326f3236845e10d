/// Why weights are unavailable. Each message is a complete sentence for the user.
#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    #[error(
        "{file_name} is damaged, or is not the {model} file that this version of Holdout expects: {cause}."
    )]
    Damaged { model: &'static str, file_name: String, cause: String },
    #[error("{directory} has neither {} nor {shard_name}.", crate::HUB_FILE_NAME)]
    Missing { directory: String, shard_name: String },
    #[error("The download from {url} failed: {cause}.")]
    Download { url: String, cause: String },
    #[error("Cannot {action} {path}: {cause}.")]
    Io { action: &'static str, path: String, cause: std::io::Error },
}
