use super::*;

fn create_table() -> Table {
    read_file("x,unit price,home,day\n4,2.5,rent,2024-01-31\n0,1,owner,2024-03-01\n,3,,2024-03-03\n").table
}

#[test]
fn formulas_compute_each_row() {
    let cases = [
        ("=1 + 2 * x - 3 - 1", "5 -3 ~"),
        ("-2^2 + 2^3^2 + 2^-1", "508.5 508.5 508.5"),
        ("SQRT(x) * [unit price] / `unit price`", "2 0 ~"),
        ("if(x > 0, round(log(x), 2), -1)", "1.39 -1 ~"),
        ("if(home = 'rent', \"pays\", home)", "pays owner ~"),
        ("x > 1 or [unit price] = 3", "true false true"),
        ("not is_missing(x) and max(x, 1) <> 1", "true false false"),
        ("month(day) * 10 + weekday(day)", "13 35 37"),
        ("day - \"2024-01-30\"", "1 31 33"),
    ];
    for (formula, cells) in cases {
        let columns = vec![create_table().compute_column("y", formula).unwrap()];
        assert_eq!(format_table(&Table { columns }), format!("y: {cells}"), "{formula}");
    }
}

#[test]
fn a_filter_keeps_the_rows_that_are_known_to_pass() {
    let list_true_rows = |condition| {
        let results = create_table().evaluate_condition(condition).unwrap();
        (0..results.len()).filter(|&row| results[row] == Some(true)).collect::<Vec<_>>()
    };
    assert_eq!(list_true_rows("day >= '2024-03-01'"), [1, 2]);
    let filtered = create_table().take_rows(&list_true_rows("home != 'rent'"));
    assert_eq!(
        filtered.get_column("home").unwrap().as_text().unwrap(),
        (&["owner".to_owned()][..], &[0][..])
    );
    assert!(create_table().evaluate_condition("x + 1").unwrap_err().message.contains("true or false"));
}

#[test]
fn invalid_formulas_give_specific_errors() {
    let deep = "(".repeat(5000);
    let cases = [
        ("1 / x", "In row 2, the formula computes 1 / 0"),
        ("log(x)", "In row 2, the formula computes log(0)"),
        ("unit price", "Did you mean [unit price]?"),
        ("home = rent", "Put text in quotes"),
        ("home + 1", "applied to text and a number"),
        ("day > 2024-01-31", "Write a date in quotes"),
        ("(x + 1", "a closing bracket at the end"),
        ("x x", "an operator before \"x\""),
        ("1 < x < 5", "Join two comparisons"),
        ("lead(x)", "no function named \"lead\""),
        ("year(x)", "year(date) does not accept these arguments: a number"),
        (&deep, "too long"),
    ];
    for (formula, message) in cases {
        let error = create_table().compute_column("y", formula).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}
