//! Serves one fixture to a client, and holds the client to it.

use std::collections::BTreeMap;

use acreplay_db::Session;
use acreplay_replayer::state::{self, StateOptions};
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::FrameNumber;

use super::expectation::{Claim, Expectation, ForClient};
use super::file::{self, File};
use super::judge::Miss;
use super::report::{Outcome, Status};
use super::trial::{Missed, Trial};
use super::{Client, Error, Played, Result, Wanted, bless, observed, settings};
use crate::image::Image;

impl Trial<'_> {
    pub(super) fn hold_client(
        &self,
        client: &dyn Client,
        file: &File,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let mut own = file.expectations.clone();
        own.retain(|it| it.scope.client != ForClient::No);
        own.iter_mut().for_each(|it| it.scope.client = ForClient::Only);
        if own.is_empty() && self.options.bless {
            return self.start_client(client, &file.scope.choices, outcome);
        }
        // Each set of settings is a run of its own.
        let mut runs: BTreeMap<_, (&Choices, Vec<&Expectation>)> = BTreeMap::new();
        for it in &own {
            runs.entry(settings::flags(&it.scope.choices))
                .or_insert((&it.scope.choices, Vec::new()))
                .1
                .push(it);
        }
        if own.is_empty() {
            outcome.note("nothing is expected of a client but that it plays to the end".to_owned());
            runs.insert(Vec::new(), (&file.scope.choices, Vec::new()));
        }
        outcome.expectations = own.len();
        let mut missed = Vec::new();
        for (choices, expectations) in runs.values() {
            missed.extend(self.client_misses(client, choices, expectations, outcome)?);
        }
        self.conclude(missed, outcome)?;
        if outcome.problem.is_some() {
            outcome.status = Status::Failed;
        }
        Ok(())
    }

    /// Those of the last run. A run that misses something is repeated, and a crash never is.
    fn client_misses<'e>(
        &self,
        client: &dyn Client,
        choices: &Choices,
        expectations: &[&'e Expectation],
        outcome: &mut Outcome,
    ) -> Result<Vec<Missed<'e>>> {
        let model = self.model_for_client(choices)?;
        let mut wanted = Wanted::default();
        for expectation in expectations {
            wanted.frame_times |= matches!(expectation.claim, Claim::FrameTime(..));
            if let Claim::Pictures(pictures) = &expectation.claim {
                let shots = pictures.shots(&model, &expectation.scope.range)?;
                wanted.shots.extend(shots.into_iter().flatten().map(|(frame, _)| frame));
            }
        }
        let mut number = 1;
        loop {
            let missed = play(client, &model, &wanted, outcome, |session, played, outcome| {
                let mut missed = Vec::new();
                for &expectation in expectations {
                    let miss = self.client_miss(expectation, &model, session, played)?;
                    missed.extend(miss.map(|miss| Missed::new(expectation, miss)));
                }
                let has_failed = !missed.is_empty() || played.failure.is_some();
                if has_failed
                    && played.failure.is_none()
                    && number < client.runs()
                    && !self.options.bless
                {
                    return Ok(None);
                } else if has_failed && !self.options.bless {
                    let kept = self.evidence.session(session.path())?;
                    missed.iter_mut().for_each(|it| it.session.clone_from(&kept));
                } else if number > 1 {
                    outcome.note(format!("it held only in run {number}, so the client varies"));
                }
                Ok(Some(missed))
            })?;
            match missed {
                Some(missed) => return Ok(missed),
                None => number += 1,
            }
        }
    }

    fn client_miss(
        &self,
        expectation: &Expectation,
        model: &Replayer,
        session: &Session,
        played: &Played,
    ) -> Result<Option<Miss>> {
        if let Some(failure) = &played.failure {
            return Ok(Some(Miss::unknown(failure.lines().next().unwrap_or_default())));
        }
        let Claim::Pictures(pictures) = &expectation.claim else {
            return observed::miss(session, &played.run, expectation, || Ok(model.clone()));
        };
        let shots = match pictures.shots(model, &expectation.scope.range)? {
            Ok(shots) => shots,
            Err(why) => return Ok(Some(Miss::unknown(&why))),
        };
        let kept = session.pictures(played.run.id)?;
        pictures.hold(&shots, &self.album(), |FrameNumber(frame)| {
            let name = format!("frame-{frame:06}.png");
            let none = || {
                played
                    .no_picture
                    .clone()
                    .unwrap_or(format!("the client gave no picture of frame {frame}"))
            };
            Ok(match kept.iter().find(|it| it.name == name) {
                Some(picture) => Ok(Image::from_png(&name, &session.picture(picture)?)?),
                None => Err(none()),
            })
        })
    }

    /// Adds the client's first expectations: its totals, and its objects if they agree with the model.
    fn start_client(
        &self,
        client: &dyn Client,
        choices: &Choices,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let model = self.model_for_client(choices)?;
        let tables =
            play(client, &model, &Wanted::default(), outcome, |session, played, outcome| {
                let mut tables = bless::observed_counts(&played.run, "client = \"only\"");
                match state::compare(&model, (session, &played.run), &StateOptions::default())? {
                    Some(state) => {
                        match state.difference.as_ref().map(|it| it.headline()).or(state.obstacle())
                        {
                            Some(why) => {
                                outcome.note(format!("[[objects_agree]] is left out: {why}"))
                            }
                            None => tables += "\n[[objects_agree]]\n",
                        }
                    }
                    None => outcome.note("the client sent no state probe".to_owned()),
                }
                Ok(tables)
            })?;
        let tables = if self.text.contains('\r') { tables.replace('\n', "\r\n") } else { tables };
        let gap = if self.text.ends_with('\n') { "" } else { "\n" };
        let text = format!("{}{gap}{tables}", self.text).trim_start().to_owned();
        match file::parse(&text, &self.options.choices) {
            _ if outcome.problem.is_some() => {}
            _ if tables.is_empty() => {
                outcome.fail("the client reported nothing to bless".to_owned())
            }
            Err(mistake) => outcome.fail(format!("nothing can be added: {}", mistake.message)),
            Ok(file) => {
                bless::write(&self.fixture.expectations, text.as_bytes())?;
                (outcome.expectations, outcome.status) = (file.expectations.len(), Status::Blessed);
            }
        }
        Ok(())
    }
}

/// Runs the client once, and gives `look` the session that holds its run.
fn play<T>(
    client: &dyn Client,
    model: &Replayer,
    wanted: &Wanted,
    outcome: &mut Outcome,
    look: impl FnOnce(&Session, &Played, &mut Outcome) -> Result<T>,
) -> Result<T> {
    let folder =
        tempfile::tempdir().map_err(|cause| Error::Write { path: std::env::temp_dir(), cause })?;
    let copy = &folder.path().join("client.acr");
    let played = client.play(model, wanted, copy).map_err(Error::Client)?;
    played.notes.iter().for_each(|note| outcome.note(note.clone()));
    if let Some(failure) = played.failure.clone().filter(|_| outcome.problem.is_none()) {
        outcome.fail(failure);
        outcome.crash.clone_from(&played.crash);
    }
    look(&Session::open(copy)?, &played, outcome)
}
