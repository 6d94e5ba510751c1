//! Animations that play once, then animations that loop. The pose is a closed form of the time, so
//! only hooks need updates.

use std::sync::Arc;

use acreplay_content::{Animation, AnimationSpan, Direction, Frame, HookKind, RecordId};
use glam::Vec3;

use super::{Actor, Context, Step};
use crate::{EventId, FrameNumber, Limit};

const DEFAULT_FPS: f32 = 30.0;
/// Links that wait behind more clips than this replace them, so that a flood of motions costs no more.
const LONGEST_QUEUE: usize = 16;
/// Keeps 1/30 s at 30 frames a second on the second frame.
const ROUNDING: f64 = 1e-7;

#[derive(Clone, Debug)]
struct Clip {
    animation: Arc<Animation>,
    low: usize,
    high: usize,
    /// Negative plays backward, and 0 holds the first frame.
    fps: f64,
    cause: EventId,
}

impl Clip {
    fn frames(&self) -> usize {
        self.high - self.low + 1
    }

    fn seconds(&self) -> f64 {
        if self.fps == 0.0 { 0.0 } else { self.frames() as f64 / self.fps.abs() }
    }

    fn index(&self, played: usize) -> usize {
        let played = played.min(self.frames() - 1);
        if self.fps < 0.0 { self.high - played } else { self.low + played }
    }
}

/// Clips in a row.
#[derive(Clone, Debug, Default)]
pub(super) struct Reel {
    clips: Vec<Clip>,
    seconds: f64,
    /// Each at the time that its frame is entered, with its clip's place in the row.
    hooks: Vec<(f64, usize, HookKind)>,
}

impl Reel {
    pub(super) fn append(
        &mut self,
        spans: &[AnimationSpan],
        speed: f32,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        for span in spans {
            let Some(animation) = context.get::<Animation>(span.animation, cause) else { continue };
            let Some(last) = animation.poses.len().checked_sub(1) else { continue };
            let high = usize::try_from(span.high_frame).map_or(last, |high| high.min(last));
            let low = usize::try_from(span.low_frame).map_or(0, |low| low.min(last));
            let fps = Some(f64::from(span.fps * speed)).filter(|fps| fps.is_finite());
            self.push(Clip { animation, low, high: high.max(low), fps: fps.unwrap_or(0.0), cause });
        }
    }

    fn push(&mut self, clip: Clip) {
        let way = if clip.fps < 0.0 { Direction::Backward } else { Direction::Forward };
        for played in (0..clip.frames()).take_while(|_| clip.fps != 0.0) {
            let at = self.seconds + played as f64 / clip.fps.abs();
            let hooks = clip.animation.poses[clip.index(played)].hooks.iter();
            let fitting = hooks.filter(|hook| [Direction::Both, way].contains(&hook.direction));
            self.hooks.extend(fitting.map(|hook| (at, self.clips.len(), hook.kind)));
        }
        self.seconds += clip.seconds();
        self.clips.push(clip);
    }

    /// With no blending between frames. Past the end it holds the last clip's last frame.
    fn pose(&self, mut seconds: f64) -> Option<&[Frame]> {
        let (last, earlier) = self.clips.split_last()?;
        let mut clips = earlier.iter();
        let playing = clips.find(|clip| {
            let within = seconds < clip.seconds();
            seconds -= if within { 0.0 } else { clip.seconds() };
            within
        });
        let clip = playing.unwrap_or(last);
        let played = (seconds * clip.fps.abs()) as usize;
        Some(&clip.animation.poses[clip.index(played)].frames)
    }

