use crate::{Backend, Size};

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("no graphics adapter was found{}. {}", backend.qualifier(), what_to_install(*backend))]
    NoAdapter { backend: Backend },
    #[error("the graphics adapter {adapter} failed: {cause}")]
    Adapter { adapter: String, cause: String },
    #[error("{size} is too large: this adapter draws at most {limit} pixels each way")]
    TooLarge { size: Size, limit: u32 },
    #[error("cannot write the PNG")]
    Png(#[from] png::EncodingError),
    #[error(
        "no graphics adapter{} has {wanted:?} in its name. There is: {}",
        backend.qualifier(), found.join("; ")
    )]
    UnknownAdapter { wanted: String, backend: Backend, found: Vec<String> },
}

fn what_to_install(backend: Backend) -> &'static str {
    if !cfg!(target_os = "linux") {
        "Update the graphics driver, or choose another backend"
    } else if backend == Backend::Gl {
        "Install Mesa's EGL driver, which needs no GPU: `apt install libegl1 libgl1-mesa-dri` or \
         `dnf install mesa-libEGL mesa-dri-drivers`"
    } else {
        "Install Mesa's Vulkan driver, which needs no GPU: `apt install mesa-vulkan-drivers` or \
         `dnf install mesa-vulkan-drivers`"
    }
}

/// A size, profile, backend or camera that could not be read from text.
#[derive(Debug, thiserror::Error)]
#[error("expected {0}")]
pub struct ParseError(pub(crate) String);
