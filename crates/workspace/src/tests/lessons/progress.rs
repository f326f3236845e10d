use std::rc::Rc;

use futures::FutureExt;
use holdout_codec::hash_value;
use holdout_storage::{Lesson, OpenedLesson};
use reactive_graph::prelude::*;

use super::harness::{FakeKeyValueStorage, LessonTab, create_lesson, create_link};
use crate::tests::harness::run_pending_tasks;
use crate::{LessonProgress, Route};

fn read_progress(tab: &LessonTab, identity: &str) -> Option<LessonProgress> {
    run_pending_tasks();
    tab.store.read_progress(identity).now_or_never().unwrap()
}

fn list_opened_lessons(tab: &LessonTab) -> Vec<OpenedLesson> {
    run_pending_tasks();
    tab.store.list_opened_lessons().now_or_never().unwrap()
}

fn get_route_step(tab: &LessonTab) -> usize {
    run_pending_tasks();
    match tab.tab.stores.router.route.get_untracked() {
        Route::Lesson { step, .. } => step,
        route => panic!("expected a lesson, found {route:?}"),
    }
}

#[test]
fn progress_counts_answers_and_is_private_to_its_course() {
    let tab = LessonTab::open(&create_link(&create_lesson()));
    assert_eq!(read_progress(&tab, "lesson"), None);
    tab.show_step(1);
    tab.type_answer(0, "The mean");
    let expected = LessonProgress {
        student_name: String::new(),
        last_step: 1,
        step_count: 2,
        answered_count: 1,
        question_count: 2,
    };
    assert_eq!(read_progress(&tab, "lesson"), Some(expected));
    let other_course = LessonTab::new(&tab.storage, "/other/");
    assert_eq!((read_progress(&other_course, "lesson"), list_opened_lessons(&other_course)), (None, vec![]));
}

#[test]
fn resuming_opens_the_last_step_of_the_chosen_work() {
    let link = create_link(&create_lesson());
    let tab = LessonTab::open(&link);
    tab.store.set_student_name("Student 1".into());
    tab.show_step(1);
    let resume_lesson = || {
        let home = LessonTab::new(&tab.storage, "/");
        home.store.request_resume(link.clone());
        home.visit_lesson(&link, None);
        home
    };
    let newcomer = resume_lesson();
    newcomer.store.start_new_work("Student 2".into());
    assert_eq!(get_route_step(&newcomer), 0);
    newcomer.show_step(0);
    let returning = resume_lesson();
    returning.continue_as("Student 1");
    assert_eq!(get_route_step(&returning), 1);
    // A link to a step opens that step.
    let linked = tab.open_other_tab(&link);
    linked.continue_as("Student 1");
    assert_eq!(get_route_step(&linked), 0);
}

#[test]
fn the_latest_version_of_a_link_is_listed_and_removing_it_keeps_the_work() {
    let tab = LessonTab::open(&create_link(&create_lesson()));
    tab.type_answer(0, "The mean");
    let link = create_link(&Lesson { title: "Corrected".into(), ..create_lesson() });
    tab.open_other_tab(&link);
    let opened = list_opened_lessons(&tab);
    assert_eq!((opened.len(), &*opened[0].title, &opened[0].link), (1, "Corrected", &link));
    tab.store.remove_opened_lesson("lesson");
    tab.store.adapt_lesson(0);
    tab.load_route(None);
    assert_eq!(list_opened_lessons(&tab), []);
    assert_eq!(read_progress(&tab, "lesson").unwrap().answered_count, 1);
}

#[test]
fn work_in_format_1_has_progress() {
    let storage = Rc::<FakeKeyValueStorage>::default();
    let bytes = include_bytes!("../../../../storage/tests/samples/answers-1.bin");
    storage.entries.borrow_mut().insert(format!("answers-{:x}", hash_value(&"credit")), bytes.to_vec());
    let progress = read_progress(&LessonTab::new(&storage, "/"), "credit").unwrap();
    assert_eq!((&*progress.student_name, progress.last_step, progress.answered_count), ("Student 1", 3, 2));
}
