//! The open lesson and the student's work on it, and the teacher's table of submissions.

mod data;
mod drafts;
mod progress;
mod steps;
mod students;
mod submission_list;
mod work;

use std::collections::{BTreeSet, HashMap};

use holdout_examples::LESSONS;
use holdout_spec::ExperimentJson;
use holdout_spec::text::format_unknown_name;
use holdout_storage::{Attempt, Lesson, LessonLink, RemovedItem, Submission};
use holdout_study::DeviceChoice;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};

pub use self::data::UserDataset;
pub use self::drafts::DRAFT_PREFIX;
use self::drafts::QuestionOrigin;
pub use self::progress::LessonProgress;
use self::steps::OpenStep;
pub use self::steps::hash_experiment;
pub use self::students::{SavedWork, StudentPrompt};
pub use self::submission_list::{SubmissionEntry, SubmissionList};
use crate::editor::EditorKind;
use crate::platform::{Browser, Service};
use crate::{
    BlobStore, DataFile, Editor, Importer, KeyValueStore, LessonMode, Notifications, Route, Router, Runner,
    Session, TaskHandle,
};

pub struct LessonOptions {
    pub storage: KeyValueStore,
    /// The URL path of this copy of Holdout. The copies on one origin share their storage.
    pub course: String,
    /// Describes each difference between two experiments.
    pub describe_changes: fn(&ExperimentJson, &ExperimentJson) -> Vec<String>,
}

pub struct LessonRequest {
    /// The name of a bundled lesson or a draft, or an encoded link.
    pub name: String,
    pub mode: LessonMode,
    /// The key of the work that was open before the page was reloaded.
    pub resumed_key: Option<String>,
    /// An encoded [`Submission`] from the frame that opened this tab.
    pub handoff: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LessonStatus {
    Loading,
    Failed(String),
    /// Waits for the student to say which saved work is theirs.
    Prompting(Box<StudentPrompt>),
    Ready,
}

/// The open lesson as its route defines it.
#[derive(Clone)]
struct LessonOrigin {
    name: String,
    mode: LessonMode,
    /// The lesson's `data.source`, before any renaming.
    source: String,
    /// The data that the link or the draft holds.
    file: Option<DataFile>,
}

#[derive(Clone, Copy)]
pub struct LessonStore {
    /// With `runner`, runs the steps, so that a lesson does not modify the open study.
    pub editor: Editor,
    pub runner: Runner,
    pub storage: KeyValueStore,
    pub status: ReadSignal<LessonStatus>,
    set_status: WriteSignal<LessonStatus>,
    pub lesson: ReadSignal<Lesson>,
    set_lesson: WriteSignal<Lesson>,
    /// Incremented when the displayed step must be opened again.
    pub remount_count: ReadSignal<usize>,
    set_remount_count: WriteSignal<usize>,
    /// The lesson's data, unless that is an example or is downloaded.
    pub file: ReadSignal<Option<DataFile>>,
    set_file: WriteSignal<Option<DataFile>>,
    pub user_dataset: ReadSignal<Option<UserDataset>>,
    set_user_dataset: WriteSignal<Option<UserDataset>>,
    /// The student's work, aligned with `lesson`.
    pub submission: ReadSignal<Submission>,
    set_submission: WriteSignal<Submission>,
    /// The storage key of `submission`. `None` unless `status` is `Ready`.
    pub work_key: ReadSignal<Option<String>>,
    set_work_key: WriteSignal<Option<String>>,
    /// The open step's latest run, if recording it would have replaced an attempt without the student's action.
    pub unrecorded_attempt: ReadSignal<Option<Attempt>>,
    set_unrecorded_attempt: WriteSignal<Option<Attempt>>,
    /// The draft's undo stack, oldest first.
    pub removed_items: ReadSignal<Vec<RemovedItem>>,
    set_removed_items: WriteSignal<Vec<RemovedItem>>,
    origin: StoredValue<LessonOrigin>,
    open_step: StoredValue<Option<OpenStep>>,
    /// Whether the student's action, such as choosing a file, caused the pending remount.
    is_remount_requested: StoredValue<bool>,
    /// The data files that `submission` may refer to, by hash.
    work_files: StoredValue<HashMap<u64, DataFile>>,
    /// The hashes of the files that are stored with `work_key`.
    stored_file_hashes: StoredValue<BTreeSet<u64>>,
    question_origins: StoredValue<Vec<QuestionOrigin>>,
    /// The name of the lesson that the student has chosen to resume.
    resumed_name: StoredValue<Option<String>>,
    /// The task that will change `status`.
    task: StoredValue<Option<TaskHandle>>,
    course: StoredValue<String>,
    describe_changes: fn(&ExperimentJson, &ExperimentJson) -> Vec<String>,
    router: Router,
    blobs: BlobStore,
    importer: Importer,
    notifications: Notifications,
    browser: Service<dyn Browser>,
}

impl LessonStore {
    pub fn new(session: Session, importer: Importer, options: LessonOptions) -> Self {
        let editor = Editor::new(EditorKind::Lesson, session.editor.compute);
        let runner = Runner::new(editor, session.router, session.browser);
        // Every student in a class then gets the same numbers.
        runner.set_device(DeviceChoice::Cpu);
        let (status, set_status) = signal(LessonStatus::Loading);
        let (lesson, set_lesson) = signal(Lesson::default());
        let (remount_count, set_remount_count) = signal(0);
        let (file, set_file) = signal(None);
        let (user_dataset, set_user_dataset) = signal(None);
        let (submission, set_submission) = signal(Submission::default());
        let (work_key, set_work_key) = signal(None);
        let (unrecorded_attempt, set_unrecorded_attempt) = signal(None);
        let (removed_items, set_removed_items) = signal(Vec::new());
        let origin =
            LessonOrigin { name: String::new(), mode: LessonMode::Read, source: String::new(), file: None };
        let store = Self {
            editor,
            runner,
            storage: options.storage,
            status,
            set_status,
            lesson,
            set_lesson,
            remount_count,
            set_remount_count,
            file,
            set_file,
            user_dataset,
            set_user_dataset,
            submission,
            set_submission,
            work_key,
            set_work_key,
            unrecorded_attempt,
            set_unrecorded_attempt,
            removed_items,
            set_removed_items,
            origin: StoredValue::new(origin),
            open_step: StoredValue::default(),
            is_remount_requested: StoredValue::default(),
            work_files: StoredValue::default(),
            stored_file_hashes: StoredValue::default(),
            question_origins: StoredValue::default(),
            resumed_name: StoredValue::default(),
            task: StoredValue::default(),
            course: StoredValue::new(options.course),
            describe_changes: options.describe_changes,
            router: session.router,
            blobs: session.blobs,
            importer,
            notifications: session.notifications,
            browser: session.browser,
        };
        store.save_step_changes();
        store.save_work_key_in_history();
        store
    }