    /// The mean velocity that the animations' own root motion gives.
    pub(super) fn root_velocity(&self) -> Vec3 {
        let travel = self.clips.iter().map(|clip| {
            let steps = clip.animation.root_motion.get(clip.low..=clip.high).unwrap_or_default();
            steps.iter().map(|step| step.origin).sum::<Vec3>() * clip.fps.signum() as f32
        });
        if self.seconds > 0.0 { travel.sum::<Vec3>() / self.seconds as f32 } else { Vec3::ZERO }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sequence {
    once: Arc<Reel>,
    cycle: Arc<Reel>,
    start: FrameNumber,
    /// The seconds of it that had already played at `start`.
    lead: f64,
    /// Counts through the hooks of `once`, then round and round those of `cycle`.
    fired: u64,
    silenced: bool,
    /// Kept once it is known, since most updates are for something else.
    next_hook: Option<FrameNumber>,
}

impl Sequence {
    pub(super) fn new(once: Reel, cycle: Reel, start: FrameNumber) -> Self {
        Self { once: once.into(), cycle: cycle.into(), start, ..Self::default() }
    }

    fn played(&self, now: FrameNumber) -> f64 {
        now.seconds_since(self.start) + self.lead
    }

    /// The links that are still playing, then `links`, then the new cycle.
    pub(super) fn followed_by(&self, links: Reel, cycle: Reel, now: FrameNumber) -> Self {
        let (mut lead, mut done) = (self.played(now), 0);
        while let Some(clip) =
            self.once.clips.get(done).filter(|it| it.seconds() <= lead + ROUNDING)
        {
            (lead, done) = (lead - clip.seconds(), done + 1);
        }
        let waiting = &self.once.clips[done..];
        if waiting.is_empty() || waiting.len() > LONGEST_QUEUE {
            return Self::new(links, cycle, now);
        }
        let mut once = Reel::default();
        waiting.iter().cloned().chain(links.clips).for_each(|clip| once.push(clip));
        let passed = self.once.hooks.partition_point(|(_, clip, _)| *clip < done) as u64;
        let fired = self.fired.min(self.once.hooks.len() as u64).saturating_sub(passed);
        Self { lead: lead.max(0.0), fired, ..Self::new(once, cycle, now) }
    }

    /// With the same cycle at another speed, which goes on from the frame that it has reached.
    pub(super) fn retimed(&self, cycle: Reel, now: FrameNumber) -> Self {
        let looping = self.played(now) - self.once.seconds;
        if looping < 0.0 || self.cycle.seconds <= 0.0 {
            return self.followed_by(Reel::default(), cycle, now);
        }
        let laps = looping / self.cycle.seconds;
        let earlier = self.once.hooks.len() as u64 + laps as u64 * self.cycle.hooks.len() as u64;
        let (lead, fired) = (laps.fract() * cycle.seconds, self.fired.saturating_sub(earlier));
        Self { lead, fired, ..Self::new(Reel::default(), cycle, now) }
    }

    pub(super) fn looping(animation: RecordId, context: &mut Context<'_>, cause: EventId) -> Self {
        let mut cycle = Reel::default();
        let whole = AnimationSpan { animation, low_frame: 0, high_frame: -1, fps: DEFAULT_FPS };
        cycle.append(&[whole], 1.0, context, cause);
        Self::new(Reel::default(), cycle, context.now())
    }

    pub(super) fn pose(&self, now: FrameNumber) -> Option<&[Frame]> {
        let seconds = self.played(now) + ROUNDING;
        if seconds < self.once.seconds || self.cycle.clips.is_empty() {
            return self.once.pose(seconds);
        }
        let lap = self.cycle.seconds;
        self.cycle.pose(if lap > 0.0 { (seconds - self.once.seconds) % lap } else { 0.0 })
    }

    fn hook(&self) -> Option<(FrameNumber, &Clip, HookKind)> {
        let (begun, reel, index) = match self.fired.checked_sub(self.once.hooks.len() as u64) {
            _ if self.silenced => return None,
            None => (0.0, &self.once, self.fired),
            Some(looped) => {
                let each = self.cycle.hooks.len() as u64;
                let laps = looped.checked_div(each)?;
                (self.once.seconds + laps as f64 * self.cycle.seconds, &self.cycle, looped % each)
            }
        };
        let (at, clip, hook) = reel.hooks[index as usize];
        let due = FrameNumber::update_at(self.start.seconds() + (begun + at - self.lead).max(0.0));
        Some((due, &reel.clips[clip], hook))
    }

    pub(super) fn next_hook(&self) -> FrameNumber {
        self.next_hook.unwrap_or_else(|| self.hook().map_or(FrameNumber::NEVER, |(due, ..)| due))
    }

    /// Passes over the hooks that fell due before `now`, without going through every lap.
    fn skip_to(&mut self, now: FrameNumber) {
        let looping = self.played(now) - self.once.seconds;
        if looping > 0.0 && self.cycle.seconds > 0.0 {
            let laps =
                ((looping / self.cycle.seconds) as u64).saturating_sub(1).min(u32::MAX.into());
            self.fired = self.fired.max(laps * self.cycle.hooks.len() as u64);
        }
        for _ in 0..Limit::HooksPerUpdate.cap() {
            if self.next_hook() >= now {
                break;
            }
            self.fired += 1;
        }
    }
}

impl Actor {
    /// An inactive object does not animate, so the hooks of that time never fire.
    pub(super) fn run_animation_hooks(
        &mut self,
        active: bool,
        step: &mut Step<'_>,
        context: &mut Context<'_>,
    ) {
        let now = context.now();
        let due = self.sequence.next_hook();
        if !active || due > now {
            self.sequence.next_hook = Some(due);
            return;
        }
        self.sequence.next_hook = None;
        if due < now {
            self.sequence.skip_to(now);
        }
        while let Some((_, clip, hook)) = self.sequence.hook().filter(|(due, ..)| *due <= now) {
            let (animation, cause) = (clip.animation.id, clip.cause);
            if step.hooks >= Limit::HooksPerUpdate.cap() {
                context.journal.limit(cause, Some(self.owner), Limit::HooksPerUpdate);
                self.sequence.silenced = true;
            } else {
                self.sequence.fired += 1;
                self.execute(hook, animation, step, context, cause);
            }
        }
    }
}
