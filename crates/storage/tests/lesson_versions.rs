//! A student's work across versions of a lesson, and merges of two copies of it.

use holdout_storage::{Answer, Attempt, Lesson, StepEdit, Submission, VersionedFormat};
use serde_json::{Value, json};

fn create_lesson(steps: Value) -> Lesson {
    Lesson::parse(&json!({"id": "lesson", "experiment": {}, "steps": steps}).to_string()).unwrap()
}

/// Returns work on `lesson` with `texts` as its answers, in order.
fn create_work(lesson: &Lesson, texts: &[&str]) -> Submission {
    let mut work = Submission::default().align_with_lesson(lesson);
    let answers = work.steps.iter_mut().flat_map(|step| &mut step.answers);
    answers.zip(texts).for_each(|(answer, text)| answer.text = (*text).into());
    work
}

fn list_texts(work: &Submission) -> Vec<&str> {
    work.steps.iter().flat_map(|step| &step.answers).map(|answer| &*answer.text).collect()
}

fn list_other_texts(work: &Submission) -> Vec<&str> {
    work.list_steps().flat_map(|step| &step.other_answers).map(|answer| &*answer.text).collect()
}

fn create_attempt(setting: &str) -> Option<Attempt> {
    Some(Attempt { settings: vec![setting.into()], ..Attempt::default() })
}

#[test]
fn an_older_version_keeps_the_work_on_steps_that_were_added_later() {
    let create_step = |title: &str| json!({"title": title, "questions": [{"ask": "Why?"}]});
    for has_ids in [false, true] {
        let mut newer =
            create_lesson(json!([create_step("Added"), create_step("Split"), create_step("Fit")]));
        if has_ids {
            newer.assign_missing_ids();
        }
        let older = Lesson { steps: newer.steps[1..].to_vec(), ..newer.clone() };
        let mut work = create_work(&newer, &["added", "", "fit"]);
        work.steps[0].attempt = create_attempt("Seed: 1 → 2");
        let in_older = Submission::from_bytes(&work.align_with_lesson(&older).to_bytes()).unwrap();
        assert_eq!((list_texts(&in_older), list_other_texts(&in_older)), (vec!["", "fit"], vec!["added"]));
        assert!(in_older.steps.iter().all(|step| step.attempt.is_none()));
        assert_eq!(in_older.align_with_lesson(&newer), work);
    }
}

#[test]
fn a_replaced_question_inherits_no_answer() {
    for (old_id, new_id) in [("", ""), ("", "b"), ("a", "b")] {
        let original = create_lesson(json!([{"questions": [{"id": old_id, "ask": "What is the RMSE?"}]}]));
        let edited = create_lesson(json!([{"questions": [{"id": new_id, "ask": "What is the MAE?"}]}]));
        let work = create_work(&original, &["0.25"]).align_with_lesson(&edited);
        assert_eq!((list_texts(&work), list_other_texts(&work)), (vec![""], vec!["0.25"]));
        assert_eq!(list_texts(&work.align_with_lesson(&original)), ["0.25"]);
    }
}

#[test]
fn an_answer_follows_its_id_and_records_the_wording_that_was_answered() {
    let original =
        create_lesson(json!([{"id": "s", "questions": [{"id": "q", "ask": "Which model wins?"}]}]));
    let edited = create_lesson(
        json!([{"id": "s"}, {"id": "t", "questions": [{"id": "q", "ask": "Name the best one."}]}]),
    );
    let work = create_work(&original, &["Lasso"]).align_with_lesson(&edited);
    let answer = &work.steps[1].answers[0];
    assert_eq!((&*answer.text, answer.get_answered_wording()), ("Lasso", "Which model wins?"));
    assert_eq!(work.align_with_lesson(&original).steps[0].answers[0].earlier_wording, None);
}

#[test]
fn without_ids_an_answer_follows_a_moved_or_corrected_question() {
    let original =
        create_lesson(json!([{"title": "A", "questions": [{"ask": "Why?"}, {"ask": "Wich model wins?"}]}]));
    let edited = create_lesson(json!([
        {"title": "A", "questions": [{"ask": "How many rows are there?"}, {"ask": "Which model wins?"}]},
        {"title": "B", "questions": [{"ask": "Why?"}]},
    ]));
    let work = create_work(&original, &["Because", "Lasso"]).align_with_lesson(&edited);
    assert_eq!(list_texts(&work), ["", "Lasso", "Because"]);
    assert_eq!(work.steps[0].answers[1].earlier_wording, None);
}

