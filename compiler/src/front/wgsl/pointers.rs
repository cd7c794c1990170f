//! Arguments that point into a variable, as `&a[i]` does, which naga cannot write as SPIR-V.
//!
//! The callee gets a copy, which is stored back after the call. Nothing can tell, since WGSL lets
//! no function reach a variable in two ways if it writes it.

use naga::{AddressSpace, Arena, Block, Expression, GlobalVariable, Handle, LocalVariable};
use naga::{MemoryDecorations, Module, Range, Span, Statement, Type, TypeInner};

/// What a parameter points to, if it is a pointer.
type Pointee = Option<(Handle<Type>, AddressSpace)>;

/// Whether there were any.
pub(super) fn pass_copies(module: &mut Module) -> bool {
    let pointee = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    };
    let parameters: Vec<Vec<Pointee>> = (module.functions.iter())
        .map(|(_, function)| function.arguments.iter().map(pointee).collect())
        .collect();
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    let entries = module
        .entry_points
        .iter_mut()
        .map(|entry| &mut entry.function);
    let mut changed = false;
    for function in functions.chain(entries) {
        let before = function.expressions.len();
        let mut copier = Copier {
            parameters: &parameters,
            globals: &mut module.global_variables,
            locals: &mut function.local_variables,
            expressions: &mut function.expressions,
        };
        copier.rewrite(&mut function.body);
        changed |= function.expressions.len() > before;
    }
    changed
}

struct Copier<'a> {
    /// Those of each function.
    parameters: &'a [Vec<Pointee>],
    globals: &'a mut Arena<GlobalVariable>,
    locals: &'a mut Arena<LocalVariable>,
    expressions: &'a mut Arena<Expression>,
}

impl Copier<'_> {
    fn rewrite(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut after = Block::new();
            match &mut statement {
                Statement::Call {
                    function,
                    arguments,
                    ..
                } => {
                    let parameters = &self.parameters[function.index()];
                    for (argument, &pointee) in arguments.iter_mut().zip(parameters) {
                        if let Some(copy) = self.variable_for(*argument, pointee, span) {
                            self.copy(*argument, copy, block, span);
                            self.copy(copy, *argument, &mut after, span);
                            *argument = copy;
                        }
                    }
                }
                other => super::inner_blocks(other).for_each(|inner| self.rewrite(inner)),
            }
            block.push(statement, span);
            block.extend_block(after);
        }
    }

    /// A new variable to pass in place of `argument`, if that needs one.
    fn variable_for(
        &mut self,
        argument: Handle<Expression>,
        pointee: Pointee,
        span: Span,
    ) -> Option<Handle<Expression>> {
        let (Expression::Access { .. } | Expression::AccessIndex { .. }) =
            self.expressions[argument]
        else {
            return None;
        };
        let (name, init) = (None, None);
        let variable = match pointee? {
            (ty, AddressSpace::Function) => Expression::LocalVariable(
                self.locals.append(LocalVariable { name, ty, init }, span),
            ),
            (ty, space @ AddressSpace::Private) => {
                let global = GlobalVariable {
                    name,
                    space,
                    binding: None,
                    ty,
                    init,
                    memory_decorations: MemoryDecorations::empty(),
                };
                Expression::GlobalVariable(self.globals.append(global, span))
            }
            // The validator has refused pointers to memory that threads share.
            _ => return None,
        };
        Some(self.expressions.append(variable, span))
    }

    fn copy(
        &mut self,
        from: Handle<Expression>,
        pointer: Handle<Expression>,
        block: &mut Block,
        span: Span,
    ) {
        let value = self
            .expressions
            .append(Expression::Load { pointer: from }, span);
        block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
        block.push(Statement::Store { pointer, value }, span);
    }
}
