//! A typed syntax tree for the part of the shading languages that WGSL and GLSL share.

use super::compound::Compound;
use super::primitive::Primitive;
use mugo_compiler::Language;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar, if it has one component.
    Vector(Scalar, usize),
    /// Columns, then rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    /// Its name, and its members, which are called `m0`, `m1` and so on.
    Struct(Rc<(String, Vec<Type>)>),
}

pub const FLOAT: Type = Type::Vector(Scalar::Float, 1);
pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);
pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);

impl Type {
    pub fn array(self, length: usize) -> Self {
        Self::Array(self.into(), length)
    }

    pub fn record(name: &str, members: Vec<Self>) -> Self {
        Self::Struct((name.into(), members).into())
    }

    /// Its components, columns, elements or members.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            &Self::Vector(scalar, n) => vec![Self::Vector(scalar, 1); n],
            &Self::Matrix(columns, rows) => vec![Self::Vector(Scalar::Float, rows); columns],
            Self::Array(element, n) => vec![Self::clone(element); *n],
            Self::Struct(record) => record.1.clone(),
        }
    }

    /// A value is its scalars, in order and with no padding.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            &Self::Vector(scalar, n) => vec![scalar; n],
            _ => self.parts().iter().flat_map(Self::scalars).collect(),
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Vector(_, n) => *n,
            Self::Matrix(columns, rows) => columns * rows,
            Self::Array(element, n) => element.words() * n,
            Self::Struct(record) => record.1.iter().map(Self::words).sum(),
        }
    }

    /// Whether it is `other`, or has one somewhere inside.
    pub fn holds(&self, other: &Self) -> bool {
        self == other
            || match self {
                Self::Array(element, _) => element.holds(other),
                _ => self.parts().iter().any(|part| part.holds(other)),
            }
    }
}

/// An expression never has an effect, so the order of its arguments does not matter.
#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub form: Form,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A scalar's bits. True is 1.
    Literal(u32),
    Variable(usize),
    /// A fixed one of the argument's [`Type::parts`].
    Part(usize),
    /// The part of the first argument that the second names.
    Index,
    Swizzle(Vec<usize>),
    /// Joins the arguments. One scalar fills a vector.
    Construct,
    /// Works on each component. A scalar argument serves them all.
    Each(&'static Primitive),
    Whole(Compound),
    Call(usize),
}

impl Expression {
    pub fn new(ty: Type, form: Form, arguments: Vec<Self>) -> Self {
        Self {
            ty,
            form,
            arguments,
        }
    }

    pub fn literal(scalar: Scalar, bits: u32) -> Self {
        Self::new(Type::Vector(scalar, 1), Form::Literal(bits), Vec::new())
    }

    /// A value of any type, with each scalar from `bits`.
    pub fn constant(ty: &Type, bits: &mut impl FnMut(Scalar) -> u32) -> Self {
        if let &Type::Vector(scalar, 1) = ty {
            return Self::literal(scalar, bits(scalar));
        }
        let parts = ty.parts().into_iter().map(|ty| Self::constant(&ty, bits));
        Self::new(ty.clone(), Form::Construct, parts.collect())
    }

    pub fn part(self, number: usize) -> Self {
        let ty = self.ty.parts().swap_remove(number);
        Self::new(ty, Form::Part(number), vec![self])
    }

    pub fn index(self, index: Self) -> Self {
        let ty = self.ty.parts().swap_remove(0);
        Self::new(ty, Form::Index, vec![self, index])
    }

    pub fn swizzle(self, components: Vec<usize>) -> Self {
        let ty = Type::Vector(self.ty.scalars()[0], components.len());
        Self::new(ty, Form::Swizzle(components), vec![self])
    }

    /// The primitive that WGSL writes so, of these scalars or vectors.
    pub fn apply<const N: usize>(name: &str, arguments: [Self; N]) -> Self {
        let scalars = arguments[0].ty.scalars();
        let mut named = Primitive::named(name, scalars[0]);
        let primitive = named.find(|primitive| primitive.takes(Scalar::Int).count() == N);
        let primitive = primitive.expect("there is such a primitive");
        let ty = Type::Vector(primitive.gives(scalars[0]), scalars.len());
        Self::new(ty, Form::Each(primitive), arguments.into())
    }

    /// A scalar as another kind of scalar.
    pub fn convert(self, to: Scalar, language: Language) -> Self {
        let mut conversions = Primitive::named("$T", self.ty.scalars()[0]);
        let integer = if to == Scalar::Int { to } else { Scalar::Uint };
        let exists = |primitive: &Primitive| primitive.template(language, 1) == "$T($0)";
        match conversions.find(|primitive| primitive.gives(integer) == to && exists(primitive)) {
            Some(primitive) if self.ty != Type::Vector(to, 1) => {
                Self::new(Type::Vector(to, 1), Form::Each(primitive), vec![self])
            }
            _ => self,
        }
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// With no value, the variable starts as zeros.
    Declare(usize, Option<Expression>),
    /// The place, then the value.
    Assign(Expression, Expression),
    /// Calls a function that may have effects, and declares a variable for any result.
    Call {
        function: usize,
        arguments: Vec<Expression>,
        result: Option<usize>,
    },
    /// Adds to the total that all threads share.
    AtomicAdd(Expression),
    /// A chain of `else if`, then the `else`.
    If(Vec<(Expression, Block)>, Block),
    /// The cases with their labels, then the default.
    Switch(Expression, Vec<(Vec<u32>, Block)>, Block),
    Loop {
        /// The loop ends before a pass unless this holds.
        test: Option<Expression>,
        body: Block,
        /// Assignments, which are where `continue` goes.
        step: Block,
        /// The loop ends after the step if this holds.
        until: Option<Expression>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
    Discard,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub class: Class,
}

#[derive(Clone, Debug)]
pub enum Class {
    /// A `let`, or a parameter by value.
    Value,
    Local,
    Pointer,
    /// A global of each thread, with its first value.
    Private(Expression),
    Table(Expression),
    /// One of [`super::interface`], which every shader declares alike.
    Interface,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub parameters: Vec<usize>,
    pub result: Option<Type>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// With this many threads in a group.
    Compute(usize),
    Fragment,
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub language: Language,
    pub stage: Stage,
    /// Those of all functions, since none is recursive.
    pub variables: Rc<[Variable]>,
    /// Each calls only earlier ones. The last is the entry point.
    pub functions: Vec<Function>,
}
