use super::harness::{Tab, create_csv};

#[test]
fn equal_bytes_are_stored_once() {
    let blobs = Tab::open("#/").stores.blobs;
    let (first, second) =
        (blobs.create_file("a.csv", create_csv(0)), blobs.create_file("b.csv", create_csv(0)));
    assert!(std::ptr::eq(first.bytes(), second.bytes()));
    assert!(blobs.lookup("a.csv").is_none());
}

#[test]
fn register_unique_renames_only_a_file_whose_name_is_taken() {
    let blobs = Tab::open("#/").stores.blobs;
    let register = |name, seed| blobs.register_unique(blobs.create_file(name, create_csv(seed))).source;
    assert_eq!([register("a.csv", 0), register("a.csv", 0)], ["a.csv", "a.csv"]);
    assert!(register("a.csv", 1).ends_with("-a.csv"));
    assert!(register("example:penguins", 1).ends_with("-example:penguins"));
    assert_eq!(blobs.lookup("a.csv").unwrap().bytes(), create_csv(0));
}
