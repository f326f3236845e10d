mod data;
mod drafts;
mod harness;
mod progress;
mod students;
mod submission_list;
mod work;
