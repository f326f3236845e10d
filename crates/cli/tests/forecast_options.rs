//! The options of `holdout forecast` for quantiles, holidays, events and scenarios.

use std::process::Command;

use serde_json::{Value, json};

fn run_forecast(options: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdout"));
    let output =
        command.args(["forecast", "example:air-passengers"]).args(options.split(' ')).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(stdout) } else { Err(stderr) }
}

#[test]
fn levels_appear_in_every_output_format() {
    let csv = run_forecast("--levels 50,95,0.9 --csv").unwrap();
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0].join(","), "date,forecast,lower80,upper80,lower95,upper95,lower50,upper50,q0.9");
    assert_eq!(rows[1][3], rows[1][8]);

    let results: Value = serde_json::from_str(&run_forecast("--levels 50 --json").unwrap()).unwrap();
    let bounds =
        ["lower80", "lower50", "upper50", "upper80"].map(|key| results["forecast"][0][key].as_f64().unwrap());
    assert!(bounds.is_sorted_by(|lower, upper| lower < upper));

    let text = run_forecast("--levels 50,0.9").unwrap();
    assert!(
        ["50% interval", "0.9 quantile", "pinball loss"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn holidays_events_and_future_values_are_written_into_the_experiment() {
    let options = "--country scotland --event Fair=1958-05-01..1958-05-03 --event Fair=1961-05-01 --future Fair=3 --experiment";
    let experiment: Value = serde_json::from_str(&run_forecast(options).unwrap()).unwrap();
    assert_eq!(
        experiment["features"].as_array().unwrap()[1..],
        [
            json!({"kind": "holiday", "country": "GB-SCT"}),
            json!({"kind": "event", "name": "Fair", "dates": ["1958-05-01..1958-05-03", "1961-05-01"]}),
            json!({"kind": "future", "column": "Fair", "value": 3.0, "dates": []}),
        ]
    );
}

#[test]
fn an_invalid_option_names_the_cause() {
    let cases = [
        ("--levels 100", "from 1 to 99.99"),
        ("--country XY", "There is no country \"XY\""),
        ("--event Sale", "NAME=DATES"),
        ("--future Price=9", "There is no column or event \"Price\""),
    ];
    for (options, expected) in cases {
        let message = run_forecast(options).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
