//! Man pages, from the same definitions as the help.

use std::fs;
use std::path::Path;

use lodemap_answer::{Code, Error, Result};

use crate::arguments::Arguments;

pub(crate) fn write_pages(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::with_all_help(), folder)).map_err(
        |cause| {
            Error::new(
                Code::OutputFailed,
                format!("cannot write to {}: {cause}", folder.display()),
                "name another folder",
            )
        },
    )
}
