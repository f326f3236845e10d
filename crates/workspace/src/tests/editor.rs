use holdout_spec::JsonPath;
use reactive_graph::prelude::*;
use serde_json::json;

use super::harness::{Tab, run_pending_tasks};

#[test]
fn an_invalid_edit_keeps_the_last_plan_and_undo_clears_its_diagnostic() {
    let tab = Tab::open_with_study();
    let editor = tab.stores.editor;
    tab.set_value("seed", "not a number");
    assert_eq!(editor.diagnostics.get_untracked()[0].path, JsonPath::from_dotted("seed"));
    assert!(editor.plan.get_untracked().is_some());
    editor.undo();
    run_pending_tasks();
    assert_eq!(editor.diagnostics.get_untracked(), []);
    assert_eq!(tab.backend.read_count.get(), 1);
}

#[test]
fn an_edit_replaces_the_number_of_a_kept_candidate_with_its_values() {
    let tab = Tab::open_with_study();
    let create_models = |values: &[u32]| json!([{"model": "knn", "neighbors": {"values": values}, "search": {"kind": "regular", "keep": 2}}]);
    let get_keep = || tab.stores.editor.document.get_untracked().0["models"][0]["search"]["keep"].clone();
    tab.set_value("models", create_models(&[3, 5, 7]));
    tab.set_value("title", "Renamed");
    assert_eq!(get_keep(), 2);
    tab.set_value("models", create_models(&[1, 3, 5, 7]));
    assert_eq!(get_keep(), json!({"neighbors": 5}));
    assert_eq!(tab.stores.editor.diagnostics.get_untracked(), []);
}

#[test]
fn a_split_by_group_makes_the_resamples_keep_groups_whole() {
    let tab = Tab::open_with_study();
    tab.set_value("resampling", json!({"kind": "vfold", "v": 4}));
    tab.set_value("split", json!({"kind": "group", "group": "x"}));
    let expected = json!({"kind": "group_vfold", "group": "x", "v": 4});
    assert_eq!(tab.stores.editor.document.get_untracked().0["resampling"], expected);
}
