//! Reading one file from several threads at once.

use std::fs::File;
use std::io;

/// Fills `bytes` from `offset` on, whatever other threads read meanwhile.
pub fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    cfg_select! {
        // A read from a disk only stops short at the end of the file.
        windows => match std::os::windows::fs::FileExt::seek_read(file, bytes, offset)? {
            read if read == bytes.len() => Ok(()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        },
        _ => std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset),
    }
}
