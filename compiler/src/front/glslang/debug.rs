//! Gives a module the user's own files, lines and names.

use super::sources::Sources;
use super::tokens::{RENAMED, Token, index_of_line};
use rspirv::spirv::Op;

const HEADER_WORDS: usize = 5;
/// Where the header holds the first id that is not in use.
const BOUND: usize = 3;

/// `module` is glslang's, made from `tokens`.
pub(super) fn restore(module: &[u32], tokens: &[Token], sources: &Sources) -> Vec<u32> {
    let (header, mut rest) = module.split_at(HEADER_WORDS);
    let mut restored = header.to_vec();
    let first_file = header[BOUND];
    restored[BOUND] += sources.files.len() as u32;
    let mut files = sources.files.iter().zip(first_file..);
    while let [first, ..] = rest {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        let mut emit = |op: Op, operands: &[u32], string: Option<&str>| {
            let string = string.map(encode).unwrap_or_default();
            let length = 1 + operands.len() + string.len();
            restored.push((length as u32) << 16 | op as u32);
            restored.extend(operands.iter().chain(&string));
        };
        match (Op::from_u32(first & 0xffff), &instruction[1..]) {
            (Some(Op::String), operands) => {
                emit(Op::String, operands, None);
                for (file, id) in files.by_ref() {
                    emit(Op::String, &[id], Some(&file.path.to_string_lossy()));
                }
            }
            // It would hold the tokens, which are of no use to anyone.
            (Some(Op::Source), [language, version, ..]) => {
                emit(Op::Source, &[*language, *version, first_file], None);
            }
            (Some(Op::SourceContinued), _) => {}
            (Some(Op::Line), &[_, line, _]) => {
                match index_of_line(tokens, line).and_then(|index| tokens[index].place) {
                    Some(at) => emit(Op::Line, &[first_file + at.file, at.line, at.column], None),
                    None => emit(Op::NoLine, &[], None),
                }
            }
            (Some(op @ (Op::Name | Op::MemberName)), operands) => {
                let (target, name) = operands.split_at(if op == Op::Name { 1 } else { 2 });
                emit(op, target, Some(&decode(name).replace(RENAMED, "")));
            }
            _ => restored.extend(instruction),
        }
    }
    restored
}

fn decode(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
}

fn encode(string: &str) -> Vec<u32> {
    let mut bytes = string.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    let words = bytes.as_chunks().0.iter();
    words.copied().map(u32::from_le_bytes).collect()
}
