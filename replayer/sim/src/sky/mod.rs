//! The sky: its day group, keyframes, objects, light and fog.

mod environs;
mod keyframes;
mod slots;

use std::sync::Arc;

use acreplay_content::{DayGroup, Region, SkyDesc};

use self::keyframes::Bracket;
pub(crate) use self::slots::Slot;
use crate::actor::Actor;
use crate::calendar::TimeOfDay;
use crate::journal::fingerprint;
use crate::{
    EventId, EventKind, FrameNumber, Lighting, Limit, Owner, Rules, Simulation, Subsystem,
    Surroundings,
};

#[derive(Clone, Debug)]
pub(crate) struct Sky {
    /// Has at least one day group.
    pub(crate) description: Arc<SkyDesc>,
    pub(crate) running: Option<Running>,
    pub(crate) slots: Vec<Slot>,
    spare_slots: Vec<Slot>,
    environs: Option<environs::Override>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    started: EventId,
    /// The day and its group.
    day: Option<(i64, usize)>,
    keyframe: Option<usize>,
    /// As of the latest refreshes, before and after the server's override.
    normal: Lighting,
    refreshed: Option<Lighting>,
    next_fog: FrameNumber,
    next_light: FrameNumber,
}

impl Sky {
    pub(crate) fn new(region: Option<&Region>) -> Self {
        let given = region.and_then(|region| region.sky.clone());
        let description = given.filter(|sky| !sky.day_groups.is_empty()).unwrap_or_else(|| {
            let (name, keyframes) = ("Fallback".to_owned(), keyframes::fallback());
            let day_groups = vec![DayGroup { name, keyframes, ..DayGroup::default() }];
            SkyDesc { tick_size: 0.8, light_tick_size: 15.0, day_groups }
        });
        Self {
            description: Arc::new(description),
            running: None,
            slots: Vec::new(),
            spare_slots: Vec::new(),
            environs: None,
        }
    }

    pub(crate) fn set_environs(&mut self, value: u32) -> &'static str {
        environs::apply(&mut self.environs, value)
    }
}

fn lighting_of(group: &DayGroup, fraction: f32, rules: Rules) -> Lighting {
    let keyframes = &group.keyframes;
    Bracket::around(fraction, keyframes, rules).map_or_else(Lighting::default, |bracket| {
        keyframes::blend(&keyframes[bracket.from], &keyframes[bracket.to], bracket.weight, rules)
    })
}

impl Simulation {
    pub(crate) fn time_of_day(&self) -> Option<TimeOfDay> {
        self.clock.time_of_day(self.journal.now, &self.settings)
    }

    pub(crate) fn day_group_index(&self, day: i64) -> usize {
        let groups = self.sky.description.day_groups.len();
        let pinned = self.settings.pin_day_group.map(|group| group as usize);
        pinned.unwrap_or_else(|| self.clock.calendar.day_group(day, groups))
    }

    pub(crate) fn lighting(&self) -> Lighting {
        let (rules, running) = (self.settings.rules, self.sky.running.as_ref());
        let Some(time) = self.time_of_day() else { return Lighting::default() };
        if let Some(refreshed) = running.and_then(|running| running.refreshed)
            && rules.light_moves_in_steps()
        {
            return refreshed;
        }
        let group = &self.sky.description.day_groups[self.day_group_index(time.day)];
        let mut normal = lighting_of(group, time.fraction, rules);
        normal.fog = normal.fog.or(running.and_then(|running| running.normal.fog));
        self.sky.environs.map_or(normal, |environs| environs.over(normal))
    }

    /// The sky runs while there is a time and a landscape.
    pub(crate) fn start_or_stop_sky(&mut self) {
        let landscape = self.streaming.surroundings() == Some(Surroundings::Landscape);
        let Some((streamed, synced)) = self.streaming.cause.zip(self.clock.cause()) else { return };
        if landscape && self.sky.running.is_none() {
            let cause = streamed.max(synced);
            let started = self.journal.emit(cause, EventKind::SkyState { running: true });
            self.sky.running = Some(Running {
                started,
                day: None,
                keyframe: None,
                normal: Lighting::default(),
                refreshed: None,
                next_fog: self.journal.now,
                next_light: self.journal.now,
            });
        } else if !landscape && self.sky.running.take().is_some() {
            // Paused scripts would all fall due at once on the way back, so the objects go.
            let stopped = self.journal.emit(streamed, EventKind::SkyState { running: false });
            let earlier = std::mem::take(&mut self.sky.slots);
            self.replace_sky_objects(&earlier, stopped);
        }
    }

