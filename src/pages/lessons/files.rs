//! Dispatches a chosen or dropped file by its type and the current route.

use holdout_spec::{Diagnostic, ExperimentJson};
use holdout_storage::{Lesson, LessonLink, ModelFile, Project, Submission, VersionedFormat};
use holdout_workspace::{
    Importer, LessonMode, LessonStatus, LessonStore, Notifications, Route, Router, SubmissionList,
};
use leptos::prelude::*;

use super::context::{use_lesson_store, use_submission_list};
use crate::context::{use_importer, use_notifications, use_router};
use crate::pages::model_file::ModelFileStore;
use crate::platform::uploads::{read_file_bytes, spawn_file_import};

/// A larger JSON file is not parsed as a lesson.
const MAX_LESSON_BYTES: f64 = 5e6;

#[derive(Clone, Copy)]
pub struct FileRouter {
    lessons: LessonStore,
    submissions: SubmissionList,
    model_files: ModelFileStore,
    importer: Importer,
    router: Router,
    notifications: Notifications,
}

impl FileRouter {
    pub fn new(model_files: ModelFileStore) -> Self {
        Self {
            lessons: use_lesson_store(),
            submissions: use_submission_list(),
            model_files,
            importer: use_importer(),
            router: use_router(),
            notifications: use_notifications(),
        }
    }

    pub fn import_files(self, files: Vec<web_sys::File>) {
        let (Some(first), route) = (files.first().cloned(), self.router.route.get_untracked()) else {
            return;
        };
        // One hand-in that is dropped on its lesson is the student's saved work.
        let accepts_work = files.len() == 1
            && matches!(
                *self.lessons.status.read_untracked(),
                LessonStatus::Prompting(_) | LessonStatus::Ready
            )
            && self.lessons.get_mode() != LessonMode::Write;
        let has_submissions = files.iter().any(|file| file.name().contains(Submission::EXTENSION));
        if route == Route::Submissions || (has_submissions && !accepts_work && !self.router.is_embedded()) {
            self.router.navigate(&Route::Submissions);
            return leptos::task::spawn_local(self.collect_submissions(files));
        }
        let may_be_lesson = first.name().to_lowercase().ends_with(".json") && first.size() < MAX_LESSON_BYTES;
        spawn_file_import(self.notifications, first, async move |name, bytes| {
            if ModelFile::has_extension(name) || ModelFile::has_header(&bytes) {
                return self.model_files.open_file(bytes);
            }
            if accepts_work && (has_submissions || Submission::has_header(&bytes)) {
                return self.lessons.import_work(&bytes).map_err(Diagnostic::from_message);
            }
            let text =
                if may_be_lesson { String::from_utf8_lossy(&bytes).into_owned() } else { String::new() };
            match route {
                _ if !self.router.is_embedded()
                    && ExperimentJson::parse(&text)
                        .is_ok_and(|document| Lesson::is_lesson_json(&document)) =>
                {
                    let link = LessonLink {
                        lesson: Lesson::parse(&text).map_err(Diagnostic::from_message)?,
                        data: None,
                    };
                    self.router.navigate(&Route::Lesson {
                        name: link.to_text(),
                        step: 0,
                        mode: LessonMode::Read,
                    });
                }
                Route::Lesson { mode, .. }
                    if mode == LessonMode::Embed || !(may_be_lesson || Project::has_header(&bytes)) =>
                {
                    self.lessons.import_data(name, bytes).await?;
                }
                _ => self.importer.import_file(name, bytes).await?,
            }
            Ok(())
        });
    }

    async fn collect_submissions(self, files: Vec<web_sys::File>) {
        for file in files.into_iter().map(gloo::file::File::from) {
            match read_submission_file(&file).await {
                Ok(bytes) => self.submissions.add_file(&file.name(), bytes),
                Err(reason) => self.submissions.reject_file(&file.name(), &reason),
            }
        }
        self.submissions.publish_entries();
    }
}

async fn read_submission_file(file: &gloo::file::File) -> Result<Vec<u8>, String> {
    if file.name().to_lowercase().ends_with(".zip") {
        return Err("Extract this zip archive, and drop the files that it contains.".into());
    }
    if file.size() > Submission::MAX_BYTES {
        return Err("This file is too large to be a hand-in.".into());
    }
    read_file_bytes(file).await.map_err(|diagnostic| diagnostic.message)
}
