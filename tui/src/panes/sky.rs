//! The date, the light and the fog at the cursor, and what each sync did to the clock.

use acreplay_sim::{Event, EventKind, SkyView, SyncDecision};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let [now, lists] = Layout::vertical([Length(9), Fill(1)]).areas(area);
    let sky = canvas.state.side.simulation.sky();
    let note = if sky.as_ref().is_some_and(|sky| !sky.running) {
        "not running: there is no landscape"
    } else {
        ""
    };
    let inside = canvas.pane(now, "Sky", note, false);
    match &sky {
        Some(sky) => canvas.facts(inside, facts(sky)),
        None => canvas.paragraph(inside, "The clock has had no sync yet.", theme::FAINT),
    }
    let [syncs, events] = super::halves(lists);
    canvas.list(syncs, "Clock syncs", List::Syncs);
    canvas.list(events, "Sky events", List::SkyEvents);
}

fn colour(rgb: impl Into<[f32; 3]>) -> String {
    let [red, green, blue] = rgb.into().map(|part| (part * 255.0).round() as u8);
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn facts(sky: &SkyView) -> Vec<(&'static str, Line<'static>)> {
    const DIAL: usize = 24;
    let (light, sun) = (&sky.lighting, sky.lighting.sun);
    let hour = ((sky.day_fraction * DIAL as f32) as usize).min(DIAL - 1);
    let dial = Line::from_iter([
        format!("{:.4} of day {}  ", sky.day_fraction, sky.day).into(),
        Span::styled("─".repeat(hour), theme::BORDER),
        Span::styled("●", if sky.date.night { theme::TRAFFIC } else { theme::WARNING }),
        Span::styled("─".repeat(DIAL - 1 - hour), theme::BORDER),
        Span::styled(if sky.date.night { " night" } else { " day" }, theme::FAINT),
    ]);
    let heading = sun.x.atan2(sun.y).to_degrees().rem_euclid(360.0);
    let pitch = sun.z.atan2(sun.truncate().length()).to_degrees();
    let sun = format!(
        "heading {heading:.1}°, pitch {pitch:.1}°, brightness {:.3}, {}",
        sun.length(),
        colour(light.sun_color)
    );
    let ambient = format!(
        "{:.3} on terrain, {:.3} on objects, {}",
        light.ambient_level,
        light.object_ambient_level(),
        colour(light.ambient_color)
    );
    let fog = light.fog.map_or("none".to_owned(), |fog| {
        let by = if fog.overridden { ", set by the server" } else { "" };
        format!("{:.0} to {:.0} m, {}{by}", fog.start, fog.end, colour(fog.color))
    });
    vec![
        ("date", sky.date.to_string().into()),
        ("time", dial),
        ("day group", format!("{}, {}", sky.day_group, sky.day_group_name).into()),
        ("sun", sun.into()),
        ("ambient", ambient.into()),
        ("fog", fog.into()),
        ("clock", format!("{:.3} s", sky.server_time).into()),
    ]
}

pub(super) fn syncs(state: &State) -> Lines<'_> {
    let line = |event: &Event, width| {
        let EventKind::ClockSync { server_time, correction, decision, .. } = event.kind else {
            return Line::default();
        };
        let correction = correction.map(|seconds| format!("{seconds:+.3} s")).unwrap_or_default();
        let ignored = matches!(decision, SyncDecision::Behind | SyncDecision::Invalid);
        let time = if width >= 50 { format!("{server_time:>16.3}  ") } else { String::new() };
        let decision =
            Span::styled(decision.name(), if ignored { theme::WARNING } else { theme::PLAIN });
        Line::from_iter([format!("{time}{correction:>12}  ").into(), decision])
    };
    Lines::of_events(state, List::Syncs, line).headed(|width| {
        format!("{}  correction  decision", if width >= 50 { "     server time  " } else { "" })
    })
}

pub(super) fn events(state: &State) -> Lines<'_> {
    let index = &state.side.index;
    Lines::of_events(state, List::SkyEvents, |event, _| text::sentence(index, event).into())
}
