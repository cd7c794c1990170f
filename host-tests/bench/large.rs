//! Large shaders, of a size that can be chosen.
//!
//! Those whose growth is measured are built as SPIR-V, since naga's own time grows with the square
//! of a function's length.

use std::fmt::Write;

use anyhow::Result;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, Decoration, FunctionControl, StorageClass, Word};

/// The smaller size of each shape, which makes a few thousand operations.
pub const UNITS: usize = 500;

/// Builds a module of so many units.
type Shape = fn(usize) -> Result<Vec<u32>>;

pub const SHAPES: [(&str, Shape); 3] = [
    ("one block", one_block),
    ("many branches", many_branches),
    ("deep call tree", deep_call_tree),
];

/// WGSL in the manner of a large distance field: one function for each object, with vectors,
/// built-ins, a branch and a loop.
pub fn source() -> String {
    let mut source = String::from(
        "@group(0) @binding(0) var<uniform> time: f32;
         @group(0) @binding(1) var<storage, read_write> points: array<vec4f>;\n",
    );
    let mut calls = String::new();
    for n in 0..200 {
        let k = 1.0 + n as f32 / 256.0;
        let _ = writeln!(
            source,
            "fn object{n}(at: vec3f, nearest: f32) -> f32 {{
                var p = at * {k:?} - vec3f(sin(time * {k:?}), {n}.5, at.x);
                var d = length(max(abs(p) - vec3f(0.3, 0.2, {k:?}), vec3f(0.0)));
                if d < nearest {{
                    for (var i = 0; i < 64 && d > 0.01; i++) {{
                        p = abs(p.yzx) / dot(p, p) - vec3f(0.7, {k:?}, 0.4);
                        d = mix(d, dot(normalize(p), at), smoothstep(0.0, {k:?}, p.x));
                    }}
                    d += 0.1 * fract(p.y * p.z + cos(p.x));
                }}
                return min(d, nearest) - 0.25 * max(0.5 - abs(d - nearest), 0.0);
            }}"
        );
        let _ = writeln!(calls, "d = object{n}(points[id.x].xyz, d);");
    }
    source
        + &format!(
            "@compute @workgroup_size(64)
            fn main(@builtin(global_invocation_id) id: vec3u) {{
                var d = 1e9;\n{calls}points[id.x].w = d;
            }}"
        )
}

/// Values that are live throughout.
const LIVE: usize = 12;

fn one_block(units: usize) -> Result<Vec<u32>> {
    let mut module = Module::new();
    let mut values = module.begin_main(LIVE)?;
    for n in 0..2 * units {
        values[n % LIVE] = module.blend(values[n % LIVE], values[(n * 5 + 1) % LIVE])?;
    }
    module.finish(&values)
}

/// One `if` and `else` after another, over variables.
fn many_branches(units: usize) -> Result<Vec<u32>> {
    let mut module = Module::new();
    let values = module.begin_main(LIVE)?;
    let (float, boolean) = (module.float, module.builder.type_bool());
    let variables = module.variables.clone();
    for (&variable, value) in variables.iter().zip(values) {
        module.builder.store(variable, value, None, [])?;
    }
    let load = |module: &mut Module, n: usize| {
        (module.builder).load(float, None, variables[n % LIVE], None, [])
    };
    for n in 0..units {
        let [a, b] = [load(&mut module, n)?, load(&mut module, n * 5 + 1)?];
        let builder = &mut module.builder;
        let [then, otherwise, merge] = [(); 3].map(|()| builder.id());
        let condition = builder.f_ord_less_than(boolean, None, a, b)?;
        builder.selection_merge(merge, spirv::SelectionControl::NONE)?;
        builder.branch_conditional(condition, then, otherwise, [])?;
        for (block, target) in [(then, n), (otherwise, n + 3)] {
            module.builder.begin_block(Some(block))?;
            let old = load(&mut module, target)?;
            let value = module.blend(old, b)?;
            (module.builder).store(variables[target % LIVE], value, None, [])?;
            module.builder.branch(merge)?;
        }
        module.builder.begin_block(Some(merge))?;
    }
    let values: Result<Vec<_>, _> = (0..LIVE).map(|n| load(&mut module, n)).collect();
    module.finish(&values?)
}

/// Each function calls a leaf of its own and then the next, so the depth grows with the size.
fn deep_call_tree(units: usize) -> Result<Vec<u32>> {
    let mut module = Module::new();
    let mut below = module.function(Module::blend)?;
    for _ in 0..units {
        let leaf = module.function(Module::blend)?;
        below = module.function(|module, a, b| {
            let (builder, float) = (&mut module.builder, module.float);
            let mixed = builder.function_call(float, None, leaf, [a, b])?;
            let result = builder.function_call(float, None, below, [b, mixed])?;
            module.blend(result, result)
        })?;
    }
    let values = module.begin_main(2)?;
    let result = (module.builder).function_call(module.float, None, below, values)?;
    module.finish(&[result])
}

