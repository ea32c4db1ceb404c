//! Leaves no unfinished file behind when a signal ends the command.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::ffi::c_int;
use std::sync::mpsc;

/// Starts a thread that removes the staged files, and then lets the signal end the process.
pub fn watch() {
    let (ready, wait) = mpsc::channel::<()>();
    // The thread catches the signals itself, so that they keep their usual effect if it cannot start.
    let _ = std::thread::Builder::new().name("signals".into()).spawn(move || {
        let wanted = [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(|&s| !is_ignored(s));
        let Ok(mut signals) = Signals::new(wanted) else { return };
        drop(ready);
        // Once SIGXFSZ is caught, a write beyond `ulimit -f` fails like any other.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            samebits_files::abandon_staged();
            let _ = emulate_default_handler(signal);
        }
    });
    let _ = wait.recv();
}

/// Whether the parent, such as `nohup`, asked that the signal have no effect.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: Zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
