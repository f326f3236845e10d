use super::harness::{Tab, run_pending_tasks};
use crate::Step;
use crate::platform::Browser;

#[test]
fn an_alert_stays_on_the_page_where_it_was_shown() {
    let tab = Tab::open("#/link/1damaged");
    // The redirect to Home fires `hashchange` after the alert has appeared.
    tab.stores.router.handle_hash_change();
    run_pending_tasks();
    assert_ne!(tab.get_alert(), "");
    tab.browser.push_fragment("#/hand-ins");
    tab.stores.router.handle_hash_change();
    assert_eq!(tab.get_alert(), "");

    tab.stores.notifications.show_alert("Failed");
    tab.stores.router.navigate(&Step::Data.to_route());
    assert_eq!(tab.get_alert(), "");
}
