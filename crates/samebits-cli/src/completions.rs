//! `samebits completions`.

use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  samebits completions bash > ~/.local/share/bash-completion/completions/samebits
  samebits completions zsh > ~/.zfunc/_samebits
  samebits completions fish > ~/.config/fish/completions/samebits.fish")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<String> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Command::command(),
            "samebits",
            &mut script,
        );
        Ok(String::from_utf8(script)?)
    }
}
