use std::rc::Rc;

use reactive_graph::prelude::*;
use reactive_graph::spawn_local;

use super::harness::LessonTab;
use crate::tests::harness::run_pending_tasks;

const SAMPLE: &[u8] = include_bytes!("../../../../storage/tests/samples/hand-in-1.hand-in");

#[test]
fn the_table_and_its_reruns_survive_a_reload_until_they_are_cleared() {
    let tab = LessonTab::new(&Rc::default(), "/");
    for name in ["first.hand-in", "second.hand-in"] {
        tab.submissions.add_file(name, SAMPLE.to_vec());
    }
    assert!(tab.submissions.rejected_files.get_untracked()[0].contains("identical to first.hand-in"));
    let hash = tab.submissions.entries.get_untracked()[0].hash;
    tab.submissions.start_rerun(vec![hash]);

    let submissions = tab.reload_page().submissions;
    spawn_local(submissions.load_entries());
    run_pending_tasks();
    let entries = submissions.entries.get_untracked();
    assert_eq!((entries.len(), &*entries[0].file_name), (1, "first.hand-in"));
    // The fake backend returns the results of another experiment.
    assert_eq!(submissions.rerun_outcomes.get_untracked()[&hash], "Step 1 gives other scores.");
    submissions.clear_entries();
    run_pending_tasks();
    assert_eq!(tab.storage.count_entries(""), 0);
}
