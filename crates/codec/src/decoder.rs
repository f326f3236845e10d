//! Decodes rmp-serde's output, accepting each value only in the form that its type requests. rmp-serde's decoder
//! accepts any form for any type, and that code was a tenth of the page's download.

use rmp::Marker;
use rmp::decode::{
    read_array_len, read_bin_len, read_bool, read_f32, read_f64, read_int, read_map_len, read_nil,
    read_str_len,
};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error as _, Visitor};
// With JSON's error type, the two formats share the code of tagged enums.
use serde_json::{Error, Result};

const MAX_DEPTH: usize = 200;

/// The bytes are truncated, nested too deeply, or not of the requested type.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DecodeError(Error);

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, DecodeError> {
    T::deserialize(&mut Decoder { rest: bytes, depth: 0 }).map_err(DecodeError)
}

struct Decoder<'de> {
    rest: &'de [u8],
    depth: usize,
}

/// The remaining items of a sequence or entries of a map.
struct Items<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    remaining: u32,
}

#[cold]
fn create_format_error() -> Error {
    Error::custom("the bytes are not of the expected form")
}

impl<'de> Decoder<'de> {
    fn peek_marker(&self) -> Marker {
        self.rest.first().map_or(Marker::Reserved, |&byte| byte.into())
    }

    fn read<T, E>(&mut self, read: fn(&mut &'de [u8]) -> std::result::Result<T, E>) -> Result<T> {
        read(&mut self.rest).map_err(|_| create_format_error())
    }

    fn take_bytes(&mut self, length: u32) -> Result<&'de [u8]> {
        self.rest.split_off(..length as usize).ok_or_else(create_format_error)
    }

    #[inline(never)]
    fn read_str(&mut self) -> Result<&'de str> {
        let length = self.read(read_str_len)?;
        str::from_utf8(self.take_bytes(length)?).map_err(|_| create_format_error())
    }

    #[inline(never)]
    fn enter_collection(&mut self, is_map: bool) -> Result<Items<'_, 'de>> {
        let remaining = if is_map { self.read(read_map_len) } else { self.read(read_array_len) }?;
        self.depth += 1;
        (self.depth <= MAX_DEPTH)
            .then_some(Items { decoder: self, remaining })
            .ok_or_else(create_format_error)
    }
}

impl Drop for Items<'_, '_> {
    fn drop(&mut self) {
        self.decoder.depth -= 1;
        // Unread items would be misread as the next value.
        if self.remaining > 0 {
            self.decoder.rest = &[];
        }
    }
}

macro_rules! read_as {
    ($($method:ident $(($($unused:ty),*))?)* => $target:ident) => {$(
        fn $method<V: Visitor<'de>>(self, $($(_: $unused,)*)? visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'de> {
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.peek_marker() {
            Marker::Null => self.deserialize_unit(visitor),
            Marker::True | Marker::False => visitor.visit_bool(self.read(read_bool)?),
            Marker::F32 => visitor.visit_f32(self.read(read_f32)?),
            Marker::F64 => visitor.visit_f64(self.read(read_f64)?),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => self.deserialize_str(visitor),
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => self.deserialize_bytes(visitor),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => self.deserialize_seq(visitor),
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => self.deserialize_map(visitor),
            Marker::FixNeg(_) | Marker::I8 | Marker::I16 | Marker::I32 | Marker::I64 => {
                visitor.visit_i64(self.read(read_int)?)
            }
            _ => visitor.visit_u64(self.read(read_int)?),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.read(read_nil)?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.peek_marker() != Marker::Null {
            return visitor.visit_some(self);
        }
        self.read(read_nil)?;
        visitor.visit_none()
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.read_str()?)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let length = self.read(read_bin_len)?;
        visitor.visit_borrowed_bytes(self.take_bytes(length)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.enter_collection(false)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.enter_collection(true)?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    /// A variant is its name alone, or a map from its name to its content.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let has_content = self.peek_marker() == Marker::FixMap(1);
        self.take_bytes(has_content.into())?;
        visitor.visit_enum(Variant { decoder: self, has_content })
    }

    read_as!(deserialize_string deserialize_char deserialize_identifier => deserialize_str);
    read_as!(deserialize_byte_buf => deserialize_bytes);
    read_as!(deserialize_tuple(usize) deserialize_tuple_struct(&str, usize) => deserialize_seq);
    read_as!(deserialize_struct(&str, &[&str]) => deserialize_map);
    serde::forward_to_deserialize_any!(bool u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 unit_struct ignored_any);
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(remaining) = self.remaining.checked_sub(1) else { return Ok(None) };
        self.remaining = remaining;
        seed.deserialize(&mut *self.decoder).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.remaining as usize)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        seed.deserialize(&mut *self.decoder)
    }
}

struct Variant<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    has_content: bool,
}

impl<'a, 'de> Variant<'a, 'de> {
    fn into_content(self) -> Result<&'a mut Decoder<'de>> {
        self.has_content.then_some(self.decoder).ok_or_else(create_format_error)
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self)> {
        Ok((seed.deserialize(&mut *self.decoder)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        if self.has_content { Err(create_format_error()) } else { Ok(()) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.into_content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.into_content()?.enter_collection(false)?)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.into_content()?.enter_collection(true)?)
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};
    use serde_json::{Value, json};

    use super::decode;
    use crate::encoder::encode;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Shape {
        Bare,
        Wrapped(Option<char>),
        Pair(i64, f32),
        Named {
            #[serde(with = "serde_bytes")]
            bytes: Vec<u8>,
            free: Value,
        },
    }

    fn create_shapes() -> Vec<Shape> {
        let free = json!({"long": "é".repeat(40_000), "all": [null, true, -200, u64::MAX, 0.1, [], {}]});
        let named = Shape::Named { bytes: vec![7; 300], free };
        vec![Shape::Bare, Shape::Wrapped(None), Shape::Wrapped(Some('ß')), Shape::Pair(i64::MIN, 0.5), named]
    }

    #[test]
    fn decodes_every_form_that_rmp_serde_writes() {
        assert_eq!(decode::<Vec<Shape>>(&encode(&create_shapes())).unwrap(), create_shapes());
    }

    #[test]
    fn rejects_truncated_overlong_and_too_deep_input() {
        let bytes = encode(&create_shapes());
        assert!((0..bytes.len()).step_by(97).all(|end| decode::<Vec<Shape>>(&bytes[..end]).is_err()));
        assert!(decode::<([u8; 2], u8)>(&encode(&([1, 2, 3], 4))).is_err());
        assert!(decode::<Value>(&[[0x91].repeat(100_000), vec![0]].concat()).is_err());
    }
}
