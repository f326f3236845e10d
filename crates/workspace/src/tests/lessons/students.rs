use std::rc::Rc;

use holdout_codec::hash_value;
use holdout_storage::{Lesson, LessonLink, Submission, VersionedFormat};
use reactive_graph::prelude::*;

use super::harness::{FakeKeyValueStorage, LessonTab, create_lesson, create_link};
use crate::tests::harness::{CROSS_ORIGIN_URL, create_csv, run_pending_tasks};

#[test]
fn the_next_student_is_asked_and_starts_afresh_without_deleting_the_last() {
    let link = create_link(&create_lesson());
    let first = LessonTab::open(&link);
    first.store.set_student_name("Student 1".into());
    first.type_answer(0, "First");
    let second = first.open_other_tab(&link);
    assert_eq!(second.reload_page().get_prompt().choices[0].submission.name, "Student 1");
    second.store.start_new_work("Student 2".into());
    run_pending_tasks();
    assert_eq!(second.list_answers(), ["", ""]);
    second.type_answer(0, "Second");
    assert_eq!(second.reload_page().list_answers(), ["Second", ""]);
    second.store.switch_student();
    second.continue_as("Student 1");
    assert_eq!(second.list_answers(), ["First", ""]);

    second.store.delete_work(first.store.work_key.get_untracked().unwrap());
    let names: Vec<_> = second.get_prompt().choices.into_iter().map(|work| work.submission.name).collect();
    assert_eq!(names, ["Student 2"]);
}

#[test]
fn automatic_runs_alone_cause_no_prompt() {
    let link = create_link(&create_lesson());
    let tab = LessonTab::open(&link);
    tab.show_step(0);
    assert_eq!(tab.open_other_tab(&link).list_answers(), ["", ""]);
}

#[test]
fn two_courses_on_one_origin_share_answers_only_by_a_copy() {
    let link = create_link(&create_lesson());
    let first = LessonTab::open(&link);
    first.type_answer(0, "First course");
    let second = LessonTab::new(&first.storage, "/other/");
    second.visit_lesson(&link, None);
    assert_eq!(second.list_answers(), ["", ""]);
    second.store.switch_student();
    second.store.continue_work(second.get_prompt().other_courses.remove(0).key);
    run_pending_tasks();
    second.type_answer(1, "Second course");
    assert_eq!(second.list_answers(), ["First course", "Second course"]);
    assert_eq!(first.reload_page().list_answers(), ["First course", ""]);
}

#[test]
fn lessons_without_an_id_share_nothing_through_their_title() {
    let mut lesson = Lesson { id: String::new(), ..create_lesson() };
    let other = Lesson { steps: lesson.steps.split_off(1), ..lesson.clone() };
    let tab = LessonTab::open(&create_link(&lesson));
    tab.type_answer(0, "First");
    let other_tab = tab.open_other_tab(&create_link(&other));
    other_tab.type_answer(0, "Other");
    assert!(other_tab.store.submission.get_untracked().other_steps.is_empty());
    assert_eq!(tab.reload_page().list_answers(), ["First"]);
}

#[test]
fn answers_in_format_1_open_whole_with_their_settings() {
    let bytes = include_bytes!("../../../../storage/tests/samples/answers-1.bin");
    let (stored, storage) = (Submission::from_bytes(bytes).unwrap(), Rc::<FakeKeyValueStorage>::default());
    storage.entries.borrow_mut().insert(format!("answers-{:x}", hash_value(&"credit")), bytes.to_vec());
    let lesson = Lesson::parse(include_str!("../../../../examples/lessons/credit.json")).unwrap();
    let tab = LessonTab::new(&storage, "/");
    tab.visit_lesson(&LessonLink { lesson, data: None }.to_text(), None);
    tab.continue_as("Student 1");
    assert_eq!(tab.list_answers(), ["", "", "The delay matters.", "It catches more.", "", "", ""]);
    let attempts = |work: &Submission| work.steps.iter().map(|step| step.attempt.clone()).collect::<Vec<_>>();
    assert_eq!(attempts(&tab.store.submission.get_untracked()), attempts(&stored));
    tab.store.open_step(3);
    assert_eq!(tab.store.editor.document.get_untracked().0["threshold"], 0.05);
    assert_eq!(tab.open_other_tab(&tab.store.get_name()).get_prompt().choices.len(), 1);
}

