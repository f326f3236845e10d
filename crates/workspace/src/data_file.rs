use std::sync::Arc;

use holdout_examples::Example;

use crate::is_url;

/// Immutable bytes, identified by their hash.
pub(crate) struct Blob {
    pub hash: u64,
    pub bytes: Vec<u8>,
}

/// A blob under the name that an experiment uses for it. Cloning shares the bytes.
#[derive(Clone)]
pub struct DataFile {
    /// The value of `data.source`: a file name, a URL or `example:NAME`.
    pub source: String,
    pub(crate) blob: Arc<Blob>,
}

impl DataFile {
    pub fn hash(&self) -> u64 {
        self.blob.hash
    }

    pub fn bytes(&self) -> &[u8] {
        &self.blob.bytes
    }

    pub fn is_example(&self) -> bool {
        Example::from_source(&self.source).is_some()
    }

    /// Returns the hash that stored formats refer to this file by. Examples ship with the page, and have none.
    pub fn get_stored_hash(&self) -> Option<u64> {
        (!self.is_example()).then_some(self.hash())
    }

    /// Returns a sentence if this file's hash differs from `fingerprint`, the hash that a `document_kind` (such as
    /// "link") has recorded for it. Returns `None` if `fingerprint` is unknown, or if this file is an example.
    pub fn describe_change(&self, fingerprint: Option<u64>, document_kind: &str) -> Option<String> {
        let source = &self.source;
        (self.get_stored_hash()? != fingerprint?).then(|| {
            let change = match is_url(source) {
                true => format!("The data at {source} has changed since this {document_kind} was made"),
                false => format!("{source} is not the file that this {document_kind} was made with"),
            };
            format!("{change}, so the results may differ from the author's.")
        })
    }

    pub fn with_source(&self, source: &str) -> Self {
        Self { source: source.to_owned(), blob: self.blob.clone() }
    }
}