    /// Returns the name that identifies the open lesson in its route.
    pub fn get_name(self) -> String {
        self.origin.read_value().name.clone()
    }

    /// Returns `Write` only for a draft.
    pub fn get_mode(self) -> LessonMode {
        self.origin.read_value().mode
    }

    pub fn is_draft(self) -> bool {
        self.origin.read_value().name.starts_with(DRAFT_PREFIX)
    }

    pub fn is_bundled(self) -> bool {
        LESSONS.iter().any(|lesson| lesson.name == self.origin.read_value().name)
    }

    pub fn get_route(self, step: usize, mode: LessonMode) -> Route {
        Route::Lesson { name: self.get_name(), step, mode }
    }

    /// Loads a lesson and the student's work in the background, and then sets `status`.
    pub fn open_lesson(self, request: LessonRequest) {
        self.spawn_transition(async move {
            match self.fetch_lesson(&request.name).await {
                Ok(link) => {
                    self.set_origin(request.name, request.mode, link);
                    self.record_opened_lesson();
                    self.load_removed_items().await;
                    self.select_work(request.resumed_key, request.handoff).await;
                }
                Err(message) => self.set_status.set(LessonStatus::Failed(message)),
            }
        });
    }

    /// Stops the lesson's tasks. The next [`Self::open_lesson`] asks again whose work to open.
    pub fn close_lesson(self) {
        self.task.set_value(None);
        self.open_step.set_value(None);
        self.runner.stop_run();
        self.set_work_key.set(None);
        self.set_status.set(LessonStatus::Loading);
    }

    /// Closes the work and runs `task`, which must set `status`. Cancels the previous transition.
    fn spawn_transition(self, task: impl Future<Output = ()> + 'static) {
        self.close_lesson();
        self.task.set_value(Some(TaskHandle::spawn(task)));
    }

    async fn fetch_lesson(self, name: &str) -> Result<LessonLink, String> {
        if name.starts_with(DRAFT_PREFIX) {
            return self.read_draft(name).await;
        }
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            return LessonLink::from_text(name);
        }
        if LESSONS.iter().all(|lesson| lesson.name != name) {
            return Err(format_unknown_name("lesson", name, LESSONS.iter().map(|lesson| lesson.name)));
        }
        Ok(LessonLink { lesson: self.fetch_bundled_lesson(name).await?, data: None })
    }

    async fn fetch_bundled_lesson(self, name: &str) -> Result<Lesson, String> {
        let browser = self.browser.get_value();
        let bytes = browser.download(&browser.get_asset_url(&format!("lessons/{name}.json"))).await;
        let bytes = bytes
            .map_err(|_| "The lesson could not be downloaded. Check your connection and reload the page.")?;
        Lesson::parse(&String::from_utf8_lossy(&bytes))
    }

    fn set_origin(self, name: String, mode: LessonMode, LessonLink { lesson, data }: LessonLink) {
        for step in 0..lesson.steps.len() {
            let document = lesson.build_step_document(step);
            self.blobs.require_consent(document.get_text("data.source").unwrap_or_default());
        }
        let is_read_only = mode == LessonMode::Write && !name.starts_with(DRAFT_PREFIX);
        let (mode, source) = (if is_read_only { LessonMode::Read } else { mode }, lesson.source().to_owned());
        let file = data.map(|bytes| self.blobs.create_file(&source, bytes.into_vec()));
        self.origin.set_value(LessonOrigin { name, mode, source, file });
        self.question_origins.write_value().clear();
        self.set_lesson.set(lesson);
    }

    /// Adopts the work, and the edits to a draft, that another tab has saved.
    pub async fn sync_from_storage(self) {
        self.sync_draft().await;
        self.sync_work().await;
    }

    fn remount_step(self) {
        self.open_step.set_value(None);
        *self.set_remount_count.write() += 1;
    }

    /// Remounts the step after a student's action, so that its next run replaces its attempt.
    fn remount_step_on_request(self) {
        self.is_remount_requested.set_value(true);
        self.remount_step();
    }
}