    pub(crate) fn update_sky(&mut self) {
        let Some(mut running) = self.sky.running else { return };
        let Some((time, synced)) = self.time_of_day().zip(self.clock.cause()) else { return };
        let description = self.sky.description.clone();
        let index = self.day_group_index(time.day);
        let group = &description.day_groups[index];

        let new_day = (running.day != Some((time.day, index))).then(|| {
            let cause = if running.day.is_none() { running.started } else { synced };
            (running.day, running.keyframe) = (Some((time.day, index)), None);
            self.begin_day(time.day, index, group, cause)
        });

        let bracket = Bracket::around(time.fraction, &group.keyframes, self.settings.rules);
        if let Some(Bracket { from, to, .. }) = bracket
            && running.keyframe.replace(from) != Some(from)
        {
            let pair = [&group.keyframes[from], &group.keyframes[to]];
            let (begin, fingerprint) = (pair[0].begin, fingerprint(&pair));
            let kind = EventKind::SkyKeyframe { index: from, begin, fingerprint };
            self.journal.emit(new_day.unwrap_or(synced), kind);
        }

        let spare = std::mem::take(&mut self.sky.spare_slots);
        let earlier = std::mem::replace(&mut self.sky.slots, spare);
        let weather = self.settings.weather;
        slots::evaluate(&mut self.sky.slots, &earlier, group, time.fraction, bracket, weather);
        if !earlier.iter().map(Slot::identity).eq(self.sky.slots.iter().map(Slot::identity)) {
            let transition = EventKind::SkyTransition { day_fraction: time.fraction };
            let cause = new_day.unwrap_or_else(|| self.journal.emit(synced, transition));
            self.replace_sky_objects(&earlier, cause);
        }
        self.sky.spare_slots = earlier;

        if self.journal.now >= running.next_fog {
            let lighting = lighting_of(group, time.fraction, self.settings.rules);
            self.refresh_fog_and_light(&mut running, lighting);
        }
        self.sky.running = Some(running);
    }

    fn begin_day(&mut self, day: i64, index: usize, group: &DayGroup, cause: EventId) -> EventId {
        let (name, pinned) = (group.name.as_str().into(), self.settings.pin_day_group.is_some());
        let event =
            self.journal.emit(cause, EventKind::DayGroup { day, group: index, name, pinned });
        if group.objects.len() > Limit::SkyObjects.cap() {
            self.journal.limit(event, None, Limit::SkyObjects);
        }
        event
    }

    fn replace_sky_objects(&mut self, earlier: &[Slot], cause: EventId) {
        for index in 0..earlier.len().max(self.sky.slots.len()) {
            let owner = Owner::Sky(index as u32);
            let slot = self.sky.slots.get(index).copied().unwrap_or_default();
            let old = earlier.get(index).and_then(Slot::identity);
            if old == slot.identity() {
                continue;
            }
            if let Some((model, _)) = old {
                let event =
                    self.journal.emit(cause, EventKind::SkyObjectDestroyed { owner, model });
                self.dismiss(owner, event);
            }
            if let Some((model, _)) = slot.identity() {
                let event = self.journal.emit(cause, EventKind::SkyObjectCreated { owner, model });
                let pes =
                    slot.object.pes.some().filter(|_| self.settings.rules.sky_runs_pes_field());
                let mut actor = Actor::new(owner, model, &mut self.context(), event);
                actor.start(pes, &mut self.context(), event);
                self.schedule.add(actor, self.journal.now);
            }
        }
    }

    /// The light's timer is looked at only when the fog's falls due.
    fn refresh_fog_and_light(&mut self, running: &mut Running, lighting: Lighting) {
        let now = self.journal.now;
        let after = |seconds: f64| FrameNumber::update_at(now.seconds() + seconds.max(0.0));
        let mut overridden = |normal: Lighting| match &mut self.sky.environs {
            Some(environs) => {
                let lighting = environs.over(normal);
                environs.fade_in();
                lighting
            }
            None => normal,
        };
        running.normal = Lighting { fog: lighting.fog.or(running.normal.fog), ..lighting };
        let fog = overridden(running.normal).fog;
        running.next_fog = after(self.sky.description.tick_size);
        let light = match running.refreshed {
            Some(earlier) if now < running.next_light => earlier,
            _ => {
                running.next_light = after(self.sky.description.light_tick_size);
                overridden(running.normal)
            }
        };
        running.refreshed = Some(Lighting { fog, ..light });

        let fog = fog.unwrap_or_default();
        let vectors = [light.sun, light.sun_color, light.ambient_color, fog.color];
        let numbers = vectors.into_iter().flat_map(|vector| vector.to_array());
        self.journal.fold(Subsystem::Sky, numbers.chain([light.ambient_level, fog.start, fog.end]));
    }
}
