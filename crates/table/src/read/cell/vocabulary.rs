//! The words that tables use for missing values, totals and time, in the main Western European languages.

use crate::Frequency;

/// Whether `word` is in `list`, ignoring case. `list` holds lower-case words separated by spaces.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    word.len() <= 16
        && list.split(' ').any(|listed| word.chars().flat_map(char::to_lowercase).eq(listed.chars()))
}

/// Whether `cell` is a marker for a missing number or date.
pub(crate) fn is_missing(cell: &str) -> bool {
    let is_sign = |c| matches!(c, '.' | '-' | '–' | '—' | '−' | '…' | ':' | '?' | '*');
    if cell.len() > 8 || super::starts_with_digit(cell) {
        return false;
    }
    cell.chars().all(is_sign)
        // A colon may carry a flag that gives the reason.
        || cell.starts_with(": ")
        || is_listed("na n/a n.a. n.a (na) <na> #n/a #na nan nat nd n.d. \\n #nv", cell)
        || is_missing_word(cell)
}

/// Marks that are missing among numbers, but are ordinary words otherwise.
pub(crate) fn is_missing_word(cell: &str) -> bool {
    is_listed("null none nil missing", cell)
}

pub(crate) fn parse_boolean(cell: &str) -> Option<bool> {
    if is_listed("true wahr vrai verdadero", cell) {
        Some(true)
    } else {
        is_listed("false falsch faux falso", cell).then_some(false)
    }
}

pub(crate) fn parse_yes_no(cell: &str) -> Option<bool> {
    if is_listed("yes y", cell) { Some(true) } else { is_listed("no n", cell).then_some(false) }
}

pub(crate) fn is_total(cell: &str) -> bool {
    const TOTALS: &str =
        "total totals subtotal sum average avg mean summe gesamt insgesamt totale totaal somme suma";
    let words = split_words(cell);
    match words.as_slice() {
        [word] => is_listed(TOTALS, word),
        [first, second] => {
            first == "total" || (is_listed("grand overall sub", first) && is_listed(TOTALS, second))
        }
        _ => false,
    }
}

const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mär mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];

/// The month, from 1, that this word names or abbreviates.
pub(crate) fn parse_month(word: &str) -> Option<i64> {
    let word = word.trim_end_matches('.');
    if !(3..=11).contains(&word.len()) {
        return None;
    }
    let abbreviates = |name: &str| {
        let mut letters = name.chars();
        word.chars().flat_map(char::to_lowercase).all(|letter| letters.next() == Some(letter))
    };
    let first = word.as_bytes()[0].to_ascii_lowercase();
    let names = |names: &&str| names.split(' ').any(|name| name.as_bytes()[0] == first && abbreviates(name));
    MONTHS.iter().position(names).map(|index| index as i64 + 1)
}

const WEEKDAYS: [&str; 7] = [
    "monday montag lundi lunes lunedì lunedi segunda maandag",
    "tuesday dienstag mardi martes martedì martedi terça terca dinsdag",
    "wednesday mittwoch mercredi miércoles miercoles mercoledì mercoledi quarta woensdag weds",
    "thursday donnerstag jeudi jueves giovedì giovedi quinta donderdag",
    "friday freitag vendredi viernes venerdì venerdi sexta vrijdag",
    "saturday samstag sonnabend samedi sábado sabado sabato zaterdag",
    "sunday sonntag dimanche domingo domenica zondag",
];

/// Whether `word` is the name of a weekday, or its first two or more letters.
pub(crate) fn is_weekday(word: &str) -> bool {
    (2..=12).contains(&word.len()) && {
        let word = word.to_lowercase();
        let mut names = WEEKDAYS.iter().flat_map(|names| names.split(' '));
        word.chars().nth(1).is_some() && names.any(|name| name.starts_with(&word))
    }
}

/// The period that a letter before a number stands for, as in Q1 or M01.
pub(crate) fn parse_period_prefix(word: &str) -> Option<Frequency> {
    let letters = [
        ("q qtr quarter quartal t trim", Frequency::Quarterly),
        ("m", Frequency::Monthly),
        ("w wk week kw", Frequency::Weekly),
    ];
    letters.iter().find(|(list, _)| is_listed(list, word)).map(|&(_, frequency)| frequency)
}

/// A part of a year: "Jan", "M01", "Q1", "Qtr 1", "1Q".
pub(crate) fn parse_part_of_year(cell: &str) -> Option<(Frequency, i64)> {
    if let Some(month) = parse_month(cell) {
        return Some((Frequency::Monthly, month));
    }
    let frequency = parse_period_prefix(cell.trim_matches(|c: char| !c.is_alphabetic()))?;
    Some((frequency, cell.trim_matches(|c: char| c.is_alphabetic() || c == ' ').parse().ok()?))
}

const DATE_PART_NAMES: [(&str, Frequency); 6] = [
    (
        "year years yr yyyy fy geschäftsjahr boekjaar exercice ejercicio jahr année annee año ano anno jaar",
        Frequency::Yearly,
    ),
    ("quarter qtr quartal trimestre kwartaal", Frequency::Quarterly),
    ("month mon mo mm monat mois mes mês mese maand", Frequency::Monthly),
    ("week wk woche kw kalenderwoche semaine semana settimana", Frequency::Weekly),
    ("day dd tag jour día dia giorno dag", Frequency::Daily),
    ("hour hr stunde heure hora", Frequency::Hourly),
];
const DATE_NAMES: &str =
    "date dates datum fecha data datetime timestamp ds dt period periode période periodo período zeitraum";
const TIME_NAMES: &str = "time zeit uhrzeit";

/// Returns the date component that a column called `name` holds.
pub(crate) fn parse_date_part_name(name: &str) -> Option<Frequency> {
    let name = match name.split_once([' ', '_']) {
        Some((qualifier, rest)) if is_listed("fiscal financial", qualifier) => rest,
        _ => name,
    };
    DATE_PART_NAMES.iter().find(|(list, _)| is_listed(list, name)).map(|&(_, frequency)| frequency)
}

/// Whether `name` is the name of a time column, such as "Date", "TIME_PERIOD" or "Reference period".
pub fn is_time_name(name: &str) -> bool {
    let is_time = |word: &String| {
        is_listed(DATE_NAMES, word) || is_listed(TIME_NAMES, word) || parse_date_part_name(word).is_some()
    };
    const QUALIFIERS: &str = "observation obs reference ref trade fiscal financial calendar ending ended end utc \
        beginning starting commencing of";
    let is_qualifier = |word: &String| is_listed(QUALIFIERS, word);
    let words = split_words(name);
    words.iter().any(is_time) && words.iter().all(|word| is_time(word) || is_qualifier(word))
}

/// Whether `name` contains a word for a date, as "arrival_date" and "sasdate" do.
pub(crate) fn has_date_word(name: &str) -> bool {
    let is_ordinary = |word: &str| is_listed("update candidate mandate validate", word);
    split_words(name).iter().any(|word| {
        is_listed("datum fecha timestamp yyyymm yyyymmdd", word)
            || (word.ends_with("date") && !is_ordinary(word))
            || word.starts_with("date")
    })
}

pub(super) fn split_words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
