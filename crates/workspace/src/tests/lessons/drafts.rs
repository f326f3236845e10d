use holdout_codec::hash_bytes;
use holdout_storage::Lesson;
use reactive_graph::prelude::*;

use super::harness::{LessonTab, create_lesson, create_link};
use crate::tests::harness::{create_csv, run_pending_tasks};

/// Opens `lesson` and adapts it, so that the tab shows the draft's editor.
fn open_draft(lesson: &Lesson) -> LessonTab {
    let tab = LessonTab::open(&create_link(lesson));
    tab.store.adapt_lesson(0);
    tab.load_route(None);
    assert!(tab.store.is_draft());
    tab
}

/// Returns the answers that `student` gets from the link that `author` shares.
fn list_shared_answers(student: &LessonTab, author: &LessonTab) -> Vec<String> {
    let tab = student.open_other_tab(&create_link(&author.store.create_shared_lesson()));
    tab.continue_as("");
    tab.list_answers()
}

#[test]
fn students_keep_their_answers_in_an_adapted_lesson_but_not_in_a_separate_copy() {
    for id in ["lesson", ""] {
        let lesson = Lesson { id: id.into(), ..create_lesson() };
        let student = LessonTab::open(&create_link(&lesson));
        student.type_answer(1, "Small");
        let author = open_draft(&lesson);
        author.store.edit_draft(|lesson| lesson.title = "Renamed".into());
        author.store.swap_steps(0, 1);
        assert_eq!(list_shared_answers(&student, &author), ["Small", ""]);
        let shared = author.store.create_shared_lesson();
        assert_eq!(shared.get_fingerprint(), Some(hash_bytes(&create_csv(0))));

        author.store.create_separate_draft(0);
        author.load_route(None);
        let copy = student.open_other_tab(&create_link(&author.store.create_shared_lesson()));
        assert_eq!(copy.list_answers(), ["", ""]);
        assert_eq!(author.storage.count_entries("draft-"), 2);
    }
}

#[test]
fn a_question_that_is_typed_over_keeps_its_answers_only_if_it_is_reworded() {
    let author = open_draft(&create_lesson());
    let student = LessonTab::open(&create_link(&author.store.create_shared_lesson()));
    student.type_answer(0, "The mean");
    author.store.set_question_text(0, 0, "How many rows are there?".into());
    assert_eq!(list_shared_answers(&student, &author), ["", ""]);
    author.store.set_question_text(0, 0, "On the test set, which model is best?".into());
    assert_eq!(list_shared_answers(&student, &author), ["The mean", ""]);
    author.store.set_keeps_answers(0, 0, false);
    assert_eq!(list_shared_answers(&student, &author), ["", ""]);
}

#[test]
fn removals_are_undone_after_a_reload_and_later_edits_remain() {
    let tab = open_draft(&create_lesson());
    let mut expected = tab.store.lesson.get_untracked();
    tab.store.remove_question(0, 0);
    tab.store.remove_step(0);
    tab.store.edit_step(0, |step| step.text = "Later".into());
    let reloaded = tab.reload_page();
    assert_eq!(reloaded.store.lesson.get_untracked().steps.len(), 1);
    (0..2).for_each(|_| reloaded.store.undo_removal());
    expected.steps[1].text = "Later".into();
    assert_eq!(reloaded.reload_page().store.lesson.get_untracked(), expected);
    assert!(reloaded.store.removed_items.get_untracked().is_empty());
}

#[test]
fn the_editor_saves_a_step_experiment_and_deleting_the_draft_leaves_nothing() {
    let tab = open_draft(&create_lesson());
    tab.show_step(1);
    tab.set_seed(7);
    let steps = tab.reload_page().store.lesson.get_untracked().steps;
    assert!(steps[0].changes.is_empty() && steps[1].changes["seed"] == 7);
    tab.store.remove_question(0, 0);
    tab.store.delete_draft(tab.store.get_name());
    tab.store.remove_opened_lesson("lesson");
    run_pending_tasks();
    assert_eq!(tab.storage.count_entries(""), 0);
}

#[test]
fn a_draft_starts_from_a_file_and_keeps_it_after_a_reload() {
    let tab = LessonTab::new(&Default::default(), "/");
    let store = tab.store;
    tab.tab.stores.notifications.spawn_with_alert(async move {
        let table = store.read_draft_data("own.csv", create_csv(3)).await?.unwrap();
        store.create_draft_from_table(&table, &holdout_authoring::list_default_targets(&table.parsed)[1]);
        Ok(())
    });
    let reloaded = tab.reload_page();
    reloaded.show_step(0);
    let record = reloaded.store.runner.selected_run.get_untracked().unwrap();
    assert_eq!(record.document.get_text("target.column"), Some("y"));
    assert_eq!((&*record.file.source, record.file.hash()), ("own.csv", hash_bytes(&create_csv(3))));
}
