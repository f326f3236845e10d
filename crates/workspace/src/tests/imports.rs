use holdout_storage::VersionedFormat;
use reactive_graph::prelude::*;

use super::harness::{Tab, create_csv, run_pending_tasks};

fn create_monthly_series() -> Vec<u8> {
    let rows =
        (0..48).map(|row| format!("{}-{:02}-01,{}\n", 2020 + row / 12, row % 12 + 1, 100 + row * row % 17));
    format!("date,sales\n{}", rows.collect::<String>()).into_bytes()
}

#[test]
fn a_table_opens_a_study_and_a_series_opens_the_quick_forecast() {
    let tab = Tab::open("#/");
    tab.import_file("a.csv", create_csv(0));
    assert_eq!(*tab.browser.fragment.borrow(), "#/target");

    let tab = Tab::open("#/");
    tab.import_file("sales.csv", create_monthly_series());
    assert_eq!(*tab.browser.fragment.borrow(), "#/forecast");
    assert_eq!(tab.stores.forecaster.table.get_untracked().unwrap().file.source, "sales.csv");
    // The fake browser's locale is de-AT.
    assert_eq!(tab.stores.forecaster.options.get_untracked().proposed_country.as_deref(), Some("AT"));
}

#[test]
fn a_rejected_file_does_not_replace_the_open_file_of_the_same_name() {
    let tab = Tab::open_with_study();
    tab.import_file("a.csv", Vec::new());
    assert!(tab.get_alert().starts_with("a.csv: "));
    assert_eq!(tab.stores.blobs.lookup("a.csv").unwrap().bytes(), create_csv(0));
}

#[test]
fn a_project_file_opens_at_its_results_without_running() {
    let tab = Tab::open_with_study();
    tab.run_study();
    let project = tab.stores.session.create_snapshot().unwrap().to_project();
    let other = Tab::open("#/");
    other.import_file("study.holdout", project.to_bytes());
    assert_eq!(*other.browser.fragment.borrow(), "#/results");
    assert!(other.stores.runner.get_current_run().unwrap().is_stored);
    assert_eq!(other.stores.editor.diagnostics.get_untracked(), []);
}

#[test]
fn an_ambiguous_file_opens_with_the_answer_to_its_prompt() {
    let tab = Tab::open("#/");
    tab.import_file("a.csv", b"date,y\n03/04/2024,1\n03/05/2024,2\n03/06/2024,4\n".to_vec());
    let prompt = tab.stores.notifications.prompt.get_untracked().unwrap();
    assert_eq!(*tab.browser.fragment.borrow(), "#/");
    prompt.submit_answer("day_first".into());
    run_pending_tasks();
    assert!(tab.stores.notifications.prompt.get_untracked().is_none());
    assert_eq!(tab.stores.session.create_snapshot().unwrap().workspace.source(), "a.csv");
}

#[test]
fn a_dismissed_import_does_not_replace_the_open_file_of_the_same_name() {
    let tab = Tab::open_with_study();
    tab.import_file("a.csv", b"date,y\n03/04/2024,1\n03/05/2024,2\n03/06/2024,4\n".to_vec());
    tab.stores.notifications.dismiss_prompt();
    run_pending_tasks();
    tab.set_value("title", "Edited");
    assert_eq!(tab.duplicate().stores.editor.table.get_untracked().unwrap().file.bytes(), create_csv(0));
}

#[test]
fn a_comparison_asks_for_one_of_several_horizons() {
    let rows = (0..24)
        .map(|row| format!("2020-{:02}-01,{},{},{}\n", row / 2 + 1, 1 + 3 * (row % 2), row / 2 % 5, row % 7));
    let bytes = format!("month,horizon,actual,staff\n{}", rows.collect::<String>()).into_bytes();
    let tab = Tab::open("#/");
    tab.stores
        .notifications
        .spawn_import("a.csv".into(), tab.stores.importer.import_forecasts("a.csv", bytes));
    run_pending_tasks();
    tab.stores.notifications.prompt.get_untracked().unwrap().submit_answer("4".into());
    run_pending_tasks();
    let plan = tab.stores.editor.plan.get_untracked().unwrap();
    assert_eq!((plan.metadata.horizon, plan.folds.test_rows.len()), (4, 12));
}

#[test]
fn a_remembered_pretrained_forecast_is_the_ordinary_one_until_the_weights_arrive() {
    let tab = Tab::open("#/");
    tab.browser.prefers_pretrained.set(true);
    tab.import_file("sales.csv", create_monthly_series());
    assert!(tab.stores.forecaster.options.get_untracked().pretrained);
    assert!(!tab.backend.forecast_options.borrow().pretrained);

    tab.backend.has_weights.set(true);
    tab.stores.compute.notify_weights_change();
    run_pending_tasks();
    assert!(tab.backend.forecast_options.borrow().pretrained);
}
