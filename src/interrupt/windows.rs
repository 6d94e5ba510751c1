//! Interrupts as console events.

/// What Windows gives a program that Ctrl-C has ended.
const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();

pub(super) fn listen(handle: fn(i32)) -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(move || handle(STATUS_CONTROL_C_EXIT))
}

/// [`listen`] has it already.
pub(super) fn insist_on_ctrl_c(_: fn(i32)) -> Result<(), ctrlc::Error> {
    Ok(())
}

pub(super) fn die_of(status: i32) {
    std::process::exit(status);
}
