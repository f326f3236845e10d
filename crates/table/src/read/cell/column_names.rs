//! What the name of a column suggests about its cells, in the main Western European languages.

use super::vocabulary::{is_listed, is_time_name, parse_date_part_name, split_words};
use crate::Frequency;

/// Whether a word of `name` is in `list`, whose words are in lower case and separated by spaces.
fn contains_word(name: &str, list: &str) -> bool {
    split_words(name).iter().any(|word| is_listed(list, word))
}

/// Whether `name` contains one of `stems`, also inside a compound word.
fn contains_stem(name: &str, stems: &str) -> bool {
    let name = name.to_lowercase();
    stems.split(' ').any(|stem| name.contains(stem))
}

pub(crate) fn suggests_money(name: &str) -> bool {
    contains_stem(
        name,
        "amount balance price payment revenue sales profit refund betrag saldo umsatz preis montant importo prezzo precio preço bedrag prijs",
    ) || contains_word(name, "amt cost fee total net paid spend cash solde prix importe monto valor")
}

/// "Dr/Cr", "Debit/Credit", "D/C", "Soll/Haben" or "Transaction type", but not "Card type".
pub(crate) fn suggests_ledger_side(name: &str) -> bool {
    contains_word(name, "dc cd sh drcr bij side direction")
        || (contains_word(name, "type") && !contains_word(name, "card payment pay tender account"))
        || (contains_word(name, "d dr debit s soll") && contains_word(name, "c cr credit h haben"))
}

/// An identifier, a coordinate or other metadata that is written as a number.
pub(crate) fn suggests_identifier(name: &str) -> bool {
    contains_word(
        name,
        "id code no nr key line rank zip fips iso sku coordinate decimals mult base lat lon long latitude longitude",
    ) || name.ends_with("ID")
        || name.ends_with("Code")
}

/// The free text of a transaction, as opposed to the name of a series.
pub(crate) fn suggests_transaction_text(name: &str) -> bool {
    contains_word(
        name,
        "description details memo narrative payee merchant buchungstext verwendungszweck libellé concepto omschrijving",
    )
}

/// A sum or an average over the periods beside it.
pub(crate) fn suggests_aggregate(name: &str) -> bool {
    contains_stem(name, "total annual average half summe gesamt schnitt mittel moyenne totaal")
        || contains_word(name, "sum avg mean ann year ytd fy jahr somme suma media q1 q2 q3 q4 h1 h2")
}

pub(crate) fn suggests_duration(name: &str) -> bool {
    contains_stem(
        name,
        "duration dauer durée duree duración duracion durata duração duur elapsed runtime uptime downtime overtime laufzeit wartezeit arbeitszeit",
    ) || contains_word(
        name,
        "length avg average mean median total pace lap spent taken wait waiting handle handling talk hold response watch moving delay aht sleep worked",
    ) || name.to_lowercase().starts_with("time on ")
        || name.to_lowercase().starts_with("time to ")
}

pub(crate) fn suggests_time_of_day(name: &str) -> bool {
    contains_word(
        name,
        "start end begin from until at arrival departure open opening close closing clock sunrise sunset uhrzeit beginn ende heure hora ora",
    )
}

pub(crate) fn suggests_hours(name: &str) -> bool {
    contains_word(
        name,
        "hours hrs hh h sleep worked shift flight overtime stunden arbeitszeit heures horas ore uren",
    )
}

pub(crate) fn suggests_minutes(name: &str) -> bool {
    contains_word(name, "minutes mins min minuten minutos minuti")
}

pub(crate) fn suggests_fiscal_year(name: &str) -> bool {
    contains_word(name, "fy fiscal financial")
}

pub(crate) fn suggests_weeks(name: &str) -> bool {
    contains_stem(name, "week woche semaine semana settimana yyyyww") || contains_word(name, "wk kw")
}

/// A calendar period of a day or more: "Month", "Week ending", "Period start", "W/C".
pub(crate) fn suggests_period(name: &str) -> bool {
    let is_period = |word: &String| {
        parse_date_part_name(word).is_some_and(|part| part != Frequency::Hourly)
            || is_listed("period periode période periodo período zeitraum", word)
    };
    let is_qualifier = |word: &String| {
        is_time_name(word)
            || is_listed(
                "start starting beginning commencing end ending ended of reporting report fiscal financial calendar du de",
                word,
            )
    };
    let words = split_words(name);
    is_listed("w/c w/e monatsende wochenbeginn", name)
        || (words.iter().any(is_period) && words.iter().all(is_qualifier))
}
