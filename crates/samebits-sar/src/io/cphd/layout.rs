//! Where each channel's arrays lie: the XML's `Data` element.

use super::header::{Block, Header};
use super::samples::SampleFormat;
use super::xml_reader::Element;
use crate::error::{Error, Result, require};
use samebits_files::quoted;
use samebits_focus::radar::collection::Collection;

const MAX_CHANNELS: usize = 1024;
const MAX_PARAMETER_BYTES: usize = 1 << 16;

/// One channel's arrays, which are known to lie within the file.
#[derive(Clone, Debug)]
pub struct ChannelArrays {
    pub identifier: String,
    pub vectors: usize,
    pub samples: usize,
    /// From the start of the file.
    pub parameters_offset: u64,
    pub signal_offset: u64,
}

pub struct Layout {
    pub format: SampleFormat,
    /// The size of one vector's parameters.
    pub parameter_bytes: usize,
    pub channels: Vec<ChannelArrays>,
}

impl Layout {
    pub fn read(root: Element, header: &Header) -> Result<Self> {
        let data = root.get("Data")?;
        if let Some(compression) = data.find("SignalCompressionID") {
            let name = quoted(&compression.text());
            return Err(
                compression.fault(format!("is {name}, and a compressed signal is not read"))
            );
        }
        let format = data.get("SignalArrayFormat")?;
        let format = format.text().parse().map_err(|_| format.is_not("CI2, CI4 or CF8"))?;
        let size = data.get("NumBytesPVP")?;
        let parameter_bytes = size.count(MAX_PARAMETER_BYTES)?;
        if !parameter_bytes.is_multiple_of(8) {
            return Err(size.is_not("a multiple of 8"));
        }
        let (stated, listed) = (data.get("NumCPHDChannels")?, data.children("Channel").count());
        if stated.count(MAX_CHANNELS)? != listed {
            return Err(stated.is_not(format!("the {listed} that `Data/Channel` lists")));
        }
        let mut layout = Self { format, parameter_bytes, channels: Vec::new() };
        for channel in data.children("Channel") {
            let offset = |name, block: Block| {
                channel.get(name)?.whole().map(|offset| offset.saturating_add(block.offset))
            };
            let identifier = channel.get("Identifier")?;
            if layout.position(&identifier.text()).is_some() {
                return Err(identifier.is_not("unique"));
            }
            layout.channels.push(ChannelArrays {
                identifier: identifier.text(),
                vectors: channel.get("NumVectors")?.count(u32::MAX as usize)?,
                samples: channel.get("NumSamples")?.count(Collection::MAX_SAMPLES)?,
                parameters_offset: offset("PVPArrayByteOffset", header.parameters)?,
                signal_offset: offset("SignalArrayByteOffset", header.signal)?,
            });
        }
        layout.check_packing(
            header.parameters,
            "`PVPArrayByteOffset`",
            "`NumBytesPVP`",
            |arrays| (arrays.parameters_offset, parameter_bytes / 8, 8),
        )?;
        let width = "`NumSamples`, `SignalArrayFormat`";
        layout.check_packing(header.signal, "`SignalArrayByteOffset`", width, |arrays| {
            (arrays.signal_offset, arrays.samples, format.bytes())
        })?;
        Ok(layout)
    }

    /// `shape` gives an array's offset, the items in a vector and the bytes in an item.
    fn check_packing(
        &self,
        block: Block,
        offset_field: &str,
        width_fields: &str,
        shape: impl Fn(&ChannelArrays) -> (u64, usize, usize),
    ) -> Result<()> {
        let mut channels: Vec<_> = self.channels.iter().collect();
        channels.sort_by_key(|arrays| shape(arrays).0);
        let mut limit = (block.offset + block.size, format!("`{}_BLOCK_SIZE`", block.name));
        for arrays in channels.into_iter().rev() {
            let (offset, items, item_bytes) = shape(arrays);
            let [row, column] = [items, arrays.vectors].map(|n| n as u64 * item_bytes as u64);
            let (need, room) = (row * arrays.vectors as u64, limit.0.saturating_sub(offset));
            // Padding is harmless, but whole spare rows or columns betray a wrong count.
            let fits = |spare| spare == 0 || (spare % row != 0 && spare % column != 0);
            let name = quoted(&arrays.identifier);
            require!(
                room.checked_sub(need).is_some_and(fits),
                Data,
                "channel {name} takes {need} bytes by {width_fields} and `NumVectors`, but there \
                 are {room} between its {offset_field} and {}",
                limit.1
            );
            limit = (offset, format!("that of channel {name}"));
        }
        Ok(())
    }

    pub fn position(&self, identifier: &str) -> Option<usize> {
        self.channels.iter().position(|arrays| arrays.identifier == identifier)
    }

    /// The channel that a user means.
    pub fn choose(&self, wanted: &str) -> Result<usize> {
        let names = || self.channels.iter().map(|arrays| &arrays.identifier);
        let alike = || names().position(|name| name.eq_ignore_ascii_case(wanted));
        self.position(wanted).or_else(alike).ok_or_else(|| {
            let names: Vec<_> = names().map(|name| quoted(name)).collect();
            let (wanted, names) = (quoted(wanted), names.join(", "));
            Error::Data(format!("there is no channel {wanted}; the file has {names}"))
        })
    }
}
