//! From a tree to any serde type.

use safetensors::Dtype;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

use super::tree::{Node, Number, unknown_type, with_numbers};

macro_rules! visits {
    ($($variant:ident $type:ty),*) => {
        fn visit_number<'de, V: Visitor<'de>>(number: Number, visitor: V) -> Result<V::Value, Error> {
            match number {
                $(Number::$variant(x) => x.into_deserializer().deserialize_any(visitor)),*
            }
        }

        fn visit_packed<'de, V: Visitor<'de>>(
            dtype: Dtype,
            bytes: &[u8],
            visitor: V,
        ) -> Result<V::Value, Error> {
            match dtype {
                $(Dtype::$variant => {
                    let numbers = bytes.as_chunks().0.iter().map(|&raw| <$type>::from_le_bytes(raw));
                    let nodes = numbers.map(|x| Node::Number(Number::$variant(x)));
                    SeqDeserializer::new(nodes).deserialize_any(visitor)
                })*
                _ => Err(unknown_type(dtype)),
            }
        }
    };
}

with_numbers!(visits);

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Plain(value) => value.deserialize_any(visitor),
            Self::Number(number) => visit_number(number, visitor),
            Self::Packed(dtype, bytes) => visit_packed(dtype, &bytes, visitor),
            Self::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Fields(fields) => {
                MapDeserializer::new(fields.into_iter()).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Plain(Value::Null) => visitor.visit_none(),
            some => visitor.visit_some(some),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Self::Plain(value) => value.deserialize_enum(name, variants, visitor),
            Self::Fields(fields) => visitor
                .visit_enum(MapAccessDeserializer::new(MapDeserializer::new(fields.into_iter()))),
            other => other.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
