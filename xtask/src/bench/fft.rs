//! The FFT of complex rows, beside SciPy on a CPU and cuFFT on a GPU.

use super::{ask, time};
use anyhow::Result;
use num_complex::{Complex, Complex64};
use samebits::fft::Fft;
use samebits::{Device, Float};
use serde_json::json;

#[derive(clap::Args)]
pub struct Transforms {
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    devices: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "64,1152,2048,4096,9288,10007,1048576")]
    lengths: Vec<std::num::NonZero<usize>>,
    /// A Python that has SciPy, and for a GPU CuPy
    #[arg(long, default_value = "python3")]
    python: String,
}

const CPU_LEN: usize = 1 << 22;
const GPU_LEN: usize = 1 << 27;
const REPEATS: usize = 11;

impl Transforms {
    pub fn run(self) -> Result<()> {
        println!("Rows that make up {CPU_LEN} elements on one CPU thread, or {GPU_LEN} on a GPU");
        println!("The error is the root mean square of a round trip's, over that of the rows");
        println!("device      type       length       ms  peer ms    error");
        for name in &self.devices {
            let device = Device::request().name(name).threads(1).open()?;
            self.compare(&device, "float32", |x| x as f32)?;
            self.compare(&device, "float64", |x| x)?;
        }
        println!();
        Ok(())
    }

    fn compare<T: Float + Into<f64>>(
        &self,
        device: &Device,
        dtype: &str,
        round: fn(f64) -> T,
    ) -> Result<()> {
        let (total, peer) = if device.is_cpu() { (CPU_LEN, "SciPy") } else { (GPU_LEN, "cuFFT") };
        let shapes: Vec<_> =
            self.lengths.iter().map(|&len| [(total / len).max(1), len.get()]).collect();
        let job =
            json!({"shapes": shapes, "dtype": dtype, "gpu": !device.is_cpu(), "repeats": REPEATS});
        let theirs = ask(peer, &self.python, include_str!("fft_peer.py"), job).unwrap_or_default();

        let mut random = fastrand::Rng::with_seed(1);
        let mut part = || round(random.f64() - 0.5);
        let most = shapes.iter().map(|[rows, len]| rows * len).max().unwrap_or(0);
        let noise: Vec<_> = (0..most).map(|_| Complex::new(part(), part())).collect();
        for (number, [rows, len]) in shapes.into_iter().enumerate() {
            let fft = Fft::<T>::new(device, len)?;
            let (x, mut y) = (device.upload(&noise[..rows * len])?, device.buffer());
            let ours = 1e3
                * time(REPEATS, || {
                    Ok(fft.forward(&x, &mut y).and_then(|()| device.synchronize())?)
                })?;
            let theirs = 1e3 * theirs[number].as_f64().unwrap_or(f64::NAN);
            let error = round_trip_error(&fft, &noise[..len])?;
            println!(
                "{:<11} {dtype} {len:>9} {ours:>8.2} {theirs:>8.2} {error:>8.1e}",
                device.name()
            );
        }
        Ok(())
    }
}

fn round_trip_error<T: Float + Into<f64>>(fft: &Fft<T>, row: &[Complex<T>]) -> Result<f64> {
    let wide = |z: &Complex<T>| Complex64::new(z.re.into(), z.im.into());
    let spectrum = fft.forward_slice(row)?;
    let back = fft.inverse_slice(&spectrum)?;
    let errors = back.iter().zip(row).map(|(back, x)| wide(back) / row.len() as f64 - wide(x));
    let power: f64 = row.iter().map(|x| wide(x).norm_sqr()).sum();
    Ok((errors.map(|error| error.norm_sqr()).sum::<f64>() / power).sqrt())
}
