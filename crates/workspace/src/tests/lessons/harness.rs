//! A tab with a lesson store, which it drives as the lesson page does.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use futures::future::ready;
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_storage::{Attempt, Lesson, LessonLink};
use reactive_graph::owner::Owner;
use reactive_graph::prelude::*;
use serde_json::json;

use crate::platform::{Fallible, KeyValueStorage, StorageError};
use crate::tests::harness::{Tab, create_csv, create_experiment, run_pending_tasks};
use crate::{
    KeyValueStore, LessonMode, LessonOptions, LessonRequest, LessonStatus, LessonStore, Route, StudentPrompt,
    SubmissionList, hash_experiment,
};

#[derive(Default)]
pub struct FakeKeyValueStorage {
    pub entries: RefCell<BTreeMap<String, Vec<u8>>>,
    pub is_blocked: Cell<bool>,
}

impl FakeKeyValueStorage {
    fn run_operation<T: 'static>(
        &self,
        operation: impl FnOnce(&mut BTreeMap<String, Vec<u8>>) -> T,
    ) -> Fallible<'static, T, StorageError> {
        Box::pin(ready(match self.is_blocked.get() {
            true => Err(StorageError("it is blocked".into())),
            false => Ok(operation(&mut self.entries.borrow_mut())),
        }))
    }

    pub fn count_entries(&self, key_prefix: &str) -> usize {
        self.entries.borrow().keys().filter(|key| key.starts_with(key_prefix)).count()
    }
}

impl KeyValueStorage for FakeKeyValueStorage {
    fn get_value<'a>(&'a self, key: &'a str) -> Fallible<'a, Option<Vec<u8>>, StorageError> {
        self.run_operation(|entries| entries.get(key).cloned())
    }

    fn list_values<'a>(&'a self, key_prefix: &'a str) -> Fallible<'a, Vec<(String, Vec<u8>)>, StorageError> {
        self.run_operation(|entries| {
            entries.clone().into_iter().filter(|(key, _)| key.starts_with(key_prefix)).collect()
        })
    }

    fn set_value<'a>(&'a self, key: &'a str, bytes: Option<Vec<u8>>) -> Fallible<'a, (), StorageError> {
        self.run_operation(|entries| match bytes {
            Some(bytes) => drop(entries.insert(key.into(), bytes)),
            None => drop(entries.remove(key)),
        })
    }
}

/// Returns a lesson on the file `a.csv`, with two steps that each have one question and a control for the seed.
pub fn create_lesson() -> Lesson {
    let create_step = |title: &str, ask: &str| {
        json!({
            "title": title, "questions": [{"ask": ask}],
            "controls": [{"path": ["seed"], "domain": {"values": [1, 7]}}],
        })
    };
    let steps = [create_step("Fit", "Which model wins?"), create_step("Test", "How large is the error?")];
    let lesson =
        json!({"id": "lesson", "title": "Lesson", "experiment": create_experiment("a.csv"), "steps": steps});
    Lesson::parse(&lesson.to_string()).unwrap()
}

/// Returns the route name of a link to `lesson` that holds its data.
pub fn create_link(lesson: &Lesson) -> String {
    LessonLink { lesson: lesson.clone(), data: Some(create_csv(0).into()) }.to_text()
}

fn describe_changes(before: &ExperimentJson, after: &ExperimentJson) -> Vec<String> {
    Vec::from_iter(
        (hash_experiment(before) != hash_experiment(after)).then(|| format!("Seed {}", after.0["seed"])),
    )
}

pub struct LessonTab {
    pub tab: Tab,
    pub store: LessonStore,
    pub submissions: SubmissionList,
    pub storage: Rc<FakeKeyValueStorage>,
}

impl LessonTab {
    /// Opens a tab on Home, in the copy of Holdout at the path `course`.
    pub fn new(storage: &Rc<FakeKeyValueStorage>, course: &str) -> Self {
        Self::from_tab(Tab::open("#/"), storage, course)
    }

