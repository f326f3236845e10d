use holdout_spec::schema::{EXPERIMENT, Field, FieldType};
use holdout_spec::{ExperimentJson, JsonPath, Resampling};
use itertools::Itertools;
use serde_json::{Value, json};

fn build_document(changes: Value) -> ExperimentJson {
    let mut root = json!({"data": {"source": "a.csv", "time": "t"}, "target": {"column": "y"}});
    root.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap());
    ExperimentJson(root)
}

#[test]
fn errors_name_their_path_and_a_fix() {
    let model = |model: Value| json!({"models": [model]});
    let invalid_changes = [
        json!({"resamplng": {}}),
        json!({"target": {"column": "y", "horizon": 0}}),
        json!({"target": {}}),
        json!({"split": {"test": 2.5}}),
        json!({"split": {"refit": "rolling"}}),
        json!({"split": {"refit": "never", "window": 10}}),
        json!({"features": [{"kind": "lag", "lags": [0]}]}),
        json!({"features": [{"kind": "indicator", "time": "soon"}]}),
        json!({"recipe": [{"step": "normalise"}]}),
        json!({"recipe": {"step": "zv"}}),
        json!({"metrics": ["rsme"]}),
        json!({"models": []}),
        json!({"models": [{"model": "naive"}, {"model": "naive"}]}),
        json!({"compare": {"baselines": ["naiv"]}}),
        model(json!({"model": "linear", "penality": 1})),
        model(json!({"model": "linear", "mixture": "half"})),
        model(json!({"model": "linear", "penalty": {"range": [0, 1], "scale": "log"}})),
        model(json!({"model": "linear", "penalty": {"range": [2, 1]}})),
        model(json!({"model": "mlp", "activation": {"range": [0, 1]}})),
        model(json!({"model": "mlp", "hidden_units": [8, 1e9]})),
        model(json!({"model": "mlp", "hidden_units": [8, 4], "dropout": [0.1, 0.2, 0.3]})),
    ];
    let messages =
        invalid_changes.map(|changes| build_document(changes).validate().unwrap_err().iter().join(" | "));
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_reversed_or_overlong_lag_range_is_reported() {
    let message = |range| {
        build_document(json!({"features": [{"kind": "lag", "lags": [range]}]}))
            .validate()
            .unwrap_err()
            .remove(0)
            .message
    };
    assert_eq!(message("3-1"), "The range 3-1 is reversed. Put the smaller number first: 1-3.");
    assert!(message("1-100000").starts_with("The range 1-100000 is too long: the limit is 1,000 numbers."));
}

#[test]
fn invalid_json_is_rejected_with_its_line() {
    assert!(ExperimentJson::parse("{\n\"a\": 1,\n}").unwrap_err().message.contains("line 3"));
    assert!(ExperimentJson::parse("[]").is_err());
    assert!(ExperimentJson::parse(r#"{"version": 2}"#).unwrap_err().message.contains("format version 2"));
}

#[test]
fn tuning_without_a_resampling_gets_time_folds() {
    let tuned = build_document(json!({"models": [{"model": "ar", "order": {"values": [1, 2]}}]}));
    assert_eq!(tuned.validate().unwrap().resampling, Some(Resampling::TimeFolds { v: 5 }));
    assert_eq!(build_document(json!({})).validate().unwrap().resampling, None);
}

#[test]
fn an_edit_updates_dependent_fields() {
    let mut document = build_document(
        json!({"split": {"refit": "rolling", "window": 9}, "compare": {"baselines": ["a", "b"]},
        "models": [{"name": "a", "model": "naive"}, {"name": "b", "model": "mean"}, {"name": "c", "model": "ar"}]}),
    );
    document.set(&JsonPath::from_dotted("split.refit"), Some("never".into()));
    document.set(&JsonPath::from_dotted("models").index(1).key("name"), Some("B".into()));
    document.set(&JsonPath::from_dotted("models").index(0), None);
    assert_eq!(document.0["split"], json!({"refit": "never"}));
    assert_eq!(document.validate().unwrap().compare.baselines, ["B"]);
}

#[test]
fn references_follow_a_rename_through_a_duplicate_name() {
    let mut document = build_document(json!({"compare": {"baselines": ["a"]}, "target": {"column": "g"},
        "derive": [{"name": "g", "from": "y", "transform": "diff"}], "features": [{"kind": "lag", "columns": ["g", "y"]}],
        "models": [{"name": "a", "model": "naive"}, {"name": "b", "model": "mean"}]}));
    for name in ["b", "walk"] {
        document.set(&JsonPath::from_dotted("models").index(0).key("name"), Some(name.into()));
    }
    document.set(&JsonPath::from_dotted("derive").index(0).key("name"), Some("growth".into()));
    assert_eq!(document.validate().unwrap().compare.baselines, ["walk"]);
    assert_eq!(
        json!([document.0["target"]["column"], document.0["features"][0]["columns"]]),
        json!(["growth", ["growth", "y"]])
    );
}

#[test]
fn every_default_of_the_schema_is_json() {
    fn assert_defaults_parse(fields: &[Field]) {
        for field in fields {
            let has_default = matches!(field.default_policy, holdout_spec::schema::DefaultPolicy::Default(_));
            assert_eq!(field.default_value().is_some(), has_default, "{}", field.key);
            assert_eq!(field.default_tuning().is_some(), field.tuning.is_some(), "{}", field.key);
            match field.kind {
                FieldType::Section(fields) => assert_defaults_parse(fields),
                FieldType::OneOf(union_schema) | FieldType::ListOf(union_schema) => {
                    union_schema.variants.iter().for_each(|variant| assert_defaults_parse(variant.fields))
                }
                _ => {}
            }
        }
    }
    assert_defaults_parse(EXPERIMENT);
}

/// Run with `INSTA_UPDATE=always` to regenerate the page.
#[test]
fn the_reference_page_is_current() {
    let page = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&page, holdout_spec::schema::render_reference()).unwrap();
    }
    assert!(
        std::fs::read_to_string(page).unwrap() == holdout_spec::schema::render_reference(),
        "set INSTA_UPDATE=always"
    );
}
