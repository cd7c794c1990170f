//! Just enough of an assembler to write what only other compilers emit.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use std::collections::HashMap;

/// Takes `%result = Name operands`, each ended by a semicolon.
pub fn assemble(text: &str) -> Vec<u32> {
    let mut ids = HashMap::new();
    let mut words = vec![rspirv::spirv::MAGIC_NUMBER, 0x0001_0500, 0, 0, 0];
    for line in text.split(';').filter(|line| !line.trim().is_empty()) {
        let mut tokens: Vec<_> = line.split_whitespace().collect();
        let result = (tokens.get(1) == Some(&"=")).then(|| tokens.drain(..2).next().unwrap());
        let grammar = instruction(tokens.remove(0));
        let is_typed = (grammar.operands.iter()).any(|it| it.kind == OperandKind::IdResultType);
        result
            .into_iter()
            .for_each(|id| tokens.insert(is_typed.into(), id));

        let mut operands = Vec::new();
        for token in tokens {
            let next = ids.len() as u32 + 1;
            match token.as_bytes() {
                [b'%', ..] => operands.push(*ids.entry(token).or_insert(next)),
                [b'"', text @ .., b'"'] => {
                    let padded = [text, &[0; 4]].concat();
                    operands.extend(padded.as_chunks().0.iter().copied().map(u32::from_le_bytes));
                }
                _ => operands.push(number(token)),
            }
        }
        words.push((operands.len() as u32 + 1) << 16 | grammar.opcode as u32);
        words.extend(operands);
    }
    words[3] = ids.len() as u32 + 1;
    words
}

fn instruction(name: &str) -> &'static rspirv::grammar::Instruction<'static> {
    let found = INSTRUCTION_TABLE.iter().find(|it| it.opname == name);
    found.unwrap_or_else(|| panic!("`{name}` means nothing"))
}

fn number(token: &str) -> u32 {
    (token.parse().map(|number: i64| number as u32).ok())
        .or(token.parse().map(|it: StorageClass| it as u32).ok())
        .or(token.parse().map(|it: Decoration| it as u32).ok())
        .or(token.parse().map(|it: BuiltIn| it as u32).ok())
        .or(token.parse().map(|it: ExecutionModel| it as u32).ok())
        .or(token.parse().map(|it: ExecutionMode| it as u32).ok())
        .unwrap_or_else(|| instruction(token).opcode as u32)
}

/// A group of 32 threads, in which `code` goes on from the block `%start` and turns `%n`, the
/// thread's word of `data`, into `%result`. `%0` to `%9` are constants of the type `%uint`.
pub fn kernel(globals: &str, code: &str) -> Vec<u32> {
    let digits = (0..10).map(|n| format!("%{n} = Constant %uint {n};"));
    let digits: String = digits.collect();
    assemble(&format!(
        r#"EntryPoint GLCompute %main "main"; ExecutionMode %main LocalSize 32 1 1;
        Name %data "data"; Decorate %index BuiltIn LocalInvocationIndex;
        Decorate %words ArrayStride 4; MemberDecorate %block 0 Offset 0;
        %void = TypeVoid; %bool = TypeBool; %uint = TypeInt 32 0; %action = TypeFunction %void;
        %words = TypeRuntimeArray %uint; %block = TypeStruct %words;
        %to_block = TypePointer StorageBuffer %block; %to_word = TypePointer StorageBuffer %uint;
        %to_index = TypePointer Input %uint; {digits}
        %data = Variable %to_block StorageBuffer; %index = Variable %to_index Input; {globals}
        %main = Function %void 0 %action; %start = Label;
        %i = Load %uint %index; %place = AccessChain %to_word %data %0 %i; %n = Load %uint %place;
        {code}
        Store %place %result; Return; FunctionEnd;"#
    ))
}
