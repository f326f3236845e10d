use reactive_graph::prelude::*;

use super::harness::{Tab, create_csv, create_experiment, run_pending_tasks};

#[test]
fn a_reload_restores_the_document_the_file_and_the_runs() {
    let tab = Tab::open_with_study();
    tab.set_value("title", "Edited");
    tab.run_study();
    let reloaded = tab.duplicate();
    assert_eq!(reloaded.get_title().unwrap(), "Edited");
    assert_eq!(reloaded.stores.editor.table.get_untracked().unwrap().file.bytes(), create_csv(0));
    assert!(reloaded.stores.runner.get_current_run().unwrap().is_stored);
    assert_eq!(tab.storage.list_titles(), ["Edited"]);
}

#[test]
fn conflicting_edits_in_two_tabs_continue_in_a_copy() {
    let first = Tab::open_with_study();
    let second = first.duplicate();
    first.set_value("title", "First");
    second.set_value("title", "Second");
    assert!(second.get_alert().contains("Another tab"));
    second.set_value("title", "Second, edited");
    assert_eq!(first.storage.list_titles(), ["First", "Second, edited"]);
}

#[test]
fn opening_a_study_clears_the_undo_history_only_if_the_previous_one_is_saved() {
    for is_full in [false, true] {
        let tab = Tab::open_with_study();
        tab.storage.is_full.set(is_full);
        tab.set_value("title", "Previous");
        assert_eq!(tab.stores.session.has_unsaved_edits(), is_full);
        tab.stores.session.open_study(create_experiment("a.csv"));
        run_pending_tasks();
        tab.stores.editor.undo();
        assert_eq!(tab.get_title().unwrap(), if is_full { "Previous" } else { "Test" });
    }
}

#[test]
fn reloading_a_deleted_workspace_shows_an_alert_on_home() {
    let tab = Tab::open_with_study();
    tab.storage.workspaces.take();
    let reloaded = tab.duplicate();
    assert!(reloaded.get_alert().contains("deleted"));
    assert_eq!(*reloaded.browser.fragment.borrow(), "#/");
}
