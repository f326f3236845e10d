//! Routes are in the URL's fragment, so that any static host can serve them. Their strings are a stored format.

use holdout_spec::{JsonPath, Segment};

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Home,
    QuickForecast,
    /// Holds an encoded link.
    Link(String),
    /// Holds an encoded link.
    Embed(String),
    /// Holds the URL of a project file.
    Project(String),
    Model {
        /// The URL of a model file, `inline:` and an encoded model, or `local:` and the hash of a stored file.
        source: String,
        is_embed: bool,
    },
    Lesson {
        /// The name of a bundled lesson or a draft, or an encoded lesson link.
        name: String,
        /// Zero-based here, and one-based in the URL.
        step: usize,
        mode: LessonMode,
    },
    Submissions,
    Study {
        step: Step,
        /// The name of a view of the data or of the results.
        view: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LessonMode {
    Read,
    Write,
    Embed,
}

impl LessonMode {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Embed];

    fn as_url_segment(self) -> &'static str {
        match self {
            Self::Read => "lesson",
            Self::Write => "write",
            Self::Embed => "embed-lesson",
        }
    }
}

/// A page of the workbench.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Data,
    Target,
    Split,
    Recipe,
    Models,
    Results,
}

impl Step {
    pub const ALL: [Self; 6] =
        [Self::Data, Self::Target, Self::Split, Self::Recipe, Self::Models, Self::Results];

    fn as_url_segment(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Target => "target",
            Self::Split => "split",
            Self::Recipe => "recipe",
            Self::Models => "models",
            Self::Results => "results",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Target => "Target and features",
            Self::Split => "Split and resampling",
            Self::Data | Self::Recipe | Self::Models | Self::Results => self.short_label(),
        }
    }

    pub fn short_label(self) -> &'static str {
        match self {
            Self::Data => "Data",
            Self::Target => "Target",
            Self::Split => "Split",
            Self::Recipe => "Recipe",
            Self::Models => "Models",
            Self::Results => "Results",
        }
    }

    pub fn manual_page(self) -> &'static str {
        match self {
            Self::Data => "files",
            Self::Target | Self::Split | Self::Results => "workbench",
            Self::Recipe => "tables",
            Self::Models => "tuning",
        }
    }

    /// Returns the step whose forms edit `path`.
    pub fn from_path(path: &JsonPath) -> Self {
        let Some(Segment::Key(key)) = path.0.first() else { return Self::Data };
        match key.as_str() {
            "derive" | "target" | "features" => Self::Target,
            "split" | "resampling" | "hide_test" => Self::Split,
            "recipe" => Self::Recipe,
            "models" | "metrics" | "compare" | "seed" | "threshold" | "select" => Self::Models,
            _ => Self::Data,
        }
    }

    pub fn to_route(self) -> Route {
        Route::Study { step: self, view: None }
    }
}

impl Route {
    /// Parses a fragment, with or without its `#/`. An unknown one is Home.
    pub fn parse(fragment: &str) -> Self {
        let fragment = fragment.trim_start_matches(['#', '/']);
        let (page, rest) = fragment.split_once('/').unwrap_or((fragment, ""));
        if let Some(mode) = LessonMode::ALL.into_iter().find(|mode| mode.as_url_segment() == page) {
            let (name, step) = rest.split_once('/').unwrap_or((rest, ""));
            // A link that is copied from prose may include the punctuation after it.
            let step = step.trim_end_matches(['.', ',', ')']).parse().unwrap_or(1_usize).saturating_sub(1);
            return Self::Lesson { name: name.into(), step, mode };
        }
        match (page, rest) {
            ("hand-ins", _) => Self::Submissions,
            ("forecast", _) => Self::QuickForecast,
            ("link", text) => Self::Link(text.into()),
            ("embed", text) => Self::Embed(text.into()),
            ("project", url) => Self::Project(url.into()),
            ("model" | "embed-model", source) => {
                Self::Model { source: source.into(), is_embed: page != "model" }
            }
            (name, view) => match Step::ALL.into_iter().find(|step| step.as_url_segment() == name) {
                Some(step) => Self::Study { step, view: (!view.is_empty()).then(|| view.into()) },
                None => Self::Home,
            },
        }
    }

    /// Returns the fragment without its `#/`, as a link stores it.
    pub fn to_path(&self) -> String {
        match self {
            Self::Home => String::new(),
            Self::QuickForecast => "forecast".into(),
            Self::Link(text) => format!("link/{text}"),
            Self::Embed(text) => format!("embed/{text}"),
            Self::Project(url) => format!("project/{url}"),
            Self::Lesson { name, step, mode } => format!("{}/{name}/{}", mode.as_url_segment(), step + 1),
            Self::Model { source, is_embed: false } => format!("model/{source}"),
            Self::Model { source, is_embed: true } => format!("embed-model/{source}"),
            Self::Submissions => "hand-ins".into(),
            Self::Study { step, view: None } => step.as_url_segment().into(),
            Self::Study { step, view: Some(view) } => format!("{}/{view}", step.as_url_segment()),
        }
    }

    pub fn to_href(&self) -> String {
        format!("#/{}", self.to_path())
    }

    pub fn is_embedded(&self) -> bool {
        matches!(
            self,
            Self::Embed(_)
                | Self::Model { is_embed: true, .. }
                | Self::Lesson { mode: LessonMode::Embed, .. }
        )
    }

    pub fn is_results_step(&self) -> bool {
        matches!(self, Self::Study { step: Step::Results, .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_lesson_route(step: usize, mode: LessonMode) -> Route {
        Route::Lesson { name: "overfitting".into(), step, mode }
    }

    #[test]
    fn published_fragments_round_trip() {
        let cases = [
            ("#/", Route::Home),
            ("#/forecast", Route::QuickForecast),
            ("#/link/1abc", Route::Link("1abc".into())),
            ("#/embed/1abc", Route::Embed("1abc".into())),
            ("#/project/files/a.holdout", Route::Project("files/a.holdout".into())),
            ("#/lesson/overfitting/1", create_lesson_route(0, LessonMode::Read)),
            ("#/write/overfitting/2", create_lesson_route(1, LessonMode::Write)),
            ("#/embed-lesson/overfitting/3", create_lesson_route(2, LessonMode::Embed)),
            ("#/model/files/a", Route::Model { source: "files/a".into(), is_embed: false }),
            ("#/embed-model/files/a", Route::Model { source: "files/a".into(), is_embed: true }),
            ("#/hand-ins", Route::Submissions),
            ("#/data", Step::Data.to_route()),
            ("#/target", Step::Target.to_route()),
            ("#/split", Step::Split.to_route()),
            ("#/recipe", Step::Recipe.to_route()),
            ("#/models", Step::Models.to_route()),
            ("#/results", Step::Results.to_route()),
            ("#/results/tests", Route::Study { step: Step::Results, view: Some("tests".into()) }),
        ];
        for (fragment, expected) in cases {
            assert_eq!(Route::parse(fragment), expected);
            assert_eq!(expected.to_href(), fragment);
        }
    }

    #[test]
    fn malformed_fragments_fall_back() {
        assert_eq!(Route::parse(""), Route::Home);
        assert_eq!(Route::parse("#/unknown/page"), Route::Home);
        assert_eq!(Route::parse("#/lesson/overfitting"), create_lesson_route(0, LessonMode::Read));
        assert_eq!(Route::parse("#/lesson/overfitting/0"), create_lesson_route(0, LessonMode::Read));
        assert_eq!(Route::parse("#/lesson/overfitting/3)."), create_lesson_route(2, LessonMode::Read));
    }
}
