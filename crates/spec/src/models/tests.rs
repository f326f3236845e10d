use serde_json::json;

use super::*;
use crate::ExperimentJson;

#[test]
fn a_kind_is_serialized_as_the_name_in_its_descriptor() {
    for &kind in ModelKind::ALL {
        assert_eq!(json!(kind), kind.name());
        assert_eq!(ModelKind::from_name(kind.name()), Some(kind));
    }
}

#[test]
fn capabilities_agree_with_the_fields() {
    for &kind in ModelKind::ALL {
        let has_field = |key| kind.descriptor().schema.fields.iter().any(|field| field.key == key);
        let capabilities = kind.capabilities();
        assert_eq!(has_field("recipe"), capabilities.uses_features(), "{kind:?}");
        let is_transformable = capabilities.uses_features() && capabilities.supports_regression;
        assert_eq!(has_field("transform"), is_transformable, "{kind:?}");
        assert!(capabilities.supports_regression || capabilities.supports_classification, "{kind:?}");
        let is_tunable = kind.descriptor().schema.fields.iter().any(|field| field.tuning.is_some());
        assert!(has_field("search") || !is_tunable, "{kind:?}");
    }
}

#[test]
fn every_preset_is_valid_and_has_a_cost() {
    for &kind in ModelKind::ALL {
        let descriptor = kind.descriptor();
        assert!(!descriptor.presets.is_empty(), "{kind:?}");
        for preset in descriptor.presets {
            serde_json::from_str::<Map<_, _>>(preset.fields).unwrap();
            let mut item = kind.build_item(preset.label, preset);
            if kind.capabilities().inputs == ModelInputs::Column {
                item["column"] = "forecast".into();
            }
            let document = ExperimentJson(json!({
                "data": {"source": "a.csv", "time": "t"},
                "target": {"column": "y"},
                "models": [item, {"name": "other", "model": "mean"}],
            }));
            let experiment = document.validate().unwrap();
            let params = experiment.models[0].build_largest_candidate().unwrap().workflow.model;
            assert_eq!(params.kind(), kind);
            assert_eq!(params.as_network().is_some(), matches!(descriptor.batching, BatchingPolicy::Stacked));
            let size = FitSize { rows: 100.0, columns: 5.0, is_first_candidate: true };
            assert!((0.0..60.0).contains(&(descriptor.cost.fit_seconds)(&params, size)), "{kind:?}");
            let merged = params.clone().merge_for_shared_fit(&params);
            assert_eq!(merged.shared_fit_key(), params.shared_fit_key());
        }
    }
}
