//! Runs that a signal cuts short, and disks without room.

use crate::support::{Folder, succeeds};
use libc::{SIGHUP, SIGINT, SIGTERM};
use samebits_files::Staged;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

fn wait_for(child: &mut Child, what: &str, done: impl Fn(&mut Child) -> bool) {
    let start = Instant::now();
    while !done(child) {
        if start.elapsed() > Duration::from_secs(20) {
            child.kill().unwrap();
            panic!("the command did not {what}");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Sends signals to a long run once it has begun its outputs, and returns the one that ended it.
fn interrupt(launcher: &[&str], signals: &[i32]) -> Option<i32> {
    let folder = Folder::new();
    folder.run("sar simulate --pulses 4096 --samples 16 -o scene.npz");
    folder.write("old.npy", "an earlier image");
    let before = folder.contents();
    let form =
        "sar form scene.npz --size 1500 --device cpu:scalar --threads 1 -o old.npy -o new.png";
    let mut child = folder.command_via(launcher, form).spawn().unwrap();
    // The check that an output can be written stages only one file at a time.
    let staged = || std::fs::read_dir(folder.path("")).unwrap().count() >= before.len() + 2;
    wait_for(&mut child, "stage its outputs", |_| staged());
    for signal in signals {
        std::thread::sleep(Duration::from_millis(50));
        succeeds(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())));
    }
    wait_for(&mut child, "end", |child| child.try_wait().unwrap().is_some());
    assert!(folder.contents() == before);
    child.wait().unwrap().signal()
}

#[test]
fn a_signal_leaves_the_folder_as_it_was() {
    // The tests themselves may run with some signals ignored.
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        assert_eq!(interrupt(&["env", "--default-signal"], &[signal]), Some(signal));
    }
}

#[test]
fn a_run_under_nohup_survives_a_hangup() {
    let like_nohup = ["env", "--default-signal", "--ignore-signal=HUP"];
    assert_eq!(interrupt(&like_nohup, &[SIGHUP, SIGTERM]), Some(SIGTERM));
}

#[test]
fn an_output_larger_than_the_disk_is_refused_at_once() {
    let folder = Folder::new();
    let staged = Staged::create(&folder.path("huge.tif")).unwrap();
    staged.check_room(1).unwrap();
    let error = staged.check_room(1 << 60).unwrap_err().to_string();
    assert!(error.contains("huge.tif: it needs 1.0 EiB, and the disk has only"), "{error}");
    drop(staged);
    assert!(folder.contents().is_empty());
}
