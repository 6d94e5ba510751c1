//! Other clients' logs.

use std::sync::LazyLock;

use acreplay_db::{NewRun, RunSource, Session};
use acreplay_recorder::{LogKind, Logs};

use crate::{Folder, sessions};

const KINDS: [LogKind; 4] = [LogKind::Acdream, LogKind::Cdb, LogKind::Probe, LogKind::Totals];

/// The first byte picks the kind of log. Whatever is read can be stored, and the session is sound.
pub fn log(input: &[u8]) -> bool {
    static SEED: LazyLock<Vec<u8>> = LazyLock::new(|| sessions::sessions().remove(0));
    let Some((&number, text)) = input.split_first() else { return false };
    let folder = Folder::new();
    let session = Session::open(folder.file("s.acr", &SEED)).unwrap();
    let mut logs = Logs::new(session.facts().unwrap(), (number & 4 != 0).then_some(-1.5));
    if logs.read(KINDS[usize::from(number) % KINDS.len()], &folder.file("log", text)).is_err() {
        return false;
    }
    logs.store(&session, NewRun::new("observed", RunSource::Observed)).unwrap();
    assert_eq!(session.verify().unwrap().damage, [""; 0]);
    true
}

pub(crate) fn logs() -> Vec<Vec<u8>> {
    [
        "\0[pes] enqueue script=0x330007DB owner=0xF0000004 start=1,5166 depth=1\r\n\
         [pes] fire script=0x330007DB owner=0xF0000004 hook=CallPES\r\n",
        "\0frame,timestamp_ms,timestamp_utc,cpu_us,sky_us\n\
         1,16.5,2020-04-08T13:48:41.5Z,900,-1\n2,33,2020-04-08T13:48:41.6Z,800,\n",
        "\x01Debugger (not debuggee) time: Wed Apr  8 15:48:50.000 2020 (UTC + 2:00)\n\
         ACR1 GameSky::Draw f=1\nACR1 CPhysicsObj::CallPES f=1 this=0a1b2c3d pes=330007db\n\
         Debugger (not debuggee) time: Wed Apr  8 15:48:51.000 2020 (UTC + 2:00)\n",
        "\x02{\"t\": 1.25, \"frame\": 75, \"hook\": \"CallPESHook::Execute\", \"script\": \"0x330007DB\"}\n\
         {\"frame\": 80, \"hook\": \"GameSky::Draw\", \"count\": 2, \"owner\": 7}\n",
        "\x03GameSky::Draw = 24,576  (60Hz)\n| `GameSky::UseTime` | 12 288 |\n",
    ]
    .map(Vec::from)
    .into()
}
