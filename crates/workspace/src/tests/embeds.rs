use std::cell::RefCell;
use std::rc::Rc;

use holdout_authoring::AutoForecastOptions;
use holdout_codec::hash_bytes;
use holdout_spec::{Domain, ExperimentJson, JsonPath};
use holdout_storage::{Control, Embed, Link, LinkedData, Workspace};
use reactive_graph::prelude::*;
use serde_json::{Value, json};

use super::harness::{CROSS_ORIGIN_URL, FakeBrowser, Tab, create_csv, create_experiment, run_pending_tasks};
use crate::Route;

/// Returns a link with a control for the seed. It names the file `a.csv`, and does not contain it.
fn create_link(experiment: ExperimentJson, takes_files: bool) -> Link {
    let domain = Domain::Range { low: 1.0, high: 12.0, log: false, is_integer: true };
    let controls = vec![Control { path: JsonPath::from_dotted("seed"), domain }];
    Link {
        work: Workspace { experiment, file: Some(hash_bytes(&create_csv(0))), ..Workspace::default() },
        page: "results".into(),
        data: Some(LinkedData::Columns(vec!["x".into(), "y".into()])),
        embed: Some(Embed { controls, takes_files, ..Embed::default() }),
    }
}

fn create_link_with_data(takes_files: bool) -> Link {
    Link {
        data: Some(LinkedData::File(create_csv(0))),
        ..create_link(create_experiment("a.csv"), takes_files)
    }
}

fn create_monthly_csv(month_count: usize) -> Vec<u8> {
    let rows = (0..month_count).map(|index| {
        let (year, month) = (2000 + index / 12, index % 12 + 1);
        format!("{year}-{month:02}-01,{}.5,{}.25\n", 100 + index * 7 % 31, 50 + index * index % 37)
    });
    format!("month,sales,visits\n{}", rows.collect::<String>()).into_bytes()
}

/// Opens the embed that the address of `tab` names, as its page does.
fn start_embed(tab: Tab) -> Tab {
    let Route::Embed(text) = tab.stores.router.route.get_untracked() else {
        panic!("expected an embed's route")
    };
    let link = Link::from_embed_text(&text).unwrap();
    tab.stores.notifications.spawn_with_alert(tab.stores.embed.open_link(link, true));
    run_pending_tasks();
    tab
}

fn open_embed(link: &Link) -> Tab {
    start_embed(Tab::open(&Route::Embed(link.to_text()).to_href()))
}

fn reset_embed(tab: &Tab) {
    tab.stores.notifications.spawn_with_alert(tab.stores.embed.reset_changes());
    run_pending_tasks();
}

fn get_value(tab: &Tab, path: &str) -> Value {
    tab.stores.editor.document.get_untracked().get(&JsonPath::from_dotted(path)).cloned().unwrap_or_default()
}

#[track_caller]
fn assert_has_run(tab: &Tab) {
    assert_eq!(tab.stores.editor.diagnostics.get_untracked(), []);
    assert!(tab.stores.runner.selected_run.get_untracked().is_some(), "{}", tab.get_alert());
}

#[test]
fn an_unchanged_embed_neither_navigates_nor_saves() {
    let tab = open_embed(&create_link_with_data(false));
    assert_has_run(&tab);
    assert!(tab.browser.fragment.borrow().starts_with("#/embed/"));
    assert!(tab.storage.list_titles().is_empty());
    tab.import_file("mine.csv", create_csv(1));
    assert!(tab.get_alert().contains("does not accept other files"));
}

#[test]
fn a_study_without_its_data_accepts_a_file_with_other_columns() {
    for source in ["a.csv", CROSS_ORIGIN_URL] {
        let tab = open_embed(&create_link(create_experiment(source), true));
        tab.import_file("mine.csv", create_monthly_csv(40));
        assert_has_run(&tab);
        assert_eq!(get_value(&tab, "target.column"), "sales");
        assert!(tab.browser.requested_urls.borrow().is_empty());
    }
}

#[test]
fn a_classification_without_its_data_selects_a_column_of_classes() {
    let mut experiment = create_experiment("a.csv");
    experiment.0["models"] = json!([{"model": "logistic"}]);
    let tab = open_embed(&create_link(experiment, true));
    let rows: String =
        (0..40).map(|row| format!("{}.5,{}\n", row * 7 % 31, ["yes", "no"][row % 3 % 2])).collect();
    tab.import_file("mine.csv", format!("delay,late\n{rows}").into_bytes());
    assert_has_run(&tab);
    assert_eq!(get_value(&tab, "target.column"), "late");
}

#[test]
fn the_horizon_is_kept_on_four_or_more_years_of_months() {
    let resamplings = [
        json!({"kind": "time_folds", "v": 5}),
        json!({"kind": "rolling"}),
        json!({"kind": "rolling", "initial": 120, "assess": 12}),
    ];
    for (resampling, test_size) in itertools::iproduct!(resamplings, [json!(0.2), json!(24)]) {
        let experiment = json!({
            "data": {"source": "a.csv", "time": "x"}, "target": {"column": "y", "horizon": 12},
            "features": [{"kind": "lag", "lags": [1, 2, 3]}], "split": {"kind": "time", "test": test_size},
            "resampling": resampling, "models": [{"model": "mean"}],
        });
        let tab = open_embed(&create_link(ExperimentJson(experiment), true));
        for month_count in [48, 60, 84, 96, 240] {
            tab.import_file("mine.csv", create_monthly_csv(month_count));
            let context = format!("{month_count} months, {resampling}, test {test_size}");
            assert_eq!(tab.stores.editor.diagnostics.get_untracked(), [], "{context}");
            assert_eq!(get_value(&tab, "target.horizon"), 12, "{context}");
        }
        // The adjustments for the shorter files do not carry over to the longest.
        assert_eq!([get_value(&tab, "split.test"), get_value(&tab, "resampling")], [test_size, resampling]);
    }
}

