//! The connection to IndexedDB, which is opened on first use and again after it has closed.

use std::cell::RefCell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{Either, LocalBoxFuture, Shared, select};
use gloo::timers::future::TimeoutFuture;
use idb::{ObjectStore, TransactionMode};

pub(super) const STORE_NAMES: [&str; 2] = ["works", "parts"];
/// WebKit never opens the database while a page in the back-forward cache is halfway through opening it.
const OPEN_TIMEOUT_MS: u32 = 5000;
const BLOCKED_REASON: &str = "the browser's storage is blocked";

/// The error is a clause that can follow "because".
type OpenResult = Result<Rc<idb::Database>, &'static str>;

/// Clones share the request and its timeout, so a request that hangs delays the page only once.
#[derive(Clone)]
struct OpenRequest {
    result: Shared<LocalBoxFuture<'static, OpenResult>>,
    timeout: Shared<TimeoutFuture>,
}

impl OpenRequest {
    fn start() -> Self {
        let result = open_database().boxed_local().shared();
        // Keeps the request's callbacks alive, in case it completes after the timeout.
        wasm_bindgen_futures::spawn_local(result.clone().map(drop));
        Self { result, timeout: TimeoutFuture::new(OPEN_TIMEOUT_MS).shared() }
    }

    /// Whether it is pending, or has given a connection that is still open.
    fn is_usable(&self) -> bool {
        self.result.peek().is_none_or(|result| result.as_deref().is_ok_and(is_open))
    }
}

/// The builder installs a `versionchange` handler that closes the connection, so that this tab never blocks another
/// one that upgrades or deletes the database.
async fn open_database() -> OpenResult {
    let builder = idb::Database::builder("holdout").version(1);
    let builder = STORE_NAMES
        .iter()
        .fold(builder, |builder, name| builder.add_object_store(ObjectStore::builder(name)));
    builder.build().await.map(Rc::new).map_err(|error| match error {
        idb::Error::DomException(exception) if exception.name() == "VersionError" => {
            "a newer release of Holdout has upgraded the storage, so this tab must be reloaded"
        }
        _ => BLOCKED_REASON,
    })
}

/// IndexedDB has no flag for this, and fires no event after `close()`. A closed connection refuses transactions.
pub(super) fn is_open(database: &idb::Database) -> bool {
    database.transaction(&STORE_NAMES, TransactionMode::ReadOnly).is_ok()
}

#[derive(Default)]
pub(super) struct Connection(RefCell<Option<OpenRequest>>);

impl Connection {
    pub async fn get_database(&self) -> OpenResult {
        let usable_request = self.0.take().filter(OpenRequest::is_usable);
        let request = self.0.borrow_mut().insert(usable_request.unwrap_or_else(OpenRequest::start)).clone();
        match select(request.result, request.timeout).await {
            Either::Left((result, _)) => result,
            Either::Right(_) => Err(BLOCKED_REASON),
        }
    }
}
