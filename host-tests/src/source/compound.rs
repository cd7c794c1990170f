//! The operators and built-in functions that join the components of vectors and matrices.

use super::primitive::clamp;
use super::tree::{FLOAT, Scalar, Type, UINT};
use mugo_compiler::Language;

#[derive(Clone, Copy, Debug)]
pub enum Compound {
    Dot,
    Length,
    Distance,
    Normalize,
    Cross,
    Any,
    All,
    Pack,
    Unpack,
    /// A matrix times a vector or a matrix.
    Product,
    VectorTimesMatrix,
    MatrixTimesScalar,
    MatrixSum,
    Transpose,
}

impl Compound {
    /// Those that can give a type, each with its arguments. Sizes that are left open become `n`.
    pub fn giving(ty: &Type, n: usize) -> Vec<(Self, Vec<Type>)> {
        let floats = |n| Type::Vector(Scalar::Float, n);
        match *ty {
            Type::Vector(Scalar::Float, 1) => vec![
                (Self::Dot, vec![floats(n); 2]),
                (Self::Length, vec![floats(n)]),
                (Self::Distance, vec![floats(n); 2]),
            ],
            Type::Vector(Scalar::Float, size) => {
                let mut all = vec![
                    (Self::Normalize, vec![floats(size)]),
                    (Self::Product, vec![Type::Matrix(n, size), floats(n)]),
                    (
                        Self::VectorTimesMatrix,
                        vec![floats(n), Type::Matrix(size, n)],
                    ),
                ];
                all.extend((size == 3).then(|| (Self::Cross, vec![floats(3); 2])));
                all.extend((size == 4).then(|| (Self::Unpack, vec![UINT])));
                all
            }
            Type::Vector(Scalar::Uint, 1) => vec![(Self::Pack, vec![floats(4)])],
            Type::Vector(Scalar::Bool, 1) => [Self::Any, Self::All]
                .map(|compound| (compound, vec![Type::Vector(Scalar::Bool, n)]))
                .into(),
            Type::Matrix(columns, rows) => vec![
                (
                    Self::Product,
                    vec![Type::Matrix(n, rows), Type::Matrix(columns, n)],
                ),
                (Self::MatrixTimesScalar, vec![ty.clone(), FLOAT]),
                (Self::MatrixSum, vec![ty.clone(); 2]),
                (Self::Transpose, vec![Type::Matrix(rows, columns)]),
            ],
            _ => Vec::new(),
        }
    }

    pub fn template(self, language: Language) -> &'static str {
        match (self, language) {
            (Self::Dot, _) => "dot($0, $1)",
            (Self::Length, _) => "length($0)",
            (Self::Distance, _) => "distance($0, $1)",
            (Self::Normalize, _) => "normalize($0)",
            (Self::Cross, _) => "cross($0, $1)",
            (Self::Any, _) => "any($0)",
            (Self::All, _) => "all($0)",
            (Self::Pack, Language::Wgsl) => "pack4x8unorm($0)",
            (Self::Pack, _) => "packUnorm4x8($0)",
            (Self::Unpack, Language::Wgsl) => "unpack4x8unorm($0)",
            (Self::Unpack, _) => "unpackUnorm4x8($0)",
            (Self::Product | Self::VectorTimesMatrix | Self::MatrixTimesScalar, _) => "($0 * $1)",
            (Self::MatrixSum, _) => "($0 + $1)",
            (Self::Transpose, _) => "transpose($0)",
        }
    }

    /// The result, given the first argument's type and the words of all.
    pub fn apply(self, first: &Type, arguments: &[Vec<u32>]) -> Vec<u32> {
        let words = &arguments[0];
        let [a, b] = [0, 1].map(|n| -> Vec<f32> {
            let words = arguments.get(n).into_iter().flatten();
            words.copied().map(f32::from_bits).collect()
        });
        let pairs = || a.iter().zip(&b);
        let rows = || {
            let count = first.parts()[0].words();
            let row = |r| a.iter().copied().skip(r).step_by(count).collect();
            (0..count).map(row).collect::<Vec<Vec<f32>>>()
        };
        let floats: Vec<f32> = match self {
            Self::Any => return vec![words.contains(&1).into()],
            Self::All => return vec![(!words.contains(&0)).into()],
            Self::Pack => {
                let byte = |n: usize| (clamp(a[n], 0.0, 1.0) * 255.0 + 0.5) as u8;
                return vec![u32::from_le_bytes([0, 1, 2, 3].map(byte))];
            }
            Self::Unpack => words[0].to_le_bytes().map(|n| f32::from(n) / 255.0).into(),
            Self::Dot => vec![dot(&a, &b)],
            Self::Length => vec![length(&a)],
            Self::Distance => vec![length(&pairs().map(|(a, b)| a - b).collect::<Vec<_>>())],
            Self::Normalize => a.iter().map(|c| c * (1.0 / length(&a))).collect(),
            Self::Cross => [(1, 2), (2, 0), (0, 1)]
                .map(|(j, k)| a[j] * b[k] - a[k] * b[j])
                .into(),
            Self::Product => {
                let rows = rows();
                let column = |column| rows.iter().map(move |row| dot(row, column));
                b.chunks(rows[0].len()).flat_map(column).collect()
            }
            Self::VectorTimesMatrix => b.chunks(a.len()).map(|column| dot(&a, column)).collect(),
            Self::MatrixTimesScalar => a.iter().map(|a| a * b[0]).collect(),
            Self::MatrixSum => pairs().map(|(a, b)| a + b).collect(),
            Self::Transpose => rows().concat(),
        };
        floats.into_iter().map(f32::to_bits).collect()
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let rest = a[1..].iter().zip(&b[1..]);
    rest.fold(a[0] * b[0], |sum, (a, b)| sum + a * b)
}

fn length(v: &[f32]) -> f32 {
    dot(v, v).sqrt()
}
