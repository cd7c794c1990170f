//! Writes a syntax tree as WGSL or GLSL, with only the declarations that it needs.
//!
//! Front ends fold constant expressions with arithmetic of their own, and refuse some. So no
//! operation is given only constants: one goes through a function, `same`, that returns it. The
//! optimiser inlines that, and sees the constant.

use super::interface::{self, THREADS, WIDTH};
use super::tree::{Class, Expression, Form, Scalar, Shader, Stage, Statement, Type};
use mugo_compiler::Language;

pub fn source(shader: &Shader) -> String {
    let mut printer = Printer {
        shader,
        is_wgsl: shader.language == Language::Wgsl,
        declarations: Vec::new(),
        in_entry: true,
    };
    printer.interface();
    let entry = printer.entry();
    let declarations = printer.declarations.into_iter().map(|(_, text)| text);
    let lines: Vec<_> = declarations.chain([entry]).collect();
    indented(&lines.join("\n"))
}

fn indented(text: &str) -> String {
    let (mut out, mut depth) = (String::new(), 0);
    for line in text.lines() {
        depth -= usize::from(line.starts_with('}'));
        out += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    out
}

struct Printer<'a> {
    shader: &'a Shader,
    is_wgsl: bool,
    /// Each with its name, after those that it uses.
    declarations: Vec<(String, String)>,
    in_entry: bool,
}

