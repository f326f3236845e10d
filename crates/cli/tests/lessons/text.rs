use holdout_report::lesson::{TemplateValues, expand_placeholders, list_placeholders};
use holdout_report::markdown::{render_html, render_html_with};
use holdout_storage::{StoredRun, VersionedFormat};

#[test]
fn formulas_are_typeset_and_a_broken_one_says_why() {
    assert_eq!(
        render_html("*A* $x^2$"),
        "<p><em>A</em> <math><msup><mi>x</mi><mn>2</mn></msup></math></p>\n"
    );
    assert!(render_html("$$\\frac{a}{b}$$").contains("<math display=\"block\"><mfrac>"));
    assert!(
        render_html("$\\nosuch{x}$").contains("nosuch")
            && render_html("$\\nosuch{x}$").contains("class=\"problem\"")
    );
    assert!(render_html(&format!("${}x{}$", "{".repeat(30), "}".repeat(30))).contains("The limit is"));
    assert_eq!(render_html("It costs $5, or $6."), "<p>It costs $5, or $6.</p>\n");
}

#[test]
fn raw_html_stays_text_and_nothing_is_fetched() {
    let texts = [
        "<img src=x>",
        "a <img src=x> b",
        "![a](https://example.org/a.png)",
        "[a](javascript:void(0))",
        "[a](https://example.org/\"><img>)",
        "```\"><img>\nx\n```",
        "$\\text{<img src=x>}$",
        "$\\operatorname{<img>}$",
        "$\\operatorname*{<img>} \\mathop{<img>} \\mathrm{<img>}$",
        "$\\eqref{\"><img>}$",
        "$$\\begin{align}x \\tag{<img>} \\label{\"><img>}\\end{align}$$",
        "$\\nosuch <img>$",
    ];
    for text in texts {
        assert!(
            ["<img", "href=\"javascript"].iter().all(|markup| !render_html(text).contains(markup)),
            "{}",
            render_html(text)
        );
    }
    assert_eq!(render_html("<b>bold</b>"), "<p>&lt;b&gt;bold&lt;/b&gt;</p>\n");
    assert_eq!(render_html_with("x", |_| "<img>".into()), "<p>&lt;img&gt;</p>\n");
}

#[test]
fn figures_are_filled_in_from_the_results_and_formulas_are_left_alone() {
    let run = StoredRun::from_bytes(include_bytes!("../../../storage/tests/samples/run-1.bin")).unwrap();
    let mut results = std::sync::Arc::unwrap_or_clone(run.results);
    let mut model = results.models["OLS"].clone();
    model.test.insert(holdout_spec::Metric::Rmse, 0.123456);
    results.models.insert("Ridge 0.5".into(), model);
    let figures = TemplateValues::new(&results);
    let text = "{{rows.test}}, {{ models.Ridge 0.5.test.rmse }}, {{models.Ridge 0.5.test.rmse as percent}}, {{no.such}} {{";
    assert_eq!(
        expand_placeholders(text, |placeholder| figures.format_placeholder(None, placeholder)),
        "8, 0.123, 12.3%, {{no.such}} {{"
    );
    assert_eq!(list_placeholders("{{a_b_c}} $x^{{2}}$ `{{code}}`"), ["a_b_c"]);
}
