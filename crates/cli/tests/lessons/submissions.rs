use std::path::Path;
use std::process::Command;

use holdout_storage::{Lesson, Submission, VersionedFormat};

const SAMPLE: &[u8] = include_bytes!("../../../storage/tests/samples/hand-in-1.hand-in");

#[test]
fn a_hundred_submissions_make_one_table_and_invalid_files_are_named() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hand-ins");
    std::fs::create_dir_all(&directory).unwrap();
    let named = |number| {
        Submission { name: format!("=Student {number}"), ..Submission::parse(SAMPLE).unwrap() }.to_bytes()
    };
    let contents = (0..100).map(named).chain([SAMPLE[..200].to_vec(), b"An essay".to_vec()]);
    let write = |(number, bytes): (usize, Vec<u8>)| {
        std::fs::write(directory.join(format!("{number}.hand-in")), bytes).unwrap();
        format!("{number}.hand-in")
    };
    let files: Vec<String> = contents.enumerate().map(write).collect();
    let output = Command::new(env!("CARGO_BIN_EXE_holdout"))
        .current_dir(&directory)
        .arg("hand-ins")
        .args(files)
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(table.lines().count(), 101);
    assert!(table.starts_with("Name,Lesson,Answered,1. Walk or fit: Which model wins?,1. Walk or fit: settings,\"1. Walk or fit: Walk, RMSE\""), "{table}");
    assert!(table.contains("\n'=Student 99,Shop,1 of 1,The regression,"), "{table}");
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        "Left out 100.hand-in: This hand-in is damaged or incomplete.\nLeft out 101.hand-in: This is not a Holdout hand-in.\n"
    );
}

fn run_holdout(directory: &Path, arguments: &[&str]) -> (String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_holdout")).current_dir(directory).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn reruns_and_differing_data_are_in_the_table() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rerun-hand-ins");
    std::fs::create_dir_all(&directory).unwrap();
    let sample = Submission::parse(SAMPLE).unwrap();
    let mut altered = sample.clone();
    let attempt = altered.steps[0].attempt.as_mut().unwrap();
    attempt.scores[0].value /= 2.0;
    attempt.settings.clear();
    attempt.data_note = Some("Data differs from the lesson's: sample.csv".into());
    std::fs::write(directory.join("sample.csv"), &sample.files[0][..]).unwrap();
    std::fs::write(directory.join("a.hand-in"), SAMPLE).unwrap();
    std::fs::write(directory.join("b.hand-in"), altered.to_bytes()).unwrap();
    std::fs::write(directory.join("c.hand-in"), Submission { files: Vec::new(), ..sample }.to_bytes())
        .unwrap();
    let (table, _) = run_holdout(&directory, &["hand-ins", "--rerun", "a.hand-in", "b.hand-in", "c.hand-in"]);
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[0].ends_with(",File,Rerun"), "{table}");
    assert!(lines[1].ends_with(",a.hand-in,Same scores in 1 step."), "{table}");
    assert!(lines[2].ends_with(",b.hand-in,Step 1 gives other scores."), "{table}");
    assert!(lines[2].contains("Data differs") && !lines[2].contains("As given"), "{table}");
    assert!(lines[3].contains("It reads sample.csv, which is not in the hand-in."), "{table}");
}

#[test]
fn a_lesson_warns_only_if_its_data_differs_from_the_fingerprint() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fingerprint");
    std::fs::create_dir_all(&directory).unwrap();
    let data = include_str!("../../../storage/tests/samples/sample.csv");
    let mut lesson = Lesson::parse(include_str!("../../../storage/tests/samples/lesson-1.json")).unwrap();
    lesson.set_fingerprint(holdout_codec::hash_bytes(data.as_bytes()));
    std::fs::write(directory.join("lesson.json"), lesson.to_json()).unwrap();
    for (content, is_changed) in [(data.to_owned(), false), (data.replace("105.2", "106.2"), true)] {
        std::fs::write(directory.join("sample.csv"), content).unwrap();
        let (_, warnings) = run_holdout(&directory, &["lesson", "lesson.json"]);
        assert_eq!(warnings.contains("sample.csv is not the file"), is_changed, "{warnings}");
    }
}
