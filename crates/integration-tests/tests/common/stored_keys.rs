//! Collects the keys of a MessagePack value, so that a snapshot shows when a stored format changes.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Default)]
pub struct StoredKeys {
    outermost: BTreeSet<String>,
    /// Each key below the outermost ones, as `parent.key`.
    pub nested: BTreeSet<String>,
}

impl<'de> Deserialize<'de> for StoredKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! ignore_scalars {
    ($($method:ident($($type:ty)?),)*) => {
        $(fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for StoredKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    ignore_scalars! {
        visit_unit(), visit_none(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64),
        visit_str(&str), visit_bytes(&[u8]),
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Self>()? {
            self.outermost.extend(item.outermost);
            self.nested.extend(item.nested);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry::<String, Self>()? {
            self.nested
                .extend(value.outermost.iter().map(|child| format!("{key}.{child}")).chain(value.nested));
            self.outermost.insert(key);
        }
        Ok(self)
    }
}