    pub fn from_tab(tab: Tab, storage: &Rc<FakeKeyValueStorage>, course: &str) -> Self {
        let (store, submissions) = ManuallyDrop::new(Owner::new()).with(|| {
            let storage = KeyValueStore::new(storage.clone());
            let options = LessonOptions { storage, course: course.into(), describe_changes };
            let store = LessonStore::new(tab.stores.session, tab.stores.importer, options);
            (store, SubmissionList::new(storage, tab.stores.compute))
        });
        Self { tab, store, submissions, storage: storage.clone() }
    }

    /// Opens the lesson `name` on a device with empty storage.
    pub fn open(name: &str) -> Self {
        let tab = Self::new(&Rc::default(), "/");
        tab.visit_lesson(name, None);
        tab
    }

    /// Opens the lesson `name` in a new tab on the same device.
    pub fn open_other_tab(&self, name: &str) -> Self {
        let tab = Self::new(&self.storage, "/");
        tab.visit_lesson(name, None);
        tab
    }

    pub fn visit_lesson(&self, name: &str, handoff: Option<Vec<u8>>) {
        self.store.close_lesson();
        self.tab.stores.router.navigate(&Route::Lesson {
            name: name.into(),
            step: 0,
            mode: LessonMode::Read,
        });
        self.load_route(handoff);
    }

    pub fn load_route(&self, handoff: Option<Vec<u8>>) {
        if let Route::Lesson { name, mode, .. } = self.tab.stores.router.route.get_untracked() {
            self.store.open_lesson(LessonRequest { name, mode, resumed_key: None, handoff });
        }
        run_pending_tasks();
    }

    pub fn reload_page(&self) -> Self {
        run_pending_tasks();
        let tab = Self::from_tab(self.tab.duplicate(), &self.storage, "/");
        tab.load_route(None);
        tab
    }

    /// Opens the step at `index` and runs it, as its page does without a click.
    pub fn show_step(&self, index: usize) {
        assert_eq!(self.store.status.get_untracked(), LessonStatus::Ready);
        self.store.open_step(index);
        run_pending_tasks();
        self.run_step();
    }

    pub fn run_step(&self) {
        self.store.runner.start_run();
        run_pending_tasks();
    }

    pub fn set_seed(&self, seed: u64) {
        self.store.editor.set_value(&JsonPath::from_dotted("seed"), Some(seed.into()));
        run_pending_tasks();
    }

    pub fn get_seed(&self) -> Option<u64> {
        self.store.editor.document.get_untracked().0["seed"].as_u64()
    }

    pub fn type_answer(&self, step: usize, text: &str) {
        self.store.edit_answer(step, 0, |answer| answer.text = text.into());
        run_pending_tasks();
    }

    pub fn list_answers(&self) -> Vec<String> {
        assert_eq!(self.store.status.get_untracked(), LessonStatus::Ready);
        let steps = self.store.submission.get_untracked().steps;
        steps.into_iter().flat_map(|step| step.answers).map(|answer| answer.text).collect()
    }

    pub fn get_attempt(&self, step: usize) -> Attempt {
        self.store.submission.read_untracked().steps[step].attempt.clone().unwrap()
    }

    /// Drops the file `name` on the step at `index`, and shows that step again.
    pub fn drop_file(&self, index: usize, name: &'static str, bytes: Vec<u8>) {
        self.tab.stores.notifications.spawn_import(name.into(), self.store.import_data(name, bytes));
        run_pending_tasks();
        assert_eq!(self.tab.get_alert(), "");
        self.show_step(index);
    }

    pub fn get_prompt(&self) -> StudentPrompt {
        run_pending_tasks();
        match self.store.status.get_untracked() {
            LessonStatus::Prompting(prompt) => *prompt,
            status => panic!("expected a prompt, found {status:?}"),
        }
    }

    /// Answers the prompt with the work of the student `name`.
    pub fn continue_as(&self, name: &str) {
        let work = self.get_prompt().choices.into_iter().find(|work| work.submission.name == name).unwrap();
        self.store.continue_work(work.key);
        run_pending_tasks();
    }
}
