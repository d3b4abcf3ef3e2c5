//! A model as a tree whose runs of numbers stay packed, and its division into JSON and tensors.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::de::Error as _;
use serde_json::{Error, Value, json};

/// Shorter sequences are easier to read as JSON.
const TENSOR_FROM: usize = 17;
/// What stands in the JSON for a tensor that was a number or a sequence.
const FLAT: &str = "$values";
/// What stands in the JSON for a tensor that was a struct of `shape` and `values`.
const SHAPED: &str = "$array";

pub(super) type Tensors = BTreeMap<String, Tensor>;

pub(super) enum Node<'a> {
    Plain(Value),
    Number(Number),
    /// Numbers of one type, in little-endian bytes.
    Packed(Dtype, Cow<'a, [u8]>),
    List(Vec<Self>),
    Fields(Vec<(String, Self)>),
}

macro_rules! numbers {
    ($($variant:ident $type:ty),*) => {
        /// A number of a type that tensors hold.
        #[derive(Clone, Copy)]
        pub(super) enum Number {
            $($variant($type)),*
        }

        impl Number {
            #[inline]
            pub(super) fn dtype(self) -> Dtype {
                match self {
                    $(Self::$variant(_) => Dtype::$variant),*
                }
            }

            #[inline]
            pub(super) fn pack(self, bytes: &mut Vec<u8>) {
                match self {
                    $(Self::$variant(x) => bytes.extend_from_slice(&x.to_le_bytes())),*
                }
            }

            fn to_json(self) -> Value {
                match self {
                    $(Self::$variant(x) => x.into()),*
                }
            }

            pub(super) fn unpack(dtype: Dtype, bytes: &[u8]) -> Result<Vec<Self>, Error> {
                match dtype {
                    $(Dtype::$variant => {
                        let numbers = bytes.as_chunks().0.iter();
                        Ok(numbers.map(|&raw| Self::$variant(<$type>::from_le_bytes(raw))).collect())
                    })*
                    _ => Err(unknown_type(dtype)),
                }
            }
        }
    };
}

/// Calls a macro with the types that tensors hold.
macro_rules! with_numbers {
    ($callback:ident) => {
        $callback!(U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64);
    };
}
pub(super) use with_numbers;

with_numbers!(numbers);

pub(super) fn unknown_type(dtype: Dtype) -> Error {
    Error::custom(format_args!("a tensor holds {dtype}, which no model uses"))
}

fn count(dtype: Dtype, bytes: &[u8]) -> usize {
    bytes.len() * 8 / dtype.bitsize()
}

impl<'a> Node<'a> {
    /// The JSON of this node, whose tensors go to `tensors`.
    pub(super) fn split(self, path: &str, tensors: &mut Tensors) -> Result<Value, Error> {
        let below = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
        let mut store = |mark: &str, dtype, shape, bytes| match tensors
            .insert(path.to_owned(), Tensor { dtype, shape, bytes })
        {
            None => Ok(json!({ mark: path })),
            Some(_) => Err(Error::custom(format_args!("two arrays are named {path:?}"))),
        };
        let shape = self.shape();
        match self {
            Self::Plain(value) => Ok(value),
            Self::Number(number) => match number.to_json() {
                // JSON has no infinity or NaN.
                Value::Null => {
                    let mut bytes = Vec::new();
                    number.pack(&mut bytes);
                    store(FLAT, number.dtype(), Vec::new(), bytes)
                }
                finite => Ok(finite),
            },
            Self::Packed(dtype, bytes) => match count(dtype, &bytes) {
                length @ TENSOR_FROM.. => store(FLAT, dtype, vec![length], bytes.into_owned()),
                _ => Self::List(Self::spread(dtype, &bytes)?).split(path, tensors),
            },
            Self::List(items) => (items.into_iter().enumerate())
                .map(|(i, item)| item.split(&below(&i.to_string()), tensors))
                .collect(),
            Self::Fields(mut fields) => {
                if let Some(shape) = shape
                    && let Some((_, Self::Packed(dtype, bytes))) = fields.pop()
                {
                    return store(SHAPED, dtype, shape, bytes.into_owned());
                }
                let split = |(key, field): (String, Self)| {
                    field.split(&below(&key), tensors).map(|value| (key, value))
                };
                fields.into_iter().map(split).collect()
            }
        }
    }

    /// The shape of a struct that holds just `shape` and that many `values`.
    fn shape(&self) -> Option<Vec<usize>> {
        let Self::Fields(fields) = self else { return None };
        let [(first, Self::Packed(Dtype::U64, shape)), (second, Self::Packed(dtype, values))] =
            &fields[..]
        else {
            return None;
        };
        let lengths = shape.as_chunks().0.iter().map(|&raw| u64::from_le_bytes(raw) as usize);
        let size = lengths.clone().try_fold(1, usize::checked_mul)?;
        (first == "shape" && second == "values" && size == count(*dtype, values))
            .then(|| lengths.collect())
    }

    /// A node for each of some packed numbers.
    pub(super) fn spread(dtype: Dtype, bytes: &[u8]) -> Result<Vec<Self>, Error> {
        Ok(Number::unpack(dtype, bytes)?.into_iter().map(Self::Number).collect())
    }

    /// Undoes [`split`](Self::split). A tensor serves once, so a small file cannot fill memory.
    pub(super) fn join(
        json: &Value,
        tensors: &mut HashMap<&str, TensorView<'a>>,
    ) -> Result<Self, Error> {
        if let Some(name) = json[FLAT].as_str().or(json[SHAPED].as_str()) {
            let missing = || Error::custom(format_args!("the tensor {name:?} is missing"));
            let tensor = tensors.remove(name).ok_or_else(missing)?;
            let values = Self::Packed(tensor.dtype(), tensor.data().into());
            return Ok(if json[SHAPED].is_string() {
                let shape = Self::Plain(tensor.shape().into());
                Self::Fields(vec![("shape".into(), shape), ("values".into(), values)])
            } else if tensor.shape().is_empty() {
                Self::spread(tensor.dtype(), tensor.data())?.pop().ok_or_else(missing)?
            } else {
                values
            });
        }
        Ok(match json {
            Value::Array(items) => Self::List(
                items.iter().map(|item| Self::join(item, tensors)).collect::<Result<_, _>>()?,
            ),
            Value::Object(fields) => Self::Fields(
                (fields.iter())
                    .map(|(key, field)| Ok((key.clone(), Self::join(field, tensors)?)))
                    .collect::<Result<_, Error>>()?,
            ),
            plain => Self::Plain(plain.clone()),
        })
    }
}

pub(super) struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl safetensors::View for Tensor {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        self.bytes.as_slice().into()
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}
