//! Writes and reads `.npy` files of any type, for the tests of `eval`.

use crate::support::Folder;

impl Folder {
    /// Writes a file by hand, so that it can have any header.
    pub fn write_npy(&self, name: &str, dtype: &str, fortran: bool, shape: &str, data: &[u8]) {
        let order = if fortran { "True" } else { "False" };
        let header =
            format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}}}\n");
        let len = (header.len() as u16).to_le_bytes();
        self.write(name, [b"\x93NUMPY\x01\x00", &len[..], header.as_bytes(), data].concat());
    }

    /// Writes a little-endian array of one dimension.
    pub fn write_vector<T: bytemuck::Pod>(&self, name: &str, dtype: &str, values: &[T]) {
        self.write_npy(
            name,
            dtype,
            false,
            &format!("({},)", values.len()),
            bytemuck::cast_slice(values),
        );
    }

    /// The shape and values of an array in C order. Its type must be that of `T`.
    pub fn read_npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let bytes = self.read(name);
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        assert_eq!(file.order(), npyz::Order::C);
        (file.shape().to_vec(), file.into_vec().unwrap())
    }
}
