//! Lists the serialised field and variant names of a type, without needing a value of it.
//!
//! A derived `Deserialize` passes its names to `deserialize_struct` and `deserialize_enum`. [`Probe`] steers it along
//! one path and aborts at the end with the [`Shape`] that it asked for. Repeating this visits the whole type.

use std::any::type_name;
use std::collections::HashSet;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

type Names = &'static [&'static str];

#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
enum Shape {
    Struct {
        type_name: &'static str,
        fields: Names,
    },
    Enum {
        type_name: &'static str,
        variants: Names,
    },
    /// An option, newtype, sequence or map with one child, and the suffix that it adds to a path.
    Container(&'static str),
    /// A scalar, or a type that serde buffers: flattened, untagged or internally tagged.
    Leaf,
}

impl de::Error for Shape {
    fn custom<T: std::fmt::Display>(_message: T) -> Self {
        Self::Leaf
    }
}

/// Accumulates one line for each struct and enum, at the first path where it occurs.
#[derive(Default)]
pub struct KeyTracer {
    visited: HashSet<(&'static str, Names)>,
    pub lines: Vec<String>,
}

impl KeyTracer {
    pub fn trace<T: DeserializeOwned>(&mut self, root_name: &str) {
        self.trace_path::<T>(root_name, &[]);
    }

    fn trace_path<T: DeserializeOwned>(&mut self, label: &str, path: &[usize]) {
        let (type_name, names, separator) = match T::deserialize(Probe(path)) {
            Err(Shape::Struct { type_name, fields }) => (type_name, fields, ", "),
            Err(Shape::Enum { type_name, variants }) => (type_name, variants, " | "),
            Err(Shape::Container(suffix)) => {
                return self.trace_path::<T>(&format!("{label}{suffix}"), &[path, &[0]].concat());
            }
            Err(Shape::Leaf) | Ok(_) => return,
        };
        if self.visited.insert((type_name, names)) {
            self.lines.push(format!("{label}: {}", names.join(separator)));
            for (index, name) in names.iter().enumerate() {
                self.trace_path::<T>(&format!("{label}.{name}"), &[path, &[index]].concat());
            }
        }
    }
}

/// The indices of the children that remain to be entered.
#[derive(Clone, Copy)]
struct Probe<'a>(&'a [usize]);

impl Probe<'_> {
    /// Returns the next index and the probe for that child, or `shape` at the end of the path.
    fn descend(self, shape: Shape) -> Result<(usize, Self), Shape> {
        self.0.split_first().map(|(&index, rest)| (index, Self(rest))).ok_or(shape)
    }
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Shape;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Shape> {
        Err(Shape::Leaf)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_some(self.descend(Shape::Container(""))?.1)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_seq(self.descend(Shape::Container("[]"))?.1)
    }

    /// Enters only the first element: reaching a later one would need values for those before it.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_seq(self.descend(Shape::Container("[0]"))?.1)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_map(Entry { name: None, value: self.descend(Shape::Container(".*"))?.1 })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        let (index, value) = self.descend(Shape::Struct { type_name: type_name::<V::Value>(), fields })?;
        visitor.visit_map(Entry { name: Some(fields[index]), value })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        let (index, value) = self.descend(Shape::Enum { type_name: type_name::<V::Value>(), variants })?;
        visitor.visit_enum(Entry { name: Some(variants[index]), value })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple_struct
        identifier ignored_any
    }
}

impl<'de> de::SeqAccess<'de> for Probe<'_> {
    type Error = Shape;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Shape> {
        seed.deserialize(*self).map(Some)
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Shape;

    fn unit_variant(self) -> Result<(), Shape> {
        Err(Shape::Leaf)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Shape> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Shape> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Shape> {
        self.deserialize_struct("", fields, visitor)
    }
}

/// One field, variant or map entry. A map entry has no `name`.
struct Entry<'a> {
    name: Option<&'static str>,
    value: Probe<'a>,
}

impl<'de> de::MapAccess<'de> for Entry<'_> {
    type Error = Shape;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Shape> {
        match self.name {
            Some(name) => seed.deserialize(StrDeserializer::new(name)),
            None => seed.deserialize(PlaceholderKey),
        }
        .map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Shape> {
        seed.deserialize(self.value)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Entry<'a> {
    type Error = Shape;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Shape> {
        Ok((seed.deserialize(StrDeserializer::<Shape>::new(self.name.unwrap_or_default()))?, self.value))
    }
}

/// A valid key of any map whose keys are strings or unit variants.
struct PlaceholderKey;

impl<'de> Deserializer<'de> for PlaceholderKey {
    type Error = Shape;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_str("")
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        visitor.visit_enum(StrDeserializer::new(variants[0]))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple_struct
        identifier ignored_any option newtype_struct seq tuple map struct
    }
}