#[test]
fn the_file_target_and_controls_survive_a_reload_until_a_reset() {
    let tab = open_embed(&create_link_with_data(true));
    tab.set_value("seed", 7);
    assert_eq!(get_value(&start_embed(tab.duplicate()), "seed"), 7);
    tab.import_file("mine.csv", create_monthly_csv(40));
    tab.stores.embed.select_target("visits");
    run_pending_tasks();

    let reloaded = start_embed(tab.duplicate());
    assert_has_run(&reloaded);
    let values = ["data.source", "target.column", "seed"].map(|path| get_value(&reloaded, path));
    assert_eq!(values, [json!("mine.csv"), json!("visits"), json!(7)]);

    reset_embed(&reloaded);
    let reloaded = start_embed(reloaded.duplicate());
    assert_has_run(&reloaded);
    assert_eq!(**reloaded.stores.editor.document.read_untracked(), create_experiment("a.csv"));
    assert!(reloaded.storage.workspaces.borrow().values().all(|(_, project)| project.files.is_empty()));
}

#[test]
fn the_authors_file_is_requested_only_once() {
    let tab = open_embed(&create_link(create_experiment("a.csv"), false));
    tab.import_file("renamed.csv", create_csv(0));
    let reloaded = start_embed(tab.duplicate());
    assert_has_run(&reloaded);
    reset_embed(&reloaded);
    assert_has_run(&reloaded);
}

#[test]
fn the_latest_change_in_any_tab_is_restored() {
    let first = open_embed(&create_link_with_data(false));
    let second = start_embed(first.duplicate());
    first.set_value("seed", 2);
    second.set_value("seed", 3);
    assert_eq!(get_value(&start_embed(second.duplicate()), "seed"), 3);
    assert_eq!(first.storage.list_titles().len(), 1);
}

#[test]
fn an_empty_forecast_opens_a_series_and_restores_it_with_its_options() {
    let tab = start_embed(Tab::open("#/embed/forecast"));
    tab.import_file("table.csv", b"city,size\nOslo,small\nRome,large\nLima,large\n".to_vec());
    assert!(tab.get_alert().contains("not a time series"), "{}", tab.get_alert());
    tab.import_file("mine.csv", create_monthly_csv(40));
    tab.stores.forecaster.update_options(|options| options.horizon = Some(3));
    run_pending_tasks();

    let reloaded = start_embed(tab.duplicate());
    let forecaster = reloaded.stores.forecaster;
    assert_eq!(forecaster.table.get_untracked().unwrap().file.bytes(), create_monthly_csv(40));
    assert_eq!(forecaster.options.get_untracked().horizon, Some(3));
    reset_embed(&reloaded);
    assert_eq!(start_embed(reloaded.duplicate()).stores.forecaster.source.get_untracked(), None);
}

#[test]
fn a_forecast_requests_cross_origin_data_only_after_consent() {
    let work = Workspace {
        experiment: ExperimentJson(json!({"title": "Test", "data": {"source": CROSS_ORIGIN_URL}})),
        forecast: Some(AutoForecastOptions::default()),
        ..Workspace::default()
    };
    let tab = open_embed(&Link { work, embed: Some(Embed::default()), ..Link::default() });
    assert!(tab.browser.requested_urls.borrow().is_empty());
    tab.stores.importer.import_url(CROSS_ORIGIN_URL.into());
    run_pending_tasks();
    assert_eq!(tab.stores.forecaster.table.get_untracked().unwrap().file.source, CROSS_ORIGIN_URL);
}

#[test]
fn a_tab_opens_the_file_and_the_new_rows_that_an_embed_hands_off() {
    let embed = open_embed(&create_link_with_data(true));
    embed.import_file("mine.csv", create_csv(1));
    embed
        .stores
        .runner
        .local_state
        .set_new_rows(Some(embed.stores.blobs.create_file("new.csv", create_csv(2))));
    run_pending_tasks();
    let embed = start_embed(embed.duplicate());
    let link = Link { page: "results".into(), ..embed.stores.session.create_link(false).unwrap() };
    let browser = FakeBrowser {
        fragment: RefCell::new(Route::Link(link.to_text()).to_href()),
        handoff_payload: RefCell::new(Some(embed.stores.session.encode_handoff())),
        ..FakeBrowser::default()
    };
    let reloaded = Tab::new(browser, Rc::default()).duplicate();
    assert_eq!(*reloaded.browser.fragment.borrow(), "#/results");
    assert_eq!(reloaded.stores.editor.table.get_untracked().unwrap().file.bytes(), create_csv(1));
    assert_eq!(reloaded.stores.runner.local_state.get_new_rows().unwrap().bytes(), create_csv(2));
}
