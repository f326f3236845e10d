//! What a column's name says about its content, in the main Western European languages.

use itertools::Itertools;

use crate::read::cell::vocabulary::is_listed;

/// How a quantity behaves when periods or transactions are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// It adds up, as sales do.
    Amount,
    /// It is averaged, as a price or a temperature is.
    Rate,
    /// Its latest value holds, as an account's balance does.
    Level,
}

const AVERAGE_WORDS: &str =
    "avg average mean median per rate ratio pct percent percentage % index unit mittel moyen";
const TOTAL_WORDS: &str = "amount amt total subtotal sum betrag summe gesamt montant importe monto importo totale bedrag totaal belopp beløp beløb";
const RATE_WORDS: &str = "price prices preis kurs prix precio preço prezzo prijs temperature temp temperatur score rating \
     margin discount age open high low close bid ask yield weight height humidity pressure speed lat latitude lon lng longitude \
     stars nps satisfaction conversion latency ms ph pulse bpm systolic diastolic glucose unemployment inflation vix";
const LEVEL_WORDS: &str = "balance saldo solde kontostand stock inventory bestand level reading cumulative ytd odometer \
     headcount employees subscribers members population reservoir";
const AMOUNT_WORDS: &str = "sales sale revenue revenues turnover takings income profit spend spent spending expense expenses \
     cost costs paid payment payments debit credit withdrawal withdrawals deposit deposits qty quantity units sold net gross \
     tax vat tip donation donations count orders visits visitors tickets umsatz menge anzahl erlös einnahmen ausgaben soll \
     haben ventes quantité quantite recettes ventas cantidad ingresos vendas quantidade valor vendite quantità omzet aantal money fare";
const TRANSACTION_WORDS: &str = "order invoice receipt transaction txn trans purchase sale payment bill ticket posting \
     bestellung bestelldatum bestellnummer auftrag rechnung rechnungsdatum rechnungsnummer beleg buchung buchungstag commande \
     facture pedido factura fatura ordine fattura bestelling factuur";
const SUBJECT_WORDS: &str = "patient subject subj participant customer cust client user student pupil person employee emp \
     member household respondent animal player account applicant kunde paciente cliente";
const ID_WORDS: &str = "id no nr num number nummer numero número code key uuid ref reference #";
const PLAN_WORDS: &str = "plan planned budget budgeted forecast goal quota projected projection target prognose soll \
     planung prévision prevision presupuesto previsto orçamento begroting";

/// The lower-case words of a name, split at other characters and where camel case starts a word.
#[derive(Clone, Debug)]
pub struct NameWords(Vec<String>);

impl NameWords {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        for (previous, letter) in [' '].into_iter().chain(name.chars()).tuple_windows() {
            match letter {
                '%' | '#' => spaced.extend([' ', letter, ' ']),
                _ if !letter.is_alphanumeric() => spaced.push(' '),
                _ if previous.is_lowercase() && letter.is_uppercase() => spaced.extend([' ', letter]),
                _ => spaced.push(letter),
            }
        }
        Self(spaced.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    /// Whether one of the words is in `vocabulary`, which is lower-case words between spaces.
    pub fn contains_any(&self, vocabulary: &str) -> bool {
        self.0.iter().any(|word| is_listed(vocabulary, word))
    }

    /// A long name, such as `total_of_special_requests`, describes a feature and is no amount.
    pub fn infer_measure(&self) -> Option<Measure> {
        let is_short = self.0.len() <= 3 || self.contains_any("amount sales revenue");
        let rules = [
            (AVERAGE_WORDS, true, Measure::Rate),
            (LEVEL_WORDS, !self.contains_any("new"), Measure::Level),
            (TOTAL_WORDS, is_short, Measure::Amount),
            (RATE_WORDS, true, Measure::Rate),
            (AMOUNT_WORDS, is_short, Measure::Amount),
        ];
        let is_order_value = self.contains_any("value") && self.contains_any(TRANSACTION_WORDS);
        let rule =
            rules.into_iter().find(|&(vocabulary, applies, _)| applies && self.contains_any(vocabulary));
        rule.map(|(.., measure)| measure)
            .or(is_order_value.then_some(Measure::Amount))
            .filter(|_| !self.is_identifier())
    }

    /// `Total cholesterol`, but not `Total`, `Total price` or `Total sales`.
    pub fn is_total_of_unknown(&self) -> bool {
        let is_known = [AMOUNT_WORDS, RATE_WORDS, TRANSACTION_WORDS, "amount value due"]
            .into_iter()
            .any(|vocabulary| self.contains_any(vocabulary));
        matches!(&self.0[..], [first, second] if first == "total" && second.len() > 3) && !is_known
    }

    /// `Tax` or `Discount amount`, which are only a part of what was paid.
    pub fn is_surcharge(&self) -> bool {
        const SURCHARGE_WORDS: &str = "discount discounts tax taxes vat fee fees tip shipping mwst tva iva";
        self.contains_any(SURCHARGE_WORDS)
            && self.0.iter().all(|word| is_listed(SURCHARGE_WORDS, word) || is_listed(TOTAL_WORDS, word))
    }

    /// `id`, `OrderID`, `CUSTID` or `Invoice No`, but not `LIPID` or `paid`.
    pub fn is_identifier(&self) -> bool {
        let is_entity = |word: &str| is_listed(TRANSACTION_WORDS, word) || is_listed(SUBJECT_WORDS, word);
        match &self.0[..] {
            [.., last] if last == "id" || last == "uuid" => true,
            [first, _] if first == "id" => true,
            [.., entity, last] => is_entity(entity) && is_listed(ID_WORDS, last),
            [word] => word.strip_suffix("id").is_some_and(|stem| is_entity(stem) || stem == "row"),
            [] => false,
        }
    }

    /// Whether the name is a word of `vocabulary`, alone or as an identifier: `Invoice`, `invoice_no`, `INVOICEID`.
    fn is_entity_name(&self, vocabulary: &str) -> bool {
        match &self.0[..] {
            [word] => {
                is_listed(vocabulary, word)
                    || word.strip_suffix("id").is_some_and(|stem| is_listed(vocabulary, stem))
            }
            _ => self.is_identifier() && self.contains_any(vocabulary),
        }
    }

    pub fn is_subject_name(&self) -> bool {
        self.is_entity_name(SUBJECT_WORDS) || (self.is_identifier() && self.contains_any("response"))
    }

    pub fn is_transaction_name(&self) -> bool {
        self.is_entity_name(TRANSACTION_WORDS)
    }

    pub fn mentions_transaction(&self) -> bool {
        self.contains_any(TRANSACTION_WORDS)
    }

    pub fn mentions_plan(&self) -> bool {
        self.contains_any(PLAN_WORDS)
    }

    pub fn mentions_actual(&self) -> bool {
        self.contains_any("actual actuals ist réel reel real realised realized werkelijk")
    }
}

/// Whether a cell of a flag says yes or no.
pub fn parse_flag(cell: &str) -> Option<bool> {
    let word = cell.trim();
    if is_listed("yes y true t on x ✓ ✔ ja j oui sí si sì sim wahr vrai", word) {
        Some(true)
    } else {
        is_listed("no n false f off - – nein non nee não nao falsch faux", word).then_some(false)
    }
}
