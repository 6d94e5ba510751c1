static class Objects {
    static void Main() {
        // Its decimal mark is a comma.
        System.Globalization.CultureInfo.CurrentCulture = new System.Globalization.CultureInfo("de-DE");
        var objects = new Probe.Entry[100];
        for (uint i = 0; i < 100; i++)
            objects[i] = new Probe.Entry { Guid = 0x80000000 + i, Drawn = i % 2 == 1, Cell = 0xA9B40019, X = i, Y = 0.5f, Z = -2 };
        Probe.Hook("CallPESHook::Execute", 3);
        Probe.State(objects);
    }
}
