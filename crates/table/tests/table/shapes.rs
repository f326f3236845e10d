use super::*;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "June", "July", "Aug", "Sept", "Oct", "Nov", "Dec"];

#[test]
fn dates_across_the_top() {
    let file = "Updated,2024-05-01\n\nTopic,Country,Code,2021,2022,2023,\nGDP,\"Korea, Rep.\",KOR,1,..,3,\nGDP,Peru,PER,4,x5,6,\n\nSource: a bank\n";
    let dates = "date: 2021-01-01 2022-01-01 2023-01-01";
    let transposed = read_file(file);
    assert_eq!(format_table(&transposed.table), format!("{dates} | Korea, Rep.: 1 ~ 3 | Peru: 4 ~ 6"));
    assert_eq!(transposed.parse_failures[0].cells[0].line, 5);
    assert_eq!(
        format_table(&read_with_options(file, json!({"series": ["Code"]})).table),
        format!("{dates} | KOR: 1 ~ 3 | PER: 4 ~ 6")
    );
    assert!(format_table(&read_with_options(file, json!({"shape": "plain"})).table).ends_with("2023: 3 6"));
    assert_eq!(
        read_and_format(",2020,,,2021\n,Q2,Q3,Q4,Q1\nGDP,1,2,3,4\n"),
        "date: 2020-04-01 2020-07-01 2020-10-01 2021-01-01 | GDP: 1 2 3 4"
    );
}

#[test]
fn amounts_that_look_like_years_are_no_header() {
    assert_eq!(
        read_and_format("shop,a,b,c\nx,1900,1950,2000\ny,5,6,7\n"),
        "shop: x y | a: 1900 5 | b: 1950 6 | c: 2000 7"
    );
}

#[test]
fn a_grid_of_years_and_months_either_way_round() {
    let values =
        |year: usize| (1..=12).map(|month| (year * 12 + month).to_string()).collect::<Vec<_>>().join(",");
    let years_down = format!(
        "Year,{},Avg\n2020,{},0\n2021,{},0\n2022,{},0\n",
        MONTHS.join(","),
        values(0),
        values(1),
        values(2)
    );
    let row =
        |(index, month): (usize, &&str)| format!("{month},{},{},{}\n", index + 1, index + 13, index + 25);
    let months_down =
        format!("Month,2020,2021,2022\n{}", MONTHS.iter().enumerate().map(row).collect::<String>());
    for file in [years_down, months_down] {
        let table = read_file(file).table;
        assert_eq!(table.columns[1].as_numbers().unwrap(), (1..=36).map(f64::from).collect::<Vec<_>>());
        assert_eq!(table.columns[0].format_cell(13).unwrap(), "2021-02-01");
    }
    assert_eq!(
        read_and_format("Year,Q1,Q2,Q3,Q4\n2020,1,2,3,\n"),
        "date: 2020-01-01 2020-04-01 2020-07-01 2020-10-01 | value: 1 2 3 ~"
    );
}

#[test]
fn stacked_frequencies() {
    let file = "period,x\n2023,9\n2023 Q4,8\n2023 NOV,1\n2023 DEC,2\n";
    assert_eq!(read_and_format(file), "period: 2023-11-01 2023-12-01 | x: 1 2");
    assert_eq!(
        format_table(&read_with_options(file, json!({"stacked": "quarterly"})).table),
        "period: 2023-10-01 | x: 8"
    );
}

#[test]
fn long_form_is_pivoted() {
    let file = "Country,Code,Year,Value,Status\nChad,TD,2001,1,\nChad,TD,2002,2,p\nChad,TD,2003,3,\nPeru,PE,2001,4,\nPeru,PE,2003,6,\n";
    assert_eq!(read_and_format(file), "Year: 2001-01-01 2002-01-01 2003-01-01 | Chad: 1 2 3 | Peru: 4 ~ 6");
    assert_eq!(read_with_options(file, json!({"shape": "plain"})).table.row_count(), 5);
}