#[test]
fn a_hand_in_in_format_1_aligns_whole_with_its_lesson_after_that_gets_ids() {
    let stored = Submission::parse(include_bytes!("samples/hand-in-1.hand-in")).unwrap();
    let mut lesson = Lesson::parse(include_str!("samples/lesson-1.json")).unwrap();
    lesson.assign_missing_ids();
    let work = stored.align_with_lesson(&lesson);
    assert!(stored.is_for_lesson(&lesson));
    assert_eq!(
        (list_texts(&work), &work.steps[0].attempt),
        (vec!["The regression"], &stored.steps[0].attempt)
    );
    assert_eq!(work.steps[0].answers[0].id, lesson.steps[0].questions[0].id);
    assert_eq!(Lesson::parse(&lesson.to_json()), Ok(lesson));
}

#[test]
fn work_that_predates_the_ids_follows_a_step_and_a_question_that_are_then_rewritten() {
    let stored = Submission::parse(include_bytes!("samples/hand-in-1.hand-in")).unwrap();
    let mut lesson = Lesson::parse(include_str!("samples/lesson-1.json")).unwrap();
    lesson.assign_missing_ids();
    lesson.steps[0].title = "Two models".into();
    lesson.steps[0].questions[0].ask = "Name the best forecast.".into();
    let work = stored.align_with_lesson(&lesson);
    assert_eq!(list_texts(&work), ["The regression"]);
    assert_eq!(work.steps[0].attempt, stored.steps[0].attempt);
}

#[test]
fn a_merge_fills_blanks_and_keeps_both_sides_of_a_conflict() {
    let questions = ["A?", "B?", "C?", "D?"].map(|ask| json!({"ask": ask}));
    let lesson = create_lesson(json!([{"title": "One", "questions": questions}, {"title": "Two"}]));
    let mut local = create_work(&lesson, &["local", "", "local", "Yes"]);
    local.steps[0].attempt = create_attempt("local");
    local.steps[1].attempt = Some(Attempt::default());
    let mut incoming = create_work(&lesson, &["", "incoming", "incoming", "Yes, slightly"]);
    incoming.name = "Student 1".into();
    for step in &mut incoming.steps {
        step.attempt = create_attempt("incoming");
        step.edits.push(StepEdit::default());
    }
    let merged = local.merge_work(&incoming, &lesson);
    assert_eq!(list_texts(&merged), ["local", "incoming", "local", "Yes, slightly"]);
    let conflict = Answer { question: "C?".into(), text: "incoming".into(), ..Answer::default() };
    assert_eq!(merged.steps[0].other_answers, [conflict]);
    assert_eq!((&merged.steps[0].attempt, merged.steps[0].edits.len()), (&create_attempt("local"), 0));
    assert_eq!(merged.steps[0].other_attempt, create_attempt("incoming"));
    assert_eq!((&merged.steps[1], &*merged.name), (&incoming.steps[1], "Student 1"));
    assert_eq!(merged.merge_work(&incoming, &lesson), merged);
}

#[test]
fn work_without_ids_follows_the_former_wording_into_a_retitled_step() {
    let original = create_lesson(json!([{"title": "Draw the line", "questions": [{"ask": "Where?"}]}]));
    let question = json!({"id": "q", "ask": "Which cut-off is best?", "former_ask": "Where?"});
    let rewritten = create_lesson(json!([{"id": "s", "title": "Cut-offs", "questions": [question]}]));
    let mut stored = create_work(&original, &["At 0.2"]);
    stored.steps[0].attempt = create_attempt("Cut-off: 0.5 → 0.2");
    for lesson in [rewritten.clone(), rewritten.without_answers()] {
        let work = stored.align_with_lesson(&lesson);
        let answer = &work.steps[0].answers[0];
        assert_eq!((&*answer.id, &*answer.text, answer.get_answered_wording()), ("q", "At 0.2", "Where?"));
        assert_eq!((&work.steps[0].attempt, work.other_steps.len()), (&stored.steps[0].attempt, 0));
    }
}
