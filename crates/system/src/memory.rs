//! Giving freed memory back to the system.

use libmimalloc_sys::{mi_option_set_default, mi_option_t};

/// `mi_option_purge_delay`, for which the bindings have no name.
const PURGE_DELAY: mi_option_t = 15;
const PURGE_DELAY_MILLISECONDS: std::ffi::c_long = 50;

/// The allocator keeps what is freed for a second. In that time a build frees a third as much as it holds.
#[allow(unsafe_code)]
pub fn return_freed_memory_promptly() {
    // SAFETY: it stores one number. That must not race with another such call, and `main` makes it before any thread starts.
    unsafe { mi_option_set_default(PURGE_DELAY, PURGE_DELAY_MILLISECONDS) }
}

/// A huge page stays whole while any of it is in use. A server that runs for long would hold nearly twice what it needs.
pub fn keep_to_small_pages() {
    // A kernel that refuses costs memory and nothing else.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

#[cfg(test)]
mod tests {
    #[test]
    #[allow(unsafe_code)]
    fn the_option_is_the_only_one_whose_default_is_a_second() {
        // SAFETY: it reads one number, and gives 0 for an option that there is not.
        let default = |option| unsafe { libmimalloc_sys::mi_option_get(option) };
        assert_eq!(Vec::from_iter((0..32).filter(|&option| default(option) == 1000)), [super::PURGE_DELAY]);
    }
}