/// A compute shader that reads floats from a buffer, and writes others in their place.
struct Module {
    builder: Builder,
    float: Word,
    main: Word,
    /// Pointers into the buffer, and as many local variables.
    cells: Vec<Word>,
    variables: Vec<Word>,
    constants: u32,
}

impl Module {
    fn new() -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(spirv::Capability::Shader);
        builder.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        Self {
            float: builder.type_float(32, None),
            main: builder.id(),
            builder,
            cells: Vec::new(),
            variables: Vec::new(),
            constants: 0,
        }
    }

    /// `(a * k + b) * (b - k)`, with a new constant each time, so that nothing is shared.
    fn blend(&mut self, a: Word, b: Word) -> Result<Word> {
        self.constants += 1;
        let (builder, float) = (&mut self.builder, self.float);
        let k = builder.constant_bit32(float, 0.7_f32.to_bits() + self.constants);
        let scaled = builder.f_mul(float, None, a, k)?;
        let sum = builder.f_add(float, None, scaled, b)?;
        let difference = builder.f_sub(float, None, b, k)?;
        Ok(builder.f_mul(float, None, sum, difference)?)
    }

    /// A function from two floats to one.
    fn function(
        &mut self,
        body: impl FnOnce(&mut Self, Word, Word) -> Result<Word>,
    ) -> Result<Word> {
        let (builder, float) = (&mut self.builder, self.float);
        let ty = builder.type_function(float, [float; 2]);
        let function = builder.begin_function(float, None, FunctionControl::NONE, ty)?;
        let (a, b) = (
            builder.function_parameter(float)?,
            builder.function_parameter(float)?,
        );
        builder.begin_block(None)?;
        let result = body(self, a, b)?;
        self.builder.ret_value(result)?;
        self.builder.end_function()?;
        Ok(function)
    }

    /// Starts the entry point, and loads some of the thread's own floats.
    fn begin_main(&mut self, count: usize) -> Result<Vec<Word>> {
        let (b, float) = (&mut self.builder, self.float);
        let number = |n| [Operand::LiteralBit32(n)];
        let (void, uint) = (b.type_void(), b.type_int(32, 0));
        let array = b.type_runtime_array(float);
        let block = b.type_struct([array]);
        b.decorate(array, Decoration::ArrayStride, number(4));
        b.decorate(block, Decoration::Block, []);
        b.member_decorate(block, 0, Decoration::Offset, number(0));
        let variable = |b: &mut Builder, class, ty| {
            let pointer = b.type_pointer(None, class, ty);
            b.variable(pointer, None, class, None)
        };
        let buffer = variable(b, StorageClass::StorageBuffer, block);
        b.decorate(buffer, Decoration::DescriptorSet, number(0));
        b.decorate(buffer, Decoration::Binding, number(0));
        let thread = variable(b, StorageClass::Input, uint);
        let built_in = Operand::BuiltIn(spirv::BuiltIn::LocalInvocationIndex);
        b.decorate(thread, Decoration::BuiltIn, [built_in]);
        b.entry_point(
            spirv::ExecutionModel::GLCompute,
            self.main,
            "main",
            [thread],
        );
        b.execution_mode(self.main, spirv::ExecutionMode::LocalSize, [64, 1, 1]);

        let ty = b.type_function(void, []);
        b.begin_function(void, Some(self.main), FunctionControl::NONE, ty)?;
        b.begin_block(None)?;
        let local = |_| variable(b, StorageClass::Function, float);
        self.variables = (0..count).map(local).collect();
        let thread = b.load(uint, None, thread, None, [])?;
        let pointer = b.type_pointer(None, StorageClass::StorageBuffer, float);
        let member = b.constant_bit32(uint, 0);
        let mut values = Vec::new();
        for n in 1..=count as u32 {
            let offset = b.constant_bit32(uint, 64 * n);
            let index = b.i_add(uint, None, thread, offset)?;
            let cell = b.access_chain(pointer, None, buffer, [member, index])?;
            values.push(b.load(float, None, cell, None, [])?);
            self.cells.push(cell);
        }
        Ok(values)
    }

    fn finish(mut self, results: &[Word]) -> Result<Vec<u32>> {
        for (&cell, &result) in self.cells.iter().zip(results) {
            self.builder.store(cell, result, None, [])?;
        }
        self.builder.ret()?;
        self.builder.end_function()?;
        Ok(self.builder.module().assemble())
    }
}
