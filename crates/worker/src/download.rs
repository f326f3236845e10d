//! Downloads, converts and verifies Chronos-2's shards. The page stores them.

use std::ops::Range;

use holdout_protocol::{FromWorker, ShardDownload, ShardSource};
use holdout_weights::CHRONOS_2;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, ReferrerPolicy, RequestCache,
    RequestInit, Response,
};

use crate::connection::{get_global_scope, send_message};

/// A lost connection may never fail, so a read that takes this long counts as an interruption.
const TIMEOUT_MS: i32 = 60_000;
const PROGRESS_INTERVAL_BYTES: usize = 250_000;
/// Bounds the memory if a shard's URL serves some other file.
const MAX_SHARD_BYTES: u64 = 50_000_000;
const PARTIAL_CONTENT_STATUS: u16 = 206;
const INTERRUPTED_MESSAGE: &str = "The download was interrupted. Check your connection, and try again.";

/// Sends each requested shard to the page once it is verified. The error is a sentence for the user.
pub async fn download_shards(request: &ShardDownload) -> Result<(), String> {
    let mut hub_body: Option<ResponseBody> = None;
    for &index in &request.shard_indices {
        let shard = &CHRONOS_2.shards[index];
        let result = match &request.source {
            ShardSource::Shards(urls) => {
                let mut body = ResponseBody::fetch(&urls[index], 0).await?;
                let bytes = body.read_range(0..MAX_SHARD_BYTES, shard.size).await?;
                CHRONOS_2.verify_shard(index, &bytes).map(|()| bytes)
            }
            ShardSource::HubFile(url) => {
                let Range { start, end } = shard.hub_range;
                let body = match hub_body.take().filter(|body| body.position == start || !body.is_range) {
                    Some(body) => body,
                    None => ResponseBody::fetch(url, start).await?,
                };
                let source = hub_body.insert(body).read_range(start..end, end - start).await?;
                if (source.len() as u64) < end - start {
                    return Err(INTERRUPTED_MESSAGE.into());
                }
                CHRONOS_2.convert_shard(index, &source)
            }
        };
        send_message(&FromWorker::Shard(index, result.map_err(|error| error.to_string())?));
    }
    Ok(())
}

/// A streamed response. Dropping it cancels the request.
struct ResponseBody {
    reader: ReadableStreamDefaultReader,
    /// False if the body starts at the start of the file, as it does if the server ignores ranges.
    is_range: bool,
    /// The offset in the file of the first byte of `unread_chunk`.
    position: u64,
    unread_chunk: Uint8Array,
}

impl ResponseBody {
    /// Requests the file at `url` from `offset` on.
    async fn fetch(url: &str, offset: u64) -> Result<Self, String> {
        let (options, headers) = (RequestInit::new(), Headers::new().unwrap_throw());
        if offset > 0 {
            headers.set("range", &format!("bytes={offset}-")).unwrap_throw();
        }
        options.set_headers(&headers);
        // The HTTP cache would keep a second copy, and serve a damaged one again.
        options.set_cache(RequestCache::NoStore);
        options.set_referrer_policy(ReferrerPolicy::NoReferrer);
        let response = await_with_timeout(get_global_scope().fetch_with_str_and_init(url, &options)).await;
        let response: Response = response
            .ok_or_else(|| format!("{url} could not be fetched. Check your connection, and try again."))?
            .unchecked_into();
        let body = response.body().filter(|_| response.ok());
        let body =
            body.ok_or_else(|| format!("The server responded with status {} for {url}.", response.status()))?;
        let is_range = response.status() == PARTIAL_CONTENT_STATUS;
        Ok(Self {
            reader: body.get_reader().unchecked_into(),
            is_range,
            position: if is_range { offset } else { 0 },
            unread_chunk: Uint8Array::new_with_length(0),
        })
    }

    /// Skips to `range` and returns its bytes, or fewer if the body ends. Reports them as a fraction of `expected_size`.
    async fn read_range(&mut self, range: Range<u64>, expected_size: u64) -> Result<Vec<u8>, String> {
        let (mut bytes, mut reported_size) = (Vec::with_capacity(expected_size as usize), 0);
        while self.position < range.end {
            if self.unread_chunk.length() == 0 {
                let result: ReadableStreamReadResult =
                    await_with_timeout(self.reader.read()).await.ok_or(INTERRUPTED_MESSAGE)?.unchecked_into();
                if result.get_done() == Some(true) {
                    break;
                }
                self.unread_chunk = result.get_value().unchecked_into();
            }
            let length = self.unread_chunk.length();
            let [start, end] = [range.start, range.end]
                .map(|offset| offset.saturating_sub(self.position).min(length.into()) as u32);
            bytes.extend(self.unread_chunk.subarray(start, end).to_vec());
            self.unread_chunk = self.unread_chunk.subarray(end, length);
            self.position += u64::from(end);
            if bytes.len() >= reported_size + PROGRESS_INTERVAL_BYTES {
                reported_size = bytes.len();
                send_message(&FromWorker::Progress((reported_size as f64 / expected_size as f64).min(1.0)));
            }
        }
        Ok(bytes)
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        // Cancelling a stream that has failed rejects, and an unhandled rejection would end the worker.
        let cancellation = JsFuture::from(self.reader.cancel());
        wasm_bindgen_futures::spawn_local(async { drop(cancellation.await) });
    }
}

/// Returns `None` if `promise` rejects or times out.
async fn await_with_timeout(promise: Promise) -> Option<JsValue> {
    // gloo-timers would enable features of `futures` that the other workers lack, and so rebuild every shared crate.
    let timeout = Promise::new(&mut |_, reject| {
        let scope: web_sys::WorkerGlobalScope = js_sys::global().unchecked_into();
        drop(scope.set_timeout_with_callback_and_timeout_and_arguments_0(&reject, TIMEOUT_MS));
    });
    JsFuture::from(Promise::race(&js_sys::Array::of2(&promise, &timeout))).await.ok()
}
