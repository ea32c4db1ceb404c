//! Jobs that run in turn, each on the results of the one before.

use super::plan::Plan;
use super::stages::Job;
use super::{cpu, gpu};
use crate::device::{Place, Scratch};
use crate::{Device, Result, with_standard_floats};

enum Schedule<'a> {
    Cpu(Box<cpu::Schedule<'a>>),
    Gpu(gpu::Schedule<'a>),
}

/// It holds all the memory that it needs, so it cannot run out after it has begun to write.
pub struct Chain<'a> {
    device: &'a Device,
    /// Each job, and whether it is in place.
    schedules: Vec<(Schedule<'a>, bool)>,
    /// The results of the jobs that are not in place. The last of those writes to the output.
    between: Vec<Scratch<u8>>,
    /// Those of the input and of the output.
    bytes: [usize; 2],
}

impl<'a> Chain<'a> {
    /// There is at least one job. Each is its plan's, for this device, and has passed
    /// [`check_size`](super::plan::check_size).
    pub fn new(device: &'a Device, jobs: &[(&'a Plan, Job<'a>)]) -> Result<Self> {
        let (mut schedules, mut between) = (Vec::new(), Vec::new());
        for (number, &(plan, mut job)) in jobs.iter().enumerate() {
            let ([from, to], [given, len]) = (job.sizes(), job.lens());
            job.in_place = number > 0 && from == to && given == len;
            if number > 0 && !job.in_place {
                between.push(device.scratch(job.bytes()[0])?);
            }
            let schedule = match plan.tables.on_host() {
                Some(tables) => Schedule::Cpu(cpu::Schedule::new(device, job, tables)?.into()),
                None => {
                    let (launches, tables) = (plan.launches(device, job), &plan.tables.storage);
                    Schedule::Gpu(gpu::Schedule::new(device, job, launches, tables)?)
                }
            };
            schedules.push((schedule, job.in_place));
        }
        let bytes = [jobs[0].1.bytes()[0], jobs[jobs.len() - 1].1.bytes()[1]];
        Ok(Self { device, schedules, between, bytes })
    }

    /// # Safety
    /// The arrays must be in host memory or the device's, hold the first job's input and the last one's
    /// output, and be aligned for their elements.
    pub unsafe fn run(self, from: Place<'_>, mut to: Place<'_>) -> Result<()> {
        let (device, mut uploaded) = (self.device, None);
        if let Some(bytes) = from.host_bytes().filter(|_| !device.is_cpu()) {
            uploaded.insert(device.scratch(self.bytes[0])?).write(bytes)?;
        }
        let from = uploaded.as_ref().map_or(from, |copy| Place::Buffer(&copy.storage));
        // SAFETY: passed on to the caller.
        with_standard_floats(|| unsafe {
            match &mut to {
                Place::HostMut(bytes) if !device.is_cpu() => {
                    let mut results = device.scratch(self.bytes[1])?;
                    self.run_there(from, Place::BufferMut(&mut results.storage))?;
                    results.read(bytes)
                }
                _ => self.run_there(from, to),
            }
        })
    }

    /// # Safety
    /// As for [`run`](Self::run), but both arrays are the device's.
    unsafe fn run_there(mut self, from: Place<'_>, to: Place<'_>) -> Result<()> {
        let between = self.between.iter_mut().map(|array| Place::BufferMut(&mut array.storage));
        let mut arrays = between.chain([to]);
        let mut current = from;
        for (schedule, in_place) in self.schedules {
            let mut next = || arrays.next().expect("each job has an output");
            let from = (!in_place).then(|| std::mem::replace(&mut current, next()));
            let storage = from.as_ref().and_then(Place::storage);
            let bytes = from.as_ref().and_then(Place::host_bytes);
            match (schedule, &mut current) {
                // SAFETY: passed on to the caller.
                (Schedule::Gpu(gpu), Place::BufferMut(to)) => unsafe { gpu.run(storage, to) }?,
                (Schedule::Cpu(cpu), Place::HostMut(to)) => cpu.run(bytes, to),
                (Schedule::Cpu(cpu), Place::BufferMut(to)) => {
                    cpu.run(bytes, to.host_bytes_mut().expect("it is a CPU's"));
                }
                _ => unreachable!("the output is the device's, and writable"),
            }
        }
        Ok(())
    }
}
