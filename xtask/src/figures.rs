//! `cargo xtask size` and `cargo xtask bench`. Both fail when a figure is over its limit.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSegment, ObjectSymbol};

use crate::firmware::{self, BOARDS, CORTEX_M4F, RV32};
use crate::shell::{Run, announce, cargo, read_file};

/// The flash that `mugo-vm` may take with no optional features.
const VM_FLASH_LIMIT: u64 = 32 * 1024;

pub fn size() -> Result<()> {
    let images = firmware::build()?;
    announce("building the size probes");
    let probe = |name, features| firmware::probe(name, CORTEX_M4F, "release", features);
    let empty = flash_bytes(&probe("empty", "")?)?;
    let full = flash_bytes(&probe("vm", "all")?)? - empty;
    let tuned = flash_bytes(&probe("vm", "mugo-vm/tuned")?)? - empty;
    let bare_image = probe("vm", "")?;
    let (bare, builtins) = (
        flash_bytes(&bare_image)? - empty,
        builtin_bytes(&bare_image)?,
    );

    println!("Flash that mugo-vm adds on the Cortex-M4F, mugo-isa included, in bytes");
    println!("  no optional features         {bare:>7}   (limit {VM_FLASH_LIMIT})");
    println!("    of which compiler builtins {builtins:>7}");
    println!("  feature `tuned` alone        {tuned:>7}");
    println!("  all features                 {full:>7}");
    println!();
    println!(
        "{:<16}{:>10}{:>10}{:>10}{:>12}",
        "firmware", "flash", "statics", "stack", "for jobs"
    );
    for (board, _) in BOARDS {
        let image = images.join(board).with_extension("elf");
        let flash = flash_bytes(&image)?;
        let [stack, statics, jobs] = ram_bytes(&image)?;
        println!("{board:<16}{flash:>10}{statics:>10}{stack:>10}{jobs:>12}");
    }
    ensure!(
        bare <= VM_FLASH_LIMIT,
        "mugo-vm takes {bare} bytes of flash, and may take {VM_FLASH_LIMIT}"
    );
    Ok(())
}

/// The bytes that a programmer would write.
fn flash_bytes(image: &Path) -> Result<u64> {
    let bytes = read_file(image)?;
    // The linker may map the file's own headers too, which are not part of the image.
    let file = object::File::parse(&*bytes)?;
    let ranges = file.segments().map(|segment| segment.file_range());
    Ok(ranges
        .filter(|&(offset, _)| offset > 0)
        .map(|(_, len)| len)
        .sum())
}

/// The bytes of `memcpy` and its kin, which most firmware has anyway.
fn builtin_bytes(image: &Path) -> Result<u64> {
    let bytes = read_file(image)?;
    let is_builtin = |name: &str| {
        name.contains("compiler_builtins")
            || name.starts_with("__aeabi_")
            || name.starts_with("mem")
    };
    let file = object::File::parse(&*bytes)?;
    let builtins = file
        .symbols()
        .filter(|symbol| symbol.name().is_ok_and(is_builtin));
    // One function may have several names.
    let functions: BTreeMap<_, _> = builtins
        .map(|symbol| (symbol.address(), symbol.size()))
        .collect();
    Ok(functions.values().sum())
}

/// The stack, the statics and the memory for jobs, which `layout.x` puts in that order.
fn ram_bytes(image: &Path) -> Result<[u64; 3]> {
    let bytes = read_file(image)?;
    let file = object::File::parse(&*bytes)?;
    let address = |name| {
        let symbol = file.symbol_by_name(name);
        Ok::<_, anyhow::Error>(
            symbol
                .with_context(|| format!("{} lacks {name}", image.display()))?
                .address(),
        )
    };
    let [stack, statics, jobs, end] =
        ["_stack_end", "_stack_start", "__sheap", "_memory_end"].map(address);
    let (statics, jobs) = (statics?, jobs?);
    Ok([statics - stack?, jobs - statics, end? - jobs])
}

pub fn bench() -> Result<()> {
    let environment = firmware::environment()?;
    announce("building the native twins and the benchmark");
    let mut command = cargo("run --quiet --release -p mugo-bench --");
    for target in [CORTEX_M4F, RV32] {
        command.arg(firmware::probe("twins", target, "twins", "")?);
    }
    command.envs(environment).run()
}
