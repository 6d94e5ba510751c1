//! The sky that a client works out from what it is told of the time.

use acreplay_protocol::Sender;
use acreplay_sim::{Payload, Settings, SkyView};

use crate::client::{Recording, SCRIPTS, TestClient};

fn sky(recording: &Recording, time: f64) -> SkyView {
    recording.simulate(vec![(0, Sender::Server, Payload::Time(time))], 1).sky().unwrap()
}

/// The client's clock when it got each script request.
fn clock_at_scripts(client: &TestClient<'_>) -> Vec<f64> {
    let clock = |now: f64| {
        let (when, time) = client.syncs.iter().rfind(|it| it.0.as_secs_f64() <= now).unwrap();
        time + now - when.as_secs_f64()
    };
    client.times_of(0xF755).into_iter().map(clock).collect()
}

#[test]
fn the_clock_is_the_recorded_one_at_any_speed_and_from_any_start() {
    let recording = Recording::scenario(SCRIPTS);
    // A client strays by up to a second, or by what a tenth of a second brings.
    for (start, speed, tolerance) in
        [(0, 1.0, 0.05), (240, 1.0, 0.05), (0, 0.25, 1.05), (0, 5.0, 1.05), (0, 40.0, 4.2)]
    {
        let playlist = recording.frames(start, 1200).unwrap();
        let clocks = clock_at_scripts(&TestClient::to_the_end(&playlist, speed));
        assert_eq!(clocks.len(), 40);
        for (index, clock) in clocks.iter().enumerate() {
            let recorded = 1_000_005.0 + 0.25 * index as f64;
            assert!((clock - recorded).abs() < tolerance, "{speed}x: {clock} for {recorded}");
        }
    }
}

#[test]
fn a_recorded_jump_of_the_clock_is_sent() {
    let jump = r#"step = [{ at = "4s", do = "clock", server_time = 500 }, "#;
    let playlist = Recording::scenario(&SCRIPTS.replace("step = [", jump)).playlist();
    let clocks = clock_at_scripts(&TestClient::to_the_end(&playlist, 1.0));
    assert!((clocks[0] - 501.0).abs() < 0.05, "{clocks:?}");
}

#[test]
fn pins_choose_a_time_that_gives_the_pinned_sky_even_across_midnight() {
    let late = SCRIPTS.replace("server_time = 1000000", "day = 100, fraction = 0.999");
    let recording = Recording::scenario(&late);
    for (pin_time, pin_day_group) in
        [(Some(0.25), None), (Some(0.0), Some(2)), (None, Some(0)), (None, Some(1))]
    {
        let mut settings = Settings::default();
        (settings.pin_time, settings.pin_day_group) = (pin_time, pin_day_group);
        let playlist = recording.pinned(settings);
        let clocks = clock_at_scripts(&TestClient::to_the_end(&playlist, 1.0));
        for (index, clock) in clocks.into_iter().enumerate() {
            let recorded = 100.999 + (5.0 + 0.25 * index as f64) / 7620.0;
            let seen = sky(&recording, clock);
            let fraction = pin_time.unwrap_or(recorded.fract() as f32);
            assert!((seen.day_fraction - fraction).abs() < 1.1 / 7620.0, "{seen:?}");
            match pin_day_group {
                Some(group) => assert_eq!(seen.day_group, group as usize),
                None => assert_eq!(seen.day, recorded as i64),
            }
        }
    }
}

#[test]
fn a_clock_that_only_goes_forward_lands_on_the_sessions_time_however_long_the_login() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    for loading in [0.0, 7.0, 45.0] {
        let mut client = TestClient::new(&playlist, &Default::default());
        client.deaf_to = vec![0xF658];
        client.listen(loading + 0.5);
        for datagram in client.outbound.as_mut().unwrap().message(&0xF7C8u32.to_le_bytes()) {
            client.send(crate::client::LOGIN, &datagram);
        }
        client.listen(600.0);
        let first_script = client.times_of(0xF755)[0];
        let heard = client.syncs.iter().filter(|(when, _)| when.as_secs_f64() <= first_script);
        let clock =
            heard.map(|(when, time)| time + first_script - when.as_secs_f64()).fold(0.0, f64::max);
        assert!((clock - 1_000_005.0).abs() < 0.05, "{clock} after {loading} s");
    }
}
