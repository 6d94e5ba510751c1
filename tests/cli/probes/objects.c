#include "probe.h"

int main(void) {
    probe_object objects[100];
    for (unsigned i = 0; i < 100; i++) objects[i] = (probe_object){0x80000000u + i, i % 2, 0xA9B40019u, i, 0.5f, -2};
    probe_hook("CallPESHook::Execute", 3);
    probe_state(objects, 100);
}
