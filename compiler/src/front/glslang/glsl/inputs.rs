//! What a fragment shader may use without declaring it.

use super::declarations::{Declaration, Kind};
use crate::front::glslang::tokens::Token;

/// Names and their declarations. Small uniforms come first, since the machine copies a constant
/// buffer up to the last word that is used.
const IMPLICIT: [(&str, &str); 18] = [
    ("iResolution", "uniform vec3 iResolution;"),
    ("iTime", "uniform float iTime;"),
    ("iGlobalTime", "uniform float iGlobalTime;"),
    ("iFrame", "uniform int iFrame;"),
    ("iTimeDelta", "uniform float iTimeDelta;"),
    ("iFrameRate", "uniform float iFrameRate;"),
    ("iSampleRate", "uniform float iSampleRate;"),
    ("iMouse", "uniform vec4 iMouse;"),
    ("iDate", "uniform vec4 iDate;"),
    ("iChannelResolution", "uniform vec3 iChannelResolution[4];"),
    ("iChannelTime", "uniform float iChannelTime[4];"),
    ("iChannel0", "uniform sampler2D iChannel0;"),
    ("iChannel1", "uniform sampler2D iChannel1;"),
    ("iChannel2", "uniform sampler2D iChannel2;"),
    ("iChannel3", "uniform sampler2D iChannel3;"),
    (
        "gl_FragColor",
        "layout(location = 0) out vec4 FragColor_mugo0;",
    ),
    (
        "gl_FragData",
        "layout(location = 0) out vec4 FragData_mugo0[1];",
    ),
    ("", ""),
];

/// The declarations of what the source mentions and does not declare.
pub(super) fn declare(tokens: &mut [Token], declarations: &[Declaration]) -> Vec<Token<'static>> {
    let declares = |name: &str| {
        (declarations.iter()).any(|d| {
            tokens[d.name].text == name && matches!(d.kind, Kind::Global | Kind::Function)
                || tokens[d.name].text == name && d.kind == Kind::Member
        })
    };
    let mut added = Vec::new();
    for (name, declaration) in IMPLICIT {
        let first = tokens.iter().find(|token| token.text == name);
        if let Some(first) = first.filter(|_| !declares(name)) {
            added.push(Token::ours(declaration, first.place));
        }
    }
    for token in tokens {
        if let "gl_FragColor" | "gl_FragData" = &*token.text {
            token.text = format!("{}_mugo0", &token.text[3..]).into();
        }
    }
    added
}
