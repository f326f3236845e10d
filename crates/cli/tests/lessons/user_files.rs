use std::process::Command;

use holdout_authoring::{list_target_candidates, rebind_dataset};
use holdout_examples::LESSONS;
use holdout_spec::Domain;
use holdout_storage::{Lesson, bind_controls};

/// Synthetic monthly data, with a column for each kind of lesson.
fn create_shop_csv() -> String {
    let month = |index: i32| {
        let noise = |salt: f64| (f64::from(index * index) * salt).sin();
        let (sales, late) = (200.0 + f64::from(index) + 9.0 * noise(0.7), noise(1.3) + noise(0.3) > 0.0);
        format!(
            "{}-{:02}-01,{sales:.2},{:.2},{}\n",
            2000 + index / 12,
            index % 12 + 1,
            noise(1.3),
            if late { "yes" } else { "no" }
        )
    };
    "month,sales,rain,late\n".to_owned() + &(0..240).map(month).collect::<String>()
}

#[test]
fn every_step_runs_on_a_file_with_other_columns_and_its_sliders_reach_their_values() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("own-files");
    std::fs::create_dir_all(&directory).unwrap();
    std::fs::write(directory.join("shop.csv"), create_shop_csv()).unwrap();
    let reading =
        holdout_table::read_table(create_shop_csv().as_bytes(), &Default::default(), &mut |_| {}).unwrap();
    for lesson in LESSONS.iter().map(|bundled| Lesson::parse(bundled.json).unwrap()) {
        let has_classes = lesson.experiment.get_text("target.event").is_some();
        let target =
            &list_target_candidates(&lesson.build_step_document(0), has_classes, &reading).unwrap()[0];
        assert_eq!(target, if has_classes { "late" } else { "sales" });
        for (index, step) in lesson.steps.iter().enumerate() {
            let rebound = rebind_dataset(&lesson.build_step_document(index), "shop.csv", &reading, target);
            if super::needs_weights(&rebound) {
                rebound.validate().unwrap();
                continue;
            }
            std::fs::write(directory.join("step.json"), rebound.to_json()).unwrap();
            let output = Command::new(env!("CARGO_BIN_EXE_holdout"))
                .arg("run")
                .arg(directory.join("step.json"))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}: {}",
                step.format_heading(index),
                String::from_utf8_lossy(&output.stderr)
            );
            for setting in bind_controls(&rebound, &step.controls) {
                let value = rebound.with_defaults().get(&setting.control.path).cloned().unwrap();
                assert!(match setting.extend_domain(&value) {
                    Domain::Values(values) => values.contains(&value),
                    range => (0.0..=1.0).contains(&range.to_fraction(value.as_f64().unwrap())),
                });
            }
        }
    }
}
