//! Ledger marks, durations, bounds, lists of codes and sentinel values.

use super::*;

#[test]
fn debits_are_negative() {
    for cells in [
        ["1,200.50 CR", "3.25 DR"],
        ["1200.50Cr.", "3.25Dr."],
        ["CR 1200.50", "DR 3.25"],
        ["1200.50 C", "3.25 D"],
        ["1.200,50 H", "3,25 S"],
        ["H 1200,50", "S 3,25"],
        ["1200.50", "3.25 D"],
        ["1200.50 cr", "3.25"],
        ["£1,200.50", "£3.25 (Dr)"],
    ] {
        assert_eq!(format_column(&cells), "1200.5 -3.25", "{cells:?}");
    }
    assert_eq!(format_named_column("Saldo", &["12 H", "3 S"]), "12 -3");
    assert!(
        format_table(&read_with_alternative(
            create_column_file(&["5 CR", "3 DR"]),
            "marked DR in x are debits"
        ))
        .ends_with("-5 3")
    );
}

#[test]
fn other_letters_are_not_ledger_marks() {
    for cells in [
        &["20.15 C", "21.30 C"][..],
        &["12C", "14D"],
        &["C85", "D33"],
        &["1.25 d", "2.50"],
        &["1.25 D", "2.50 E", "3.75"],
    ] {
        assert_no_assumptions(create_column_file(cells));
    }
    assert_eq!(format_column(&["20 C", "21 C"]), "20 21");
}

#[test]
fn a_dash_stands_for_no_cents() {
    assert_eq!(format_column(&["866,-", "1.250,--", "3,– €", "-7,-", "2,50"]), "866 1250 3 -7 2.5");
    assert_eq!(format_column(&["866.-", "1'250.--", "3.–", "4-"]), "866 1250 3 -4");
    assert_eq!(format_column(&["Fr. 866.-", "Fr. 3.50"]), "866 3.5");
}

#[test]
fn durations_are_numbers() {
    assert_eq!(format_column(&["0:04:46", "0:03:00", "1:00:01"]), "286 180 3601");
    assert_eq!(format_column(&["26:00:00", "8:00:00"]), "93600 28800");
    assert_eq!(format_column(&["1h 20m", "45m", "2 hours 3 s"]), "4800 2700 7203");
    assert_eq!(format_named_column("Pace", &["4:46", "5:10"]), "286 310");
    assert_eq!(format_named_column("Hours worked", &["7:30", "8:15"]), "7.5 8.25");
    let calls = "id,Dauer\na,0:01:30\nb,0:03:00\n";
    assert!(
        format_table(&read_with_options(calls, json!({"durations": "minutes"})).table).ends_with("1.5 3")
    );
    assert!(format_table(&read_with_alternative(calls, "read in seconds")).ends_with("0:01:30 0:03:00"));
}

#[test]
fn times_of_day_and_units_are_not_durations() {
    assert_eq!(
        format_named_column("Time", &["09:30:00", "17:05:10", "08:00:00"]),
        "09:30:00 17:05:10 08:00:00"
    );
    assert_eq!(format_named_column("Time", &["00:00:01", "00:00:02"]), "00:00:01 00:00:02");
    assert_eq!(format_named_column("Start time", &["02:00", "01:00", "03:00"]), "02:00 01:00 03:00");
    assert_eq!(format_named_column("Length", &["100 m", "200 m"]), "100 200");
}

#[test]
fn censored_values_are_their_bounds() {
    assert_eq!(
        format_column(&["2", "3+", "<1", "> 100", "≥5", "10 or more", "Less than 0.5"]),
        "2 3 1 100 5 10 0.5"
    );
    assert!(
        format_table(&read_with_alternative(create_column_file(&["<1", "<1", "4"]), "plain numbers"))
            .ends_with("~ ~ 4")
    );
}

#[test]
fn classes_with_open_ends_stay_categories() {
    assert_eq!(format_column(&["18-24", "25-64", "65+", "<18"]), "18-24 25-64 65+ <18");
    assert_eq!(format_column(&["<=50K", ">50K"]), "<=50K >50K");
    assert_eq!(format_column(&["1", "2", "3-5", "6+", "1"]), "1 2 3-5 6+ 1");
}

#[test]
fn lists_of_codes_are_text() {
    for cells in
        [&["1,2", "1", "2", "3", "1,3"][..], &["1,2,4", "1,3", "2", "1,2", "3"], &["1;3", "1", "2", "2", "4"]]
    {
        assert_eq!(format_column(cells), cells.join(" "));
    }
    let table = read_with_alternative(create_column_file(&["1,2", "1", "2", "3", "1,3"]), "lists of codes");
    assert!(format_table(&table).ends_with("1.2 1 2 3 1.3"));
}

#[test]
fn decimal_commas_are_not_lists() {
    assert_eq!(format_column(&["1,5", "2,5", "1", "2", "5"]), "1.5 2.5 1 2 5");
    assert_eq!(format_column(&["1,3", "1,7", "2", "2,3", "1"]), "1.3 1.7 2 2.3 1");
    assert_eq!(format_column(&["1,2", "3,1", "1", "2", "3"]), "1.2 3.1 1 2 3");
}

#[test]
fn fractions_among_percentages_share_their_scale() {
    assert_eq!(format_column(&["31%", "0.07", "0.3", "28%"]), "31 7 30 28");
    assert_eq!(format_column(&["0.5%", "0.7", "0.3", "1.2%"]), "0.5 0.7 0.3 1.2");
}

#[test]
fn sentinel_values_are_missing() {
    for code in ["-999", "-9999", "-99", "-999.9", "-99.99", "9999", "99999", "999.9"] {
        assert_eq!(format_column(&["18.5", "-4", "21", code, "30", "12"]), "18.5 -4 21 ~ 30 12", "{code}");
    }
    let cells = ["1200", "800", "-999", "2500", "90", "4000"];
    let table = read_with_alternative(create_column_file(&cells), "-999 in x means a missing value (1 cell)");
    assert!(format_table(&table).ends_with(&cells.join(" ")));
}

#[test]
fn real_nines_are_kept() {
    for (name, cells) in [
        ("Amount", ["20", "35", "-99", "150", "12", "60"]),
        ("Price", ["20", "35", "999", "15", "12", "60"]),
        ("Visitors", ["820", "935", "999", "715", "912", "860"]),
        ("Change", ["-80", "35", "-99", "70", "12", "-60"]),
        ("Store ID", ["1", "2", "999", "3", "4", "5"]),
    ] {
        assert_eq!(format_named_column(name, &cells), cells.join(" "));
    }
}

#[test]
fn marks_in_a_column_of_their_own_sign_the_amounts() {
    let statement = "Betrag;S/H\n12,50;S\n40,00;H\n";
    assert_eq!(read_and_format(statement), "Betrag: -12.5 40 | S/H: S H");
    assert!(format_table(&read_with_alternative(statement, "marks a debit")).starts_with("Betrag: 12.5 40"));
    assert_eq!(format_last_column("Type,Amount\nDR,5\nCR,7\n"), "-5 7");
    assert_no_assumptions("Amount,Card\n5,Debit\n7,Credit\n");
}
