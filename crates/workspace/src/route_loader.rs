//! Opens what a route refers to: a link, a project URL, or the workspace that was open before a reload or Back.

use holdout_spec::Diagnostic;
use holdout_storage::Link;
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};
use serde::{Deserialize, Serialize};

use crate::platform::{Browser, Service};
use crate::{Route, Session};

/// The JSON in `history.state`. Its keys are a stored format.
#[derive(Default, Serialize, Deserialize)]
struct HistoryState {
    /// The ID of the workspace that this history entry displayed.
    id: Option<String>,
    /// The encoded link that opened it, as a fallback if it is not in storage. On Home, the link that waits for its data.
    link: Option<String>,
}

#[derive(Clone, Copy)]
pub struct RouteLoader {
    pub is_loading: ReadSignal<bool>,
    set_loading: WriteSignal<bool>,
    session: Session,
    browser: Service<dyn Browser>,
}

impl RouteLoader {
    pub(crate) fn new(session: Session, browser: Service<dyn Browser>) -> Self {
        let (is_loading, set_loading) = signal(false);
        let loader = Self { is_loading, set_loading, session, browser };
        Effect::new(move |previous_count: Option<usize>| {
            let (route, count) = (session.router.route.get(), session.router.navigation_count.get());
            loader.handle_route(route, previous_count != Some(count));
            count
        });
        loader
    }

    /// `is_new_entry` is whether this is the first call since the page loaded or `hashchange` fired.
    fn handle_route(self, route: Route, is_new_entry: bool) {
        self.session.pending_link.track();
        let (state, open_id) = (self.read_history_state(), self.session.get_workspace_id(&route));
        match route {
            Route::Link(text) if is_new_entry => self.spawn_load(async move { self.load_link(&text).await }),
            Route::Project(url) if is_new_entry && !self.browser.get_value().is_cross_origin(&url) => {
                self.load_project(url)
            }
            Route::Study { .. } | Route::QuickForecast
                if is_new_entry && state.id.is_some() && state.id != open_id =>
            {
                self.spawn_load(async move {
                    match (self.session.resume_workspace(state.id.unwrap_or_default()).await, state.link) {
                        (Err(_), Some(link)) => self.load_link(&link).await,
                        (result, _) => result.map(drop),
                    }
                })
            }
            Route::Home
                if let Some(link) = state.link.as_ref()
                    && self.session.pending_link.read().is_none()
                    && !self.is_loading.get()
                    && self.session.router.read_address() == Route::Home =>
            {
                let link = link.clone();
                match is_new_entry {
                    true => self.spawn_load(async move { self.load_link(&link).await }),
                    // The user has cancelled it.
                    false => self.write_history_state(&HistoryState::default()),
                }
            }
            // If the address bar is ahead of `route`, the state would be written to the wrong history entry.
            _ if open_id.is_some()
                && !self.is_loading.get()
                && route == self.session.router.read_address() =>
            {
                self.write_history_state(&HistoryState { id: open_id, ..state })
            }
            _ => {}
        }
    }

    fn read_history_state(self) -> HistoryState {
        let state = self.browser.get_value().get_history_state();
        state.and_then(|state| serde_json::from_str(&state).ok()).unwrap_or_default()
    }

    fn write_history_state(self, state: &HistoryState) {
        self.browser.get_value().set_history_state(&serde_json::to_string(state).unwrap_or_default());
    }

    /// Sets `is_loading` while `load` runs. On an error, shows it and redirects to Home.
    fn spawn_load(self, load: impl Future<Output = Result<(), Diagnostic>> + 'static) {
        self.set_loading.set(true);
        reactive_graph::spawn_local(async move {
            if let Err(diagnostic) = load.await {
                self.session.notifications.show_alert(diagnostic.message);
                self.session.router.redirect(&Route::Home);
            }
            self.set_loading.set(false);
        });
    }

    async fn load_link(self, text: &str) -> Result<(), Diagnostic> {
        let link = Link::from_text(text).map_err(Diagnostic::from_message)?;
        let handoff = self.session.open_handoff_workspace().await;
        let opened_route = match &handoff {
            Ok(Some(route)) => route.clone(),
            _ => self.session.resume_or_open_link(&link).await?,
        };
        let route = match (opened_route, Route::parse(&link.page)) {
            (Route::Study { .. }, linked_route @ Route::Study { .. }) => linked_route,
            (default_route, _) => default_route,
        };
        self.session.router.redirect(&route);
        self.write_history_state(&HistoryState { id: None, link: Some(text.to_owned()) });
        if let Err(diagnostic) = handoff {
            self.session.notifications.show_alert(diagnostic.message);
        }
        if route.is_results_step() {
            self.session.runner.start_run_if_short();
        }
        Ok(())
    }

    /// Downloads and opens the project at `url`. For a cross-origin `url`, call this only on the user's click.
    pub fn load_project(self, url: String) {
        self.spawn_load(async move {
            let bytes = self.browser.get_value().download(&url).await?;
            self.session.router.redirect(&self.session.resume_or_open_project(&bytes).await?);
            Ok(())
        });
    }
}
