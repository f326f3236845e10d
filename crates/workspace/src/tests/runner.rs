use reactive_graph::prelude::*;
use serde_json::json;

use super::harness::{Tab, run_pending_tasks};

#[test]
fn a_run_is_outdated_by_any_edit_but_the_title_until_it_is_restored() {
    let tab = Tab::open_with_study();
    let runner = tab.stores.runner;
    tab.run_study();
    assert_eq!(*tab.browser.fragment.borrow(), "#/results");
    tab.set_value("title", "Renamed");
    let record = runner.get_current_run().unwrap();
    tab.set_value("seed", 99);
    assert!(runner.get_current_run().is_none());
    runner.restore_run(record);
    run_pending_tasks();
    assert_eq!(runner.get_current_run().unwrap().number, 1);
}

#[test]
fn a_stopped_run_stays_selected_but_does_not_enter_the_history() {
    let tab = Tab::open_with_study();
    let runner = tab.stores.runner;
    tab.backend.blocks_runs.set(true);
    tab.run_study();
    assert_eq!(runner.progress.get_untracked().unwrap().fraction, 0.5);
    runner.stop_run();
    run_pending_tasks();
    assert!(!runner.is_running.get_untracked());
    assert!(runner.selected_run.get_untracked().is_some());
    assert!(runner.runs.get_untracked().is_empty());
}

#[test]
fn running_an_invalid_document_navigates_to_the_step_with_the_error() {
    let tab = Tab::open_with_study();
    tab.set_value("seed", "not a number");
    tab.run_study();
    assert_eq!(*tab.browser.fragment.borrow(), "#/models");
    assert!(!tab.stores.runner.is_running.get_untracked());
}

#[test]
fn a_threshold_is_saved_and_rescored_in_one_run_however_often_it_moves() {
    let tab = Tab::open_with_study();
    let runner = tab.stores.runner;
    tab.set_value("derive", json!([{"transform": "formula", "name": "y", "formula": "y > 15"}]));
    tab.run_study();
    for threshold in [0.4, 0.3] {
        runner.set_threshold(threshold);
        run_pending_tasks();
    }
    let record = runner.get_current_run().unwrap();
    assert_eq!((record.number, runner.runs.get_untracked().len()), (2, 2));
    assert_eq!(record.document.0["threshold"], 0.3);
    assert_eq!(tab.duplicate().stores.runner.threshold.get_untracked(), Some(0.3));

    // The slider does not run the user's other edits.
    tab.set_value("seed", 99);
    runner.set_threshold(0.2);
    run_pending_tasks();
    assert!(runner.get_current_run().is_none() && runner.threshold.get_untracked() == Some(0.2));
}
