//! Branches, loops, switches and calls.

use crate::rig::{for_each, glsl_function, hlsl_function, wgsl_function};

#[test]
fn loops_break_and_continue() {
    let source = "uint f(uint n) {
        uint sum = 0u;
        for (uint i = 0u; i < n; i++) {
            if (i % 3u == 1u) continue;
            uint j = 0u;
            while (true) { if (++j > i) break; if (j == 2u) continue; sum += j; }
            if (sum > 500u) break;
        }
        return sum;
    }";
    let expected = for_each(|n| {
        let mut sum = 0;
        for i in (0..n).filter(|i| i % 3 != 1) {
            sum += (1..=i).filter(|&j| j != 2).sum::<u32>();
            if sum > 500 {
                break;
            }
        }
        sum
    });
    assert_eq!(glsl_function(source), expected);
    assert_eq!(hlsl_function(source), expected);
}

#[test]
fn a_continue_in_a_do_loop_goes_to_its_test() {
    let source = "uint f(uint n) {
        uint i = 0u, odd = 0u;
        do { if (++i % 2u == 0u) continue; odd++; } while (i < n);
        return odd;
    }";
    assert_eq!(glsl_function(source), for_each(|n| n.max(1).div_ceil(2)));
}

#[test]
fn a_continuing_block_sees_the_values_of_the_body() {
    let source = "fn f(n: u32) -> u32 {
        var x = n; var skipped = 0u;
        loop {
            let next = x + 3u;
            if x % 2u == 0u { continue; }
            skipped += 1u;
            continuing { x = next; break if x > 20u; }
        }
        return x * 100u + skipped;
    }";
    let expected = for_each(|n| {
        let passes = Vec::from_iter((n..=n.max(20)).step_by(3));
        (passes.last().unwrap() + 3) * 100 + passes.iter().map(|x| x % 2).sum::<u32>()
    });
    assert_eq!(wgsl_function(source), expected);
}

#[test]
fn a_return_leaves_all_its_loops_and_not_the_callers() {
    let source = "fn factor(n: u32) -> vec2u {
        for (var a = 2u; a < n; a++) {
            for (var b = a; b < n; b++) { if a * b == n { return vec2(a, b); } }
        }
        return vec2(1u, n);
    }
    fn f(n: u32) -> u32 {
        var sum = 0u;
        for (var k = 0u; k < 3u; k++) { sum += dot(factor(n + k), vec2(100u, 1u)); }
        return sum;
    }";
    let factor = |n: u32| (2..n).find(|&a| n.is_multiple_of(a)).unwrap_or(1);
    let expected = for_each(|n| (n..n + 3).map(|m| factor(m) * 100 + m / factor(m)).sum());
    assert_eq!(wgsl_function(source), expected);
}

#[test]
fn a_switch_falls_through_breaks_continues_and_returns() {
    let source = "uint f(uint n) {
        uint x = 0u;
        for (uint i = 0u; i < 2u; i++) {
            switch (n + i) {
                case 1u: x += 1u;
                case 2u: case 3u: x += 10u; if (n == 2u) break;
                default: x += 100u;
                case 7u: x += 1000u; break;
                case 9u: continue;
                case 12u: return x + 5u;
            }
            x *= 2u;
        }
        return x;
    }";
    let expected = for_each(|n| {
        let mut x = 0;
        for i in 0..2 {
            x += match n + i {
                1 => 1111,
                2 | 3 if n == 2 => 10,
                2 | 3 => 1110,
                7 => 1000,
                9 => continue,
                12 => return x + 5,
                _ => 1100,
            };
            x *= 2;
        }
        x
    });
    assert_eq!(glsl_function(source), expected);
    assert_eq!(hlsl_function(source), expected);
}

#[test]
fn a_switch_of_many_cases_needs_no_deep_stack() {
    let cases =
        (0..100).map(|n| format!("case {n}u: {{ data[{n} + 32] = 1u; return {}u; }}", n * n));
    let cases: String = cases.collect();
    let source =
        format!("fn f(n: u32) -> u32 {{ switch n * 4u {{ {cases} default: {{}} }} return 7u; }}");
    let expected = for_each(|n| if n < 25 { 16 * n * n } else { 7 });
    assert_eq!(wgsl_function(&source), expected);
}

#[test]
fn logical_operators_stop_early() {
    let source = "uint calls;
    bool note(uint bit, bool holds) { calls |= bit; return holds; }
    uint f(uint n) {
        bool b = note(1u, n > 4u) && note(2u, n < 9u) || note(4u, n == 20u);
        return calls + (b ? 8u : note(16u, true) ? 0u : 1u);
    }";
    let expected = for_each(|n| match n {
        ..5 => 1 + 4,
        5..9 => 1 + 2 + 8,
        20 => 1 + 2 + 4 + 8,
        _ => 1 + 2 + 4,
    });
    assert_eq!(glsl_function(source), expected);
}

#[test]
fn what_is_unset_or_not_returned_is_zero() {
    let source = "uint global;
    uint count() { uint unset; return ++unset + global++; }
    uint partial(uint n) { if (n > 3u) return n; }
    uint f(uint n) {
        uint sum = 0u;
        for (int i = 0; i < 3; i++) sum += count();
        return sum + partial(n);
    }";
    let expected = for_each(|n| 1 + 2 + 3 + if n > 3 { n } else { 0 });
    assert_eq!(glsl_function(source), expected);
}

#[test]
fn pointers_and_inout_parameters_reach_the_callers_variables() {
    let expected = for_each(|n| {
        if n % 2 == 0 {
            100 * (n + 1) + 2
        } else {
            102 + n
        }
    });
    let source = "fn add(to: ptr<function, vec2u>, n: u32) { to[n % 2u] += n; }
    fn f(n: u32) -> u32 { var a = vec2(1u, 2u); add(&a, n); return 100u * a[0] + a[1]; }";
    assert_eq!(wgsl_function(source), expected);
    let source = "void add(inout uint to, uint n, out uint scale) { to += n; scale = 100u; }
    uint f(uint n) {
        uint a[2] = { 1u, 2u }; uint scale;
        add(a[n % 2u], n, scale);
        return scale * a[0] + a[1];
    }";
    assert_eq!(glsl_function(source), expected);
    assert_eq!(hlsl_function(source), expected);
}
