//! A lesson's question, and a student's answer to it.
//!
//! Only this module knows what a response consists of. Alignment, merging and the tables use the methods of
//! [`Answer`], so a new kind of question adds its fields here.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::lesson::deserialize_paragraphs;
use crate::wording::is_same_wording;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    /// Unique in the lesson, and stable across edits. If it is empty, the question is identified by `ask`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(deserialize_with = "deserialize_paragraphs")]
    pub ask: String,
    /// The wording that the question had before it had an ID. Answers that were saved then hold only that wording.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub former_ask: String,
    #[serde(deserialize_with = "deserialize_paragraphs", skip_serializing_if = "String::is_empty")]
    pub answer: String,
    /// The values of controls, by their paths, in the run that the answer calls `tried`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub tried: Map<String, Value>,
}

impl Question {
    /// Returns the fields that students may see when the answers are withheld.
    pub fn without_answer(&self) -> Self {
        // The pattern is exhaustive, so that a new field cannot be published by omission.
        let Self { id, ask, former_ask, answer: _, tried: _ } = self;
        Self { id: id.clone(), ask: ask.clone(), former_ask: former_ask.clone(), ..Self::default() }
    }

    /// Whether `wording` equals `ask` or `former_ask`.
    pub(crate) fn has_wording(&self, wording: &str) -> bool {
        self.ask == wording || (!wording.is_empty() && self.former_ask == wording)
    }

    /// Whether `other` has the same question or the same model answer, and so reveals this question's answer.
    pub fn is_revealed_by(&self, other: &Self) -> bool {
        !self.answer.is_empty()
            && (self.answer == other.answer
                || is_same_wording(&self.ask, &other.ask)
                || other.has_wording(&self.ask))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// The question's ID.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub question: String,
    /// The question as the student answered it, if it has been reworded since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_wording: Option<String>,
    pub text: String,
}

impl Answer {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Returns the response as plain text, for a table or a report.
    pub fn format_response(&self) -> String {
        self.text.clone()
    }

    /// Returns the question in the wording that the student answered.
    pub fn get_answered_wording(&self) -> &str {
        self.earlier_wording.as_ref().unwrap_or(&self.question)
    }

    pub fn has_same_question(&self, other: &Self) -> bool {
        if self.id.is_empty() || other.id.is_empty() {
            self.question == other.question
        } else {
            self.id == other.id
        }
    }

    /// Whether replacing `other` with this answer would lose nothing that the student entered.
    pub(crate) fn includes_response(&self, other: &Self) -> bool {
        self.text.trim().starts_with(other.text.trim())
    }

    /// Returns this response as the answer to `question`.
    pub(crate) fn attach_to_question(&self, question: &Question) -> Self {
        let wording = self.get_answered_wording();
        let is_reworded = !self.is_blank() && !is_same_wording(wording, &question.ask);
        Self {
            id: if question.id.is_empty() { &self.id } else { &question.id }.clone(),
            question: question.ask.clone(),
            earlier_wording: is_reworded.then(|| wording.to_owned()),
            ..self.clone()
        }
    }
}
