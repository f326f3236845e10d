use itertools::Itertools;

use super::{DefaultPolicy, EXPERIMENT, Field, FieldType, Limits, NameSource};

/// Renders the schema as a Markdown page.
pub fn render_reference() -> String {
    let mut page =
        "# Experiment reference\n\nThis page lists every key of an experiment, and is generated from the \
         schema. [Experiments](experiments.md) explains how the parts work together.\n"
            .to_owned();
    write_section(&mut page, "The top level", "", EXPERIMENT, &mut Vec::new());
    page
}

fn write_section(page: &mut String, title: &str, help: &str, fields: &[Field], seen: &mut Vec<&str>) {
    *page += &format!("\n## {title}\n\n");
    if !help.is_empty() {
        *page += &format!("{help}\n\n");
    }
    *page += "| key | type | default | meaning |\n| --- | --- | --- | --- |\n";
    for field in fields {
        let absent = match field.default_policy {
            DefaultPolicy::Required => "needed".to_owned(),
            DefaultPolicy::Default(json) => format!("`{json}`"),
            DefaultPolicy::Optional(meaning) => meaning.to_owned(),
        };
        let tunable =
            field.tuning.map(|range| format!("; default tuning range `{range}`")).unwrap_or_default();
        let condition = field
            .only_when
            .map(|(key, value)| format!(" Only when `{key}` is `{value}`."))
            .unwrap_or_default();
        let meaning =
            format!("{}. {}{condition}", field.label, field.help).replace('*', "\\*").replace('|', "\\|");
        *page += &format!(
            "| `{}` | {}{tunable} | {absent} | {} |\n",
            field.key,
            describe_type(field.kind),
            meaning.trim()
        );
    }
    for field in fields {
        match field.kind {
            FieldType::Section(fields) => {
                write_section(page, &format!("`{}`", field.key), field.help, fields, seen)
            }
            FieldType::OneOf(union_schema) | FieldType::ListOf(union_schema)
                if !seen.contains(&union_schema.noun) =>
            {
                seen.push(union_schema.noun);
                for variant in union_schema.variants {
                    let title = format!("`{}`: `{}`", field.key, variant.name);
                    write_section(
                        page,
                        &title,
                        &format!("{}. {}", variant.label, variant.help),
                        variant.fields,
                        seen,
                    );
                }
            }
            _ => {}
        }
    }
}

fn describe_type(kind: FieldType) -> String {
    let numbers = |Limits { min, max, is_integer }, plural: &str| {
        let end = |end: f64| {
            if end != 0.0 && !(1e-3..1e6).contains(&end.abs()) && end.abs().log10().fract() == 0.0 {
                format!("{end:e}")
            } else {
                end.to_string()
            }
        };
        format!("{}number{plural} from {} to {}", if is_integer { "whole " } else { "" }, end(min), end(max))
    };
    let names =
        |choices: &[super::Choice]| choices.iter().map(|choice| format!("`{}`", choice.name)).join(", ");
    match kind {
        FieldType::Text => "text".into(),
        FieldType::Flag => "`true` or `false`".into(),
        FieldType::Date => "an ISO date".into(),
        FieldType::Number(limits) => format!("a {}", numbers(limits, "")),
        FieldType::Numbers(limits) => format!("a list of {}", numbers(limits, "s")),
        FieldType::Layers(limits) => format!("a {}, or one for each layer", numbers(limits, "")),
        FieldType::Size => "a count, or a proportion below 1".into(),
        FieldType::Candidate => {
            "an object with a value for each tuned parameter, or a candidate's number".into()
        }
        FieldType::Choice(choices) => format!("one of {}", names(choices)),
        FieldType::Choices(choices) => format!("a list of {}", names(choices)),
        FieldType::Name(NameSource::Countries) => "a code, such as `US` or `GB-SCT`".into(),
        FieldType::Names(NameSource::DateRanges) => "a list of ISO dates and ranges".into(),
        FieldType::Name(_) => "a name".into(),
        FieldType::Names(_) => "a list of names".into(),
        FieldType::Selection(_) => "`\"all\"`, or a list of names and patterns".into(),
        FieldType::ByColumn(kind) => format!("by column name, {}", describe_type(*kind)),
        FieldType::Section(_) => "an object".into(),
        FieldType::OneOf(union_schema) => format!("a {}, named by `{}`", union_schema.noun, union_schema.tag),
        FieldType::ListOf(union_schema) => {
            format!("a list of {}s, each named by `{}`", union_schema.noun, union_schema.tag)
        }
    }
}
