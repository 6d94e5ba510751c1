/* Sends hook and state probes to acreplay. Does nothing unless ACREPLAY_PROBE is an IPv4 address and port.
   Call from one thread. On Windows, call WSAStartup first and link ws2_32. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <winsock2.h>
#else
#include <arpa/inet.h>
#include <sys/socket.h>
#endif

/* drawn: it would be, if the camera looked at it. cell: 0 for an object without a position of its own.
   x, y, z: in metres from the south-west corner of the cell's landblock. */
typedef struct { unsigned guid; int drawn; unsigned cell; float x, y, z; } probe_object;

static inline void probe_send(const char *line, int length) {
    static struct sockaddr_in to;
    static int started, udp = -1;
    const char *address = started ? NULL : getenv("ACREPLAY_PROBE");
    unsigned a, b, c, d, port;
    if (address && sscanf(address, "%u.%u.%u.%u:%u", &a, &b, &c, &d, &port) == 5) {
        to.sin_family = AF_INET, to.sin_port = htons(port), to.sin_addr.s_addr = htonl(a << 24 | b << 16 | c << 8 | d);
        udp = (int)socket(AF_INET, SOCK_DGRAM, 0);
    }
    started = 1;
    if (udp != -1) sendto(udp, line, length, 0, (struct sockaddr *)&to, sizeof to);
}

/* Says that a hook fired. A count of 0 says that it is measured, in case it never does. */
static inline void probe_hook(const char *name, unsigned count) {
    char line[256];
    probe_send(line, snprintf(line, sizeof line, "{\"hook\":\"%.200s\",\"count\":%u}", name, count));
}

/* Lists every object that the client knows. Call it a few times a second. */
static inline void probe_state(const probe_object *o, size_t left) {
    do {
        char line[8704]; /* An object takes under 210 bytes. Millimetres need no decimal mark, which the locale sets. */
        int n = snprintf(line, sizeof line, "{\"objects\":[");
        for (int i = 0; i < 40 && left > 0; i++, o++, left--)
            n += snprintf(line + n, sizeof line - n, "%s{\"guid\":%u,\"drawn\":%s,\"cell\":%u,\"x\":%.0fe-3,\"y\":%.0fe-3,\"z\":%.0fe-3}",
                i ? "," : "", o->guid, o->drawn ? "true" : "false", o->cell, o->x * 1e3, o->y * 1e3, o->z * 1e3);
        probe_send(line, n + snprintf(line + n, sizeof line - n, "],\"more\":%s}", left ? "true" : "false"));
    } while (left > 0);
}
