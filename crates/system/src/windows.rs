//! The calls of Windows that the standard library does not offer.
#![expect(unsafe_code)]

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Windows counts in steps of 100 ns, from 1601.
const NANOSECONDS_A_STEP: u64 = 100;
const STEPS_BEFORE_EPOCH: i64 = 116_444_736_000_000_000;

pub(crate) fn metadata_and_change_time(path: &Path) -> io::Result<(Metadata, Duration)> {
    // This opens folders too, and files that another program holds for itself.
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    let mut times = FILE_BASIC_INFO::default();
    let size = size_of_val(&times) as u32;
    // SAFETY: the handle is open, and `times` is the structure of this class, with its size.
    if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size) } == 0
    {
        return Err(io::Error::last_os_error());
    }
    let steps = times.ChangeTime.saturating_sub(STEPS_BEFORE_EPOCH).max(0) as u64;
    Ok((file.metadata()?, Duration::from_nanos(steps.saturating_mul(NANOSECONDS_A_STEP))))
}

/// A child inherits this process's own pipes, whatever it is given as its streams, unless they are marked otherwise.
pub(crate) fn detach(command: &mut Command) {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it takes no pointer, and fails without effect on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}
