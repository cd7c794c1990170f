//! Takes the built-ins apart, each in the one way that [`Builtin`] defines.

use super::Context;
use super::rewrite::Rewriter;
use crate::ir::{Builtin, Opcode, Shader, Value};
use mugo_isa::Op;

pub(super) fn run(shader: &mut Shader, context: &mut Context) -> bool {
    let mut rewriter = Rewriter::new(shader, context);
    rewriter.rules.push(rule);
    *shader = rewriter.finish();
    true
}

fn rule(to: &mut Rewriter, opcode: Opcode, args: &[Value]) -> Option<Value> {
    match opcode {
        Opcode::Builtin(builtin) => Some(expand(to, builtin, args)),
        _ => None,
    }
}

pub(super) fn expand(to: &mut Rewriter, builtin: Builtin, args: &[Value]) -> Value {
    match builtin {
        Builtin::Dot => {
            let (a, b) = args.split_at(args.len() / 2);
            dot(to, a, b)
        }
        Builtin::Length => length(to, args),
        Builtin::Normalize => {
            let length = length(to, &args[1..]);
            let scale = to.emit(Op::Rcp, &[length]);
            to.emit(Op::Mul, &[args[0], scale])
        }
        Builtin::Mix => {
            let span = to.emit(Op::Sub, &[args[1], args[0]]);
            let part = to.emit(Op::Mul, &[span, args[2]]);
            to.emit(Op::Add, &[args[0], part])
        }
        Builtin::Clamp => clamp(to, args[0], args[1], args[2]),
        Builtin::Step => {
            let past = to.emit(Op::Ge, &[args[1], args[0]]);
            let (one, zero) = (to.new.float(1.0), to.new.float(0.0));
            to.emit(Opcode::Select, &[past, one, zero])
        }
        Builtin::SmoothStep => {
            let [offset, span] = [args[2], args[1]].map(|end| to.emit(Op::Sub, &[end, args[0]]));
            let ratio = to.emit(Op::Div, &[offset, span]);
            let [zero, one, three] = [0.0, 1.0, 3.0].map(|value| to.new.float(value));
            let t = clamp(to, ratio, zero, one);
            let square = to.emit(Op::Mul, &[t, t]);
            let twice = to.with_float(Op::Mul, t, 2.0);
            let rest = to.emit(Op::Sub, &[three, twice]);
            to.emit(Op::Mul, &[square, rest])
        }
        Builtin::Pow => {
            let logarithm = to.emit(Op::Log2, &args[..1]);
            let scaled = to.emit(Op::Mul, &[logarithm, args[1]]);
            to.emit(Op::Exp2, &[scaled])
        }
    }
}

fn dot(to: &mut Rewriter, a: &[Value], b: &[Value]) -> Value {
    let mut sum = to.emit(Op::Mul, &[a[0], b[0]]);
    for (&a, &b) in a.iter().zip(b).skip(1) {
        let product = to.emit(Op::Mul, &[a, b]);
        sum = to.emit(Op::Add, &[sum, product]);
    }
    sum
}

fn length(to: &mut Rewriter, v: &[Value]) -> Value {
    let square = dot(to, v, v);
    to.emit(Op::Sqrt, &[square])
}

fn clamp(to: &mut Rewriter, x: Value, low: Value, high: Value) -> Value {
    let raised = to.emit(Op::MaxNumber, &[x, low]);
    to.emit(Op::MinNumber, &[raised, high])
}
