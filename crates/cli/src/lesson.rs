//! `holdout lesson`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use holdout_codec::hash_bytes;
use holdout_examples::{Example, LESSONS};
use holdout_report::lesson::{TemplateValues, expand_placeholders, list_placeholders};
use holdout_report::strip_control_chars;
use holdout_spec::text::format_unknown_name;
use holdout_spec::{Experiment, ExperimentJson, Results};
use holdout_storage::Lesson;
use holdout_table::ParsedTable;
use serde::Serialize;

use crate::{RunOptions, format_json, input, runner};

#[derive(Args)]
pub struct LessonCommand {
    /// A lesson file, or example:NAME for a bundled lesson
    lesson: PathBuf,
    /// Run only this step, counting from 1
    #[arg(long)]
    step: Option<usize>,
    /// Print the step's experiment instead of running it
    #[arg(long, requires = "step")]
    experiment: bool,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(Serialize)]
struct StepOutput {
    /// As Markdown, with the questions and their answers.
    text: String,
    results: Results,
    /// The results of each question's modified experiment, by question index.
    tried: Vec<Option<Results>>,
}

pub fn run_on_table(
    experiment: Experiment,
    mut reading: ParsedTable,
    options: &RunOptions,
) -> Result<Results> {
    let executor = runner::create_executor(std::mem::take(&mut reading.table));
    runner::run_experiment(runner::plan_experiment(experiment, &executor)?, &executor, &reading, options)
}

impl LessonCommand {
    pub fn execute(&self) -> Result<String> {
        let lesson = Lesson::parse(&self.read_lesson_text()?).map_err(|message| anyhow!(message))?;
        let steps = self.step.map_or(1..=lesson.steps.len(), |step| step..=step);
        ensure!(
            (1..=lesson.steps.len()).contains(steps.start()),
            "--step: Choose a step from 1 to {}.",
            lesson.steps.len()
        );
        if self.experiment {
            return Ok(lesson.build_step_document(steps.start() - 1).to_json());
        }
        self.warn_of_changed_data(&lesson);
        let run_numbered_step =
            |step: usize| self.run_step(&lesson, step - 1).with_context(|| format!("Step {step}"));
        let outputs: Vec<StepOutput> = steps.map(run_numbered_step).collect::<Result<_>>()?;
        if self.options.json {
            return format_json(&outputs);
        }
        Ok(outputs
            .iter()
            .flat_map(|step| step.text.lines())
            .map(|line| strip_control_chars(line) + "\n")
            .collect())
    }

    fn warn_of_changed_data(&self, lesson: &Lesson) {
        let (source, directory) = (lesson.source(), self.lesson.parent().unwrap_or(Path::new("")));
        if let Some(fingerprint) = lesson.get_fingerprint()
            && Example::from_source(source).is_none()
            && input::read_source_bytes(source, directory)
                .is_ok_and(|bytes| hash_bytes(&bytes) != fingerprint)
        {
            eprintln!(
                "{} is not the file that this lesson was made with, so the results may differ from the author's.",
                strip_control_chars(source)
            );
        }
    }

    fn read_lesson_text(&self) -> Result<String> {
        let Some(name) = self.lesson.to_str().and_then(|source| source.strip_prefix("example:")) else {
            let failure = || format!("Cannot read the lesson {}", self.lesson.display());
            return std::fs::read_to_string(&self.lesson).with_context(failure);
        };
        let bundled = LESSONS.iter().find(|lesson| lesson.name == name);
        Ok(bundled
            .with_context(|| format_unknown_name("lesson", name, LESSONS.iter().map(|entry| entry.name)))?
            .json
            .into())
    }

    fn run_document(&self, document: &ExperimentJson) -> Result<Results> {
        let experiment = input::validate_experiment(document)?;
        let reading = input::read_experiment_data(&experiment, &self.lesson)?;
        Ok(run_on_table(experiment, reading, &self.options)?.without_in_sample_predictions())
    }

    fn run_step(&self, lesson: &Lesson, index: usize) -> Result<StepOutput> {
        let (step, results) = (&lesson.steps[index], self.run_document(&lesson.build_step_document(index))?);
        let run_question = |question| {
            lesson
                .build_answer_document(index, question)
                .map(|document| self.run_document(&document))
                .transpose()
        };
        let tried: Vec<Option<Results>> =
            (0..step.questions.len()).map(run_question).collect::<Result<_>>()?;
        let figures = TemplateValues::new(&results);
        let fill_template = |text: &str, tried: Option<&Results>| {
            let (tried, placeholders) = (tried.map(TemplateValues::new), list_placeholders(text));
            let show = |figure: &str| figures.format_placeholder(tried.as_ref(), figure);
            match placeholders.iter().find(|figure| show(figure).is_none()) {
                Some(figure) => Err(anyhow!("The results have no value for {{{{{figure}}}}}.")),
                None => Ok(expand_placeholders(text, show)),
            }
        };
        let mut text =
            format!("# {}\n\n{}\n\n", step.format_heading(index), fill_template(&step.text, None)?);
        for (question, tried) in step.questions.iter().zip(&tried) {
            text += &format!("**Question.** {}\n\n", fill_template(&question.ask, None)?);
            if !question.answer.is_empty() {
                text += &format!("**Answer.** {}\n\n", fill_template(&question.answer, tried.as_ref())?);
            }
        }
        Ok(StepOutput { text, results, tried })
    }
}
