//! Where the weights come from: the site, the hub, or files that the user has chosen.

use gloo::file::{File, ObjectUrl};
use gloo::net::http::{Method, RequestBuilder};
use holdout_protocol::ShardSource;
use holdout_weights::{CHRONOS_2, HUB_FILE_NAME, HUB_URL, Shard};
use web_sys::RequestCache;

use crate::platform::browser::{get_meta_content, resolve_url};

#[derive(Clone, Copy, PartialEq)]
pub enum DownloadSource {
    /// The int8 shards in the site's `models/` directory.
    Site,
    /// The f32 file on the hub, or on the mirror that `<meta name="holdout-hub">` names.
    Hub,
}

fn get_hub_endpoint() -> String {
    get_meta_content("holdout-hub").unwrap_or(HUB_URL.into())
}

/// Returns an absolute URL, since a worker resolves a relative one against its own script.
fn get_site_shard_url(shard_index: usize) -> String {
    let path = format!("models/{}/{}", CHRONOS_2.directory_name, CHRONOS_2.get_shard_name(shard_index));
    resolve_url(&path).map_or(path, |url| url.href())
}

impl DownloadSource {
    /// Reads the element that `cargo xtask dist --with-models` adds to the page.
    pub fn from_page() -> Self {
        if get_meta_content("holdout-models").is_some() { Self::Site } else { Self::Hub }
    }

    /// Asks the site whether it has the weights. Returns `None` if the answer does not tell.
    pub async fn probe_site() -> Option<Self> {
        let request =
            RequestBuilder::new(&get_site_shard_url(0)).method(Method::HEAD).cache(RequestCache::NoStore);
        let response = request.send().await.ok()?;
        // Some hosts answer every unknown path with the page.
        let is_page =
            response.headers().get("content-type").is_some_and(|kind| kind.starts_with("text/html"));
        match response.status() {
            200 if !is_page => Some(Self::Site),
            200 | 403 | 404 | 410 => Some(Self::Hub),
            _ => None,
        }
    }

    pub fn get_name(self) -> String {
        match self {
            Self::Site => "this site".into(),
            Self::Hub => resolve_url(&get_hub_endpoint()).map_or_else(get_hub_endpoint, |url| url.host()),
        }
    }

    /// Returns the number of bytes that are downloaded for the shards with these indices.
    pub fn count_bytes(self, shard_indices: impl IntoIterator<Item = usize>) -> u64 {
        let get_size = |Shard { size, hub_range, .. }: &Shard| match self {
            Self::Site => *size,
            Self::Hub => hub_range.end - hub_range.start,
        };
        shard_indices.into_iter().map(|index| get_size(&CHRONOS_2.shards[index])).sum()
    }

    pub fn to_shard_source(self) -> ShardSource {
        match self {
            Self::Site => ShardSource::Shards((0..CHRONOS_2.shards.len()).map(get_site_shard_url).collect()),
            Self::Hub => ShardSource::HubFile(CHRONOS_2.get_hub_file_url(&get_hub_endpoint())),
        }
    }
}

/// Finds the shards with `shard_indices`, or else the hub's file, among `files`. The source is valid as long as the
/// returned URLs live.
pub fn find_weights(
    files: &[File],
    shard_indices: &[usize],
) -> Result<(ShardSource, Vec<ObjectUrl>), String> {
    let find_shard = |index| files.iter().find(|file| file.name() == CHRONOS_2.get_shard_name(index));
    let Some(&missing_index) = shard_indices.iter().find(|index| find_shard(**index).is_none()) else {
        let urls = Vec::from_iter(
            (0..CHRONOS_2.shards.len()).map(|index| find_shard(index).cloned().map(ObjectUrl::from)),
        );
        let source =
            ShardSource::Shards(urls.iter().map(|url| url.as_deref().unwrap_or_default().into()).collect());
        return Ok((source, urls.into_iter().flatten().collect()));
    };
    // A download may have been renamed, so the hub's file is recognised by its size.
    if let Some(file) = files.iter().find(|file| file.size() == CHRONOS_2.hub_size) {
        let url = ObjectUrl::from(file.clone());
        return Ok((ShardSource::HubFile(url.to_string()), vec![url]));
    }
    Err(match files.iter().find(|file| file.name() == HUB_FILE_NAME) {
        Some(file) => format!(
            "This {HUB_FILE_NAME} is incomplete, or belongs to another model: it has {} bytes instead of {}.",
            file.size(),
            CHRONOS_2.hub_size
        ),
        None => format!(
            "{} is not among the chosen files. Choose all {} int8 files, or {HUB_FILE_NAME} from {}.",
            CHRONOS_2.get_shard_name(missing_index),
            CHRONOS_2.shards.len(),
            CHRONOS_2.repository
        ),
    })
}
