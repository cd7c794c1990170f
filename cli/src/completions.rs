//! `mugo completions`.

use crate::args::Cli;
use crate::failure::Failure;
use crate::output::print;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "\
Have the shell read the script when it starts.

Examples:
  mugo completions bash > mugo.bash
  mugo completions zsh > _mugo
  mugo completions fish > mugo.fish
  mugo completions powershell > mugo.ps1")]
pub struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn completions(args: &Args) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mugo", &mut script);
    print(&String::from_utf8_lossy(&script))
}
