//! The files in `samples` were written in the format that their names give. They must never be rewritten:
//! a new format gets new samples beside them.

mod key_tracer;

use holdout_codec::hash_bytes;
use holdout_spec::{
    Anomaly, DirectionKind, DirectionTest, Domain, ExperimentJson, ForecastPoint, Metric, Prediction,
    Results, Status,
};
use holdout_storage::VersionedFormat;
use holdout_storage::{
    Lesson, LessonLink, Link, LinkedData, ModelFile, Project, Qr, StoredRun, StoredWorkspace, Submission,
    build_embed_snippet, list_available_controls,
};
use holdout_study::DeviceChoice;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::key_tracer::KeyTracer;

const DATA: &[u8] = include_bytes!("samples/sample.csv");
const LINK: &str = include_str!("samples/link-1.txt");
const PROJECT: &[u8] = include_bytes!("samples/project-1.holdout");

fn load_experiment() -> ExperimentJson {
    ExperimentJson::parse(include_str!("samples/experiment-1.json")).unwrap()
}

fn assert_is_the_sample_run(run: &StoredRun) {
    assert_eq!((&run.experiment, run.file), (&load_experiment(), Some(hash_bytes(DATA))));
    assert!(
        run.results.models.values().all(|model| model.status == Status::Done && model.predictions.len() == 8)
    );
    assert_eq!(run.results.models["Walk"].predictions[1..], run.results.test.actual[..7]);
    assert_eq!(
        (run.results.models["Lasso"].candidates.len(), run.results.models["Net"].loss_curve.len()),
        (2, 5)
    );
    assert!(run.results.models["OLS"].test[&Metric::Rmse] > 0.0 && !run.results.forecast.is_empty());
}

#[test]
fn an_experiment_in_format_1_is_valid() {
    assert_eq!(load_experiment().validate().unwrap().models.len(), 5);
}

#[test]
fn a_link_in_format_1_decodes() {
    let link = Link::from_text(LINK).unwrap();
    assert_eq!(
        (&link.work.experiment, link.work.device, &*link.page),
        (&load_experiment(), DeviceChoice::Cpu, "results/tests")
    );
    assert_eq!(link.data, Some(LinkedData::File(DATA.into())));
    let embed = link.embed.as_ref().unwrap();
    assert_eq!(
        (&*embed.views[0], embed.controls[0].path.to_string()),
        ("tests", "models[4].epochs".to_owned())
    );
    assert_eq!(Link::from_text(&format!("{}).", link.to_text())), Ok(link));
}

#[test]
fn a_project_and_a_stored_workspace_in_format_1_decode() {
    let project = Project::from_bytes(PROJECT).unwrap();
    assert_eq!((&project.work.experiment, &project.files[0][..]), (&load_experiment(), DATA));
    assert_is_the_sample_run(&project.runs[0]);
    assert_is_the_sample_run(&StoredRun::from_bytes(include_bytes!("samples/run-1.bin")).unwrap());
    let saved = StoredWorkspace::from_bytes(include_bytes!("samples/work-1.bin")).unwrap();
    assert_eq!(
        (saved.work, saved.runs, saved.files),
        (project.work, vec!["run".to_owned()], vec!["file".to_owned()])
    );
}

#[test]
fn truncated_or_newer_input_is_rejected_with_the_reason() {
    assert!(
        (2..LINK.len() - 8)
            .step_by(37)
            .all(|end| Link::from_text(&LINK[..end]).unwrap_err().contains("damaged or incomplete"))
    );
    assert!(
        (20..PROJECT.len())
            .step_by(97)
            .all(|end| Project::from_bytes(&PROJECT[..end]).unwrap_err().contains("damaged or incomplete"))
    );
    assert!(Link::from_text("99.AAAA").unwrap_err().contains("format version 99"));
    assert!(Project::from_bytes(b"holdout project 99\n").unwrap_err().contains("format version 99"));
    assert_eq!(Project::from_bytes(DATA).unwrap_err(), "This is not a Holdout project.");
}

#[test]
fn controls_are_offered_for_fixed_settings_and_never_for_the_data() {
    let offered = list_available_controls(&load_experiment(), None);
    let domain = |label: &str| {
        offered.iter().find(|binding| binding.label == label).map(|binding| binding.control.domain.clone())
    };
    assert_eq!(
        domain("Lasso: mixture (α)"),
        Some(Domain::Range { low: 0.0, high: 1.0, log: false, is_integer: false })
    );
    assert_eq!(domain("Lasso: penalty"), None);
    assert!(offered.iter().all(|binding| !binding.control.path.to_string().starts_with("data")));
}

