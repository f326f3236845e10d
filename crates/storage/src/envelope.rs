use holdout_codec::{decode, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{VERSION, check_version};

/// A value that is stored as a line such as `holdout project 1`, and then MessagePack with named fields.
pub trait VersionedFormat: Serialize + DeserializeOwned {
    const KIND: &str;

    fn to_bytes(&self) -> Vec<u8> {
        [format_header(Self::KIND).into_bytes(), encode(self)].concat()
    }

    /// Whether `bytes` start with this format's header, in any version.
    fn has_header(bytes: &[u8]) -> bool {
        bytes.starts_with(format!("holdout {} ", Self::KIND).as_bytes())
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let (version, body) = split_header::<Self>(bytes);
        check_version(Self::KIND, version)?;
        decode(body).map_err(|_| format!("This {} is damaged or incomplete.", Self::KIND))
    }
}

pub(crate) fn format_header(kind: &str) -> String {
    format!("holdout {kind} {VERSION}\n")
}

/// Returns the version in the header, and the bytes after the header. Both are empty if there is no header.
pub(crate) fn split_header<T: VersionedFormat>(bytes: &[u8]) -> (&str, &[u8]) {
    let end = bytes.iter().take(64).position(|&byte| byte == b'\n').filter(|_| T::has_header(bytes));
    let Some(end) = end else { return ("", &[]) };
    let header = str::from_utf8(&bytes[..end]).unwrap_or_default();
    (header.rsplit(' ').next().unwrap_or_default(), &bytes[end + 1..])
}
