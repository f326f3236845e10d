//! Finds tensors in safetensors files, without copying their values.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use safetensors::{Dtype, SafeTensors};

pub struct Checkpoint(HashMap<String, StoredTensor>);

/// A vector, or a row-major matrix.
#[derive(Clone)]
pub struct StoredTensor {
    file: Arc<Vec<u8>>,
    byte_range: Range<usize>,
    is_int8: bool,
    pub shape: Vec<usize>,
}

impl Checkpoint {
    pub fn new(files: Vec<Vec<u8>>) -> Result<Self, String> {
        let mut tensors = HashMap::new();
        for file in files.into_iter().map(Arc::new) {
            let (header_size, metadata) = SafeTensors::read_metadata(&file)
                .map_err(|error| format!("the weights are not a safetensors file: {error}"))?;
            let data_offset = size_of::<u64>() + header_size;
            for (name, info) in metadata.tensors() {
                if !matches!(info.dtype, Dtype::I8 | Dtype::F32) {
                    return Err(format!("tensor {name} has type {}; expected F32 or I8", info.dtype));
                }
                let tensor = StoredTensor {
                    file: file.clone(),
                    byte_range: data_offset + info.data_offsets.0..data_offset + info.data_offsets.1,
                    is_int8: info.dtype == Dtype::I8,
                    shape: info.shape.clone(),
                };
                tensors.insert(name, tensor);
            }
        }
        Ok(Self(tensors))
    }

    pub fn find_tensor(&self, name: &str) -> Option<&StoredTensor> {
        self.0.get(name)
    }

    pub fn get_tensor(&self, name: &str) -> Result<&StoredTensor, String> {
        self.find_tensor(name).ok_or_else(|| format!("the weights have no tensor {name}"))
    }
}

impl StoredTensor {
    /// Fills `output` with the values from the flat index `start`. Integers are not scaled.
    #[inline(always)]
    pub fn decode_into(&self, start: usize, output: &mut [f32]) {
        let bytes = &self.file[self.byte_range.clone()];
        if self.is_int8 {
            for (value, &byte) in output.iter_mut().zip(&bytes[start..]) {
                *value = f32::from(byte.cast_signed());
            }
        } else {
            for (value, &chunk) in output.iter_mut().zip(&bytes.as_chunks().0[start..]) {
                *value = f32::from_le_bytes(chunk);
            }
        }
    }

    pub fn to_values(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.shape.iter().product()];
        self.decode_into(0, &mut values);
        values
    }
}
