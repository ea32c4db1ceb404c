//! An empty folder to run the command in, and readers for what it writes there.

use num_complex::Complex32;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

const SAMEBITS: &str = env!("CARGO_BIN_EXE_samebits");

pub struct Folder(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Its standard output. It must succeed, with nothing on stderr: no warning and no progress.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let outcome = outcome(command);
    assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{command:?}: {outcome:?}");
    outcome.stdout
}

/// PoCL names its CPU devices after the driver that runs them.
pub fn pocl() -> Option<&'static samebits::Device> {
    crate::machine::devices().iter().find(|device| {
        ["pthread-", "cpu-"].iter().any(|driver| device.description().starts_with(driver))
    })
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds `scene.npz`: a swath of 16 m, and one target at (2, -1) of amplitude 3 - 4i.
    pub fn with_scene() -> Self {
        let folder = Self::new();
        folder.run("sar simulate --pulses 64 --samples 64 --target 2,-1,0,3,-4 -o scene.npz");
        folder
    }

    /// Copies in one of the files that NumPy or SciPy wrote for the readers' tests.
    pub fn add_fixture(&self, name: &str) {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samebits-sar/tests/fixtures");
        std::fs::copy(fixtures.join(name), self.path(name)).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The command with these arguments, which are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_via(&[], arguments)
    }

    /// The same, started by another program.
    pub fn command_via(&self, launcher: &[&str], arguments: &str) -> Command {
        let mut words = launcher.iter().copied().chain([SAMEBITS]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(arguments.split_whitespace());
        command.current_dir(&self.0).env_remove("SAMEBITS_DEVICE");
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeeds(&mut self.command(arguments))
    }

    /// It must end with this status and one message that gives the cause, and change no file.
    #[track_caller]
    pub fn refuses(&self, command: &mut Command, status: i32, cause: &str) {
        let before = self.contents();
        let Outcome { status: found, stdout, stderr } = outcome(command);
        assert_eq!((found, stdout.as_str()), (Some(status), ""), "{command:?}: {stderr}");
        assert!(stderr.starts_with("error: ") && stderr.contains(cause), "{command:?}: {stderr}");
        assert_eq!(stderr.matches("error: ").count(), 1, "{command:?}: {stderr}");
        assert!(self.contents() == before, "{command:?} changed a file");
    }

    /// Every name in the folder, with its bytes if it is a file.
    pub fn contents(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        let entries = std::fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        entries
            .map(|entry| {
                (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).ok())
            })
            .collect()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The rows of a complex64 matrix in C order.
    pub fn npy(&self, name: &str) -> Vec<Vec<Complex32>> {
        let bytes = self.read(name);
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        assert_eq!((file.dtype().descr().as_str(), file.order()), ("'<c8'", npyz::Order::C));
        let &[_, columns] = file.shape() else { panic!("{name} is not a matrix") };
        file.into_vec().unwrap().chunks(columns as usize).map(<[_]>::to_vec).collect()
    }

    /// The rows of a grey picture, from the top.
    pub fn png(&self, name: &str) -> Vec<Vec<u8>> {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap();
        let mut greys = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut greys).unwrap();
        assert_eq!(
            (frame.color_type, frame.bit_depth),
            (png::ColorType::Grayscale, png::BitDepth::Eight)
        );
        greys.chunks(frame.line_size).map(<[_]>::to_vec).collect()
    }
}

/// The row and column of the brightest pixel.
pub fn peak<T>(rows: &[Vec<T>], brightness: impl Fn(&T) -> f32) -> [usize; 2] {
    let places =
        (0..rows.len()).flat_map(|row| (0..rows[row].len()).map(move |column| [row, column]));
    let at = |&[row, column]: &[usize; 2]| brightness(&rows[row][column]);
    places.max_by(|a, b| at(a).total_cmp(&at(b))).unwrap()
}
