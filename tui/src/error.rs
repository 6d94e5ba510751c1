/// Why the workbench cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the terminal failed")]
    Terminal(#[from] std::io::Error),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error("the workbench's {0} thread has crashed")]
    Crashed(&'static str),
    #[error(transparent)]
    Replay(#[from] acreplay_replayer::Error),
}
