use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use holdout_codec::{decode, encode};
use holdout_spec::text::{format_list, format_thousands};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Control, VERSION, Workspace, check_version};

/// Chromium limits URLs to 2 MB, and Firefox to 1 MB.
const MAX_LINK_LENGTH: usize = 1_000_000;
const MAX_DECOMPRESSED_BYTES: u64 = 8_000_000;
const CORRUPT_LINK_MESSAGE: &str =
    "This link is damaged or incomplete. Ask for it again, and make sure that you copy all of it.";

/// The payload of a URL fragment, which is never sent to a server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub work: Workspace,
    /// The page to open, such as `results/tests`.
    pub page: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<LinkedData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embed: Option<Embed>,
}

/// For data that is neither an example nor at a URL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkedData {
    File(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The reader supplies the file, which must have these columns.
    Columns(Vec<String>),
}

impl LinkedData {
    /// The size of the largest file that a link may contain.
    pub const MAX_BYTES: usize = 100_000;

    /// Why a file with the columns `found` cannot be used, if a required column is missing.
    pub fn incompatibility_reason<'a>(&self, found: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
        let Self::Columns(required) = self else { return None };
        let missing: Vec<&String> =
            required.iter().filter(|name| found.clone().all(|column| column != *name)).collect();
        (!missing.is_empty())
            .then(|| format!("It is missing {}, which the link's original file had.", format_list(missing)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Embed {
    /// By name.
    pub views: Vec<String>,
    pub controls: Vec<Control>,
    /// Whether readers may drop a file of their own on it.
    pub takes_files: bool,
}

impl Link {
    /// The text in place of an encoded link that embeds the quick forecast without data.
    pub const EMPTY_FORECAST_TEXT: &str = "forecast";

    /// Decodes the text of an embed's route.
    pub fn from_embed_text(text: &str) -> Result<Self, String> {
        if text != Self::EMPTY_FORECAST_TEXT {
            return Self::from_text(text);
        }
        Ok(Self {
            work: Workspace { forecast: Some(Default::default()), ..Workspace::default() },
            embed: Some(Embed { takes_files: true, ..Embed::default() }),
            ..Self::default()
        })
    }

    pub fn is_empty_forecast(&self) -> bool {
        self.work.forecast.is_some() && self.work.source().is_empty()
    }

    pub fn to_text(&self) -> String {
        encode_link(self)
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        Some(decode_link::<Self>(text)?)
            .filter(|link| link.work.experiment.0.is_object())
            .ok_or_else(|| CORRUPT_LINK_MESSAGE.into())
    }
}

/// The version, a dot, and MessagePack that is compressed with zlib and written in URL-safe Base64.
pub(crate) fn encode_link(value: &impl Serialize) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    let compressed =
        encoder.write_all(&encode(value)).and_then(|()| encoder.finish()).expect("memory can be written to");
    format!("{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(compressed))
}

pub(crate) fn decode_link<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    if text.len() > MAX_LINK_LENGTH {
        return Err(format!(
            "This link is longer than the limit of {} characters.",
            format_thousands(MAX_LINK_LENGTH)
        ));
    }
    let (version, body) = text.split_once('.').ok_or(CORRUPT_LINK_MESSAGE)?;
    check_version("link", version)?;
    // A link copied from the end of a sentence often includes the full stop or a bracket.
    let compressed = BASE64_URL_SAFE_NO_PAD
        .decode(body.trim_end_matches(['.', ',', ')']))
        .map_err(|_| CORRUPT_LINK_MESSAGE)?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(&compressed[..])
        .take(MAX_DECOMPRESSED_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|_| CORRUPT_LINK_MESSAGE)?;
    if bytes.len() as u64 > MAX_DECOMPRESSED_BYTES {
        return Err(format!(
            "The content of this link is larger than the limit of {} MB. Ask for a file instead.",
            MAX_DECOMPRESSED_BYTES / 1_000_000
        ));
    }
    decode(&bytes).map_err(|_| CORRUPT_LINK_MESSAGE.into())
}