impl Printer<'_> {
    fn either<T>(&self, wgsl: T, glsl: T) -> T {
        if self.is_wgsl { wgsl } else { glsl }
    }

    fn declare(&mut self, name: &str, text: impl FnOnce(&mut Self) -> String) {
        if self.declarations.iter().all(|(other, _)| other != name) {
            let text = text(self);
            self.declarations.push((name.into(), text));
        }
    }

    fn interface(&mut self) {
        if !self.is_wgsl {
            self.declare("version", |_| "#version 450".into());
        }
        self.ty(&interface::record());
        self.ty(&interface::cell());
        let wgsl = format!(
            "@group(0) @binding(0) var<uniform> u: Record;
@group(0) @binding(1) var<storage, read> inputs: array<Record, {THREADS}>;
@group(0) @binding(2) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(3) var<storage, read_write> total: atomic<u32>;
var<private> thread: u32;"
        );
        let glsl = format!(
            "layout(binding = 0, std140) uniform U {{ Record u; }};
layout(binding = 1, std430) readonly buffer I {{ Record inputs[{THREADS}]; }};
layout(binding = 2, std430) buffer C {{ Cell cells[]; }};
layout(binding = 3, std430) buffer T {{ uint total; }};
uint thread;"
        );
        self.declare("interface", |this| this.either(wgsl, glsl));
        if self.shader.stage != Stage::Fragment {
            let wgsl = format!("var<workgroup> lds: array<Record, {THREADS}>;");
            let glsl = format!("shared Record lds[{THREADS}];");
            self.declare("lds", |this| this.either(wgsl, glsl));
        }
    }

    fn entry(&mut self) -> String {
        let body = self.block(&self.shader.functions.last().expect("an entry").body);
        match (self.shader.stage, self.is_wgsl) {
            (Stage::Compute(size), true) => format!(
                "@compute @workgroup_size({size})
fn main(@builtin(global_invocation_id) id: vec3u) {{\nthread = id.x;\n{body}}}"
            ),
            (Stage::Compute(size), false) => format!(
                "layout(local_size_x = {size}) in;
void main() {{\nthread = gl_GlobalInvocationID.x;\n{body}}}"
            ),
            (Stage::Fragment, true) => format!(
                "var<private> colour: vec4f;
@fragment
fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
thread = u32(at.x) + {WIDTH}u * u32(at.y);\n{body}return colour;\n}}"
            ),
            // GLSL counts rows from the bottom.
            (Stage::Fragment, false) => format!(
                "layout(location = 0) out vec4 colour;
void main() {{
thread = uint(gl_FragCoord.x) + {WIDTH}u * ({}u - uint(gl_FragCoord.y));
colour = vec4(0.0);\n{body}}}",
                THREADS / WIDTH - 1
            ),
        }
    }

    fn ty(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Vector(scalar, 1) => {
                let glsl = ["float", "int", "uint", "bool"];
                self.either(["f32", "i32", "u32", "bool"], glsl)[scalar as usize].into()
            }
            Type::Vector(scalar, n) => self.either(
                format!("vec{n}{}", ["f", "i", "u", "<bool>"][scalar as usize]),
                format!("{}vec{n}", ["", "i", "u", "b"][scalar as usize]),
            ),
            Type::Matrix(columns, rows) => format!("mat{columns}x{rows}{}", self.either("f", "")),
            Type::Array(ref element, n) => {
                let element = self.ty(element);
                let (base, lengths) = element.split_at(element.find('[').unwrap_or(element.len()));
                self.either(
                    format!("array<{element}, {n}>"),
                    format!("{base}[{n}]{lengths}"),
                )
            }
            Type::Struct(ref record) => {
                let (name, members) = &**record;
                self.declare(name, |this| {
                    let end = this.either(", ", "; ");
                    let member = |(n, ty)| this.typed(&format!("m{n}"), ty) + end;
                    let members: String = members.iter().enumerate().map(member).collect();
                    format!("struct {name} {{ {members}}}{}", this.either("", ";"))
                });
                name.clone()
            }
        }
    }

    fn typed(&mut self, name: &str, ty: &Type) -> String {
        let ty = self.ty(ty);
        self.either(format!("{name}: {ty}"), format!("{ty} {name}"))
    }

    fn definition(&mut self, head: String, result: Option<&Type>, body: &str) -> String {
        match (result.map(|ty| self.ty(ty)), self.is_wgsl) {
            (Some(ty), true) => format!("fn {head} -> {ty} {{{body}}}"),
            (None, true) => format!("fn {head} {{{body}}}"),
            (ty, false) => format!("{} {head} {{{body}}}", ty.as_deref().unwrap_or("void")),
        }
    }

    fn call(&mut self, number: usize, arguments: &[Expression]) -> String {
        let Shader {
            functions,
            variables,
            ..
        } = self.shader;
        let (function, name) = (&functions[number], format!("fun{number}"));
        let parameters = function.parameters.iter().map(|&n| &variables[n]);
        self.declare(&name, |this| {
            let mut list = Vec::new();
            for parameter in parameters.clone() {
                let (name, ty) = (&parameter.name, this.ty(&parameter.ty));
                list.push(match parameter.class {
                    Class::Pointer => this.either(
                        format!("{name}: ptr<function, {ty}>"),
                        format!("inout {ty} {name}"),
                    ),
                    _ => this.typed(name, &parameter.ty),
                });
            }
            let was_in_entry = std::mem::replace(&mut this.in_entry, false);
            let body = format!("\n{}", this.block(&function.body));
            this.in_entry = was_in_entry;
            let head = format!("{name}({})", list.join(", "));
            this.definition(head, function.result.as_ref(), &body)
        });
        let mut list = Vec::new();
        for (parameter, argument) in parameters.zip(arguments) {
            let takes_address = self.is_wgsl && matches!(parameter.class, Class::Pointer);
            list.push("&".repeat(takes_address.into()) + &self.expression(argument));
        }
        format!("{name}({})", list.join(", "))
    }

    fn block(&mut self, block: &[Statement]) -> String {
        let lines = block.iter().map(|each| self.statement(each) + "\n");
        lines.collect()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Declare(variable, value) => {
                let value = value.as_ref().map(|value| self.hidden(value));
                self.local(*variable, value)
            }
            Statement::Assign(place, value) => {
                format!("{} = {};", self.expression(place), self.expression(value))
            }
            Statement::Call {
                function,
                arguments,
                result,
            } => match (self.call(*function, arguments), result) {
                (call, Some(result)) => self.local(*result, Some(call)),
                (call, None) => call + ";",
            },
            Statement::AtomicAdd(value) => {
                let total = self.either("&total", "total");
                format!("atomicAdd({total}, {});", self.expression(value))
            }
            Statement::If(arms, otherwise) => {
                let mut parts = Vec::new();
                for (condition, block) in arms {
                    let (condition, block) = (self.expression(condition), self.block(block));
                    parts.push(format!("if ({condition}) {{\n{block}}}"));
                }
                if !otherwise.is_empty() {
                    parts.push(format!("{{\n{}}}", self.block(otherwise)));
                }
                parts.join(" else ")
            }
            Statement::Switch(selector, cases, default) => {
                let mut text = format!("switch ({}) {{\n", self.expression(selector));
                let end = self.either("}\n", "} break;\n");
                for (labels, block) in cases {
                    let label = |&bits| self.literal(selector.ty.scalars()[0], bits);
                    let labels: Vec<_> = labels.iter().map(label).collect();
                    let labels = labels.join(self.either(", ", ": case "));
                    text += &format!("case {labels}: {{\n{}{end}", self.block(block));
                }
                text + &format!("default: {{\n{}{end}}}", self.block(default))
            }
            Statement::Loop {
                test,
                body,
                step,
                until,
            } => {
                let [test, until] = [test, until].map(|e| e.as_ref().map(|e| self.expression(e)));
                let (body, step) = (self.block(body), self.block(step));
                self.repetition(test, &body, &step, until)
            }
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return(Some(value)) => format!("return {};", self.expression(value)),
            Statement::Return(None) if self.in_entry && self.shader.stage == Stage::Fragment => {
                self.either("return colour;", "return;").into()
            }
            Statement::Return(None) => "return;".into(),
            Statement::Discard => "discard;".into(),
        }
    }

    fn repetition(
        &self,
        test: Option<String>,
        body: &str,
        step: &str,
        until: Option<String>,
    ) -> String {
        let steps: Vec<_> = step.lines().map(|l| l.trim_end_matches(';')).collect();
        if until.is_none() && (steps.len() < 2 || !self.is_wgsl) {
            let (test, steps) = (test.unwrap_or_default(), steps.join(", "));
            return format!("for (; {test}; {steps}) {{\n{body}}}");
        }
        let test = test.map_or(String::new(), |e| format!("if (!{e}) {{ break; }}\n"));
        if self.is_wgsl {
            let until = until.map_or(String::new(), |e| format!("break if {e};\n"));
            return format!("loop {{\n{test}{body}continuing {{\n{step}{until}}}\n}}");
        }
        let steps: String = steps.iter().map(|step| format!("{step}, ")).collect();
        let until = until.unwrap_or_default();
        format!("do {{\n{test}{body}}} while ({steps}!{until});")
    }

    fn local(&mut self, variable: usize, value: Option<String>) -> String {
        let variable = &self.shader.variables[variable];
        let keyword = match variable.class {
            Class::Value => self.either("let ", ""),
            _ => self.either("var ", ""),
        };
        let value = value.map_or(String::new(), |value| format!(" = {value}"));
        let typed = self.typed(&variable.name, &variable.ty);
        format!("{keyword}{typed}{value};")
    }

    fn literal(&self, scalar: Scalar, bits: u32) -> String {
        match scalar {
            Scalar::Float => format!("{:?}f", f32::from_bits(bits)),
            Scalar::Int if bits == 1 << 31 => {
                self.either("i32(-2147483648)", "int(0x80000000u)").into()
            }
            Scalar::Int => format!("{}{}", bits as i32, self.either("i", "")),
            Scalar::Uint => format!("{bits}u"),
            Scalar::Bool => (bits != 0).to_string(),
        }
    }

    /// Whether a front end can see it, or a component of it, to be constant.
    fn is_constant(&self, expression: &Expression) -> bool {
        match expression.form {
            Form::Variable(n) => matches!(self.shader.variables[n].class, Class::Table(_)),
            Form::Each(_) | Form::Whole(_) | Form::Call(_) => false,
            Form::Construct => expression.arguments.iter().any(|e| self.is_constant(e)),
            _ => expression.arguments.iter().all(|e| self.is_constant(e)),
        }
    }

    /// An expression that is not a constant to the front end.
    fn hidden(&mut self, expression: &Expression) -> String {
        let text = self.expression(expression);
        if !self.is_constant(expression) {
            return text;
        }
        let ty = &expression.ty;
        let name = format!("same_{}", self.ty(ty).replace(|c| "<>[], ".contains(c), ""));
        self.declare(&name, |this| {
            let head = format!("{name}({})", this.typed("x", ty));
            this.definition(head, Some(ty), " return x; ")
        });
        format!("{name}({text})")
    }

    fn variable(&mut self, number: usize) -> String {
        let variable = &self.shader.variables[number];
        let (keyword, value) = match &variable.class {
            Class::Pointer if self.is_wgsl => return format!("(*{})", variable.name),
            Class::Private(value) => (self.either("var<private> ", ""), value),
            Class::Table(value) => ("const ", value),
            _ => return variable.name.clone(),
        };
        self.declare(&variable.name, |this| {
            let typed = this.typed(&variable.name, &variable.ty);
            format!("{keyword}{typed} = {};", this.expression(value))
        });
        variable.name.clone()
    }

    /// Fills `$0`, `$1` and `$2` with arguments, `$T` with the result's type and `$A` with that of
    /// the first argument.
    fn fill(&mut self, template: &str, is_strict: bool, expression: &Expression) -> String {
        let arguments = &expression.arguments;
        let hides = is_strict || arguments.iter().all(|e| self.is_constant(e));
        let mut text = template.replace("$T", &self.ty(&expression.ty));
        text = text.replace("$A", &self.ty(&arguments[0].ty));
        for (n, argument) in arguments.iter().enumerate() {
            let argument = match hides {
                true => self.hidden(argument),
                false => self.expression(argument),
            };
            text = text.replace(&format!("${n}"), &argument);
        }
        text
    }

    fn expression(&mut self, expression: &Expression) -> String {
        let Expression { ty, arguments, .. } = expression;
        let letter = |&n: &usize| ['x', 'y', 'z', 'w'][n];
        let mut argument = |n: usize| self.expression(&arguments[n]);
        match &expression.form {
            &Form::Literal(bits) => self.literal(ty.scalars()[0], bits),
            &Form::Variable(number) => self.variable(number),
            Form::Part(n) => match arguments[0].ty {
                Type::Vector(..) => format!("{}.{}", argument(0), letter(n)),
                Type::Struct(_) => format!("{}.m{n}", argument(0)),
                _ => format!("{}[{n}]", argument(0)),
            },
            Form::Index => format!("{}[{}]", argument(0), argument(1)),
            Form::Swizzle(components) => {
                let letters: String = components.iter().map(letter).collect();
                format!("{}.{letters}", argument(0))
            }
            Form::Construct => {
                let arguments: Vec<_> = (0..arguments.len()).map(argument).collect();
                format!("{}({})", self.ty(ty), arguments.join(", "))
            }
            Form::Each(primitive) => {
                let template = primitive.template(self.shader.language, ty.words());
                self.fill(template, primitive.is_strict(), expression)
            }
            Form::Whole(compound) => {
                self.fill(compound.template(self.shader.language), false, expression)
            }
            &Form::Call(function) => self.call(function, arguments),
        }
    }
}
