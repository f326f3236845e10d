//! SAINT and AutoInt in whole studies. `holdout-attention` tests their numbers against PyTorch.

use holdout_report::{CardId, Theme, View, ViewContext, ViewId};
use holdout_spec::{Device, Metric, Status};
use holdout_study::DeviceChoice;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, create_experiment, format_csv, generate_rows};
use crate::common::FinishedRun;

const FEATURES: [&str; 3] = ["a", "b", "colour"];

fn run_model(rows: &[Row], mut model: Value) -> FinishedRun {
    model["name"] = "it".into();
    let sections = json!({"models": [model], "metrics": ["r2"]});
    FinishedRun::new(&format_csv(rows), &create_experiment("y", &FEATURES, sections))
}

#[test]
fn the_defaults_learn_an_interaction_and_the_effect_of_a_missing_value() {
    let set_target = |(index, row): (usize, Row)| {
        let (a, offset) = if index % 7 == 0 { (f64::NAN, 12.0) } else { (row.a, 0.0) };
        let slope = if row.colour == "red" { 1.0 } else { -1.0 };
        Row { a, y: slope * row.b + offset, is_test: index >= 300, ..row }
    };
    let rows = generate_rows(360).into_iter().enumerate().map(set_target).collect_vec();
    for (kind, layer_count) in [("saint", 1), ("autoint", 2)] {
        let results = run_model(&rows, json!({"model": kind})).results;
        let model = &results.models["it"];
        assert!(model.test[&Metric::R2] > 0.9, "{kind}: {:?}", model.test);

        let attention = model.training_history.as_ref().unwrap().attention.as_ref().unwrap();
        assert_eq!(attention.features, FEATURES);
        assert!(attention.layers.iter().flatten().all(|keys| (keys.iter().sum::<f64>() - 1.0).abs() < 1e-4));
        let context = ViewContext { focus: Some("it"), ..ViewContext::new(&results, Theme::LIGHT) };
        let cards = (View::from_id(ViewId::Training).build_cards)(&context);
        assert_eq!(cards.iter().filter(|card| card.id == CardId::Attention).count(), layer_count, "{kind}");
    }
}

#[test]
fn a_saved_model_discloses_context_rows_and_predicts_each_row_independently() {
    let rows = generate_rows(56);
    let cases = [
        (json!({"model": "saint", "epochs": 2, "bag": 2}), true),
        (json!({"model": "saint", "epochs": 2, "context_rows": 0}), false),
        (json!({"model": "autoint", "epochs": 2, "hidden_units": 4}), false),
    ];
    for (model, holds_training_rows) in cases {
        let run = run_model(&rows, model.clone());
        assert_eq!(run.save_model("it").holds_training_rows, holds_training_rows, "{model}");
        let predicted = run.predict_with_saved_model("it", &format_csv(&rows[53..54])).unwrap();
        let expected = &run.results.models["it"].predictions[3..4];
        assert_eq!(predicted.predictions.columns[0].as_numbers().unwrap(), expected, "{model}");
    }
}

#[test]
fn a_network_that_needs_too_much_memory_fails_with_a_note() {
    let model = json!({"model": "saint", "embedding_size": 256, "attention_layers": 8, "heads": 16, "context_rows": 1024});
    let results = run_model(&generate_rows(56), model).results;
    assert_eq!(results.models["it"].status, Status::Failed);
    assert!(
        results.notes.iter().any(|note| note.contains("attention between 3 features")),
        "{:?}",
        results.notes
    );
}

#[test]
fn the_automatic_device_is_the_gpu_only_for_a_network_with_slow_steps() {
    let models = json!([
        {"name": "small", "model": "autoint", "epochs": 1},
        {"name": "large", "model": "saint", "epochs": 1, "embedding_size": 256, "attention_layers": 8},
    ]);
    let experiment = create_experiment("y", &FEATURES, json!({"models": models})).validate().unwrap();
    let (_, executor) = crate::common::load_csv(&format_csv(&generate_rows(200)));
    let study = futures::executor::block_on(executor.plan_experiment(experiment, 0)).unwrap();
    let select_devices = |choice: DeviceChoice| {
        [0, 1].map(|model| study.select_device(model, choice.resolve_device(Some(true))))
    };
    assert_eq!(select_devices(DeviceChoice::Auto), [Device::Cpu, Device::Gpu]);
    assert_eq!(select_devices(DeviceChoice::Gpu), [Device::Gpu, Device::Gpu]);
}
