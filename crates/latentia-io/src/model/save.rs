//! From any serde type to a tree, laid out as serde_json would lay it out.

use safetensors::Dtype;
use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Value, to_value};

use super::tree::{self, Number};

type Node = tree::Node<'static>;
type Result<T = Node> = std::result::Result<T, Error>;
type Name = &'static str;

pub(super) struct Builder;

macro_rules! leaves {
    ($($method:ident($type:ty) $node:expr;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result {
            $node(value)
        }
    )*};
    ($($method:ident($type:ty) $variant:ident),*) => {
        leaves!($($method($type) |x| Ok(Node::Number(Number::$variant(x)));)*);
    };
}

macro_rules! compounds {
    ($($associated:ident $method:ident($($ignored:ty),* $(; $variant:ident)?);)*) => {$(
        type $associated = Parts;

        fn $method(self, $(_: $ignored,)* $($variant: Name, _: usize)?) -> Result<Parts> {
            Ok(Parts { $(variant: Some($variant),)? ..Parts::default() })
        }
    )*};
}

impl Serializer for Builder {
    type Ok = Node;
    type Error = Error;

    leaves! {
        serialize_u8(u8) U8, serialize_u16(u16) U16, serialize_u32(u32) U32, serialize_u64(u64) U64,
        serialize_i8(i8) I8, serialize_i16(i16) I16, serialize_i32(i32) I32, serialize_i64(i64) I64,
        serialize_f32(f32) F32, serialize_f64(f64) F64
    }

    leaves! {
        serialize_bool(bool) plain;
        serialize_u128(u128) plain;
        serialize_char(char) plain;
        serialize_str(&str) plain;
        serialize_bytes(&[u8]) |bytes: &[u8]| bytes.serialize(Self);
        serialize_unit_struct(Name) |_| plain(());
    }

    compounds! {
        SerializeSeq serialize_seq(Option<usize>);
        SerializeTuple serialize_tuple(usize);
        SerializeTupleStruct serialize_tuple_struct(Name, usize);
        SerializeTupleVariant serialize_tuple_variant(Name, u32; variant);
        SerializeMap serialize_map(Option<usize>);
        SerializeStruct serialize_struct(Name, usize);
        SerializeStructVariant serialize_struct_variant(Name, u32; variant);
    }

    fn serialize_none(self) -> Result {
        plain(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        plain(())
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result {
        plain(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result {
        Ok(tagged(Some(variant), value.serialize(self)?))
    }
}

fn plain(value: impl Serialize) -> Result {
    to_value(value).map(Node::Plain)
}

fn tagged(variant: Option<Name>, node: Node) -> Node {
    match variant {
        Some(variant) => Node::Fields(vec![(variant.to_owned(), node)]),
        None => node,
    }
}

/// A sequence, struct or map so far.
#[derive(Default)]
pub(super) struct Parts {
    variant: Option<Name>,
    /// The type of `packed`, for as long as every item has been a number of it.
    dtype: Option<Dtype>,
    packed: Vec<u8>,
    items: Vec<Node>,
    keys: Vec<String>,
}

impl Parts {
    #[inline]
    fn push(&mut self, item: Node) -> Result<()> {
        match item {
            Node::Number(number)
                if self.items.is_empty()
                    && *self.dtype.get_or_insert(number.dtype()) == number.dtype() =>
            {
                number.pack(&mut self.packed);
            }
            other => {
                if let Some(dtype) = self.dtype.take() {
                    self.items = Node::spread(dtype, &self.packed)?;
                }
                self.items.push(other);
            }
        }
        Ok(())
    }

    fn into_fields(self) -> Vec<(String, Node)> {
        self.keys.into_iter().zip(self.items).collect()
    }
}

macro_rules! sequences {
    ($($trait:ident $method:ident),*) => {$(
        impl ser::$trait for Parts {
            type Ok = Node;
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.push(value.serialize(Builder)?)
            }

            fn end(self) -> Result {
                Ok(tagged(self.variant, match self.dtype {
                    Some(dtype) => Node::Packed(dtype, self.packed.into()),
                    None => Node::List(self.items),
                }))
            }
        }
    )*};
}

sequences!(
    SerializeSeq serialize_element,
    SerializeTuple serialize_element,
    SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field
);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts {
            type Ok = Node;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: Name, value: &T) -> Result<()> {
                ser::SerializeMap::serialize_entry(self, key, value)
            }

            fn end(self) -> Result {
                Ok(tagged(self.variant, Node::Fields(self.into_fields())))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let Value::String(key) = to_value(key)? else {
            return Err(Error::custom("the keys of a model's maps must be text"));
        };
        self.keys.push(key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.items.push(value.serialize(Builder)?);
        Ok(())
    }

    fn end(self) -> Result {
        // A hash map's own order differs from run to run.
        let mut fields = self.into_fields();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Node::Fields(fields))
    }
}
