use std::rc::Rc;

use holdout_spec::JsonPath;
use holdout_storage::Lesson;
use reactive_graph::prelude::*;
use reactive_graph::spawn_local;

use super::harness::{LessonTab, create_lesson, create_link};
use crate::tests::harness::{Tab, run_pending_tasks};

#[test]
fn a_reload_restores_answers_view_choices_and_settings_that_have_not_run() {
    let tab = LessonTab::open(&create_link(&create_lesson()));
    tab.show_step(0);
    tab.type_answer(0, "The mean");
    tab.store.runner.select_horizon(Some(5));
    tab.set_seed(7);
    let reloaded = tab.reload_page();
    reloaded.show_step(0);
    assert_eq!(reloaded.list_answers(), ["The mean", ""]);
    assert_eq!(reloaded.get_seed(), Some(7));
    assert_eq!(reloaded.store.runner.local_state.to_stored().settings["horizon"], 5);
    assert_eq!(reloaded.get_attempt(0).settings, ["Seed 7"]);
}

#[test]
fn an_older_link_keeps_the_answers_to_later_steps() {
    let newer = create_lesson();
    let tab = LessonTab::open(&create_link(&newer));
    tab.type_answer(1, "Small");
    let older = tab.open_other_tab(&create_link(&Lesson { steps: newer.steps[..1].to_vec(), ..newer }));
    older.continue_as("");
    older.show_step(0);
    older.type_answer(0, "The mean");
    assert_eq!(tab.reload_page().list_answers(), ["The mean", "Small"]);
}

#[test]
fn a_changed_step_replaces_an_attempt_only_on_request() {
    let mut lesson = create_lesson();
    let tab = LessonTab::open(&create_link(&lesson));
    tab.show_step(0);
    tab.set_seed(7);
    tab.run_step();
    lesson.experiment.set(&JsonPath::from_dotted("metrics"), Some(vec!["mae"].into()));
    let newer = tab.open_other_tab(&create_link(&lesson));
    newer.continue_as("");
    newer.show_step(0);
    assert_eq!(newer.get_attempt(0), tab.get_attempt(0));
    newer.store.accept_unrecorded_attempt();
    assert_eq!(newer.get_attempt(0).describe_settings(), "As given");
}

#[test]
fn a_run_in_a_stale_tab_keeps_the_answers_of_another_tab() {
    let link = create_link(&create_lesson());
    let first = LessonTab::open(&link);
    let second = first.open_other_tab(&link);
    second.type_answer(0, "From the second tab");
    first.show_step(1);
    spawn_local(second.store.sync_from_storage());
    run_pending_tasks();
    assert_eq!(second.list_answers(), ["From the second tab", ""]);
    assert_eq!(second.get_attempt(1), first.get_attempt(1));
}

#[test]
fn work_during_a_storage_failure_is_saved_later_and_replaces_nothing() {
    let link = create_link(&create_lesson());
    let tab = LessonTab::open(&link);
    tab.type_answer(0, "Before");
    tab.storage.is_blocked.set(true);
    let blocked = tab.open_other_tab(&link);
    blocked.type_answer(0, "During");
    assert!(blocked.store.storage.has_failed.get_untracked());
    tab.storage.is_blocked.set(false);
    blocked.store.storage.retry_failed_writes();
    run_pending_tasks();
    assert!(!blocked.store.storage.has_failed.get_untracked());
    assert_eq!(tab.reload_page().list_answers(), ["Before", ""]);
    assert_eq!(blocked.reload_page().list_answers(), ["During", ""]);
}

#[test]
fn a_lesson_step_changes_neither_the_study_nor_the_route() {
    let tab = LessonTab::from_tab(Tab::open_with_study(), &Rc::default(), "/");
    tab.tab.set_value("title", "Study");
    tab.visit_lesson(&create_link(&create_lesson()), None);
    tab.show_step(0);
    assert_eq!(tab.store.runner.runs.get_untracked().len(), 1);
    assert!(tab.tab.stores.runner.runs.get_untracked().is_empty());
    assert!(tab.tab.browser.fragment.borrow().starts_with("#/lesson/"));
    assert_eq!(tab.tab.storage.list_titles(), ["Study"]);
}
