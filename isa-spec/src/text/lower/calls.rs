//! Puts functions after their callers, as the machine needs them, and numbers the calls.

use super::Code;
use super::flow::{Call, MAIN, Routine};
use crate::build::Instruction;
use crate::text::error::{Fault, Result, quote};
use crate::text::listing::Address;
use crate::{Control, limits};
use alloc::collections::BTreeMap;
use alloc::{format, vec, vec::Vec};

/// The code of all the routines, one after another.
pub fn link(mut routines: Vec<Routine<'_>>) -> Result<Code> {
    let callees = callees(&routines)?;
    let order = callers_first(&routines, &callees)?;
    check_depth(&routines, &callees, &order)?;
    let mut numbers = vec![0; routines.len()];
    for (number, &function) in order[MAIN + 1..].iter().enumerate() {
        numbers[function] = number as u8;
    }
    let mut code = Code::default();
    for index in order {
        let routine = &mut routines[index];
        for (call, &callee) in routine.calls.iter().zip(&callees[index]) {
            routine.code.instructions[call.index] =
                Instruction::Control(Control::Call(numbers[callee]));
        }
        code.instructions.append(&mut routine.code.instructions);
        code.spans.append(&mut routine.code.spans);
        code.control(Control::End, routine.span);
    }
    Ok(code)
}

/// For each call of each routine, the routine that it calls.
fn callees(routines: &[Routine<'_>]) -> Result<Vec<Vec<usize>>> {
    let mut by_name = BTreeMap::new();
    for (index, routine) in routines.iter().enumerate() {
        if routine
            .names
            .iter()
            .any(|&name| by_name.insert(name, index).is_some())
        {
            return Err(routine.span.fault("another function has this name"));
        }
    }
    let missing = |call: &Call<'_>| -> Fault {
        let functions = by_name.keys().filter_map(|name| match name {
            Address::Function(name) => Some(*name),
            _ => None,
        });
        match call.to {
            Address::Number(number) => call
                .span
                .fault(format!("there is no instruction {number} to call")),
            Address::Label(label) => call
                .span
                .fault(format!("there is no label {}", quote(label))),
            Address::Function(name) => {
                let fault = call
                    .span
                    .fault(format!("there is no function {}", quote(name)));
                fault
                    .help("define it between `func` and `endfunc`")
                    .suggest(name, functions)
            }
        }
    };
    let callee = |call: &Call<'_>| by_name.get(&call.to).copied().ok_or_else(|| missing(call));
    routines
        .iter()
        .map(|routine| routine.calls.iter().map(callee).collect())
        .collect()
}

/// An order that is right already is kept, so that a disassembly gives the same bytes.
fn callers_first(routines: &[Routine<'_>], callees: &[Vec<usize>]) -> Result<Vec<usize>> {
    // For each routine not yet placed, the calls to it from others that are not.
    let mut waiting = vec![Some(0usize); routines.len()];
    for &callee in callees.iter().flatten() {
        waiting[callee] = waiting[callee].map(|calls| calls + 1);
    }
    let mut order = Vec::new();
    while let Some(next) = waiting.iter().position(|&calls| calls == Some(0)) {
        waiting[next] = None;
        order.push(next);
        for &callee in &callees[next] {
            waiting[callee] = waiting[callee].map(|calls| calls - 1);
        }
    }
    let Some(mut function) = waiting.iter().position(Option::is_some) else {
        return Ok(order);
    };
    // Each function that is left has a caller that is left, so going from callee to caller for
    // as many steps as there are routines ends inside a cycle.
    let mut callers = vec![(0, routines[function].span); routines.len()];
    for caller in (0..routines.len()).filter(|&caller| waiting[caller].is_some()) {
        for (call, &callee) in routines[caller].calls.iter().zip(&callees[caller]) {
            callers[callee] = (caller, call.span);
        }
    }
    for _ in routines {
        function = callers[function].0;
    }
    let fault = callers[function].1.fault("this call is recursive");
    Err(fault.help("a function may not call itself, even through others; use a loop"))
}

fn check_depth(routines: &[Routine<'_>], callees: &[Vec<usize>], order: &[usize]) -> Result<()> {
    // How many constructs and calls can be open when each routine starts, if it ever does.
    let mut entry = vec![None; routines.len()];
    entry[MAIN] = Some(0);
    for &index in order {
        let Some(base) = entry[index] else {
            continue;
        };
        for (call, &callee) in routines[index].calls.iter().zip(&callees[index]) {
            let depth = base + call.depth + 1;
            let deepest = depth + routines[callee].depth;
            call.span.within(
                "open ifs, loops and calls",
                deepest as u64,
                limits::CONTROL_DEPTH as u64,
            )?;
            entry[callee] = entry[callee].max(Some(depth));
        }
    }
    Ok(())
}
