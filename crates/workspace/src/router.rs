use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};

use crate::platform::{Browser, Service};
use crate::{Notifications, Route};

/// The current route, and navigation.
#[derive(Clone, Copy)]
pub struct Router {
    pub route: ReadSignal<Route>,
    set_route: WriteSignal<Route>,
    /// The number of `hashchange` events so far.
    pub(crate) navigation_count: ReadSignal<usize>,
    set_navigation_count: WriteSignal<usize>,
    notifications: Notifications,
    browser: Service<dyn Browser>,
}

impl Router {
    pub(crate) fn new(browser: Service<dyn Browser>, notifications: Notifications) -> Self {
        let (route, set_route) = signal(Route::parse(&browser.get_value().get_fragment()));
        let (navigation_count, set_navigation_count) = signal(0);
        Self { route, set_route, navigation_count, set_navigation_count, notifications, browser }
    }

    /// The page calls this on every `hashchange` event.
    pub fn handle_hash_change(self) {
        self.dismiss_stale_alert();
        self.sync_route();
        *self.set_navigation_count.write() += 1;
    }

    /// Parses the address bar, which is ahead of `route` until `hashchange` fires. Does not track.
    pub(crate) fn read_address(self) -> Route {
        Route::parse(&self.browser.get_value().get_fragment())
    }

    /// Whether the page is an embed. Does not track.
    pub fn is_embedded(self) -> bool {
        self.read_address().is_embedded()
    }

    /// Adds a history entry for `route`. Does nothing in an embed, which has only one page.
    pub fn navigate(self, route: &Route) {
        if !self.is_embedded() {
            self.browser.get_value().push_fragment(&route.to_href());
            self.dismiss_stale_alert();
            self.sync_route();
        }
    }

    /// Replaces the current history entry with `route`, so that Back skips it. The alert remains.
    pub fn redirect(self, route: &Route) {
        self.browser.get_value().replace_fragment(&route.to_href());
        self.sync_route();
    }

    /// Dismisses the alert if the address bar has left the route on which it was shown.
    fn dismiss_stale_alert(self) {
        if self.read_address() != *self.route.read_untracked() {
            self.notifications.dismiss_alert();
        }
    }

    /// `hashchange` is asynchronous, and the previous page would be rendered until it fires.
    fn sync_route(self) {
        self.set_route.set(self.read_address());
    }
}
