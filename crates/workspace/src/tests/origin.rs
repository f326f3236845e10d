use holdout_authoring::AutoForecastOptions;
use holdout_codec::hash_bytes;
use holdout_storage::{Link, LinkedData, VersionedFormat, Workspace};
use reactive_graph::prelude::*;

use super::harness::{CROSS_ORIGIN_URL, Tab, create_csv, create_experiment, run_pending_tasks};
use crate::Route;

/// Returns a link to the results of a study whose author had `create_csv(seed)`. A download gives `create_csv(0)`.
fn create_link(source: &str, seed: usize) -> Link {
    let file = Some(hash_bytes(&create_csv(seed)));
    let work = Workspace { experiment: create_experiment(source), file, ..Workspace::default() };
    Link { work, page: "results".into(), ..Link::default() }
}

fn format_href(link: &Link) -> String {
    Route::Link(link.to_text()).to_href()
}

#[test]
fn a_link_adds_one_entry_until_that_is_edited() {
    let href = format_href(&Link { data: Some(LinkedData::File(create_csv(0))), ..create_link("a.csv", 0) });
    let second = Tab::open(&href).open_sibling(&href);
    assert_eq!(second.storage.list_titles().len(), 1);
    assert_eq!(second.stores.runner.runs.get_untracked().len(), 1);

    second.set_value("seed", 2);
    let fourth = second.open_sibling(&href).open_sibling(&href);
    assert!(fourth.stores.editor.document.get_untracked().0["seed"].is_null());
    assert_eq!(second.duplicate().stores.editor.document.get_untracked().0["seed"], 2);
    assert_eq!(second.storage.list_titles().len(), 2);
}

#[test]
fn a_project_adds_one_entry() {
    let project = Tab::open_with_study().stores.session.create_snapshot().unwrap().to_project().to_bytes();
    let tab = Tab::open("#/");
    tab.import_file("a.holdout", project.clone());
    tab.import_file("a.holdout", project);
    assert_eq!(tab.storage.list_titles().len(), 1);
}

#[test]
fn a_reopened_link_fetches_its_data_again_and_a_reload_does_not() {
    let href = format_href(&create_link("/a.csv", 0));
    let tab = Tab::open(&href).open_sibling(&href);
    assert_eq!(*tab.browser.requested_urls.borrow(), ["/a.csv"]);
    assert!(tab.duplicate().browser.requested_urls.borrow().is_empty());
    assert_eq!(tab.storage.list_titles().len(), 1);
}

#[test]
fn data_that_differs_from_the_link_is_reported_also_after_a_reload() {
    let describe_change = |tab: &Tab| tab.stores.session.describe_data_change();
    assert_eq!(describe_change(&Tab::open(&format_href(&create_link("/a.csv", 0)))), None);
    let tab = Tab::open(&format_href(&create_link("/a.csv", 1)));
    assert!(describe_change(&tab.duplicate()).unwrap().starts_with("The data at /a.csv has changed"));
    tab.import_file("b.csv", create_csv(2));
    assert_eq!(describe_change(&tab), None);

    let link = Link { data: Some(LinkedData::Columns(vec!["y".into()])), ..create_link("a.csv", 1) };
    let reloaded = Tab::open(&format_href(&link)).duplicate();
    reloaded.import_file("mine.csv", create_csv(0));
    assert!(describe_change(&reloaded).unwrap().starts_with("mine.csv is not the file"));
}

#[test]
fn a_forecast_link_waits_for_consent_across_a_reload_and_adds_one_entry() {
    let mut link = create_link(CROSS_ORIGIN_URL, 1);
    link.work.forecast = Some(AutoForecastOptions::default());
    link.work.experiment.0.as_object_mut().unwrap().retain(|key, _| key == "title" || key == "data");
    let first = Tab::open(&format_href(&link));
    for tab in [first.duplicate(), first.open_sibling(&format_href(&link))] {
        assert!(tab.stores.session.pending_link.get_untracked().is_some());
        tab.stores.importer.import_url(CROSS_ORIGIN_URL.into());
        run_pending_tasks();
        assert!(tab.stores.session.describe_data_change().is_some());
        assert_eq!(tab.storage.list_titles().len(), 1);
    }
    first.stores.session.cancel_pending_link();
    run_pending_tasks();
    assert!(first.duplicate().stores.session.pending_link.get_untracked().is_none());
}
