//! Runs every step of the bundled lessons, and checks the claims in their text against the results.
//!
//! A line of `claims/NAME.txt` is `STEP | quotation | conditions`. The quotation must occur in that step. The
//! conditions are chains such as `a < b < 1.1 * c`, joined by `;`, over results paths. `tried.` is the run of the
//! step's first question that modifies the experiment, and `2:` starts a path of step 2.

use std::path::Path;
use std::process::Command;

use holdout_examples::LESSONS;
use holdout_report::lesson::{CardSelector, LessonView, TemplateValues, ViewSelection};
use holdout_report::{Theme, View, ViewContext, markdown};
use holdout_spec::{Results, Status};
use holdout_storage::{Lesson, bind_controls};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct StepOutput {
    text: String,
    results: Results,
    tried: Vec<Option<Results>>,
}

fn evaluate_term(steps: &[StepOutput], step: usize, term: &str) -> Value {
    let number =
        |term| evaluate_term(steps, step, term).as_f64().unwrap_or_else(|| panic!("{term} is no number"));
    if let Some((left, right)) = term.rsplit_once(" - ") {
        return (number(left) - number(right)).into();
    }
    if let Some((left, right)) = term.split_once(" * ") {
        return (number(left) * number(right)).into();
    }
    let numbered =
        term.split_once(':').and_then(|(step, path)| Some((step.parse::<usize>().ok()? - 1, path)));
    let (step, path) = numbered.unwrap_or((step, term));
    let tried = steps[step].tried.iter().flatten().next().map(TemplateValues::new);
    let figures = TemplateValues::new(&steps[step].results);
    let counted = || figures.format_placeholder(tried.as_ref(), path)?.parse().ok();
    let lookup = || figures.get_value(tried.as_ref(), path).cloned().or_else(counted);
    term.parse().ok().or_else(lookup).unwrap_or_else(|| panic!("the results have no {term}"))
}

/// Returns a description of the violation if `chain` does not hold.
fn find_violation(steps: &[StepOutput], step: usize, chain: &str) -> Option<String> {
    let sign = if chain.contains(" = ") { " = " } else { " < " };
    let values: Vec<Value> = chain.split(sign).map(|term| evaluate_term(steps, step, term.trim())).collect();
    let holds = |pair: &[Value]| match sign {
        " = " => pair[0] == pair[1],
        _ => pair[0].as_f64().unwrap() < pair[1].as_f64().unwrap(),
    };
    (values.len() < 2 || !values.windows(2).all(holds))
        .then(|| format!("{chain}, but they are {}", Value::from(values)))
}

fn assert_step_is_valid(lesson: &Lesson, index: usize, output: &StepOutput) {
    let (step, results) = (&lesson.steps[index], &output.results);
    let name = step.format_heading(index);
    assert!(results.models.values().all(|model| model.status == Status::Done), "{name}: {:?}", results.notes);
    assert_eq!(
        bind_controls(&lesson.build_step_document(index), &step.controls).len(),
        step.controls.len(),
        "{name}"
    );
    assert!(
        !step.views.is_empty() && step.questions.iter().any(|question| !question.answer.is_empty()),
        "{name}"
    );
    assert!(
        step.questions
            .iter()
            .all(|question| step.list_control_values(question).len() == question.tried.len()),
        "{name}"
    );
    assert!(
        !markdown::render_html(&output.text).contains("class=\"problem\""),
        "{name} has a broken formula"
    );
    for excerpt in ViewSelection::parse_all(&step.views) {
        assert!(excerpt.view.is_ok(), "{name}: {excerpt:?}");
        let Ok(LessonView::Results(id)) = excerpt.view else { continue };
        let view = View::from_id(id);
        // Views of one model need the predictions that the printed results leave out.
        if view.supports_model.is_some() {
            continue;
        }
        let cards = (view.build_cards)(&ViewContext::new(results, Theme::LIGHT));
        let selects_all = excerpt.cards.iter().any(|selector| selector.id.is_none());
        let has_card = |selector: &CardSelector| cards.iter().any(|card| selector.id == Some(card.id));
        assert!(
            (view.applies)(results) && (selects_all || excerpt.cards.iter().any(has_card)),
            "{name}: {excerpt:?}"
        );
    }
}

fn check_lesson_claims(name: &str) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let file = directory.join(format!("../examples/lessons/{name}.json"));
    let lesson = Lesson::parse(&std::fs::read_to_string(&file).unwrap()).unwrap();
    assert!((5..=8).contains(&lesson.steps.len()));
    let first_pretrained_step =
        (0..lesson.steps.len()).find(|&step| super::needs_weights(&lesson.build_step_document(step)));
    let weights_directory = first_pretrained_step.and_then(|_| holdout_weights::find_test_weights());
    let run_steps = |extra_arguments: &[&str]| -> Vec<StepOutput> {
        let output = Command::new(env!("CARGO_BIN_EXE_holdout"))
            .args(["lesson", "--json", "--device", "cpu"])
            .args(extra_arguments)
            .arg(&file)
            .envs(weights_directory.iter().map(|directory| (holdout_weights::PATH_VARIABLE, directory)))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    };
    // Without the weights, only the steps before the first pretrained model are checked.
    let steps = match first_pretrained_step.filter(|_| weights_directory.is_none()) {
        Some(step_count) => {
            (1..=step_count).flat_map(|step| run_steps(&["--step", &step.to_string()])).collect()
        }
        None => run_steps(&[]),
    };
    steps
        .iter()
        .enumerate()
        .for_each(|(index, step_output)| assert_step_is_valid(&lesson, index, step_output));

    let mut violations = Vec::new();
    for line in
        std::fs::read_to_string(directory.join(format!("tests/lessons/claims/{name}.txt"))).unwrap().lines()
    {
        let [step, quotation, chains] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let step = step.parse::<usize>().unwrap() - 1;
        if (steps.len()..lesson.steps.len()).contains(&step) {
            continue;
        }
        let is_quoted = steps[step].text.contains(quotation);
        let failed = chains.split("; ").filter_map(|chain| find_violation(&steps, step, chain));
        let all = failed.chain((!is_quoted).then(|| "the text does not say so".into()));
        violations.extend(all.map(|violation| format!("step {}, \"{quotation}\": {violation}", step + 1)));
    }
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn home_lists_the_lessons_as_their_files_name_them() {
    for listed in LESSONS {
        let lesson = Lesson::parse(listed.json).unwrap();
        assert_eq!((&*lesson.id, &*lesson.title), (listed.name, listed.title));
        assert_eq!(lesson.source(), format!("example:{}", listed.example));
    }
}

#[test]
fn the_inflation_lesson_is_true() {
    check_lesson_claims("inflation");
}

#[test]
fn the_spending_lesson_is_true() {
    check_lesson_claims("spending");
}

#[test]
fn the_markets_lesson_is_true() {
    check_lesson_claims("markets");
}

#[test]
fn the_credit_lesson_is_true() {
    check_lesson_claims("credit");
}

#[test]
fn the_hotels_lesson_is_true() {
    check_lesson_claims("hotels");
}

#[test]
fn the_pretrained_lesson_is_true() {
    check_lesson_claims("pretrained");
}
