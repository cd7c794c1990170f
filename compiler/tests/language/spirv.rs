//! What optimisers and other compilers emit, and naga and glslang do not.

use crate::assembler::kernel;
use crate::rig::{for_each, glsl, spv};
use mugo_compiler::{Language, Options, Spirv, compile};

fn run(globals: &str, code: &str) -> Vec<u32> {
    spv(&kernel(globals, code)).on(&for_each(|n| n))
}

/// Fibonacci's numbers: each phi takes what another had, and one is used after the loop.
pub const PHIS: &str = "Branch %head;
    %head = Label; %a = Phi %uint %0 %start %b %next; %b = Phi %uint %1 %start %sum %next;
    %k = Phi %uint %0 %start %k1 %next; %more = ULessThan %bool %k %n;
    LoopMerge %done %next 0; BranchConditional %more %next %done;
    %next = Label; %sum = IAdd %uint %a %b; %k1 = IAdd %uint %k %1; Branch %head;
    %done = Label; %result = CopyObject %uint %a;";

#[test]
fn phis_change_all_at_once() {
    let fibonacci = |n| (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0;
    assert_eq!(run("", PHIS), for_each(fibonacci));
}

#[test]
fn a_loop_of_one_block_runs() {
    let code = "Branch %head;
        %head = Label; %x = Phi %uint %1 %start %result %head; %result = IMul %uint %x %3;
        %more = ULessThan %bool %result %n; LoopMerge %done %head 0;
        BranchConditional %more %head %done; %done = Label;";
    let power_from = |n| (1..).map(|k| 3u32.pow(k)).find(|&x| x >= n).unwrap();
    assert_eq!(run("", code), for_each(power_from));
}

/// The default falls into a case, another case into the default, and their blocks are out of order.
pub const SWITCH: &str = "SelectionMerge %end 0; Switch %n %other 1 %one 2 %two 3 %end 4 %two;
    %two = Label; %c = Phi %uint %n %start %b1 %other; %c1 = IMul %uint %c %5; Branch %end;
    %other = Label; %b = Phi %uint %n %start %9 %one; %b1 = IAdd %uint %b %2; Branch %two;
    %one = Label; Branch %other;
    %end = Label; %result = Phi %uint %7 %start %c1 %two;";

#[test]
fn cases_fall_through_in_the_order_of_their_branches() {
    let expected = for_each(|n| match n {
        1 => (9 + 2) * 5,
        2 | 4 => n * 5,
        3 => 7,
        _ => (n + 2) * 5,
    });
    assert_eq!(run("", SWITCH), expected);
}

#[test]
fn a_switch_of_no_cases_is_something_to_break_out_of() {
    let code = "SelectionMerge %end 0; Switch %0 %body;
        %body = Label; %small = ULessThan %bool %n %5; BranchConditional %small %end %rest;
        %rest = Label; %large = UGreaterThan %bool %n %9; SelectionMerge %join 0;
        BranchConditional %large %early %join;
        %early = Label; Branch %end;
        %join = Label; %twice = IAdd %uint %n %n; Branch %end;
        %end = Label; %result = Phi %uint %1 %body %2 %early %twice %join;";
    let expected = for_each(|n| match n {
        ..5 => 1,
        10.. => 2,
        _ => 2 * n,
    });
    assert_eq!(run("", code), expected);
}

#[test]
fn composites_are_copied_inserted_into_and_undefined_as_zero() {
    let globals = "%pair = TypeVector %uint 2; %a = TypeStruct %uint %pair;
        %b = TypeStruct %uint %pair; %nothing = Undef %a;";
    let code = "%x = CompositeInsert %a %n %nothing 1 0; %y = CopyLogical %b %x;
        %v = CompositeExtract %pair %y 1; %odd = BitwiseAnd %uint %n %1;
        %w = VectorInsertDynamic %pair %v %7 %odd; %u = VectorShuffle %pair %v %w 3 2;
        %result = VectorExtractDynamic %uint %u %n;";
    let expected = for_each(|n| {
        let mut w = [n, 0];
        w[n as usize & 1] = 7;
        *[w[1], w[0]].get(n as usize).unwrap_or(&0)
    });
    assert_eq!(run(globals, code), expected);
}

#[test]
fn a_modulo_has_the_sign_of_its_divisor() {
    for divisor in [5, -5] {
        let globals = format!("%divisor = Constant %uint {divisor};");
        let code = "%x = ISub %uint %n %9; %result = SMod %uint %x %divisor;";
        let floored = |x: f64| x - f64::from(divisor) * (x / f64::from(divisor)).floor();
        let expected = for_each(|n| floored(f64::from(n) - 9.0) as i32 as u32);
        assert_eq!(run(&globals, code), expected);
    }
}

const SPECIALISED: &str = r#"Name %side "side"; Decorate %side SpecId 7;
    %side = SpecConstant %uint 3; %area = SpecConstantOp %uint IMul %side %side;
    %pair = TypeVector %uint 2; %both = SpecConstantComposite %pair %side %area;
    %swapped = SpecConstantOp %pair VectorShuffle %both %both 1 0;
    %first = SpecConstantOp %uint CompositeExtract %swapped 0;
    ExecutionModeId %main LocalSizeId %first %1 %1;"#;

#[test]
fn specialisation_constants_are_set_by_name_or_id_and_size_the_group() {
    let words = kernel(SPECIALISED, "%result = IAdd %uint %n %area;");
    // The mode that `kernel` gives goes to a function that is not there.
    let mode = words
        .windows(4)
        .position(|it| it == [17, 32, 1, 1])
        .unwrap();
    let words = [&words[..mode - 1], &[0], &words[mode..]].concat();
    for (case, area) in [
        (spv(&words), 9),
        (spv(&words).define("side", "4"), 16),
        (spv(&words).define("7", "0x5"), 25),
    ] {
        let expected = for_each(|thread| if thread < area { area } else { 0 });
        assert_eq!(case.on(&[0; 32]), expected);
    }
    let unknown = spv(&words).define("sides", "4").error();
    assert!(unknown.message.contains("`sides`"), "{unknown}");
    let misfit = spv(&words).define("side", "1.5").error();
    assert!(misfit.message.contains("`1.5`"), "{misfit}");
}

#[test]
fn a_module_from_elsewhere_has_its_origin_at_the_top() {
    let source = "out vec4 colour; void main() { colour = gl_FragCoord; }";
    let words = glsl(source).translate().unwrap().words;
    let expected = [[0.5, 0.5, 0.0, 1.0], [0.5, 1.5, 0.0, 1.0]];
    assert_eq!(spv(&words).draw(1, 2), expected);
}

#[test]
fn several_entry_points_are_listed_and_one_is_chosen_by_name() {
    let globals = r#"EntryPoint GLCompute %main "twin"; EntryPoint Vertex %main "corner";"#;
    let module = Spirv::new(kernel(globals, PHIS), Language::Spirv);
    let with = |entry: Option<&str>| {
        let mut options = Options::default();
        options.entry = entry.map(String::from);
        compile(&module, &options).map_err(|error| error.to_string())
    };
    assert!(with(None).unwrap_err().contains("`main`, `twin`"));
    assert!(with(Some("third")).unwrap_err().contains("`third`"));
    assert!(with(Some("corner")).unwrap_err().contains("vertex"));
    assert!(with(Some("twin")).is_ok());
}
