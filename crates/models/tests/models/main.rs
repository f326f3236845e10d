mod classifiers;
mod common;
mod references;
mod serialization;
