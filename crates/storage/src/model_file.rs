//! A model file: one fitted model with its description and test scores.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use holdout_codec::{decode, encode, hash_bytes};
use holdout_protocol::FinalModel;
use holdout_spec::text::pluralize;
use holdout_spec::{Metric, Results, TargetInfo};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::envelope::{format_header, split_header};
use crate::link::{decode_link, encode_link};
use crate::{VERSION, VersionedFormat};

/// The limit on the decompressed size. A file is read only up to the same size.
const MAX_BYTES: usize = 250_000_000;
const DAMAGED_MESSAGE: &str =
    "This model file is damaged or incomplete. Copy it again, or save the model again.";

/// Stored as the line `holdout model 1`, the little-endian 64-bit hash of the rest, and zlib-compressed MessagePack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// The title of the study.
    pub title: String,
    /// The model's name in the study.
    pub name: String,
    /// Such as `Random forest`. A label, so that a file of an unknown kind can still be described.
    pub kind_label: String,
    pub params: Map<String, Value>,
    pub target: TargetInfo,
    /// The cut-off on the positive class's probability. `None` unless there are two classes.
    pub threshold: Option<f64>,
    /// Empty if the test set was hidden.
    pub test_scores: Vec<(Metric, f64)>,
    pub test_row_count: usize,
    /// Whether `model` was fitted on the test rows too. `test_scores` are always of a fit without them.
    pub from_all_rows: bool,
    pub model: FinalModel,
}

impl ModelFile {
    pub const EXTENSION: &str = ".holdout-model";

    /// Describes `model`, which is the final fit of `results.models[name]`. Fails if it exceeds the size limit.
    pub fn new(
        results: &Results,
        name: &str,
        from_all_rows: bool,
        model: FinalModel,
    ) -> Result<Self, String> {
        // The margin is for the description and the header.
        if model.pipeline.len() > MAX_BYTES / 100 * 99 {
            return Err(format_size_error());
        }
        let (model_results, evaluation) = (&results.models[name], &results.evaluation);
        let has_two_classes = results.target.classes.as_ref().is_some_and(|classes| classes.names.len() == 2);
        let scores =
            results.metrics.iter().filter_map(|metric| Some((*metric, *model_results.test.get(metric)?)));
        Ok(Self {
            title: results.title.clone(),
            name: name.into(),
            kind_label: model_results.model.descriptor().schema.label.into(),
            params: model_results.params.clone(),
            target: results.target.clone(),
            threshold: has_two_classes.then(|| model_results.resolve_threshold(evaluation.threshold)),
            test_scores: if evaluation.hides_test { Vec::new() } else { scores.collect() },
            test_row_count: if evaluation.hides_test { 0 } else { results.rows.test },
            from_all_rows,
            model,
        })
    }

    pub fn has_extension(file_name: &str) -> bool {
        file_name.to_lowercase().ends_with(Self::EXTENSION)
    }

    /// Says how many rows the model was fitted on, and whether the file discloses them.
    pub fn describe_training_rows(&self) -> String {
        let disclosure = match self.model.holds_training_rows {
            true => {
                "The file contains training rows, because the model needs them. Share it only with people who are allowed to see the data."
            }
            false => {
                "The file contains no training rows, but it does list the levels of categorical features."
            }
        };
        format!(
            "{} was fitted on {}. {disclosure}",
            self.name,
            pluralize(self.model.training_row_count, "row")
        )
    }

    /// Encodes the model for a URL fragment.
    pub fn to_link_text(&self) -> String {
        encode_link(self)
    }

    pub fn from_link_text(text: &str) -> Result<Self, String> {
        decode_link::<Self>(text)?.validate()
    }

    /// Rejects a positive class that is out of range.
    fn validate(self) -> Result<Self, String> {
        let is_valid = self.target.classes.as_ref().is_none_or(|classes| classes.event < classes.names.len());
        is_valid.then_some(self).ok_or_else(|| DAMAGED_MESSAGE.into())
    }
}

