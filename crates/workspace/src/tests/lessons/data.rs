use holdout_codec::hash_bytes;
use holdout_storage::{LessonLink, Submission};

use super::harness::{LessonTab, create_lesson, create_link};
use crate::tests::harness::{create_csv, run_pending_tasks};

#[test]
fn an_own_file_and_its_target_survive_a_reload_and_are_in_the_hand_in() {
    let tab = LessonTab::open(&create_link(&create_lesson()));
    tab.show_step(0);
    tab.drop_file(0, "own.csv", create_csv(3));
    tab.store.select_target("x".into());
    tab.show_step(0);
    let reloaded = tab.reload_page();
    reloaded.show_step(0);
    let attempt = reloaded.get_attempt(0);
    assert_eq!(attempt.settings, ["Own file: own.csv, for x"]);
    let hand_in = reloaded.store.export_work(Submission::MAX_DATA_BYTES);
    assert_eq!(hand_in.find_file(attempt.file), Some(&create_csv(3)[..]));
    assert_eq!(reloaded.store.select_attachments(10).1, ["own.csv"]);
}

#[test]
fn returning_to_the_lesson_data_restores_its_settings_and_keeps_the_other_attempts() {
    let tab = LessonTab::open(&create_link(&create_lesson()));
    tab.show_step(0);
    tab.set_seed(7);
    tab.drop_file(0, "own.csv", create_csv(3));
    tab.show_step(1);
    tab.show_step(0);
    tab.store.use_lesson_data();
    tab.show_step(0);
    assert_eq!(tab.get_attempt(0).settings, ["Seed 7"]);
    tab.show_step(1);
    assert_eq!(tab.get_attempt(1).file, Some(hash_bytes(&create_csv(3))));
    tab.store.accept_unrecorded_attempt();
    run_pending_tasks();
    // Only the lesson's data is still referred to.
    assert_eq!(tab.storage.count_entries("file-of-"), 1);
}

#[test]
fn a_supplied_file_survives_a_reload_and_is_reported_if_it_differs() {
    let mut lesson = create_lesson();
    lesson.set_fingerprint(hash_bytes(&create_csv(0)));
    let tab = LessonTab::open(&LessonLink { lesson, data: None }.to_text());
    tab.show_step(0);
    tab.drop_file(0, "copy.csv", create_csv(5));
    let reloaded = tab.reload_page();
    reloaded.show_step(0);
    assert!(reloaded.store.describe_data_change().unwrap().starts_with("copy.csv is not the file"));
    assert_eq!(reloaded.get_attempt(0).describe_settings(), "Data differs from the lesson's: copy.csv");

    reloaded.store.supply_lesson_file("a.csv", create_csv(0));
    reloaded.show_step(0);
    assert_eq!(reloaded.store.describe_data_change(), None);
    assert_eq!(reloaded.get_attempt(0).describe_settings(), "As given");
}

#[test]
fn a_supplied_file_is_not_as_given_without_a_fingerprint() {
    let tab = LessonTab::open(&LessonLink { lesson: create_lesson(), data: None }.to_text());
    tab.show_step(0);
    tab.drop_file(0, "a.csv", create_csv(5));
    assert_eq!(tab.get_attempt(0).describe_settings(), "Data chosen by the student: a.csv");
}

#[test]
fn data_at_a_url_is_compared_with_the_fingerprint() {
    for (seed, expected) in [(0, "As given"), (5, "Data differs from the lesson's: /data.csv")] {
        let mut lesson = create_lesson();
        lesson.set_source("/data.csv");
        lesson.set_fingerprint(hash_bytes(&create_csv(seed)));
        let tab = LessonTab::open(&LessonLink { lesson, data: None }.to_text());
        tab.show_step(0);
        assert_eq!(tab.get_attempt(0).describe_settings(), expected);
    }
}
