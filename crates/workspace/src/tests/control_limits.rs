use holdout_spec::{Domain, ExperimentJson};
use holdout_storage::{ControlBinding, list_available_controls};
use reactive_graph::prelude::*;
use serde_json::json;

use super::harness::{Tab, run_pending_tasks};

/// Opens a regression on 40 rows, of which 10 are test rows. The target has negative values.
fn open_regression() -> Tab {
    let tab = Tab::open("#/data");
    let rows: String =
        (0..40).map(|row| format!("{}.5,{}.25\n", row * 7 % 31, row * row % 37 - 20)).collect();
    tab.stores.blobs.register(&tab.stores.blobs.create_file("a.csv", format!("x,y\n{rows}").into_bytes()));
    tab.stores.session.open_study(ExperimentJson(json!({
        "data": {"source": "a.csv"}, "target": {"column": "y"}, "split": {"kind": "random", "test": 10},
        "models": [{"model": "knn", "neighbors": 24}],
    })));
    run_pending_tasks();
    assert_eq!(tab.stores.editor.diagnostics.get_untracked(), []);
    tab
}

fn find_control(tab: &Tab, path: &str) -> Option<ControlBinding> {
    let editor = tab.stores.editor;
    list_available_controls(&editor.document.get_untracked(), editor.plan.get_untracked().as_deref())
        .into_iter()
        .find(|binding| binding.control.path.to_string().starts_with(path))
}

fn narrow_domain(tab: &Tab, binding: &ControlBinding) -> Domain {
    futures::executor::block_on(tab.stores.editor.narrow_control_domain(binding)).domain
}

fn create_integer_range(low: f64, high: f64) -> Domain {
    Domain::Range { low, high, log: false, is_integer: true }
}

#[test]
fn controls_for_other_task_types_are_not_offered() {
    let tab = open_regression();
    for path in ["target.horizon", "target.aggregate", "threshold"] {
        assert!(find_control(&tab, path).is_none(), "{path}");
    }
    assert!(find_control(&tab, "split.test").is_some());
}

#[test]
fn a_range_is_narrowed_to_the_values_that_fit_the_data() {
    let tab = open_regression();
    let mut test_size = find_control(&tab, "split.test").unwrap();
    test_size.control.domain = create_integer_range(1.0, 500.0);
    // A training set needs 2 of the 40 rows.
    assert_eq!(narrow_domain(&tab, &test_size), create_integer_range(1.0, 38.0));
    let neighbours = find_control(&tab, "models[0].neighbors").unwrap();
    assert_eq!(neighbours.control.domain, create_integer_range(6.0, 36.0));
    assert_eq!(narrow_domain(&tab, &neighbours), create_integer_range(6.0, 30.0));
    assert_eq!([-3.0, 7.4].map(|limit| neighbours.clamp_limit(limit)), [1.0, 7.0]);
}

#[test]
fn a_menu_omits_transforms_that_are_undefined_for_the_data() {
    let tab = open_regression();
    let transform = find_control(&tab, "target.transform").unwrap();
    assert_eq!(narrow_domain(&tab, &transform), Domain::Values(vec!["none".into()]));
}