fn format_size_error() -> String {
    format!("This model is larger than the limit of {} MB for a model file.", MAX_BYTES / 1_000_000)
}

fn decompress_body(compressed: &[u8], max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    let mut decoder = ZlibDecoder::new(compressed).take(max_bytes as u64 + 1);
    decoder.read_to_end(&mut body).map_err(|_| DAMAGED_MESSAGE)?;
    if body.len() > max_bytes { Err(format_size_error()) } else { Ok(body) }
}

impl VersionedFormat for ModelFile {
    const KIND: &str = "model";

    fn to_bytes(&self) -> Vec<u8> {
        // The page compresses on its main thread, so speed matters more than the ratio.
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
        let compressed = encoder
            .write_all(&encode(self))
            .and_then(|()| encoder.finish())
            .expect("writing to a Vec succeeds");
        [format_header(Self::KIND).as_bytes(), &hash_bytes(&compressed).to_le_bytes(), &compressed].concat()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let (version, rest) = split_header::<Self>(bytes);
        match version.parse::<u32>() {
            Ok(VERSION) => {}
            Ok(version) if version > VERSION => {
                return Err(format!(
                    "This model file uses format version {version}, but this release of Holdout reads \
                     version {VERSION}. Open it with a newer release."
                ));
            }
            _ => return Err("This is not a Holdout model file, or it is damaged.".into()),
        }
        let (checksum, compressed) = rest.split_first_chunk().ok_or(DAMAGED_MESSAGE)?;
        if u64::from_le_bytes(*checksum) != hash_bytes(compressed) {
            return Err(DAMAGED_MESSAGE.into());
        }
        // The checksum matches, so a decoding error means a value that only a later release defines.
        let file: Self = decode(&decompress_body(compressed, MAX_BYTES)?)
            .map_err(|_| "This model file is damaged, or needs a newer release of Holdout.")?;
        file.validate()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Project;

    const HEADER: &[u8] = b"holdout model 1\n";

    fn load_results() -> Results {
        let project = Project::from_bytes(include_bytes!("../tests/samples/project-1.holdout")).unwrap();
        Results::clone(&project.runs[0].results)
    }

    fn create_file(results: &Results) -> ModelFile {
        let model = FinalModel {
            inputs: Vec::new(),
            is_series: true,
            training_row_count: 40,
            holds_training_rows: false,
            runtime: Default::default(),
            pipeline: (0..=255).collect(),
        };
        ModelFile::new(results, results.models.keys().next().unwrap(), false, model).unwrap()
    }

    #[test]
    fn file_and_link_round_trip() {
        let mut file = create_file(&load_results());
        file.params.insert("penalty".into(), json!(0.5));
        assert!(file.to_bytes().starts_with(HEADER) && !file.test_scores.is_empty());
        assert_eq!(ModelFile::from_bytes(&file.to_bytes()).as_ref(), Ok(&file));
        assert_eq!(ModelFile::from_link_text(&file.to_link_text()), Ok(file));
    }

    #[test]
    fn hidden_test_set_is_not_stored() {
        let mut results = load_results();
        results.evaluation.hides_test = true;
        let file = create_file(&results);
        assert_eq!((file.test_scores.len(), file.test_row_count), (0, 0));
    }

    #[test]
    fn every_flipped_byte_and_truncation_is_reported_as_damage() {
        let bytes = create_file(&load_results()).to_bytes();
        for index in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &bytes[..index]] {
                assert!(ModelFile::from_bytes(damaged).unwrap_err().contains("damaged"), "byte {index}");
            }
        }
    }

    #[test]
    fn newer_version_is_reported() {
        let message = ModelFile::from_bytes(b"holdout model 2\nunknown").unwrap_err();
        assert!(message.contains("format version 2") && message.contains("newer release"), "{message}");
    }

    #[test]
    fn decompression_stops_at_the_limit() {
        let bytes = create_file(&load_results()).to_bytes();
        assert_eq!(decompress_body(&bytes[HEADER.len() + 8..], 100), Err(format_size_error()));
    }
}
