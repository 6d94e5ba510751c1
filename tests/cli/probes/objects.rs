mod probe;

fn main() {
    let object = |i: u32| probe::Object {
        guid: 0x8000_0000 + i,
        drawn: i % 2 == 1,
        cell: 0xA9B4_0019,
        at: [i as f32, 0.5, -2.0],
    };
    probe::hook("CallPESHook::Execute", 3);
    probe::state((0..100).map(object));
}