#[test]
fn a_snippet_allows_clipboard_writes() {
    let snippet = build_embed_snippet("https://example.org/#/embed/1.A", "Title", None);
    assert!(snippet.contains(r#" allow="clipboard-write" "#));
}

#[test]
fn a_title_stays_text_in_a_snippet_and_a_long_link_has_no_qr_code() {
    assert!(
        build_embed_snippet("https://example.org/#/embed/1.A", "\"><b>", None)
            .contains(r#"title="&quot;&gt;&lt;b&gt;""#)
    );
    assert!(Qr::from_text(LINK).is_some() && Qr::from_text(&"a".repeat(3000)).is_none());
}

#[test]
fn a_lesson_in_format_1_decodes_as_a_file_a_draft_and_a_link() {
    let lesson = Lesson::parse(include_str!("samples/lesson-1.json")).unwrap();
    assert_eq!(lesson.steps[0].text, "The error is {{models.OLS.test.rmse}}.\n\nIt is $\\sqrt{e^2}$.");
    assert_eq!(lesson.build_step_document(0).validate().unwrap().models.len(), 2);
    assert_eq!(lesson.build_answer_document(0, 0).unwrap().0["split"]["test"], 12);
    assert_eq!(Lesson::parse(&lesson.to_json()).as_ref(), Ok(&lesson));
    assert_eq!(Lesson::from_bytes(include_bytes!("samples/draft-1.bin")).as_ref(), Ok(&lesson));
    let link = LessonLink::from_text(include_str!("samples/lesson-link-1.txt")).unwrap();
    assert_eq!((link.lesson, &link.data.unwrap()[..]), (lesson, DATA));
}

#[test]
fn a_lesson_without_its_answers_holds_no_trace_of_them() {
    let lesson = Lesson::parse(include_str!("samples/lesson-1.json")).unwrap();
    let link = LessonLink { lesson: lesson.clone().without_answers(), data: None }.to_text();
    let sent = LessonLink::from_text(&link).unwrap().lesson.to_json();
    assert!(["by far", "tried"].iter().all(|text| lesson.to_json().contains(text) && !sent.contains(text)));
    assert!(sent.contains("Which model wins?"));
}

#[test]
fn an_invalid_lesson_is_rejected_with_the_reason() {
    let reason = |json: &str| Lesson::parse(json).unwrap_err();
    assert!(reason(r#"{"experiment": {}, "steps": []}"#).contains("from 1 to 50 steps"));
    assert!(reason(r#"{"experiment": {}, "steps": [{"titel": ""}]}"#).contains("titel"));
    assert!(reason(r#"{"experiment": {}, "steps": [{"id": "a"}, {"id": "a"}]}"#).contains("Two steps"));
    assert!(reason(r#"{"experiment": {}, "fingerprint": "x", "steps": [{}]}"#).contains("hexadecimal"));
    assert!(reason(r#"{"version": 2, "chapters": []}"#).contains("format version 2"));
}

#[test]
fn a_submission_in_format_1_decodes() {
    let submission = Submission::parse(include_bytes!("samples/hand-in-1.hand-in")).unwrap();
    assert_eq!((&*submission.name, &*submission.steps[0].answers[0].text), ("Student 1", "The regression"));
    let attempt = submission.steps[0].attempt.as_ref().unwrap();
    assert_eq!((submission.find_file(attempt.file), attempt.settings.len()), (Some(DATA), 1));
    assert!(attempt.experiment.validate().is_ok() && attempt.scores[0].metric == Metric::Rmse);
}

/// Most stored fields have a default, so a renamed key would lose data without an error. The snapshot may gain keys,
/// but must never lose one.
#[test]
fn the_keys_of_every_stored_format_are_unchanged() {
    let mut tracer = KeyTracer::default();
    tracer.trace::<Results>("results");
    tracer.trace::<DirectionKind>("results.evidence.pesaran_timmermann (keys)");
    tracer.trace::<Project>("project");
    tracer.trace::<StoredWorkspace>("work");
    tracer.trace::<Link>("link");
    tracer.trace::<Lesson>("lesson");
    tracer.trace::<LessonLink>("lesson-link");
    tracer.trace::<holdout_storage::OpenedLesson>("opened-lesson");
    tracer.trace::<Submission>("hand-in");
    tracer.trace::<holdout_storage::CollectedSubmission>("collected-hand-in");
    tracer.trace::<ModelFile>("model");
    // The names of the models belong to the schema, so that adding one does not change this snapshot.
    tracer.lines.retain(|line| !line.starts_with("results.models.*.model:"));
    insta::assert_snapshot!("stored_keys", tracer.lines.join("\n"));
}

/// [`KeyTracer`] cannot see into flattened or internally tagged types.
#[test]
fn the_keys_of_flattened_and_tagged_results_are_unchanged() {
    #[track_caller]
    fn assert_round_trip<T: Serialize + DeserializeOwned>(stored: Value) {
        assert_eq!(json!(T::deserialize(&stored).unwrap()), stored);
    }
    let time = "2024-01-01";
    assert_round_trip::<ForecastPoint>(
        json!({"time": time, "value": 3.0, "lower80": 2.0, "upper80": 4.0, "lower95": 1.0, "upper95": 5.0}),
    );
    assert_round_trip::<Prediction>(
        json!({"value": 3.0, "mean": 3.5, "lower80": 2.0, "upper80": 4.0, "lower95": 1.0, "upper95": 5.0, "q0.3": 2.5}),
    );
    assert_round_trip::<DirectionTest>(
        json!({"hits": 0.6, "by_chance": 0.5, "statistic": 1.5, "p_value": 0.1, "p_adjusted": 0.2}),
    );
    assert_round_trip::<Vec<Anomaly>>(json!([
        {"kind": "incomplete", "time": time, "value": 1.0, "expected": 2.0},
        {"kind": "outlier", "time": time, "value": 1.0, "expected": 2.0},
        {"kind": "level_shift", "time": time, "change": 1.0},
    ]));
}
