use holdout_storage::VersionedFormat;
use reactive_graph::prelude::*;

use super::harness::{Tab, create_csv, create_experiment, run_pending_tasks};
use crate::{Route, Stores};

#[test]
fn settings_and_new_rows_survive_a_reload_and_stay_out_of_projects() {
    let tab = Tab::open_with_study();
    let Stores { runner, blobs, session, .. } = tab.stores;
    let project = session.create_snapshot().unwrap().to_project().to_bytes();
    runner.local_state.create_signal::<String>("model").set("Lasso".into());
    runner.local_state.set_new_rows(Some(blobs.create_file("new.csv", create_csv(1))));
    run_pending_tasks();
    assert_eq!(session.create_snapshot().unwrap().to_project().to_bytes(), project);

    let local_state = tab.duplicate().stores.runner.local_state;
    assert_eq!(local_state.create_signal::<String>("model").get_untracked(), "Lasso");
    assert_eq!(local_state.create_signal::<usize>("model").get_untracked(), 0);
    let new_rows = local_state.get_new_rows().unwrap();
    assert_eq!((&*new_rows.source, new_rows.bytes()), ("new.csv", &create_csv(1)[..]));
}

#[test]
fn a_setting_belongs_to_its_workspace() {
    let tab = Tab::open_with_study();
    let setting = tab.stores.runner.local_state.create_signal::<usize>("row");
    setting.set(7);
    run_pending_tasks();
    let (session, id) = (tab.stores.session, tab.storage.workspaces.borrow().keys().next().unwrap().clone());
    session.open_study(create_experiment("a.csv"));
    run_pending_tasks();
    assert_eq!(setting.get_untracked(), 0);
    tab.stores.notifications.spawn_with_alert(async move { session.resume_workspace(id).await.map(drop) });
    run_pending_tasks();
    assert_eq!(setting.get_untracked(), 7);
}

#[test]
fn a_restored_run_stays_selected_after_a_reload() {
    let tab = Tab::open_with_study();
    tab.run_study();
    tab.set_value("seed", 2);
    tab.run_study();
    tab.stores.runner.restore_run(tab.stores.runner.runs.get_untracked()[0].clone());
    run_pending_tasks();
    assert_eq!(tab.duplicate().stores.runner.get_current_run().unwrap().number, 1);
}

fn open_model(tab: &Tab, title: &'static str) -> String {
    let Stores { session, router, .. } = tab.stores;
    reactive_graph::spawn_local(
        async move { router.navigate(&session.open_model(title, title.into()).await) },
    );
    run_pending_tasks();
    let Route::Model { source, .. } = router.route.get_untracked() else { panic!("no model is open") };
    source
}

#[test]
fn every_model_file_is_saved_once_with_its_new_rows() {
    let tab = Tab::open("#/");
    let first_source = open_model(&tab, "First");
    tab.stores.session.model_state.set_new_rows(Some(tab.stores.blobs.create_file("new.csv", create_csv(1))));
    run_pending_tasks();
    open_model(&tab, "Second");
    assert!(tab.stores.session.model_state.get_new_rows().is_none());

    let reloaded = tab.duplicate();
    let session = reloaded.stores.session;
    assert_eq!(futures::executor::block_on(session.find_model_bytes(&first_source)).unwrap(), b"First");
    open_model(&reloaded, "First");
    assert_eq!(session.model_state.get_new_rows().unwrap().source, "new.csv");
    assert_eq!(tab.storage.list_titles(), ["First", "Second"]);
}

#[test]
fn the_forecast_options_survive_a_reload_at_the_data_step() {
    let tab = Tab::open_with_study();
    tab.stores.session.forecast_study_data();
    tab.stores.forecaster.update_options(|options| options.horizon = Some(7));
    tab.stores.session.explore_forecast_data(create_experiment("a.csv"));
    run_pending_tasks();
    let reloaded = tab.duplicate();
    reloaded.stores.session.forecast_study_data();
    assert_eq!(reloaded.stores.forecaster.options.get_untracked().horizon, Some(7));
}