/// Returns the encoded work of a frame: an answer, a changed seed and the student's own file.
fn create_handoff(link: &str) -> Vec<u8> {
    let frame = LessonTab::open(link);
    frame.show_step(0);
    frame.drop_file(0, "own.csv", create_csv(3));
    frame.set_seed(7);
    frame.run_step();
    frame.type_answer(0, "From the frame");
    frame.store.export_work(usize::MAX).to_bytes()
}

#[test]
fn a_handoff_carries_the_answers_the_attempt_and_the_file() {
    let (link, tab) = (create_link(&create_lesson()), LessonTab::new(&Rc::default(), "/"));
    let handoff = create_handoff(&link);
    tab.visit_lesson(&link, Some(handoff.clone()));
    let reloaded = tab.reload_page();
    reloaded.show_step(0);
    assert_eq!(reloaded.list_answers(), ["From the frame", ""]);
    assert_eq!(reloaded.get_attempt(0).describe_settings(), "Own file: own.csv, for y; Seed 7");
    assert_eq!(reloaded.store.editor.table.get_untracked().unwrap().file.bytes(), create_csv(3));

    reloaded.type_answer(1, "From the tab");
    let second = LessonTab::new(&tab.storage, "/");
    second.visit_lesson(&link, Some(handoff));
    assert_eq!(second.list_answers(), ["From the frame", "From the tab"]);
}

#[test]
fn a_handoff_merges_with_other_work_only_after_a_prompt_and_overwrites_nothing() {
    let link = create_link(&create_lesson());
    let earlier = LessonTab::open(&link);
    earlier.store.set_student_name("Student 1".into());
    earlier.type_answer(0, "From the tab");
    let tab = LessonTab::new(&earlier.storage, "/");
    tab.visit_lesson(&link, Some(create_handoff(&link)));
    assert!(tab.get_prompt().imported.is_some());
    assert_eq!(tab.reload_page().get_prompt().choices.len(), 2);
    tab.continue_as("Student 1");
    assert_eq!(tab.list_answers(), ["From the tab", ""]);
    tab.store.use_other_answer(0, 0, 0);
    let reloaded = tab.reload_page();
    assert_eq!(reloaded.list_answers(), ["From the frame", ""]);
    assert_eq!(reloaded.store.submission.get_untracked().steps[0].other_answers[0].text, "From the tab");
    assert!(reloaded.store.user_dataset.get_untracked().is_some());
    assert_eq!((tab.storage.count_entries("answers-"), tab.storage.count_entries("file-of-")), (1, 1));
}

#[test]
fn work_for_another_lesson_is_rejected() {
    let handoff = create_handoff(&create_link(&create_lesson()));
    let tab = LessonTab::open(&create_link(&Lesson { id: "other".into(), ..create_lesson() }));
    assert!(tab.store.import_work(&handoff).unwrap_err().contains("for another lesson"));
    assert!(tab.store.import_work(&handoff[..100]).unwrap_err().contains("damaged"));
}

#[test]
fn imported_settings_cannot_change_the_data_source() {
    let link = create_link(&create_lesson());
    let mut work = Submission::parse(&create_handoff(&link)).unwrap();
    work.steps[0].edits[0].experiment.0["data"]["source"] = CROSS_ORIGIN_URL.into();
    let tab = LessonTab::open(&link);
    tab.store.import_work(&work.to_bytes()).unwrap();
    run_pending_tasks();
    tab.show_step(0);
    assert_eq!(tab.get_seed(), Some(7));
    assert!(tab.tab.browser.requested_urls.borrow().is_empty());
}
