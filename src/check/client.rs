//! The client of `check -- CLIENT`.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{PoisonError, RwLock};

use acreplay_compare::check::{Client, Played, Wanted};
use acreplay_harness::Launch;
use acreplay_replayer::{Choices, Replayer};
use acreplay_serve::Ending;
use anyhow::{Result, ensure};

use crate::interrupt;
use crate::serve::driving::{Driving, Request, Shooting, limit_time};
use crate::serve::trial::{ANY_PORT, Limits, Trial, copy_of};

#[derive(clap::Args)]
#[command(next_help_heading = "Another client")]
pub(super) struct Serving {
    /// Give a fixture up to N runs to pass, for a client that is not in lockstep
    #[arg(long, value_name = "N", default_value = "1", requires = "client")]
    runs: NonZeroU32,

    /// Serve each fixture to this client, and hold it to the expectations that are for a client
    #[arg(last = true, value_name = "CLIENT")]
    pub(super) client: Vec<OsString>,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    driving: Driving,
}

pub(super) struct Checked<'a> {
    serving: &'a Serving,
    choices: Choices,
    /// A run whose frames are timed has the machine to itself.
    machine: RwLock<()>,
}

impl<'a> Checked<'a> {
    pub(super) fn new(serving: &'a Serving, choices: Choices) -> Self {
        Self { serving, choices, machine: RwLock::new(()) }
    }

    fn try_play(&self, replayer: &Replayer, wanted: &Wanted, copy: &Path) -> Result<Played> {
        let Serving { client, limits, driving, .. } = self.serving;
        let mut launch = Launch::default();
        (launch.command, launch.unset) = (client.clone(), crate::drivers::added());
        (launch.probe, launch.unattended) = (Some(ANY_PORT), true);
        let mut shooting = Shooting::default();
        if driving.takes_shots() && !wanted.shots.is_empty() {
            shooting.shot_at = wanted.shots.iter().map(|frame| (*frame).into()).collect();
            shooting.screenshots = Some(copy.with_extension("shots"));
        }
        let (choices, options) = (&self.choices, limits.options());
        let request = Request {
            replayer,
            choices,
            listen: ANY_PORT,
            range: None,
            free_player: false,
            options,
            launch,
        };
        let mut plan = driving.plan(&shooting, request)?;
        plan.lockstep.iter_mut().for_each(|it| it.draws_all |= wanted.frame_times);
        limit_time(&mut plan);

        let copy = copy_of(replayer.session(), copy)?;
        let _alone = wanted
            .frame_times
            .then(|| self.machine.write().unwrap_or_else(PoisonError::into_inner));
        let _shared = (!wanted.frame_times)
            .then(|| self.machine.read().unwrap_or_else(PoisonError::into_inner));
        ensure!(!interrupt::defer()?.load(Ordering::Relaxed), "interrupted");
        let Trial { run, served, failure, no_picture, mut warnings } = Trial::play(&plan, &copy)?;
        let (report, has_left) = (&served.report, served.ending == Ending::ClientLeft);
        let left =
            has_left.then(|| format!("the client left on frame {}, before the end", report.frame));
        if report.in_portal_space && report.left_loading_screen {
            warnings.push(
                "the client never reported leaving the portal space of its last teleport"
                    .to_owned(),
            );
        }
        let needs =
            "a client's picture needs --lockstep, or a --preset whose script takes pictures";
        Ok(Played {
            run,
            failure: failure.or(left),
            crash: served.crash.as_ref().map(serde_json::to_value).transpose()?,
            no_picture: no_picture.or((!driving.takes_shots()).then(|| needs.to_owned())),
            notes: warnings,
        })
    }
}

impl Client for Checked<'_> {
    fn play(&self, replayer: &Replayer, wanted: &Wanted, copy: &Path) -> Result<Played, String> {
        self.try_play(replayer, wanted, copy).map_err(|error| format!("{error:#}"))
    }

    fn runs(&self) -> u32 {
        self.serving.runs.get()
    }
}
