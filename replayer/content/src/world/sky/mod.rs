//! The twenty day groups.
//!
//! A record cannot tint a sky object, only fade and brighten it. So the sky is three domes, for
//! night, day and twilight, that the keyframes fade over one another and over the fog's colour.

mod keyframes;
mod models;

use glam::{Vec2, vec2};
use keyframes::{MOON, Orbit, SUN};
use models::Models;

use super::catalog::Catalog;
use super::weather::{self, Weather};
use crate::{DayGroup, RecordId, SkyDesc, SkyObject};

/// The day fractions between which a rainy day has its storm.
const STORM: (f32, f32) = (0.82, 0.96);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Day {
    Sunny,
    Clear,
    Cloudy,
    Rainy,
}

/// As many of each as Dereth has, and in Dereth's places where those are known.
const GROUPS: [Day; 20] = {
    use Day::{Clear, Cloudy, Rainy, Sunny};
    [
        Sunny, Sunny, Cloudy, Rainy, Rainy, Sunny, Rainy, Rainy, Clear, Rainy, Clear, Clear,
        Cloudy, Sunny, Rainy, Sunny, Cloudy, Rainy, Sunny, Rainy,
    ]
};

/// What the keyframes do with an object.
#[derive(Clone, Copy)]
enum Role {
    Night,
    Stars,
    Aurora,
    Day,
    Twilight,
    Moon,
    Sun,
    Clouds,
    Rain,
    Untouched,
}

pub(super) struct Sky {
    models: Models,
    weather: Weather,
}

pub(super) fn add(catalog: &mut Catalog) -> Sky {
    Sky { models: models::add(catalog), weather: weather::add(catalog) }
}

impl Sky {
    pub(super) fn description(&self) -> SkyDesc {
        let group = |day| {
            let (roles, objects): (Vec<_>, _) = self.objects(day).into_iter().unzip();
            let keyframes = keyframes::of(day, &roles);
            DayGroup { chance: 5.0, name: format!("{day:?}"), objects, keyframes }
        };
        SkyDesc { tick_size: 0.8, light_tick_size: 15.0, day_groups: GROUPS.map(group).into() }
    }

    /// In the order of drawing.
    fn objects(&self, day: Day) -> Vec<(Role, SkyObject)> {
        let Self { models, weather } = self;
        let (clouds, wind) = match day {
            Day::Sunny | Day::Clear => (models.fair_clouds, 0.002),
            Day::Cloudy => (models.heavy_clouds, 0.004),
            Day::Rainy => (models.rain_clouds, 0.008),
        };
        let mut objects = vec![
            (Role::Night, always(models.night)),
            (Role::Day, always(models.day)),
            (Role::Twilight, always(models.twilight)),
            (Role::Stars, always(models.stars)),
            (Role::Aurora, scrolling(models.aurora, vec2(0.012, 0.0), 0)),
            (Role::Sun, circling(models.sun, SUN, 0.21, 0.89)),
        ];
        // No window runs past midnight, so whatever is up all night is two objects.
        for (begin, end, days) in [(0.0, 0.3, 1.0), (0.82, 1.0, 0.0)] {
            let orbit = Orbit { rise: MOON.rise - days, set: MOON.set - days, ..MOON };
            objects.push((Role::Moon, circling(models.moons, orbit, begin, end)));
        }
        if day != Day::Clear {
            let hidden = SkyObject::HIDDEN_BY_FOG_OVERRIDE;
            objects.push((Role::Clouds, scrolling(clouds, vec2(-wind, wind / 2.0), hidden)));
        }
        let mut untouched = Vec::new();
        if day == Day::Rainy {
            let near = SkyObject::WEATHER | SkyObject::AFTER_LANDSCAPE;
            objects.push((Role::Rain, scrolling(models.rain, vec2(-0.2, -1.5), near)));
            untouched.extend(weather.all_day);
            untouched.extend(weather.storm.map(|object| during(STORM, object)));
        } else {
            untouched.extend([(0.0, 0.18), (0.92, 1.0)].map(|night| during(night, weather.aurora)));
        }
        objects.extend(untouched.into_iter().map(|object| (Role::Untouched, object)));
        objects
    }
}

fn always(model: RecordId) -> SkyObject {
    SkyObject { model, ..SkyObject::default() }
}

fn scrolling(model: RecordId, tex_velocity: Vec2, properties: u32) -> SkyObject {
    SkyObject { tex_velocity, properties, ..always(model) }
}

fn during((begin_time, end_time): (f32, f32), object: SkyObject) -> SkyObject {
    SkyObject { begin_time, end_time, ..object }
}

fn circling(model: RecordId, orbit: Orbit, begin: f32, end: f32) -> SkyObject {
    let (begin_angle, end_angle) = (orbit.angle(begin), orbit.angle(end));
    during((begin, end), SkyObject { begin_angle, end_angle, ..always(model) })
}
