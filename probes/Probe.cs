// Sends hook and state probes to acreplay. Does nothing unless ACREPLAY_PROBE is set.
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Text;

public static class Probe {
    public struct Entry {
        public uint Guid;
        public bool Drawn;    // It would be drawn if the camera looked at it.
        public uint Cell;     // 0 for an object without a position of its own.
        public float X, Y, Z; // In metres from the south-west corner of the cell's landblock.
    }

    // Says that a hook fired. A count of 0 says that it is measured, in case it never does.
    public static void Hook(string name, uint count = 1) => Send($"{{\"hook\":\"{name}\",\"count\":{count}" + "}");

    // Lists every object that the client knows. Call it a few times a second, from one thread.
    public static void State(IEnumerable<Entry> objects) {
        if (Target == null) return;
        var part = new List<string>();
        foreach (var o in objects) {
            if (part.Count == 40) SendPart(part, "true");
            var drawn = o.Drawn ? "true" : "false";
            part.Add("{" + FormattableString.Invariant(
                $"\"guid\":{o.Guid},\"drawn\":{drawn},\"cell\":{o.Cell},\"x\":{o.X},\"y\":{o.Y},\"z\":{o.Z}") + "}");
        }
        SendPart(part, "false");
    }

    static readonly string Address = Environment.GetEnvironmentVariable("ACREPLAY_PROBE") ?? "";
    static readonly int Colon = Address.LastIndexOf(':');
    static readonly IPEndPoint Target = Colon < 0 ? null
        : new IPEndPoint(IPAddress.Parse(Address.Substring(0, Colon)), int.Parse(Address.Substring(Colon + 1)));
    static readonly UdpClient Udp = Target == null ? null : new UdpClient(Target.AddressFamily);

    static void SendPart(List<string> part, string more) {
        Send("{\"objects\":[" + string.Join(",", part) + "],\"more\":" + more + "}");
        part.Clear();
    }

    static void Send(string line) {
        var bytes = Encoding.UTF8.GetBytes(line);
        try { Udp?.Send(bytes, bytes.Length, Target); } catch (SocketException) { }
    }
}