#[test]
fn a_table_with_several_values_is_pivoted_only_on_request() {
    let file = "date,shop,sold,price\n2024-01,a,1,5\n2024-01,b,2,6\n2024-02,a,3,7\n2024-02,b,4,8\n2024-03,a,5,9\n2024-03,b,6,1\n";
    assert_eq!(read_file(file).table.row_count(), 6);
    let pivoted = format_table(&read_with_options(file, json!({"shape": "long"})).table);
    assert!(
        pivoted.ends_with("sold a: 1 3 5 | sold b: 2 4 6 | price a: 5 7 9 | price b: 6 8 1"),
        "{pivoted}"
    );
}

#[test]
fn parts_of_a_date_are_joined() {
    let table = "date: 2020-11-01 2020-12-01 2021-01-01 | x: 1 2 3";
    assert_eq!(read_and_format("year,month,x\n2020,11,1\n2020,12,2\n2021,1,3\n"), table);
    assert_eq!(read_and_format("Year,Month,x\n2020,Nov,1\n,Dec,2\n2021,Jan,3\n"), table);
    assert_eq!(read_and_format("Year,Period,x\n2020,M11,1\n2020,M12,2\n2020,M13,9\n2021,M01,3\n"), table);
    assert_eq!(
        read_and_format("day,time,x\n2024-01-31,01:00,1\n2024-01-31,02:00,2\n"),
        "day: 2024-01-31T01:00:00 2024-01-31T02:00:00 | x: 1 2"
    );
    // In a table of records they are features.
    assert_eq!(
        read_and_format("year,month,x\n2020,1,1\n2020,1,2\n"),
        "year: 2020 2020 | month: 1 1 | x: 1 2"
    );
}

#[test]
fn the_time_column_is_the_first_of_full_dates_that_varies() {
    let file = "released,quarter,end,x\n2025-01-15,2024Q1,2024-03-31,1\n2025-01-15,2024Q2,2024-06-30,2\n2025-01-15,2024Q3,2024-09-30,3\n";
    assert_eq!(read_file(file).time.as_deref(), Some("end"));
}

#[test]
fn a_constant_date_column_is_not_the_time_column() {
    let rows: String =
        (1..=3).map(|n| format!("05/03/24,AT,202{n},{n}\n05/03/24,BE,202{n},{n}.5\n")).collect();
    let table = "TIME_PERIOD: 2021-01-01 2022-01-01 2023-01-01 | AT: 1 2 3 | BE: 1.5 2.5 3.5";
    assert_eq!(read_and_format(format!("updated,geo,TIME_PERIOD,value\n{rows}")), table);
}

#[test]
fn two_years_on_top_are_names() {
    assert_eq!(read_and_format("place,2022,2023\nx,1,2\ny,3,4\n"), "place: x y | 2022: 1 3 | 2023: 2 4");
}

#[test]
fn years_and_months_need_no_names() {
    assert_eq!(
        read_and_format(";;x\n2023;November;1\n2023;Dezember;2\n"),
        "date: 2023-11-01 2023-12-01 | x: 1 2"
    );
}

#[test]
fn spreadsheet_serials_across_the_top_are_dates_if_they_mark_months() {
    // In a spreadsheet, 45292 is 1 January 2024.
    let months = read_file("item,45292,45323,45352\nrent,7,8,9\nfood,1,2,3\n").table;
    assert_eq!(months.columns[0].format_cell(2).as_deref(), Some("2024-03-01"));
    assert_eq!(months.get_column("food").unwrap().as_numbers(), Some(&[1.0, 2.0, 3.0][..]));
    assert_eq!(read_file("town,a,b,c\nYork,45293,45324,45353\nBath,1,2,3\n").table.row_count(), 2);
}

#[test]
fn a_year_and_twelve_unnamed_values_are_its_months() {
    let table = read_file(
        "1990 1 2 3 4 5 6 7 8 9 10 11 12.5\n1991 2 4 6 8 1 3 5 7 9 2 4 6\n1992 3 1 4 1 5 9 2 6 5 3 5 8\n",
    )
    .table;
    assert_eq!(table.columns[0].format_cell(12).as_deref(), Some("1991-01-01"));
    assert_eq!(table.columns[1].as_numbers().unwrap()[11..14], [12.5, 2.0, 4.0]);
}
