//! Makes unset variables zero each time their declaration is reached, as browsers do.
//!
//! SPIR-V declares all variables at the start of their function, where they become zero. That is
//! not enough in a loop, nor for an `out` parameter, which is a variable of the caller's.

use super::declarations::{Declaration, Kind, is_basic_type};
use crate::front::glslang::tokens::{Edits, RENAMED, Token, spell};
use std::ops::Range;

pub(super) fn unset_variables(tokens: &[Token], declarations: &[Declaration], edits: &mut Edits) {
    let spell = |range: &Range<usize>| spell(&tokens[range.clone()]);
    for declaration in declarations.iter().filter(|d| d.value.is_none()) {
        let Declaration { ty, sizes, .. } = declaration;
        let name = &tokens[declaration.name].text;
        let is_basic = ty.len() == 1 && sizes.is_empty() && is_basic_type(&tokens[ty.start].text);
        // A struct or an array is copied from a twin that is never written.
        let twin = format!("zero{RENAMED}{}", declaration.name);
        match declaration.kind {
            // A constant with no value is a mistake, which this would hide.
            _ if declaration.is("const", tokens) => {}
            Kind::Local { is_outermost } if !is_outermost => {
                let last = sizes.end - 1;
                if is_basic {
                    edits.append(last, format!("= {}(0)", spell(ty)));
                } else {
                    edits.append(declaration.name - 1, format!("{twin} {},", spell(sizes)));
                    edits.append(last, format!("= {twin}"));
                }
            }
            Kind::Parameter(Some(body)) if declaration.is("out", tokens) => {
                let (ty, sizes) = (spell(ty), spell(sizes));
                let code = match is_basic {
                    true => format!("{name} = {ty}(0);"),
                    false => format!("{ty} {twin} {sizes}; {name} = {twin};"),
                };
                edits.append(body, code);
            }
            _ => {}
        }
    }
}
