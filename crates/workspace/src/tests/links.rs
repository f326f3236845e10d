use holdout_storage::{Link, Workspace};
use reactive_graph::prelude::*;

use super::harness::{CROSS_ORIGIN_URL, Tab, create_csv, create_experiment, run_pending_tasks};
use crate::Route;

fn create_results_link(includes_data: bool) -> Link {
    let tab = Tab::open_with_study();
    tab.run_study();
    tab.stores.session.create_link(includes_data).unwrap()
}

fn open_link(link: &Link) -> Tab {
    Tab::open(&Route::Link(link.to_text()).to_href())
}

#[test]
fn a_link_with_data_opens_its_page_and_runs() {
    let tab = open_link(&create_results_link(true));
    assert_eq!(*tab.browser.fragment.borrow(), "#/results");
    assert_eq!(tab.stores.runner.runs.get_untracked().len(), 1);
}

#[test]
fn a_link_without_data_waits_for_a_file_with_its_columns() {
    let tab = open_link(&create_results_link(false));
    tab.import_file("other.csv", b"p,q\n1,2\n3,4\n".to_vec());
    assert!(tab.get_alert().starts_with("other.csv: "));
    assert!(tab.stores.session.pending_link.get_untracked().is_some());
    tab.import_file("renamed.csv", create_csv(0));
    assert_eq!(tab.get_alert(), "");
    assert!(tab.stores.session.pending_link.get_untracked().is_none());
    assert_eq!(tab.stores.runner.runs.get_untracked().len(), 1);
}

#[test]
fn cross_origin_data_is_requested_only_after_consent() {
    let work = Workspace { experiment: create_experiment(CROSS_ORIGIN_URL), ..Workspace::default() };
    let tab = open_link(&Link { work, page: "results".into(), ..Link::default() });
    assert!(tab.stores.editor.find_source_diagnostic().is_some());
    assert!(tab.browser.requested_urls.borrow().is_empty());
    tab.stores.session.allow_download(tab.stores.runner);
    run_pending_tasks();
    assert_eq!(*tab.browser.requested_urls.borrow(), [CROSS_ORIGIN_URL]);
    assert_eq!(tab.stores.runner.runs.get_untracked().len(), 1);
}

#[test]
fn a_cross_origin_project_is_not_requested_on_load() {
    let tab = Tab::open(&Route::Project(CROSS_ORIGIN_URL.into()).to_href());
    assert!(tab.browser.requested_urls.borrow().is_empty());
}

#[test]
fn a_damaged_link_shows_an_alert_on_home() {
    let tab = Tab::open("#/link/1damaged");
    assert_ne!(tab.get_alert(), "");
    assert_eq!(*tab.browser.fragment.borrow(), "#/");
}
